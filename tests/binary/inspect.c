/* Prints what binary/ reads from a file, for binary.sh to compare with binutils and LLVM:
 *
 *     inspect facts ELF           its architecture, build id and the like
 *     inspect instructions ELF    "ADDRESS KIND [TARGET]" for the functions at the input's
 * addresses inspect lines ELF           "ADDRESS LINE..." for those, with the lines of inlined
 * calls
 */
#include "binary/cpu.h"
#include "binary/symbolize.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_facts(TnElf *elf)
{
    printf("%s %s %s debug=%d\n", tn_elf_architecture(elf),
           tn_elf_build_id(elf) != NULL ? tn_elf_build_id(elf) : "-",
           tn_elf_interpreter(elf) != NULL ? tn_elf_interpreter(elf) : "-",
           tn_elf_has_debug_info(elf));
}

static void print_instructions(const TnDecoder *decoder, const TnSymbol *symbol)
{
    static const char *const kinds[] = {"plain", "plain", "jump",   "branch", "jump*",
                                        "call",  "call*", "return", "trap"};
    static const char *const calculations[] = {[TN_ARITHMETIC_ADD] = "add",
                                               [TN_ARITHMETIC_MULTIPLY] = "multiply",
                                               [TN_ARITHMETIC_FUSED] = "fused"};

    for (uint64_t address = symbol->address; address < symbol->address + symbol->size;) {
        TnInstruction instruction = tn_decode(decoder, address);

        printf("%" PRIx64 " %s", address,
               calculations[instruction.arithmetic] ?: kinds[instruction.kind]);
        if (instruction.kind == TN_INSTRUCTION_JUMP || instruction.kind == TN_INSTRUCTION_CALL
            || instruction.kind == TN_INSTRUCTION_CONDITIONAL_JUMP)
            printf(" %" PRIx64, instruction.target);
        putchar('\n');
        address += instruction.size;
    }
}

static void print_spans(const TnSourceFunction *function, void *unused)
{
    const TnInlineFrame *frames = &g_array_index(function->frames, TnInlineFrame, 0);

    flockfile(stdout);
    for (guint i = 0; i < function->spans->len; i++) {
        const TnSourceSpan *span = &g_array_index(function->spans, TnSourceSpan, i);

        printf("0x%" PRIx64 " %u", span->start, span->location.line);
        for (uint32_t frame = span->frame; frame != 0; frame = frames[frame].caller)
            printf(" %u", frames[frame].call_site.line);
        putchar('\n');
    }
    funlockfile(stdout);
}

static bool inspect(const char *what, TnElf *elf, GError **error)
{
    g_autoptr(TnSymbols) symbols = tn_symbols_read(elf);
    g_autoptr(GArray) addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    TnDecoder decoder;
    char line[64];

    if (!tn_decoder_init(&decoder, elf, error))
        return false;
    while (fgets(line, sizeof line, stdin) != NULL) {
        uint64_t address = g_ascii_strtoull(line, NULL, 16);

        g_array_append_val(addresses, address);
        if (strcmp(what, "instructions") == 0)
            print_instructions(&decoder, tn_symbols_at(symbols, address));
    }
    return strcmp(what, "lines") != 0
        || tn_symbolize(elf, symbols, addresses, print_spans, NULL, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TnElf) elf = argc == 3 ? tn_elf_open(argv[2], &error) : NULL;

    if (elf != NULL && strcmp(argv[1], "facts") == 0)
        print_facts(elf);
    else if (elf != NULL)
        inspect(argv[1], elf, &error);
    if (error != NULL)
        fprintf(stderr, "%s\n", error->message);
    return elf == NULL || error != NULL;
}
