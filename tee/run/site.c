#include "tee/run/site.h"

#include "base/interrupt.h"
#include "debug/channel.h"
#include "debug/launch/target.h"
#include "tee/key.h"

#include <string.h>

enum {
    CLOSE_SECONDS = 60
};

#define GREETING "tunan-folder "

/* It holds the folder until its input ends, which is how it learns of every kind of ending. */
static const char holder_script[] =
    "trap '' HUP INT TERM PIPE\n"
    "work=$(mktemp -d \"${TMPDIR:-/tmp}/tunan-tee-XXXXXX\") && cd \"$work\" && mkdir files || "
    "exit\n"
    "work=$PWD; printf '" GREETING "%s\\n' \"$work\"\n"
    "cat >/dev/null\n"
    "for file in running.*; do kill -s KILL -- \"-${file#*.}\"; done 2>/dev/null\n"
    "[ ! -e armed ] || (cd files && sh -ec \"$1\") >&2; status=$?\n"
    "cd / && chmod -R u+rwX \"$work\"; rm -rf \"$work\"; exit $status";

/* Each command has a process group of its own, from us or from sshd, and tells the holder which.
 * The shell's own notice of a killed child is dropped. */
static const char command_script[] =
    "work=$1 script=$2; shift 2; read -r _ _ _ _ group _ </proc/$$/stat\n"
    "cd \"$work/files\" && : >\"$work/running.$group\" || exit\n"
    "exec 9>&2 2>/dev/null; (exec sh -ec \"$script\" sh \"$@\" 2>&9 9>&-); status=$?\n"
    "rm -f \"$work/running.$group\"; exit $status";

struct TnTeeSite {
    TnTeeSiteOptions options;
    TnChannel *holder;
    GString *early; /* what the holder wrote */
    GString *messages;
    char *folder;
};

char *tn_tee_last_words(const GString *output)
{
    g_autofree char *shown = tn_tee_withhold_keys(output->str, NULL);

    return tn_last_lines(shown, 10);
}

static char **command_there(const TnTeeSite *site, TnWords *words, TnSpawn *spawn)
{
    spawn->argv = tn_words_argv(words);
    spawn->environment = site->options.environment;
    spawn->own_group = true;
    return tn_host_redirect(site->options.host, NULL, site->options.variables, spawn);
}

char **tn_tee_site_command(const TnTeeSite *site, const char *script, const char *const *arguments,
                           TnSpawn *spawn)
{
    g_autoptr(TnWords) words = tn_words_new(NULL);

    tn_words_add(words, "sh", "-c", command_script, "sh", site->folder, script, NULL);
    tn_words_extend(words, arguments);
    return command_there(site, words, spawn);
}

static void from_holder(const char *bytes, size_t length, void *data)
{
    TnTeeSite *site = data;
    const char *greeting =
        strstr(g_string_append_len(site->early, bytes, (gssize)length)->str, GREETING);

    if (site->folder == NULL && greeting != NULL && strchr(greeting, '\n') != NULL) {
        greeting += strlen(GREETING);
        site->folder = g_strndup(greeting, strcspn(greeting, "\n"));
    }
}

const TnExit *tn_tee_site_closed(const TnTeeSite *site, char **messages)
{
    const TnExit *exit = tn_process_exit(tn_channel_process(site->holder));

    if (exit != NULL && messages != NULL)
        *messages = tn_tee_last_words(site->messages);
    return exit;
}

static void on_holder_exit(void *data)
{
    const TnTeeSite *site = data;

    if (site->folder != NULL && site->options.on_closed != NULL)
        site->options.on_closed(site->options.data);
}

static bool start_holder(TnTeeSite *site, GError **error)
{
    g_autoptr(TnWords) words = tn_words_new(NULL);
    TnSpawn spawn = {.input = {TN_STREAM_FD},
                     .errors = {TN_STREAM_CAPTURE, .buffer = site->messages},
                     .on_exit = on_holder_exit,
                     .data = site};

    tn_words_add(words, "sh", "-c", holder_script, "sh", site->options.undo ?: "", NULL);

    g_auto(GStrv) argv = command_there(site, words, &spawn);
    g_autofree char *said = NULL;

    site->holder = tn_channel_spawn(&spawn, from_holder, site, error);
    if (site->holder == NULL)
        return false;
    while (site->folder == NULL && tn_tee_site_closed(site, &said) == NULL
           && tn_poll_until(TN_NO_DEADLINE))
        continue;
    return tn_check_interrupt(error)
        && (site->folder != NULL
            || tn_fail(error, "cannot make a folder for the application\n%s", said));
}

TnTeeSite *tn_tee_site_open(const TnTeeSiteOptions *options, GError **error)
{
    g_autoptr(TnTeeSite) site = g_new(TnTeeSite, 1);

    *site = (TnTeeSite){*options, .early = g_string_new(NULL), .messages = g_string_new(NULL)};
    return tn_host_connect(options->host, error) && start_holder(site, error)
        ? g_steal_pointer(&site)
        : NULL;
}

static void keep_line(const char *line, int stream, void *lines)
{
    g_string_append_printf(lines, "%s\n", line);
}

static bool run(TnSpawn spawn, GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    TnExit exit;

    spawn.output.kind = spawn.errors.kind = TN_STREAM_LINES;
    spawn.on_line = keep_line;
    spawn.data = lines;
    if (!tn_run(&spawn, &exit, error))
        return false;

    g_autofree char *how = tn_exit_describe(&exit);
    g_autofree char *said = tn_tee_last_words(lines);

    return exit.status == 0 || tn_fail(error, "it %s%s%s", how, *said != '\0' ? "\n" : "", said);
}

bool tn_tee_site_run(TnTeeSite *site, const char *script, const char *const *arguments,
                     GError **error)
{
    TnSpawn spawn = {0};
    g_auto(GStrv) argv = tn_tee_site_command(site, script, arguments, &spawn);

    return run(spawn, error);
}

bool tn_tee_site_send(TnTeeSite *site, const char *from, const char *to, GError **error)
{
    g_autoptr(TnWords) pipeline = tn_words_new(NULL);
    TnSpawn spawn = {0};
    g_auto(GStrv) unpack = tn_tee_site_command(site, "mkdir -p \"$1\"; tar -xmof - -C \"$1\"",
                                               (const char *[]){to, NULL}, &spawn);

    tn_words_add(pipeline, "sh", "-c", "from=$1; shift; tar -cf - -C \"$from\" . | \"$@\"", "sh",
                 from, NULL);
    tn_words_extend(pipeline, spawn.argv);
    spawn.argv = tn_words_argv(pipeline);
    return run(spawn, error) || tn_error_prefix(error, "cannot copy the application");
}

bool tn_tee_site_arm(TnTeeSite *site, GError **error)
{
    return site->options.undo == NULL || tn_tee_site_run(site, ": >../armed", NULL, error);
}

void tn_tee_site_close(TnTeeSite *site)
{
    tn_channel_close(site->holder);
}

static gboolean give_up(void *patient)
{
    *(bool *)patient = false;
    return G_SOURCE_CONTINUE;
}

void tn_tee_site_free(TnTeeSite *site)
{
    bool patient = site->holder != NULL;
    guint timer = g_timeout_add_seconds(CLOSE_SECONDS, give_up, &patient);

    if (patient)
        tn_tee_site_close(site);
    while (patient && tn_tee_site_closed(site, NULL) == NULL)
        tn_poll_once();
    g_source_remove(timer);
    tn_channel_free(site->holder);
    g_string_free(site->early, TRUE);
    g_string_free(site->messages, TRUE);
    g_free(site->folder);
    g_free(site);
}
