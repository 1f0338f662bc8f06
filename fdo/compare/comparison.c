#include "fdo/compare/comparison.h"

#include "base/interrupt.h"
#include "build/system/system.h"
#include "fdo/compare/revision.h"
#include "fdo/compare/rounds.h"
#include "fdo/explain/changes.h"

#include <math.h>

enum {
    MOST_SIDES = TN_LAB_MOST_PLACES,
    USUAL_SECONDS = 60,
    ROUNDS_IN_USUAL_TIME = 8,
};

/* How one side is built and run. */
typedef struct {
    const char *name, *toolchain, *preset, *revision;
    char *command[2]; /* as a list */
    const char *label;
} Plan;

typedef struct {
    const TnComparisonOptions *options;
    TnEvents *events;
    Plan plans[MOST_SIDES];
    unsigned count;
} ComparisonRequest;

/* One side, in a lab. */
typedef struct {
    TnFdoOptions options;
    TnWorkload *workload;
    TnReference *reference;
    TnRunSpec run;
    TnTrial trial;
} SideInLab;

static void clear_entry(void *data)
{
    SideInLab *entry = data;

    g_clear_pointer(&entry->reference, tn_reference_free);
    g_clear_pointer(&entry->workload, tn_workload_free);
    g_clear_pointer(&entry->run.settings, g_array_unref);
}

static void clear_side(void *data)
{
    TnComparedSide *side = data;

    g_clear_pointer(&side->workloads, g_array_unref);
    g_array_unref(side->ratios);
    json_decref(side->explanation);
    g_free(side->name);
    g_free(side->label);
}

void tn_comparison_free(TnComparison *comparison)
{
    g_array_unref(comparison->sides);
    g_free(comparison);
}

bool tn_comparison_fails(const TnComparison *comparison)
{
    for (guint i = 0; i < comparison->sides->len; i++)
        if (g_array_index(comparison->sides, TnComparedSide, i).fails)
            return true;
    return false;
}

static unsigned length_of(char **list)
{
    return list != NULL ? g_strv_length(list) : 0;
}

/* A list of one serves all sides. */
static char *item_for(char **list, unsigned side)
{
    return list != NULL ? list[length_of(list) > 1 ? side : 0] : NULL;
}

static bool plan_sides(ComparisonRequest *request, GError **error)
{
    const TnComparisonOptions *options = request->options;
    char **const lists[] = {options->commands, options->toolchains, options->presets};
    char **varied = NULL;
    unsigned kinds = options->base != NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (length_of(lists[i]) > 1) {
            varied = lists[i];
            kinds++;
        }
    if (kinds != 1 || length_of(options->commands) == 1)
        return tn_fail_as(
            error, TN_ERROR_USAGE,
            "say what to compare, in one of these ways\n"
            "--base REV, --toolchain A --toolchain B, --preset A --preset B, or -- 'CMD' 'CMD'");
    request->count = varied != NULL ? length_of(varied) : 2;
    if (request->count > MOST_SIDES)
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "at most %d sides can be compared\nPut each command in quotes.",
                          MOST_SIDES);
    for (unsigned i = 0; i < request->count; i++) {
        const char *given = varied != NULL ? varied[i] : i == 0 ? options->base : NULL;

        request->plans[i] =
            (Plan){given ?: "working tree",          item_for(options->toolchains, i),
                   item_for(options->presets, i),    i == 0 ? options->base : NULL,
                   {item_for(options->commands, i)}, given ?: _("working tree")};
    }
    return true;
}

static TnFdoOptions options_of_side(const ComparisonRequest *request, unsigned index)
{
    TnFdoOptions options = *request->options->workload;
    const Plan *plan = &request->plans[index];

    options.may_show_nothing = true;
    options.may_ignore_build = plan->command[0] != NULL;
    options.benches = plan->command[0] != NULL ? (char **)plan->command : options.benches;
    return options;
}

static bool check_options(ComparisonRequest *request, const char *folder, GError **error)
{
    const TnComparisonOptions *options = request->options;

    if (!plan_sides(request, error))
        return false;
    if ((options->commands != NULL) == (options->workload->benches != NULL))
        return tn_fail_as(
            error, TN_ERROR_USAGE, "%s",
            options->commands != NULL
                ? _("commands are their own benchmarks, so --bench can't go with them")
                : _("there is nothing to time\nGive a command that runs the program, "
                    "as in --bench './app input'."));
    if (!(options->fail_below >= 0 && isfinite(options->fail_below)))
        return tn_fail_as(error, TN_ERROR_USAGE, "--fail-below takes a speed-up, such as 0.98");

    const TnFdoOptions first = options_of_side(request, 0);
    g_autoptr(TnWorkload) workload = tn_workload_new(&first, NULL, error);
    return workload != NULL
        && (options->base == NULL || tn_revision_check(folder, options->base, error));
}

/* The lab's baseline is the working tree, with the first side's toolchain and preset. */
static const TnBuild *build_side(TnLab *lab, const ComparisonRequest *request, unsigned index,
                                 const TnBuild *baseline, GError **error)
{
    const Plan *plan = &request->plans[index], *first = &request->plans[0];
    g_autoptr(TnVariant) variant = tn_lab_variant(lab, plan->name);
    TnBuildJob job = {variant, .preset = plan->preset};

    if (plan->revision == NULL && plan->toolchain == first->toolchain
        && plan->preset == first->preset)
        return baseline;
    if (plan->revision != NULL
        && (job.sources = tn_revision_sources(lab, plan->revision, error)) == NULL)
        return NULL;
    if (plan->toolchain != NULL) {
        g_free(variant->toolchain);
        variant->toolchain = g_strdup(plan->toolchain);
    }

    bool ran = tn_lab_build_all(lab, &job, 1, NULL, NULL, error);
    if (job.failure != NULL)
        g_propagate_prefixed_error(ran ? error : NULL, job.failure, "%s: ", plan->label);
    return ran ? job.build : NULL;
}

static bool enter_side(TnLab *lab, const ComparisonRequest *request, unsigned index,
                       const TnBuild *baseline, SideInLab *entry, GError **error)
{
    const TnBuild *build = build_side(lab, request, index, baseline, error);

    if (build == NULL)
        return false;
    entry->options = options_of_side(request, index);
    entry->run = (TnRunSpec){tn_words_new(NULL), request->plans[index].command[0]};
    entry->trial = (TnTrial){build, &entry->run, build->image, request->options->may_differ};
    entry->workload = tn_workload_new(&entry->options, lab, error);
    entry->reference = tn_reference_observe(entry->workload, build, request->plans[index].label,
                                            request->events, error);
    return entry->reference != NULL
        || (!tn_lab_is_broken(lab) && tn_error_prefix(error, "%s", request->plans[index].label));
}

/* Two commands may well be meant to print different things, but two builds are not. */
static bool check_agreement(const ComparisonRequest *request, TnReference *reference,
                            SideInLab *entry, TnComparedSide *side, GError **error)
{
    TnLab *lab = entry->workload->lab;

    if (entry->trial.may_differ)
        return true;
    side->agrees =
        tn_reference_judge(reference, &tn_reference_behaviour(entry->reference)->plain, error);
    if (side->agrees || tn_lab_is_broken(lab))
        return side->agrees;
    tn_error_prefix(error, "the results of %s differ from those of %s", side->label,
                    request->plans[0].label);
    if (entry->run.line == NULL)
        return tn_error_hint(error,
                             "If that is meant, leave those out with --ignore or --ignore-file, or "
                             "give --may-differ.");
    tn_emit_warning(request->events, "%s", (*error)->message);
    g_clear_error(error);
    return entry->trial.may_differ = true;
}

/* Each side may have habits of its own. */
static bool choose_way(TnStopwatch *watch, const GArray *entries, GError **error)
{
    for (guint i = 1; i < entries->len; i++)
        tn_stopwatch_heed(watch, g_array_index(entries, SideInLab, i).reference);
    return tn_stopwatch_prepare(watch, error);
}

static bool time_sides(const ComparisonRequest *request, GArray *entries, TnComparison *comparison,
                       GError **error)
{
    const SideInLab *first = &g_array_index(entries, SideInLab, 0);
    g_autoptr(TnStopwatch) watch =
        tn_stopwatch_new(first->reference, tn_timed_commands(first->workload), request->events);
    const TnTrial *trials[MOST_SIDES] = {tn_reference_baseline(first->reference)};
    double usual =
        MAX(USUAL_SECONDS, ROUNDS_IN_USUAL_TIME * entries->len * tn_stopwatch_seconds(watch));

    for (guint i = 1; i < entries->len; i++) {
        SideInLab *entry = &g_array_index(entries, SideInLab, i);

        trials[i] = &entry->trial;
        if (!check_agreement(request, first->reference, entry,
                             &g_array_index(comparison->sides, TnComparedSide, i), error))
            return false;
    }
    return choose_way(watch, entries, error)
        && tn_comparison_time(comparison, first->reference, watch, trials,
                              first->options.budget > 0 ? first->options.budget : usual,
                              request->events, error);
}

static bool is_worth_explaining(const ComparisonRequest *request, const TnWorkload *workload,
                                const GArray *sides)
{
    bool differs = false, is_long = true;

    for (guint i = 0; i < sides->len; i++) {
        const TnComparedSide *side = &g_array_index(sides, TnComparedSide, i);

        differs |= i > 0 && (side->estimate.low > 1 || side->estimate.high < 1);
        is_long &= tn_survey_seconds(workload, 0, side->footprint.cpu_seconds, 1) > 0;
    }
    return is_long && (differs || request->options->explains);
}

/* The verdict stands without it. */
static bool explain_sides(const ComparisonRequest *request, GArray *entries, GArray *sides,
                          GError **error)
{
    const SideInLab *first = &g_array_index(entries, SideInLab, 0);
    TnSurveyed surveyed[MOST_SIDES] = {0};
    g_autoptr(GError) failure = NULL;

    if (!is_worth_explaining(request, first->workload, sides))
        return true;
    for (guint i = 0; i < sides->len; i++)
        surveyed[i] = (TnSurveyed){g_array_index(entries, SideInLab, i).trial,
                                   g_array_index(sides, TnComparedSide, i).footprint.cpu_seconds};
    if (!tn_survey_builds(first->workload, surveyed, sides->len,
                          tn_reference_behaviour(first->reference)->time_limit, request->events,
                          &failure))
        tn_emit_note(request->events, "There are no times by function: %s", failure->message);
    for (guint i = 1; failure == NULL && i < sides->len; i++)
        g_array_index(sides, TnComparedSide, i).explanation =
            tn_changes_describe(&surveyed[0], &surveyed[i]);
    for (guint i = 0; i < sides->len; i++)
        tn_surveyed_clear(&surveyed[i]);
    return tn_check_interrupt(error);
}

static void *compare_in(TnLab *lab, const void *data, GError **error)
{
    const ComparisonRequest *request = data;
    g_autoptr(GArray) entries = g_array_new(false, true, sizeof(SideInLab));
    g_autoptr(TnComparison) comparison = g_new0(TnComparison, 1);
    const TnBuild *baseline = NULL;

    *comparison = (TnComparison){g_array_new(false, false, sizeof(TnComparedSide)),
                                 .fail_below = request->options->fail_below};
    g_array_set_clear_func(comparison->sides, clear_side);
    g_array_set_clear_func(g_array_set_size(entries, request->count), clear_entry);
    if (!tn_lab_has_build(lab) && request->options->commands == NULL
        && request->options->base == NULL) {
        tn_system_refuse(tn_lab_project(lab), error);
        return NULL;
    }
    if ((baseline = tn_lab_build_baseline(lab, error)) == NULL) {
        tn_lab_doubt(lab, *error);
        return NULL;
    }
    for (unsigned i = 0; i < request->count; i++) {
        const TnComparedSide side = {
            g_strdup(request->plans[i].name), g_strdup(request->plans[i].label),
            .ratios = g_array_new(false, false, sizeof(double)), .agrees = i == 0};

        g_array_append_val(comparison->sides, side);
        if (!enter_side(lab, request, i, baseline, &g_array_index(entries, SideInLab, i), error))
            return NULL;
    }
    return time_sides(request, entries, comparison, error)
            && explain_sides(request, entries, comparison->sides, error)
        ? g_steal_pointer(&comparison)
        : NULL;
}

TnComparison *tn_compare(const TnComparisonOptions *options, TnEvents *events, GError **error)
{
    const TnFdoOptions *workload = options->workload;
    g_autofree char *folder = realpath(workload->folder, NULL) ?: g_strdup(workload->folder);
    g_autoptr(TnWords) lines = tn_workload_lines(workload);
    ComparisonRequest request = {options, events};

    if (!check_options(&request, folder, error))
        return NULL;
    tn_words_extend(lines, TN_STRV(options->commands));

    const TnLabOptions lab_options = {folder,
                                      workload->build,
                                      request.plans[0].toolchain,
                                      workload->jobs,
                                      .lines = tn_words_argv(lines),
                                      .preset = request.plans[0].preset,
                                      .name = options->commands != NULL
                                          ? _("the project")
                                          : request.plans[options->base != NULL].label};
    return tn_lab_use(&lab_options, events, compare_in, &request, error);
}
