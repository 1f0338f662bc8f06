/* A lab on another host. Profiles are made and verdicts reached here, so the host needs no tunan.
 *
 * In the mirror's root, `tree` is the workspace, `saved` what it held, and `images/ID` a whole copy
 * of each image. Files are told apart by their content, since rsync goes by whole seconds. */
#include "fdo/lab/private.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "build/remote/agents.h"

static const TnAgents agents = {
    "fdo-agent",
    "agent",
    N_("the sampler"),
    (const char *const[]){"tunan-clock.so", "tunan-run", "tunan-sample", NULL},
    (const char *const[]){"agent/run/*.[ch]", "agent/sampler/**/*.[ch]", "agent/shim/*.[ch]",
                          "agent/trace/*.[ch]", NULL},
    "compile -O2 -shared -fPIC -o tunan-clock.so agent/run/clock.c\n"
    "compile -O2 -o tunan-run agent/run/descendants.c agent/run/log.c agent/run/main.c "
    "agent/run/mounts.c agent/run/options.c agent/run/runner.c agent/run/server.c "
    "agent/run/turns.c agent/shim/files.c "
    "agent/shim/text.c agent/shim/tools.c agent/trace/trace.c\n"
    "compile -O2 -DTN_WITHOUT_LIBPFM -o tunan-sample agent/sampler/*.c agent/sampler/*/*.c -lm\n",
};

/* Output waits in files until the time is taken, so that the network doesn't pace the command. */
static const char run_script[] =
    "root=$1; shift; rm -f \"$root/fdo/accesses\"\n"
    "\"$@\" >\"$root/fdo/output\" 2>\"$root/fdo/errors\"\n"
    "status=$?; cat \"$root/fdo/output\"; cat \"$root/fdo/errors\" >&2; exit $status";

G_GNUC_PRINTF(4, 5)
static bool run_line(const TnLab *lab, GString *output, GError **error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *script = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return tn_mirror_script(lab->mirror, script, output, error);
}

bool tn_host_lab_open(TnLab *lab, GError **error)
{
    g_autofree char *exchange = tn_lab_exchange_path(lab, NULL);

    return tn_make_folders(exchange, error)
        && tn_agents_deploy(lab->mirror, &agents, lab->toolchain ? lab->toolchain->cc : NULL, error)
        && run_line(lab, NULL, error,
                    "rm -rf fdo; mkdir fdo images; cp -a tree images/new; mv images/new saved");
}

/* After an interrupt, the next command to open the mirror does it. */
void tn_host_lab_close(TnLab *lab)
{
    if (tn_interrupt_signal() == 0)
        run_line(lab, NULL, NULL, "%s", TN_MIRROR_RESTORE_SCRIPT);
}

bool tn_host_lab_activate(const TnLab *lab, const TnImage *image, GError **error)
{
    return run_line(lab, NULL, error, "rsync -ac --delete images/%u/ tree/", image->id);
}

bool tn_host_lab_capture(const TnLab *lab, const TnImage *image, GError **error)
{
    return run_line(lab, NULL, error, "cp -a tree images/%u", image->id);
}

/* Each line has what changed, of which the second letter is the kind of file, and a name. */
GHashTable *tn_host_lab_changes(const TnLab *lab, const TnImage *image, GError **error)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *folder = tn_lab_exchange_path(lab, "changes");
    g_autofree char *from = tn_host_rsync_path(lab->mirror->host, lab->mirror->folder);
    g_autoptr(GString) listing = g_string_new(NULL);
    g_autoptr(TnWords) names = tn_words_new(NULL);

    if (!run_line(lab, listing, error,
                  "rsync -rltcn --delete --out-format='%%i|%%n' tree/ images/%u/", image->id))
        return NULL;
    for (char *rest = listing->str, *line; (line = strsep(&rest, "\n")) != NULL;) {
        bool is_gone = g_str_has_prefix(line, "*deleting");

        if (strchr(line, '|') == NULL || g_str_has_suffix(line, "/"))
            continue;

        g_autofree char *name = tn_rsync_unescape(strchr(line, '|') + 1);
        tn_words_add(names, is_gone ? NULL : name, NULL);
        g_hash_table_insert(files, g_build_filename(lab->options.folder, name, NULL),
                            is_gone ? NULL : g_build_filename(folder, name, NULL));
    }
    return tn_remove_tree(folder, error)
            && tn_mirror_rsync(lab->mirror, (const char *[]){"-lz", NULL}, tn_words_argv(names),
                               from, folder, NULL, error)
        ? g_steal_pointer(&files)
        : NULL;
}

bool tn_host_lab_run(const TnLab *lab, const TnSpawn *spawn, TnExit *exit, GError **error)
{
    g_autoptr(TnWords) argv = tn_words_new("sh", "-c", run_script, "sh", lab->mirror->root, NULL);
    TnSpawn there = *spawn;

    tn_words_extend(argv, spawn->argv);
    there.argv = tn_words_argv(argv);
    return tn_mirror_run(lab->mirror, &there, exit, error);
}

GString *tn_host_lab_read(const TnLab *lab, const char *path, GError **error)
{
    g_autofree char *quoted = g_shell_quote(path);
    g_autoptr(GString) content = g_string_new(NULL);

    return run_line(lab, content, error, "cat %s", quoted) ? g_steal_pointer(&content) : NULL;
}

bool tn_host_lab_publish(const TnLab *lab, const TnImage *image, GError **error)
{
    return tn_host_lab_activate(lab, image, error) && run_line(lab, NULL, error, "mv saved images");
}
