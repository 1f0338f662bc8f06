/* Getting the program's file to be on both machines. */
#include "debug/launch/remote.h"

#include "base/file.h"

#include <fcntl.h>
#include <string.h>

enum {
    NO_PROGRAM = 91,
    NO_ACCESS
};

#define REPORT_STUB "command -v gdbserver >/dev/null && echo tunan-stub >&2\n"

/* Each reports the absolute path of the file there, on standard error. */
static const char fetch_script[] = REPORT_STUB
    "case $1 in */*) file=$1 ;; *) file=./$1; [ -f \"$file\" ] || file=$(command -v \"$1\") ;; "
    "esac\n"
    "case $file in /*) ;; *) file=$PWD/${file#./} ;; esac\n"
    "[ -L \"$file\" ] && [ ! -r \"$file\" ] && exit 92\n"
    "[ -f \"$file\" ] || exit 91\n"
    "printf '\\ntunan-file %s\\n' \"$file\" >&2 && exec cat \"$file\"";

static const char send_script[] =
    REPORT_STUB "file=${XDG_CACHE_HOME:-$HOME/.cache}/tunan/debug/$1\n"
                "mkdir -p \"${file%/*}\" && cat >\"$file.$$\" && chmod 700 \"$file.$$\" &&\n"
                "mv -f \"$file.$$\" \"$file\" && printf '\\ntunan-file %s\\n' \"$file\" >&2";

static bool explain(const TnTarget *target, int status, const char *messages, GError **error)
{
    const TnDebugRequest *request = target->request;
    const char *host = request->host->name;
    g_autofree char *said = tn_last_lines(messages, 5);

    if (status == TN_HOST_SSH_FAILED)
        return tn_host_explain_failure(request->host, messages, error);
    if (status == NO_ACCESS && request->pid != 0)
        return tn_fail(error, "process %d on %s is another user's\nLog in there as that user.",
                       request->pid, host);
    if (status == NO_PROGRAM && request->pid != 0)
        return tn_fail(error, "there is no process %d on %s", request->pid, host);
    if (status == NO_PROGRAM || status == NO_ACCESS)
        return tn_fail_as(error, TN_ERROR_NOT_FOUND,
                          "%s: no such program here or on %s\n"
                          "Build it, or check its path.",
                          request->command[0], host);
    tn_fail(error, "cannot copy the program to or from %s\n%s", host, said);
    if (!target->host_has_stub)
        tn_error_hint(error, "Besides, %s has no gdbserver, which all but CUDA programs need.",
                      host);
    return false;
}

/* Runs one of the scripts, and sets `remote_program` to the path that it reports. */
static bool transfer(TnTarget *target, const char *script, const char *name, TnSpawn spawn,
                     GError **error)
{
    const TnDebugRequest *request = target->request;
    g_auto(GStrv) argv =
        tn_host_command(request->host, (const char *[]){"sh", "-c", script, "sh", name, NULL},
                        request->host_folder, NULL, TN_HOST_STREAMS);
    g_autoptr(GString) messages = g_string_new(NULL);
    TnExit exit;

    spawn.argv = (const char *const *)argv;
    spawn.errors = (TnStream){TN_STREAM_CAPTURE, .buffer = messages};
    if (!tn_run(&spawn, &exit, error))
        return false;

    const char *path = strstr(messages->str, "\ntunan-file ");

    target->host_has_stub = strstr(messages->str, "tunan-stub\n") != NULL;
    if (exit.status != 0 || path == NULL)
        return explain(target, exit.status, messages->str, error);
    path += strlen("\ntunan-file ");
    target->remote_program = g_strndup(path, strcspn(path, "\n"));
    return true;
}

static bool fetch(TnTarget *target, const char *name, GError **error)
{
    g_autofree char *base = g_path_get_basename(name);
    g_autofree char *copy = tn_scratch_path(target->scratch, base);
    tn_autofd int fd = open(copy, O_WRONLY | O_CREAT | O_CLOEXEC, 0700);

    if (fd < 0)
        return tn_fail_errno(error, "cannot keep a copy of %s", name);
    if (!transfer(target, fetch_script, name, (TnSpawn){.output = {TN_STREAM_FD, fd}}, error))
        return false;
    target->program = g_steal_pointer(&copy);
    return true;
}

static bool send_file(TnTarget *target, const char *path, GError **error)
{
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *name = g_strdup_printf("%08x/%s", g_str_hash(path), base);
    tn_autofd int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return tn_fail_errno(error, "%s", path);
    return transfer(target, send_script, name, (TnSpawn){.input = {TN_STREAM_FD, fd}}, error);
}

char *tn_remote_send(const TnTarget *target, const char *path)
{
    TnTarget other = {.request = target->request};

    return send_file(&other, path, NULL) ? other.remote_program : NULL;
}

static bool deliver(TnTarget *target, const char *path, GError **error)
{
    g_autofree char *base = g_path_get_basename(path);

    if (!send_file(target, path, error))
        return false;
    tn_emit_note(target->events, "Copied %s to %s:%s", base, target->request->host->name,
                 target->remote_program);
    target->program = g_strdup(path);
    return true;
}

static bool locate_program(TnTarget *target, const char *name, GError **error)
{
    g_autofree char *local = g_canonicalize_filename(name, target->request->folder);
    bool is_here = g_file_test(local, G_FILE_TEST_IS_REGULAR);
    g_autoptr(GError) cause = NULL;

    /* Unless the project is built there, ./app is the one here, not a namesake in the home there.
     */
    if (is_here && !g_path_is_absolute(name) && target->request->host_folder == NULL)
        return deliver(target, local, error);
    if (target->request->host_folder != NULL && g_path_is_absolute(name))
        name = tn_path_within(target->request->folder, local);
    if (fetch(target, name, &cause))
        return true;
    if (is_here && g_error_matches(cause, TN_ERROR, TN_ERROR_NOT_FOUND))
        return deliver(target, local, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

bool tn_remote_locate(TnTarget *target, GError **error)
{
    const TnDebugRequest *request = target->request;
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", request->pid);

    return tn_host_connect(request->host, error)
        && (request->pid != 0 ? fetch(target, link, error)
                              : locate_program(target, request->command[0], error));
}
