#include "fdo/judge/fusion.h"

#include "base/file.h"
#include "binary/symbols.h"
#include "build/scan.h"
#include "fdo/judge/sites.h"

enum {
    LINK_TIME_LIMIT = 3600,
};

struct TnFusion {
    const TnSubject *subject;
    GHashTable *files; /* of TnSites, by each output's path */
    GHashTable *units; /* by function */
};

/* An archive's code has no addresses until it is linked. */
static char *link_archive(const TnSubject *subject, const TnBuild *build, const char *archive,
                          GError **error)
{
    g_autofree char *there = tn_lab_exchange_path_there(subject->lab, "archive/linked");
    g_autoptr(TnWords) argv = tn_words_new(
        subject->compilers[0]->path, "-nostdlib", "-static", "-o", there,
        "-Wl,-e,0,--unresolved-symbols=ignore-all,--allow-multiple-definition,--noinhibit-exec",
        "-Wl,--whole-archive", archive, "-Wl,--no-whole-archive", NULL);
    g_auto(TnOutcome) outcome = {0};

    tn_words_extend(argv, tn_words_argv(subject->target_flags));

    const TnLabRun run = {tn_words_argv(argv), .time_limit = LINK_TIME_LIMIT,
                          .tracing = TN_TRACE_IF_NEEDED};
    if (!tn_lab_activate(subject->lab, build->image, error)
        || !tn_lab_exchange_empty(subject->lab, "archive", error)
        || !tn_lab_run(subject->lab, &run, &outcome, error)
        || !tn_lab_exchange_fetch(subject->lab, "archive", error))
        return NULL;

    g_autofree char *said = tn_outcome_ending(&outcome);
    if (outcome.exit.status == 0)
        return tn_lab_exchange_path(subject->lab, "archive/linked");
    tn_fail(error, "cannot link %s, to see how it rounds\n%s", archive, said);
    return NULL;
}

typedef bool (*FusionVisitor)(const char *path, TnElf *elf, void *data, GError **error);

static bool for_each_file(const TnSubject *subject, const TnBuild *build, FusionVisitor visit,
                          void *data, GError **error)
{
    for (guint i = 0; i < build->result->outputs->len; i++) {
        const TnOutput *output = build->result->outputs->pdata[i];
        g_autofree char *copy = tn_image_file(build->image, output->path);
        bool is_archive = output->kind == TN_OUTPUT_ARCHIVE;

        if (copy == NULL || output->kind == TN_OUTPUT_OBJECT || (is_archive && !subject->may_fuse))
            continue;

        g_autofree char *relative = tn_relative_path(tn_lab_project(subject->lab), output->path);
        g_autofree char *linked = is_archive ? link_archive(subject, build, relative, error) : NULL;
        if (is_archive && linked == NULL)
            return false;

        g_autoptr(TnElf) elf = tn_elf_open(linked ?: copy, NULL);
        if (elf != NULL && !g_str_equal(tn_elf_architecture(elf), "unknown")
            && !visit(output->path, elf, data, error))
            return false;
    }
    return true;
}

static bool look_for_fused(const char *path, TnElf *elf, void *fuses, GError **error)
{
    uint64_t count = 0;

    if (!*(bool *)fuses && !tn_count_fused(elf, &count, error))
        return false;
    *(bool *)fuses |= count > 0;
    return true;
}

bool tn_build_fuses(const TnSubject *subject, const TnBuild *build, bool *fuses, GError **error)
{
    *fuses = false;
    return for_each_file(subject, build, look_for_fused, fuses, error);
}

static bool read_file(const char *path, TnElf *elf, void *data, GError **error)
{
    TnFusion *fusion = data;
    GArray *operations = tn_operations_read(elf, fusion->units, error);

    if (operations != NULL)
        g_hash_table_insert(fusion->files, g_strdup(path), tn_sites_new(operations));
    return operations != NULL;
}

TnFusion *tn_fusion_read(const TnSubject *subject, const TnBuild *build, GError **error)
{
    g_autoptr(TnFusion) fusion = g_new(TnFusion, 1);

    *fusion = (TnFusion){
        subject,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)tn_sites_free),
        g_hash_table_new(NULL, NULL)};
    return for_each_file(subject, build, read_file, fusion, error) ? g_steal_pointer(&fusion)
                                                                   : NULL;
}

void tn_fusion_free(TnFusion *fusion)
{
    g_hash_table_unref(fusion->files);
    g_hash_table_unref(fusion->units);
    g_free(fusion);
}

static const char *in_project(const TnSubject *subject, const char *path)
{
    g_autofree char *moved =
        tn_replace_path(path, tn_lab_compiled_in(subject->lab), tn_lab_project(subject->lab));
    g_autofree char *whole = g_canonicalize_filename(moved, tn_lab_project(subject->lab));

    return g_intern_string(whole);
}

/* After LTO a function has no unit. It had one in the baseline, unless it was all inlined there. */
static const char *unit_of(const TnFusion *baseline, const TnOperation *operation)
{
    const char *unit = operation->unit
        ?: g_hash_table_lookup(baseline->units, tn_symbol_origin(operation->symbol));

    if (unit == NULL && tn_source_language(operation->file) != NULL)
        unit = operation->file;
    return unit != NULL ? in_project(baseline->subject, unit) : NULL;
}

GArray *tn_fusion_compare(const TnFusion *baseline, const TnFusion *candidate)
{
    GArray *faults = g_array_new(false, false, sizeof(TnFusionFault));
    g_autoptr(GPtrArray) paths = tn_sorted_keys(candidate->files);

    for (guint i = 0; i < paths->len; i++) {
        const TnSites *before = g_hash_table_lookup(baseline->files, paths->pdata[i]);
        const TnSites *after = g_hash_table_lookup(candidate->files, paths->pdata[i]);
        g_autoptr(GArray) differences = before != NULL ? tn_sites_compare(before, after) : NULL;

        for (guint j = 0; differences != NULL && j < differences->len; j++) {
            const TnSiteDifference *difference = &g_array_index(differences, TnSiteDifference, j);
            const TnOperation *operation = difference->operation;
            const TnFusionFault fault = {operation->symbol, unit_of(baseline, operation),
                                         in_project(baseline->subject, operation->file),
                                         operation->line, difference->must_fuse};

            g_array_append_val(faults, fault);
        }
    }
    return faults;
}
