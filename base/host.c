#include "base/host.h"

#include "agent/ssh/protocol.h"
#include "base/file.h"
#include "base/home.h"
#include "base/words.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A socket's path holds 107 bytes, of which its name and ssh's temporary suffix take 67. */
    LONGEST_SOCKET_FOLDER = 40,
};

TnHost *tn_host_new(const char *name, const char *destination, const char *const *ssh_options,
                    const char *store)
{
    TnHost *host = g_new(TnHost, 1);

    *host = (TnHost){g_strdup(name), g_strdup(destination),
                     ssh_options != NULL ? g_strdupv((char **)ssh_options) : g_new0(char *, 1),
                     g_strdup(store)};
    return host;
}

void tn_host_free(TnHost *host)
{
    g_free(host->name);
    g_free(host->destination);
    g_strfreev(host->ssh_options);
    g_free(host->store);
    g_free(host);
}

/* A home may be on NFS, where sockets do not work. NULL if no folder is ours alone. */
static char *socket_folder(void)
{
    g_autofree char *folder = g_build_filename(g_getenv("XDG_RUNTIME_DIR") ?: "", "tunan", NULL);
    struct stat status;

    if (folder[0] != '/' || strlen(folder) > LONGEST_SOCKET_FOLDER || strpbrk(folder, " %\"'")
        || (mkdir(folder, 0700) != 0 && access(folder, W_OK) != 0)) {
        g_free(folder);
        folder = g_strdup_printf("/tmp/tunan-ssh-%u", geteuid());
        mkdir(folder, 0700);
    }
    if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid()
        || (status.st_mode & 077) != 0)
        return NULL;
    return g_steal_pointer(&folder);
}

/* ssh keeps the first value that it gets for an option, so the host's own come first. */
static TnWords *ssh_with_options(const TnHost *host, TnHostMode mode)
{
    g_autofree char *filter = tn_libexec_path("tunan-ssh");
    TnWords *argv = tn_words_new(mode == TN_HOST_STREAMS ? filter : NULL, NULL);
    g_autofree char *folder = socket_folder();

    tn_words_add(argv, "ssh", NULL);
    tn_words_extend(argv, (const char *const *)host->ssh_options);
    tn_words_add(argv, "-oConnectTimeout=30", "-oServerAliveInterval=30", NULL);
    if (folder != NULL) {
        /* %C knows nothing of a jump host or another configuration file. */
        g_autofree char *options = g_strjoinv("\n", host->ssh_options);

        tn_words_add(argv, "-oControlMaster=auto", "-oControlPersist=60", NULL);
        tn_words_printf(argv, "-oControlPath=%s/%08x-%%C", folder,
                        g_str_hash(options) ^ g_str_hash(host->destination));
    }
    return argv;
}

static char *make_script(const char *const *argv, const char *directory,
                         const char *const *environment, TnHostMode mode)
{
    GString *script = g_string_new(mode == TN_HOST_STREAMS ? TN_SSH_PRINT_MARK : "");
    g_autofree char *command = tn_shell_join(argv);

    if (directory != NULL) {
        g_autofree char *quoted = g_shell_quote(directory);

        g_string_append_printf(script, "cd %s%s && ", directory[0] == '/' ? "" : "./", quoted);
    }
    if (environment != NULL && environment[0] != NULL) {
        g_autofree char *assignments = tn_shell_join(environment);

        g_string_append_printf(script, "export %s && ", assignments);
    }
    g_string_append_printf(script, "exec %s", command);
    return g_string_free(script, false);
}

/* The login shell may be csh or fish, whose quoting differs from sh's in just these characters.
 * They cross it as octal escapes, which sh then undoes. */
static char *for_any_shell(const char *script)
{
    GString *line = g_string_new("exec sh -c 'eval \"$(printf %b \"$1\")\"' sh '");

    for (const char *next = script; *next != '\0'; next++)
        if (strchr("'\\!", *next) != NULL || !g_ascii_isprint(*next))
            g_string_append_printf(line, "\\0%03o", (unsigned char)*next);
        else
            g_string_append_c(line, *next);
    return g_string_free(g_string_append_c(line, '\''), false);
}

char **tn_host_command(const TnHost *host, const char *const *argv, const char *directory,
                       const char *const *environment, TnHostMode mode)
{
    TnWords *ssh = ssh_with_options(host, mode);
    g_autofree char *script = make_script(argv, directory, environment, mode);
    g_autofree char *line = for_any_shell(script);

    if (mode == TN_HOST_TERMINAL)
        tn_words_add(ssh, "-tt", "-oLogLevel=ERROR", NULL);
    else
        tn_words_add(ssh, "-T", NULL);
    tn_words_add(ssh, "-enone", "--", host->destination, line, NULL);
    return tn_words_steal(ssh);
}

char **tn_host_redirect(const TnHost *host, const char *directory, const char *const *variables,
                        TnSpawn *spawn)
{
    g_autoptr(TnWords) here = tn_words_new(variables != NULL ? "env" : NULL, NULL);

    tn_words_extend(here, variables);
    tn_words_extend(here, spawn->argv);

    char **argv = host == NULL
        ? tn_words_steal(g_steal_pointer(&here))
        : tn_host_command(host, spawn->argv, directory, variables,
                          spawn->interactive ? TN_HOST_TERMINAL : TN_HOST_STREAMS);
    spawn->argv = TN_STRV(argv);
    return argv;
}

void tn_host_signal_group(const TnHost *host, const char *signal, const char *group)
{
    static const char script[] = "case $2 in /*) read -r group <\"$2\" ;; *) group=$2 ;; esac && "
                                 "kill -s \"$1\" -- \"-$group\"";
    g_auto(GStrv) argv =
        tn_host_command(host, (const char *[]){"sh", "-c", script, "sh", signal, group, NULL}, NULL,
                        NULL, TN_HOST_STREAMS);

    /* The usual way to run a program refuses to, once tunan is interrupted. */
    g_spawn_sync(NULL, argv, NULL,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                 NULL, NULL, NULL, NULL, NULL, NULL);
}

/* rsync splits this itself: it knows quotes, in which a doubled quote is one, but no backslash. */
static char *rsync_shell(const TnHost *host)
{
    g_auto(GStrv) argv = tn_words_steal(ssh_with_options(host, TN_HOST_STREAMS));
    GString *line = g_string_new(NULL);

    for (char **word = argv; *word != NULL; word++) {
        g_auto(GStrv) pieces = g_strsplit(*word, "'", 0);
        g_autofree char *doubled = g_strjoinv("''", pieces);

        g_string_append_printf(line, "%s'%s'", word == argv ? "" : " ", doubled);
    }
    return g_string_free(line, false);
}

TnWords *tn_host_rsync(const TnHost *host)
{
    g_autofree char *shell = rsync_shell(host);

    return tn_words_new("rsync", "--protect-args", "-e", shell,
                        "--rsync-path=sh -c '" TN_SSH_PRINT_MARK "exec rsync \"$@\"' sh", NULL);
}

char *tn_host_rsync_path(const TnHost *host, const char *path)
{
    const char *at = strrchr(host->destination, '@');
    const char *machine = at != NULL ? at + 1 : host->destination;

    if (strchr(machine, ':') == NULL)
        return g_strconcat(host->destination, ":", path, NULL);
    return g_strdup_printf("%.*s[%s]:%s", (int)(machine - host->destination), host->destination,
                           machine, path);
}

static char *capture(const TnHost *host, const char *const *argv, const char *name, TnStream input,
                     GError **error)
{
    g_auto(GStrv) ssh = tn_host_command(host, argv, NULL, NULL, TN_HOST_STREAMS);
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) messages = g_string_new(NULL);
    const TnSpawn spawn = {.argv = (const char *const *)ssh,
                           .input = input,
                           .output = {TN_STREAM_CAPTURE, .buffer = output},
                           .errors = {TN_STREAM_CAPTURE, .buffer = messages}};
    TnExit exit;

    if (!tn_run(&spawn, &exit, error))
        return NULL;
    if (exit.status == 0)
        return g_string_free(g_steal_pointer(&output), false);

    g_autofree char *how = tn_exit_describe(&exit);
    g_autofree char *said = tn_last_lines(messages->str, 10);
    if (exit.status == TN_HOST_SSH_FAILED)
        tn_host_explain_failure(host, said, error);
    else
        tn_fail(error, "on %s, %s %s%s%s", host->name, name, how, *said ? "\n" : "", said);
    return NULL;
}

char *tn_host_capture(const TnHost *host, const char *const *argv, GError **error)
{
    return host != NULL ? capture(host, argv, argv[0], (TnStream){TN_STREAM_NULL}, error)
                        : tn_run_for_output(&(TnSpawn){.argv = argv}, error);
}

char *tn_host_capture_in_copy(const TnHost *host, const char *const *argv, const char *folder,
                              GError **error)
{
    if (host == NULL)
        return tn_run_for_output(&(TnSpawn){.argv = argv, .folder = folder}, error);

    static const char script[] =
        "copy=$(mktemp -d) && trap 'rm -rf \"$copy\"' EXIT && cd \"$copy\" "
        "&& tar -xmof - && \"$@\"";
    tn_autofd int packed = memfd_create("folder", MFD_CLOEXEC);
    const TnStream stream = {TN_STREAM_FD, .fd = packed};
    const TnSpawn pack = {
        .argv = (const char *[]){"tar", "-cf", "-", ".", NULL}, .folder = folder, .output = stream};
    TnWords *words = tn_words_new(NULL);
    TnExit exit;

    tn_words_add(words, "sh", "-c", script, "sh", NULL);
    tn_words_extend(words, argv);

    g_auto(GStrv) command = tn_words_steal(words);
    if (!tn_run(&pack, &exit, error))
        return NULL;
    if (exit.status != 0 || lseek(packed, 0, SEEK_SET) != 0) {
        tn_fail(error, "cannot pack %s for the host %s", folder, host->name);
        return NULL;
    }
    return capture(host, (const char *const *)command, argv[0], stream, error);
}

bool tn_host_connect(const TnHost *host, GError **error)
{
    g_autofree char *output =
        host != NULL ? tn_host_capture(host, (const char *[]){"true", NULL}, error) : NULL;

    return host == NULL || output != NULL;
}

void tn_host_disconnect(const TnHost *host)
{
    TnWords *ssh = ssh_with_options(host, TN_HOST_TERMINAL);
    TnExit exit;

    tn_words_add(ssh, "-O", "stop", "--", host->destination, NULL);
    g_auto(GStrv) argv = tn_words_steal(ssh);
    tn_run(&(TnSpawn){.argv = (const char *const *)argv}, &exit, NULL);
}

/* ssh speaks English under any locale. */
static const char *cure_for(const char *messages)
{
    static const struct {
        const char *symptom, *cure;
    } cures[] = {
        {"IDENTIFICATION HAS CHANGED",
         N_("Its host key has changed. If you know why, drop the old one with ssh-keygen -R.")},
        {"Host key verification failed",
         N_("Its host key is unknown or has changed. Log in once with ssh, and check the key.")},
        {"Permission denied",
         N_("Load your key with ssh-add, or install it there with ssh-copy-id.")},
        {"Could not resolve", N_("Check the name, and your ~/.ssh/config.")},
        {"Connection refused", N_("Check the port, and that sshd runs there.")},
        {"timed out", N_("Check that it is up, and whether it needs a jump host.")},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cures); i++)
        if (strstr(messages, cures[i].symptom) != NULL)
            return _(cures[i].cure);
    return _("Check that ssh alone can log in there.");
}

bool tn_host_explain_failure(const TnHost *host, const char *messages, GError **error)
{
    g_autofree char *last = tn_last_lines(messages != NULL ? messages : "", 1);

    return tn_fail(error, "cannot reach the host %s (%s) by ssh%s%s\n%s", host->name,
                   host->destination, *g_strchomp(last) != '\0' ? ": " : "", last,
                   cure_for(messages != NULL ? messages : ""));
}
