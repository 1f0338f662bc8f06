#include "fdo/fdo.h"

#include "base/file.h"
#include "fdo/artefact/samples.h"
#include "fdo/contest.h"
#include "fdo/propose/methods.h"
#include "fdo/sample/record.h"
#include "fdo/subject/heat.h"
#include "fdo/winner/freshness.h"
#include "fdo/winner/keep.h"

#include <math.h>

enum {
    /* A search takes all of its budget, where --try takes only what it needs. */
    LEAST_BUDGET_OF_A_SEARCH = 300,
    BUILDS_IN_A_SEARCH = 16,
    LEAST_DEFAULT_BUDGET = 600,
    BUILDS_IN_DEFAULT_BUDGET = 20,
    RUNS_IN_DEFAULT_BUDGET = 60,
    LONGEST_BUDGET = 366 * 24 * 3600,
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
} Request;

static bool check_options(Request *request, GError **error)
{
    const TnFdoOptions *options = request->options;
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
    if (options->host != NULL && options->machines != NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "--host and --build-on exclude each other");
    if (options->higher_is_better && options->metric == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "--higher-is-better describes a --metric");
    if (!g_strv_contains((const char *[]){"auto", "whole", NULL}, options->timing ?: "auto"))
        return tn_fail_as(error, TN_ERROR_USAGE, "--timing takes auto or whole, not \"%s\"",
                          options->timing);

    g_autoptr(TnWorkload) workload = tn_workload_new(options, NULL, error);
    return workload != NULL && tn_methods_parse(options->methods, &request->methods, error)
        && tn_permissions_parse(options->allow, &request->allowed, error)
        && (options->sampler == NULL || tn_sampler_parse(options->sampler, &sampler, error));
}

static double choose_budget(const Request *request, const TnSubject *subject,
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
    g_autofree char *commands = g_strdup(options->bench) ?: g_strjoinv("`, `", options->train);

    report->project = g_strdup(tn_lab_project(subject->lab));
    report->workspace = tn_lab_way_name(subject->lab);
    report->compiler = subject->jvm != NULL
        ? g_strconcat("java ", subject->jvm->version, NULL)
        : g_strdup_printf("%s %s", tn_compiler_family_name(subject->compilers[0]->family),
                          subject->compilers[0]->version);
    report->baseline_code_size = tn_build_code_size(subject->baseline);
    report->timed =
        g_strdup_printf(options->metric != NULL ? "the figure that `%s` prints" : "`%s`", commands);
    report->compared = tn_reference_describe(setup->reference, report->not_compared);
}

static void report_samples(TnFdoReport *report, const TnLab *lab, const TnSampled *sampled)
{
    g_autoptr(GArray) hottest = tn_profile_hottest(sampled->profile, HOT_SPOTS);
    TnSampleKind kind = sampled->samples->kind;

    report->sampler =
        tn_sample_kind_name(kind == TN_SAMPLE_KIND_SPE ? TN_SAMPLE_KIND_HARDWARE : kind);
    report->samples = tn_profile_samples(sampled->profile);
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
    g_autofree char *earlier = g_build_filename(sources, TN_SURVEY_FILE, NULL);
    g_autoptr(json_t) survey = NULL;
    g_autofree char *moved = NULL;

    if (result->winner_is_previous)
        survey = json_load_file(earlier, 0, NULL);
    else if (sampled != NULL)
        survey = tn_freshness_survey(sampled->samples, tn_words_argv(sampled->binaries),
                                     tn_lab_compiled_in(lab), sources);
    if (!tn_keep_winner(lab, result->winner, survey, &moved, error))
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

static TnProposals choose_proposals(const Request *request, const TnContestSetup *setup,
                                    const TnVariant *kept)
{
    const TnLab *lab = setup->subject->lab;
    g_autofree char *sources = tn_lab_sources(lab);
    g_auto(TnFreshness) freshness = {0};
    bool competes = kept != NULL && tn_kept_suits(lab, kept);

    return (TnProposals){request->methods,
                         request->allowed,
                         request->options->budget > 0,
                         kernel_share(setup->reference),
                         competes ? kept : NULL,
                         competes && tn_freshness_check(sources, &freshness, NULL)
                             && freshness.match == 1};
}

/* A recording is read before anything is proposed, since the build that it is of decides flags. */
static bool compete(const Request *request, TnArtefacts *artefacts, const TnContestSetup *setup,
                    const TnVariant *kept, TnFdoReport *report, GError **error)
{
    TnLab *lab = setup->subject->lab;
    TnProposals proposals = choose_proposals(request, setup, kept);
    TnContestResult result;

    if (setup->subject->jvm == NULL)
        tn_want_samples(artefacts,
                        (request->methods & TN_METHODS_FROM_SAMPLES) || request->methods == 0,
                        proposals.previous);

    g_autoptr(TnProposer) proposer = tn_proposer_new(artefacts, proposals, error);
    if (proposer == NULL
        || (request->options->profiles != NULL
            && !tn_artefacts_make(artefacts, artefacts->all, error))
        || !tn_contest_run(setup, proposer, !request->options->all_or_nothing, report, &result,
                           error))
        return false;
    report_baseline(report, request->options, setup);
    if (tn_artefacts_sampled(artefacts) != NULL)
        report_samples(report, lab, tn_artefacts_sampled(artefacts));
    return publish(setup, &result, kept, report, error);
}

static bool train_and_compete(const Request *request, const TnSubject *subject,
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
    const TnContestSetup setup = {subject,         artefacts,        reference, rounding,
                                  request->events, request->allowed, budget,    training.deadline};

    return rounding != NULL && compete(request, artefacts, &setup, kept, report, error);
}

static TnFdoReport *optimise_in(TnLab *lab, const Request *request, GError **error)
{
    g_autoptr(TnFdoReport) report = tn_fdo_report_new();
    g_autoptr(TnVariant) kept = NULL;
    g_autoptr(TnWorkload) workload =
        tn_kept_load(lab, &kept, error) ? tn_workload_new(request->options, lab, error) : NULL;
    g_autoptr(TnSubject) subject =
        workload != NULL ? tn_subject_new(workload, request->events, error) : NULL;
    g_autoptr(TnReference) reference = subject != NULL
        ? tn_reference_observe(workload, subject->baseline, request->events, error)
        : NULL;

    return reference != NULL
            && train_and_compete(request, subject, workload, reference, kept, report, error)
        ? g_steal_pointer(&report)
        : NULL;
}

/* A lab that finds that the project needs more of it is followed by one that has that. */
static TnFdoReport *optimise(const Request *request, const char *folder, GError **error)
{
    const TnFdoOptions *options = request->options;
    g_autoptr(TnWords) lines = tn_words_new(NULL);
    g_auto(TnLabNeeds) needs = {0};
    const char *const others[] = {options->bench, options->check, options->prepare, options->build};

    tn_words_extend(lines, TN_STRV(options->train));
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        tn_words_add(lines, others[i], NULL);

    const TnLabOptions lab_options = {folder,           options->build, options->toolchain,
                                      options->jobs,    options->host,  tn_words_argv(lines),
                                      options->machines};
    for (;;) {
        g_autoptr(TnLab) lab = tn_lab_open(&lab_options, &needs, request->events, error);
        TnFdoReport *report = lab != NULL ? optimise_in(lab, request, error) : NULL;

        if (lab != NULL && report == NULL && tn_lab_full_folder(lab) != NULL)
            tn_error_hint(error, "The disk that holds %s is full: make room, and try again.",
                          tn_lab_full_folder(lab));
        if (lab == NULL || report != NULL || !tn_lab_must_move(lab))
            return report;
        tn_emit_note(request->events, "Starting again in another kind of workspace: %.*s.",
                     (int)strcspn((*error)->message, "\n"), (*error)->message);
        g_clear_error(error);
    }
}

static bool write_report(const Request *request, TnFdoReport *report, GError **error)
{
    g_autofree char *page = tn_fdo_report_html(report);

    report->html = request->options->report != NULL
        ? g_canonicalize_filename(request->options->report, report->project)
        : g_build_filename(request->state, "report.html", NULL);
    return tn_write_private_file(report->html, page, strlen(page), error);
}

TnFdoReport *tn_fdo(const TnFdoOptions *options, TnEvents *events, GError **error)
{
    g_autofree char *folder = realpath(options->folder, NULL) ?: g_strdup(options->folder);
    g_autofree char *project_state = tn_project_state_folder(folder);
    g_autofree char *state = g_build_filename(project_state, "fdo", NULL);
    Request request = {options, events, .started = g_get_monotonic_time(), .state = state};
    g_autoptr(TnFdoReport) report =
        check_options(&request, error) ? optimise(&request, folder, error) : NULL;

    return report != NULL && write_report(&request, report, error) ? g_steal_pointer(&report)
                                                                   : NULL;
}

bool tn_fdo_forget(const char *folder, GError **error)
{
    g_autofree char *survey = g_build_filename(folder, TN_SURVEY_FILE, NULL);

    return tn_remove_tree(survey, error) && tn_variant_remove_kept(folder, error);
}
