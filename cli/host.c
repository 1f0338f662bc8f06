#include "base/json.h"
#include "base/process.h"
#include "base/secret/secrets.h"
#include "cli/command.h"
#include "db/hosts.h"
#include "installer/remote.h"
#include "installer/version.h"

#include <string.h>

static int port;
static char *identity, *jump, *ssh_config, *store;
static char **ssh_options;
static gboolean unchecked;

static const TnOption add_options[] = {
    {"port", TN_VALUE_COUNT, &port, N_("The port of its sshd"), "PORT", .letter = 'p'},
    {"identity", TN_VALUE_TEXT, &identity, N_("The key to log in with"), "FILE", .letter = 'i',
     .complete = TN_COMPLETE_FILES},
    {"jump", TN_VALUE_TEXT, &jump, N_("Reach it through this host"), "DESTINATION", .letter = 'J'},
    {"ssh-config", TN_VALUE_TEXT, &ssh_config, N_("Use FILE for ~/.ssh/config"), "FILE",
     .letter = 'F', .complete = TN_COMPLETE_FILES},
    {"ssh-option", TN_VALUE_REPEATED, &ssh_options, N_("Pass ssh -o OPTION; may repeat"), "OPTION",
     .letter = 'o'},
    {"store", TN_VALUE_TEXT, &store, N_("Install toolchains there into DIR"), "DIR",
     .complete = TN_COMPLETE_FOLDERS},
    {"no-check", TN_VALUE_BOOLEAN, &unchecked, N_("Add it without logging in first")},
    {NULL},
};

/* Takes over VALUE. */
static void add_option(GPtrArray *options, const char *flag, char *value)
{
    if (value == NULL)
        return;
    g_ptr_array_add(options, g_strdup(flag));
    g_ptr_array_add(options, value);
}

/* ssh://[USER@]HOST[:PORT] becomes a destination and a port, since rsync knows no such form. */
static char *plain_destination(const char *destination)
{
    g_autoptr(GRegex) uri =
        g_regex_new("^ssh://(.*@)?\\[?([^]/]+?)\\]?(?::([0-9]{1,5}))?/?$", G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(uri, destination, 0);

    if (g_strv_length(parts) < 4)
        return g_strdup(destination);
    if (port == 0)
        port = (int)g_ascii_strtoll(parts[3], NULL, 10);
    return g_strconcat(parts[1], parts[2], NULL);
}

static TnHost *describe_host(const char *name, const char *written)
{
    g_autofree char *destination = plain_destination(written);
    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);

    add_option(options, "-F", ssh_config ? g_canonicalize_filename(ssh_config, NULL) : NULL);
    add_option(options, "-i", identity ? g_canonicalize_filename(identity, NULL) : NULL);
    add_option(options, "-p", port != 0 ? g_strdup_printf("%d", port) : NULL);
    add_option(options, "-J", g_strdup(jump));
    for (char **option = ssh_options; option != NULL && *option != NULL; option++)
        add_option(options, "-o", g_strdup(*option));
    g_ptr_array_add(options, NULL);
    return tn_host_new(name, destination, (const char *const *)options->pdata, store);
}

static bool check_arguments(char **arguments, GError **error)
{
    if (g_strv_length(arguments) != 2)
        return tn_fail_as(error, TN_ERROR_USAGE, "give a NAME and a DESTINATION");
    if (!tn_version_is_word(arguments[0]))
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "a host's name is at most 64 letters, digits and ._+-, not '%s'",
                          arguments[0]);
    if (g_regex_match_simple("^$|^-|\\s", arguments[1], G_REGEX_RAW, 0))
        return tn_fail_as(error, TN_ERROR_USAGE, "'%s' is not [USER@]HOST, or an alias of ssh's",
                          arguments[1]);
    if (g_regex_match_simple("^(ssh://)?[^:/]*:(?!//).*@", arguments[1], G_REGEX_RAW, 0))
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "tunan stores no password\nGive USER@HOST, and log in with a key.");
    for (char **option = ssh_options; option != NULL && *option != NULL; option++)
        if (tn_holds_secret(*option, strlen(*option)))
            return tn_fail_as(error, TN_ERROR_USAGE,
                              "tunan stores no secret, and the option '%s' holds one\n"
                              "Put it in your ~/.ssh/config.",
                              *option);
    if (g_regex_match_simple("^[^:]*:[0-9]+$", arguments[1], G_REGEX_RAW, 0))
        return tn_fail_as(error, TN_ERROR_USAGE, "give the port of %s with --port", arguments[1]);
    return (port >= 0 && port <= G_MAXUINT16)
        || tn_fail_as(error, TN_ERROR_USAGE, "--port must be from 1 to 65535");
}

static json_t *host_to_json(const TnHost *host)
{
    json_t *options = json_array();

    for (char **option = host->ssh_options; *option != NULL; option++)
        json_array_append_new(options, tn_json_text(*option));
    return json_pack("{ss so so so}", "name", host->name, "destination",
                     tn_json_text(host->destination), "ssh_options", options, "store",
                     tn_json_text(host->store));
}

static bool run_add(TnContext *context, GError **error)
{
    if (!check_arguments(context->arguments, error) || tn_context_database(context, error) == NULL)
        return false;

    g_autoptr(TnHost) host = describe_host(context->arguments[0], context->arguments[1]);
    g_autoptr(TnSurvey) survey = unchecked ? NULL : tn_survey_take(host, error);
    if (!unchecked && survey == NULL)
        return tn_error_hint(error, "To add it all the same, pass --no-check.");
    if (!tn_hosts_add(context->database, host, error))
        return false;

    g_autofree char *text = g_strdup_printf(_("Added %s: %s%s%s\n"), host->name, host->destination,
                                            survey ? ", " : "", survey ? survey->architecture : "");
    tn_emit_result(context->events, host_to_json(host), text);
    return true;
}

static bool run_list(TnContext *context, GError **error)
{
    TnDatabase *database = tn_context_database(context, error);
    g_autoptr(GPtrArray) hosts = database != NULL ? tn_hosts_list(database, error) : NULL;

    if (hosts == NULL)
        return false;

    g_autoptr(GString) text = g_string_new(NULL);
    json_t *result = json_array();
    for (guint i = 0; i < hosts->len; i++) {
        const TnHost *host = hosts->pdata[i];
        g_autofree char *options = tn_shell_join((const char *const *)host->ssh_options);

        g_string_append_printf(text, "%-16s %s%s%s\n", host->name, host->destination,
                               *options != '\0' ? "  " : "", options);
        json_array_append_new(result, host_to_json(host));
    }
    if (hosts->len == 0)
        tn_emit_note(context->events, "No hosts yet: `tunan host add NAME DESTINATION` names one.");
    tn_emit_result(context->events, result, text->str);
    return true;
}

static TnHost *find_named(TnContext *context, GError **error)
{
    if (g_strv_length(context->arguments) != 1) {
        tn_fail_as(error, TN_ERROR_USAGE, "give the NAME of one host");
        return NULL;
    }
    return tn_context_host(context, context->arguments[0], error);
}

static bool run_test(TnContext *context, GError **error)
{
    g_autoptr(TnHost) host = find_named(context, error);
    g_autoptr(TnSurvey) survey = host != NULL ? tn_survey_take(host, error) : NULL;

    if (survey == NULL)
        return false;

    json_t *result = host_to_json(host);
    g_autofree char *text = g_strdup_printf(_("%s answers: %s, with toolchains in %s\n"),
                                            host->name, survey->architecture, survey->shelf);
    json_object_set_new(result, "architecture", tn_json_text(survey->architecture));
    tn_emit_result(context->events, result, text);
    return true;
}

static bool run_remove(TnContext *context, GError **error)
{
    g_autoptr(TnHost) host = find_named(context, error);

    if (host == NULL || !tn_hosts_remove(context->database, host->name, error))
        return false;
    tn_host_disconnect(host);

    g_autofree char *text = g_strdup_printf(_("Removed %s\n"), host->name);
    tn_emit_result(context->events, host_to_json(host), text);
    return true;
}

const TnCommand tn_command_host_add = {
    .name = "host add",
    .usage = "NAME DESTINATION",
    .summary = N_("Name a host to install, build and debug on"),
    .description =
        N_("DESTINATION is what you give ssh: an alias from ~/.ssh/config, or [USER@]HOST.\n"
           "Your agent, jump hosts and host-key checks apply. No password is stored."),
    .examples = "  tunan host add node1 alice@node1.example.org --jump gateway\n",
    .flags = TN_COMMAND_ARGUMENTS,
    .options = add_options,
    .run = run_add,
};

const TnCommand tn_command_host_list = {
    .name = "host list",
    .usage = "",
    .summary = N_("List the named hosts"),
    .run = run_list,
};

const TnCommand tn_command_host_test = {
    .name = "host test",
    .usage = "NAME",
    .summary = N_("Log in to a host, and say what it is"),
    .flags = TN_COMMAND_ARGUMENTS,
    .complete = TN_COMPLETE_HOSTS,
    .run = run_test,
};

const TnCommand tn_command_host_remove = {
    .name = "host remove",
    .usage = "NAME",
    .summary = N_("Forget a host; what is installed there stays"),
    .flags = TN_COMMAND_ARGUMENTS,
    .complete = TN_COMPLETE_HOSTS,
    .run = run_remove,
};
