#include "agent/stacks/sampler.h"

#include "agent/sampler/failure.h"
#include "agent/sampler/tracer.h"
#include "agent/stacks/capture.h"
#include "agent/stacks/syscall_names.h"
#include "agent/stacks/ticks.h"
#include "agent/stacks/track.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Threads are listed when the kernel has given out a new id, and also this often. */
#define LISTING_INTERVAL (250 * TN_MILLISECOND)

typedef struct {
    TnSampler base;
    TnSampling sampling;
    TnTracer tracer;
    TnTally *tally;
    TnThreads threads;
    TnTrack **tracks;
    size_t track_count;
    TnStackCapture capture;
    TnTicks ticks;
    uint64_t last_tick, this_tick; /* since 1970 */

    int load_file; /* /proc/loadavg, which ends with the last id given out */
    long last_id;
    uint64_t listed_at;
} StackSampler;

static void list_threads(StackSampler *sampler)
{
    const TnSampledProgram *target = sampler->tracer.target;
    char load[128] = "";
    const char *last =
        pread(sampler->load_file, load, sizeof load - 1, 0) > 0 ? strrchr(load, ' ') : NULL;
    long id = last != NULL ? strtol(last, NULL, 10) : 0;

    if (id != 0 && id == sampler->last_id && tn_now() - sampler->listed_at < LISTING_INTERVAL)
        return;
    sampler->last_id = id;
    sampler->listed_at = tn_now();
    tn_threads_list(&sampler->threads, target->command != NULL ? getpid() : target->pid);
    tn_maps_prune(&sampler->capture.maps, &sampler->threads);
}

static TnTrack *track_of(StackSampler *sampler, TnWatchedThread *thread)
{
    if (thread->track == NULL) {
        thread->track = tn_track_new(thread->tid);
        sampler->tracks = tn_make_room(sampler->tracks, sampler->track_count, sizeof(TnTrack *));
        sampler->tracks[sampler->track_count++] = thread->track;
    }
    return thread->track;
}

static void drop_unseen_tracks(StackSampler *sampler)
{
    for (size_t i = sampler->track_count; i-- > 0;) {
        if (sampler->tracks[i]->seen_at != sampler->this_tick) {
            tn_track_free(sampler->tracks[i]);
            sampler->tracks[i] = sampler->tracks[--sampler->track_count];
        }
    }
}

static void count(StackSampler *sampler, const TnWatchedThread *thread, uint32_t frame)
{
    TnTrack *track = thread->track;
    bool wall = sampler->sampling.wall;
    double time =
        (double)(sampler->this_tick - track->due_from) * (wall ? 1 : tn_track_share_on_cpu(track));

    if (track->calls == NULL)
        track->calls = tn_calls_add_thread(
            &sampler->capture.calls,
            (TnRecordedThread){sampler->sampling.rank, (uint32_t)thread->pid, (uint32_t)thread->tid,
                               TN_THREAD_TIMED | (wall ? TN_THREAD_WALL : 0)});
    memcpy(track->calls->name, thread->name, sizeof thread->name);
    tn_calls_count(&sampler->capture.calls, track->calls, frame, track->due_from,
                   sampler->this_tick, (uint64_t)(time / TN_MICROSECOND));
    track->due_from = 0;
    track->frame = frame;
}

static const char *kernel_work(const TnTrack *track, pid_t tid, const TnRegisters *registers)
{
    TnSyscall call;

    if (tn_registers_in_syscall(tid, registers)) {
        tn_registers_syscall(tid, registers, &call);
        return tn_syscall_name(call.number);
    }
    return track->has_faulted && tn_machine.has_faulted(registers) ? TN_LABEL_PAGE_FAULT : NULL;
}

static void take_sample(pid_t tid, const TnRegisters *registers, void *data)
{
    StackSampler *sampler = data;
    TnStackCapture *capture = &sampler->capture;
    const TnWatchedThread *thread = tn_threads_find(&sampler->threads, tid);
    TnTrack *track = thread != NULL ? thread->track : NULL;
    TnFrameState state;

    if (track == NULL || track->due_from == 0)
        return;
    tn_machine.load(registers, &state);

    uint32_t frame = tn_capture(capture, thread, &state);
    const char *work = kernel_work(track, tid, registers);
    if (work != NULL) {
        frame = tn_calls_named(&capture->calls, frame, TN_LIBRARY_KERNEL, work);
        sampler->tally->header.samples++;
    } else {
        tn_tally_sample(sampler->tally, capture->unwinder.maps, state.pc, 1);
    }
    track->was_waiting = false;
    count(sampler, thread, frame);
}

static bool sample_waiting(StackSampler *sampler, const TnWatchedThread *thread, TnTrack *track)
{
    uint32_t frame = track->is_unmoved && track->was_waiting
        ? track->frame
        : tn_capture_waiting(&sampler->capture, thread);

    track->was_waiting = frame != TN_NO_FRAME;
    if (frame == TN_NO_FRAME)
        return false;
    sampler->tally->header.samples++;
    count(sampler, thread, frame);
    return true;
}

static void sample_running(StackSampler *sampler, const TnWatchedThread *thread, TnTrack *track)
{
    tn_tracer_watch_siblings(&sampler->tracer, thread);
    if (tn_tracer_ask(&sampler->tracer, thread))
        return;
    if (!tn_tracer_is_transferring(&sampler->tracer, thread->tid) || track->frame == TN_NO_FRAME) {
        track->due_from = 0;
        return;
    }
    /* It is still in the call that the last sample found. */
    sampler->tally->header.samples++;
    count(sampler, thread, track->frame);
}

static void look_at(StackSampler *sampler, TnWatchedThread *thread)
{
    TnTrack *track = track_of(sampler, thread);

    track->seen_at = sampler->this_tick;
    tn_track_look(track, thread);

    bool is_in_our_stop = track->due_from != 0 && thread->state == 't';
    if (tn_java_meet(&sampler->capture.java, thread) || thread->state == 'X' || thread->state == 'Z'
        || is_in_our_stop || (!thread->running && !sampler->sampling.wall))
        return;
    track->due_from = track->due_from ?: sampler->last_tick;
    if (thread->running || !sample_waiting(sampler, thread, track))
        sample_running(sampler, thread, track);
}

static void run(TnSampler *base, TnTally *tally)
{
    StackSampler *sampler = (StackSampler *)base;

    sampler->tally = tally;
    sampler->capture.unwinder.binaries = &tally->binaries;
    tally->write_more = tn_calls_write;
    tally->data = &sampler->capture.calls;
    tn_ticks_start(&sampler->ticks, sampler->sampling.production);
    sampler->this_tick = sampler->tracer.target->started + sampler->ticks.epoch;
    for (;;) {
        tn_tracer_sleep(&sampler->tracer, tn_ticks_next(&sampler->ticks));
        if (tn_target_finished(sampler->tracer.target))
            break;
        sampler->last_tick = sampler->this_tick;
        sampler->this_tick = tn_now() + sampler->ticks.epoch;
        list_threads(sampler);
        for (size_t i = 0; i < sampler->threads.count; i++)
            look_at(sampler, &sampler->threads.items[i]);
        drop_unseen_tracks(sampler);
    }
    sampler->tracer.visit = NULL;
    tn_java_finish(&sampler->capture.java, &sampler->tracer);
}

static void free_sampler(TnSampler *base)
{
    StackSampler *sampler = (StackSampler *)base;

    tn_tracer_close(&sampler->tracer);
    tn_capture_clear(&sampler->capture);
    for (size_t i = 0; i < sampler->track_count; i++)
        tn_track_free(sampler->tracks[i]);
    if (sampler->load_file >= 0)
        close(sampler->load_file);
    free(sampler->tracks);
    free(sampler->threads.items);
    free(sampler);
}

TnSampler *tn_stack_sampler_open(TnSampledProgram *target, const TnSampling *sampling)
{
    StackSampler *sampler = tn_allocate(1, sizeof *sampler);

    sampler->base = (TnSampler){"timer", run, free_sampler};
    sampler->sampling = *sampling;
    sampler->capture.java.folder = sampling->java;
    sampler->load_file = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
    if (!tn_tracer_open(&sampler->tracer, target)) {
        free_sampler(&sampler->base);
        return NULL;
    }
    sampler->tracer.visit = take_sample;
    sampler->tracer.data = sampler;
    return &sampler->base;
}
