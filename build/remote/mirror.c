#include "build/remote/mirror.h"

#include <fcntl.h>
#include <string.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "build/state.h"

static const char open_script[] =
    "root=${XDG_CACHE_HOME:-$HOME/.cache}/tunan/builds/$1\n"
    "mkdir -p \"$root\" && cd \"$root\" || exit\n"
    "command -v rsync >/dev/null || { echo 'rsync is not installed there' >&2; exit 1; "
    "}\n" TN_MIRROR_RESTORE_SCRIPT "token=; [ ! -f token ] || read -r token <token\n"
    "if [ \"$token\" = \"$2\" ] && [ -d tree ]; then echo kept; else\n"
    "    rm -rf ./* && mkdir tree && echo \"$3\" >token && echo new || exit\n"
    "fi\n"
    "uname -m && pwd -P";

/* sshd starts each session as a process group, and closes its input when the client goes. Status
 * 255 is ssh's own. */
static const char watched_script[] =
    "PATH=${1:+$1:}$PATH; shift; exec 3<&0\n"
    "{ read -r _ <&3; kill -TERM 0; } >/dev/null 2>&1 &\n"
    "\"$@\" </dev/null 3<&-; status=$?; kill $!; exit $((status == 255 ? 254 : status))";

static const char noted_script[] = "PATH=${1:+$1:}$PATH; file=$2; shift 2; echo $$ >\"$file\"\n"
                                   "trap : INT; \"$@\"; status=$?; rm -f \"$file\"; exit $status";

char *tn_mirror_state_folder(const TnHost *host, const char *project_state)
{
    g_autofree char *name = g_uri_escape_string(host->name, NULL, FALSE);

    return g_strconcat(project_state, "/build/host-", name, NULL);
}

static char *state_folder(const TnHost *host, const char *project)
{
    g_autofree char *state = tn_project_state_folder(project);

    return tn_mirror_state_folder(host, state);
}

/* The token and the folder, a line each. */
static char **read_note(const char *state)
{
    g_autofree char *path = g_build_filename(state, "place", NULL);
    g_autofree char *note = NULL;

    if (!g_file_get_contents(path, &note, NULL, NULL) || strchr(note, '\n') == NULL)
        return NULL;
    return g_strsplit(note, "\n", 2);
}

char *tn_mirror_folder(const TnHost *host, const char *project)
{
    g_autofree char *state = state_folder(host, project);
    g_auto(GStrv) note = read_note(state);

    return note != NULL ? g_strdup(note[1]) : NULL;
}

static bool forget_state(const TnMirror *mirror, GError **error)
{
    g_autofree char *sent = g_build_filename(mirror->state, "sources", NULL);
    g_autofree char *ledger = g_build_filename(mirror->state, "ledger", NULL);
    g_autofree char *path = g_build_filename(mirror->state, "place", NULL);
    g_autofree char *note = g_strconcat(mirror->token, "\n", mirror->folder, NULL);

    return tn_remove_tree(sent, error) && tn_remove_tree(ledger, error)
        && tn_write_file(path, note, strlen(note), error);
}

/* Hosts may share a home, and so may the machines that build on them. */
static char *name_there(const TnMirror *mirror)
{
    g_autofree char *whose = g_strjoin("\n", g_get_host_name(), mirror->state, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, whose, -1);
    g_autofree char *key = tn_project_key(mirror->project);

    return g_strdup_printf("%.*s-%.12s", (int)strcspn(key, "-"), key, digest);
}

static bool find_place(TnMirror *mirror, GError **error)
{
    g_auto(GStrv) note = read_note(mirror->state);
    g_autofree char *name = name_there(mirror), *fresh = g_uuid_string_random();
    const char *token = note != NULL ? note[0] : fresh;
    g_autofree char *output = tn_host_capture(
        mirror->host, (const char *[]){"sh", "-c", open_script, "sh", name, token, fresh, NULL},
        error);
    g_auto(GStrv) lines = output != NULL ? g_strsplit(output, "\n", -1) : NULL;

    if (output == NULL)
        return false;
    if (g_strv_length(lines) != 4 || lines[2][0] != '/')
        return tn_fail(error, "%s gave an answer that makes no sense: %s", mirror->host->name,
                       output);

    bool kept = strcmp(lines[0], "kept") == 0;
    mirror->architecture = g_strdup(lines[1]);
    mirror->root = g_strdup(lines[2]);
    mirror->folder = g_build_filename(mirror->root, "tree", NULL);
    mirror->token = g_strdup(kept ? token : fresh);
    return kept || forget_state(mirror, error);
}

static void announce_wait(void *data)
{
    const TnMirror *mirror = data;

    tn_emit_note(mirror->events, "Waiting for another tunan that is using %s", mirror->host->name);
}

TnMirror *tn_mirror_open(const TnHost *host, const char *project, TnEvents *events, GError **error)
{
    g_autoptr(TnMirror) mirror = g_new(TnMirror, 1);
    g_autofree char *project_state = tn_project_state_folder(project);
    g_autofree char *lock = NULL;

    g_assert(g_path_is_absolute(project));
    *mirror = (TnMirror){host, events, g_strdup(project), .state = state_folder(host, project),
                         .lock = -1};
    lock = g_build_filename(mirror->state, "lock", NULL);
    if (!tn_make_state_folder(project_state, error) || !tn_make_folders(mirror->state, error))
        return NULL;
    mirror->lock = tn_lock_file(lock, announce_wait, mirror, error);
    if (mirror->lock < 0 || !tn_host_connect(host, error) || !find_place(mirror, error))
        return NULL;
    return g_steal_pointer(&mirror);
}

void tn_mirror_unlock(TnMirror *mirror)
{
    tn_close(&mirror->lock);
}

void tn_mirror_free(TnMirror *mirror)
{
    tn_mirror_unlock(mirror);
    g_free(mirror->project);
    g_free(mirror->folder);
    g_free(mirror->root);
    g_free(mirror->architecture);
    g_free(mirror->state);
    g_free(mirror->token);
    g_free(mirror);
}

static bool report_lost(const TnMirror *mirror, GError **error)
{
    return tn_fail(error,
                   "the connection to %s was lost\n"
                   "Run the command again: it carries on from where this one stopped.",
                   mirror->host->name);
}

/* Gives the program `input` through a file, so that any amount fits. */
static bool run_with_input(const TnMirror *mirror, const char *const *argv, const GString *input,
                           GString *output, GError **error)
{
    g_autofree char *path = g_build_filename(mirror->state, "input-XXXXXX", NULL);
    tn_autofd int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    g_autoptr(GString) messages = g_string_new(NULL);
    TnExit exit;

    if (descriptor < 0 || unlink(path) != 0)
        return tn_fail_errno(error, "cannot make %s", path);
    if (!tn_write_all(descriptor, input->str, input->len, path, error)
        || lseek(descriptor, 0, SEEK_SET) != 0
        || !tn_run(&(TnSpawn){argv, .input = {TN_STREAM_FD, descriptor},
                              .output = {TN_STREAM_CAPTURE, .buffer = output ?: messages},
                              .errors = {TN_STREAM_CAPTURE, .buffer = messages}},
                   &exit, error))
        return false;
    if (exit.status == TN_HOST_SSH_FAILED
        || strstr(messages->str, "connection unexpectedly closed"))
        return report_lost(mirror, error);

    g_autofree char *last = tn_last_lines(messages->str, 8);
    return exit.status == 0 || tn_fail(error, "on %s: %s", mirror->host->name, last);
}

bool tn_mirror_script(const TnMirror *mirror, const char *script, GString *output, GError **error)
{
    g_auto(GStrv) argv = tn_host_command(mirror->host, (const char *[]){"sh", "-e", NULL},
                                         mirror->root, NULL, TN_HOST_STREAMS);
    g_autoptr(GString) input = g_string_new(script);

    return input->len == 0 || run_with_input(mirror, TN_STRV(argv), input, output, error);
}

void tn_script_for_each(GString *script, const char *command, const char *const *paths)
{
    enum {
        PATHS_A_LINE = 200
    };

    for (size_t i = 0; paths[i] != NULL; i++) {
        g_autofree char *quoted = g_shell_quote(paths[i]);

        g_string_append_printf(script, "%s %s%s", i % PATHS_A_LINE == 0 ? command : "", quoted,
                               paths[i + 1] == NULL || (i + 1) % PATHS_A_LINE == 0 ? "\n" : "");
    }
}

bool tn_mirror_rsync(const TnMirror *mirror, const char *const *options, const char *const *names,
                     const char *from, const char *to, GString *output, GError **error)
{
    g_autoptr(TnWords) argv = tn_host_rsync(mirror->host);
    g_autoptr(GString) list = g_string_new(NULL);

    if (names != NULL && names[0] == NULL)
        return true;
    tn_words_extend(argv, options);
    if (names != NULL)
        tn_words_add(argv, "--from0", "--files-from=-", NULL);

    /* rsync takes a name that starts with # or ; for a comment. */
    for (; names != NULL && *names != NULL; names++)
        g_string_append_c(g_string_append(g_string_append(list, "./"), *names), '\0');
    tn_words_add(argv, "--", from, to, NULL);
    return run_with_input(mirror, tn_words_argv(argv), list, output, error);
}

/* rsync writes a byte that it won't print as \# and three octal digits. */
char *tn_rsync_unescape(const char *name)
{
    GString *plain = g_string_new(NULL);

    while (*name != '\0') {
        bool escaped = g_str_has_prefix(name, "\\#") && strspn(name + 2, "01234567") >= 3;

        g_string_append_c(
            plain,
            escaped ? (char)((name[2] - '0') * 64 + (name[3] - '0') * 8 + name[4] - '0') : *name);
        name += escaped ? 5 : 1;
    }
    return g_string_free(plain, FALSE);
}

static const char *const copy_options[] = {"-rlpc", "--delete", NULL};

bool tn_mirror_send(const TnMirror *mirror, const char *here, const char *there, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(there);
    g_autofree char *to = tn_host_rsync_path(mirror->host, there);
    g_autofree char *from =
        g_strconcat(here, g_file_test(here, G_FILE_TEST_IS_DIR) ? "/" : "", NULL);
    g_autoptr(GString) script = g_string_new(NULL);

    g_assert(g_path_is_absolute(here));
    tn_script_for_each(script, "mkdir -p", (const char *[]){parent, NULL});
    return tn_mirror_script(mirror, script->str, NULL, error)
        && tn_mirror_rsync(mirror, copy_options, NULL, from, to, NULL, error);
}

bool tn_mirror_fetch(const TnMirror *mirror, const char *there, const char *here, GError **error)
{
    g_autofree char *quoted = g_shell_quote(there), *parent = g_path_get_dirname(here);
    g_autofree char *script = g_strdup_printf("[ ! -d %s ] || printf /", quoted);
    g_autoptr(GString) path = g_string_new(there);
    g_autofree char *from = NULL;

    if (!tn_make_folders(parent, error) || !tn_mirror_script(mirror, script, path, error))
        return false;
    from = tn_host_rsync_path(mirror->host, path->str);
    return tn_mirror_rsync(mirror, (const char *[]){"-rlpc", NULL}, NULL, from, here, NULL, error);
}

/* `pid_file` is NULL for a command that watches its input. */
static char **command_there(const TnMirror *mirror, const TnSpawn *spawn, const char *pid_file)
{
    g_auto(GStrv) settings = g_strdupv((char **)spawn->environment) ?: g_new0(char *, 1);
    g_autofree char *folder = g_canonicalize_filename(spawn->folder ?: ".", mirror->folder);
    g_autoptr(TnWords) argv =
        tn_words_new("sh", "-c", pid_file != NULL ? noted_script : watched_script, "sh",
                     g_environ_getenv(settings, "PATH") ?: "", pid_file, NULL);

    settings = g_environ_unsetenv(settings, "PATH");
    tn_words_extend(argv, spawn->argv);
    return tn_host_command(mirror->host, tn_words_argv(argv), folder, TN_STRV(settings),
                           spawn->interactive ? TN_HOST_TERMINAL : TN_HOST_STREAMS);
}

bool tn_mirror_run(const TnMirror *mirror, const TnSpawn *spawn, TnExit *exit, GError **error)
{
    bool watches = spawn->input.kind == TN_STREAM_NULL && !spawn->interactive;
    g_autofree char *pid_file = g_strdup_printf("%s/running-%d", mirror->root, getpid());
    g_auto(GStrv) argv = command_there(mirror, spawn, watches ? NULL : pid_file);
    TnSpawn ssh = *spawn;
    int lifeline[2];

    if (!tn_open_pipe(lifeline, error))
        return false;

    tn_autofd int read_end = lifeline[0];
    G_GNUC_UNUSED tn_autofd int write_end = lifeline[1];
    ssh.argv = TN_STRV(argv);
    ssh.folder = NULL;
    ssh.environment = NULL;
    if (watches)
        ssh.input = (TnStream){TN_STREAM_FD, read_end};
    if (tn_run(&ssh, exit, error) && tn_check_interrupt(error))
        return exit->status != TN_HOST_SSH_FAILED || !watches || report_lost(mirror, error);
    if (!watches)
        tn_host_signal_group(mirror->host, "TERM", pid_file);
    return false;
}
