#include "fdo/judge/race.h"

#include <math.h>

enum {
    LOOKS = 6,
};

/* Numbers of rounds. */
typedef struct {
    unsigned before_a_drop, of_screening, most_of_heats;
    unsigned looks[LOOKS]; /* after which the final looks at its interval */
} Pace;

static const Pace noisy = {5, 8, 24, {8, 14, 22, 34, 50, 75}};
static const Pace steady = {4, 4, 8, {4, 8, 12, 18, 26, 40}};

/* Each look is another chance of a false win, so each uses Pocock's stricter level, which keeps six
 * together at 95%. */
static const double risk_of_a_look = 0.014;

/* On a noisy machine, the best figure of many is more often luck than merit. */
static const double confidence_of_an_upset = 0.8;

/* A difference of less than this is not worth the time it takes to find. */
static const double negligible = 1.005;

typedef struct {
    GArray *costs; /* logarithms, by round; NAN where it did not run */
    bool out, failed, finalist;
    unsigned first_final_round;
    double confidence; /* of its final */
} RaceEntrant;

struct TnRace {
    TnRaceTrack track;
    const Pace *pace;
    GArray *entrants;
    unsigned rounds;
    unsigned favourite;
};

static RaceEntrant *entrant_at(const TnRace *race, unsigned number)
{
    return &g_array_index(race->entrants, RaceEntrant, number);
}

static void clear_entrant(void *entrant)
{
    g_array_unref(((RaceEntrant *)entrant)->costs);
}

TnRace *tn_race_new(const TnRaceTrack *track)
{
    TnRace *race = g_new(TnRace, 1);

    *race = (TnRace){*track, track->is_steady ? &steady : &noisy,
                     g_array_new(false, false, sizeof(RaceEntrant))};
    g_array_set_clear_func(race->entrants, clear_entrant);
    tn_race_enter(race);
    return race;
}

void tn_race_free(TnRace *race)
{
    g_array_unref(race->entrants);
    g_free(race);
}

unsigned tn_race_enter(TnRace *race)
{
    RaceEntrant entrant = {g_array_new(false, false, sizeof(double))};

    g_assert(race->rounds == 0);
    g_array_append_val(race->entrants, entrant);
    return race->entrants->len - 1;
}

void tn_race_favour(TnRace *race, unsigned entrant)
{
    race->favourite = entrant;
}

static unsigned count_running(const TnRace *race)
{
    unsigned count = 0;

    for (unsigned i = 0; i < race->entrants->len; i++)
        count += !entrant_at(race, i)->out;
    return entrant_at(race, TN_RACE_BASELINE)->out ? 0 : count;
}

static bool run_round(TnRace *race, GError **error)
{
    g_autofree unsigned *running = g_new0(unsigned, race->entrants->len);
    g_autofree double *costs = g_new0(double, race->entrants->len);
    unsigned count = 0;

    for (unsigned i = 0; i < race->entrants->len; i++)
        if (!entrant_at(race, i)->out)
            running[count++] = i;
    if (!race->track.measure(running, count, costs, race->track.data, error))
        return false;
    for (unsigned i = 0, next = 0; i < race->entrants->len; i++) {
        RaceEntrant *entrant = entrant_at(race, i);
        double cost = entrant->out ? NAN : log(costs[next++]);

        entrant->failed |= !entrant->out && isnan(cost);
        entrant->out = isnan(cost);
        g_array_append_val(entrant->costs, cost);
    }
    race->rounds++;
    return true;
}

/* How much faster ONE is than OTHER, in the rounds from FIRST on that both ran. */
static TnEstimate compare(const TnRace *race, unsigned one, unsigned other, unsigned first,
                          double confidence)
{
    g_autofree double *ratios = g_new(double, race->rounds + 1);
    size_t count = 0;

    for (unsigned round = first; round < race->rounds; round++) {
        ratios[count] = g_array_index(entrant_at(race, other)->costs, double, round)
            - g_array_index(entrant_at(race, one)->costs, double, round);
        count += !isnan(ratios[count]);
    }
    return tn_estimate(ratios, count, confidence);
}

unsigned tn_race_leader(const TnRace *race)
{
    unsigned leader = TN_RACE_BASELINE;

    for (unsigned i = 1; i < race->entrants->len; i++)
        if (!entrant_at(race, i)->out
            && (leader == TN_RACE_BASELINE || compare(race, i, leader, 0, 0.5).speedup > 1))
            leader = i;

    bool has_favourite =
        race->favourite != TN_RACE_BASELINE && !entrant_at(race, race->favourite)->out;
    if (has_favourite
        && !(compare(race, leader, race->favourite, 0, confidence_of_an_upset).low > 1))
        return race->favourite;
    return leader;
}

static bool is_beaten(const TnRace *race, unsigned one, unsigned other, double confidence)
{
    TnEstimate estimate = compare(race, one, other, 0, confidence);

    return estimate.rounds >= race->pace->before_a_drop && estimate.high < negligible;
}

static void drop_losers(TnRace *race)
{
    unsigned leader = tn_race_leader(race);

    for (unsigned i = 1; i < race->entrants->len; i++)
        if (is_beaten(race, i, TN_RACE_BASELINE, 0.99)
            || (i != leader && is_beaten(race, i, leader, 0.9)))
            entrant_at(race, i)->out = true;
}

bool tn_race_heats(TnRace *race, GError **error)
{
    const Pace *pace = race->pace;
    unsigned most = race->track.screens ? pace->of_screening : pace->most_of_heats;

    for (unsigned round = 0; round < most && count_running(race) > (race->track.screens ? 1 : 2);
         round++) {
        unsigned final_rounds =
            round < TN_RACE_FEWEST_ROUNDS ? TN_RACE_FEWEST_ROUNDS : pace->looks[2];

        if (!race->track.can_afford(count_running(race) + 2 * final_rounds, race->track.data))
            break;
        if (!run_round(race, error))
            return false;
        drop_losers(race);
    }
    return true;
}

static bool is_a_win(TnEstimate estimate)
{
    return estimate.low > 1 && estimate.speedup >= negligible;
}

static bool is_decided(const TnRace *race, TnEstimate estimate)
{
    return estimate.high < negligible
        || (is_a_win(estimate) && (race->track.is_hasty || tn_estimate_is_precise(estimate)));
}

static unsigned final_rounds_of(const TnRace *race, unsigned finalist)
{
    return race->rounds - entrant_at(race, finalist)->first_final_round;
}

static bool run_final_rounds(TnRace *race, unsigned finalist, GError **error)
{
    for (size_t look = 0; look < LOOKS; look++) {
        while (final_rounds_of(race, finalist) < race->pace->looks[look]) {
            if (count_running(race) < 2 || !race->track.can_afford(2, race->track.data))
                return true;
            if (!run_round(race, error))
                return false;
            entrant_at(race, finalist)->finalist = true;
        }
        if (is_decided(race, tn_race_estimate(race, finalist)))
            break;
    }
    return true;
}

bool tn_race_final(TnRace *race, unsigned finalist, unsigned earlier, bool *won, GError **error)
{
    entrant_at(race, finalist)->confidence = 1 - ldexp(risk_of_a_look, -(int)earlier);
    entrant_at(race, finalist)->first_final_round = race->rounds;
    for (unsigned i = 1; i < race->entrants->len; i++)
        entrant_at(race, i)->out = i != finalist;
    if (!run_final_rounds(race, finalist, error))
        return false;
    *won = count_running(race) == 2 && is_a_win(tn_race_estimate(race, finalist))
        && final_rounds_of(race, finalist) >= TN_RACE_FEWEST_ROUNDS;
    return true;
}

unsigned tn_race_runner_up(const TnRace *race)
{
    unsigned best = TN_RACE_BASELINE;
    double highest = 1;

    if (!race->track.can_afford(2 * race->pace->looks[0], race->track.data))
        return best;
    for (unsigned i = 1; i < race->entrants->len; i++) {
        TnEstimate estimate = tn_race_estimate(race, i);

        if (!entrant_at(race, i)->failed && !entrant_at(race, i)->finalist
            && estimate.low > highest) {
            best = i;
            highest = estimate.low;
        }
    }
    return best;
}

TnEstimate tn_race_estimate(const TnRace *race, unsigned entrant)
{
    const RaceEntrant *runner = entrant_at(race, entrant);

    if (runner->finalist)
        return compare(race, entrant, TN_RACE_BASELINE, runner->first_final_round,
                       runner->confidence);
    return tn_race_compare(race, entrant, TN_RACE_BASELINE);
}

TnEstimate tn_race_compare(const TnRace *race, unsigned entrant, unsigned other)
{
    return compare(race, entrant, other, 0, 0.95);
}
