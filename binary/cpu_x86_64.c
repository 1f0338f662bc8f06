#include "binary/cpu.h"

#include "base/error.h"

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <elf.h>
#include <string.h>

enum {
    LONGEST_INSTRUCTION = 15,
    VEX2 = 0xc5,
    VEX3 = 0xc4,
    EVEX = 0x62
};

typedef struct {
    csh handle;
    cs_insn *decoded;
} CapstoneState;

/* Loaded when first needed: relocating its tables would double the start of every command. */
static struct {
    __typeof__(cs_open) *open;
    __typeof__(cs_close) *close;
    __typeof__(cs_strerror) *describe;
    __typeof__(cs_malloc) *allocate;
    __typeof__(cs_free) *release;
    __typeof__(cs_disasm_iter) *decode;
} capstone;

static bool load_capstone(GError **error)
{
    if (capstone.decode != NULL)
        return true;

    void *library = dlopen("libcapstone.so." G_STRINGIFY(CS_API_MAJOR), RTLD_LAZY);
    if (library == NULL)
        return tn_fail(error,
                       "cannot decode x86-64 code: %s\nInstall Capstone %d, or add its folder to "
                       "LD_LIBRARY_PATH.",
                       dlerror(), CS_API_MAJOR);
    capstone.open = dlsym(library, "cs_open");
    capstone.close = dlsym(library, "cs_close");
    capstone.describe = dlsym(library, "cs_strerror");
    capstone.allocate = dlsym(library, "cs_malloc");
    capstone.release = dlsym(library, "cs_free");
    capstone.decode = dlsym(library, "cs_disasm_iter");
    return true;
}

static CapstoneState *open_state(void)
{
    /* cs_open() fills in global tables. */
    static GMutex lock;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    CapstoneState *state = g_new0(CapstoneState, 1);
    cs_err result = capstone.open(CS_ARCH_X86, CS_MODE_64, &state->handle);

    if (result != CS_ERR_OK)
        g_error("Capstone cannot decode x86-64: %s", capstone.describe(result));
    state->decoded = capstone.allocate(state->handle);
    return state;
}

static void close_state(void *data)
{
    CapstoneState *state = data;

    capstone.release(state->decoded, 1);
    capstone.close(&state->handle);
    g_free(state);
}

/* A handle is slow to set up and serves one thread, so each thread keeps its own. */
static CapstoneState *thread_state(void)
{
    static GPrivate key = G_PRIVATE_INIT(close_state);

    if (g_private_get(&key) == NULL)
        g_private_set(&key, open_state());
    return g_private_get(&key);
}

/* The ModRM byte, with the SIB byte and the displacement that it calls for. */
static unsigned operand_size(const uint8_t *modrm)
{
    unsigned mode = modrm[0] >> 6, base = modrm[0] & 7, size = 1;

    if (mode == 3)
        return size;
    if (base == 4) {
        base = modrm[1] & 7;
        size++;
    }
    if (mode == 0)
        return size + (base == 5 ? 4 : 0);
    return size + (mode == 1 ? 1 : 4);
}

static bool takes_immediate(unsigned map, uint8_t opcode)
{
    if (map != 1)
        return map == 3;
    return (opcode >= 0x70 && opcode <= 0x73) || opcode == 0xc2
        || (opcode >= 0xc4 && opcode <= 0xc6);
}

/* Map 2 has the fused instructions, map 3 AMD's old ones, and maps 5 and 6 those of half precision.
 */
static TnArithmetic arithmetic_of(unsigned map, uint8_t opcode)
{
    if ((map == 1 || map == 5) && opcode == 0x59)
        return TN_ARITHMETIC_MULTIPLY;
    if ((map == 1 || map == 5) && (opcode == 0x58 || opcode == 0x5c || opcode == 0xd0))
        return TN_ARITHMETIC_ADD;
    if ((map == 2 || map == 6) && opcode >= 0x96 && opcode <= 0xbf && (opcode & 0xf) >= 6)
        return TN_ARITHMETIC_FUSED;
    return map == 3 && (opcode & 0xe8) == 0x68 ? TN_ARITHMETIC_FUSED : TN_ARITHMETIC_NONE;
}

/* The size of an AVX or AVX-512 instruction, or 0. Capstone 4 lacks many of them, and one
 * mistake would put the rest of the function out of step. None of them branches. */
static unsigned vector_size(const uint8_t *code, size_t size, TnArithmetic *arithmetic)
{
    uint8_t bytes[LONGEST_INSTRUCTION] = {0};

    if (code[0] != VEX2 && code[0] != VEX3 && code[0] != EVEX)
        return 0;
    memcpy(bytes, code, MIN(size, sizeof bytes));
    unsigned prefix = bytes[0] == VEX2 ? 2 : bytes[0] == VEX3 ? 3 : 4;
    unsigned map = bytes[0] == VEX2 ? 1 : bytes[1] & 7;
    uint8_t opcode = bytes[prefix];

    *arithmetic = arithmetic_of(map, opcode);
    if (map == 1 && opcode == 0x77) /* vzeroupper and vzeroall have no operands */
        return prefix + 1;
    return prefix + 1 + operand_size(&bytes[prefix + 1]) + takes_immediate(map, opcode);
}

static TnInstructionKind classify(const cs_insn *decoded, bool direct)
{
    switch (decoded->id) {
    case X86_INS_JMP:
        return direct ? TN_INSTRUCTION_JUMP : TN_INSTRUCTION_INDIRECT_JUMP;
    case X86_INS_CALL:
        return direct ? TN_INSTRUCTION_CALL : TN_INSTRUCTION_INDIRECT_CALL;
    case X86_INS_RET:
        return TN_INSTRUCTION_RETURN;
    case X86_INS_NOP:
        return TN_INSTRUCTION_PADDING;
    case X86_INS_UD2:
    case X86_INS_INT3:
    case X86_INS_HLT:
        return TN_INSTRUCTION_TRAP;
    default:
        break;
    }
    /* Prefixes such as "bnd" come first in the mnemonic. */
    const char *space = strrchr(decoded->mnemonic, ' ');
    const char *name = space != NULL ? space + 1 : decoded->mnemonic;
    return name[0] == 'j' || g_str_has_prefix(name, "loop") ? TN_INSTRUCTION_CONDITIONAL_JUMP
                                                            : TN_INSTRUCTION_PLAIN;
}

static bool decode(const uint8_t *code, size_t size, TnInstruction *instruction)
{
    CapstoneState *state = thread_state();
    uint64_t address = instruction->address;

    instruction->size = vector_size(code, size, &instruction->arithmetic);
    if (instruction->size > 0)
        return instruction->size <= size;
    if (!capstone.decode(state->handle, &code, &size, &address, state->decoded))
        return false;

    /* Reading the target from the text spares Capstone's slow detail mode. */
    bool direct = g_ascii_isdigit(state->decoded->op_str[0]);
    instruction->size = state->decoded->size;
    instruction->kind = classify(state->decoded, direct);
    if (direct)
        instruction->target = g_ascii_strtoull(state->decoded->op_str, NULL, 0);
    return true;
}

const TnCpu tn_cpu_x86_64 = {
    .machine = EM_X86_64, .alignment = 1, .load = load_capstone, .decode = decode};
