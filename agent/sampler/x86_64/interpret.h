/* The x86-64 instructions that a stub cannot run: those that move the instruction pointer, or that
 * reach memory through the stack pointer or the string registers. */
#pragma once

#include "agent/sampler/cpu.h"
#include "agent/sampler/x86_64/state.h"

typedef struct {
    TnX86State *state;
    TnTraceeMemory *memory;
    const TnX86Instruction *instruction;
    TnCpuStep *step; /* whose pc is already that of the next instruction in memory */
} TnX86Context;

typedef TnCpuStepKind (*TnX86Handler)(const TnX86Context *context);

/* NULL if the instruction is one for a stub. */
TnX86Handler tn_x86_find_handler(const TnX86Instruction *instruction);

/* Where the memory operand is. */
uint64_t tn_x86_address(const TnX86Context *context);

TnCpuStepKind tn_x86_gather_or_scatter(const TnX86Context *context);
