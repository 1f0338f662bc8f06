#include "fdo/subject/heat.h"

#include "base/file.h"
#include "binary/symbolize.h"
#include "fdo/profile/evidence.h"

enum {
    MOST_STACKS = 500,
    MOST_LINES = 2000,
};

/* The samples of one inline stack, or of one line. */
typedef struct {
    char *key;
    const char *file; /* of a stack: where its hottest stretch of code is */
    uint32_t line;
    uint64_t samples, hottest;
} HeatTally;

typedef struct {
    const TnEvidence *evidence;
    GMutex lock;
    GHashTable *stacks, *lines;
} HeatSurvey;

static void count(GHashTable *tallies, const char *key, const char *file, uint32_t line,
                  uint64_t samples)
{
    HeatTally *tally = g_hash_table_lookup(tallies, key);

    if (tally == NULL) {
        tally = g_new0(HeatTally, 1);
        tally->key = g_strdup(key);
        g_hash_table_insert(tallies, tally->key, tally);
    }
    tally->samples += samples;
    if (samples > tally->hottest && file != NULL && line != 0)
        *tally = (HeatTally){tally->key, file, line, tally->samples, samples};
}

/* Linkage names, the outermost first, one a line. */
static char *stack_of(const TnSourceFunction *function, uint32_t index)
{
    const TnInlineFrame *frame = &g_array_index(function->frames, TnInlineFrame, index);
    g_autofree char *callers = index != 0 ? stack_of(function, frame->caller) : NULL;

    return callers != NULL ? g_strconcat(callers, "\n", frame->name, NULL) : g_strdup(frame->name);
}

static void visit_function(const TnSourceFunction *function, void *data)
{
    HeatSurvey *survey = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&survey->lock);

    for (guint i = 0; i < function->spans->len; i++) {
        const TnSourceSpan *span = &g_array_index(function->spans, TnSourceSpan, i);
        uint64_t samples = tn_evidence_samples_in(survey->evidence, span->start, span->end);

        if (samples == 0)
            continue;

        const char *file = tn_source_path(function, span->file);
        g_autofree char *stack = stack_of(function, span->frame);
        g_autofree char *place = g_strdup_printf("%s:%u", file ?: "", span->location.line);
        count(survey->stacks, stack, file, span->location.line, samples);
        if (file != NULL && span->location.line != 0)
            count(survey->lines, place, file, span->location.line, samples);
    }
}

static void survey_binary(HeatSurvey *survey, const TnSamples *samples, const char *path)
{
    g_autoptr(TnEvidence) evidence = tn_evidence_open(samples, path, NULL, NULL);
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(uint64_t));

    if (evidence == NULL)
        return;
    for (guint i = 0; i < evidence->ips->len; i++)
        g_array_append_val(addresses, g_array_index(evidence->ips, TnCount, i).from);
    survey->evidence = evidence;
    tn_evidence_symbolize(evidence, addresses, visit_function, survey, NULL);
}

static int hotter_first(const void *left, const void *right)
{
    const HeatTally *a = left, *b = right;

    return a->samples != b->samples ? (a->samples < b->samples ? 1 : -1) : strcmp(a->key, b->key);
}

static json_t *names_of(const char *stack)
{
    g_auto(GStrv) symbols = g_strsplit(stack, "\n", -1);
    json_t *names = json_array();

    for (char **symbol = symbols; *symbol != NULL; symbol++) {
        g_autofree char *name = tn_symbol_display_name(*symbol);

        json_array_append_new(names, tn_json_text(name));
    }
    return names;
}

static json_t *list_hottest(GHashTable *tallies, bool are_stacks, const char *compiled_in,
                            const char *folder)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_values(tallies), hotter_first);
    size_t most = are_stacks ? MOST_STACKS : MOST_LINES;
    json_t *list = json_array();

    for (const GList *item = sorted; item != NULL && json_array_size(list) < most;
         item = item->next) {
        const HeatTally *tally = item->data;
        g_autofree char *file = tally->file != NULL
            ? g_canonicalize_filename(tn_path_within(compiled_in, tally->file), folder)
            : NULL;

        json_array_append_new(list,
                              json_pack("{so* so sI sI}", "frames",
                                        are_stacks ? names_of(tally->key) : NULL, "file",
                                        tn_json_text(file), "line", (json_int_t)tally->line,
                                        "samples", (json_int_t)tally->samples));
    }
    return list;
}

json_t *tn_heat_survey(const TnSamples *samples, const char *const *binaries,
                       const char *compiled_in, const char *folder)
{
    g_autoptr(GHashTable) stacks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    HeatSurvey survey = {.stacks = stacks, .lines = lines};

    g_mutex_init(&survey.lock);
    for (; *binaries != NULL; binaries++)
        survey_binary(&survey, samples, *binaries);
    g_mutex_clear(&survey.lock);
    return json_pack("{so so}", "stacks", list_hottest(stacks, true, compiled_in, folder), "heat",
                     list_hottest(lines, false, compiled_in, folder));
}
