/* Decodes instructions for their size, where they go next, and how they round. */
#pragma once

#include "binary/elf.h"

typedef enum {
    TN_INSTRUCTION_PLAIN,
    TN_INSTRUCTION_PADDING, /* does nothing */
    TN_INSTRUCTION_JUMP,
    TN_INSTRUCTION_CONDITIONAL_JUMP,
    TN_INSTRUCTION_INDIRECT_JUMP,
    TN_INSTRUCTION_CALL,
    TN_INSTRUCTION_INDIRECT_CALL,
    TN_INSTRUCTION_RETURN,
    TN_INSTRUCTION_TRAP,
} TnInstructionKind;

/* Of floating-point numbers, and only where the CPU could fuse them. */
typedef enum {
    TN_ARITHMETIC_NONE = 0,
    TN_ARITHMETIC_ADD = 1 << 0, /* or subtract */
    TN_ARITHMETIC_MULTIPLY = 1 << 1,
    TN_ARITHMETIC_FUSED = 1 << 2,
} TnArithmetic;

typedef struct {
    uint64_t address;
    uint64_t target; /* of a direct jump or call */
    unsigned size;
    TnInstructionKind kind;
    TnArithmetic arithmetic;
} TnInstruction;

static inline bool tn_instruction_is_call(const TnInstruction *instruction)
{
    return instruction->kind == TN_INSTRUCTION_CALL
        || instruction->kind == TN_INSTRUCTION_INDIRECT_CALL;
}

static inline bool tn_instruction_falls_through(const TnInstruction *instruction)
{
    return instruction->kind != TN_INSTRUCTION_JUMP
        && instruction->kind != TN_INSTRUCTION_INDIRECT_JUMP
        && instruction->kind != TN_INSTRUCTION_RETURN && instruction->kind != TN_INSTRUCTION_TRAP;
}

/* What differs from one CPU to another. */
typedef struct {
    uint16_t machine;
    unsigned alignment; /* of instructions */
    /* Optional: gets what `decode` needs. */
    bool (*load)(GError **error);
    /* Fills in all but the address, or fails on bytes that are no instruction. */
    bool (*decode)(const uint8_t *code, size_t size, TnInstruction *instruction);
} TnCpu;

extern const TnCpu tn_cpu_x86_64, tn_cpu_aarch64;

/* Threads may share one. */
typedef struct {
    const TnCpu *cpu;
    const TnElf *elf;
} TnDecoder;

/* Fails for a binary of any other CPU. Main thread only. */
bool tn_decoder_init(TnDecoder *decoder, const TnElf *elf, GError **error);

/* Bytes that are no instruction, or no code, give a plain one of the smallest size. */
TnInstruction tn_decode(const TnDecoder *decoder, uint64_t address);
