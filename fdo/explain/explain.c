#include "fdo/explain/explain.h"

#include "base/interrupt.h"
#include "fdo/explain/changes.h"
#include "fdo/explain/loops.h"
#include "fdo/explain/remarks.h"
#include "fdo/family/family.h"

#define MOST_OF_A_BUDGET 0.12
#define COST_OF_A_BUILD 1.3 /* against the baseline's */

static double survey_seconds(const TnContestSetup *setup)
{
    const TnBehaviour *behaviour = tn_reference_behaviour(setup->reference);
    const TnWorkload *workload = tn_reference_workload(setup->reference);
    double seconds = 0;
    TnUsage usage = tn_pass_usage(&behaviour->plain, tn_timed_commands(workload), &seconds);

    return setup->subject->jvm == NULL ? tn_survey_seconds(workload, seconds, usage.cpu_seconds, 2)
                                       : 0;
}

static double build_seconds(const TnContestSetup *setup)
{
    const TnBehaviour *behaviour = tn_reference_behaviour(setup->reference);

    return COST_OF_A_BUILD * setup->subject->build_seconds * tn_lab_time_for(setup->subject->lab, 2)
        + 2 * (behaviour->training_seconds + behaviour->timed_seconds);
}

double tn_explain_reserve(const TnContestSetup *setup)
{
    double survey = survey_seconds(setup), most = MOST_OF_A_BUDGET * setup->budget;
    double all = survey + build_seconds(setup);

    return survey == 0 || survey > most ? 0 : all <= most ? all : survey;
}

/* With link-time optimisation, the ordinary compile's code is not the one that runs. */
static void ask_for_remarks(TnVariant *variant)
{
    TnFlagKind kind = tn_variant_has_lto(variant) ? TN_FLAGS_LINK : TN_FLAGS_COMPILE;

    tn_variant_addv(variant, TN_FOR_GCC, kind, tn_family_gcc.remark_flags);
    tn_variant_addv(variant, TN_FOR_CLANG, kind, tn_family_clang.remark_flags);
}

static TnVariant *with_lines(const TnSubject *subject, const TnVariant *variant, const char *name)
{
    TnVariant *copy = tn_variant_copy(variant, name);

    if (!subject->has_debug_info) {
        tn_variant_add(copy, TN_FOR_ALL, TN_FLAGS_COMPILE, "-g", NULL);
        tn_variant_add(copy, TN_FOR_ALL, TN_FLAGS_LINK, "-g", NULL);
    }
    tn_subject_keep_debug_info(subject, copy);
    return copy;
}

/* A build with debug information stands in for one that was timed only if its code is the same. */
static bool stand_in(TnSurveyed *side, TnBuildJob *job)
{
    g_clear_error(&job->failure);
    if (job->build == NULL || !tn_builds_have_same_code(job->build, side->trial.build))
        return false;
    side->trial.build = job->build;
    side->trial.start = NULL;
    return true;
}

/* `output` gets what the compiler says of the last side, if that is to be trusted. */
static bool rebuild(const TnSubject *subject, const TnVariant *winner, TnSurveyed *sides,
                    GString *output, GError **error)
{
    g_autoptr(TnVariant) plain = tn_lab_variant(subject->lab, NULL);
    g_autoptr(TnVariant) before =
        with_lines(subject, plain, N_("the baseline with debug information"));
    g_autoptr(TnVariant) after = winner != NULL
        ? with_lines(subject, winner, N_("the winner with debug information"))
        : NULL;
    TnBuildJob jobs[] = {{after ?: before, .output = output}, {before}};
    bool needs_both = winner != NULL && !subject->has_debug_info;

    ask_for_remarks(after ?: before);

    bool ran = tn_lab_build_all(subject->lab, jobs, 1 + needs_both, NULL, NULL, error);
    if (!stand_in(&sides[winner != NULL], &jobs[0]))
        g_string_truncate(output, 0);
    stand_in(&sides[0], &jobs[1]);
    return ran;
}

static bool explain(const TnContestSetup *setup, const TnContestResult *result, bool rebuilds,
                    TnSurveyed *sides, TnFdoReport *report, GError **error)
{
    unsigned count = 1 + (result->winner != NULL);
    g_autoptr(GString) output = g_string_new(NULL);

    if ((rebuilds && !rebuild(setup->subject, result->variant, sides, output, error))
        || !tn_survey_builds(tn_reference_workload(setup->reference), sides, count,
                             tn_reference_behaviour(setup->reference)->time_limit, setup->events,
                             error))
        return false;

    g_autoptr(GArray) remarks = tn_remarks_parse(output->str);
    report->explanation = tn_changes_describe(&sides[0], &sides[count - 1]);
    json_object_set_new(report->explanation, "loops",
                        tn_loops_describe(&sides[count - 1], remarks, setup->subject->lab));
    return true;
}

bool tn_explain(const TnContestSetup *setup, const TnContestResult *result, TnFdoReport *report,
                GError **error)
{
    double left = tn_seconds_left(setup) + setup->reserve;
    double survey = survey_seconds(setup);
    const TnRunSpec run = {report->environment};
    TnSurveyed sides[] = {{*tn_reference_baseline(setup->reference), report->before.cpu_seconds},
                          {{result->winner, &run, result->start}, report->after.cpu_seconds}};
    /* BOLT moves the code, and leaves the debug information as it was. */
    bool rebuilds = left >= survey / 2 + build_seconds(setup)
        && (result->variant == NULL || result->variant->post_link == NULL);
    g_autoptr(GError) failure = NULL;

    if (survey == 0 || left < survey / 2 || report->stopped_by != 0 || report->is_remade)
        return true;

    bool explained = explain(setup, result, rebuilds, sides, report, &failure);
    tn_surveyed_clear(&sides[0]);
    tn_surveyed_clear(&sides[1]);
    if (explained)
        return true;
    if (tn_lab_is_broken(setup->subject->lab) || tn_interrupt_signal() != 0) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    tn_emit_note(setup->events, "The report has no times by function: %s", failure->message);
    return true;
}
