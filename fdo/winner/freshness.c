#include "fdo/winner/freshness.h"

#include "base/file.h"
#include "binary/symbolize.h"
#include "build/variant.h"

#include <math.h>

enum {
    FORMAT_VERSION = 1,
    LARGEST_FILE = 256 << 20,
    DIGEST_LENGTH = 16,
    NAMES_IN_A_MESSAGE = 3,
};

static const double worth_retraining = 0.9;

/* A function's text. Strings are interned. */
typedef struct {
    const char *name, *file;
    uint32_t first, last;
    uint64_t samples;
} Passage;

typedef struct {
    GArray *hits;         /* of TnCount, whose `from` is an address; sorted */
    GHashTable *passages; /* by "FILE:LINE" */
    GMutex lock;
} Survey;

static char *survey_path(const char *folder)
{
    return g_build_filename(folder, TN_SURVEY_FILE, NULL);
}

static char *digest_path(const char *path)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);

    return g_strndup(digest, DIGEST_LENGTH);
}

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

static uint64_t samples_in(const GArray *hits, const TnSourceSpan *span)
{
    guint low = 0;
    uint64_t samples = 0;

    for (guint high = hits->len; low < high;) {
        guint middle = (low + high) / 2;

        if (g_array_index(hits, TnCount, middle).from < span->start)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < hits->len && g_array_index(hits, TnCount, low).from < span->end; low++)
        samples += g_array_index(hits, TnCount, low).count;
    return samples;
}

static void add_span(Survey *survey, const TnSourceFunction *function, const TnSourceSpan *span)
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
    passage->samples += samples_in(survey->hits, span);
}

static void visit_function(const TnSourceFunction *function, void *data)
{
    Survey *survey = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&survey->lock);

    for (guint i = 0; i < function->spans->len; i++)
        add_span(survey, function, &g_array_index(function->spans, TnSourceSpan, i));
}

static void survey_binary(Survey *survey, const TnSamples *samples, const char *path)
{
    g_autoptr(TnElf) elf = tn_elf_open(path, NULL);
    const TnSampledBinary *sampled =
        elf != NULL ? tn_samples_find(samples, path, tn_elf_build_id(elf), NULL) : NULL;

    if (sampled == NULL)
        return;

    g_autoptr(TnSymbols) symbols = tn_symbols_read(elf);
    g_autoptr(GArray) hits = tn_counts_sorted(&sampled->ips);
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(uint64_t));
    guint kept = 0;
    for (guint i = 0; i < hits->len; i++) {
        TnCount hit = g_array_index(hits, TnCount, i);

        if (tn_elf_offset_to_address(elf, hit.to, &hit.from)) {
            g_array_index(hits, TnCount, kept++) = hit;
            g_array_append_val(addresses, hit.from);
        }
    }
    survey->hits = g_array_set_size(hits, kept);
    tn_symbolize(elf, symbols, addresses, visit_function, survey, NULL);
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
static json_t *passage_json(const Passage *passage, GHashTable *cache, const char *compiled_in,
                            const char *folder)
{
    const char *file = tn_path_within(compiled_in, passage->file);

    if (passage->samples == 0 || file == passage->file)
        return NULL;

    const GPtrArray *lines = lines_of(cache, folder, file);
    guint count = passage->last - passage->first + 1;
    if (passage->last > lines->len)
        return NULL;

    g_autofree char *digest = digest_lines(lines, passage->first - 1, count);
    g_autofree char *name = tn_symbol_display_name(passage->name);
    return json_pack("{so so ss si ss sI}", "name", tn_json_text(name), "file", tn_json_text(file),
                     "heading", lines->pdata[passage->first - 1], "lines", count, "digest", digest,
                     "samples", (json_int_t)passage->samples);
}

json_t *tn_freshness_survey(const TnSamples *samples, const char *const *binaries,
                            const char *compiled_in, const char *folder)
{
    g_autoptr(GHashTable) passages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) cache = new_file_cache();
    Survey survey = {.passages = passages};
    json_t *functions = json_array();

    g_mutex_init(&survey.lock);
    for (; *binaries != NULL; binaries++)
        survey_binary(&survey, samples, *binaries);
    g_mutex_clear(&survey.lock);

    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_values(passages), hotter_first);
    for (const GList *item = sorted; item != NULL; item = item->next)
        json_array_append_new(functions, passage_json(item->data, cache, compiled_in, folder));

    g_autofree char *place = digest_path(compiled_in);
    return json_pack("{si ss so}", "version", FORMAT_VERSION, "place", place, "functions",
                     functions);
}

void tn_freshness_clear(TnFreshness *freshness)
{
    g_clear_pointer(&freshness->changed, g_strfreev);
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

static bool weigh_functions(json_t *functions, const char *folder, TnFreshness *freshness)
{
    g_autoptr(GHashTable) cache = new_file_cache();
    double total = 0;
    double unchanged = 0;
    size_t changed = 0;

    freshness->changed = g_new0(char *, json_array_size(functions) + 1);
    for (size_t i = 0; i < json_array_size(functions); i++) {
        const char *name, *file, *heading, *digest;
        double samples;
        int count;

        if (json_unpack(json_array_get(functions, i), "{ss ss ss si ss sF}", "name", &name, "file",
                        &file, "heading", &heading, "lines", &count, "digest", &digest, "samples",
                        &samples)
            != 0)
            return false;
        total += samples;
        if (is_unchanged(lines_of(cache, folder, file), heading, count, digest))
            unchanged += samples;
        else
            freshness->changed[changed++] = g_strdup(name);
    }
    freshness->match = total > 0 ? unchanged / total : -1;
    return true;
}

bool tn_freshness_check(const char *folder, TnFreshness *freshness, GError **error)
{
    g_autofree char *path = survey_path(folder);
    g_autoptr(json_t) survey = json_load_file(path, 0, NULL);
    json_t *functions = json_object_get(survey, "functions");

    if (survey == NULL && !g_file_test(path, G_FILE_TEST_EXISTS))
        return weigh_functions(NULL, folder, freshness);
    return (json_integer_value(json_object_get(survey, "version")) == FORMAT_VERSION
            && json_is_array(functions) && weigh_functions(functions, folder, freshness))
        || tn_fail(error, "%s is damaged, or from a newer tunan\n`tunan fdo` writes it anew.",
                   path);
}

char *tn_freshness_describe(const TnFreshness *freshness)
{
    guint count = freshness->changed != NULL ? g_strv_length(freshness->changed) : 0;
    GString *text = g_string_new(NULL);

    if (freshness->match < 0)
        g_string_append(text, "It was not sampled, so how well its profile matches is unknown");
    else
        g_string_printf(text, "%.0f%% of the profile still matches the sources",
                        floor(100 * freshness->match));
    for (guint i = 0; i < MIN(count, NAMES_IN_A_MESSAGE); i++)
        g_string_append_printf(text, "%s%s", i == 0 ? "; changed: " : ", ", freshness->changed[i]);
    if (count > NAMES_IN_A_MESSAGE)
        g_string_append_printf(text, " and %u more", count - NAMES_IN_A_MESSAGE);
    g_string_append_c(text, '.');
    if (freshness->match >= 0 && freshness->match < worth_retraining)
        g_string_append(text, "\nIt is time to train again: run `tunan fdo`.");
    return g_string_free(text, false);
}

void tn_freshness_report(const char *folder, TnEvents *events)
{
    g_auto(TnFreshness) freshness = {0};
    g_autoptr(GError) error = NULL;

    tn_freshness_check(folder, &freshness, &error);
    if (error != NULL) {
        tn_emit_warning(events, "%s", error->message);
    } else if (freshness.match >= 0 && freshness.match < 1) {
        g_autofree char *text = tn_freshness_describe(&freshness);

        (freshness.match < worth_retraining ? tn_emit_warning : tn_emit_note)(events, "%s", text);
    }
}

/* Under these flags, a static function's name in the profile depends on its source's path as the
 * command spells it. */
static bool depends_on_place(const TnBuildStep *step)
{
    return step->source != NULL && g_path_is_absolute(step->source)
        && strstr(step->command, step->source) != NULL
        && ((strstr(step->command, "-fprofile-use=") != NULL
             && strstr(step->command, TN_CLANG_WITHOUT_FOLDERS) == NULL)
            || strstr(step->command, "-funique-internal-linkage-names") != NULL);
}

void tn_freshness_report_place(const char *folder, const TnBuildResult *build, TnEvents *events)
{
    g_autofree char *path = survey_path(folder);
    g_autoptr(json_t) survey = json_load_file(path, 0, NULL);
    const char *trained = json_string_value(json_object_get(survey, "place"));
    g_autofree char *here = digest_path(folder);

    if (trained == NULL || g_str_equal(trained, here))
        return;
    for (guint i = 0; i < build->steps->len; i++)
        if (depends_on_place(build->steps->pdata[i])) {
            tn_emit_warning(events,
                            "static functions go without their profile, which was trained in "
                            "another folder\n"
                            "This build names its sources by absolute paths, and the compiler "
                            "finds such functions by those.\n"
                            "For the whole gain, build at the same path, or run `tunan fdo` here.");
            return;
        }
}
