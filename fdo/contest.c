#include "fdo/contest.h"

#include "base/interrupt.h"
#include "fdo/method/set.h"
#include "fdo/race.h"

#include <math.h>

/* A build that is in the race. */
typedef struct {
    TnCandidate *candidate; /* NULL for the baseline */
    unsigned methods;
    TnVariant *variant;
    TnSnapshot *snapshot;
    char *digest;
} Entry;

typedef struct {
    TnPipeline *pipeline;
    TnRace *race;
    GArray *entries;      /* by entrant */
    unsigned made;        /* methods whose one-time cost is paid */
    unsigned unusable;    /* methods that failed */
    double timing_share;  /* seconds of the budget that builds must leave */
    double seconds_a_run; /* with swapping and --prepare */
    TnStep *timing;
    uint64_t runs;
} Contest;

static Entry *entry_at(const Contest *contest, unsigned entrant)
{
    return &g_array_index(contest->entries, Entry, entrant);
}

static void clear_entry(Entry *entry)
{
    g_clear_pointer(&entry->variant, tn_variant_free);
    g_clear_pointer(&entry->snapshot, tn_snapshot_free);
    g_clear_pointer(&entry->digest, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Entry, clear_entry)

static void clear_contest(Contest *contest)
{
    g_array_unref(contest->entries);
    tn_race_free(contest->race);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contest, clear_contest)

/* Turns a candidate's error into its rejection, so that the contest goes on. */
static bool reject(const Contest *contest, TnCandidate *candidate, const char *stage,
                   GError **error)
{
    if (tn_interrupt_signal() != 0 || tn_pipeline_full_folder(contest->pipeline) != NULL)
        return false;

    g_autoptr(GError) cause = g_steal_pointer(error);
    candidate->skipped = stage == NULL;
    candidate->rejected = stage;
    g_free(candidate->reason);
    candidate->reason = g_strdup(cause->message);
    if (candidate->skipped)
        tn_emit_note(contest->pipeline->events, "Skipping %s: %s", candidate->name, cause->message);
    else
        tn_emit_warning(contest->pipeline->events, "%s is rejected: %s", candidate->name,
                        cause->message);
    return true;
}

static bool measure(unsigned entrant, double *cost, void *data, GError **error)
{
    Contest *contest = data;
    const TnPipeline *pipeline = contest->pipeline;
    const Entry *entry = entry_at(contest, entrant);
    gint64 began = g_get_monotonic_time();

    if (!tn_tree_swap_in(pipeline->tree,
                         entry->candidate != NULL ? entry->snapshot : pipeline->baseline_snapshot,
                         error))
        return false;
    if (!tn_workload_measure(pipeline->workload, cost, error)) {
        *cost = NAN;
        return entry->candidate != NULL ? reject(contest, entry->candidate, "output", error)
                                        : tn_error_prefix(error, "timing the baseline");
    }

    double seconds = (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
    contest->seconds_a_run += (seconds - contest->seconds_a_run) / 4;
    tn_step_progress(contest->timing, ++contest->runs, 0, TN_UNIT_ITEMS);
    return true;
}

static bool can_afford(unsigned measurements, void *data)
{
    const Contest *contest = data;

    return measurements * contest->seconds_a_run < tn_pipeline_seconds_left(contest->pipeline);
}

static bool add_methods(Contest *contest, Entry *entry, GError **error)
{
    entry->variant = tn_pipeline_variant(contest->pipeline, entry->candidate->name);
    for (size_t i = 0; i < TN_METHOD_COUNT; i++)
        if ((entry->methods & 1U << i)
            && !tn_methods[i]->add(contest->pipeline, entry->variant, &entry->candidate->reason,
                                   error)) {
            contest->unusable |= 1U << i;
            return false;
        }
    contest->made |= entry->methods;
    return true;
}

static void remark_on_retries(TnCandidate *candidate, const TnBuildResult *build)
{
    for (guint i = 0; i < build->steps->len && candidate->reason == NULL; i++) {
        const TnBuildStep *step = build->steps->pdata[i];
        g_autofree char *name =
            g_path_get_basename(step->source != NULL ? step->source : step->output);

        if (step->fallback != NULL)
            candidate->reason =
                g_strdup_printf("the compiler crashed on %s%s, and got through with %s", name,
                                build->retried > 1 ? " and others" : "", step->fallback);
    }
}

static bool build_entry(const Contest *contest, Entry *entry, GError **error)
{
    TnTree *tree = contest->pipeline->tree;
    g_autoptr(TnBuildResult) build = tn_tree_build(tree, entry->variant, error);

    if (build == NULL)
        return false;
    remark_on_retries(entry->candidate, build);
    entry->candidate->code_size = tn_linked_code_size(build);
    entry->digest = tn_linked_digest(build, error);
    entry->snapshot = entry->digest != NULL ? tn_tree_snapshot(tree, build, error) : NULL;
    return entry->snapshot != NULL;
}

static const Entry *find_twin(const Contest *contest, const Entry *entry)
{
    for (unsigned i = 1; i < contest->entries->len; i++)
        if (g_str_equal(entry_at(contest, i)->digest, entry->digest))
            return entry_at(contest, i);
    return NULL;
}

/* Builds and checks ENTRY and, if it passes, takes it into the race. */
static bool qualify(Contest *contest, Entry *entry, GError **error)
{
    TnPipeline *pipeline = contest->pipeline;
    TnCandidate *candidate = entry->candidate;

    if (!build_entry(contest, entry, error))
        return reject(contest, candidate, "build", error);
    if (entry->methods == 0 && find_twin(contest, entry) != NULL)
        return g_ptr_array_remove(pipeline->report->candidates, candidate);

    pipeline->workload->time_limit = pipeline->patience;
    bool checked = tn_workload_check(pipeline->workload, error);
    bool verified = checked && tn_reference_verify(pipeline->reference, error);
    pipeline->workload->time_limit = 0;
    if (!verified)
        return reject(contest, candidate, checked ? "output" : "check", error);

    unsigned entrant = tn_race_enter(contest->race);
    if ((entry->methods & ~TN_METHOD_LTO) == (TN_METHOD_PGO | TN_METHOD_TUNE))
        tn_race_favour(contest->race, entrant);
    g_array_append_val(contest->entries, *entry);
    *entry = (Entry){NULL};
    return true;
}

/* The first candidate may use the timing's share, so that a small budget still tries one. */
static bool check_time(const Contest *contest, unsigned methods, GError **error)
{
    TnPipeline *pipeline = contest->pipeline;
    double timing = 2 * TN_RACE_FEWEST_ROUNDS * contest->seconds_a_run;
    double needed = tn_candidate_seconds(pipeline, methods & ~contest->made)
        + (contest->entries->len > 1 ? MAX(timing, contest->timing_share) : timing);

    if (needed < tn_pipeline_seconds_left(pipeline))
        return true;
    pipeline->report->out_of_time = true;
    return tn_fail(error, "the budget leaves no time for it");
}

static bool try_methods(Contest *contest, unsigned methods, GError **error)
{
    g_autofree char *name = tn_methods_name(methods);
    g_auto(Entry) entry = {tn_fdo_report_add(contest->pipeline->report, name), methods};
    if (!check_time(contest, methods, error))
        return reject(contest, entry.candidate, NULL, error);
    if (!add_methods(contest, &entry, error))
        return reject(contest, entry.candidate,
                      g_error_matches(*error, TN_ERROR, TN_ERROR_NOT_FOUND) ? NULL : "build",
                      error);
    return qualify(contest, &entry, error);
}

/* An earlier winner runs too, so that a new run never replaces it with something slower. */
static bool try_previous(Contest *contest, GError **error)
{
    TnPipeline *pipeline = contest->pipeline;

    if (pipeline->previous == NULL)
        return true;

    g_auto(Entry) entry = {tn_fdo_report_add(pipeline->report, TN_PREVIOUS_WINNER), 0,
                           tn_variant_copy(pipeline->previous, pipeline->previous->name)};
    return check_time(contest, 0, error) ? qualify(contest, &entry, error)
                                         : reject(contest, entry.candidate, NULL, error);
}

static bool run_heats(Contest *contest, GError **error)
{
    if (contest->entries->len <= 2)
        return true;

    g_autoptr(TnStep) step =
        tn_step_begin(contest->pipeline->events, "heats", "Timing the candidates in turn");
    contest->timing = step;
    contest->runs = 0;
    return tn_race_heats(contest->race, error) && tn_step_done(step);
}

/* Sets *WINNER if FINALIST wins. */
static bool run_final(Contest *contest, unsigned finalist, unsigned *winner, GError **error)
{
    const TnCandidate *candidate = entry_at(contest, finalist)->candidate;
    bool won = false;

    if (candidate == NULL)
        return true;

    g_autoptr(TnStep) step = tn_step_begin(contest->pipeline->events, "final",
                                           "Timing %s against the baseline", candidate->name);
    contest->timing = step;
    contest->runs = 0;
    if (!tn_race_final(contest->race, finalist, &won, error))
        return false;
    if (won)
        *winner = finalist;
    contest->pipeline->report->out_of_time |= !can_afford(2, contest);
    return tn_step_done(step);
}

static bool find_winner(Contest *contest, unsigned *winner, GError **error)
{
    return run_heats(contest, error)
        && run_final(contest, tn_race_leader(contest->race), winner, error)
        && (*winner != TN_RACE_BASELINE
            || run_final(contest, tn_race_runner_up(contest->race), winner, error));
}

static bool try_combinations(Contest *contest, unsigned methods, GError **error)
{
    const TnPipeline *pipeline = contest->pipeline;
    bool has_understudy =
        pipeline->options->methods == NULL && pipeline->compilers[0]->family == TN_COMPILER_GCC;

    for (const unsigned *next = tn_combinations; *next != 0; next++) {
        if (has_understudy && (contest->unusable & TN_METHOD_PGO))
            methods |= TN_METHOD_GCDA;

        /* It may be the one that finds LTO unusable, and is then tried again without. */
        for (unsigned tried = 0, usable;
             (usable = tn_combination_within(*next, methods & ~contest->unusable)) != 0
             && usable != tried;
             tried = usable)
            if (!try_methods(contest, usable, error))
                return false;
    }
    return true;
}

static bool try_bolt(Contest *contest, GError **error)
{
    return run_heats(contest, error)
        && try_methods(contest,
                       entry_at(contest, tn_race_leader(contest->race))->methods | TN_METHOD_BOLT,
                       error);
}

bool tn_contest_run(TnPipeline *pipeline, unsigned methods, TnVariant **winner, GError **error)
{
    g_auto(Contest) contest = {
        .pipeline = pipeline,
        .entries = g_array_new(false, true, sizeof(Entry)),
        .timing_share = MIN(tn_timing_seconds(pipeline, tn_count_candidates(methods)),
                            0.4 * tn_pipeline_seconds_left(pipeline)),
        .seconds_a_run = pipeline->timed_seconds,
    };
    unsigned fastest = TN_RACE_BASELINE;

    contest.race = tn_race_new(&(TnRaceTrack){measure, can_afford, &contest}, g_random_int());
    g_array_set_clear_func(contest.entries, (GDestroyNotify)clear_entry);
    g_array_set_size(contest.entries, 1);
    if (!try_combinations(&contest, methods, error)
        || ((methods & TN_METHOD_BOLT) && !try_bolt(&contest, error))
        || !try_previous(&contest, error) || !find_winner(&contest, &fastest, error))
        return false;

    for (unsigned i = 1; i < contest.entries->len; i++)
        entry_at(&contest, i)->candidate->estimate = tn_race_estimate(contest.race, i);
    pipeline->report->winner = entry_at(&contest, fastest)->candidate;
    *winner = g_steal_pointer(&entry_at(&contest, fastest)->variant);
    return true;
}
