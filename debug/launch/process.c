#include "debug/launch/process.h"

#include "debug/channel.h"

#include <string.h>

#define GROUP "tunan-group "

/* sshd gives each command a process group of its own. ssh cannot tell which signal ended one. */
static const char host_script[] = "echo " GROUP "$$; \"$@\"; exit $?";

bool tn_launched_start(TnLaunched *launched, const TnTarget *target, TnSpawn spawn, GError **error)
{
    const TnDebugRequest *request = target->request;
    g_autoptr(TnWords) argv = tn_words_new(NULL);

    g_assert(launched->process == NULL);
    if (request->host != NULL)
        tn_words_add(argv, "sh", "-c", host_script, "sh", NULL);
    tn_words_extend(argv, spawn.argv);
    spawn.argv = tn_words_argv(argv);
    spawn.folder = request->folder;
    spawn.environment = (const char *const *)target->environment;
    spawn.output = spawn.errors = (TnStream){TN_STREAM_LINES};
    spawn.own_group = true;

    G_GNUC_UNUSED g_auto(GStrv) redirected =
        tn_host_redirect(request->host, request->host_folder,
                         request->host != NULL ? request->variables : NULL, &spawn);

    *launched = (TnLaunched){request->host, tn_process_start(&spawn, error)};
    return launched->process != NULL;
}

bool tn_launched_take_line(TnLaunched *launched, const char *line)
{
    if (launched->host == NULL || launched->group != NULL || !g_str_has_prefix(line, GROUP))
        return false;
    launched->group = g_strdup(line + strlen(GROUP));
    return true;
}

bool tn_launched_is_running(const TnLaunched *launched)
{
    return launched->process != NULL && tn_process_exit(launched->process) == NULL;
}

bool tn_launched_await(const TnLaunched *launched, const TnSession *session,
                       bool (*is_ready)(const void *data), const void *data, GError **error)
{
    while (!is_ready(data) && tn_launched_is_running(launched) && session->failure == NULL
           && tn_poll_until(TN_NO_DEADLINE))
        continue;
    return tn_session_check(session, error);
}

void tn_launched_end(TnLaunched *launched, const char *signal)
{
    if (launched->group != NULL && tn_launched_is_running(launched))
        tn_host_signal_group(launched->host, signal, launched->group);
    g_clear_pointer(&launched->process, tn_process_free);
    g_clear_pointer(&launched->group, g_free);
}
