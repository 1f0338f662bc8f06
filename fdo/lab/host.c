/* A lab on another host. Profiles are made and verdicts reached here, so the host needs no tunan.
 *
 * In the mirror's root, `tree` is the workspace, `saved` what it held, and `images/ID` a whole copy
 * of each image. Files are told apart by their content, since rsync goes by whole seconds. */
#include "fdo/lab/private.h"

#include "base/agents.h"
#include "base/file.h"
#include "base/home.h"
#include "base/interrupt.h"

/* $1 is the toolchain's compiler, for a host that has no other. */
static const char compile_script[] =
    "cd fdo-agent\n"
    "for cc in cc gcc clang \"$1\"; do command -v \"$cc\" >/dev/null && break; done\n"
    "compile() { \"$cc\" -std=gnu11 -D_GNU_SOURCE -DTN_WITHOUT_LIBPFM -O2 -I. \"$@\" </dev/null; "
    "}\n"
    "compile -shared -fPIC -o tunan-clock.so agent/run/clock.c\n"
    "compile -o tunan-run agent/run/descendants.c agent/run/log.c agent/run/main.c "
    "agent/run/mounts.c agent/run/options.c agent/shim/files.c agent/shim/text.c "
    "agent/shim/tools.c agent/trace/trace.c\n"
    "compile -o tunan-sample agent/sampler/*.c agent/sampler/*/*.c -lm\n"
    ": >ready\n";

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

static bool send_agents(const TnLab *lab, const char *carried, const char *destination,
                        GError **error)
{
    static const char *const names[] = {"tunan-clock.so", "tunan-run", "tunan-sample", NULL};

    return run_line(lab, NULL, error, "mkdir -p fdo-agent; rm -f fdo-agent/ready")
        && tn_mirror_rsync(lab->mirror, (const char *[]){"-Lpc", NULL}, names, carried, destination,
                           NULL, error);
}

static bool compile_agents(const TnLab *lab, const char *destination, GError **error)
{
    static const char *const options[] = {"-rLc", "--out-format=%n", NULL};
    static const char *const sources[] = {"agent/run", "agent/sampler", "agent/shim", "agent/trace",
                                          NULL};
    g_autofree char *share = tn_share_path(".");
    g_autoptr(GString) sent = g_string_new(NULL);
    g_autoptr(GString) script = g_string_new(NULL);

    if (!run_line(lab, sent, error,
                  "mkdir -p fdo-agent/agent; [ -e fdo-agent/ready ] || echo new.c")
        || !tn_mirror_rsync(lab->mirror, options, sources, share, destination, sent, error))
        return false;
    if (strstr(sent->str, ".c\n") == NULL && strstr(sent->str, ".h\n") == NULL)
        return true;

    g_autoptr(TnStep) step =
        tn_step_begin(lab->events, "agent", "Compiling the sampler on %s", lab->mirror->host->name);
    tn_script_for_each(script, "rm -f fdo-agent/ready; set --",
                       (const char *[]){lab->toolchain != NULL ? lab->toolchain->cc : "cc", NULL});
    g_string_append(script, compile_script);
    return tn_mirror_script(lab->mirror, script->str, NULL, error) && tn_step_done(step);
}

bool tn_host_lab_open(TnLab *lab, GError **error)
{
    g_autofree char *carried = tn_agents_for_host(lab->mirror->host);
    g_autofree char *folder = g_build_filename(lab->mirror->root, "fdo-agent", NULL);
    g_autofree char *destination = tn_host_rsync_path(lab->mirror->host, folder);
    g_autofree char *exchange = tn_lab_exchange_path(lab, NULL);

    return tn_make_folders(exchange, error)
        && (carried != NULL ? send_agents(lab, carried, destination, error)
                            : compile_agents(lab, destination, error))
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
