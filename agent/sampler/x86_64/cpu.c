/* cpu.h for x86-64. */
#include "agent/sampler/x86_64/interpret.h"

#ifdef __x86_64__

#include "agent/sampler/code_cache.h"
#include "agent/sampler/failure.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    TnCached cached;
    TnX86Handler handler;
    TnInstructionStub stub;
    TnX86Instruction instruction;
} Decoded;

struct TnCpuEmulator {
    TnTraceeMemory *memory;
    TnStubs stubs;
    bool whole_vectors;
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
    (void)after_syscall;
    cpu->cache.generation++;
    return tn_x86_state_load(cpu->stubs.data, tid, registers);
}

void tn_cpu_unload(TnCpuEmulator *cpu)
{
    (void)cpu;
    tn_x86_state_unload();
}

static void forget_all(TnCpuEmulator *cpu)
{
    tn_code_cache_empty(&cpu->cache);
    tn_stubs_discard(&cpu->stubs);
}

/* Starting afresh loses this one burst. */
static bool decode(TnCpuEmulator *cpu, Decoded *decoded, const uint8_t *bytes, size_t size)
{
    TnX86Instruction instruction;

    /* Without AVX-512, widening the stubs would break all that follow. */
    if (!tn_x86_decode(bytes, size, &instruction)
        || (instruction.vector_size == 64 && !__builtin_cpu_supports("avx512f")))
        return false;
    if (tn_stubs_full(&cpu->stubs) || (instruction.vector_size == 64 && !cpu->whole_vectors)) {
        cpu->whole_vectors |= instruction.vector_size == 64;
        forget_all(cpu);
        return false;
    }
    decoded->instruction = instruction;
    decoded->handler = tn_x86_find_handler(&instruction);
    if (decoded->handler == NULL)
        decoded->stub = tn_x86_make_stub(&cpu->stubs, &instruction, cpu->whole_vectors);
    return true;
}

static const Decoded *fetch(TnCpuEmulator *cpu, uint64_t pc)
{
    Decoded *decoded = tn_code_cache_get(&cpu->cache, pc);
    uint8_t bytes[TN_X86_LONGEST];

    if (decoded->cached.checked == cpu->cache.generation)
        return decoded;

    size_t size = tn_memory_read_code(cpu->memory, pc, bytes, sizeof bytes);
    size_t length = decoded->instruction.length;
    bool same =
        length > 0 && length <= size && memcmp(bytes, decoded->instruction.bytes, length) == 0;
    if (!same && !decode(cpu, decoded, bytes, size))
        return NULL;
    decoded->cached.checked = cpu->cache.generation;
    return decoded;
}

/* At least as much as the instruction can touch. */
static size_t operand_size(const TnX86Instruction *instruction)
{
    bool is_x87 = instruction->opcode >= 0xd8 && instruction->opcode <= 0xdf;

    if (instruction->map == 0)
        return is_x87 ? 32 : 8;
    return instruction->vector_size;
}

static TnCpuStepKind run_stub(const TnX86Context *context, TnInstructionStub stub)
{
    if (!context->instruction->has_memory) {
        stub(NULL);
        return TN_STEP_PLAIN;
    }
    context->step->address = tn_x86_address(context);

    void *operand = tn_memory_open_window(context->memory, context->step->address,
                                          operand_size(context->instruction));
    if (operand == NULL)
        return TN_STEP_STUCK;
    stub(operand);
    tn_memory_close_window(context->memory);
    return TN_STEP_PLAIN;
}

void tn_cpu_step(TnCpuEmulator *cpu, TnCpuStep *step)
{
    const Decoded *decoded = fetch(cpu, step->pc);

    if (decoded == NULL) {
        step->kind = TN_STEP_STUCK;
        return;
    }

    TnX86Context context = {cpu->stubs.data, cpu->memory, &decoded->instruction, step};
    step->pc += decoded->instruction.length;
    step->address = 0;
    step->kind =
        decoded->handler != NULL ? decoded->handler(&context) : run_stub(&context, decoded->stub);
}

#endif
