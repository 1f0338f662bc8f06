/* Races on simulated machines, whose true speeds are known. */
#include "fdo/judge/race.h"

#include <math.h>

enum {
    RACES = 1000,
};

typedef struct {
    const double *speedups; /* by entrant */
    unsigned entrants;
    double noise;
    unsigned most_runs;
    unsigned failing; /* an entrant that fails, if not 0 */
    unsigned favourite;
    unsigned flattered; /* an entrant that is a fifth faster in its first runs, if not 0 */
    bool is_steady;
    GRand *random;
    double drift;
    unsigned runs, runs_of[8];
} Machine;

typedef struct {
    unsigned wins[8], covered, runs_of[8];
    double mean_figure; /* of the finalists */
} Tally;

static double normal(GRand *random)
{
    double radius = sqrt(-2 * log(1 - g_rand_double(random)));

    return radius * cos(2 * G_PI * g_rand_double(random));
}

/* Its speed wanders, and one run in ten is disturbed badly. */
static void run(Machine *machine, unsigned entrant, double *cost)
{
    double spike = g_rand_double(machine->random) < 0.1 ? g_rand_double(machine->random) : 0;

    machine->drift += normal(machine->random) * machine->noise / 3;
    *cost = exp(machine->drift + normal(machine->random) * machine->noise + spike)
        / machine->speedups[entrant];
    machine->runs++;
    if (entrant == machine->flattered && entrant != 0 && machine->runs_of[entrant] < 8)
        *cost /= 1.2;
    if (++machine->runs_of[entrant] > 6 && entrant == machine->failing && entrant != 0)
        *cost = NAN;
}

static bool measure(const unsigned *entrants, unsigned count, double *costs, void *machine,
                    GError **error)
{
    for (unsigned i = 0; i < count; i++)
        run(machine, entrants[i], &costs[i]);
    return true;
}

static bool can_afford(unsigned measurements, void *data)
{
    const Machine *machine = data;

    return machine->runs + measurements <= machine->most_runs;
}

static Tally simulate(Machine model)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    Tally tally = {{0}};

    for (unsigned seed = 0; seed < RACES; seed++) {
        Machine machine = model;
        g_autoptr(TnRace) race =
            tn_race_new(&(TnRaceTrack){measure, can_afford, &machine, model.is_steady});
        bool won = false;

        machine.random = random;
        while (tn_race_enter(race) < model.entrants - 1)
            continue;
        tn_race_favour(race, model.favourite);
        g_assert_true(tn_race_heats(race, NULL));

        unsigned finalist = tn_race_leader(race);
        unsigned last = finalist;
        g_assert_true(tn_race_final(race, finalist, 0, &won, NULL));
        if (!won && (last = tn_race_runner_up(race)) != TN_RACE_BASELINE)
            g_assert_true(tn_race_final(race, last, 1, &won, NULL));
        g_assert_cmpuint(machine.runs, <=, model.most_runs);

        TnEstimate estimate = tn_race_estimate(race, finalist);
        tally.wins[won ? last : TN_RACE_BASELINE]++;
        tally.covered +=
            estimate.low <= model.speedups[finalist] && model.speedups[finalist] <= estimate.high;
        tally.mean_figure += estimate.speedup / RACES;
        for (unsigned i = 0; i < model.entrants; i++)
            tally.runs_of[i] += machine.runs_of[i];
    }
    return tally;
}

static void student_t_matches_the_tables(void)
{
    g_assert_cmpfloat_with_epsilon(tn_student_t(0.95, 1), 12.706, 0.001);
    g_assert_cmpfloat_with_epsilon(tn_student_t(0.95, 2), 4.303, 0.001);
    g_assert_cmpfloat_with_epsilon(tn_student_t(0.95, 9), 2.262, 0.001);
    g_assert_cmpfloat_with_epsilon(tn_student_t(0.99, 30), 2.750, 0.001);
}

static void identical_builds_win_at_most_one_race_in_twenty(void)
{
    static const double same[] = {1, 1, 1, 1, 1, 1, 1};
    static const unsigned budgets[] = {7, 12, 30, 100, 10000};

    for (size_t i = 0; i < G_N_ELEMENTS(budgets); i++) {
        Tally one = simulate((Machine){same, 2, 0.03, budgets[i]});
        Tally six = simulate((Machine){same, 7, 0.03, budgets[i], .is_steady = i % 2});

        g_test_message("%u runs: %u and %u false wins", budgets[i], RACES - one.wins[0],
                       RACES - six.wins[0]);
        g_assert_cmpuint(one.wins[TN_RACE_BASELINE], >=, RACES * 95 / 100);
        g_assert_cmpuint(six.wins[TN_RACE_BASELINE], >=, RACES * 95 / 100);
    }
}

static void any_number_of_finals_together_risk_one_false_win_in_twenty(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    unsigned false_wins = 0;

    for (unsigned run = 0; run < RACES; run++) {
        bool won = false;

        for (unsigned earlier = 0; earlier < 12 && !won; earlier++) {
            Machine machine = {(double[]){1, 1}, 2, 0.01, 10000, .random = random};
            g_autoptr(TnRace) race =
                tn_race_new(&(TnRaceTrack){measure, can_afford, &machine, true});

            g_assert_true(tn_race_final(race, tn_race_enter(race), earlier, &won, NULL));
        }
        false_wins += won;
    }
    g_assert_cmpuint(false_wins, <=, RACES / 20);
}

static void the_fastest_wins_and_a_clear_loser_is_dropped_early(void)
{
    Tally tally = simulate((Machine){(double[]){1, 1.03, 1.08, 0.8, 1.04}, 5, 0.02, 10000});

    g_assert_cmpuint(tally.wins[2], >=, RACES * 95 / 100);
    g_assert_cmpuint(tally.runs_of[3], <, RACES * 8);
}

static void the_best_of_many_gets_its_true_figure(void)
{
    Tally tally =
        simulate((Machine){(double[]){1, 1.05, 1.05, 1.05, 1.05, 1.05, 1.05}, 7, 0.05, 10000});

    g_assert_cmpfloat_with_epsilon(tally.mean_figure, 1.05, 0.003);
    g_assert_cmpuint(tally.covered, >=, RACES * 94 / 100);
}

static void a_favourite_withstands_luck_but_not_merit(void)
{
    Machine noisy = {(double[]){1, 1.08, 1.08, 1.12, 1.08, 1.08}, 6, 0.1, 10000};
    Tally open = simulate(noisy);

    noisy.favourite = 3;
    g_assert_cmpuint(simulate(noisy).wins[3], >, open.wins[3] + RACES / 10);

    Tally upset = simulate((Machine){(double[]){1, 1.04, 1.08}, 3, 0.02, 10000, .favourite = 1});
    g_assert_cmpuint(upset.wins[2], >=, RACES * 95 / 100);
}

static void the_runner_up_wins_when_the_leader_was_only_lucky(void)
{
    Tally tally = simulate((Machine){(double[]){1, 1, 1.1}, 3, 0.01, 10000, .flattered = 1});

    g_assert_cmpuint(tally.wins[2], >=, RACES * 70 / 100);
}

static void an_entrant_that_fails_while_timed_never_wins(void)
{
    Tally tally = simulate((Machine){(double[]){1, 1.5}, 2, 0.01, 10000, .failing = 1});

    g_assert_cmpuint(tally.wins[1], ==, 0);
    tally = simulate((Machine){(double[]){1, 1.5, 1.5}, 3, 0.01, 10000, .failing = 1});
    g_assert_cmpuint(tally.wins[1], ==, 0);
}

#define ADD(test) g_test_add_func("/race/" #test, test)

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD(student_t_matches_the_tables);
    ADD(identical_builds_win_at_most_one_race_in_twenty);
    ADD(any_number_of_finals_together_risk_one_false_win_in_twenty);
    ADD(the_fastest_wins_and_a_clear_loser_is_dropped_early);
    ADD(the_best_of_many_gets_its_true_figure);
    ADD(a_favourite_withstands_luck_but_not_merit);
    ADD(the_runner_up_wins_when_the_leader_was_only_lucky);
    ADD(an_entrant_that_fails_while_timed_never_wins);
    return g_test_run();
}
