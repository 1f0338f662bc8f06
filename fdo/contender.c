#include "fdo/contender.h"

#include "fdo/judge/contract.h"

double tn_seconds_left(const TnContestSetup *setup)
{
    return (double)(setup->deadline - g_get_monotonic_time()) / G_USEC_PER_SEC;
}

TnContender *tn_contender_new(const TnContestSetup *setup, const TnCandidate *candidate,
                              TnReportRow *row)
{
    TnContender *contender = g_new(TnContender, 1);
    bool is_held = !candidate->is_derived && !(candidate->permissions & TN_ALLOWS_ROUNDING);

    *contender = (TnContender){candidate,
                               row,
                               tn_holds_new(is_held ? setup->rounding : NULL, candidate->build),
                               {.run = &candidate->run}};
    return contender;
}

void tn_contender_free(TnContender *contender)
{
    tn_holds_free(contender->holds);
    g_free(contender);
}

/* A JVM's options are in a file of the recipe, and its name lists them. */
static char *identify(const TnContender *contender)
{
    const TnCandidate *candidate = contender->candidate;
    g_autofree char *digest = tn_build_code_digest(contender->trial.build, true);
    g_autofree char *settings = tn_shell_join(tn_words_argv(candidate->run.settings));

    return g_strconcat(digest, settings, *settings != '\0' ? candidate->build->name : NULL, NULL);
}

bool tn_contenders_are_twins(const TnContender *one, const TnContender *other)
{
    g_autofree char *identity = identify(one), *other_identity = identify(other);

    return g_str_equal(identity, other_identity);
}

bool tn_contender_reject(const TnContestSetup *setup, TnContender *contender, const char *stage,
                         GError **error)
{
    if (tn_lab_is_broken(setup->subject->lab))
        return false;

    g_autoptr(GError) cause = g_steal_pointer(error);
    TnReportRow *row = contender->row;
    contender->is_out = true;
    contender->is_wrong = contender->trial.build != NULL;
    row->skipped = stage == NULL;
    row->rejected = stage;
    g_free(row->reason);
    row->reason = g_strdup(cause->message);
    if (row->skipped || contender->candidate->role == TN_ROLE_OFFER)
        tn_emit_note(setup->events, "Skipping %s: %s", row->name, cause->message);
    else
        tn_emit_warning(setup->events, "%s is rejected: %s", row->name, cause->message);
    if (contender->trial.build != NULL)
        tn_lab_discard(setup->subject->lab, contender->trial.build);
    return true;
}

static bool reject_for(const TnContestSetup *setup, TnContender *contender, const GError *cause,
                       GError **error)
{
    g_propagate_error(error, g_error_copy(cause));
    return tn_contender_reject(
        setup, contender, g_error_matches(cause, TN_ERROR, TN_ERROR_NOT_FOUND) ? NULL : "build",
        error);
}

static bool skip_for_time(const TnContestSetup *setup, TnContender *contender, GError **error)
{
    contender->lacked_time = true;
    tn_fail(error, "the budget leaves no time for it, so raise --budget");
    return tn_contender_reject(setup, contender, NULL, error);
}

/* The samples are made whatever needs them. */
static GPtrArray *plan_artefacts(const TnContestSetup *setup, const GPtrArray *contenders)
{
    GPtrArray *plan = g_ptr_array_new();

    if (setup->artefacts->samples != NULL)
        g_ptr_array_add(plan, setup->artefacts->samples);
    for (guint i = 0; i < contenders->len; i++)
        tn_artefacts_plan(plan, ((const TnContender *)contenders->pdata[i])->candidate->needs);
    return plan;
}

double tn_contenders_seconds(const TnContestSetup *setup, const GPtrArray *contenders)
{
    const TnBehaviour *behaviour = tn_reference_behaviour(setup->reference);
    g_autoptr(GPtrArray) plan = plan_artefacts(setup, contenders);
    const TnLab *lab = setup->subject->lab;
    const double cost_of_optimising = 1.3;
    unsigned builds = 0, trainings = 0;

    tn_artefacts_cost(plan, &builds, &trainings);

    double turns =
        tn_lab_time_for(lab, builds) + cost_of_optimising * tn_lab_time_for(lab, contenders->len);
    return turns * setup->subject->build_seconds + trainings * behaviour->training_seconds
        + contenders->len * (behaviour->training_seconds + behaviour->timed_seconds);
}

/* Adds to ADMITTED those that there is time for, in their order. */
static bool admit(const TnContestSetup *setup, const GPtrArray *contenders, TnReserve reserve,
                  GPtrArray *admitted, GError **error)
{
    for (guint i = 0; i < contenders->len; i++) {
        TnContender *contender = contenders->pdata[i];

        if (contender->candidate->obstacle != NULL) {
            if (!reject_for(setup, contender, contender->candidate->obstacle, error))
                return false;
            continue;
        }
        g_ptr_array_add(admitted, contender);
        if (tn_contenders_seconds(setup, admitted)
                + (admitted->len == 1 ? reserve.for_first : reserve.for_others)
            < tn_seconds_left(setup))
            continue;
        g_ptr_array_remove(admitted, contender);
        if (!skip_for_time(setup, contender, error))
            return false;
    }
    return true;
}

/* The first contender that a failure stops speaks for the others. */
static bool make_needs(const TnContestSetup *setup, const GPtrArray *contenders, GError **error)
{
    g_autoptr(GPtrArray) plan = plan_artefacts(setup, contenders);
    g_autoptr(GHashTable) reported = g_hash_table_new(NULL, NULL);

    if (!tn_artefacts_make(setup->artefacts, plan, error))
        return false;
    for (guint i = 0; i < contenders->len; i++) {
        TnContender *contender = contenders->pdata[i];
        const TnArtefact *failed = tn_artefacts_find_failed(contender->candidate->needs);

        contender->is_out = failed != NULL;
        contender->is_unreported = failed != NULL && !g_hash_table_add(reported, (void *)failed);
        if (contender->is_out && !contender->is_unreported
            && !reject_for(setup, contender, failed->failure, error))
            return false;
    }
    return true;
}

typedef struct {
    const TnContestSetup *setup;
    TnReserve reserve;
} Builds;

static bool has_time_to_build(size_t index, void *data)
{
    const Builds *builds = data;

    return index == 0
        || builds->setup->subject->build_seconds + builds->reserve.for_others
        < tn_seconds_left(builds->setup);
}

/* Adds CONTENDER to AGAIN if it is to be built once more. */
static bool take_build(const TnContestSetup *setup, TnContender *contender, TnBuildJob *job,
                       GPtrArray *again, GError **error)
{
    bool has_changed = false;

    if (job->build == NULL && job->failure == NULL)
        return skip_for_time(setup, contender, error);
    contender->trial.build = job->build;
    if (job->failure != NULL)
        g_propagate_error(error, g_steal_pointer(&job->failure));
    if (job->build == NULL || !tn_holds_review(contender->holds, job->build, &has_changed, error))
        return tn_contender_reject(setup, contender, "build", error);
    if (has_changed) {
        tn_lab_discard(setup->subject->lab, g_steal_pointer(&contender->trial.build));
        g_ptr_array_add(again, contender);
    }
    return true;
}

static GPtrArray *build_once(const TnContestSetup *setup, const GPtrArray *contenders,
                             TnReserve reserve, GError **error)
{
    g_autofree TnBuildJob *jobs = g_new0(TnBuildJob, contenders->len);
    g_autoptr(GPtrArray) again = g_ptr_array_new();

    for (guint i = 0; i < contenders->len; i++)
        jobs[i].variant = tn_holds_variant(((const TnContender *)contenders->pdata[i])->holds);

    bool goes_on = tn_lab_build_all(setup->subject->lab, jobs, contenders->len, has_time_to_build,
                                    &(Builds){setup, reserve}, error);
    for (guint i = 0; i < contenders->len; i++) {
        goes_on = goes_on && take_build(setup, contenders->pdata[i], &jobs[i], again, error);
        g_clear_error(&jobs[i].failure);
    }
    return goes_on ? g_steal_pointer(&again) : NULL;
}

static bool build_contenders(const TnContestSetup *setup, const GPtrArray *contenders,
                             TnReserve reserve, GError **error)
{
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();

    for (guint i = 0; i < contenders->len; i++)
        if (!((const TnContender *)contenders->pdata[i])->is_out)
            g_ptr_array_add(waiting, contenders->pdata[i]);
    while (waiting != NULL && waiting->len > 0) {
        g_autoptr(GPtrArray) built = g_steal_pointer(&waiting);

        waiting = build_once(setup, built, reserve, error);
    }
    return waiting != NULL;
}

static char *describe_retries(const TnBuildResult *build)
{
    for (guint i = 0; i < build->steps->len; i++) {
        const TnBuildStep *step = build->steps->pdata[i];
        g_autofree char *name = g_path_get_basename(step->source ?: step->output);

        if (step->fallback != NULL)
            return g_strdup_printf(
                build->retried > 1
                    ? _("the compiler crashed on %s and others, and got through with %s")
                    : _("the compiler crashed on %s, and got through with %s"),
                name, step->fallback);
    }
    return NULL;
}

static bool check_contender(const TnContestSetup *setup, TnContender *contender, GError **error)
{
    const GPtrArray *needs = contender->candidate->needs;
    const TnBuild *build = contender->trial.build;
    bool failed_check = false;

    contender->row->code_size = tn_build_code_size(build);
    for (guint i = 0; i < needs->len; i++)
        tn_row_add_remark(contender->row, tn_artefact_remark(needs->pdata[i]));
    tn_row_add_remark(contender->row, describe_retries(build->result));
    tn_row_add_remark(contender->row, tn_holds_describe(contender->holds));
    if (!tn_contract_check(setup->subject->lab, setup->subject->baseline, build,
                           contender->candidate->permissions, error))
        return tn_contender_reject(setup, contender, "build", error);

    g_autoptr(TnStep) step =
        tn_step_begin(setup->events, "check", "Checking %s", contender->row->name);
    if (tn_reference_qualify(setup->reference, &contender->trial, &failed_check, error))
        return tn_step_done(step);
    return tn_contender_reject(setup, contender, failed_check ? "check" : "output", error);
}

bool tn_contenders_qualify(const TnContestSetup *setup, const GPtrArray *contenders,
                           TnReserve reserve, GError **error)
{
    g_autoptr(GPtrArray) admitted = g_ptr_array_new();

    if (!admit(setup, contenders, reserve, admitted, error) || !make_needs(setup, admitted, error)
        || !build_contenders(setup, admitted, reserve, error))
        return false;
    for (guint i = 0; i < admitted->len; i++)
        if (!((TnContender *)admitted->pdata[i])->is_out
            && !check_contender(setup, admitted->pdata[i], error))
            return false;
    return true;
}
