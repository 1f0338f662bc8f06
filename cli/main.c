#include "config.h"

#include "base/secret/secrets.h"
#include "cli/complete.h"
#include "cli/help.h"
#include "cli/invocation.h"
#include "cli/render.h"

#include <stdio.h>

/* tunan's words for what other tools call NAME, or NULL. */
static const char *known_as(const char *name)
{
    static const char *const pairs[][2] = {
        {"test", "build test"},       {"check", "build check"},
        {"clean", "build clean"},     {"make", "build"},
        {"log", "history"},           {"logs", "history"},
        {"uninstall", "remove"},      {"update", "install --update"},
        {"record", "profile record"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (g_str_equal(name, pairs[i][0]))
            return pairs[i][1];
    return NULL;
}

static int refuse(const char *name)
{
    g_autofree const char **names = g_new0(const char *, tn_command_count + 1);

    for (size_t i = 0; i < tn_command_count; i++)
        names[i] = tn_commands[i]->name;

    const char *nearest = known_as(name) ?: tn_nearest_spelling(name, names);
    g_autofree char *message = nearest != NULL
        ? g_strdup_printf(_("unknown command \"%s\"\nDid you mean `tunan %s`?"), name, nearest)
        : g_strdup_printf(_("unknown command \"%s\"\nSee `tunan --help`."), name);
    g_autofree char *redacted = tn_redact(message);

    tn_render_error(redacted);
    return 2;
}

static bool asks_for_help(const char *word)
{
    return g_str_equal(word, "--help") || g_str_equal(word, "-h") || g_str_equal(word, "help");
}

/* WORDS are those after PREFIX, which is "" or a group of commands such as "profile ". */
static int dispatch(const char *prefix, char **words)
{
    if (words[0] == NULL) {
        tn_help_print_commands(stderr, prefix);
        return 2;
    }
    if (g_str_equal(words[0], "help") && words[1] != NULL) {
        for (size_t i = 0; words[i] != NULL; i++)
            words[i] = words[i + 1] != NULL ? words[i + 1] : "--help";
    } else if (asks_for_help(words[0])) {
        tn_help_print_commands(stdout, prefix);
        return 0;
    }

    g_autofree char *name = g_strconcat(prefix, words[0], NULL);
    g_autofree char *group = g_strconcat(name, " ", NULL);
    const TnCommand *command = tn_command_find(name, false);
    if (command != NULL)
        return tn_command_main(command, words);
    return tn_command_find(group, true) != NULL ? dispatch(group, words + 1) : refuse(name);
}

int main(int argc, char **argv)
{
    tn_language_init();
    if (argc == 2 && (g_str_equal(argv[1], "--version") || g_str_equal(argv[1], "version"))) {
        puts(PACKAGE_STRING);
        return 0;
    }
    if (argc == 3 && g_str_equal(argv[1], "--complete")) {
        tn_complete(argv[2]);
        return 0;
    }
    return dispatch("", argv + 1);
}
