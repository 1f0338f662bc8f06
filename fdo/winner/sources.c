#include "fdo/winner/sources.h"

#include "base/file.h"
#include "fdo/profile/evidence.h"

enum {
    FORMAT_VERSION = 1,
    LARGEST_FILE = 256 << 20,
    DIGEST_LENGTH = 16,
};

/* A function's text. Strings are interned. */
typedef struct {
    const char *name, *file;
    uint32_t first, last;
    uint64_t samples;
} Passage;

typedef struct {
    const TnEvidence *evidence;
    GHashTable *passages; /* by "FILE:LINE" */
    GHashTable *totals;   /* samples with what was inlined, by interned name */
    json_t *units;
    GMutex lock;
} PassageSurvey;

static GHashTable *new_file_cache(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

/* A file's lines without the space around them; none if it can't be read. */
static const GPtrArray *lines_of(GHashTable *cache, const char *folder, const char *file)
{
    GPtrArray *lines = g_hash_table_lookup(cache, file);

    if (lines != NULL)
        return lines;

    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autofree char *text = tn_read_file(path, LARGEST_FILE, NULL, NULL);
    lines = g_ptr_array_new_with_free_func(g_free);
    for (char *rest = text; rest != NULL;)
        g_ptr_array_add(lines, g_utf8_make_valid(g_strstrip(strsep(&rest, "\n")), -1));
    g_hash_table_insert(cache, g_strdup(file), lines);
    return lines;
}

static char *digest_lines(const GPtrArray *lines, guint first, guint count)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);

    for (guint i = first; i < first + count; i++) {
        g_checksum_update(checksum, lines->pdata[i], -1);
        g_checksum_update(checksum, (const guchar *)"\n", 1);
    }
    return g_strndup(g_checksum_get_string(checksum), DIGEST_LENGTH);
}

static void add_to_totals(PassageSurvey *survey, const TnSourceFunction *function,
                          const TnSourceSpan *span)
{
    gsize samples = tn_evidence_samples_in(survey->evidence, span->start, span->end);

    for (uint32_t index = span->frame; samples > 0;) {
        const TnInlineFrame *frame = &g_array_index(function->frames, TnInlineFrame, index);
        gsize total = GPOINTER_TO_SIZE(g_hash_table_lookup(survey->totals, frame->name));

        g_hash_table_insert(survey->totals, (void *)frame->name, GSIZE_TO_POINTER(total + samples));
        if (index == 0)
            break;
        index = frame->caller;
    }

    /* LTO leaves no unit's name. */
    const char *unit =
        function->unit != NULL && function->unit[0] != '<' ? function->unit : function->file;
    g_autofree char *name = g_path_get_basename(unit ?: "");
    json_int_t earlier = json_integer_value(json_object_get(survey->units, name));
    if (samples > 0)
        json_object_set_new(survey->units, name, json_integer(earlier + (json_int_t)samples));
}

static void add_span(PassageSurvey *survey, const TnSourceFunction *function,
                     const TnSourceSpan *span)
{
    const TnInlineFrame *frame = &g_array_index(function->frames, TnInlineFrame, span->frame);
    const char *file = tn_source_path(function, span->file);

    if (file == NULL || frame->declaration_line == 0
        || span->location.line < frame->declaration_line)
        return;

    g_autofree char *key = g_strdup_printf("%s:%u", file, frame->declaration_line);
    Passage *passage = g_hash_table_lookup(survey->passages, key);
    if (passage == NULL) {
        passage = g_new(Passage, 1);
        *passage = (Passage){frame->name, file, frame->declaration_line};
        g_hash_table_insert(survey->passages, g_steal_pointer(&key), passage);
    }
    passage->last = MAX(passage->last, span->location.line);
    passage->samples += tn_evidence_samples_in(survey->evidence, span->start, span->end);
}

static void visit_function(const TnSourceFunction *function, void *data)
{
    PassageSurvey *survey = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&survey->lock);

    for (guint i = 0; i < function->spans->len; i++) {
        add_span(survey, function, &g_array_index(function->spans, TnSourceSpan, i));
        add_to_totals(survey, function, &g_array_index(function->spans, TnSourceSpan, i));
    }
}

static void survey_binary(PassageSurvey *survey, const TnSamples *samples, const char *path)
{
    g_autoptr(TnEvidence) evidence = tn_evidence_open(samples, path, NULL, NULL);
    g_autoptr(GArray) addresses = evidence != NULL ? tn_evidence_addresses(evidence) : NULL;

    survey->evidence = evidence;
    if (evidence != NULL)
        tn_evidence_symbolize(evidence, addresses, visit_function, survey, NULL);
}

static int hotter_first(const void *left, const void *right)
{
    const Passage *a = left;
    const Passage *b = right;

    if (a->samples != b->samples)
        return a->samples < b->samples ? 1 : -1;
    return a->file != b->file ? strcmp(a->file, b->file) : (int)(a->first - b->first);
}

/* NULL for one that was not hit, or is not in the project. */
static json_t *passage_json(const Passage *passage, gsize total, GHashTable *cache,
                            const char *compiled_in, const char *folder)
{
    const char *file = tn_path_within(compiled_in, passage->file);

    if (total == 0 || file == passage->file)
        return NULL;

    const GPtrArray *lines = lines_of(cache, folder, file);
    guint count = passage->last - passage->first + 1;
    if (passage->last > lines->len)
        return NULL;

    g_autofree char *digest = digest_lines(lines, passage->first - 1, count);
    g_autofree char *name = tn_symbol_display_name(passage->name);
    return json_pack("{so so so ss si ss sI sI}", "name", tn_json_text(name), "symbol",
                     tn_json_text(passage->name), "file", tn_json_text(file), "heading",
                     lines->pdata[passage->first - 1], "lines", count, "digest", digest, "samples",
                     (json_int_t)passage->samples, "total", (json_int_t)total);
}

json_t *tn_sources_survey(const TnSamples *samples, const char *const *binaries,
                          const char *compiled_in, const char *folder)
{
    g_autoptr(GHashTable) passages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) cache = new_file_cache();
    g_autoptr(GHashTable) totals = g_hash_table_new(NULL, NULL);
    PassageSurvey survey = {.passages = passages, totals, json_object()};
    json_t *functions = json_array();

    g_mutex_init(&survey.lock);
    for (; *binaries != NULL; binaries++)
        survey_binary(&survey, samples, *binaries);
    g_mutex_clear(&survey.lock);

    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_values(passages), hotter_first);
    for (const GList *item = sorted; item != NULL; item = item->next) {
        gsize total =
            GPOINTER_TO_SIZE(g_hash_table_lookup(totals, ((const Passage *)item->data)->name));

        json_array_append_new(functions,
                              passage_json(item->data, total, cache, compiled_in, folder));
    }
    return json_pack("{si so so}", "version", FORMAT_VERSION, "units", survey.units, "functions",
                     functions);
}

void tn_sampled_sources_clear(TnSampledSources *sources)
{
    g_clear_pointer(&sources->functions, g_array_unref);
    json_decref(sources->list);
}

static bool is_unchanged(const GPtrArray *lines, const char *heading, int count, const char *digest)
{
    for (guint first = 0; count > 0 && first + (guint)count <= lines->len; first++) {
        g_autofree char *found = g_str_equal(lines->pdata[first], heading)
            ? digest_lines(lines, first, (guint)count)
            : NULL;

        if (g_strcmp0(found, digest) == 0)
            return true;
    }
    return false;
}

static bool read_functions(json_t *list, const char *folder, GArray *functions)
{
    g_autoptr(GHashTable) cache = new_file_cache();

    for (size_t i = 0; i < json_array_size(list); i++) {
        TnSampledFunction function = {0};
        const char *heading, *digest;
        int count;

        if (json_unpack(json_array_get(list, i), "{ss s?s ss ss si ss sF s?F}", "name",
                        &function.name, "symbol", &function.symbol, "file", &function.file,
                        "heading", &heading, "lines", &count, "digest", &digest, "samples",
                        &function.samples, "total", &function.total)
            != 0)
            return false;
        function.is_unchanged =
            is_unchanged(lines_of(cache, folder, function.file), heading, count, digest);
        g_array_append_val(functions, function);
    }
    return json_is_array(list);
}

bool tn_sources_load(const char *folder, TnSampledSources *sources, GError **error)
{
    g_autofree char *path = g_build_filename(folder, TN_SOURCES_FILE, NULL);

    *sources = (TnSampledSources){json_load_file(path, 0, NULL),
                                  g_array_new(false, false, sizeof(TnSampledFunction))};
    return !g_file_test(path, G_FILE_TEST_EXISTS)
        || (json_integer_value(json_object_get(sources->list, "version")) == FORMAT_VERSION
            && read_functions(json_object_get(sources->list, "functions"), folder,
                              sources->functions))
        || tn_fail(error, "%s is damaged, or from a newer tunan\n`tunan fdo` writes it anew.",
                   path);
}

bool tn_sources_are_unchanged(const char *folder)
{
    g_auto(TnSampledSources) sources = {0};
    bool are_unchanged = tn_sources_load(folder, &sources, NULL) && sources.functions->len > 0;

    for (guint i = 0; are_unchanged && i < sources.functions->len; i++)
        are_unchanged = g_array_index(sources.functions, TnSampledFunction, i).is_unchanged;
    return are_unchanged;
}
