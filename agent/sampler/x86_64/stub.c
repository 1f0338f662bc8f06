/* Wraps one instruction in loads and stores of every register that it might name. A field is taken
 * as a general, a vector and a mask register at once, so no table need say which it is. */
#include "agent/sampler/x86_64/state.h"

#include <string.h>

#define BIT(number) (UINT32_C(1) << (number))
#define CALLEE_SAVED (BIT(TN_RBX) | BIT(TN_RSP) | BIT(TN_RBP) | 0xf000)
#define PUT(stubs, ...)                                                                            \
    tn_stubs_put(stubs, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

typedef enum {
    LOAD,
    STORE,
} StubDirection;

typedef struct {
    uint32_t general;
    uint32_t vectors;
    uint32_t masks;
    int pointer;     /* the register that points at the memory operand */
    int vector_size; /* how much of each vector to move */
} Operands;

static bool uses_vectors(const TnX86Instruction *instruction)
{
    uint8_t opcode = instruction->opcode;

    if (instruction->map != 1)
        return instruction->map != 0 && opcode < 0xf0;
    return (opcode >= 0x10 && opcode < 0x30) || (opcode >= 0x50 && opcode < 0x80)
        || (opcode >= 0xc2 && opcode < 0xc7) || opcode >= 0xd0;
}

static bool uses_masks(const TnX86Instruction *instruction)
{
    unsigned row = instruction->map << 4 | instruction->opcode >> 4;

    if (instruction->encoding != TN_X86_VEX)
        return instruction->encoding == TN_X86_EVEX;
    return row == 0x14 || row == 0x19 || (row == 0x33 && instruction->opcode < 0x34);
}

static uint32_t named_registers(const TnX86Instruction *instruction)
{
    return (instruction->has_modrm ? BIT(instruction->reg) : 0)
        | (instruction->has_memory ? 0 : BIT(instruction->rm))
        | (instruction->encoding != TN_X86_LEGACY ? BIT(instruction->vvvv) : 0);
}

static Operands find_operands(const TnX86Instruction *instruction, bool whole_vectors)
{
    bool legacy = instruction->encoding == TN_X86_LEGACY;
    uint32_t named = named_registers(instruction);
    /* These three, and XMM0, are all that instructions use without naming them... */
    Operands operands = {.general = (named & 0xffff) | BIT(TN_RAX) | BIT(TN_RCX) | BIT(TN_RDX)};

    /* ...but for CMPXCHG16B's RBX. And without REX, byte register 7 is BH. */
    if (legacy && ((named & BIT(7)) != 0 || (instruction->map == 1 && instruction->opcode == 0xc7)))
        operands.general |= BIT(TN_RBX);
    if (uses_vectors(instruction))
        operands.vectors = named | (instruction->map > 1 ? BIT(0) : 0);
    if (instruction->encoding == TN_X86_VEX && instruction->map == 3 && instruction->opcode >= 0x48)
        operands.vectors |= BIT(instruction->immediate >> 4 & 15);
    if (uses_masks(instruction))
        operands.masks = (named & 0xff) | BIT(instruction->mask);
    operands.vector_size = legacy ? 16 : whole_vectors ? 64 : 32;
    operands.pointer = (operands.general & BIT(TN_RDI)) == 0 ? TN_RDI
        : (operands.general & BIT(TN_RSI)) == 0              ? TN_RSI
                                                             : TN_RBX;
    return operands;
}

/* ModRM and a displacement, for `place` relative to the end of the instruction. */
static void put_place(TnStubs *stubs, int number, const void *place)
{
    PUT(stubs, (number & 7) << 3 | 5);

    int32_t displacement = (int32_t)((const uint8_t *)place - (stubs->at + 4));
    tn_stubs_put(stubs, &displacement, sizeof displacement);
}

static void move_general(TnStubs *stubs, StubDirection direction, uint32_t set,
                         const uint64_t *places)
{
    for (int number = 0; number < 16; number++) {
        if ((set & BIT(number)) != 0) {
            PUT(stubs, number < 8 ? 0x48 : 0x4c, direction == LOAD ? 0x8b : 0x89); /* MOV */
            put_place(stubs, number, &places[number]);
        }
    }
}

static void move_vector(TnStubs *stubs, StubDirection direction, int number, int size)
{
    TnX86State *state = stubs->data;
    uint8_t inverted_r = number & 8 ? 0 : 0x80;

    if (size == 16)
        PUT(stubs, number & 8 ? 0x44 : 0x40, 0x0f);
    else if (size == 32 && number < 16)
        PUT(stubs, 0xc5, inverted_r | 0x7c);
    else
        PUT(stubs, 0x62, inverted_r | (number & 16 ? 0x61 : 0x71), 0x7c, size == 64 ? 0x48 : 0x28);
    PUT(stubs, direction == LOAD ? 0x10 : 0x11); /* MOVUPS */
    put_place(stubs, number, state->vectors[number]);
}

static void move_vectors(TnStubs *stubs, StubDirection direction, const Operands *operands)
{
    TnX86State *state = stubs->data;

    for (int number = 0; number < 32; number++) {
        if ((operands->vectors & BIT(number)) != 0)
            move_vector(stubs, direction, number, operands->vector_size);
        if ((operands->masks & BIT(number)) != 0) {
            PUT(stubs, 0xc4, 0xe1, 0xf8, direction == LOAD ? 0x90 : 0x91); /* KMOVQ */
            put_place(stubs, number, &state->masks[number]);
        }
    }
}

/* Through RAX, as POPF would be several times slower. */
static void move_flags(TnStubs *stubs, StubDirection direction)
{
    TnX86State *state = stubs->data;

    if (direction == LOAD) {
        PUT(stubs, 0x0f, 0xb7); /* MOVZX EAX */
        put_place(stubs, TN_RAX, &state->overflow);
        PUT(stubs, 0x04, 0x7f, 0x9e); /* ADD AL, 127; SAHF */
    } else {
        PUT(stubs, 0x9f, 0x0f, 0x90, 0xc0, 0x66, 0x89); /* LAHF; SETO AL; MOV from AX */
        put_place(stubs, TN_RAX, &state->overflow);
    }
}

/* The instruction, with a plain [pointer] for its memory operand. */
static void put_redirected(TnStubs *stubs, const TnX86Instruction *instruction, int pointer)
{
    const uint8_t *bytes = instruction->bytes;

    for (int i = 0; i < instruction->head_at; i++)
        if (bytes[i] == 0x66 || bytes[i] == 0xf2 || bytes[i] == 0xf3)
            PUT(stubs, bytes[i]);

    uint8_t *head = stubs->at;
    tn_stubs_put(stubs, bytes + instruction->head_at, instruction->modrm_at - instruction->head_at);
    /* Clears the X and B bits, which VEX and EVEX hold inverted. */
    if (instruction->rex)
        head[0] &= ~3;
    else if (instruction->encoding != TN_X86_LEGACY && head[0] != 0xc5)
        head[1] |= 0x60;
    PUT(stubs, (instruction->reg & 7) << 3 | pointer);
    tn_stubs_put(stubs, bytes + instruction->immediate_at,
                 instruction->length - instruction->immediate_at);
}

TnInstructionStub tn_x86_make_stub(TnStubs *stubs, const TnX86Instruction *instruction,
                                   bool whole_vectors)
{
    TnX86State *state = stubs->data;
    Operands operands = find_operands(instruction, whole_vectors);
    uint32_t borrowed = (operands.general | BIT(operands.pointer)) & CALLEE_SAVED;

    move_general(stubs, STORE, borrowed, state->saved);
    if (instruction->has_memory && operands.pointer != TN_RDI)
        PUT(stubs, 0x48, 0x89, 0xf8 | operands.pointer); /* MOV from RDI */
    move_vectors(stubs, LOAD, &operands);
    move_flags(stubs, LOAD);
    move_general(stubs, LOAD, operands.general, state->general);

    if (instruction->has_memory)
        put_redirected(stubs, instruction, operands.pointer);
    else
        tn_stubs_put(stubs, instruction->bytes, instruction->length);

    move_general(stubs, STORE, operands.general, state->general);
    move_flags(stubs, STORE);
    move_vectors(stubs, STORE, &operands);
    move_general(stubs, LOAD, borrowed, state->saved);
    if (operands.vectors != 0 && operands.vector_size > 16)
        PUT(stubs, 0xc5, 0xf8, 0x77); /* VZEROUPPER, or the agent's own SSE code would crawl */
    PUT(stubs, 0xc3);                 /* RET */
    return tn_stubs_finish(stubs);
}
