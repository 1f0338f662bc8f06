/* Runs a stopped thread's next instructions on a copy of its registers and memory, which tells
 * where it will go without stepping it. Each architecture's folder implements this.
 *
 * Branches and addressing are interpreted. Whatever only computes is run by the real CPU, in a stub
 * that loads its registers from the copy and points its memory operand into ours. So results are
 * exact, vector and floating-point ones too, and we need to know only an instruction's shape. */
#pragma once

#include "agent/sampler/memory.h"
#include "agent/sampler/registers.h"

typedef struct TnCpuEmulator TnCpuEmulator;

typedef enum {
    TN_STEP_PLAIN,
    TN_STEP_NOT_TAKEN, /* a conditional branch */
    TN_STEP_TAKEN,     /* a conditional branch */
    TN_STEP_DIRECT,    /* a jump or call to a fixed address, or a return */
    TN_STEP_INDIRECT,  /* a jump or call to a computed address */
    TN_STEP_SYSCALL,   /* not made: the pc is after it, and the number is in `syscall` */
    TN_STEP_STUCK,     /* an instruction that we do not know, or memory that we cannot read */
} TnCpuStepKind;

typedef struct {
    TnCpuStepKind kind;
    uint64_t pc;      /* of the next instruction */
    uint64_t address; /* of the data that it touched, or 0 */
    long syscall;
} TnCpuStep;

/* NULL, with a clause in tn_failure(), if stubs cannot run here. */
TnCpuEmulator *tn_cpu_new(TnTraceeMemory *memory);
void tn_cpu_free(TnCpuEmulator *cpu);

/* Copies the thread's registers. The memory must have been reset. With `after_syscall`, the thread
 * has just made the call that the last step reached. */
bool tn_cpu_load(TnCpuEmulator *cpu, pid_t tid, const TnRegisters *registers, bool after_syscall);

/* Runs the instruction at `step->pc`, under tn_stubs_guard(), and describes it in `step`. */
void tn_cpu_step(TnCpuEmulator *cpu, TnCpuStep *step);

/* Undoes what tn_cpu_load() did to our own floating-point modes. */
void tn_cpu_unload(TnCpuEmulator *cpu);
