#include "fdo/last_run.h"

#include "base/file.h"
#include "base/secret/reference.h"

typedef enum {
    TEXT,
    LIST,
} OptionStorage;

#define FIELD(name, kind, is_shell)                                                                \
    {                                                                                              \
#name, offsetof(TnFdoOptions, name), kind, is_shell                                        \
    }

static const struct {
    const char *key;
    size_t offset;
    OptionStorage kind;
    bool is_shell;
} fields[] = {
    FIELD(build, TEXT, true),         FIELD(toolchain, TEXT, false), FIELD(mpi, TEXT, true),
    FIELD(train, LIST, true),         FIELD(profiles, LIST, false),  FIELD(binaries, LIST, false),
    FIELD(sampler, TEXT, false),      FIELD(benches, LIST, true),    FIELD(serve, TEXT, true),
    FIELD(ready, TEXT, true),         FIELD(metric, TEXT, false),    FIELD(prepare, TEXT, true),
    FIELD(check, TEXT, true),         FIELD(compare, LIST, false),   FIELD(ignore, LIST, false),
    FIELD(ignore_files, LIST, false),
};

static json_t *save_field(const TnFdoOptions *options, size_t index)
{
    const char *single[] = {G_STRUCT_MEMBER(char *, options, fields[index].offset), NULL};
    const char *const *values = fields[index].kind == LIST
        ? TN_STRV(G_STRUCT_MEMBER(char **, options, fields[index].offset))
        : single;
    json_t *array = json_array();

    for (; values != NULL && *values != NULL; values++) {
        g_autofree char *safe =
            fields[index].is_shell ? tn_references_put(*values) : g_strdup(*values);
        g_autofree char *escaped = g_strescape(safe, NULL);

        json_array_append_new(array, json_string(escaped));
    }
    return array;
}

bool tn_last_run_save(const char *state, const TnFdoOptions *options, const TnFdoReport *report,
                      GError **error)
{
    g_autofree char *path = g_build_filename(state, TN_LAST_RUN_FILE, NULL);
    g_autoptr(json_t) run = json_pack("{sf s[]}", "tolerance", options->tolerance, "passed");

    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        json_object_set_new(run, fields[i].key, save_field(options, i));
    for (guint i = 0; i < report->candidates->len; i++) {
        const TnReportRow *row = report->candidates->pdata[i];

        if (row->rejected == NULL && !row->skipped && !g_str_equal(row->name, "previous"))
            json_array_append_new(json_object_get(run, "passed"), tn_json_text(row->name));
    }

    g_autofree char *text = json_dumps(run, JSON_INDENT(1));
    return tn_write_private_file(path, text, strlen(text), error);
}

static TnWords *read_list(const json_t *array, bool is_shell, GError **error)
{
    g_autoptr(TnWords) words = tn_words_new(NULL);

    for (size_t i = 0; i < json_array_size(array); i++) {
        g_autofree char *text = g_strcompress(json_string_value(json_array_get(array, i)) ?: "");
        g_autofree char *whole = is_shell ? tn_references_resolve(text, error) : g_strdup(text);

        if (whole == NULL)
            return NULL;
        tn_words_add(words, whole, NULL);
    }
    return g_steal_pointer(&words);
}

static bool is_as_saved(const json_t *run, const TnFdoOptions *options, const char *key)
{
    size_t index = 0;

    while (!g_str_equal(fields[index].key, key))
        index++;

    g_autoptr(json_t) now = save_field(options, index);
    return json_array_size(now) == 0 || json_equal(now, json_object_get(run, key));
}

/* A metric reads the output of the commands that it was given with. */
static bool times_the_same(const json_t *run, const TnFdoOptions *options)
{
    bool had_benches = json_array_size(json_object_get(run, "benches")) > 0;

    return is_as_saved(run, options, "benches")
        && (had_benches || is_as_saved(run, options, "train"));
}

TnWords *tn_last_run_recall(const char *state, TnFdoOptions *options, GError **error)
{
    g_autofree char *path = g_build_filename(state, TN_LAST_RUN_FILE, NULL);
    g_autoptr(json_t) run = json_load_file(path, 0, NULL);

    /* New commands train in the place of an old recording, and a new recording has its own binary.
     */
    if (options->train != NULL || options->profiles != NULL) {
        json_object_del(run, "profiles");
        json_object_del(run, "binaries");
    }
    if (!times_the_same(run, options))
        json_object_del(run, "metric");
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        void **field = G_STRUCT_MEMBER_P(options, fields[i].offset);
        const json_t *saved = json_object_get(run, fields[i].key);

        if (*field != NULL || json_array_size(saved) == 0)
            continue;

        TnWords *values = read_list(saved, fields[i].is_shell, error);
        if (values == NULL)
            return NULL;

        char **list = tn_words_steal(values);
        *field = fields[i].kind == LIST ? (void *)list : (void *)g_steal_pointer(&list[0]);
        if (fields[i].kind == TEXT)
            g_free(list);
    }
    if (options->tolerance == 0)
        options->tolerance = json_number_value(json_object_get(run, "tolerance"));
    return read_list(json_object_get(run, "passed"), false, error);
}
