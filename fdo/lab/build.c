/* Building in the workspaces, side by side. */
#include "fdo/lab/private.h"

#include "base/file.h"
#include "base/home.h"
#include "base/interrupt.h"
#include "build/scan.h"
#include "build/transfer.h"
#include "build/variant/journal.h"
#include "build/variant/provenance.h"
#include "fdo/lab/builder.h"

#include <math.h>
#include <unistd.h>

enum {
    FIRST_TIME_LIMIT = 7 * 24 * 3600,
    LEAST_TIME_LIMIT = 1800,
    TIME_LIMIT_IN_BASELINES = 50,
};

static const double memory_of_a_compile = 2e9;

/* One build, while it runs. */
typedef struct {
    TnRunner runner;
    TnBuildJob *job;
    char *state, *file, *view;
    TnStep *step;
    TnProcess *process; /* NULL on a host, where the build is over once it has begun */
    double cpu_seconds;
    bool had_company, is_afresh;
} RunningBuild;

static void clear_task(RunningBuild *task)
{
    g_clear_pointer(&task->process, tn_process_free);
    g_clear_pointer(&task->step, tn_step_free);
    tn_runner_clear(&task->runner);
    g_free(task->state);
    g_free(task->file);
    g_free(task->view);
    *task = (RunningBuild){0};
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunningBuild, clear_task)

static const TnBuild *baseline_of(const TnLab *lab)
{
    return lab->builds->len > 0 ? lab->builds->pdata[0] : NULL;
}

static bool keep_variant(const TnLab *lab, const TnVariant *variant, const char *project,
                         GError **error)
{
    g_autofree char *folder = g_build_filename(lab->options.folder, TN_KEPT_FOLDER, NULL);

    if (lab->undo != NULL && !tn_undo_note_folder(lab->undo, folder, error))
        return false;
    return tn_variant_is_plain(variant) && variant->environment->len == 0
            && variant->allowed == NULL
        ? tn_variant_remove_kept(project, error)
        : tn_variant_save_kept(variant, lab->options.folder, project, error);
}

static bool fill_workspace(const RunningBuild *task, GError **error)
{
    const TnLab *lab = task->runner.lab;
    const TnBuild *baseline = task->is_afresh ? NULL : baseline_of(lab);
    const TnImage *image = baseline != NULL ? baseline->image : task->job->sources ?: lab->snapshot;
    g_autofree char *first_state = g_build_filename(lab->folder, "state", NULL);
    g_autofree char *project = tn_workspace_project(lab, task->runner.workspace);
    const TnStatePlace from = {baseline != NULL ? baseline->state : first_state,
                               lab->options.folder};

    if (!tn_workspace_activate(task->runner.workspace, image, true, error)
        || (lab->mirror != NULL && baseline != NULL && !tn_host_lab_activate(lab, image, error))
        || !tn_state_transfer(from, (TnStatePlace){task->state, task->view}, lab->options.host,
                              error))
        return false;
    return task->job->variant == NULL || keep_variant(lab, task->job->variant, project, error);
}

/* The mirror is this process's, and follows the workspace here. */
static bool build_on_host(const RunningBuild *task, TnBuildOptions options, GError **error)
{
    const TnLab *lab = task->runner.lab;
    g_autofree char *state = tn_mirror_state_folder(lab->options.host, task->state);
    g_autoptr(GError) failure = NULL;
    TnMirror mirror = *lab->mirror;

    mirror.project = task->view;
    mirror.state = state;
    options.host = lab->options.host;
    options.mirror = &mirror;

    TnBuildResult *result = tn_builder_build(&options, lab->events, &failure);
    return tn_builder_answer(task->file, result, failure, error) && tn_check_interrupt(error);
}

static void relay(const char *line, int stream, void *data)
{
    const RunningBuild *task = data;

    tn_builder_relay(line, stream, task->runner.lab->events, task->job->output);
}

/* A variant's name is stored and goes into digests, so it is translated only here. One word is a
 * candidate's name, or the user's. */
static const char *title_of(const RunningBuild *task)
{
    const TnLab *lab = task->runner.lab;

    if (baseline_of(lab) == NULL)
        return lab->options.name ?: _("the baseline");

    const char *name = task->job->variant->name;
    return strchr(name, ' ') != NULL ? _(name) : name;
}

static bool start_builder(RunningBuild *task, const TnBuildOptions *options, GError **error)
{
    const TnLab *lab = task->runner.lab;
    const TnBuild *baseline = baseline_of(lab);
    g_autofree char *program = tn_libexec_path("tunan-lab");
    const TnLabRun run = {(const char *[]){program, "build", task->file, NULL},
                          .time_limit = baseline != NULL ? LEAST_TIME_LIMIT
                                  + TIME_LIMIT_IN_BASELINES * baseline->result->seconds
                                                         : FIRST_TIME_LIMIT,
                          .tracing = baseline != NULL ? TN_TRACE_IF_NEEDED : TN_TRACE_ALL};
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "OLDPWD");

    if (!tn_builder_request(task->file, options, error)
        || !tn_runner_begin(&task->runner, &run, error))
        return false;

    g_auto(GStrv) argv =
        tn_lab_build_command(lab, task->runner.place, task->runner.argv, environment);
    task->step = tn_step_begin(lab->events, "build", "Building %s", title_of(task));
    task->process = tn_process_start(
        &(TnSpawn){TN_STRV(argv), .environment = TN_STRV(environment), .output = {TN_STREAM_LINES},
                   .errors = {TN_STREAM_LINES}, .on_line = relay, .data = task, .own_group = true},
        error);
    return task->process != NULL;
}

static bool begin_task(TnLab *lab, RunningBuild *task, unsigned index, TnBuildJob *job,
                       GError **error)
{
    static unsigned count;
    TnWorkspace *workspace = tn_lab_workspace(lab, index, error);

    if (workspace == NULL)
        return false;
    *task = (RunningBuild){{lab, workspace, .is_build = true},
                           job,
                           g_strdup_printf("%s/state-%u", lab->folder, ++count)};
    task->is_afresh = lab->builds_afresh || job->sources != NULL;
    task->file = g_build_filename(task->state, "request", NULL);
    task->view = tn_lab_view(lab, workspace);

    g_autofree char *store = g_build_filename(lab->state, "build", "store", NULL);
    g_autoptr(TnWords) others = tn_words_new(NULL);
    for (const char *const *root = tn_words_argv(lab->needs->roots); *root != NULL; root++)
        tn_words_printf(others, "%s%s", lab->way == TN_LAB_COPY ? workspace->prefix : "", *root);

    const TnBuildOptions options = {
        .folder = task->view,
        .other_folders = tn_words_argv(others),
        .command = lab->options.command,
        .toolchain = job->variant != NULL ? job->variant->toolchain : lab->options.toolchain,
        .jobs = lab->options.jobs,
        .ignore_kept = job->variant == NULL,
        .preset = job->preset ?: lab->options.preset,
        .remake_all = job->variant == NULL || job->sources != NULL,
        .state_folder = task->state,
        .store = store,
        .was_trained_here = job->variant != NULL && !job->variant->is_kept
            && (lab->way != TN_LAB_COPY || lab->mirror != NULL),
        .seen_as = lab->way == TN_LAB_COPY && lab->mirror == NULL ? lab->options.folder : NULL};
    return fill_workspace(task, error)
        && (lab->compiles_nothing
            || (lab->mirror != NULL ? build_on_host(task, options, error)
                                    : start_builder(task, &options, error)));
}

static bool keep_build(RunningBuild *task, TnBuildResult *result, GError **error)
{
    TnLab *lab = task->runner.lab;
    g_autoptr(TnBuildResult) taken = result;
    TnImage *image = tn_workspace_capture(task->runner.workspace, lab->images_folder, error);

    if (image == NULL)
        return false;
    image->is_build = true;
    g_ptr_array_add(lab->images, image);
    if ((lab->mirror != NULL && !tn_host_lab_capture(lab, image, error))
        || !tn_state_transfer((TnStatePlace){task->state, task->view},
                              (TnStatePlace){task->state, lab->options.folder}, lab->options.host,
                              error))
        return false;

    TnBuild *build = g_new(TnBuild, 1);
    *build = (TnBuild){image, g_steal_pointer(&taken), g_strdup(task->state)};
    g_ptr_array_add(lab->builds, build);
    task->job->build = build;
    return task->step == NULL || tn_step_done(task->step);
}

static bool finish_task(RunningBuild *task, GError **error)
{
    TnLab *lab = task->runner.lab;
    g_auto(TnOutcome) outcome = {0};

    if (task->process != NULL
        && !tn_runner_finish(&task->runner, tn_process_exit(task->process), &outcome, error))
        return false;
    task->cpu_seconds = outcome.usage.cpu_seconds;
    if (outcome.accesses != NULL)
        lab->build_inputs = g_steal_pointer(&outcome.accesses);
    if (outcome.exit.status != 0) {
        g_autofree char *how = tn_exit_describe(&outcome.exit);

        tn_fail(&task->job->failure, "the build %s", how);
        return tn_lab_check_edits(lab, error);
    }

    TnBuildResult *result = lab->compiles_nothing
        ? tn_build_result_new()
        : tn_builder_result(task->file, task->view, lab->options.folder, &task->job->failure);
    return (result == NULL || keep_build(task, result, error)) && tn_lab_check_edits(lab, error);
}

static bool has_ended(const RunningBuild *task)
{
    return task->job != NULL && (task->process == NULL || tn_process_exit(task->process) != NULL);
}

static bool run_alone(TnLab *lab, RunningBuild *task, TnBuildJob *job, GError **error)
{
    if (!begin_task(lab, task, 0, job, error))
        return tn_lab_break(lab);
    while (!has_ended(task) && tn_interrupt_signal() == 0)
        tn_poll_once();
    return (tn_check_interrupt(error) && finish_task(task, error)) || tn_lab_break(lab);
}

typedef struct {
    TnLab *lab;
    RunningBuild tasks[TN_LAB_MOST_PLACES];
    unsigned running;
    GPtrArray *doubtful; /* jobs that failed, and may not on a second try */
} Pool;

static void clear_pool(Pool *pool)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pool->tasks); i++)
        clear_task(&pool->tasks[i]);
    g_ptr_array_unref(pool->doubtful);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pool, clear_pool)

/* Beside another build, it may have lacked memory. A nested build that goes by a stamp, as Redis's
 * of its libraries does, runs only in a tree that has not been built. */
static bool deserves_retry(const RunningBuild *task)
{
    TnLab *lab = task->runner.lab;
    bool is_unreached = g_error_matches(task->job->failure, TN_ERROR, TN_ERROR_UNREACHED)
        && !task->is_afresh && lab->mirror == NULL;

    lab->builds_afresh |= is_unreached;
    return task->job->failure != NULL && (task->had_company || is_unreached);
}

/* Returns once at most MOST are running. */
static bool drain(Pool *pool, unsigned most, GError **error)
{
    for (;;) {
        for (RunningBuild *task = pool->tasks; task < pool->tasks + TN_LAB_MOST_PLACES; task++) {
            task->had_company |= task->job != NULL && pool->running > 1;
            if (!tn_check_interrupt(error) || (has_ended(task) && !finish_task(task, error)))
                return false;
            if (has_ended(task) && deserves_retry(task))
                g_ptr_array_add(pool->doubtful, task->job);
            if (has_ended(task)) {
                clear_task(task);
                pool->running--;
            }
        }
        if (pool->running <= most)
            return true;
        tn_poll_once();
    }
}

static bool add_to_pool(Pool *pool, TnBuildJob *job, GError **error)
{
    unsigned index = 0;

    while (pool->tasks[index].job != NULL)
        index++;
    pool->running++;
    return begin_task(pool->lab, &pool->tasks[index], index, job, error);
}

static bool retry_alone(const Pool *pool, GError **error)
{
    for (guint i = 0; i < pool->doubtful->len; i++) {
        TnBuildJob *job = pool->doubtful->pdata[i];
        g_auto(RunningBuild) task = {0};

        g_clear_error(&job->failure);
        if (!run_alone(pool->lab, &task, job, error))
            return false;
    }
    return true;
}

bool tn_lab_build_all(TnLab *lab, TnBuildJob *jobs, size_t count,
                      bool (*may_begin)(size_t index, void *data), void *data, GError **error)
{
    g_assert(baseline_of(lab) != NULL);

    g_auto(Pool) pool = {lab, .doubtful = g_ptr_array_new()};

    for (size_t i = 0; i < count; i++)
        if (!drain(&pool, lab->width - 1, error)
            || ((may_begin == NULL || may_begin(i, data)) && !add_to_pool(&pool, &jobs[i], error)))
            return tn_lab_break(lab);
    return (drain(&pool, 0, error) && retry_alone(&pool, error)) || tn_lab_break(lab);
}

const TnBuild *tn_lab_build(TnLab *lab, const TnVariant *variant, GError **error)
{
    TnBuildJob job = {variant};
    bool ran = tn_lab_build_all(lab, &job, 1, NULL, NULL, error);

    if (job.failure != NULL)
        g_propagate_error(ran ? error : NULL, job.failure);
    return ran ? job.build : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the project's folders */
static bool take_with_folders(TnImage *image, const char *prefix, const char *path, GError **error)
{
    g_autofree char *copy = g_strconcat(prefix, path, NULL), *folder = g_path_get_dirname(path);

    return (tn_image_holder(image, folder) != NULL
            || take_with_folders(image, prefix, folder, error))
        && tn_image_take(image, prefix, path, tn_file_state(copy), error);
}

const TnImage *tn_lab_other_sources(TnLab *lab, const char *prefix, const TnWords *paths,
                                    GError **error)
{
    TnImage *image = tn_image_new(lab->snapshot, lab->images_folder);

    g_ptr_array_add(lab->images, image);
    for (const char *const *path = tn_words_argv(paths); *path != NULL; path++) {
        g_autofree char *copy = g_strconcat(prefix, *path, NULL);
        bool is_read = lab->build_inputs != NULL ? tn_accesses_have(lab->build_inputs, *path, "rx")
                                                 : tn_is_named_as_source(*path);

        if ((is_read || tn_file_state(copy).mode != 0) && tn_lab_holds(lab, *path)
            && !take_with_folders(image, prefix, *path, error))
            return NULL;
    }
    return image;
}

void tn_lab_discard(TnLab *lab, const TnBuild *build)
{
    tn_remove_tree(build->image->folder, NULL);
    tn_remove_tree(build->state, NULL);
}

/* ccache's files are neither a product nor in another build's way. */
static bool is_left_outside(const TnLab *lab, const char *path)
{
    g_autofree char *home = tn_home_path(TN_HOME_DATA, NULL);
    g_autofree char *real_home = realpath(home, NULL);

    return !tn_file_set_holds(lab->scope, path) && !tn_path_is_under(real_home ?: home, path)
        && S_ISREG(tn_file_state(path).mode) && strstr(path, "ccache/") == NULL;
}

/* An object that was up to date was only looked at. */
static bool is_project_object(const TnLab *lab, TnProvenance *provenance, const char *path)
{
    return g_str_has_suffix(path, ".o") && !tn_path_is_under("/usr", path)
        && is_left_outside(lab, path) && tn_provenance_is_product(provenance, path);
}

static TnWords *find_files_outside(const TnLab *lab, const TnBuild *baseline)
{
    g_autoptr(TnProvenance) provenance = tn_provenance_new(lab->options.folder, NULL);
    TnWords *paths = tn_words_new(NULL);
    GHashTableIter each;
    void *path;

    for (guint i = 0; i < baseline->result->outputs->len; i++) {
        const TnOutput *output = baseline->result->outputs->pdata[i];

        if (is_left_outside(lab, output->path))
            tn_words_add(paths, output->path, NULL);
    }
    if (lab->build_inputs != NULL)
        for (g_hash_table_iter_init(&each, lab->build_inputs->paths);
             g_hash_table_iter_next(&each, &path, NULL);)
            if (tn_accesses_have(lab->build_inputs, path, "w")
                    ? is_left_outside(lab, path)
                    : is_project_object(lab, provenance, path))
                tn_words_add(paths, path, NULL);
    return paths;
}

/* What the project's own build left there is harmless, but a candidate's would not be. */
static bool check_products_outside(TnLab *lab, const TnWords *paths, GError **error)
{
    guint known = lab->needs->roots->len;

    for (const char *const *path = tn_words_argv(paths); *path != NULL; path++) {
        g_autofree char *folder = g_path_get_dirname(*path);
        TnOutputKind kind;

        if (!tn_sniff_product(*path, &kind)
            || g_strv_contains(tn_words_argv(lab->needs->roots), folder))
            continue;
        if (tn_path_is_under(folder, g_get_home_dir()) || g_str_equal(folder, g_get_tmp_dir())
            || strrchr(folder, '/') == folder)
            return tn_fail(error,
                           "the build writes %s, and tunan can't work in a copy of all of %s\n"
                           "Have it write in a folder of its own.",
                           *path, folder);
        tn_words_add(lab->needs->roots, folder, NULL);
    }
    return lab->needs->roots->len == known
        || tn_lab_move(lab, lab->way, error, "the build also writes in %s",
                       tn_words_argv(lab->needs->roots)[known]);
}

/* Even a build that keeps every core busy leaves most of them idle while it links. */
static unsigned choose_width(const TnLab *lab, const TnBuild *baseline, double cpu_seconds)
{
    double cores = g_get_num_processors();
    double busy = MAX(1, cpu_seconds / baseline->result->seconds);
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double by_cores = MIN(cores, MAX(2, round(cores / busy)));
    double by_memory = memory / (memory_of_a_compile * busy);

    return (unsigned)CLAMP(MIN(by_cores, by_memory), 1, lab->places);
}

const TnBuild *tn_lab_build_baseline(TnLab *lab, GError **error)
{
    g_assert(lab->builds->len == 0);

    bool is_relocated = lab->way == TN_LAB_COPY && lab->mirror == NULL;
    g_auto(RunningBuild) task = {0};
    TnBuildJob job = {0};

    if ((is_relocated && !tn_relocation_check_snapshot(lab, error))
        || !run_alone(lab, &task, &job, error)) {
        g_clear_error(&job.failure);
        return NULL;
    }
    if (job.build == NULL) {
        g_propagate_error(error, job.failure);
        return NULL;
    }
    if (lab->mirror != NULL)
        return job.build;

    g_autoptr(TnWords) outside = find_files_outside(lab, job.build);
    if (!check_products_outside(lab, outside, error)
        || (is_relocated && !tn_relocation_check_baseline(lab, job.build, error))) {
        tn_lab_break(lab);
        return NULL;
    }
    tn_lab_note_outside_sources(lab);
    if (job.build->result->seconds > 0)
        lab->load = MIN(1, task.cpu_seconds / job.build->result->seconds / g_get_num_processors());
    if (outside->len == 0 && !lab->compiles_nothing)
        lab->width = choose_width(lab, job.build, task.cpu_seconds);
    return tn_lab_use_machines(lab, outside->len == 0, error) ? job.build : NULL;
}
