/* A64 has one size of instruction and a dozen kinds of branch, so a table is all that it needs.
 * Unlike the Capstone that distributions ship, that also gets through LSE, SVE and PAC code. */
#include "binary/cpu.h"

#include <elf.h>
#include <string.h>

typedef struct {
    uint32_t mask;
    uint32_t value;
    TnInstructionKind kind;
    /* The signed distance to the target, in instructions. */
    unsigned distance_shift;
    unsigned distance_bits;
} Encoding;

static const Encoding encodings[] = {
    {0xfc000000, 0x14000000, TN_INSTRUCTION_JUMP, 0, 26},             /* b */
    {0xfc000000, 0x94000000, TN_INSTRUCTION_CALL, 0, 26},             /* bl */
    {0xff000000, 0x54000000, TN_INSTRUCTION_CONDITIONAL_JUMP, 5, 19}, /* b.cond, bc.cond */
    {0x7e000000, 0x34000000, TN_INSTRUCTION_CONDITIONAL_JUMP, 5, 19}, /* cbz, cbnz */
    {0x7e000000, 0x36000000, TN_INSTRUCTION_CONDITIONAL_JUMP, 5, 14}, /* tbz, tbnz */
    {0xfefff000, 0xd61f0000, TN_INSTRUCTION_INDIRECT_JUMP, 0, 0},     /* br, braa, brab... */
    {0xfefff000, 0xd63f0000, TN_INSTRUCTION_INDIRECT_CALL, 0, 0},     /* blr, blraa, blrab... */
    {0xfffff000, 0xd65f0000, TN_INSTRUCTION_RETURN, 0, 0},            /* ret, retaa, retab */
    {0xffe0001f, 0xd4200000, TN_INSTRUCTION_TRAP, 0, 0},              /* brk */
    {0xffff0000, 0x00000000, TN_INSTRUCTION_TRAP, 0, 0},              /* udf */
    {0xffffffff, 0xd503201f, TN_INSTRUCTION_PADDING, 0, 0},           /* nop */
};

/* The first that matches counts. */
static const struct {
    uint32_t mask, value;
    TnArithmetic kind;
} calculations[] = {
    {0xff000000, 0x1f000000, TN_ARITHMETIC_FUSED},    /* fmadd, fmsub, fnmadd, fnmsub */
    {0xbf20fc00, 0x0e20cc00, TN_ARITHMETIC_FUSED},    /* fmla, fmls */
    {0xbf60fc00, 0x0e400c00, TN_ARITHMETIC_FUSED},    /* those in half precision */
    {0xaf00b400, 0x0f001000, TN_ARITHMETIC_FUSED},    /* those by element */
    {0xbf20e400, 0x2e00c400, TN_ARITHMETIC_FUSED},    /* fcmla */
    {0xff200000, 0x65200000, TN_ARITHMETIC_FUSED},    /* SVE's fmla, fmad and their kin */
    {0xff20f800, 0x64200000, TN_ARITHMETIC_FUSED},    /* SVE's, indexed */
    {0xff208000, 0x64000000, TN_ARITHMETIC_FUSED},    /* SVE's fcmla */
    {0xff207c00, 0x1e200800, TN_ARITHMETIC_MULTIPLY}, /* fmul, fnmul */
    {0xbfa0fc00, 0x2e20dc00, TN_ARITHMETIC_MULTIPLY}, /* fmul of vectors */
    {0xbfe0fc00, 0x2e401c00, TN_ARITHMETIC_MULTIPLY}, /* in half precision */
    {0xaf00f400, 0x0f009000, TN_ARITHMETIC_MULTIPLY}, /* by element */
    {0xff20fc00, 0x65000800, TN_ARITHMETIC_MULTIPLY}, /* SVE's */
    {0xff3fe000, 0x65028000, TN_ARITHMETIC_MULTIPLY}, /* SVE's, predicated */
    {0xff20ec00, 0x1e202800, TN_ARITHMETIC_ADD},      /* fadd, fsub */
    {0xbf20fc00, 0x0e20d400, TN_ARITHMETIC_ADD},      /* those of vectors */
    {0xbf60fc00, 0x0e401400, TN_ARITHMETIC_ADD},      /* in half precision */
    {0xdfbffc00, 0x5e30d800, TN_ARITHMETIC_ADD},      /* faddp */
    {0xbfa0fc00, 0x2e20d400, TN_ARITHMETIC_ADD},      /* faddp of vectors */
    {0xbfe0fc00, 0x2e401400, TN_ARITHMETIC_ADD},      /* in half precision */
    {0xff20f800, 0x65000000, TN_ARITHMETIC_ADD},      /* SVE's */
    {0xff3ee000, 0x65008000, TN_ARITHMETIC_ADD},      /* SVE's, predicated */
    {0xff3fe000, 0x65038000, TN_ARITHMETIC_ADD},      /* SVE's fsubr */
    {0xff3fe000, 0x65182000, TN_ARITHMETIC_ADD},      /* SVE's fadda */
};

static uint64_t distance(const Encoding *encoding, uint32_t word)
{
    uint64_t sign = UINT64_C(1) << (encoding->distance_bits - 1);
    uint64_t field = (word >> encoding->distance_shift) & (2 * sign - 1);

    return ((field ^ sign) - sign) * sizeof word;
}

static bool decode(const uint8_t *code, size_t size, TnInstruction *instruction)
{
    uint32_t word;

    if (size < sizeof word)
        return false;
    memcpy(&word, code, sizeof word);
    word = GUINT32_FROM_LE(word);
    instruction->size = sizeof word;
    /* Every class of floating-point instruction has this bit, which most others lack. */
    for (size_t i = 0; (word & 1U << 26) && i < G_N_ELEMENTS(calculations); i++)
        if ((word & calculations[i].mask) == calculations[i].value) {
            instruction->arithmetic = calculations[i].kind;
            break;
        }
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        if ((word & encodings[i].mask) != encodings[i].value)
            continue;
        instruction->kind = encodings[i].kind;
        if (encodings[i].distance_bits > 0)
            instruction->target = instruction->address + distance(&encodings[i], word);
        break;
    }
    return true;
}

const TnCpu tn_cpu_aarch64 = {.machine = EM_AARCH64, .alignment = 4, .decode = decode};
