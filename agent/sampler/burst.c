#include "agent/sampler/burst.h"

#include "agent/sampler/cpu.h"
#include "agent/sampler/failure.h"
#include "agent/sampler/pace.h"
#include "agent/sampler/stubs.h"

#include <stdlib.h>
#include <sys/syscall.h>

/* The start of a burst is near where the timer fell, and so shares its bias. */
#define SKIPPED (1500 * TN_PACE_INSTRUCTION)
#define COUNTED (5000 * TN_PACE_INSTRUCTION)

#define NUMBER_OF_CLONE3 435 /* on every architecture */

#define MOST_JUMPS 16384
#define MOST_SYSCALLS 16

struct TnBurst {
    TnTraceeMemory *memory;
    TnCpuEmulator *cpu;
    TnPace pace;
    TnCpuStep step;
    uint64_t elapsed;
    size_t count;
    TnJump jumps[MOST_JUMPS];
};

TnBurst *tn_burst_new(void)
{
    TnBurst *burst = tn_allocate(1, sizeof *burst);

    burst->memory = tn_memory_new();
    burst->cpu = tn_cpu_new(burst->memory);
    if (burst->cpu != NULL)
        return burst;
    tn_burst_free(burst);
    return NULL;
}

void tn_burst_free(TnBurst *burst)
{
    if (burst == NULL)
        return;
    if (burst->cpu != NULL)
        tn_cpu_free(burst->cpu);
    tn_memory_free(burst->memory);
    free(burst);
}

static bool is_jump(TnCpuStepKind kind)
{
    return kind == TN_STEP_TAKEN || kind == TN_STEP_DIRECT || kind == TN_STEP_INDIRECT;
}

/* Steps until the burst is complete, or meets what cannot be run on a copy. A range belongs to the
 * burst if it starts in the counted time, so that long ranges are as likely as short ones. */
static void run_ahead(void *data)
{
    TnBurst *burst = data;
    TnCpuStep *step = &burst->step;

    while (burst->elapsed < 2 * (SKIPPED + COUNTED) && burst->count < MOST_JUMPS) {
        uint64_t from = step->pc;

        tn_cpu_step(burst->cpu, step);
        if (step->kind == TN_STEP_SYSCALL || step->kind == TN_STEP_STUCK)
            return;
        burst->elapsed += tn_pace_step(&burst->pace, from, step, burst->elapsed >= SKIPPED);
        if (!is_jump(step->kind) || burst->elapsed < SKIPPED)
            continue;
        burst->jumps[burst->count++] = (TnJump){from, step->pc};
        if (burst->elapsed >= SKIPPED + COUNTED)
            return;
    }
}

/* Tracing costs an exec its set-user-id, a new thread or child would be unwatched, and the others
 * do not come back to where they were. */
static bool can_pass(long syscall)
{
    return syscall != SYS_execve && syscall != SYS_execveat && syscall != SYS_exit
        && syscall != SYS_exit_group && syscall != SYS_rt_sigreturn && syscall != SYS_clone
        && syscall != NUMBER_OF_CLONE3;
}

static bool runs_to_syscall(TnBurst *burst, pid_t tid, const TnRegisters *registers, uint64_t vdso,
                            bool after_syscall)
{
    tn_memory_reset(burst->memory, tid, vdso);
    if (!tn_cpu_load(burst->cpu, tid, registers, after_syscall))
        return false;

    bool faulted = !tn_stubs_guard(run_ahead, burst);
    tn_cpu_unload(burst->cpu);
    return !faulted && burst->step.kind == TN_STEP_SYSCALL && can_pass(burst->step.syscall);
}

/* Whether the thread came out of the call that we foresaw, and has none of it to make again. */
static bool is_back(const TnBurst *burst, pid_t tid, const TnRegisters *registers)
{
    TnSyscall call;
    TnTransfer transfer;

    return tn_registers_pc(registers) == burst->step.pc
        && tn_registers_syscall(tid, registers, &call) && call.number == burst->step.syscall
        && !tn_syscall_was_interrupted(&call) && !tn_transfer_begin(&transfer, tid, registers);
}

/* Only the thread can make a system call. If bursts ended there, what follows one would never be
 * counted, so we let the thread catch up and make it, and take a new copy. Returns whether the
 * thread is still stopped. */
static bool follow(TnBurst *burst, TnTracer *tracer, pid_t tid, TnRegisters registers,
                   uint64_t vdso)
{
    for (int calls = 0; calls < MOST_SYSCALLS; calls++) {
        if (!runs_to_syscall(burst, tid, &registers, vdso, calls > 0))
            break;
        if (!tn_tracer_pass_syscall(tracer, tid, &registers))
            return false;
        if (!is_back(burst, tid, &registers))
            break;
    }
    return true;
}

size_t tn_burst_follow(TnBurst *burst, TnTracer *tracer, pid_t tid, const TnRegisters *registers,
                       uint64_t vdso, const TnJump **jumps)
{
    *jumps = burst->jumps;
    burst->count = 0;
    burst->elapsed = 0;
    burst->step = (TnCpuStep){.pc = tn_registers_pc(registers)};
    if (!tn_pace_begin_burst(&burst->pace, burst->step.pc)
        || follow(burst, tracer, tid, *registers, vdso))
        tn_tracer_release(tracer, tid);
    return burst->count;
}
