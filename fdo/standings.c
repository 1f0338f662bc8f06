#include "fdo/standings.h"

#include "fdo/judge/race.h"

/* A shorter recipe is worth this much. */
static const double allowance_of_simpler = 1.01;

/* Where its code happens to lie moves a program by as much as this. */
static const double gain_within_luck = 1.03;
static const double least_gain_of_a_control = 1.003;

static const double share_of_a_check = 0.15;
static const double least_speedup_of_a_leader = 0.998;

struct TnStandings {
    const TnContestSetup *setup;
    TnControlFunc find_control;
    void *data;
    TnStopwatch *watch;
    TnStopwatch *training_watch; /* NULL where the training is what is timed, or there is none */
    GPtrArray *champions;        /* the latest last */
    TnContender *leader;
    unsigned finals; /* against the baseline */
    bool lacked_time;
};

TnStandings *tn_standings_new(const TnContestSetup *setup, TnControlFunc find_control, void *data)
{
    const TnWorkload *workload = tn_reference_workload(setup->reference);
    TnStandings *standings = g_new(TnStandings, 1);

    *standings = (TnStandings){
        setup, find_control, data,
        tn_stopwatch_new(setup->reference, tn_timed_commands(workload), setup->events),
        .champions = g_ptr_array_new()};
    if (workload->first_timed > 0)
        standings->training_watch = tn_stopwatch_new(
            setup->reference, (TnCommands){0, workload->training_count}, setup->events);
    return standings;
}

void tn_standings_free(TnStandings *standings)
{
    g_clear_pointer(&standings->training_watch, tn_stopwatch_free);
    tn_stopwatch_free(standings->watch);
    g_ptr_array_unref(standings->champions);
    g_free(standings);
}

TnContender *tn_standings_champion(const TnStandings *standings)
{
    for (guint i = standings->champions->len; i-- > 0;)
        if (!((const TnContender *)standings->champions->pdata[i])->is_out)
            return standings->champions->pdata[i];
    return NULL;
}

TnContender *tn_standings_leader(const TnStandings *standings)
{
    TnContender *champion = tn_standings_champion(standings);

    if (champion != NULL && !champion->candidate->is_previous)
        return champion;
    return standings->leader != NULL && !standings->leader->is_out ? standings->leader : NULL;
}

TnStopwatch *tn_standings_watch(const TnStandings *standings)
{
    return standings->watch;
}

bool tn_standings_lacked_time(const TnStandings *standings)
{
    return standings->lacked_time;
}

void tn_standings_replace(TnStandings *standings, const TnContender *contender, TnContender *twin)
{
    guint index = 0;

    twin->row->estimate = contender->row->estimate;
    twin->had_final = contender->had_final;
    memcpy(twin->parts, contender->parts, sizeof twin->parts);
    if (g_ptr_array_find(standings->champions, contender, &index))
        standings->champions->pdata[index] = twin;
}

static TnEstimate over_baseline(const TnBout *bout, const TnContender *contender,
                                const TnContender *champion)
{
    TnEstimate estimate = tn_bout_estimate(bout, contender, champion);

    return champion != NULL ? tn_estimate_chain(champion->row->estimate, estimate) : estimate;
}

/* Brief heats of one contender against the champion. */
static bool screen(const TnStandings *standings, TnStopwatch *watch, TnContender *contender,
                   TnEstimate *estimate, GError **error)
{
    TnContender *champion = tn_standings_champion(standings);
    g_autoptr(TnBout) bout = tn_bout_new(
        standings->setup, (TnBoutRules){watch, champion, share_of_a_check, true}, error);

    if (bout == NULL)
        return false;
    tn_bout_enter(bout, contender, 1);
    if (!tn_bout_heats(bout, error))
        return false;
    *estimate = tn_bout_estimate(bout, contender, champion);
    return true;
}

/* A search may find what suits only the input that it is judged on. */
static bool check_other_input(const TnStandings *standings, TnContender *challenger, bool *holds,
                              GError **error)
{
    TnEstimate other = {0};

    if (standings->training_watch == NULL)
        return true;
    if (!screen(standings, standings->training_watch, challenger, &other, error))
        return false;
    *holds = other.rounds < 2 || other.high >= 1 || other.speedup * challenger->gain.speedup > 1;
    if (!*holds)
        tn_row_add_remark(challenger->row,
                          g_strdup(_("it loses more on the training than it gains here")));
    return true;
}

static bool check_placement(const TnStandings *standings, TnContender *challenger, bool *holds,
                            GError **error)
{
    TnContender *control = NULL;
    TnEstimate moved = {0};

    if (challenger->gain.speedup >= gain_within_luck)
        return true;
    if (!standings->find_control(challenger, &control, standings->data, error)
        || (control != NULL && !screen(standings, standings->watch, control, &moved, error)))
        return false;
    *holds = moved.rounds < 2 || moved.speedup >= least_gain_of_a_control;
    if (!*holds)
        tn_row_add_remark(challenger->row,
                          g_strdup(_("its gain was luck, and disappears when the code is moved")));
    return true;
}

static bool run_final(TnStandings *standings, TnBout *bout, TnContender *finalist, bool *won,
                      GError **error)
{
    TnContender *champion = tn_standings_champion(standings);

    if (finalist == NULL || finalist->had_final)
        return true;
    if (!tn_bout_final(bout, finalist, champion == NULL ? standings->finals++ : 0, won, error))
        return false;
    finalist->had_final = *won || !tn_bout_lacked_time(bout);
    finalist->row->estimate = over_baseline(bout, finalist, champion);
    standings->lacked_time |= tn_bout_lacked_time(bout) && champion == NULL;
    *won &= finalist->row->estimate.low > 1;
    return true;
}

static bool crown(TnStandings *standings, TnContender *challenger, GError **error)
{
    bool holds = true;

    if (challenger->candidate->role == TN_ROLE_STEP
        && (!check_other_input(standings, challenger, &holds, error)
            || (holds && !check_placement(standings, challenger, &holds, error))))
        return false;
    challenger->is_passed_over = !holds;
    if (holds)
        g_ptr_array_add(standings->champions, challenger);
    return true;
}

static void note_figures(const TnStandings *standings, const TnBout *bout,
                         const GPtrArray *challengers, const TnContender *champion)
{
    const TnContender *leader = tn_standings_leader(standings);

    for (guint i = 0; i < challengers->len; i++) {
        TnContender *challenger = challengers->pdata[i];

        challenger->gain = tn_bout_estimate(bout, challenger, leader);
        challenger->row->estimate = over_baseline(bout, challenger, champion);
    }
}

/* One that was not timed counts as no slower. */
static double speedup_of(const TnContender *contender)
{
    return contender->row->estimate.rounds > 0 ? contender->row->estimate.speedup : 1;
}

/* With no proof to go by, a step must be clearly ahead, or luck would pile up flags. */
static void choose_leader(TnStandings *standings, const GPtrArray *challengers)
{
    const TnContender *leader = tn_standings_leader(standings);
    double best = leader != NULL ? 1 : least_speedup_of_a_leader;

    if (leader != NULL && leader == tn_standings_champion(standings))
        return;
    for (guint i = 0; i < challengers->len; i++) {
        TnContender *challenger = challengers->pdata[i];
        double lead = leader != NULL ? challenger->gain.speedup : speedup_of(challenger);

        if (challenger->is_out || challenger->is_passed_over || challenger->candidate->is_previous
            || lead <= best
            || (challenger->candidate->role == TN_ROLE_STEP && !(challenger->gain.low > 1)))
            continue;
        standings->leader = challenger;
        best = lead;
    }
}

static bool has_entry(const GPtrArray *challengers)
{
    for (guint i = 0; i < challengers->len; i++)
        if (((const TnContender *)challengers->pdata[i])->candidate->role == TN_ROLE_ENTRY)
            return true;
    return false;
}

static void enter_all(const TnStandings *standings, TnBout *bout, const GPtrArray *challengers)
{
    const TnContender *champion = tn_standings_champion(standings);
    TnContender *leader = tn_standings_leader(standings);

    if (leader != NULL && leader != champion)
        tn_bout_enter(bout, leader, 1);
    for (guint i = 0; i < challengers->len; i++) {
        TnContender *challenger = challengers->pdata[i];
        bool is_simpler =
            challenger->candidate->role == TN_ROLE_SIMPLER && leader != NULL && leader == champion;

        tn_bout_enter(bout, challenger, is_simpler ? allowance_of_simpler : 1);
    }
}

bool tn_standings_challenge(TnStandings *standings, const GPtrArray *challengers, double share,
                            GError **error)
{
    const TnBoutRules rules = {standings->watch, tn_standings_champion(standings), share,
                               !has_entry(challengers)};
    g_autoptr(TnBout) bout = tn_bout_new(standings->setup, rules, error);
    bool won = false;

    if (bout == NULL)
        return false;
    enter_all(standings, bout, challengers);
    if (!tn_bout_heats(bout, error))
        return false;

    TnContender *finalist = tn_bout_leader(bout);
    if (!run_final(standings, bout, finalist, &won, error)
        || (!won && !rules.screens
            && !run_final(standings, bout, finalist = tn_bout_runner_up(bout), &won, error)))
        return false;
    note_figures(standings, bout, challengers, rules.holder);
    if (won && !crown(standings, finalist, error))
        return false;
    choose_leader(standings, challengers);
    return true;
}

/* A figure from a chain of finals has gathered their luck. */
static bool time_afresh(TnStandings *standings, TnBout *bout, TnContender *champion, GError **error)
{
    bool won = false;

    if (!tn_bout_final(bout, champion, 0, &won, error))
        return false;

    TnEstimate afresh = tn_bout_estimate(bout, champion, NULL);
    bool has_lost =
        champion->is_passed_over || (afresh.rounds >= TN_RACE_FEWEST_ROUNDS && afresh.speedup <= 1);
    if (won || has_lost)
        champion->row->estimate = afresh;
    if (has_lost)
        g_ptr_array_set_size(standings->champions, champion != standings->champions->pdata[0]);
    return true;
}

bool tn_standings_close(TnStandings *standings, GError **error)
{
    TnContender *champion = tn_standings_champion(standings);
    TnContender *last = champion ?: tn_standings_leader(standings);
    bool won = false;

    if (last == NULL
        || (champion != NULL ? champion == standings->champions->pdata[0]
                    && tn_estimate_is_precise(champion->row->estimate)
                             : last->had_final || speedup_of(last) <= 1))
        return true;

    g_autoptr(TnBout) bout =
        tn_bout_new(standings->setup, (TnBoutRules){standings->watch, .share = 1}, error);
    if (bout == NULL)
        return false;
    tn_bout_enter(bout, last, 1);
    if (champion != NULL)
        return time_afresh(standings, bout, champion, error);

    TnEstimate earlier = last->row->estimate;
    if (!run_final(standings, bout, last, &won, error))
        return false;
    if (won)
        g_ptr_array_add(standings->champions, last);
    else if (last->row->estimate.rounds < earlier.rounds)
        last->row->estimate = earlier;
    return true;
}
