#include "cli/options.h"

#include "base/quantity.h"
#include "base/words.h"

#include <getopt.h>
#include <math.h>
#include <string.h>

enum {
    HIGHEST_LIMIT = 100000,
    NOT_AN_OPTION = 1, /* from getopt_long() */
    ANY_LONG_OPTION = 256,
};

static gboolean json, events, verbose, help;
static char *folder;

static const TnOption common_options[] = {
    {"json", TN_VALUE_BOOLEAN, &json, N_("Print the result as one JSON document")},
    {"events", TN_VALUE_BOOLEAN, &events, N_("Stream events as JSON Lines")},
    {"verbose", TN_VALUE_BOOLEAN, &verbose, N_("Show the output of the programs that tunan runs"),
     .letter = 'v'},
    {"help", TN_VALUE_BOOLEAN, &help, N_("Show how to use this command"), .letter = 'h'},
    {NULL},
};

static const TnOption folder_options[] = {
    {"directory", TN_VALUE_TEXT, &folder, N_("The project's folder"), "DIR", .letter = 'C',
     .complete = TN_COMPLETE_FOLDERS},
    {NULL},
};

static void add_options(GArray *all, const TnOption *options)
{
    for (; options != NULL && options->name != NULL; options++) {
        g_assert((options->type == TN_VALUE_BOOLEAN) == (options->placeholder == NULL));
        g_array_append_vals(all, options, 1);
    }
}

TnOption *tn_options_of(const TnCommand *command)
{
    GArray *all = g_array_new(true, true, sizeof(TnOption));

    add_options(all, command->flags & TN_COMMAND_PROJECT ? folder_options : NULL);
    add_options(all, command->options);
    add_options(all, common_options);
    return (TnOption *)g_array_free(all, false);
}

bool tn_option_needs_value(const TnOption *option)
{
    return option->type != TN_VALUE_BOOLEAN && option->type != TN_VALUE_LIMIT;
}

char *tn_option_help(const TnOption *option)
{
    return option->usual != NULL ? g_strdup_printf(_(option->help), option->usual)
                                 : g_strdup(_(option->help));
}

const TnOption *tn_options_find(const TnOption *options, const char *word)
{
    for (; word[0] == '-' && word[1] != '\0' && options->name != NULL; options++)
        if (word[1] == '-' ? g_str_equal(word + 2, options->name) : word[1] == options->letter)
            return options;
    return NULL;
}

static bool refuse_option(const TnCommand *command, const TnOption *options, const char *word,
                          GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (; options->name != NULL; options++)
        g_ptr_array_add(names, (char *)options->name);
    g_ptr_array_add(names, NULL);

    const char *nearest =
        word[1] == '-' ? tn_nearest_spelling(word + 2, (const char *const *)names->pdata) : NULL;
    tn_fail_as(error, TN_ERROR_USAGE, "unknown option %s", word);
    if (nearest != NULL)
        tn_error_hint(error, "Did you mean --%s?", nearest);
    return (command->flags & TN_COMMAND_DASHES)
        && tn_error_hint(error, "Another program's options go after `--`.");
}

static bool parse_int(const char *text, int least, int most, int *value)
{
    gint64 number = 0;
    bool valid = g_ascii_string_to_signed(text, 10, least, most, &number, NULL);

    *value = (int)number;
    return valid;
}

static bool parse_double(const char *text, double *value)
{
    char *end = NULL;

    *value = g_ascii_strtod(text, &end);
    return end != text && *end == '\0' && (isnormal(*value) || *value == 0);
}

static void append_text(char ***list, const char *text)
{
    guint length = *list != NULL ? g_strv_length(*list) : 0;

    *list = g_renew(char *, *list, length + 2);
    (*list)[length] = g_strdup(text);
    (*list)[length + 1] = NULL;
}

static bool set_value(const TnOption *option, const char *value, GError **error)
{
    const char *name = option->name;

    switch (option->type) {
    case TN_VALUE_TEXT:
        g_free(*(char **)option->variable);
        *(char **)option->variable = g_strdup(value);
        return true;
    case TN_VALUE_REPEATED:
    case TN_VALUE_WORDS:
        append_text(option->variable, value);
        return true;
    case TN_VALUE_BOOLEAN:
        return tn_fail_as(error, TN_ERROR_USAGE, "--%s takes no value", name);
    case TN_VALUE_COUNT:
        return parse_int(value, G_MININT, G_MAXINT, option->variable)
            || tn_fail_as(error, TN_ERROR_USAGE, "--%s must be a whole number, not '%s'", name,
                          value);
    case TN_VALUE_LIMIT:
        return parse_int(value, 1, HIGHEST_LIMIT, option->variable)
            || tn_fail_as(error, TN_ERROR_USAGE, "--%s takes a number from 1, not \"%s\"", name,
                          value);
    case TN_VALUE_NUMBER:
        return parse_double(value, option->variable)
            || tn_fail_as(error, TN_ERROR_USAGE, "--%s must be a number such as 0.5, not '%s'",
                          name, value);
    case TN_VALUE_DURATION:
        return tn_parse_duration(value, 1, option->variable)
            || tn_fail_as(error, TN_ERROR_USAGE,
                          "--%s must be a duration such as 90, 90s, 3m or 1h30m, not '%s'", name,
                          value);
    }
    g_assert_not_reached();
}

/* The options as getopt_long() takes them. It hands over other words in their order. */
static struct option *describe_options(const TnOption *options, GString *letters)
{
    GArray *table = g_array_new(true, true, sizeof(struct option));

    g_string_assign(letters, "-:");
    for (int i = 0; options[i].name != NULL; i++) {
        int argument = tn_option_needs_value(&options[i]) ? required_argument : optional_argument;

        g_array_append_val(table,
                           ((struct option){options[i].name, argument, NULL, ANY_LONG_OPTION}));
        if (options[i].letter != '\0')
            g_string_append_printf(letters, "%c%s", options[i].letter,
                                   options[i].type == TN_VALUE_BOOLEAN ? ""
                                       : argument == required_argument ? ":"
                                                                       : "::");
    }
    return (struct option *)g_array_free(table, false);
}

/* As for make, the word after a bare -j is its value only if it is a number. */
static bool is_limit(const char *name, const char *next)
{
    return next != NULL && (name[1] == '-' ? next[0] != '-' : g_ascii_isdigit(next[0]));
}

/* CODE is what getopt_long() made of WORD. An abbreviation is refused, since a later option could
 * make it ambiguous. */
static bool take_option(const TnCommand *command, const TnOption *options, char **argv,
                        const char *word, int code, GError **error)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    char letter[] = {'-', (char)(code == ':' ? optopt : code), '\0'};
    const TnOption *option = tn_options_find(options,
                                             word[1] == '-'                ? name
                                                 : g_str_equal(word, "-?") ? "--help"
                                                                           : letter);

    if (option == NULL)
        return refuse_option(command, options, name, error);
    if (code == ':')
        return tn_fail_as(error, TN_ERROR_USAGE, "--%s needs its %s", option->name,
                          option->placeholder);
    if (optarg != NULL)
        return set_value(option, optarg, error);
    if (option->type == TN_VALUE_BOOLEAN)
        *(gboolean *)option->variable = true;
    else if (is_limit(name, argv[optind]))
        return set_value(option, argv[optind++], error);
    else
        *(int *)option->variable = -1;
    return true;
}

static bool take_words(const TnCommand *command, char **argv, TnContext *context, GError **error)
{
    g_autofree TnOption *options = tn_options_of(command);
    g_autoptr(GString) letters = g_string_new(NULL);
    g_autofree struct option *table = describe_options(options, letters);
    g_autoptr(TnWords) arguments = tn_words_new(NULL);
    int count = (int)g_strv_length(argv);

    while (optind < count && !g_str_equal(argv[optind], "--")) {
        const char *word = argv[optind];
        int code = getopt_long(count, argv, letters->str, table, NULL);

        if (code == NOT_AN_OPTION)
            tn_words_add(arguments, word, NULL);
        else if (!take_option(command, options, argv, word, code, error))
            return false;
    }
    if (optind < count && (command->flags & TN_COMMAND_DASHES))
        context->after_dashes = g_strdupv(argv + optind + 1);
    else if (optind < count)
        tn_words_extend(arguments, TN_STRV(argv + optind + 1));
    context->arguments = tn_words_steal(g_steal_pointer(&arguments));
    return true;
}

static void fill_from_project(const TnOption *option, const TnProject *project, const char *section)
{
    const char *key = option->name;
    void *value = option->variable;
    g_auto(GStrv) values = tn_project_values(project, section, key);

    if (values[0] == NULL)
        return;
    switch (option->type) {
    case TN_VALUE_TEXT:
        *(char **)value = *(char **)value ?: g_strdup(tn_project_text(project, section, key));
        break;
    case TN_VALUE_REPEATED:
    case TN_VALUE_WORDS:
        *(char ***)value = *(char ***)value ?: g_steal_pointer(&values);
        break;
    case TN_VALUE_BOOLEAN:
        *(gboolean *)value = *(gboolean *)value || tn_project_boolean(project, section, key, false);
        break;
    case TN_VALUE_COUNT:
    case TN_VALUE_LIMIT:
        *(int *)value = *(int *)value ?: (int)tn_project_number(project, section, key, 0);
        break;
    case TN_VALUE_NUMBER:
    case TN_VALUE_DURATION:
        *(double *)value = *(double *)value ?: tn_project_number(project, section, key, 0);
        break;
    }
}

void tn_options_fill(const TnOption *options, const TnProject *project, const char *section)
{
    for (; options->name != NULL; options++)
        if (options->in_project)
            fill_from_project(options, project, section);
}

bool tn_options_parse(const TnCommand *command, char **argv, TnContext *context, GError **error)
{
    if (!take_words(command, argv, context, error))
        return false;
    context->wants_help = help;
    if (help)
        return true;
    if (json && events)
        return tn_fail_as(error, TN_ERROR_USAGE, "--json and --events exclude each other");
    if (context->arguments[0] != NULL && !(command->flags & TN_COMMAND_ARGUMENTS))
        return tn_fail_as(error, TN_ERROR_USAGE, "unexpected argument \"%s\"",
                          context->arguments[0]);
    context->verbose = verbose;
    context->mode = json ? TN_RENDER_JSON : events ? TN_RENDER_EVENTS : TN_RENDER_TEXT;
    if (!(command->flags & TN_COMMAND_PROJECT))
        return true;
    context->project = tn_project_load(folder, error);
    if (context->project == NULL)
        return false;
    if (command->section != NULL && !(command->flags & TN_COMMAND_READS_SECTION))
        tn_options_fill(command->options, context->project, command->section);
    return true;
}
