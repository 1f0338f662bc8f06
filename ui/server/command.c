#include "ui/server/command.h"

#include "base/home.h"

enum {
    MOST_WORDS = 1000,
};

static const struct {
    const char *first, *second;
    TnUiCommandKind kind;
} commands[] = {
    {"install", NULL, TN_UI_JOB},     {"verify", NULL, TN_UI_JOB},
    {"use", NULL, TN_UI_JOB},         {"remove", NULL, TN_UI_JOB},
    {"host", "add", TN_UI_JOB},       {"host", "test", TN_UI_JOB},
    {"host", "remove", TN_UI_JOB},    {"init", NULL, TN_UI_JOB},
    {"build", NULL, TN_UI_JOB},       {"fdo", NULL, TN_UI_JOB},
    {"compare", NULL, TN_UI_JOB},     {"dap", NULL, TN_UI_JOB},
    {"profile", "record", TN_UI_JOB}, {"profile", "show", TN_UI_QUERY},
    {"list", NULL, TN_UI_QUERY},      {"host", "list", TN_UI_QUERY},
    {"history", NULL, TN_UI_QUERY},   {"fdo", "--status", TN_UI_QUERY},
};

static const char *word_at(const json_t *arguments, size_t index)
{
    return json_string_value(json_array_get(arguments, index));
}

/* How many words name the command; 0 if it is none of ours. */
static size_t name_length(const json_t *arguments, TnUiCommandKind kind)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i].kind == kind && g_strcmp0(commands[i].first, word_at(arguments, 0)) == 0
            && (commands[i].second == NULL
                || g_strcmp0(commands[i].second, word_at(arguments, 1)) == 0))
            return commands[i].second != NULL ? 2 : 1;
    return 0;
}

static bool check_words(const json_t *arguments, TnUiCommandKind kind, GError **error)
{
    if (json_array_size(arguments) > MOST_WORDS)
        return tn_fail(error, "a command has at most %d words", MOST_WORDS);
    for (size_t i = 0; i < json_array_size(arguments); i++)
        if (word_at(arguments, i) == NULL)
            return tn_fail(error, "\"arguments\" must be a list of strings");
    return name_length(arguments, kind) > 0
        || tn_fail(error, "the page does not run that command\nUse a terminal for it.");
}

char **tn_ui_command(const json_t *arguments, TnUiCommandKind kind, GError **error)
{
    if (!check_words(arguments, kind, error))
        return NULL;

    g_autofree char *tunan = tn_installed_path("bin/tunan");
    GPtrArray *argv = g_ptr_array_new();

    g_ptr_array_add(argv, g_steal_pointer(&tunan));
    for (size_t i = 0; i < json_array_size(arguments); i++)
        g_ptr_array_add(argv, g_strdup(word_at(arguments, i)));
    if (!g_str_equal(word_at(arguments, 0), "dap"))
        g_ptr_array_insert(argv, (int)name_length(arguments, kind) + 1,
                           g_strdup(kind == TN_UI_JOB ? "--events" : "--json"));
    g_ptr_array_add(argv, NULL);
    return (char **)g_ptr_array_free(argv, false);
}
