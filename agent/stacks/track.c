#include "agent/stacks/track.h"

#include "agent/sampler/failure.h"

#include <stdlib.h>
#include <unistd.h>

TnTrack *tn_track_new(pid_t tid)
{
    TnTrack *track = tn_allocate(1, sizeof *track);

    track->stat = tn_thread_open(tid, "stat");
    track->schedstat = tn_thread_open(tid, "schedstat");
    track->frame = TN_NO_FRAME;
    return track;
}

void tn_track_free(TnTrack *track)
{
    if (track->stat >= 0)
        close(track->stat);
    if (track->schedstat >= 0)
        close(track->schedstat);
    free(track);
}

static char *read_again(int fd, char *text, size_t size)
{
    ssize_t length = pread(fd, text, size - 1, 0);

    text[length > 0 ? length : 0] = '\0';
    return text;
}

static TnSchedule read_schedule(const TnTrack *track)
{
    char text[96], *next = read_again(track->schedstat, text, sizeof text);
    TnSchedule schedule;

    schedule.running = strtoull(next, &next, 10);
    schedule.queued = strtoull(next, &next, 10);
    schedule.turns = strtoull(next, &next, 10);
    return schedule;
}

void tn_track_look(TnTrack *track, TnWatchedThread *thread)
{
    TnSchedule schedule = read_schedule(track);
    uint64_t faults = thread->faults;
    char text[1024];

    /* One that is about to wait already shows so, while it still has its turn. */
    track->is_unmoved = (thread->state == 'S' || thread->state == 'D') && schedule.turns != 0
        && schedule.turns == track->schedule.turns && schedule.running == track->schedule.running;
    track->schedule = schedule;
    if (track->is_unmoved)
        return;
    if (track->stat >= 0)
        tn_thread_take_stat(thread, read_again(track->stat, text, sizeof text), 0);
    else
        tn_thread_look(thread, 0);
    track->has_faulted = thread->faults != faults;
}

double tn_track_share_on_cpu(TnTrack *track)
{
    TnSchedule before = track->counted, now = read_schedule(track);

    track->counted = now;
    if (now.running <= before.running || now.queued < before.queued)
        return 1;
    return (double)(now.running - before.running)
        / (double)(now.running - before.running + now.queued - before.queued);
}
