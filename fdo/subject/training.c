#include "fdo/subject/training.h"

#include "base/file.h"
#include "fdo/sample/record.h"

enum {
    ENOUGH_SAMPLES = 10000,
    MOST_PASSES = 10,
    SECONDS_FOR_PASSES = 15,
    SECONDS_FOR_A_GLANCE = 2,
};

static const char exchange[] = "samples";

/* These tell one terminal or login from another. A program that follows the locale reads its files,
 * which count instead. */
static const char login_variables[] =
    "^(_|SHLVL|(OLD)?PWD|SSH_\\w+|TERM\\w*|TMUX\\w*|STY|WINDOW\\w*|DISPLAY|XAUTHORITY|XDG_"
    "SESSION\\w+|DBUS_\\w+|GPG_TTY|COLUMNS|LINES|LANG(UAGE)?|LC_\\w+|LOCPATH|TUNAN_\\w+)=";

char *tn_training_identify(const TnWorkload *workload, const TnAccesses *inputs)
{
    g_autofree char *files = tn_lab_fingerprint(workload->lab, inputs) ?: g_uuid_string_random();
    g_autoptr(GString) text = g_string_new(files);
    g_auto(GStrv) environment = g_get_environ();

    for (guint i = 0; i < workload->training_count; i++)
        g_string_append_printf(text, "\ntrain %s", tn_workload_line(workload, i));
    g_string_append_printf(text, "\nprepare %s\nmpi %s\nserve %s", workload->options->prepare ?: "",
                           workload->options->mpi ?: "", workload->options->serve ?: "");
    qsort(environment, g_strv_length(environment), sizeof *environment, tn_compare_strings);
    for (char **setting = environment; *setting != NULL; setting++)
        if (!g_regex_match_simple(login_variables, *setting, G_REGEX_RAW, 0))
            g_string_append_printf(text, "\n%s", *setting);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}

bool tn_training_run(const TnTraining *training, const TnBuild *build, const TnRunSpec *run,
                     GError **error)
{
    const TnWorkload *workload = training->workload;
    const TnRunStyle style = {TN_TRACE_IF_NEEDED, .time_limit = training->time_limit, .run = run,
                              .is_untimed = true};

    if (!tn_lab_activate(workload->lab, build->image, error))
        return false;
    for (guint i = 0; i < workload->training_count; i++) {
        g_auto(TnOutcome) outcome = {0};

        if (!tn_workload_run(workload, i, &style, &outcome, error))
            return false;
    }
    return true;
}

typedef struct {
    guint first, end; /* of the commands */
    double seconds;   /* for passes beyond the fewest samples */
    uint64_t fewest;
} SamplingPlan;

typedef struct {
    const TnTraining *training;
    SamplingPlan plan;
    TnSamples *samples;
    TnSamplerKind sampler;
    char *reason;
    guint command;
    GError *failure; /* the command's own, which counts only if the sampler worked */
} Sampling;

static void clear_sampling(Sampling *sampling)
{
    g_clear_pointer(&sampling->samples, tn_samples_free);
    g_clear_error(&sampling->failure);
    g_free(sampling->reason);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sampling, clear_sampling)

static bool run_behind(const TnSpawn *sampler, TnExit *exit, void *data, GError **error)
{
    Sampling *sampling = data;
    const TnWorkload *workload = sampling->training->workload;
    const TnRunStyle style = {TN_TRACE_NEVER, .time_limit = sampling->training->time_limit,
                              .wrapper = sampler->argv, .is_untimed = true};
    g_auto(TnOutcome) outcome = {0};

    g_clear_error(&sampling->failure);
    tn_workload_run(workload, sampling->command, &style, &outcome, &sampling->failure);
    *exit = outcome.exit;
    if (sampling->failure == NULL
        || !(tn_lab_is_broken(workload->lab) || outcome.prepare_failed
             || outcome.server_failure != NULL || exit->timed_out))
        return true;
    g_propagate_error(error, g_steal_pointer(&sampling->failure));
    return false;
}

static bool take_recording(Sampling *sampling, const char *path, const TnRecordResult *result,
                           GError **error)
{
    if (sampling->reason == NULL && result->reason != NULL)
        sampling->reason = g_strdup_printf(_("Using the %s sampler: %s."),
                                           tn_sampler_name(result->sampler), result->reason);
    return tn_samples_load(sampling->samples, path, 1, sampling->training->events, error);
}

static bool sample_here(Sampling *sampling, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "pass.rec", NULL);
    const TnSpawn nothing = {(const char *[]){NULL}};
    const TnRecordRequest request = {path,
                                     sampling->sampler,
                                     TN_SETTING_TRAINING,
                                     .command = &nothing,
                                     .run = run_behind,
                                     .data = sampling};
    g_auto(TnRecordResult) result = {0};

    return tn_record(&request, &result, error) && take_recording(sampling, path, &result, error);
}

/* Takes a folder, the agent, the sampler, what to say if the folder is missing, and the command. */
static const char agent_script[] =
    "file=$1/$(uname -n).$$ agent=$2 sampler=$3 refusal=$4; shift 4\n"
    "true >\"$file.report\" || { echo \"tunan: $(uname -n) $refusal\" >&2; exit 1; }\n"
    "exec \"$agent\" --output=\"$file\" --report=\"$file.report\" --sampler=\"$sampler\" -- \"$@\"";

static bool take_agent_files(Sampling *sampling, const char *report, const TnExit *exit,
                             GError **error)
{
    g_autofree char *path = g_strndup(report, strlen(report) - strlen(".report"));
    g_auto(TnRecordResult) result = {0};

    /* A launcher kills the other ranks when one fails, and that failure is the one to report. */
    if (exit->status != 0 && tn_file_state(report).size == 0)
        return true;
    return tn_record_read_report(&(TnRecordRequest){path, sampling->sampler}, report, exit, &result,
                                 error)
        && take_recording(sampling, path, &result, error);
}

/* Behind a launcher or ssh the program is no descendant of ours, so an agent goes in front of
 * each copy of it. */
static bool sample_elsewhere(Sampling *sampling, const char *folder, GError **error)
{
    TnLab *lab = sampling->training->workload->lab;
    g_autofree char *there = tn_lab_exchange_path_there(lab, exchange);
    g_autofree char *agent = tn_lab_agent(lab, "tunan-sample");
    const char *const argv[] = {"/bin/sh", "-c", agent_script, "sh", there, agent,
                                tn_sampler_name(sampling->sampler),
                                /* Translators: it follows a node's name. */
                                _("does not share tunan's home"), NULL};
    TnExit exit;

    if (!run_behind(&(TnSpawn){argv}, &exit, sampling, error)
        || !tn_lab_exchange_fetch(lab, exchange, error))
        return false;

    g_autoptr(GPtrArray) names = tn_list_folder(folder, error);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);

        if (g_str_has_suffix(path, ".report") && !take_agent_files(sampling, path, &exit, error))
            return false;
    }
    return names != NULL;
}

static bool sample_pass(Sampling *sampling, const TnBuild *build, GError **error)
{
    const TnWorkload *workload = sampling->training->workload;
    bool is_here = workload->options->mpi == NULL && workload->options->host == NULL;
    g_autofree char *folder = tn_lab_exchange_path(workload->lab, exchange);

    if (!tn_lab_activate(workload->lab, build->image, error))
        return false;
    for (sampling->command = sampling->plan.first; sampling->command < sampling->plan.end;
         sampling->command++) {
        if (!tn_lab_exchange_empty(workload->lab, exchange, error)
            || !(is_here ? sample_here : sample_elsewhere)(sampling, folder, error))
            return false;
        if (sampling->failure != NULL) {
            g_propagate_error(error, g_steal_pointer(&sampling->failure));
            return false;
        }
    }
    return true;
}

static bool needs_another_pass(const Sampling *sampling, int passes, double seconds, double allowed)
{
    bool has_time = seconds * (passes + 1) / passes < allowed;

    return passes < MOST_PASSES
        && sampling->samples->records < (has_time ? ENOUGH_SAMPLES : sampling->plan.fewest);
}

static TnSamples *sample(const TnTraining *training, const TnBuild *build, SamplingPlan plan,
                         char **reason, GError **error)
{
    g_autoptr(TnStep) step = plan.end <= training->workload->training_count
        ? tn_step_begin(training->events, "sample", "Sampling the training")
        : tn_step_begin(training->events, "sample", "Sampling the benchmarks");
    g_autoptr(GTimer) timer = g_timer_new();
    g_auto(Sampling) sampling = {training, plan, tn_samples_new(), TN_SAMPLER_AUTO};
    double left = (double)(training->deadline - g_get_monotonic_time()) / G_USEC_PER_SEC;
    const char *name = training->workload->options->sampler;
    int passes = 0;

    if (name != NULL && !tn_sampler_parse(name, &sampling.sampler, error))
        return NULL;
    do {
        if (!sample_pass(&sampling, build, error))
            return NULL;
        tn_step_progress(step, MIN(sampling.samples->records, ENOUGH_SAMPLES), ENOUGH_SAMPLES,
                         TN_UNIT_ITEMS);
    } while (needs_another_pass(&sampling, ++passes, g_timer_elapsed(timer, NULL),
                                MIN(plan.seconds, left / 10)));
    if (reason != NULL)
        *reason = g_steal_pointer(&sampling.reason);
    tn_step_done(step);
    return g_steal_pointer(&sampling.samples);
}

static SamplingPlan plan_of_training(const TnTraining *training, double seconds)
{
    return (SamplingPlan){0, training->workload->training_count, seconds, 2 * TN_FEWEST_SAMPLES};
}

TnSamples *tn_training_sample(const TnTraining *training, const TnBuild *build, char **reason,
                              GError **error)
{
    return sample(training, build, plan_of_training(training, SECONDS_FOR_PASSES), reason, error);
}

TnSamples *tn_training_glance(const TnTraining *training, const TnBuild *build, GError **error)
{
    return sample(training, build, plan_of_training(training, SECONDS_FOR_A_GLANCE), NULL, error);
}

TnSamples *tn_training_glance_at_benchmarks(const TnTraining *training, const TnBuild *build,
                                            GError **error)
{
    const TnWorkload *workload = training->workload;
    const SamplingPlan plan = {workload->training_count, workload->commands->len,
                               SECONDS_FOR_A_GLANCE};

    return sample(training, build, plan, NULL, error);
}
