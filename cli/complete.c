#include "cli/complete.h"

#include "cli/complete_values.h"
#include "cli/options.h"

#include <stdio.h>
#include <string.h>

/* The words of LINE, the last of which may be empty, or within a quote that is still open. */
static char **split_line(const char *line)
{
    static const char *const endings[] = {"_", "_'", "_\""};
    char **words;
    int count;

    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *whole = g_strconcat(line, endings[i], NULL);

        if (g_shell_parse_argv(whole, &count, &words, NULL)) {
            char *end = strrchr(words[count - 1], '_');

            if (end != NULL)
                *end = '\0';
            return words;
        }
    }
    return NULL;
}

/* The next word of each command whose name begins with GROUP. */
static void offer_commands(TnOffers *offers, const char *group)
{
    for (size_t i = 0; i < tn_command_count; i++) {
        const TnCommand *command = tn_commands[i];

        if (!g_str_has_prefix(command->name, group))
            continue;

        const char *rest = command->name + strlen(group);
        g_autofree char *word = g_strndup(rest, strcspn(rest, " "));
        g_autofree char *subgroup = g_strconcat(group, word, " ", NULL);
        if (g_str_equal(word, rest))
            tn_offer(offers, word, _(command->summary));
        else if (tn_command_find(subgroup, true) == command)
            tn_offer(offers, word, _("A group of commands"));
    }
    if (offers->word[0] == '-')
        tn_offer(offers, "--help", _("List the commands"));
    if (offers->word[0] == '-' && *group == '\0')
        tn_offer(offers, "--version", _("Print tunan's version"));
}

static void offer_options(TnOffers *offers, const TnOption *options)
{
    for (; options->name != NULL; options++) {
        g_autofree char *name = g_strconcat("--", options->name, NULL);
        g_autofree char *help = tn_option_help(options);

        tn_offer(offers, name, help);
    }
}

static char *find_folder(char **words)
{
    const char *folder = NULL;

    for (; words[1] != NULL; words++) {
        if (g_str_equal(*words, "-C") || g_str_equal(*words, "--directory"))
            folder = words[1];
        else if (g_str_has_prefix(*words, "--directory="))
            folder = strchr(*words, '=') + 1;
    }
    return folder != NULL && g_str_has_prefix(folder, "~/")
        ? g_build_filename(g_get_home_dir(), folder + 1, NULL)
        : g_strdup(folder);
}

/* WORDS follow the command's name, and end with the one to complete. */
static void offer_for_command(TnOffers *offers, const TnCommand *command, char **words)
{
    g_autofree TnOption *options = tn_options_of(command);
    g_autofree char *name = g_strndup(offers->word, strcspn(offers->word, "="));
    const TnOption *open = NULL, *joined = tn_options_find(options, name);

    for (; words[1] != NULL; words++) {
        const TnOption *option = open == NULL ? tn_options_find(options, *words) : NULL;

        if (g_str_equal(*words, "--")) {
            offers->kind = words[2] == NULL ? "programs" : "files";
            return;
        }
        open = option != NULL && tn_option_needs_value(option)
                && ((*words)[1] == '-' || (*words)[2] == '\0')
            ? option
            : NULL;
    }
    if (open != NULL) {
        tn_offer_values(offers, open->complete, open->offers);
    } else if (joined != NULL && !g_str_equal(name, offers->word)) {
        offers->settled = strlen(name) + 1;
        tn_offer_values(offers, joined->complete, joined->offers);
    } else if (offers->word[0] == '-' || !(command->flags & TN_COMMAND_ARGUMENTS)) {
        offer_options(offers, options);
    } else {
        tn_offer_values(offers, command->complete, NULL);
    }
}

static void offer_in_group(TnOffers *offers, const char *group, char **words)
{
    g_autofree char *name = g_strconcat(group, words[0], NULL);
    g_autofree char *subgroup = g_strconcat(name, " ", NULL);
    const TnCommand *command = tn_command_find(name, false);

    if (words[1] == NULL)
        offer_commands(offers, group);
    else if (command != NULL)
        offer_for_command(offers, command, words + 1);
    else
        offer_in_group(offers, g_str_equal(words[0], "help") ? group : subgroup, words + 1);
}

void tn_complete(const char *line)
{
    g_auto(GStrv) words = split_line(line);
    g_autoptr(GString) lines = g_string_new(NULL);
    TnOffers offers = {.kind = "words", .lines = lines};
    g_autofree char *folder = words != NULL ? find_folder(words) : NULL;

    if (words != NULL && words[1] != NULL) {
        offers.word = words[g_strv_length(words) - 1];
        offers.folder = folder;
        offer_in_group(&offers, "", words + 1);
    }
    puts(offers.kind);
    tn_print(stdout, lines->str);
}
