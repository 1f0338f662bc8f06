/* Wraps one instruction in loads and stores of every register that it might name. A field is taken
 * as a general and as a vector register at once, so no table need say which it is. */
#include "agent/sampler/aarch64/state.h"

#define BIT(number) (UINT32_C(1) << (number))
#define CALLEE_SAVED 0xfffc0000 /* X18 to X30, and the stack pointer */
#define CALLEE_SAVED_VECTORS 0x0000ff00

#define ADRP 0x90000000
#define MOVE_WITH_SP 0x91000000 /* ADD #0 */
#define STORE_GENERAL 0xf9000000
#define STORE_VECTOR 0x3d800000
#define MOVE_NUMBER 0xd2800000
#define ADD 0x8b000000
#define LOAD_SCALABLE 0x85800000
#define STORE_SCALABLE 0xe5800000
#define SCALABLE_VECTOR 0x4000 /* without this, those two move a predicate */
#define READ_FLAGS 0xd53b4200
#define WRITE_FLAGS 0xd51b4200
#define RET 0xd65f03c0

/* What turns a store into a load. */
typedef enum {
    STORE = 0,
    LOAD = 1 << 22,
} StubDirection;

typedef struct {
    TnStubs *stubs;
    uint32_t base;  /* a register that the instruction does not use, which points at the state */
    uint32_t spare; /* and another */
} StubWriter;

static void put(const StubWriter *writer, uint32_t word)
{
    tn_stubs_put(writer->stubs, &word, sizeof word);
}

static void move(const StubWriter *writer, uint32_t opcode, uint32_t number, const void *place,
                 uint32_t size)
{
    uint32_t offset = (uint32_t)((const char *)place - (const char *)writer->stubs->data);

    put(writer, opcode | offset / size << 10 | writer->base << 5 | number);
}

static void move_general(const StubWriter *writer, StubDirection direction, uint32_t set,
                         const uint64_t *places)
{
    for (uint32_t number = 0; number < TN_SP; number++)
        if ((set & BIT(number)) != 0)
            move(writer, STORE_GENERAL | direction, number, &places[number], 8);
    if ((set & BIT(TN_SP)) == 0)
        return;
    if (direction == STORE)
        put(writer, MOVE_WITH_SP | TN_SP << 5 | writer->spare);
    move(writer, STORE_GENERAL | direction, writer->spare, &places[TN_SP], 8);
    if (direction == LOAD)
        put(writer, MOVE_WITH_SP | writer->spare << 5 | TN_SP);
}

static void move_scalable(const StubWriter *writer, StubDirection direction, uint32_t what,
                          const void *place)
{
    uint32_t offset = (uint32_t)((const char *)place - (const char *)writer->stubs->data);

    put(writer, MOVE_NUMBER | offset << 5 | writer->spare);
    put(writer, ADD | writer->spare << 16 | writer->base << 5 | writer->spare);
    put(writer, (direction == LOAD ? LOAD_SCALABLE : STORE_SCALABLE) | writer->spare << 5 | what);
}

/* Writing the low 128 bits of a vector clears the rest, so once SVE is in use, all of it moves. */
static void move_vectors(const StubWriter *writer, StubDirection direction, uint32_t set,
                         uint8_t (*places)[TN_LONGEST_VECTOR])
{
    const TnArmState *state = writer->stubs->data;

    for (uint32_t number = 0; number < 32; number++) {
        if ((set & BIT(number)) == 0)
            continue;
        if (state->vector_length > 0)
            move_scalable(writer, direction, SCALABLE_VECTOR | number, places[number]);
        else
            move(writer, STORE_VECTOR | direction, number, places[number], 16);
    }
}

static void move_predicates(const StubWriter *writer, StubDirection direction, uint32_t word)
{
    const TnArmState *state = writer->stubs->data;
    uint32_t set = BIT(tn_bits(word, 3, 0)) | BIT(tn_bits(word, 8, 5)) | BIT(tn_bits(word, 12, 10))
        | BIT(tn_bits(word, 13, 10)) | BIT(tn_bits(word, 19, 16));

    for (uint32_t number = 0; tn_arm_is_sve(word) && number < 16; number++)
        if ((set & BIT(number)) != 0)
            move_scalable(writer, direction, number, &state->predicates[number]);
}

static uint32_t four_from(uint32_t first)
{
    return BIT(first) | BIT((first + 1) % 32) | BIT((first + 2) % 32) | BIT((first + 3) % 32);
}

static uint32_t named_registers(uint32_t word)
{
    return BIT(tn_bits(word, 4, 0)) | BIT(tn_bits(word, 9, 5)) | BIT(tn_bits(word, 14, 10))
        | BIT(tn_bits(word, 20, 16));
}

static uint32_t named_vectors(uint32_t word)
{
    bool is_table_lookup = (word & 0xbfe08c00) == 0x0e000000;

    if (tn_arm_is_structure_access(word) || (tn_arm_is_sve(word) && word >> 31))
        return four_from(tn_bits(word, 4, 0));
    /* Where an element's index takes bits, a register's number has fewer. */
    if (tn_arm_is_sve(word))
        return named_registers(word) | BIT(tn_bits(word, 19, 16)) | BIT(tn_bits(word, 18, 16))
            | BIT((tn_bits(word, 9, 5) + 1) % 32);
    if (tn_bits(word, 27, 25) != 7)
        return 0;
    return named_registers(word) | BIT(tn_bits(word, 19, 16))
        | (is_table_lookup ? four_from(tn_bits(word, 9, 5)) : 0);
}

static void point_at_state(const StubWriter *writer)
{
    uintptr_t pages = ((uintptr_t)writer->stubs->data >> 12) - ((uintptr_t)writer->stubs->at >> 12);

    put(writer, ADRP | (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5 | writer->base);
}

TnInstructionStub tn_arm_make_stub(TnStubs *stubs, uint32_t word)
{
    TnArmState *state = stubs->data;
    uint32_t general = named_registers(word);
    uint32_t vectors = named_vectors(word);
    StubWriter writer = {.stubs = stubs, .base = (uint32_t)__builtin_ctz(~general)};

    writer.spare = (uint32_t)__builtin_ctz(~(general | BIT(writer.base)));
    point_at_state(&writer);
    move_general(&writer, STORE, general & CALLEE_SAVED, state->saved);
    move_vectors(&writer, STORE, vectors & CALLEE_SAVED_VECTORS, state->saved_vectors);
    move_general(&writer, LOAD, general, state->general);
    move_vectors(&writer, LOAD, vectors, state->vectors);
    move_predicates(&writer, LOAD, word);
    move(&writer, STORE_GENERAL | LOAD, writer.spare, &state->flags, 8);
    put(&writer, WRITE_FLAGS | writer.spare);

    put(&writer, word);

    put(&writer, READ_FLAGS | writer.spare);
    move(&writer, STORE_GENERAL, writer.spare, &state->flags, 8);
    move_general(&writer, STORE, general, state->general);
    move_vectors(&writer, STORE, vectors, state->vectors);
    move_predicates(&writer, STORE, word);
    move_general(&writer, LOAD, general & CALLEE_SAVED, state->saved);
    move_vectors(&writer, LOAD, vectors & CALLEE_SAVED_VECTORS, state->saved_vectors);
    put(&writer, RET);
    return tn_stubs_finish(stubs);
}
