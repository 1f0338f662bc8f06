/* tunan's side of agent/run/protocol.h. */
#include "fdo/lab/private.h"

#include "base/file.h"
#include "base/home.h"

#include <unistd.h>

enum {
    LARGEST_REPORT = 1 << 16,
    LARGEST_LOG = 1 << 30,
};

/* What these start is no descendant of theirs, and so would see the user's own folder. */
static const char *const remote_shells[] = {"ssh", "rsh", "pdsh", "clush", NULL};
static const char *const launchers[] = {"srun",  "blaunch", "pbs_tmrsh", "aprun",
                                        "jsrun", "dstart",  NULL};
static const char *const delegators[] = {
    "sudo",   "su",        "doas",        "sbatch",  "qsub",      "bsub",        "docker",
    "podman", "apptainer", "singularity", "kubectl", "systemctl", "systemd-run", NULL};

void tn_runner_clear(TnRunner *runner)
{
    g_clear_pointer(&runner->argv, g_array_unref);
    g_clear_pointer(&runner->report, g_free);
    g_clear_pointer(&runner->log, g_free);
}

static void add_each(TnWords *argv, const char *option, const char *const *values)
{
    for (; values != NULL && *values != NULL; values++)
        tn_words_add(argv, option, *values, NULL);
}

static void add_mounts(const TnLab *lab, const TnWorkspace *workspace, TnWords *argv)
{
    for (const char *const *path = tn_words_argv(lab->borrowed); *path != NULL; path++) {
        tn_words_add(argv, "--from", *path, "--to", NULL);
        tn_words_printf(argv, "%s%s", workspace->prefix, *path);
    }
    for (const char *const *root = tn_words_argv(lab->scope->roots); *root != NULL; root++) {
        tn_words_add(argv, "--to", *root, "--from", NULL);
        tn_words_printf(argv, "%s%s", workspace->prefix, *root);
    }
}

/* A build's ssh is most likely git's. */
static void add_stops(const TnRunner *runner)
{
    const TnLab *lab = runner->lab;

    add_each(runner->argv, "--stop-at", delegators);
    add_each(runner->argv, "--stop-at", launchers);
    add_each(runner->argv, "--stop-at", runner->is_build ? NULL : remote_shells);
    for (const char *const *path = tn_words_argv(lab->scope->shared); *path != NULL; path++)
        if (g_hash_table_contains(lab->outside, *path))
            tn_words_add(runner->argv, "--stop-write", *path, NULL);
    if (lab->way == TN_LAB_COPY && lab->mirror == NULL) {
        tn_words_add(runner->argv, "--stop-under", lab->options.folder, NULL);
        add_each(runner->argv, "--allow", tn_words_argv(lab->borrowed));
    }
}

static TnWatch watch_for(const TnLabRun *run, bool is_traced, bool may_trace)
{
    if (is_traced)
        return TN_WATCH_TRACED;
    if (run->tracing == TN_TRACE_ALL)
        return TN_WATCH_ANY;
    return may_trace ? TN_WATCH_REPEAT : TN_WATCH_NEW;
}

/* In place, the log is what tells a command's changes from the user's. */
static bool add_tracing(TnRunner *runner, const TnLabRun *run, GError **error)
{
    const TnLab *lab = runner->lab;
    bool may_trace = lab->can_trace
        && !(runner->is_build ? lab->needs->untraced_builds : lab->needs->untraced_runs);
    bool is_traced = may_trace
        && (run->tracing == TN_TRACE_ALL || (run->tracing != TN_TRACE_NEVER && lab->undo != NULL));

    runner->traces_all = is_traced && run->tracing == TN_TRACE_ALL;
    runner->log = lab->undo != NULL ? g_strdup(tn_undo_log_path(lab->undo))
                                    : tn_lab_exchange_path_there(lab, "accesses");
    if (is_traced) {
        TraceDepth all = runner->is_build ? TRACE_FILES : TRACE_HABITS;

        tn_words_add(runner->argv, "--trace", runner->log, "--depth", NULL);
        tn_words_printf(runner->argv, "%d", runner->traces_all ? all : TRACE_WRITES);
    }
    if (runner->traces_all)
        add_stops(runner);
    if (lab->undo == NULL)
        return !is_traced || lab->mirror != NULL || tn_remove_tree(runner->log, error);
    runner->log_start = tn_file_state(runner->log).size;
    return tn_undo_watch(lab->undo, watch_for(run, is_traced, may_trace), error);
}

static void add_fast_clock(const TnLab *lab, TnWords *argv)
{
    g_autofree char *library = tn_lab_agent(lab, "tunan-clock.so");
    const char *others = g_environ_getenv(lab->environment, "LD_PRELOAD");

    tn_words_add(argv, "--set", NULL);
    tn_words_printf(argv, "LD_PRELOAD=%s:%s", others ?: "", library);
    tn_words_add(argv, "--set", NULL);
    tn_words_printf(argv, "TUNAN_CLOCK_START=%" G_GINT64_FORMAT "000", g_get_real_time());
}

static void add_server(TnWords *argv, const TnServer *server)
{
    add_each(argv, "--serve", server->argv);
    tn_words_add(argv, "--ready", server->ready, NULL);
    if (server->checks_absence)
        tn_words_add(argv, "--check-absent", "1", NULL);
    if (server->is_warmed)
        tn_words_add(argv, "--warm", "1", NULL);
}

/* A winner's run side may name a file of its recipe. */
static void add_settings(TnWords *argv, const char *const *settings, const char *project,
                         const char *view)
{
    g_autofree char *kept = g_build_filename(project, TN_KEPT_FOLDER, NULL);
    g_autofree char *seen = g_build_filename(view, TN_KEPT_FOLDER, NULL);

    for (; settings != NULL && *settings != NULL; settings++) {
        g_autofree char *setting = tn_replace_path(*settings, kept, seen);

        tn_words_add(argv, "--set", setting, NULL);
    }
}

bool tn_runner_begin(TnRunner *runner, const TnLabRun *run, GError **error)
{
    const TnLab *lab = runner->lab;

    g_ptr_array_find(lab->workspaces, runner->workspace, &runner->place);

    g_autofree char *program = tn_lab_agent(lab, "tunan-run");
    g_autofree char *view = tn_lab_view(lab, runner->workspace);
    g_autofree char *name = g_strdup_printf("report-%u", runner->place);

    runner->report = tn_lab_exchange_path_there(lab, name);
    runner->argv = tn_words_new(program, "--report", runner->report, "--limit", NULL);
    tn_words_printf(runner->argv, "%.0f", run->time_limit);
    if (lab->mirror == NULL) {
        tn_words_add(runner->argv, "--folder", view, "--lock", NULL);
        tn_words_printf(runner->argv, "%s/commands", lab->folder);
        unlink(runner->report);
    }
    if (lab->way == TN_LAB_NAMESPACE)
        add_mounts(lab, runner->workspace, runner->argv);
    if (run->prepare != NULL)
        tn_words_add(runner->argv, "--prepare", run->prepare, NULL);
    if (run->server.argv != NULL)
        add_server(runner->argv, &run->server);
    if (run->fast_clock)
        add_fast_clock(lab, runner->argv);
    add_settings(runner->argv, run->settings, lab->options.folder, view);
    tn_words_extend(runner->argv, runner->options);
    if (!add_tracing(runner, run, error))
        return false;
    tn_words_add(runner->argv, "--", NULL);
    tn_words_extend(runner->argv, run->argv);
    return true;
}

/* NULL if the report has no such line. */
static char *value_in(const char *report, const char *key)
{
    g_autofree char *lines = g_strconcat("\n", report, NULL);
    g_autofree char *start = g_strdup_printf("\n%s ", key);
    const char *found = strstr(lines, start);

    return found != NULL ? g_strndup(found + strlen(start), strcspn(found + strlen(start), "\n"))
                         : NULL;
}

static double number_in(const char *report, const char *key)
{
    g_autofree char *value = value_in(report, key);

    return value != NULL ? g_ascii_strtod(value, NULL) : 0;
}

static GString *read_file(const TnLab *lab, const char *path, GError **error)
{
    size_t size = 0;

    if (lab->mirror != NULL)
        return tn_host_lab_read(lab, path, error);

    g_autofree char *bytes = tn_read_file(path, LARGEST_LOG, &size, error);
    return bytes != NULL ? g_string_new_len(bytes, (gssize)size) : NULL;
}

/* NULL if nothing was seen, not even the command's own start. */
static TnAccesses *read_accesses(const TnRunner *runner)
{
    const TnLab *lab = runner->lab;
    g_autoptr(GString) log = runner->traces_all ? read_file(lab, runner->log, NULL) : NULL;
    g_autoptr(TnAccesses) accesses = tn_accesses_new();
    g_autofree char *view = tn_lab_view(lab, runner->workspace);

    if (log == NULL)
        return NULL;
    tn_accesses_read(accesses, log->str + runner->log_start, log->len - (size_t)runner->log_start,
                     (TnLogPlace){lab->options.folder,
                                  lab->mirror != NULL ? lab->mirror->folder : view,
                                  runner->workspace->prefix});
    accesses->has_unseen |= lab->mirror != NULL;
    return g_hash_table_size(accesses->paths) > 0 ? g_steal_pointer(&accesses) : NULL;
}

static bool ran_mpi_launcher(const TnAccesses *accesses)
{
    GHashTableIter each;
    void *path;

    for (g_hash_table_iter_init(&each, accesses->paths);
         g_hash_table_iter_next(&each, &path, NULL);)
        if (tn_accesses_have(accesses, path, "x")
            && g_regex_match_simple("/(mpirun|mpiexec|orterun|prterun)[^/]*$", path, G_REGEX_RAW,
                                    0))
            return true;
    return false;
}

/* A job's ranks start in the launcher's folder, so a copy serves them if their nodes share it. */
static bool leave_process_tree(const TnRunner *runner, const char *program,
                               const TnAccesses *accesses, GError **error)
{
    TnLab *lab = runner->lab;
    const char *name = strrchr(program, '/') + 1;
    bool is_job =
        g_strv_contains(launchers, name) || (accesses != NULL && ran_mpi_launcher(accesses));

    *(runner->is_build ? &lab->needs->untraced_builds : &lab->needs->untraced_runs) = true;
    return tn_lab_move(lab, is_job ? TN_LAB_COPY : TN_LAB_IN_PLACE, error,
                       "what %s runs would not see tunan's copy of the project", name);
}

static bool check_stops(const TnRunner *runner, const char *report, const TnAccesses *accesses,
                        GError **error)
{
    TnLab *lab = runner->lab;
    g_autofree char *program = value_in(report, "stopped-at");
    g_autofree char *reached = value_in(report, "stopped-under");
    g_autofree char *written = value_in(report, "stopped-write");
    g_autofree char *failure = value_in(report, "error");

    if (program != NULL)
        return leave_process_tree(runner, program, accesses, error);
    if (reached != NULL)
        return tn_lab_move(lab, TN_LAB_IN_PLACE, error, "%s uses %s by that path",
                           runner->is_build ? _("the build") : _("a command"), reached);
    lab->needs->copies_all |= written != NULL;
    if (written != NULL)
        return tn_lab_move(lab, lab->way, error, "a command writes in %s", written);
    return failure == NULL || tn_fail(error, "cannot run a command in the workspace: %s", failure);
}

bool tn_runner_finish(TnRunner *runner, const TnExit *ending, TnOutcome *outcome, GError **error)
{
    TnLab *lab = runner->lab;
    g_autoptr(GString) report = ending->status == 0 ? read_file(lab, runner->report, error) : NULL;

    if (ending->status != 0) {
        g_autofree char *how = tn_exit_describe(ending);

        return tn_fail(error, "tunan-run %s", how);
    }
    if (report == NULL)
        return false;
    outcome->exit = (TnExit){
        (int)number_in(report->str, "status"), (int)number_in(report->str, "signal"),
        number_in(report->str, "nanoseconds") / 1e9, number_in(report->str, "timed-out") != 0};
    outcome->prepare_failed = number_in(report->str, "prepare-failed") != 0;
    outcome->server_failure = value_in(report->str, "server-failed");
    if (outcome->server_failure != NULL)
        outcome->exit.status = outcome->exit.status ?: 1;
    outcome->accesses = read_accesses(runner);
    outcome->usage =
        (TnUsage){number_in(report->str, "cpu-nanoseconds") / 1e9,
                  number_in(report->str, "system-nanoseconds") / 1e9,
                  number_in(report->str, "memory"), number_in(report->str, "preemptions")};
    return check_stops(runner, report->str, outcome->accesses, error)
        && tn_relocation_check_surroundings(lab, runner->workspace, error);
}

static char *probe(const TnLab *lab, const char *const *options, GError **error)
{
    g_autofree char *program = tn_lab_agent(lab, "tunan-run");
    g_autofree char *report = tn_lab_exchange_path(lab, "report");
    g_autoptr(TnWords) argv = tn_words_new(program, "--report", report, NULL);
    TnExit exit;

    tn_words_extend(argv, options);
    tn_words_add(argv, "--", "/bin/sh", "-c", ":", NULL);
    return tn_remove_tree(report, error) && tn_run(&(TnSpawn){tn_words_argv(argv)}, &exit, error)
        ? tn_read_file(report, LARGEST_REPORT, NULL, error)
        : NULL;
}

/* A seccomp filter may kill the runner, which then reports nothing. */
bool tn_runner_probe(const TnLab *lab, char **namespace_refusal, bool *can_trace, GError **error)
{
    g_autofree char *exchange = tn_lab_exchange_path(lab, NULL);
    g_autofree char *log = tn_lab_exchange_path(lab, "accesses");
    const char *const mounting[] = {"--from", exchange, "--to", lab->options.folder, NULL};
    g_autofree char *mounted =
        tn_make_folders(exchange, error) ? probe(lab, mounting, error) : NULL;
    g_autofree char *traced = mounted != NULL
        ? probe(lab, (const char *[]){"--trace", log, "--depth", "1", NULL}, error)
        : NULL;

    if (traced == NULL)
        return false;
    *namespace_refusal = *mounted != '\0' ? value_in(mounted, "error") : g_strdup("");
    *can_trace = g_str_has_prefix(traced, "status 0\n") && tn_file_state(log).size > 2;
    return true;
}
