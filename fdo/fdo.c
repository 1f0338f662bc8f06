#include "fdo/fdo.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/secret/reference.h"
#include "fdo/artefact/samples.h"
#include "fdo/contest.h"
#include "fdo/explain/explain.h"
#include "fdo/last_run.h"
#include "fdo/propose/methods.h"
#include "fdo/sample/record.h"
#include "fdo/subject/heat.h"
#include "fdo/winner/keep.h"
#include "fdo/winner/sources.h"

enum {
    /* A search takes all of its budget, where --try takes only what it needs. */
    LEAST_BUDGET_OF_A_SEARCH = 300,
    BUILDS_IN_A_SEARCH = 16,
    LEAST_DEFAULT_BUDGET = 600,
    BUILDS_IN_DEFAULT_BUDGET = 20,
    RUNS_IN_DEFAULT_BUDGET = 60,
    SLOWDOWN_OF_TRAINING = 100, /* at most, by counters that threads share, or by a sampler */
    HOT_SPOTS = 20,
};

/* What was asked. */
typedef struct {
    const TnFdoOptions *options;
    TnEvents *events;
    unsigned methods, allowed;
    gint64 started; /* by the monotonic clock */
    char *state;    /* outside the project; it lasts between runs */
    char *remade;   /* the candidate of --refresh or --keep; or NULL */
} FdoRequest;

/* A winner by another compiler than the project's names that one in its own name too. */
static bool recall_winner(FdoRequest *request, TnFdoOptions *options, GError **error)
{
    g_autoptr(TnVariant) kept = tn_kept_require(options->folder, error);
    unsigned allowed = 0;

    if (kept == NULL)
        return false;
    if (g_strcmp0(kept->host, options->host != NULL ? options->host->name : NULL) != 0)
        return tn_fail(error,
                       "the winner was made on %s\n"
                       "Refresh it on that machine, which --host chooses.",
                       kept->host ?: _("this machine"));
    tn_permissions_parse(kept->allowed, &allowed, NULL);
    if (options->toolchain == NULL && !(allowed & TN_ALLOW_COMPILER))
        options->toolchain = g_steal_pointer(&kept->toolchain);
    if (options->build == NULL && kept->build_command != NULL
        && (options->build = tn_references_resolve(kept->build_command, error)) == NULL)
        return false;
    request->remade = g_steal_pointer(&kept->name);
    options->retrain = true;
    return true;
}

static bool recall_last_run(FdoRequest *request, TnFdoOptions *options, GError **error)
{
    if (options->refresh && !recall_winner(request, options, error))
        return false;

    bool has_recording = options->profiles != NULL;
    g_autoptr(TnWords) passed = tn_last_run_recall(request->state, options, error);
    if (passed == NULL)
        return false;

    g_autofree char *names = g_strjoinv(", ", (char **)tn_words_argv(passed));
    if (options->keep != NULL && !g_strv_contains(tn_words_argv(passed), options->keep))
        return tn_fail(error, "no candidate named %s passed in the last run here", options->keep)
            || (passed->len > 0 ? tn_error_hint(error, "These did: %s.", names)
                                : tn_error_hint(error, "Run `tunan fdo --train CMD` first."));
    request->remade = request->remade ?: g_strdup(options->keep);
    options->methods = NULL;
    return !has_recording || !g_regex_match_simple("(^|\\+)pgo(\\+|$)", request->remade, 0, 0)
        || tn_fail(error,
                   "%s is trained by commands, and can't take a recording\n"
                   "Run `tunan fdo --profile FILE --bench CMD` for a winner that can.",
                   request->remade);
}

static bool check_options(FdoRequest *request, GError **error)
{
    const TnFdoOptions *options = request->options;
    TnSamplerKind sampler;

    if (options->train == NULL && options->profiles == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "there is nothing to train on\nGive a command that runs the program on "
                          "typical input, as in --train './app input'.");
    if (options->train == NULL && options->benches == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "there is nothing to time\nA build is kept only if it proves faster, so "
                          "--profile needs a --bench command too.");
    if (options->host != NULL && options->machines != NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "--host and --build-on can't be used together");
    if (options->binaries != NULL && options->profiles == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--binary needs --profile\n"
                          "It names the program that was running when that recording was made.");

    g_autoptr(TnWorkload) workload = tn_workload_new(options, NULL, error);
    return workload != NULL && tn_methods_parse(options->methods, &request->methods, error)
        && tn_permissions_parse(options->allow, &request->allowed, error)
        && (options->sampler == NULL || tn_sampler_parse(options->sampler, &sampler, error));
}

static double choose_budget(const FdoRequest *request, const TnSubject *subject,
                            const TnBehaviour *behaviour)
{
    bool searches = request->methods == 0;

    if (request->options->budget > 0)
        return request->options->budget;
    return MAX(searches ? LEAST_BUDGET_OF_A_SEARCH : LEAST_DEFAULT_BUDGET,
               (searches ? BUILDS_IN_A_SEARCH : BUILDS_IN_DEFAULT_BUDGET) * subject->build_seconds
                   + RUNS_IN_DEFAULT_BUDGET
                       * MAX(behaviour->training_seconds, behaviour->timed_seconds));
}

static void report_baseline(TnFdoReport *report, const TnFdoOptions *options,
                            const TnContestSetup *setup)
{
    const TnSubject *subject = setup->subject;
    g_autofree char *commands = g_strjoinv("`, `", options->benches ?: options->train);

    report->project = g_strdup(tn_lab_project(subject->lab));
    report->workspace = tn_lab_way_name(subject->lab);
    report->compiler = subject->jvm != NULL
        ? g_strconcat("java ", subject->jvm->version, NULL)
        : g_strdup_printf("%s %s", tn_compiler_family_name(subject->compilers[0]->family),
                          subject->compilers[0]->version);
    report->baseline_code_size = tn_build_code_size(subject->baseline);
    report->timed = g_strdup_printf(
        options->metric != NULL ? _("the figure that `%s` prints") : "`%s`", commands);
    report->compared = tn_reference_describe(setup->reference, report->not_compared);
}

static void report_samples(TnFdoReport *report, const TnLab *lab, const TnSampled *sampled)
{
    g_autoptr(GArray) hottest = tn_profile_hottest(sampled->profile, HOT_SPOTS);
    TnSampleKind kind = sampled->samples->kind;

    report->sampler =
        tn_sample_kind_name(kind == TN_SAMPLE_KIND_SPE ? TN_SAMPLE_KIND_HARDWARE : kind);
    report->samples = tn_profile_samples(sampled->profile);
    report->carried = sampled->releases != NULL ? sampled->releases->carried : 0;
    report->heat = tn_heat_survey(sampled->samples, tn_words_argv(sampled->binaries),
                                  tn_lab_compiled_in(lab), tn_lab_project(lab));
    for (guint i = 0; i < hottest->len; i++) {
        const TnHotFunction *function = &g_array_index(hottest, TnHotFunction, i);
        TnHotSpot spot = {g_strdup(function->name), function->share};

        g_array_append_val(report->hottest, spot);
    }
}

static char *find_profile(const TnArtefacts *artefacts)
{
    for (guint i = 0; i < artefacts->all->len; i++) {
        const TnArtefact *artefact = artefacts->all->pdata[i];

        if (artefact->is_done && artefact->kind->is_profile)
            return g_strdup(artefact->path);
    }
    return NULL;
}

static bool publish_winner(const TnContestSetup *setup, const TnContestResult *result,
                           TnFdoReport *report, GError **error)
{
    TnLab *lab = setup->subject->lab;
    const TnSampled *sampled = tn_artefacts_sampled(setup->artefacts);
    g_autofree char *sources = tn_lab_sources(lab);
    g_autofree char *earlier = g_build_filename(sources, TN_SOURCES_FILE, NULL);
    g_autoptr(json_t) survey = NULL;
    g_autofree char *moved = NULL;

    if (result->winner_is_previous)
        survey = json_load_file(earlier, 0, NULL);
    else if (sampled != NULL)
        survey = tn_sources_survey(sampled->samples, tn_words_argv(sampled->binaries),
                                   tn_lab_compiled_in(lab), sources);
    if (!tn_keep_winner(lab, result->winner, result->variant, survey, &moved, error))
        return false;
    report->profile = g_build_filename(tn_lab_project(lab), TN_KEPT_FOLDER, NULL);
    report->moved = moved != NULL ? g_strdup(tn_path_within(tn_lab_project(lab), moved)) : NULL;
    return true;
}

/* An earlier winner is dropped only on evidence, and not for want of it. */
static bool publish(const TnContestSetup *setup, const TnContestResult *result,
                    const TnVariant *kept, TnFdoReport *report, GError **error)
{
    if (result->winner != NULL)
        return publish_winner(setup, result, report, error);
    report->profile = find_profile(setup->artefacts);
    if (!result->previous_has_lost) {
        report->standing = kept != NULL ? g_strdup(kept->name) : NULL;
        return true;
    }
    tn_emit_note(setup->events, "Dropping the earlier winner, %s, which has lost to the baseline.",
                 kept->name);
    return tn_keep_baseline(setup->subject->lab, error);
}

static double kernel_share(const TnReference *reference)
{
    const TnPass *pass = &tn_reference_behaviour(reference)->plain;
    double seconds = 0;
    TnUsage usage = tn_pass_usage(pass, pass->commands, &seconds);

    return usage.cpu_seconds > 0 ? usage.system_seconds / usage.cpu_seconds : 0;
}

static TnProposals choose_proposals(const FdoRequest *request, const TnContestSetup *setup,
                                    const TnVariant *kept)
{
    const TnLab *lab = setup->subject->lab;
    g_autofree char *sources = tn_lab_sources(lab);
    bool competes = kept != NULL && tn_kept_suits(lab, kept);

    return (TnProposals){request->methods,
                         request->allowed,
                         request->options->budget > 0,
                         kernel_share(setup->reference),
                         competes ? kept : NULL,
                         competes && tn_sources_are_unchanged(sources),
                         request->remade};
}

/* The winner is proved by then, so an interrupt ends only the explanation. */
static bool explain(const FdoRequest *request, const TnContestSetup *setup,
                    const TnContestResult *result, TnFdoReport *report, GError **error)
{
    if (tn_explain(setup, result, report, error))
        return true;
    if (tn_interrupt_signal() == 0 || request->options->all_or_nothing || result->winner == NULL)
        return false;
    report->stopped_by = tn_interrupt_signal();
    tn_clear_interrupt();
    g_clear_error(error);
    return true;
}

/* A recording is read before anything is proposed, since the build that it is of decides flags. */
static bool compete(const FdoRequest *request, TnArtefacts *artefacts, const TnContestSetup *setup,
                    const TnVariant *kept, TnFdoReport *report, GError **error)
{
    TnLab *lab = setup->subject->lab;
    TnProposals proposals = choose_proposals(request, setup, kept);
    TnContestResult result;

    if (setup->subject->jvm == NULL)
        tn_want_samples(artefacts,
                        request->remade != NULL
                            ? g_regex_match_simple("autofdo|gcda|bolt", request->remade, 0, 0)
                            : (request->methods & TN_METHODS_FROM_SAMPLES) || request->methods == 0,
                        proposals.previous);

    g_autoptr(TnProposer) proposer = tn_proposer_new(artefacts, proposals, error);
    if (proposer == NULL
        || (request->options->profiles != NULL
            && !tn_artefacts_make(artefacts, artefacts->all, error))
        || !(request->remade != NULL
                 ? tn_contest_remake(setup, proposer, report, &result, error)
                 : tn_contest_run(setup, proposer, !request->options->all_or_nothing, report,
                                  &result, error)))
        return false;

    g_autoptr(TnVariant) built = result.variant;
    report_baseline(report, request->options, setup);
    if (tn_artefacts_sampled(artefacts) != NULL)
        report_samples(report, lab, tn_artefacts_sampled(artefacts));
    return explain(request, setup, &result, report, error)
        && publish(setup, &result, kept, report, error);
}

static bool train_and_compete(const FdoRequest *request, const TnSubject *subject,
                              const TnWorkload *workload, TnReference *reference,
                              const TnVariant *kept, TnFdoReport *report, GError **error)
{
    const TnBehaviour *behaviour = tn_reference_behaviour(reference);
    double budget = choose_budget(request, subject, behaviour);
    g_autofree char *identity = tn_training_identify(workload, behaviour->training_inputs);
    const TnTraining training = {workload,
                                 request->events,
                                 behaviour->time_limit
                                     + SLOWDOWN_OF_TRAINING * behaviour->training_seconds,
                                 identity,
                                 behaviour->training_inputs != NULL,
                                 request->started + (gint64)(budget * G_USEC_PER_SEC)};
    g_autoptr(TnArtefacts) artefacts =
        tn_artefacts_open(request->state, subject, &training, request->options->retrain, error);
    g_autoptr(TnRounding) rounding =
        artefacts != NULL ? tn_rounding_new(subject, request->options->tolerance > 0, error) : NULL;
    TnContestSetup setup = {subject,         artefacts,        reference, rounding,
                            request->events, request->allowed, budget,    training.deadline};

    setup.reserve = tn_explain_reserve(&setup);
    setup.deadline -= (gint64)(setup.reserve * G_USEC_PER_SEC);
    return rounding != NULL && compete(request, artefacts, &setup, kept, report, error);
}

static void *optimise_in(TnLab *lab, const void *data, GError **error)
{
    const FdoRequest *request = data;
    g_autoptr(TnFdoReport) report = tn_fdo_report_new();
    g_autoptr(TnVariant) kept = NULL;
    g_autoptr(TnWorkload) workload =
        tn_kept_load(lab, &kept, error) ? tn_workload_new(request->options, lab, error) : NULL;
    g_autoptr(TnSubject) subject =
        workload != NULL ? tn_subject_new(workload, request->events, error) : NULL;
    g_autoptr(TnReference) reference = subject != NULL
        ? tn_reference_observe(workload, subject->baseline, _("the baseline"), request->events,
                               error)
        : NULL;

    return reference != NULL
            && train_and_compete(request, subject, workload, reference, kept, report, error)
        ? g_steal_pointer(&report)
        : NULL;
}

static TnFdoReport *optimise(const FdoRequest *request, const char *folder, GError **error)
{
    const TnFdoOptions *options = request->options;
    g_autoptr(TnWords) lines = tn_workload_lines(options);
    const TnLabOptions lab_options = {folder,           options->build, options->toolchain,
                                      options->jobs,    options->host,  tn_words_argv(lines),
                                      options->machines};

    return tn_lab_use(&lab_options, request->events, optimise_in, request, error);
}

static bool write_report(const FdoRequest *request, TnFdoReport *report, GError **error)
{
    g_autofree char *page = tn_fdo_report_html(report);

    report->html = request->options->report != NULL
        ? g_canonicalize_filename(request->options->report, report->project)
        : g_build_filename(request->state, "report.html", NULL);
    return tn_write_private_file(report->html, page, strlen(page), error);
}

TnFdoReport *tn_fdo(TnFdoOptions *options, TnEvents *events, GError **error)
{
    g_autofree char *folder = realpath(options->folder, NULL) ?: g_strdup(options->folder);
    g_autofree char *project_state = tn_project_state_folder(folder);
    g_autofree char *state = g_build_filename(project_state, "fdo", NULL);
    FdoRequest request = {options, events, .started = g_get_monotonic_time(), .state = state};
    bool is_recalled =
        (!options->refresh && options->keep == NULL) || recall_last_run(&request, options, error);
    g_autofree char *remade = request.remade;
    g_autoptr(TnFdoReport) report =
        is_recalled && check_options(&request, error) ? optimise(&request, folder, error) : NULL;

    return report != NULL && write_report(&request, report, error)
            && (remade != NULL || tn_last_run_save(state, options, report, error))
        ? g_steal_pointer(&report)
        : NULL;
}
