#include "fdo/explain/survey.h"

#include "base/file.h"
#include "fdo/artefact/samples.h"
#include "fdo/stacks/tree_builder.h"

#define LEAST_CPU_SECONDS 0.1
#define SECONDS_A_SIDE 4.0

static const char exchange[] = "stacks";

/* Takes a folder, the agent and the command. Behind a launcher there is one for each rank. */
static const char agent_script[] = "file=$1/$(uname -n).$$ agent=$2; shift 2\n"
                                   "exec \"$agent\" --output=\"$file\" -- \"$@\"";

void tn_surveyed_clear(TnSurveyed *side)
{
    g_clear_pointer(&side->tree, tn_call_tree_free);
    g_clear_pointer(&side->overview, tn_overview_free);
    g_clear_pointer(&side->samples, tn_samples_free);
}

double tn_survey_seconds(const TnWorkload *workload, double seconds, double cpu_seconds,
                         unsigned count)
{
    if (workload->options->host != NULL || cpu_seconds < LEAST_CPU_SECONDS)
        return 0;
    return count * (SECONDS_A_SIDE + seconds);
}

static bool load_recordings(TnLab *lab, TnSamples *samples, GError **error)
{
    g_autofree char *folder = tn_lab_exchange_path(lab, exchange);
    g_autoptr(GPtrArray) names = tn_list_folder(folder, error);

    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);

        if (!tn_samples_load(samples, path, 1, NULL, error))
            return false;
    }
    return names != NULL;
}

static bool sample_pass(const TnWorkload *workload, TnSurveyed *side, double time_limit,
                        GError **error)
{
    TnLab *lab = workload->lab;
    g_autofree char *there = tn_lab_exchange_path_there(lab, exchange);
    g_autofree char *agent = tn_lab_agent(lab, "tunan-stacks");
    const char *const wrapper[] = {"/bin/sh", "-c", agent_script, "sh", there, agent, NULL};
    const TnRunStyle style = {TN_TRACE_NEVER, .time_limit = time_limit, .wrapper = wrapper,
                              .is_untimed = true};
    g_auto(TnPass) pass = {0};

    return tn_lab_exchange_empty(lab, exchange, error)
        && tn_pass_run(workload, &side->trial, tn_timed_commands(workload), style, &pass, error)
        && load_recordings(lab, side->samples, error);
}

/* A benchmark may need what the training leaves. */
static bool train(const TnWorkload *workload, TnTrial *trial, double time_limit, GError **error)
{
    g_auto(TnPass) pass = {0};

    return trial->start != NULL || workload->first_timed == 0
        || tn_pass_run(
               workload, trial, tn_all_commands(workload),
               (TnRunStyle){TN_TRACE_IF_NEEDED, .time_limit = time_limit, .is_untimed = true},
               &pass, error);
}

/* The paths at which the binaries ran hold other builds by now. */
static bool name_stacks(TnSurveyed *side, GError **error)
{
    g_autoptr(TnWords) recorded = tn_build_recorded(side->trial.build, side->samples);

    side->overview = tn_overview_new(side->samples, tn_words_argv(recorded), NULL, error);
    side->tree = side->overview != NULL ? tn_call_tree_new(side->overview) : NULL;
    return side->tree != NULL
        && (side->samples->records >= TN_FEWEST_SAMPLES
            || tn_fail(error, "there are too few samples, so give the benchmark a larger input"));
}

bool tn_survey_builds(const TnWorkload *workload, TnSurveyed *sides, unsigned count,
                      double time_limit, TnEvents *events, GError **error)
{
    g_autoptr(TnStep) step = tn_step_begin(events, "explain", "Sampling where the time goes");
    g_autoptr(GTimer) timer = g_timer_new();

    for (unsigned i = 0; i < count; i++) {
        sides[i].samples = tn_samples_new();
        tn_samples_keep_stacks(sides[i].samples);
        if (!train(workload, &sides[i].trial, time_limit, error))
            return false;
    }
    do {
        for (unsigned i = 0; i < count; i++)
            if (!sample_pass(workload, &sides[i], time_limit, error))
                return false;
    } while (g_timer_elapsed(timer, NULL) < count * SECONDS_A_SIDE);
    for (unsigned i = 0; i < count; i++)
        if (!name_stacks(&sides[i], error))
            return false;
    return tn_step_done(step);
}

double tn_surveyed_seconds(const TnSurveyed *side, double weight)
{
    return side->tree->total > 0 ? side->cpu_seconds * weight / side->tree->total : 0;
}

bool tn_surveyed_has_lines(const TnSurveyed *side)
{
    g_autoptr(TnWords) recorded = tn_build_recorded(side->trial.build, side->samples);

    for (const char *const *path = tn_words_argv(recorded); *path != NULL; path++) {
        g_autoptr(TnElf) elf = tn_elf_open(*path, NULL);

        if (elf == NULL || !tn_elf_has_debug_info(elf))
            return false;
    }
    return true;
}
