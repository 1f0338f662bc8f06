#include "cli/help.h"

#include "base/columns.h"
#include "cli/options.h"

static char *spelling_of(const TnOption *option)
{
    const char letter[] = {'-', option->letter, ',', ' ', '\0'};

    return g_strconcat(option->letter != '\0' ? letter : "", "--", option->name,
                       option->placeholder != NULL ? "=" : NULL, option->placeholder, NULL);
}

static int widest_spelling(const TnOption *options)
{
    int width = 0;

    for (; options->name != NULL; options++) {
        g_autofree char *spelling = spelling_of(options);

        width = MAX(width, tn_text_width(spelling));
    }
    return width;
}

static void describe_options(GString *text, const TnOption *options, bool in_project)
{
    int width = widest_spelling(options);

    for (; options->name != NULL; options++) {
        g_autofree char *spelling = spelling_of(options);
        g_autofree char *help = tn_option_help(options);

        if (options->in_project == in_project)
            tn_append_row(text, (int[]){0, -width}, "", spelling, help, NULL);
    }
}

void tn_help_print(const TnCommand *command)
{
    g_autofree TnOption *options = tn_options_of(command);
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "%s\n  tunan %s [OPTION...]%s%s\n\n%s\n\n", _("Usage:"), command->name,
                    *command->usage != '\0' ? " " : "", command->usage, _(command->summary));
    if (command->section != NULL) {
        g_string_append_printf(text, _("Options that can also be set in tunan.ini, under [%s]:\n"),
                               command->section);
        describe_options(text, options, true);
    }
    g_string_append(text, command->section != NULL ? _("\nOther options:\n") : _("Options:\n"));
    describe_options(text, options, false);
    if (command->description != NULL)
        g_string_append_printf(text, "\n%s\n", _(command->description));
    if (command->examples != NULL)
        g_string_append_printf(text, "\n%s\n%s", _("Examples:"), command->examples);
    tn_print(stdout, text->str);
}

void tn_help_print_commands(FILE *stream, const char *prefix)
{
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, _("Usage: tunan %sCOMMAND [OPTION...]\n\nCommands:\n"), prefix);
    for (size_t i = 0; i < tn_command_count; i++)
        if (g_str_has_prefix(tn_commands[i]->name, prefix))
            g_string_append_printf(text, "  %-16s %s\n", tn_commands[i]->name,
                                   _(tn_commands[i]->summary));
    g_string_append(text, _("\nEvery command takes --help, --json and --events.\n"));
    tn_print(stream, text->str);
}
