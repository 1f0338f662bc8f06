/* Our copy of an aarch64 thread's registers, and the stubs that work on it. Encodings are those of
 * the Arm Architecture Reference Manual, chapter C4. */
#pragma once

#include "agent/sampler/cpu.h"
#include "agent/sampler/stubs.h"

/* As a register's number this is the stack pointer or zero, by the instruction. */
#define TN_SP 31

/* In bytes. No CPU has longer SVE vectors. */
#define TN_LONGEST_VECTOR 64

typedef struct {
    _Alignas(16) uint8_t vectors[32][TN_LONGEST_VECTOR];
    uint64_t predicates[16];
    size_t vector_length; /* SVE's; 0 until the program is seen to use it */
    uint64_t general[32];
    uint64_t flags; /* NZCV */
    uint64_t thread_pointer;

    uint64_t saved[32]; /* the agent's own registers, while a stub runs */
    _Alignas(16) uint8_t saved_vectors[32][TN_LONGEST_VECTOR];
} TnArmState;

typedef struct {
    TnArmState *state;
    TnTraceeMemory *memory;
    uint32_t word; /* the instruction */
    TnInstructionStub stub;
    TnCpuStep *step; /* whose pc is already that of the next instruction in memory */
} TnArmContext;

typedef TnCpuStepKind (*TnArmHandler)(const TnArmContext *context);

static inline uint32_t tn_bits(uint32_t word, int high, int low)
{
    return word >> low & (UINT32_MAX >> (31 - high + low));
}

static inline uint64_t tn_sign_extend(uint64_t value, unsigned width)
{
    return (uint64_t)((int64_t)(value << (64 - width)) >> (64 - width));
}

static inline uint64_t tn_signed_bits(uint32_t word, int high, int low)
{
    return tn_sign_extend(tn_bits(word, high, low), (unsigned)(high - low + 1));
}

/* These two take register 31 as zero. */
static inline uint64_t tn_arm_get(const TnArmState *state, uint32_t number)
{
    return number != TN_SP ? state->general[number] : 0;
}

static inline void tn_arm_set(TnArmState *state, uint32_t number, uint64_t value)
{
    if (number != TN_SP)
        state->general[number] = value;
}

static inline bool tn_arm_is_sve(uint32_t word)
{
    return tn_bits(word, 28, 25) == 2;
}

/* LD1 to ST4. */
static inline bool tn_arm_is_structure_access(uint32_t word)
{
    return (word & 0xbe000000) == 0x0c000000;
}

bool tn_arm_state_load(TnArmState *state, pid_t tid, const TnRegisters *registers);
void tn_arm_state_unload(void);

/* Of SVE on this CPU, or 0. */
size_t tn_arm_vector_length(void);

/* Makes the stub for an instruction that only computes, or that tn_arm_run_in_window() will run;
 * `stubs->data` is the state. */
TnInstructionStub tn_arm_make_stub(TnStubs *stubs, uint32_t word);

/* Runs the stub of a vector load or store, which touches at most `size` bytes, `offset` past what
 * its base register holds. */
TnCpuStepKind tn_arm_run_in_window(const TnArmContext *context, uint64_t offset, size_t size);

/* NULL for an instruction that we do not know. */
TnArmHandler tn_arm_find_branch(uint32_t word);
TnArmHandler tn_arm_find_load_store(uint32_t word);
TnArmHandler tn_arm_find_atomic(uint32_t word);
TnArmHandler tn_arm_find_sve_access(uint32_t word);
