#include "build/variant/plan.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "build/variant/record.h"

#define DIGEST_LENGTH 12
#define INPUT_MARK "\1"

static const char *const family_names[] = {"gcc", "clang"};

typedef struct {
    char *real_path;
    TnStamp stamp;
} KnownCompiler;

static const TnFamilyFlags *family_flags(const TnVariant *variant, int family)
{
    return family == 0 ? &variant->gcc : &variant->clang;
}

static char *short_digest(const GString *bytes)
{
    char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes->str, bytes->len);

    digest[DIGEST_LENGTH] = '\0';
    return digest;
}

static bool describe_content(const char *path, GString *description, GError **error)
{
    g_autoptr(GPtrArray) names = NULL;

    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_autofree char *digest = tn_file_digest(path, error);

        tn_record_put(description, "content", digest);
        return digest != NULL;
    }
    names = tn_list_folder(path, error);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);

        tn_record_put(description, "name", names->pdata[i]);
        if (!describe_content(inner, description, error))
            return false;
    }
    return names != NULL;
}

static void put_flags(GString *bytes, const char *key, const GPtrArray *flags)
{
    for (guint i = 0; i < flags->len; i++)
        tn_record_put(bytes, key, flags->pdata[i]);
}

typedef enum {
    STEP_ORDINARY_COMPILE,
    STEP_COMPILE,
    STEP_LINK,
} PlannedStep;

/* A variant in which each input's path has given way to a mark, and the digests of their content.
 */
typedef struct {
    TnVariant *variant;
    GPtrArray *contents;
} Marked;

/* All that a step adds, in a form that is only good for comparing. */
static GString *describe_step(const TnVariant *variant, const TnFamilyFlags *flags,
                              PlannedStep step)
{
    GString *description = g_string_new(NULL);

    if (step == STEP_LINK) {
        put_flags(description, "link", flags->flags[TN_FLAGS_LINK]);
        tn_record_put(description, "post-link", variant->post_link);
        tn_record_put(description, "keep-symbols", variant->keep_symbols ? "" : NULL);
        return description;
    }
    put_flags(description, "default", flags->flags[TN_FLAGS_DEFAULT]);
    put_flags(description, "compile", flags->flags[TN_FLAGS_COMPILE]);
    if (step == STEP_COMPILE)
        put_flags(description, "intermediate", flags->flags[TN_FLAGS_INTERMEDIATE]);
    return description;
}

static bool mentions(const GString *description, const char *mark)
{
    return memmem(description->str, description->len, mark, strlen(mark)) != NULL;
}

static bool is_mentioned_anywhere(const TnVariant *marked, const char *mark)
{
    for (int i = 0; i < 4; i++) {
        g_autoptr(GString) description =
            describe_step(marked, family_flags(marked, i / 2), i % 2 ? STEP_LINK : STEP_COMPILE);

        if (mentions(description, mark))
            return true;
    }
    return false;
}

static TnStepPlan plan_step(const Marked *marked, const TnFamilyFlags *family, PlannedStep step)
{
    g_autoptr(GString) flags = describe_step(marked->variant, family, step);
    g_autoptr(GString) read = g_string_new(NULL);
    g_autofree char *flags_digest = short_digest(flags);
    g_autofree char *read_digest = NULL;

    for (guint i = 0; i < marked->contents->len; i++) {
        const char *mark = marked->variant->inputs->pdata[i];

        if (mentions(flags, mark) || !is_mentioned_anywhere(marked->variant, mark))
            g_string_append(read, marked->contents->pdata[i]);
    }
    if (flags->len == 0 && read->len == 0)
        return (TnStepPlan){g_strdup(""), false};
    read_digest = short_digest(read);
    return (TnStepPlan){g_strconcat(flags_digest, ".", read_digest, NULL), read->len > 0};
}

static TnCompilePlan plan_compile(const Marked *marked, const TnFamilyFlags *flags)
{
    return (TnCompilePlan){plan_step(marked, flags, STEP_COMPILE),
                           plan_step(marked, flags, STEP_ORDINARY_COMPILE)};
}

static void clear_compile(TnCompilePlan *compile)
{
    g_free(compile->whole.identity);
    g_free(compile->ordinary.identity);
}

static void clear_unit(void *data)
{
    TnUnitPlan *unit = data;

    g_free(unit->source);
    clear_compile(&unit->compile);
}

static bool plan_steps(TnPlan *plan, const char *folder, GError **error)
{
    g_autoptr(TnVariant) variant = tn_variant_copy(plan->variant, NULL);
    g_autoptr(GPtrArray) contents = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < plan->variant->inputs->len; i++) {
        const char *path = plan->variant->inputs->pdata[i];
        g_autofree char *mark = g_strdup_printf(INPUT_MARK "%u" INPUT_MARK, i);
        g_autoptr(GString) content = g_string_new(NULL);
        g_autoptr(TnVariant) unmarked = g_steal_pointer(&variant);

        if (!describe_content(path, content, error))
            return false;
        g_ptr_array_add(contents, short_digest(content));
        variant = tn_variant_move_input(unmarked, path, mark);
    }

    g_autoptr(TnVariant) anywhere = tn_variant_move_input(variant, folder, INPUT_MARK);
    const Marked marked = {anywhere, contents};
    for (int family = 0; family < 2; family++) {
        plan->compile[family] = plan_compile(&marked, family_flags(anywhere, family));
        plan->link[family] = plan_step(&marked, family_flags(anywhere, family), STEP_LINK);
    }
    for (guint i = 0; i < variant->units->len; i++) {
        const TnUnitFlags *unit = variant->units->pdata[i];
        const TnUnitFlags *same = anywhere->units->pdata[i];
        TnUnitPlan planned = {g_strdup(unit->source), plan_compile(&marked, &same->flags)};

        g_array_append_val(plan->units, planned);
    }
    return true;
}

static const TnUnitPlan *unit_at(const TnPlan *plan, guint index)
{
    return &g_array_index(plan->units, TnUnitPlan, index);
}

static int family_of_unit(const TnPlan *plan, guint index)
{
    return ((const TnUnitFlags *)plan->variant->units->pdata[index])->family == TN_FOR_CLANG;
}

static char *whole_identity(const TnPlan *plan)
{
    g_autoptr(GString) parts = g_string_new(NULL);

    if (!tn_plan_changes_commands(plan))
        return g_strdup("");
    for (int family = 0; family < 2; family++)
        g_string_append_printf(parts, "%s %s ", plan->compile[family].whole.identity,
                               plan->link[family].identity);
    for (guint i = 0; i < plan->units->len; i++)
        g_string_append_printf(parts, "%s %s ", strrchr(unit_at(plan, i)->source, '/'),
                               unit_at(plan, i)->compile.whole.identity);
    if (plan->toolchain != NULL) {
        tn_record_put(parts, "c", plan->toolchain->cc);
        tn_record_put(parts, "fortran", plan->toolchain->fc);
    }
    return short_digest(parts);
}

/* Links are stored before any step that follows them, so variants that differ only in that share
 * them. The store itself checks the content of what a link reads. */
static char *link_identity(const TnPlan *plan)
{
    const TnVariant *variant = plan->variant;
    g_autoptr(GString) parts =
        g_string_new(variant->keep_symbols || variant->post_link ? "symbols" : "");

    for (int family = 0; family < 2; family++) {
        tn_record_put(parts, "compile", plan->compile[family].whole.identity);
        put_flags(parts, "link", family_flags(variant, family)->flags[TN_FLAGS_LINK]);
    }
    for (guint i = 0; i < plan->units->len; i++)
        tn_record_put(parts, unit_at(plan, i)->source, unit_at(plan, i)->compile.whole.identity);
    return short_digest(parts);
}

static void free_known_compiler(void *data)
{
    KnownCompiler *known = data;

    g_free(known->real_path);
    g_free(known);
}

TnPlan *tn_plan_new(const TnVariant *variant, const char *folder, const TnToolchain *toolchain,
                    GError **error)
{
    g_autoptr(TnPlan) plan = g_new0(TnPlan, 1);

    plan->variant = tn_variant_copy(variant, variant->name);
    plan->units = g_array_new(FALSE, FALSE, sizeof(TnUnitPlan));
    g_array_set_clear_func(plan->units, clear_unit);
    plan->compilers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_known_compiler);
    if (toolchain != NULL && (toolchain->cc || toolchain->cxx || toolchain->fc))
        plan->toolchain = toolchain;
    if (!plan_steps(plan, folder, error))
        return NULL;
    plan->identity = whole_identity(plan);
    return g_steal_pointer(&plan);
}

void tn_plan_free(TnPlan *plan)
{
    for (int family = 0; family < 2; family++) {
        clear_compile(&plan->compile[family]);
        g_free(plan->link[family].identity);
    }
    tn_variant_free(plan->variant);
    g_hash_table_unref(plan->compilers);
    g_free(plan->identity);
    g_free(plan->archiver);
    g_free(plan->strip);
    g_free(plan->intermediates);
    g_free(plan->fit);
    g_array_unref(plan->units);
    g_free(plan);
}

bool tn_plan_changes_commands(const TnPlan *plan)
{
    return plan->toolchain != NULL || !tn_variant_is_plain(plan->variant);
}

static const char *scoped(char key[static 64], const char *scope, const char *name)
{
    g_snprintf(key, 64, "%s.%s", scope, name);
    return key;
}

static void put_compile(GString *bytes, const char *scope, const TnFamilyFlags *flags,
                        const TnCompilePlan *compile)
{
    char key[64];

    put_flags(bytes, scoped(key, scope, "default"), flags->flags[TN_FLAGS_DEFAULT]);
    put_flags(bytes, scoped(key, scope, "compile"), flags->flags[TN_FLAGS_COMPILE]);
    put_flags(bytes, scoped(key, scope, "intermediate"), flags->flags[TN_FLAGS_INTERMEDIATE]);
    tn_record_put(bytes, scoped(key, scope, "compile.identity"), compile->whole.identity);
    tn_record_put(bytes, scoped(key, scope, "ordinary.identity"), compile->ordinary.identity);
    if (compile->whole.reads_input)
        tn_record_put(bytes, scoped(key, scope, "compile.reads"), "");
}

static void put_family(GString *bytes, const TnPlan *plan, int family)
{
    const TnFamilyFlags *flags = family_flags(plan->variant, family);
    const char *scope = family_names[family];
    char key[64];

    put_compile(bytes, scope, flags, &plan->compile[family]);
    put_flags(bytes, scoped(key, scope, "link"), flags->flags[TN_FLAGS_LINK]);
    for (guint i = 0; i < flags->fallbacks->len; i++) {
        g_autofree char *name = g_strdup_printf("fallback.%u", i);

        tn_record_put_all(bytes, scoped(key, scope, name), flags->fallbacks->pdata[i]);
    }
    tn_record_put(bytes, scoped(key, scope, "link.identity"), plan->link[family].identity);
    if (plan->link[family].reads_input)
        tn_record_put(bytes, scoped(key, scope, "link.reads"), "");
}

static void put_unit(GString *bytes, const TnPlan *plan, guint index)
{
    const TnUnitFlags *unit = plan->variant->units->pdata[index];
    g_autofree char *scope = g_strdup_printf("unit.%u", index);
    char key[64];

    tn_record_put(bytes, scoped(key, scope, "source"), unit->source);
    tn_record_put(bytes, scoped(key, scope, "family"), family_names[family_of_unit(plan, index)]);
    put_compile(bytes, scope, &unit->flags, &unit_at(plan, index)->compile);
}

GString *tn_plan_bytes(const TnPlan *plan, const char *hook)
{
    const TnToolchain *toolchain = plan->toolchain;
    g_autofree char *links = link_identity(plan);
    GString *bytes = g_string_new(NULL);

    tn_record_put(bytes, "preload", hook);
    tn_record_put(bytes, "link-store", links);
    tn_record_put(bytes, "identity", plan->identity);
    tn_record_put(bytes, "variant", plan->variant->name);
    if (toolchain != NULL) {
        tn_record_put(bytes, "c", toolchain->cc);
        tn_record_put(bytes, "c++", toolchain->cxx);
        tn_record_put(bytes, "fortran", toolchain->fc);
        tn_record_put(bytes, "toolchain", toolchain->path[0] != NULL ? toolchain->name : NULL);
    }
    tn_record_put(bytes, "archiver", plan->archiver);
    tn_record_put(bytes, "strip", plan->strip);
    tn_record_put_all(bytes, "launcher", plan->launcher);
    put_family(bytes, plan, 0);
    put_family(bytes, plan, 1);
    for (guint i = 0; i < plan->units->len; i++)
        put_unit(bytes, plan, i);
    tn_record_put(bytes, "project", plan->project);
    tn_record_put(bytes, "seen-as", plan->seen_as);
    tn_record_put(bytes, "goals", plan->goals);
    tn_record_put(bytes, "intermediates", plan->intermediates);
    tn_record_put(bytes, "in-workspace", plan->in_workspace ? "" : NULL);
    tn_record_put(bytes, "post-link", plan->variant->post_link);
    tn_record_put(bytes, "fit", plan->fit);
    tn_record_put(bytes, "marks", plan->variant->is_kept ? "" : NULL);
    tn_record_put(bytes, "store", plan->store);
    tn_record_put(bytes, "keep-symbols", plan->variant->keep_symbols ? "" : NULL);
    tn_record_put(bytes, "changes", tn_plan_changes_commands(plan) ? "" : NULL);
    tn_record_put(bytes, "colour", plan->colour ? "" : NULL);
    tn_record_put(bytes, "reuse", plan->reuse ? "" : NULL);
    tn_record_close(bytes);
    return bytes;
}

static const KnownCompiler *know_compiler(const TnPlan *plan, const char *path)
{
    KnownCompiler *known = g_hash_table_lookup(plan->compilers, path);

    if (known == NULL) {
        known = g_new(KnownCompiler, 1);
        known->real_path = (plan->remote ? NULL : realpath(path, NULL)) ?: g_strdup(path);
        known->stamp = tn_stamp(path);
        g_hash_table_insert(plan->compilers, g_strdup(path), known);
    }
    return known;
}

static const char *substitute_for(const TnPlan *plan, const char *record)
{
    const char *language;

    if (plan->toolchain == NULL)
        return NULL;
    language = tn_record_value(record, "language");
    if (strcmp(language, "c") == 0)
        return plan->toolchain->cc;
    if (strcmp(language, "c++") == 0)
        return plan->toolchain->cxx;
    return strcmp(language, "fortran") == 0 ? plan->toolchain->fc : NULL;
}

static char *why_compiler_differs(const TnPlan *plan, const char *record)
{
    const char *used = tn_record_value(record, "compiler");
    const char *wanted = substitute_for(plan, record);
    const KnownCompiler *known = know_compiler(plan, used);

    /* With a toolchain's folder in front of PATH, the project's choice was not its own. */
    if (plan->toolchain == NULL && !tn_record_is(record, "toolchain", ""))
        return g_strdup_printf(_("it was made with the toolchain %s"),
                               tn_record_value(record, "toolchain"));
    wanted = wanted ?: tn_record_value(record, "requested");
    if (strcmp(known->real_path, know_compiler(plan, wanted)->real_path) != 0)
        return g_strdup_printf(_("the compiler changed from %s to %s"), used, wanted);
    if (!plan->remote && !tn_record_is(record, "compiler-stamp", known->stamp.text))
        return g_strdup_printf(_("%s has been replaced"), used);
    return NULL;
}

static const char *variant_title(const char *name)
{
    return name != NULL && *name != '\0' ? name : _("the project's own");
}

/* Compares identities, leaving out the digests of inputs. */
static bool have_same_flags(const char *left, const char *right)
{
    while (*left == *right && *left != '\0') {
        bool skips = *left == '.';

        left += skips ? strcspn(left, "-") : 1;
        right += skips ? strcspn(right, "-") : 1;
    }
    return *left == *right;
}

/* As the shim has it. */
static bool is_unit(const char *source, const char *unit)
{
    return g_str_has_suffix(source, strrchr(unit, '/'))
        && (strcmp(source, unit) == 0 || !g_file_test(unit, G_FILE_TEST_EXISTS));
}

static const TnCompilePlan *compile_plan_for(const TnPlan *plan, int family, const char *record)
{
    for (guint i = 0; i < plan->units->len; i++) {
        const char *cursor = record, *source;

        while (family_of_unit(plan, i) == family
               && (source = tn_record_next(&cursor, "source")) != NULL)
            if (is_unit(source, unit_at(plan, i)->source))
                return &unit_at(plan, i)->compile;
    }
    return &plan->compile[family];
}

static char *why_flags_differ(const TnPlan *plan, const char *record)
{
    const char *family_name = tn_record_value(record, "family");
    const char *step = tn_record_value(record, "step");
    const char *identity = tn_record_value(record, "identity");
    int family = strcmp(family_name, family_names[1]) == 0;
    char wanted[128];

    if (strcmp(family_name, family_names[family]) != 0)
        return NULL;
    g_strlcpy(wanted, family_name, sizeof wanted);
    if (g_str_has_prefix(step, "compile")) {
        g_strlcat(wanted, "-", sizeof wanted);
        g_strlcat(wanted, compile_plan_for(plan, family, record)->whole.identity, sizeof wanted);
    }
    if (g_str_has_suffix(step, "link")) {
        g_strlcat(wanted, "-", sizeof wanted);
        g_strlcat(wanted, plan->link[family].identity, sizeof wanted);
    }
    if (strcmp(identity, wanted) == 0)
        return NULL;
    if (have_same_flags(identity, wanted))
        return g_strdup(_("the profile changed"));
    return g_strdup_printf(_("the flags changed (was: %s; now: %s)"),
                           variant_title(tn_record_value(record, "variant")),
                           variant_title(plan->variant->name));
}

/* The ledger stores a mark in English. */
static char *describe_mark(const char *mark)
{
    return g_str_has_prefix(mark, TN_FETCHED_MARK)
        ? g_strdup_printf(_("it was built on %s"), mark + strlen(TN_FETCHED_MARK))
        : g_strdup(_(mark));
}

char *tn_plan_why_stale(const TnPlan *plan, const TnEntry *entry)
{
    if (entry->mark != NULL)
        return describe_mark(entry->mark);
    if (entry->origin == TN_ORIGIN_UNKNOWN || entry->origin == TN_ORIGIN_STAND_IN)
        return g_strdup(_("tunan has no record of how it was made"));
    if (entry->edited && tn_plan_changes_commands(plan))
        return g_strdup(_("it was changed outside tunan"));
    if (entry->origin == TN_ORIGIN_DERIVED)
        return tn_record_is(entry->record, "identity", plan->identity)
            ? NULL
            : g_strdup(_("it was derived from another variant's output"));
    if (plan->remake_all && !entry->remade)
        return g_strdup(_("all is being remade"));
    return tn_plan_why_different(plan, entry);
}

char *tn_plan_why_different(const TnPlan *plan, const TnEntry *entry)
{
    if (tn_entry_kind(entry) == TN_OUTPUT_ARCHIVE && tn_record_is(entry->record, "compiler", ""))
        return NULL;
    return why_compiler_differs(plan, entry->record) ?: why_flags_differ(plan, entry->record);
}
