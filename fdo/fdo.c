#include "fdo/fdo.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "fdo/baseline.h"
#include "fdo/contest.h"
#include "fdo/freshness.h"
#include "fdo/method/set.h"
#include "fdo/sample/record.h"
#include "fdo/training.h"

#include <math.h>
#include <signal.h>

enum {
    LEAST_DEFAULT_BUDGET = 600,
    BUILDS_IN_DEFAULT_BUDGET = 20,
    RUNS_IN_DEFAULT_BUDGET = 60,
    LONGEST_BUDGET = 366 * 24 * 3600,
};

static void clear_pipeline(TnPipeline *pipeline)
{
    g_clear_error(&pipeline->sampling_error);
    json_decref(pipeline->sampled_sources);
    g_strfreev(pipeline->sampled_binaries);
    g_clear_pointer(&pipeline->sampled_snapshot, tn_snapshot_free);
    g_clear_pointer(&pipeline->samples, tn_samples_free);
    g_clear_pointer(&pipeline->profile, tn_profile_free);
    g_clear_pointer(&pipeline->reference, tn_reference_free);
    g_clear_pointer(&pipeline->baseline_snapshot, tn_snapshot_free);
    g_clear_pointer(&pipeline->baseline, tn_build_result_free);
    g_clear_pointer(&pipeline->baseline_variant, tn_variant_free);
    g_clear_pointer(&pipeline->previous, tn_variant_free);
    g_clear_pointer(&pipeline->workload, tn_workload_free);
    g_clear_pointer(&pipeline->place, tn_place_free);
    g_clear_pointer(&pipeline->tree, tn_tree_close);
    g_clear_pointer(&pipeline->report, tn_fdo_report_free);
    g_free(pipeline->identity);
    g_free(pipeline->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnPipeline, clear_pipeline)

static bool check_options(const TnFdoOptions *options, unsigned *methods, GError **error)
{
    TnSamplerKind sampler;

    if (options->train == NULL && options->profiles == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "there is nothing to train on\nGive a command that runs the program on "
                          "typical input, as in --train './app input'.");
    if (options->train == NULL && options->bench == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "there is nothing to time\nA build is kept only if it proves faster, so "
                          "--profile needs a --bench command too.");
    if (!(options->budget >= 0 && options->budget <= LONGEST_BUDGET))
        return tn_fail_as(error, TN_ERROR_USAGE, "--budget must be seconds, of at most a year");
    if (!(options->tolerance >= 0 && isfinite(options->tolerance)))
        return tn_fail_as(error, TN_ERROR_USAGE, "--tolerance can't be negative");
    if (options->higher_is_better && options->metric == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "--higher-is-better describes a --metric");
    return tn_methods_parse(options->methods, methods, error)
        && (options->sampler == NULL || tn_sampler_parse(options->sampler, &sampler, error));
}

static bool open_project(TnPipeline *pipeline, GError **error)
{
    const TnFdoOptions *options = pipeline->options;
    const TnBuildOptions build = {.folder = options->folder,
                                  .command = options->build,
                                  .toolchain = options->toolchain,
                                  .host = options->host,
                                  .jobs = options->jobs,
                                  .ignore_kept = true};

    pipeline->tree = tn_tree_open(&build, pipeline->events, error);
    if (pipeline->tree == NULL)
        return false;

    const char *folder = tn_tree_folder(pipeline->tree);
    pipeline->report->project = g_strdup(folder);
    pipeline->folder = g_build_filename(tn_tree_state_folder(pipeline->tree), "fdo", NULL);
    pipeline->place = tn_place_new(pipeline->tree, pipeline->folder);
    pipeline->workload = tn_workload_new(options, pipeline->place, pipeline->events, error);
    if (pipeline->workload == NULL || (options->retrain && !tn_remove_tree(pipeline->folder, error))
        || !tn_make_folders(pipeline->folder, error)
        || !tn_variant_load_kept(folder, &pipeline->previous, error))
        return false;
    /* The winner of another toolchain or host can't be built by this one. */
    g_autoptr(TnVariant) ours = tn_pipeline_variant(pipeline, NULL);
    if (pipeline->previous != NULL
        && (g_strcmp0(pipeline->previous->toolchain, ours->toolchain) != 0
            || g_strcmp0(pipeline->previous->host, ours->host) != 0))
        g_clear_pointer(&pipeline->previous, tn_variant_free);
    return true;
}

static void set_budget(TnPipeline *pipeline, unsigned methods)
{
    double budget = pipeline->options->budget;

    if (budget == 0)
        budget = MAX(LEAST_DEFAULT_BUDGET,
                     BUILDS_IN_DEFAULT_BUDGET * pipeline->build_seconds
                         + RUNS_IN_DEFAULT_BUDGET
                             * MAX(pipeline->training_seconds, pipeline->timed_seconds));
    pipeline->deadline = pipeline->started + (gint64)(budget * G_USEC_PER_SEC);

    double needed = tn_methods_seconds(pipeline, methods);
    double left = MAX(tn_pipeline_seconds_left(pipeline), 0);
    g_autofree char *estimate = tn_format_duration(needed);
    g_autofree char *remaining = tn_format_duration(left);
    g_autofree char *allowed = tn_format_duration(budget);

    if (needed <= left)
        tn_emit_note(pipeline->events, "The rest should take about %s, in a budget of %s.",
                     estimate, allowed);
    else
        tn_emit_note(pipeline->events,
                     "The rest could use about %s, but %s is left in a budget of %s, so "
                     "candidates may be skipped or timed less.",
                     estimate, remaining, allowed);
}

static bool put_in_tree(const TnPipeline *pipeline, const TnVariant *variant, GError **error)
{
    g_autoptr(TnBuildResult) build = tn_tree_build(pipeline->tree, variant, error);

    return build != NULL;
}

/* An earlier winner is dropped only on evidence, and not for want of time. */
static bool previous_has_lost(const TnPipeline *pipeline)
{
    if (pipeline->previous == NULL)
        return false;
    for (guint i = 0; i < pipeline->report->candidates->len; i++) {
        const TnCandidate *candidate = pipeline->report->candidates->pdata[i];

        if (g_str_equal(candidate->name, TN_PREVIOUS_WINNER) && candidate->rejected != NULL)
            return true;
    }
    return !pipeline->report->out_of_time;
}

static bool keep_baseline(const TnPipeline *pipeline, GError **error)
{
    const char *folder = tn_tree_folder(pipeline->tree);
    g_autofree char *kept = g_build_filename(folder, TN_KEPT_FILE, NULL);

    if (previous_has_lost(pipeline)) {
        tn_emit_note(pipeline->events, "Dropping the earlier winner, %s, which did not win again.",
                     pipeline->previous->name);
        if (!tn_fdo_forget(folder, error))
            return false;
    } else if (g_file_test(kept, G_FILE_TEST_EXISTS)) {
        tn_emit_note(pipeline->events,
                     "`tunan build` goes on making the earlier winner, until "
                     "`tunan fdo --reset`.");
    }
    return put_in_tree(pipeline, pipeline->baseline_variant, error);
}

static bool keep_winner(const TnPipeline *pipeline, const TnVariant *winner, GError **error)
{
    const char *folder = tn_tree_folder(pipeline->tree);
    TnFdoReport *report = pipeline->report;

    g_free(report->profile);
    report->profile = g_build_filename(folder, TN_KEPT_FOLDER, NULL);
    return put_in_tree(pipeline, winner, error)
        && (g_str_equal(report->winner->name, TN_PREVIOUS_WINNER)
            || (tn_variant_save_kept(winner, folder, error)
                && tn_freshness_save(pipeline->sampled_sources, folder, error)));
}

static bool write_report(const TnPipeline *pipeline, GError **error)
{
    TnFdoReport *report = pipeline->report;
    g_autofree char *page = tn_fdo_report_html(report);

    report->html = pipeline->options->report != NULL
        ? g_canonicalize_filename(pipeline->options->report, report->project)
        : g_build_filename(pipeline->folder, "report.html", NULL);
    return tn_write_file(report->html, page, strlen(page), error);
}

/* Every build is kept, so this compiles nothing, and is quick enough to follow a Ctrl-C. */
static void restore_tree(const TnPipeline *pipeline)
{
    int interrupt = tn_interrupt_signal();
    g_autoptr(GError) error = NULL;

    tn_clear_interrupt();
    if (!put_in_tree(pipeline, pipeline->baseline_variant, &error))
        tn_emit_warning(pipeline->events, "run `tunan build` to get a working build back: %s",
                        error->message);
    if (interrupt != 0 && tn_interrupt_signal() == 0)
        (void)raise(interrupt);
}

bool tn_fdo_forget(const char *folder, GError **error)
{
    return tn_freshness_save(NULL, folder, error) && tn_variant_remove_kept(folder, error);
}

static bool run_stages(TnPipeline *pipeline, unsigned methods, GError **error)
{
    g_autoptr(TnVariant) winner = NULL;

    if (!tn_baseline_build(pipeline, error)
        || !tn_place_prepare(pipeline->place, pipeline->events, error)
        || !tn_baseline_observe(pipeline, error))
        return false;
    set_budget(pipeline, methods);
    if (!tn_training_profile(pipeline, tn_methods_sample(methods), error)
        || !tn_contest_run(pipeline, methods, &winner, error)) {
        restore_tree(pipeline);
        return false;
    }
    return (winner != NULL ? keep_winner(pipeline, winner, error) : keep_baseline(pipeline, error))
        && write_report(pipeline, error);
}

TnFdoReport *tn_fdo(const TnFdoOptions *options, TnEvents *events, GError **error)
{
    g_auto(TnPipeline) pipeline = {options, events, tn_fdo_report_new(),
                                   .started = g_get_monotonic_time()};
    unsigned methods = 0;

    if (!check_options(options, &methods, error) || !open_project(&pipeline, error))
        return NULL;
    if (run_stages(&pipeline, methods, error))
        return g_steal_pointer(&pipeline.report);

    const char *full = tn_pipeline_full_folder(&pipeline);
    if (full != NULL)
        tn_error_hint(error, "The disk that holds %s is full: make room, and run `tunan build`.",
                      full);
    return NULL;
}
