#include "fdo/judge/sharing.h"

#include "base/file.h"
#include "base/memory.h"

enum {
    ATTEMPTS = 3,
    SECONDS_OF_A_LONG_RUN = 5,
};

/* Of its time, the share in which a command that never waits has a core. */
static const double least_busy = 0.9, most_busy_on_one_core = 1.1;

/* A program that watches the clock does half its work in company, or less. */
static const double least_work_in_company = 0.7, most_work_in_company = 1.5;

static const double shortest_run_to_compare = 0.05;

/* These rest on one measurement, which a noisy machine may have spoilt. */
static const char waits[] = N_("the commands spend time waiting");
static const char other_work[] =
    N_("the commands do a different amount of work when several run at once");

typedef struct {
    TnReference *reference;
    const TnWorkload *workload;
    TnCommands commands;
    unsigned most;
    TnAccesses *accesses;
    TnUsage usage;
    double seconds;
} Observed;

static const char *find_obstacle_in_setting(const Observed *seen)
{
    const TnFdoOptions *options = seen->workload->options;

    if (g_strcmp0(options->timing, "whole") == 0)
        return N_("--timing says so");
    if (options->metric != NULL)
        return N_("the program times itself");
    if (options->serve != NULL)
        return N_("two servers can't listen at the same address");
    if (options->prepare != NULL)
        return N_("--prepare resets what all runs share");
    if (tn_lab_places(seen->workload->lab) < 2)
        return N_("there is only one workspace");
    return seen->accesses == NULL ? N_("what the commands do can't be traced") : NULL;
}

/* On a busy machine, a command that never waits still loses its core, each time for a few of the
 * scheduler's slices at most. */
static bool never_waits(const Observed *seen)
{
    const double seconds_a_preemption = 0.01;
    double idle = least_busy * seen->seconds - seen->usage.cpu_seconds;

    return idle <= 0
        || (!tn_accesses_show(seen->accesses, HABIT_WAIT)
            && idle < seconds_a_preemption * seen->usage.preemptions);
}

static const char *find_obstacle_in_habits(const Observed *seen)
{
    if (seen->accesses->has_unseen || tn_accesses_show(seen->accesses, HABIT_ADDRESS))
        return N_("the commands use sockets or shared memory");
    if (tn_accesses_show(seen->accesses, HABIT_TIMER))
        return N_("the commands set timers");
    return never_waits(seen) ? NULL : waits;
}

/* Java's library takes up a call that a signal has cut short. A device's reads are cut short too.
 */
static bool can_be_stopped(const Observed *seen)
{
    static const char *const devices[] = {"/dev/zero", "/dev/random", "/dev/urandom"};
    bool is_java = tn_accesses_find(seen->accesses, "/libjvm.so", "r") != NULL;

    for (size_t i = 0; !is_java && i < G_N_ELEMENTS(devices); i++)
        if (tn_accesses_have(seen->accesses, devices[i], "r"))
            return false;
    return !tn_accesses_show(seen->accesses, HABIT_NOTICES_STOP)
        && (is_java || !tn_accesses_show(seen->accesses, HABIT_STREAM));
}

static TnTimingWay choose_by_habits(const Observed *seen)
{
    const char *why = find_obstacle_in_setting(seen) ?: find_obstacle_in_habits(seen);
    double by_memory = (double)tn_available_memory() / 2 / MAX(seen->usage.memory, 1);
    unsigned most = seen->seconds > SECONDS_OF_A_LONG_RUN ? 2 : seen->most;
    unsigned room = (unsigned)MIN(tn_lab_places(seen->workload->lab), by_memory);
    unsigned width = MIN(most, room);

    if (why != NULL || width < 2)
        return (TnTimingWay){.why = why ?: N_("two runs would not fit in memory")};
    if (!tn_accesses_show(seen->accesses, HABIT_THREAD)
        && seen->usage.cpu_seconds <= most_busy_on_one_core * seen->seconds)
        return (TnTimingWay){TN_SHARING_CORE, width, room};
    return can_be_stopped(seen)
        ? (TnTimingWay){TN_SHARING_TURNS, width, width}
        : (TnTimingWay){.why = N_("the commands run in parallel, and would notice being stopped")};
}

static bool is_shared_write(const Observed *seen, const TnAccesses *accesses, const char *path)
{
    return tn_accesses_have(accesses, path, "w") && !tn_lab_holds(seen->workload->lab, path)
        && !g_str_equal(path, "/dev/null") && !g_str_equal(path, "/dev/tty")
        && !g_file_test(path, G_FILE_TEST_IS_DIR);
}

/* Whether a file outside the workspace is written by the first run, and by OTHER too. */
static bool writes_outside(const Observed *seen, const TnAccesses *other)
{
    GHashTableIter each;
    void *path;

    for (g_hash_table_iter_init(&each, seen->accesses->paths);
         g_hash_table_iter_next(&each, &path, NULL);)
        if (is_shared_write(seen, other, path) && is_shared_write(seen, seen->accesses, path))
            return true;
    return false;
}

/* A temporary file has another name in each run, so it takes a second trace to tell. */
static const char *check_files(const Observed *seen, GError **error)
{
    g_auto(TnPass) pass = {0};

    if (!writes_outside(seen, seen->accesses))
        return NULL;

    g_autoptr(TnAccesses) again =
        tn_reference_run(seen->reference, seen->commands, TN_TRACE_ALL, &pass, error)
        ? tn_pass_accesses(&pass, seen->commands)
        : NULL;
    return again == NULL || writes_outside(seen, again)
        ? N_("the commands write a file outside the project")
        : NULL;
}

static const char *check_copies(const Observed *seen, const TnPass *passes, TnTimingWay way,
                                GError **error)
{
    double alone = way.sharing == TN_SHARING_CORE ? seen->usage.cpu_seconds : seen->seconds;
    double work = 0, seconds = 0;

    for (unsigned i = 0; i < way.width; i++) {
        if (passes[i].failure != NULL || !tn_reference_judge(seen->reference, &passes[i], error))
            return N_("the results change when several run at once");
        tn_pass_usage(&passes[i], seen->commands, &seconds);
        work += seconds / way.width / alone;
    }
    return alone > shortest_run_to_compare
            && (work < least_work_in_company || work > most_work_in_company)
        ? other_work
        : NULL;
}

static const char *try_copies(const Observed *seen, TnTimingWay way, GError **error)
{
    const TnTrial *copies[TN_LAB_MOST_PLACES];
    TnPass passes[TN_LAB_MOST_PLACES] = {0};

    for (unsigned i = 0; i < way.width; i++)
        copies[i] = tn_reference_baseline(seen->reference);

    const char *why =
        tn_passes_run_together(seen->workload, copies,
                               (TnCompany){way.sharing, way.width, way.width}, seen->commands,
                               tn_reference_behaviour(seen->reference)->time_limit, passes, error)
        ? check_copies(seen, passes, way, error)
        : NULL;
    for (unsigned i = 0; i < way.width; i++)
        tn_pass_clear(&passes[i]);
    return why;
}

static bool is_doubtful(const Observed *seen, const char *why)
{
    return why == other_work || (why == waits && seen->usage.cpu_seconds > seen->seconds / 2);
}

static bool observe_again(Observed *seen, GError **error)
{
    g_auto(TnPass) pass = {0};

    if (!tn_reference_run(seen->reference, seen->commands, TN_TRACE_IF_NEEDED, &pass, error))
        return false;
    seen->usage = tn_pass_usage(&pass, seen->commands, &seen->seconds);
    return true;
}

bool tn_sharing_choose(TnReference *reference, TnCommands commands, unsigned most, TnTimingWay *way,
                       GError **error)
{
    const TnBehaviour *behaviour = tn_reference_behaviour(reference);
    g_autoptr(TnAccesses) accesses = tn_pass_accesses(&behaviour->traced, commands);
    Observed seen = {reference, tn_reference_workload(reference), commands, most, accesses};
    const char *why = NULL;
    int attempts = 0;

    seen.usage = tn_pass_usage(&behaviour->plain, commands, &seen.seconds);
    do {
        *way = choose_by_habits(&seen);
        why = way->why ?: check_files(&seen, error) ?: try_copies(&seen, *way, error);
    } while (is_doubtful(&seen, why) && ++attempts < ATTEMPTS && observe_again(&seen, error));
    if (why != NULL)
        *way = (TnTimingWay){.why = why};
    if (!tn_lab_is_broken(seen.workload->lab))
        g_clear_error(error);
    return *error == NULL;
}
