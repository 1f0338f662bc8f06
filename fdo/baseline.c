#include "fdo/baseline.h"

#include "base/file.h"
#include "fdo/profile/format.h"

#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LEAST_PATIENCE = 30,
    PATIENCE_IN_OBSERVATIONS = 10,
};

static TnVariant *baseline_variant(const TnPipeline *pipeline)
{
    TnVariant *variant = tn_pipeline_variant(pipeline, "baseline");
    const TnCompiler families[] = {{.family = TN_COMPILER_GCC}, {.family = TN_COMPILER_CLANG}};

    variant->keep_symbols = true;
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        g_auto(GStrv) flags = tn_profile_sampling_flags(&families[i]);
        TnFamilies family = tn_families_of(&families[i]);

        tn_variant_addv(variant, family, TN_FLAGS_COMPILE, (const char *const *)flags);
        tn_variant_addv(variant, family, TN_FLAGS_LINK, (const char *const *)flags);
    }
    return variant;
}

/* Not their number: a project that is one large file may have several small generators. */
static uint64_t weigh_sources(char **sources)
{
    uint64_t bytes = 0;

    for (struct stat status; *sources != NULL; sources++)
        bytes += stat(*sources, &status) == 0 ? (uint64_t)status.st_size : 1;
    return bytes;
}

static bool find_compilers(TnPipeline *pipeline, GError **error)
{
    const char *paths[TN_COMPILER_CLANG + 1] = {NULL};
    uint64_t sources[TN_COMPILER_CLANG + 1] = {0};
    size_t count = 0;

    for (guint i = 0; i < pipeline->baseline->outputs->len; i++) {
        const TnOutput *output = pipeline->baseline->outputs->pdata[i];

        if (output->compiler != NULL && output->sources[0] != NULL) {
            paths[output->family] = output->compiler;
            sources[output->family] += weigh_sources(output->sources);
        }
    }

    bool gcc_first = sources[TN_COMPILER_GCC] >= sources[TN_COMPILER_CLANG];
    const char *order[] = {paths[gcc_first ? TN_COMPILER_GCC : TN_COMPILER_CLANG],
                           paths[gcc_first ? TN_COMPILER_CLANG : TN_COMPILER_GCC]};
    for (; count < G_N_ELEMENTS(order) && order[count] != NULL; count++) {
        pipeline->compilers[count] =
            tn_compiler_probe_on(pipeline->options->host, order[count], error);
        if (pipeline->compilers[count] == NULL)
            return false;
    }
    if (count == 0)
        return tn_fail(error,
                       "the build compiled nothing with GCC or Clang\n"
                       "Name the command that compiles it with --build, or choose a "
                       "compiler with --toolchain.");
    pipeline->report->compiler =
        g_strdup_printf("%s %s", tn_compiler_family_name(pipeline->compilers[0]->family),
                        pipeline->compilers[0]->version);
    return true;
}

/* The line itself, and the size and time of each file that it names and the build did not make. */
static void describe_command(const TnPipeline *pipeline, const char *line, GString *description)
{
    g_auto(GStrv) outputs = tn_linked_outputs(pipeline->baseline);
    g_auto(GStrv) words = g_strsplit_set(line, " \t\n<;&|()='\"", -1);

    g_string_append_printf(description, "%s\n", line);
    for (char **word = words; *word != NULL; word++) {
        g_autofree char *path = g_canonicalize_filename(*word, tn_tree_folder(pipeline->tree));
        struct stat status;

        if (!g_strv_contains((const char *const *)outputs, path) && stat(path, &status) == 0
            && S_ISREG(status.st_mode))
            g_string_append_printf(description, "%jd %jd.%ld\n", (intmax_t)status.st_size,
                                   (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    }
}

static bool identify(TnPipeline *pipeline, GError **error)
{
    const TnFdoOptions *options = pipeline->options;
    g_autofree char *digest = tn_linked_digest(pipeline->baseline, error);
    g_autoptr(GString) description = g_string_new(digest);

    for (char **line = options->train; line != NULL && *line != NULL; line++)
        describe_command(pipeline, *line, description);
    if (options->prepare != NULL)
        describe_command(pipeline, options->prepare, description);
    if (options->mpi != NULL)
        describe_command(pipeline, options->mpi, description);
    pipeline->identity = g_compute_checksum_for_string(G_CHECKSUM_SHA256, description->str, -1);
    return digest != NULL;
}

/* A baseline that was up to date says nothing of what a build costs, so the longest is kept, where
 * --retrain spares it. */
static bool time_build(TnPipeline *pipeline, GError **error)
{
    g_autofree char *path =
        g_build_filename(tn_tree_state_folder(pipeline->tree), "build-seconds", NULL);
    g_autofree char *stored = tn_read_file(path, G_ASCII_DTOSTR_BUF_SIZE, NULL, NULL);
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    /* No candidate configures again. */
    pipeline->build_seconds = MAX(pipeline->baseline->seconds - pipeline->baseline->setup_seconds,
                                  stored != NULL ? g_ascii_strtod(stored, NULL) : 0);
    g_ascii_dtostr(text, sizeof text, pipeline->build_seconds);
    return tn_write_file(path, text, strlen(text), error);
}

static void warn_if_unoptimised(const TnPipeline *pipeline)
{
    for (guint i = 0; i < pipeline->baseline->steps->len; i++) {
        const TnBuildStep *step = pipeline->baseline->steps->pdata[i];
        const char *level = g_strrstr(step->command, " -O");

        if ((step->kind & TN_STEP_COMPILE) && level != NULL && g_str_has_prefix(level, " -O0")) {
            tn_emit_warning(pipeline->events,
                            "%s is compiled with -O0, where a profile does nothing\n"
                            "Use the project's release flags.",
                            step->source);
            return;
        }
    }
}

bool tn_baseline_build(TnPipeline *pipeline, GError **error)
{
    pipeline->baseline_variant = baseline_variant(pipeline);
    pipeline->baseline = tn_tree_build(pipeline->tree, pipeline->baseline_variant, error);
    if (pipeline->baseline == NULL)
        return tn_error_hint(error,
                             "Get `tunan build` to work first, or name the command that "
                             "builds the project with --build.");
    if (!find_compilers(pipeline, error))
        return false;

    g_auto(GStrv) linked = tn_linked_outputs(pipeline->baseline);
    if (linked[0] == NULL)
        return tn_fail(error,
                       "the build linked no program or shared library\n"
                       "Name a command that builds one with --build.");
    warn_if_unoptimised(pipeline);
    pipeline->report->baseline_code_size = tn_linked_code_size(pipeline->baseline);
    pipeline->baseline_snapshot = tn_tree_snapshot(pipeline->tree, pipeline->baseline, error);
    return pipeline->baseline_snapshot != NULL && identify(pipeline, error)
        && time_build(pipeline, error);
}

/* Samples can't tell a program that never ran from one that ended too soon to be hit. */
static int watch_for_opening(const TnBuildResult *build)
{
    g_auto(GStrv) paths = tn_linked_outputs(build);
    int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);

    for (char **path = paths; *path != NULL; path++)
        inotify_add_watch(watch, *path, IN_OPEN | IN_ONESHOT);
    return watch;
}

static char *describe_timing(const TnFdoOptions *options)
{
    g_autofree char *commands =
        options->bench != NULL ? g_strdup(options->bench) : g_strjoinv("`, `", options->train);

    return g_strdup_printf(options->metric != NULL ? "the figure that `%s` prints" : "`%s`",
                           commands);
}

bool tn_baseline_observe(TnPipeline *pipeline, GError **error)
{
    g_autoptr(TnStep) step = tn_step_begin(pipeline->events, "observe", "Running the baseline");
    TnWorkload *workload = pipeline->workload;
    tn_autofd int watch = watch_for_opening(pipeline->baseline);
    struct inotify_event opened;
    g_autoptr(GTimer) timer = g_timer_new();
    double cost = 0;

    pipeline->reference = tn_reference_observe(workload, error);
    if (pipeline->reference == NULL)
        return false;
    pipeline->ran_project = read(watch, &opened, sizeof opened) > 0;
    pipeline->training_seconds =
        tn_reference_seconds(pipeline->reference, 0, workload->training_count);
    pipeline->timed_seconds =
        tn_reference_seconds(pipeline->reference, workload->first_timed, workload->commands->len);
    pipeline->report->compared = tn_reference_describe(pipeline->reference);
    pipeline->report->timed = describe_timing(pipeline->options);
    if (!tn_workload_check(workload, error))
        return tn_error_hint(error, "The baseline must pass --check before candidates can.");
    pipeline->patience = LEAST_PATIENCE + PATIENCE_IN_OBSERVATIONS * g_timer_elapsed(timer, NULL);
    return (workload->metric == NULL || tn_workload_measure(workload, &cost, error))
        && tn_step_done(step);
}

bool tn_fail_untrained(const TnPipeline *pipeline, GError **error)
{
    const char *program = tn_build_result_program(pipeline->baseline);
    g_auto(GStrv) linked = tn_linked_outputs(pipeline->baseline);
    const char *folder = tn_tree_folder(pipeline->tree);
    const char *path = program != NULL ? program : linked[0];
    const char *relative = tn_path_within(folder, path);

    return tn_fail(error,
                   "the training command never ran the project's code\n"
                   "It must use what the build makes, such as %s%s, and not an installed copy.",
                   relative != path ? "./" : "", relative);
}
