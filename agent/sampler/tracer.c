#include "agent/sampler/tracer.h"

#include "agent/sampler/failure.h"
#include "agent/sampler/memory.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

/* With TRACESYSGOOD this is no signal's number, so the kernel drops it if we die at such a stop. */
#define SYSCALL_STOP (SIGTRAP | 0x80)

#define STOP_TIMEOUT (50 * TN_MILLISECOND)
#define SYSCALL_TIMEOUT TN_MILLISECOND
#define CLOSING_TIMEOUT TN_SECOND

static bool can_read(pid_t pid)
{
    char byte;

    /* The permission is the same as ptrace's, and is checked before the address is. */
    return tn_memory_fetch(pid, 0, &byte, 1) || errno == EFAULT;
}

static bool explain_refusal(const TnSampledProgram *target)
{
    if (target->command != NULL)
        return tn_fail("the kernel refuses ptrace");
    return tn_fail("the kernel refuses ptrace on process %d, which takes its own user and "
                   "kernel.yama.ptrace_scope=0, or root",
                   target->pid);
}

bool tn_tracer_open(TnTracer *tracer, TnSampledProgram *target)
{
    int other = (int)tn_thread_status(target->pid, "TracerPid", 10);
    /* Where the call itself is allowed, it finds that this process is not our tracee. */
    bool call_allowed = !tn_ptrace(PTRACE_INTERRUPT, target->pid, 0, 0) && errno == ESRCH;

    *tracer = (TnTracer){.target = target};
    if (other != 0)
        return tn_fail("process %d is already being traced, by process %d", target->pid, other);
    return (call_allowed && can_read(target->pid)) || explain_refusal(target);
}

static TnTracee *find(const TnTracer *tracer, pid_t tid)
{
    for (size_t i = 0; i < tracer->count; i++)
        if (tracer->tracees[i].tid == tid)
            return &tracer->tracees[i];
    return NULL;
}

static TnTracee *add(TnTracer *tracer, pid_t tid)
{
    tracer->tracees = tn_make_room(tracer->tracees, tracer->count, sizeof(TnTracee));
    tracer->tracees[tracer->count] = (TnTracee){.tid = tid};
    return &tracer->tracees[tracer->count++];
}

static void forget(TnTracer *tracer, pid_t tid)
{
    TnTracee *tracee = find(tracer, tid);

    if (tracee != NULL)
        *tracee = tracer->tracees[--tracer->count];
}

/* The signals for its whole process that the thread would take, and has no handler for. */
static uint64_t unhandled_signals(pid_t tid)
{
    return tn_thread_status(tid, "ShdPnd", 16) & ~tn_thread_status(tid, "SigBlk", 16)
        & ~tn_thread_status(tid, "SigCgt", 16);
}

static bool process_has_signal(pid_t tid)
{
    struct __ptrace_peeksiginfo_args first = {.flags = PTRACE_PEEKSIGINFO_SHARED, .nr = 1};
    siginfo_t signal = {0};

    return tn_ptrace(PTRACE_PEEKSIGINFO, tid, (uintptr_t)&first, (uintptr_t)&signal)
        && signal.si_signo != 0;
}

static bool watched_thread_is_woken(const TnTracer *tracer)
{
    for (size_t i = 0; i < tracer->count; i++) {
        TnWatchedThread thread = {.tid = tracer->tracees[i].tid};

        if (tracer->tracees[i].is_watched && tn_thread_look(&thread, 0)
            && unhandled_signals(thread.tid) != 0)
            return true;
    }
    return false;
}

/* If a stopped thread went on and took a signal that had woken another, that one's call would end
 * with no stop at which to mend it. */
static void resume(TnTracer *tracer, int request, pid_t tid, int signal)
{
    uint64_t deadline = tn_now() + CLOSING_TIMEOUT;

    while (tracer->count > 1 && process_has_signal(tid) && unhandled_signals(tid) != 0
           && watched_thread_is_woken(tracer) && tn_now() < deadline)
        usleep(20);
    tn_ptrace(request, tid, 0, (uintptr_t)signal);
}

static void detach(TnTracer *tracer, pid_t tid, int signal)
{
    resume(tracer, PTRACE_DETACH, tid, signal);
    forget(tracer, tid);
}

static void let_go(TnTracer *tracer, TnTracee *tracee, int signal)
{
    tracee->transferring = false;
    if (tracee->is_watched)
        resume(tracer, PTRACE_CONT, tracee->tid, signal);
    else
        detach(tracer, tracee->tid, signal);
}

static void release(TnTracer *tracer, TnTracee *tracee, int signal)
{
    TnRegisters registers;
    pid_t tid = tracee->tid;

    if (tn_registers_read(tid, &registers)) {
        if (!tracer->closing && tn_transfer_begin(&tracee->transfer, tid, &registers)
            && !tn_handler_is_due(tid, signal) && tn_transfer_send_back(&tracee->transfer, tid)) {
            tracee->transferring = true;
            resume(tracer, PTRACE_SYSCALL, tid, signal);
            return;
        }
        tn_syscall_restart(tid, &registers, signal);
    }
    let_go(tracer, tracee, signal);
}

void tn_tracer_release(TnTracer *tracer, pid_t tid)
{
    TnTracee *tracee = find(tracer, tid);

    if (tracee != NULL)
        release(tracer, tracee, 0);
}

/* A traced thread is woken even by a signal that it ignores, which must not end the transfer. */
static void continue_transfer(TnTracer *tracer, TnTracee *tracee, bool returned, int signal)
{
    TnRegisters registers;
    TnSyscall call = {0};
    pid_t tid = tracee->tid;

    if (signal != 0 && !tn_handler_is_due(tid, signal)) {
        tracee->transfer.vain = 0;
        resume(tracer, PTRACE_SYSCALL, tid, signal);
        return;
    }
    if (returned && tn_registers_read(tid, &registers)
        && tn_registers_syscall(tid, &registers, &call)
        && tn_transfer_advance(&tracee->transfer, tid, &call) && !tracer->closing
        && tn_transfer_send_back(&tracee->transfer, tid)) {
        resume(tracer, PTRACE_SYSCALL, tid, 0);
        return;
    }
    tn_transfer_finish(&tracee->transfer, tid);
    if (returned || signal != 0)
        let_go(tracer, tracee, signal);
    else
        detach(tracer, tid, 0);
}

/* Deals with a stop, unless it is one that leaves the thread ours to look at: then returns true. */
static bool handle_stop(TnTracer *tracer, TnTracee *tracee, int status)
{
    bool at_syscall = WSTOPSIG(status) == SYSCALL_STOP;
    bool at_event = status >> 16 == PTRACE_EVENT_STOP;
    bool is_ours = at_event && WSTOPSIG(status) == SIGTRAP;
    int signal = at_syscall || at_event ? 0 : WSTOPSIG(status);

    if (at_syscall)
        tracee->in_syscall = !tracee->in_syscall;
    /* Detaching acts as a pending signal, which must not meet a call that is just starting. A
     * thread that was slow to stop may have been asked twice. */
    if ((at_syscall && tracee->in_syscall) || (is_ours && tracee->transferring && !tracer->closing))
        resume(tracer, PTRACE_SYSCALL, tracee->tid, 0);
    else if (tracee->transferring)
        continue_transfer(tracer, tracee, at_syscall, signal);
    else if (at_syscall || is_ours)
        return true;
    else if (at_event) /* job control: the kernel keeps it stopped */
        detach(tracer, tracee->tid, 0);
    else
        release(tracer, tracee, signal);
    return false;
}

static void show_to_visitor(TnTracer *tracer, pid_t tid)
{
    TnRegisters registers;

    if (tracer->visit != NULL && tn_registers_read(tid, &registers))
        tracer->visit(tid, &registers, tracer->data);
}

/* Takes all the news there is, but returns true as soon as `wanted` is stopped and ours. */
static bool take_news(TnTracer *tracer, pid_t wanted)
{
    int status;

    for (pid_t tid; (tid = tn_target_reap(tracer->target, &status)) != 0;) {
        if (!WIFSTOPPED(status)) {
            forget(tracer, tid);
            continue;
        }
        /* A thread that execs takes its leader's id, and so may be new to us. */
        TnTracee *tracee = find(tracer, tid) != NULL ? find(tracer, tid) : add(tracer, tid);
        if (tracee->is_asked)
            show_to_visitor(tracer, tid);
        tracee->is_asked = false;
        if (!handle_stop(tracer, tracee, status))
            continue;
        if (tid == wanted)
            return true;
        release(tracer, tracee, 0);
    }
    return false;
}

static bool await_stop(TnTracer *tracer, pid_t tid, uint64_t timeout, TnRegisters *registers)
{
    uint64_t deadline = tn_now() + timeout;

    while (!take_news(tracer, tid)) {
        if (find(tracer, tid) == NULL || tn_now() >= deadline)
            return false;
        tn_target_sleep(tracer->target, deadline);
    }
    if (tn_registers_read(tid, registers))
        return true;
    detach(tracer, tid, 0);
    return false;
}

static bool interrupt(pid_t tid)
{
    return tn_ptrace(PTRACE_INTERRUPT, tid, 0, 0);
}

static void watch(pid_t pid, pid_t tid, void *tracer)
{
    (void)pid;
    if (find(tracer, tid) == NULL && tn_ptrace(PTRACE_SEIZE, tid, 0, PTRACE_O_TRACESYSGOOD))
        add(tracer, tid)->is_watched = true;
}

/* The kernel drops an ignored signal unless the thread that it is sent to is traced. If that one is
 * stopped, it wakes another in its place. Such signals go to a process's first thread, and SIGCHLD
 * to the child's parent. */
void tn_tracer_watch_siblings(TnTracer *tracer, const TnWatchedThread *thread)
{
    char children[2];

    if (thread->has_siblings
        && (thread->tid == thread->pid
            || tn_thread_read(thread->tid, "children", children, sizeof children)))
        tn_threads_visit(thread->pid, watch, tracer);
}

bool tn_tracer_is_transferring(const TnTracer *tracer, pid_t tid)
{
    const TnTracee *tracee = find(tracer, tid);

    return tracee != NULL && tracee->transferring;
}

bool tn_tracer_ask(TnTracer *tracer, const TnWatchedThread *thread)
{
    watch(thread->pid, thread->tid, tracer);

    TnTracee *tracee = find(tracer, thread->tid);
    if (tracee == NULL || tracee->in_syscall || tracee->transferring)
        return false;
    tracee->is_watched = thread->has_siblings;
    tracee->is_asked = tracee->is_asked || interrupt(thread->tid);
    if (tracee->is_asked)
        return true;
    forget(tracer, thread->tid);
    return false;
}

bool tn_tracer_stop(TnTracer *tracer, pid_t tid, TnRegisters *registers)
{
    watch(0, tid, tracer);

    TnTracee *tracee = find(tracer, tid);
    if (tracee == NULL || tracee->in_syscall || tracee->transferring)
        return false;
    tracee->is_watched = false;
    if (!interrupt(tid)) {
        forget(tracer, tid);
        return false;
    }

    uint64_t began = tn_now();
    bool stopped = await_stop(tracer, tid, STOP_TIMEOUT, registers);
    tracer->usual_wait = (15 * tracer->usual_wait + tn_now() - began) / 16;
    return stopped;
}

bool tn_tracer_pass_syscall(TnTracer *tracer, pid_t tid, TnRegisters *registers)
{
    /* On a slow or crowded machine, even a call that does not block takes a while to report. */
    uint64_t timeout = SYSCALL_TIMEOUT + 8 * tracer->usual_wait;

    resume(tracer, PTRACE_SYSCALL, tid, 0);
    return await_stop(tracer, tid, timeout, registers);
}

void tn_tracer_sleep(TnTracer *tracer, uint64_t deadline)
{
    do {
        take_news(tracer, 0);
        if (!tracer->target->ended)
            tn_target_sleep(tracer->target, deadline);
    } while (!tn_target_finished(tracer->target) && tn_now() < deadline);
}

static bool any_needs_us(const TnTracer *tracer)
{
    for (size_t i = 0; i < tracer->count; i++)
        if (tracer->tracees[i].transferring || tracer->tracees[i].is_asked
            || !(tracer->tracees[i].in_syscall || tracer->tracees[i].is_watched))
            return true;
    return false;
}

static bool any_is_transferring(const TnTracer *tracer)
{
    for (size_t i = 0; i < tracer->count; i++)
        if (tracer->tracees[i].transferring)
            return true;
    return false;
}

/* A thread that is watched, or in a call of its own, is left so: the kernel detaches it unseen when
 * we exit. Any other is about to stop, or is finishing a transfer, which takes as long as its peer
 * does. Only what a command has left behind is not waited for. */
void tn_tracer_close(TnTracer *tracer)
{
    TnSampledProgram *target = tracer->target;
    uint64_t deadline = tn_now() + CLOSING_TIMEOUT;

    while (!take_news(tracer, 0) && any_needs_us(tracer)) {
        bool is_late = tn_now() >= deadline;

        if (is_late && (tracer->closing || !any_is_transferring(tracer)))
            break;
        if (is_late && target->has_exited && target->command != NULL) {
            tracer->closing = true;
            deadline = tn_now() + CLOSING_TIMEOUT;
            for (size_t i = 0; i < tracer->count; i++)
                if (tracer->tracees[i].transferring)
                    interrupt(tracer->tracees[i].tid);
        }
        tn_target_sleep(target, tn_now() + CLOSING_TIMEOUT);
    }
    free(tracer->tracees);
    *tracer = (TnTracer){0};
}
