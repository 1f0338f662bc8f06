/* Samples with no help from the kernel but ptrace: at each tick, one running thread is stopped. */
#include "agent/sampler/burst.h"
#include "agent/sampler/failure.h"
#include "agent/sampler/sampler.h"
#include "agent/sampler/threads.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    /* How many times longer the program runs undisturbed than a tick takes, and than looking for
     * new threads does. */
    double tick_rest;
    unsigned listing_rest;
} Setting;

static const Setting training = {1.25, 20};
/* A stop also costs the program some of its caches, which is what the rest of the 1% is for. */
static const Setting production = {300, 1500};

#define SHORTEST_BURST_REST (500 * TN_MICROSECOND)
#define SHORTEST_IP_REST (150 * TN_MICROSECOND)
#define SHORTEST_LISTING_REST TN_MILLISECOND

/* What it takes to stop a thread and to wake it, which our own clock does not see. */
#define STOP_LATENCY (60 * TN_MICROSECOND)
#define LONGEST_BACK_OFF 32

/* The most that one sample may weigh, for each running thread. */
#define HEAVIEST UINT64_C(16)

/* Ticks pass over a thread that has been idle for this long, until a listing finds it busy. */
#define IDLE_AFTER TN_SECOND

typedef struct {
    TnSampler base;
    TnTracer tracer;
    TnBurst *burst; /* NULL for instruction pointers alone */
    TnThreads threads;
    TnMapsTable maps;

    Setting setting;
    uint64_t next_listing;
    uint64_t stops;
    uint64_t time_in_stops;
    unsigned back_off;
} PtraceSampler;

static void list_threads(PtraceSampler *sampler)
{
    const TnSampledProgram *target = sampler->tracer.target;
    uint64_t began = tn_now();

    tn_threads_list(&sampler->threads, target->command != NULL ? getpid() : target->pid);
    for (size_t i = 0; i < sampler->threads.count; i++) {
        TnWatchedThread *thread = &sampler->threads.items[i];

        if (thread->busy_at == 0 || began - thread->busy_at >= IDLE_AFTER)
            tn_thread_look(thread, began);
    }
    tn_maps_prune(&sampler->maps, &sampler->threads);
    sampler->next_listing =
        began + SHORTEST_LISTING_REST + sampler->setting.listing_rest * (tn_now() - began);
}

/* Picks one of the running threads at random. `count` becomes how many there are. */
static TnWatchedThread *pick_thread(PtraceSampler *sampler, unsigned *count)
{
    uint64_t now = tn_now();
    TnWatchedThread *picked = NULL;
    const TnWatchedThread *looked_at_last = NULL;
    unsigned running = 0;

    for (size_t i = 0; i < sampler->threads.count; i++) {
        TnWatchedThread *thread = &sampler->threads.items[i];

        if (now - thread->busy_at >= IDLE_AFTER)
            continue;
        looked_at_last = thread;
        if (tn_thread_look(thread, now) && random() % ++running == 0)
            picked = thread;
    }
    *count = running;
    /* A stop restarts the timeout of some calls, so it must not find one that is well under way. */
    return picked == NULL || picked == looked_at_last || tn_thread_look(picked, now) ? picked
                                                                                     : NULL;
}

/* The mean over the whole run sets the pace: if each stop set the next rest, code that is quick to
 * follow would be sampled more often. */
static uint64_t mean_rest(const PtraceSampler *sampler)
{
    uint64_t stop = STOP_LATENCY + sampler->time_in_stops / (sampler->stops + 1);
    uint64_t rest = (uint64_t)((double)stop * sampler->setting.tick_rest);
    uint64_t shortest = sampler->burst != NULL ? SHORTEST_BURST_REST : SHORTEST_IP_REST;

    return rest > shortest ? rest : shortest;
}

/* A sample stands for the CPU time that its thread has had since the last, in mean rests. That is
 * many when threads take turns to be sampled, and may be none on a crowded machine. */
static uint64_t weigh(const PtraceSampler *sampler, TnWatchedThread *thread, unsigned running)
{
    uint64_t run_time = tn_thread_run_time(thread->tid);
    uint64_t unit = mean_rest(sampler);

    /* How long it ran before we first stopped it says little of where it is now. A time far behind
     * the account is another thread's, which has taken this id. */
    if (run_time == 0 || thread->accounted == 0 || thread->accounted > run_time + 4 * unit) {
        thread->accounted = run_time;
        return running;
    }

    uint64_t due = run_time + unit / 2;
    uint64_t weight = due > thread->accounted ? (due - thread->accounted) / unit : 0;

    thread->accounted += weight * unit;
    return weight < HEAVIEST * running ? weight : HEAVIEST * running;
}

static void take_sample(PtraceSampler *sampler, TnTally *tally, TnWatchedThread *thread,
                        const TnRegisters *registers, uint64_t weight)
{
    uint64_t pc = tn_registers_pc(registers);
    TnMaps *maps = tn_maps_current(&sampler->maps, &tally->binaries, thread, pc);
    const TnJump *jumps = NULL;
    size_t count = 0;

    if (sampler->burst != NULL)
        count = tn_burst_follow(sampler->burst, &sampler->tracer, thread->tid, registers,
                                maps->vdso, &jumps);
    else
        tn_tracer_release(&sampler->tracer, thread->tid);
    tn_tally_sample(tally, maps, pc, weight);
    if (!tn_tally_jumps(tally, maps, jumps, count, weight))
        maps->read_at = 0;
}

static void tick(PtraceSampler *sampler, TnTally *tally)
{
    TnRegisters registers;
    unsigned running;
    TnWatchedThread *thread = pick_thread(sampler, &running);

    if (thread == NULL)
        return;
    tn_tracer_watch_siblings(&sampler->tracer, thread);
    if (!tn_tracer_stop(&sampler->tracer, thread->tid, &registers))
        return;

    uint64_t began = tn_now();
    uint64_t weight = weigh(sampler, thread, running);

    /* Time in the kernel says nothing of how often the code after the call runs. */
    if (weight == 0 || tn_registers_in_syscall(thread->tid, &registers))
        tn_tracer_release(&sampler->tracer, thread->tid);
    else
        take_sample(sampler, tally, thread, &registers, weight);
    /* A thread that is stopped each time that it gets its turn would never run. */
    sampler->back_off = weight > 0 ? 1 : sampler->back_off + (sampler->back_off < LONGEST_BACK_OFF);
    sampler->stops++;
    sampler->time_in_stops += tn_now() - began;
}

/* Chance keeps ticks out of step with the program's loops. */
static uint64_t next_rest(const PtraceSampler *sampler)
{
    return (uint64_t)((double)(mean_rest(sampler) * sampler->back_off) * (0.75 + drand48() / 2));
}

static void run(TnSampler *base, TnTally *tally)
{
    PtraceSampler *sampler = (PtraceSampler *)base;

    while (!tn_target_finished(sampler->tracer.target)) {
        if (tn_now() >= sampler->next_listing)
            list_threads(sampler);
        tick(sampler, tally);
        tn_tracer_sleep(&sampler->tracer, tn_now() + next_rest(sampler));
    }
}

static void free_sampler(TnSampler *base)
{
    PtraceSampler *sampler = (PtraceSampler *)base;

    tn_tracer_close(&sampler->tracer);
    tn_burst_free(sampler->burst);
    tn_maps_table_clear(&sampler->maps);
    free(sampler->threads.items);
    free(sampler);
}

TnSampler *tn_ptrace_sampler_open(TnSampledProgram *target, const TnSampling *sampling)
{
    PtraceSampler *sampler = tn_allocate(1, sizeof *sampler);

    sampler->base = (TnSampler){"timer", run, free_sampler};
    sampler->setting = sampling->production ? production : training;
    sampler->back_off = 1;
    if (tn_tracer_open(&sampler->tracer, target)
        && (!sampling->branches || (sampler->burst = tn_burst_new()) != NULL))
        return &sampler->base;
    free_sampler(&sampler->base);
    return NULL;
}
