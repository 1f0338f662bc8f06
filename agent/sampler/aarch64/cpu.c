/* cpu.h for aarch64. */
#include "agent/sampler/aarch64/state.h"

#ifdef __aarch64__

#include "agent/sampler/code_cache.h"
#include "agent/sampler/failure.h"

#include <stdlib.h>

/* At a system call's stop, the kernel shows in this register which end of the call it is. */
#define DIRECTION_REGISTER 7

typedef struct {
    TnCached cached;
    uint32_t word;
    TnArmHandler handler;
    TnInstructionStub stub;
} Decoded;

struct TnCpuEmulator {
    TnTraceeMemory *memory;
    TnStubs stubs;
    TnCodeCache cache;
};

TnCpuEmulator *tn_cpu_new(TnTraceeMemory *memory)
{
    TnCpuEmulator *cpu = tn_allocate(1, sizeof *cpu);

    if (!tn_stubs_open(&cpu->stubs)) {
        free(cpu);
        return NULL;
    }
    cpu->memory = memory;
    tn_code_cache_open(&cpu->cache, sizeof(Decoded));
    return cpu;
}

void tn_cpu_free(TnCpuEmulator *cpu)
{
    tn_code_cache_close(&cpu->cache);
    tn_stubs_close(&cpu->stubs);
    free(cpu);
}

bool tn_cpu_load(TnCpuEmulator *cpu, pid_t tid, const TnRegisters *registers, bool after_syscall)
{
    TnArmState *state = cpu->stubs.data;
    TnRegisters own = *registers;

    if (after_syscall)
        own.regs[DIRECTION_REGISTER] = state->general[DIRECTION_REGISTER];
    cpu->cache.generation++;
    return tn_arm_state_load(state, tid, &own);
}

void tn_cpu_unload(TnCpuEmulator *cpu)
{
    (void)cpu;
    tn_arm_state_unload();
}

static TnCpuStepKind run_stub(const TnArmContext *context)
{
    context->stub(NULL);
    return TN_STEP_PLAIN;
}

/* ADR and ADRP. */
static TnCpuStepKind form_address(const TnArmContext *context)
{
    uint32_t word = context->word;
    uint64_t pc = context->step->pc - 4;
    uint64_t offset = tn_signed_bits(word, 23, 5) << 2 | tn_bits(word, 30, 29);

    tn_arm_set(context->state, tn_bits(word, 4, 0),
               word >> 31 ? ((pc >> 12) + offset) << 12 : pc + offset);
    return TN_STEP_PLAIN;
}

/* Reading the clock, a feature register or the floating-point modes, and setting those modes. */
static bool is_harmless_system_access(uint32_t word)
{
    bool reads = (word & 0xfff00000) == 0xd5300000;

    return reads || (word & 0xffffffc0) == 0xd51b4400;
}

static TnArmHandler find_handler(uint32_t word)
{
    uint32_t group = tn_bits(word, 28, 25);

    if ((group & 5) == 4)
        return tn_arm_find_load_store(word);
    if (group >> 1 == 5) {
        TnArmHandler handler = tn_arm_find_branch(word);

        return handler == NULL && is_harmless_system_access(word) ? run_stub : handler;
    }
    if (tn_bits(word, 28, 24) == 0x10)
        return form_address;
    if (tn_arm_is_sve(word))
        return word >> 31 ? tn_arm_find_sve_access(word) : run_stub;
    return group >= 4 ? run_stub : NULL;
}

/* Starting afresh loses this one burst. */
static bool decode(TnCpuEmulator *cpu, Decoded *decoded, uint32_t word)
{
    TnArmState *state = cpu->stubs.data;
    bool first_sve = tn_arm_is_sve(word) && state->vector_length == 0;

    if (first_sve)
        state->vector_length = tn_arm_vector_length();
    if (first_sve && state->vector_length == 0)
        return false;
    if (first_sve || tn_stubs_full(&cpu->stubs)) {
        tn_code_cache_empty(&cpu->cache);
        tn_stubs_discard(&cpu->stubs);
        return false;
    }
    decoded->word = word;
    decoded->handler = find_handler(word);
    if (decoded->handler == run_stub || tn_arm_is_structure_access(word) || tn_arm_is_sve(word))
        decoded->stub = tn_arm_make_stub(&cpu->stubs, word);
    return true;
}

static const Decoded *fetch(TnCpuEmulator *cpu, uint64_t pc)
{
    Decoded *decoded = tn_code_cache_get(&cpu->cache, pc);
    uint32_t word;

    if (decoded->cached.checked == cpu->cache.generation)
        return decoded;
    if (!tn_memory_read(cpu->memory, pc, &word, sizeof word)
        || (word != decoded->word && !decode(cpu, decoded, word)))
        return NULL;
    decoded->cached.checked = cpu->cache.generation;
    return decoded;
}

void tn_cpu_step(TnCpuEmulator *cpu, TnCpuStep *step)
{
    const Decoded *decoded = fetch(cpu, step->pc);

    if (decoded == NULL || decoded->handler == NULL) {
        step->kind = TN_STEP_STUCK;
        return;
    }

    TnArmContext context = {cpu->stubs.data, cpu->memory, decoded->word, decoded->stub, step};
    step->pc += 4;
    step->address = 0;
    step->kind = decoded->handler(&context);
}

#endif
