/* Running the user's commands in the workspaces. */
#include "fdo/lab/private.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/inotify.h>
#include <unistd.h>

void tn_outcome_clear(TnOutcome *outcome)
{
    g_clear_pointer(&outcome->server_failure, g_free);
    g_clear_pointer(&outcome->output, g_bytes_unref);
    g_clear_pointer(&outcome->errors, g_bytes_unref);
    g_clear_pointer(&outcome->accesses, tn_accesses_free);
}

char *tn_outcome_ending(const TnOutcome *outcome)
{
    enum {
        QUOTED_LINES = 10,
        QUOTED_BYTES = 2000,
    };
    gsize size = 0;
    const char *data = g_bytes_get_data(
        g_bytes_get_size(outcome->errors) > 0 ? outcome->errors : outcome->output, &size);
    gsize length = MIN(size, QUOTED_BYTES);
    g_autofree char *text = g_utf8_make_valid(size > 0 ? data + size - length : "", (gssize)length);

    return tn_last_lines(text, QUOTED_LINES);
}

static TnWorkspace *first_workspace(const TnLab *lab)
{
    return lab->workspaces->pdata[0];
}

bool tn_lab_activate_at(TnLab *lab, unsigned place, const TnImage *image, GError **error)
{
    TnWorkspace *workspace = tn_lab_workspace(lab, place, error);

    return (workspace != NULL && tn_workspace_activate(workspace, image, false, error)
            && (lab->mirror == NULL || tn_host_lab_activate(lab, image, error)))
        || tn_lab_break(lab);
}

bool tn_lab_activate(TnLab *lab, const TnImage *image, GError **error)
{
    return tn_lab_activate_at(lab, 0, image, error);
}

/* Output goes to a file and not a pipe, so that tunan takes no CPU time from the command, and
 * holds none of it in memory. The file has no name, so nothing is left of it. */
static int open_output(const TnLab *lab, GError **error)
{
    g_autofree char *path = g_build_filename(lab->folder, "output.XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_RDWR | O_APPEND | O_CLOEXEC, 0600);

    if (fd < 0)
        tn_fail_errno(error, "cannot write in %s", lab->folder);
    else
        unlink(path);
    return fd;
}

static bool map_output(int fd, GBytes **bytes, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, false, error);

    *bytes = file != NULL ? g_mapped_file_get_bytes(file) : NULL;
    return file != NULL;
}

static void note_inputs(TnLab *lab, const TnOutcome *outcome)
{
    if (outcome->accesses == NULL)
        return;
    lab->run_inputs = lab->run_inputs ?: tn_accesses_new();
    tn_accesses_merge(lab->run_inputs, outcome->accesses);
}

/* One command, while it runs. */
typedef struct {
    TnRunner runner;
    int output, errors;
    TnProcess *process; /* NULL on a host, where it is over once it has begun */
    TnExit ending;
} RunningCommand;

static void clear_command(void *data)
{
    RunningCommand *command = data;

    g_clear_pointer(&command->process, tn_process_free);
    tn_runner_clear(&command->runner);
    tn_close(&command->output);
    tn_close(&command->errors);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunningCommand, clear_command)

static bool begin_command(RunningCommand *command, const TnLabRun *run, GError **error)
{
    const TnLab *lab = command->runner.lab;

    if (!tn_runner_begin(&command->runner, run, error)
        || (command->output = open_output(lab, error)) < 0
        || (command->errors = open_output(lab, error)) < 0)
        return false;

    const TnSpawn spawn = {tn_words_argv(command->runner.argv),
                           .environment = TN_STRV(lab->environment),
                           .output = {TN_STREAM_FD, command->output},
                           .errors = {TN_STREAM_FD, command->errors}, .own_group = true};
    if (lab->mirror != NULL)
        return tn_host_lab_run(lab, &spawn, &command->ending, error);
    command->process = tn_process_start(&spawn, error);
    return command->process != NULL;
}

static bool finish_command(RunningCommand *command, TnOutcome *outcome, GError **error)
{
    return (command->process == NULL || tn_process_wait(command->process, &command->ending, error))
        && tn_runner_finish(&command->runner, &command->ending, outcome, error)
        && map_output(command->output, &outcome->output, error)
        && map_output(command->errors, &outcome->errors, error);
}

static const GPtrArray *outputs_of(const TnLab *lab)
{
    return ((const TnBuild *)lab->builds->pdata[0])->result->outputs;
}

/* Where tracing is refused, the kernel still tells of a file's opening, but only on this machine.
 */
static int watch_outputs(const TnLab *lab, const TnLabRun *run)
{
    g_autofree char *line = tn_shell_join(run->argv);

    if (run->tracing != TN_TRACE_ALL || lab->can_trace || lab->way == TN_LAB_IN_PLACE
        || g_regex_match_simple("\\b(srun|mpirun|mpiexec)\\b", line, G_REGEX_RAW, 0))
        return -1;

    tn_autofd int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    for (guint i = 0; i < outputs_of(lab)->len; i++) {
        const TnOutput *output = outputs_of(lab)->pdata[i];
        g_autofree char *path = g_strconcat(first_workspace(lab)->prefix, output->path, NULL);

        if (inotify_add_watch(watch, path, IN_OPEN | IN_ONESHOT) < 0 && errno != ENOENT)
            return -1;
    }
    return tn_steal_fd(&watch);
}

static bool ignored_build(const TnLab *lab, const TnAccesses *accesses, int watch)
{
    struct inotify_event opened;

    for (guint i = 0; accesses != NULL && i < outputs_of(lab)->len; i++)
        if (tn_accesses_have(accesses, ((const TnOutput *)outputs_of(lab)->pdata[i])->path, "rx"))
            return false;
    return accesses != NULL || (watch >= 0 && read(watch, &opened, sizeof opened) < 0);
}

bool tn_lab_run(TnLab *lab, const TnLabRun *run, TnOutcome *outcome, GError **error)
{
    g_auto(RunningCommand) command = {{lab, first_workspace(lab)}, -1, -1};
    tn_autofd int watch = watch_outputs(lab, run);

    if (!begin_command(&command, run, error) || !finish_command(&command, outcome, error))
        return tn_lab_break(lab);
    outcome->ignored_build = !lab->compiles_nothing && ignored_build(lab, outcome->accesses, watch);
    note_inputs(lab, outcome);
    return tn_lab_check_edits(lab, error);
}

/* The one that this process may use, so many after FIRST. */
static int core_after(int first, unsigned steps)
{
    cpu_set_t allowed;
    int core = first;

    while (steps > 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        core = (core + 1) % CPU_SETSIZE;
        steps -= CPU_ISSET(core, &allowed) != 0;
    }
    return core;
}

static TnWords *sharing_options(TnCompany company, int first_core, unsigned place)
{
    TnWords *options = tn_words_new(company.sharing == TN_SHARING_CORE ? "--core" : "--turn", NULL);

    if (company.sharing == TN_SHARING_CORE) {
        tn_words_printf(options, "%d", core_after(first_core, place / company.group));
    } else {
        tn_words_printf(options, "%u", place);
        tn_words_add(options, "--turns", NULL);
        tn_words_printf(options, "%u", company.count);
    }
    return options;
}

bool tn_lab_run_together(TnLab *lab, TnCompany company, const TnLabRun *runs, TnOutcome *outcomes,
                         GError **error)
{
    g_assert(company.count <= TN_LAB_MOST_PLACES);

    g_autoptr(GArray) commands =
        g_array_sized_new(false, false, sizeof(RunningCommand), company.count);
    int core = sched_getcpu(); /* which the kernel found idle for us, and we are about to leave */

    g_array_set_clear_func(commands, clear_command);
    for (unsigned i = 0; i < company.count; i++) {
        g_autoptr(TnWords) options = sharing_options(company, core, i);
        const RunningCommand command = {
            {lab, lab->workspaces->pdata[i], false, tn_words_argv(options)}, -1, -1};

        g_array_append_val(commands, command);
        if (!begin_command(&g_array_index(commands, RunningCommand, i), &runs[i], error))
            return tn_lab_break(lab);
    }
    for (unsigned i = 0; i < company.count; i++) {
        if (!finish_command(&g_array_index(commands, RunningCommand, i), &outcomes[i], error))
            return tn_lab_break(lab);
        if (company.sharing == TN_SHARING_CORE)
            outcomes[i].exit.seconds = outcomes[i].usage.cpu_seconds;
    }
    return tn_lab_check_edits(lab, error);
}

GHashTable *tn_lab_changes(TnLab *lab, unsigned place, GError **error)
{
    TnWorkspace *workspace = lab->workspaces->pdata[place];

    if (lab->mirror != NULL) {
        GHashTable *there = tn_host_lab_changes(lab, workspace->image, error);

        lab->broken |= there == NULL;
        return there;
    }

    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(TnListing) changes = tn_workspace_changes(workspace);
    GHashTableIter each;
    void *path, *value;
    for (g_hash_table_iter_init(&each, changes); g_hash_table_iter_next(&each, &path, &value);) {
        mode_t mode = ((const TnFileState *)value)->mode;

        if (!S_ISDIR(mode) && !S_ISFIFO(mode))
            g_hash_table_insert(files, g_strdup(path),
                                mode != 0 ? g_strconcat(workspace->prefix, path, NULL) : NULL);
    }
    return files;
}

const TnImage *tn_lab_capture(TnLab *lab, GError **error)
{
    TnImage *image = tn_workspace_capture(first_workspace(lab), lab->images_folder, error);

    if (image != NULL)
        g_ptr_array_add(lab->images, image);
    if (image != NULL && (lab->mirror == NULL || tn_host_lab_capture(lab, image, error)))
        return image;
    tn_lab_break(lab);
    return NULL;
}
