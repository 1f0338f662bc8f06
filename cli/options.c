#include "cli/options.h"

#include "base/quantity.h"

#include <math.h>
#include <string.h>

static gboolean json, events, verbose_flag;
static char *folder;

static const GOptionEntry common_options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the result as one JSON document", NULL},
    {"events", 0, 0, G_OPTION_ARG_NONE, &events, "Stream events as JSON Lines", NULL},
    {"verbose", 'v', 0, G_OPTION_ARG_NONE, &verbose_flag,
     "Show the output of the programs that tunan runs", NULL},
    {NULL},
};

static const GOptionEntry folder_options[] = {
    {"directory", 'C', 0, G_OPTION_ARG_FILENAME, &folder, "The project's folder", "DIR"},
    {NULL},
};

static void add_entries(GArray *all, const GOptionEntry *entries)
{
    for (; entries != NULL && entries->long_name != NULL; entries++) {
        GOptionEntry entry = *entries;

        /* GLib would convert strings from the locale, and refuse what isn't in it. */
        if (entry.arg == G_OPTION_ARG_STRING)
            entry.arg = G_OPTION_ARG_FILENAME;
        if (entry.arg == G_OPTION_ARG_STRING_ARRAY)
            entry.arg = G_OPTION_ARG_FILENAME_ARRAY;
        if (entry.arg == G_OPTION_ARG_CALLBACK && !(entry.flags & G_OPTION_FLAG_NO_ARG))
            entry.flags |= G_OPTION_FLAG_FILENAME;
        g_array_append_val(all, entry);
    }
}

GOptionEntry *tn_options_of(const TnCommand *command)
{
    GArray *all = g_array_new(true, true, sizeof(GOptionEntry));

    add_entries(all, command->flags & TN_COMMAND_PROJECT ? folder_options : NULL);
    add_entries(all, command->project_options);
    add_entries(all, command->options);
    add_entries(all, common_options);
    return (GOptionEntry *)g_array_free(all, false);
}

bool tn_option_needs_value(const GOptionEntry *entry)
{
    return entry->arg != G_OPTION_ARG_NONE
        && !(entry->flags & (G_OPTION_FLAG_NO_ARG | G_OPTION_FLAG_OPTIONAL_ARG));
}

const GOptionEntry *tn_options_find(const GOptionEntry *entries, const char *word)
{
    for (; word[0] == '-' && word[1] != '\0' && entries->long_name != NULL; entries++)
        if (word[1] == '-' ? g_str_equal(word + 2, entries->long_name)
                           : word[1] == entries->short_name)
            return entries;
    return NULL;
}

static bool refuse_option(const TnCommand *command, const GOptionEntry *entries, const char *word,
                          GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (; entries->long_name != NULL; entries++)
        g_ptr_array_add(names, (char *)entries->long_name);
    g_ptr_array_add(names, NULL);

    const char *nearest =
        word[1] == '-' ? tn_nearest_spelling(word + 2, (const char *const *)names->pdata) : NULL;
    tn_fail_as(error, TN_ERROR_USAGE, "unknown option %s", word);
    if (nearest != NULL)
        tn_error_hint(error, "Did you mean --%s?", nearest);
    return (command->flags & TN_COMMAND_DASHES)
        && tn_error_hint(error, "Another program's options go after `--`.");
}

/* VALUE as GLib reads it, which then has nothing to object to in its own words. */
static char *check_value(const GOptionEntry *entry, const char *value, GError **error)
{
    const char *wanted = NULL;
    char digits[G_ASCII_DTOSTR_BUF_SIZE], *end = NULL;
    double number = g_ascii_strtod(value, &end);

    if (entry->arg != G_OPTION_ARG_INT && entry->arg != G_OPTION_ARG_DOUBLE)
        return g_strdup(value);
    if (entry->arg == G_OPTION_ARG_INT)
        wanted = g_ascii_string_to_signed(value, 10, G_MININT, G_MAXINT, NULL, NULL)
            ? NULL
            : "a whole number";
    else if (g_str_equal(entry->arg_description, "DURATION"))
        wanted = tn_parse_duration(value, 1, &number) ? NULL : TN_DURATION_FORMS;
    else if (end == value || *end != '\0' || !(isnormal(number) || number == 0))
        wanted = "a number such as 0.5";
    if (wanted == NULL)
        return g_strdup(g_ascii_dtostr(digits, sizeof digits, number));
    tn_fail_as(error, TN_ERROR_USAGE, "--%s must be %s, not '%s'", entry->long_name, wanted, value);
    return NULL;
}

/* Adds the option at **NEXT to WORDS as --NAME or --NAME=VALUE, and moves past its value. ATTACHED
 * is a value in the same word, or NULL. */
static bool take_option(const GOptionEntry *entry, const char *attached, char ***next,
                        GPtrArray *words, GError **error)
{
    if (attached == NULL && tn_option_needs_value(entry) && (attached = *++*next) == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "--%s needs its %s", entry->long_name,
                          entry->arg_description);
    if (attached != NULL && entry->arg == G_OPTION_ARG_NONE)
        return tn_fail_as(error, TN_ERROR_USAGE, "--%s takes no value", entry->long_name);

    g_autofree char *value = attached != NULL ? check_value(entry, attached, error) : NULL;
    g_ptr_array_add(words,
                    g_strconcat("--", entry->long_name, value != NULL ? "=" : NULL, value, NULL));
    return attached == NULL || value != NULL;
}

static bool take_word(const TnCommand *command, const GOptionEntry *entries, char ***next,
                      GPtrArray *words, GError **error)
{
    static const char *const help[] = {"--help", "-h", "-?", NULL};
    const char *word = **next;
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    const GOptionEntry *entry = tn_options_find(entries, name);

    if (word[0] != '-' || word[1] == '\0' || (entry == NULL && g_strv_contains(help, word))) {
        g_ptr_array_add(words, g_strdup(word));
        return true;
    }
    if (word[1] == '-')
        return entry != NULL ? take_option(
                   entry, word[strlen(name)] ? word + strlen(name) + 1 : NULL, next, words, error)
                             : refuse_option(command, entries, name, error);
    /* -vj8 is -v, and -j with 8. */
    for (const char *letter = word + 1; *letter != '\0'; letter++) {
        entry = tn_options_find(entries, (char[]){'-', *letter, '\0'});
        if (entry == NULL)
            return refuse_option(command, entries, name, error);
        if (letter[1] == '\0' && (entry->flags & G_OPTION_FLAG_OPTIONAL_ARG)) {
            g_ptr_array_add(words, g_strdup_printf("-%c", *letter));
            return true;
        }
        if (entry->arg != G_OPTION_ARG_NONE)
            return take_option(entry, letter[1] != '\0' ? letter + 1 : NULL, next, words, error);
        take_option(entry, NULL, next, words, NULL);
    }
    return true;
}

/* Returns the words before `--`. */
static char **option_words(const TnCommand *command, char **argv, const GOptionEntry *entries,
                           char ***rest, GError **error)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);

    for (; *argv != NULL && !g_str_equal(*argv, "--"); argv++)
        if (!take_word(command, entries, &argv, words, error))
            return NULL;
    *rest = *argv != NULL ? argv + 1 : NULL;
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(g_steal_pointer(&words), false);
}

static bool take_arguments(const TnCommand *command, char **words, char **rest, TnContext *context,
                           GError **error)
{
    GPtrArray *arguments = g_ptr_array_new();

    for (; *words != NULL; words++)
        g_ptr_array_add(arguments, g_strdup(*words));
    if (command->flags & TN_COMMAND_DASHES)
        context->after_dashes = g_strdupv(rest);
    else
        for (; rest != NULL && *rest != NULL; rest++)
            g_ptr_array_add(arguments, g_strdup(*rest));
    g_ptr_array_add(arguments, NULL);
    context->arguments = (char **)g_ptr_array_free(arguments, false);

    return context->arguments[0] == NULL || (command->flags & TN_COMMAND_ARGUMENTS)
        || tn_fail_as(error, TN_ERROR_USAGE, "unexpected argument \"%s\"", context->arguments[0]);
}

static bool parse_command_line(const TnCommand *command, char **argv, TnContext *context,
                               GError **error)
{
    g_autofree char *program = g_strconcat("tunan ", command->name, NULL);
    g_autoptr(GOptionContext) parser = g_option_context_new(command->usage);
    g_autofree GOptionEntry *entries = tn_options_of(command);
    g_autoptr(GError) cause = NULL;
    char **rest = NULL;
    g_auto(GStrv) words = option_words(command, argv, entries, &rest, error);

    if (words == NULL)
        return false;
    g_set_prgname(program);
    g_option_context_set_summary(parser, command->summary);
    g_option_context_set_description(parser, command->description);
    g_option_context_add_main_entries(parser, entries, NULL);
    if (!g_option_context_parse_strv(parser, &words, &cause))
        return tn_fail_as(error, TN_ERROR_USAGE, "%s", cause->message);
    if (json && events)
        return tn_fail_as(error, TN_ERROR_USAGE, "--json and --events exclude each other");
    return take_arguments(command, words + 1, rest, context, error);
}

static void fill_from_project(const GOptionEntry *entry, const TnProject *project,
                              const char *section)
{
    const char *key = entry->long_name;
    void *value = entry->arg_data;
    g_auto(GStrv) values = tn_project_values(project, section, key);

    if (values[0] == NULL)
        return;
    if (entry->arg == G_OPTION_ARG_NONE && !*(gboolean *)value)
        *(gboolean *)value = tn_project_boolean(project, section, key, false);
    else if (entry->arg == G_OPTION_ARG_INT && *(int *)value == 0)
        *(int *)value = (int)tn_project_number(project, section, key, 0);
    else if (entry->arg == G_OPTION_ARG_DOUBLE && *(double *)value == 0)
        *(double *)value = tn_project_number(project, section, key, 0);
    else if ((entry->arg == G_OPTION_ARG_STRING || entry->arg == G_OPTION_ARG_FILENAME)
             && *(char **)value == NULL)
        *(char **)value = g_strdup(tn_project_text(project, section, key));
    else if ((entry->arg == G_OPTION_ARG_STRING_ARRAY || entry->arg == G_OPTION_ARG_FILENAME_ARRAY)
             && *(char ***)value == NULL)
        *(char ***)value = g_steal_pointer(&values);
}

void tn_options_fill(const GOptionEntry *entries, const TnProject *project, const char *section)
{
    for (; entries != NULL && entries->long_name != NULL; entries++)
        fill_from_project(entries, project, section);
}

bool tn_options_parse(const TnCommand *command, char **argv, TnContext *context, bool *verbose,
                      GError **error)
{
    g_autofree char *section = g_strndup(command->name, strcspn(command->name, " "));

    if (!parse_command_line(command, argv, context, error))
        return false;
    *verbose = verbose_flag;
    context->mode = json ? TN_RENDER_JSON : events ? TN_RENDER_EVENTS : TN_RENDER_TEXT;
    if (!(command->flags & TN_COMMAND_PROJECT))
        return true;

    context->project = tn_project_load(folder, error);
    if (context->project == NULL)
        return false;
    tn_options_fill(command->project_options, context->project, section);
    return true;
}
