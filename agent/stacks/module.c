#include "agent/stacks/module.h"

#include "agent/sampler/failure.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define ENTRY_SIZE 128

struct TnModule {
    Elf *elf;
    void *copy; /* of the vDSO */
    const Elf64_Phdr *segments;
    size_t segment_count;
    Dwarf_CFI *eh_frame;
    Dwarf *dwarf;    /* for .debug_frame, once .eh_frame has lacked an address */
    TnTable indexes; /* from an address to 1 + the index of its rule */
    TnUnwindRule **rules;
    size_t rule_count;
};

/* The start of .eh_frame_hdr, in the one encoding that linkers write. */
typedef struct {
    uint8_t version, pointer_encoding, count_encoding, table_encoding;
    int32_t eh_frame;
    uint32_t count;
    struct {
        int32_t start, entry; /* from the header */
    } table[];
} FrameHeader;

static TnModule *new_module(Elf *elf)
{
    TnModule *module = tn_allocate(1, sizeof *module);

    module->elf = elf;
    module->segments = elf64_getphdr(elf);
    if (module->segments != NULL && elf_getphdrnum(elf, &module->segment_count) == 0)
        module->eh_frame = dwarf_getcfi_elf(elf);
    return module;
}

TnModule *tn_module_open(int fd)
{
    elf_version(EV_CURRENT);

    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    elf_cntl(elf, ELF_C_FDDONE);
    if (fd >= 0)
        close(fd);
    return new_module(elf);
}

TnModule *tn_module_open_vdso(void)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

    if (header == NULL)
        return new_module(NULL);

    size_t size = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);
    void *copy = memcpy(tn_allocate(size, 1), header, size);

    elf_version(EV_CURRENT);
    TnModule *module = new_module(elf_memory(copy, size));
    module->copy = copy;
    return module;
}

static void free_rule(TnUnwindRule *rule)
{
    if (rule == NULL)
        return;
    for (size_t i = 0; i < rule->count; i++)
        free(rule->saved[i].place.operations);
    free(rule->cfa.operations);
    free(rule);
}

void tn_module_free(TnModule *module)
{
    if (module == NULL)
        return;
    for (size_t i = 0; i < module->rule_count; i++)
        free_rule(module->rules[i]);
    free(module->rules);
    tn_table_clear(&module->indexes);
    dwarf_cfi_end(module->eh_frame);
    dwarf_end(module->dwarf);
    elf_end(module->elf);
    free(module->copy);
    free(module);
}

uint64_t tn_module_address(const TnModule *module, uint64_t offset)
{
    for (size_t i = 0; i < module->segment_count; i++) {
        const Elf64_Phdr *segment = &module->segments[i];

        if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz)
            return offset - segment->p_offset + segment->p_vaddr;
    }
    return 0;
}

static TnExpression copy_expression(const Dwarf_Op *operations, size_t length)
{
    return (TnExpression){
        memcpy(tn_allocate(length, sizeof *operations), operations, length * sizeof *operations),
        length};
}

/* A register that the CFI calls undefined is taken to be unchanged, as most unwinders do. */
static TnUnwindRule *rule_from(Dwarf_Frame *frame)
{
    TnUnwindRule *rule = tn_allocate(1, sizeof *rule + tn_machine.registers * sizeof *rule->saved);
    Dwarf_Op room[3], *operations;
    size_t length = 0;

    rule->return_register = (unsigned)dwarf_frame_info(frame, NULL, NULL, &rule->is_signal);
    if (dwarf_frame_cfa(frame, &operations, &length) == 0 && length > 0)
        rule->cfa = copy_expression(operations, length);
    for (unsigned number = 0; number < tn_machine.registers; number++) {
        if (dwarf_frame_register(frame, (int)number, room, &operations, &length) != 0)
            continue;
        if (length == 0 && operations != NULL && number == rule->return_register)
            rule->is_outermost = true;
        if (length == 0)
            continue;
        rule->saved[rule->count].number = number;
        rule->saved[rule->count++].place = copy_expression(operations, length);
    }
    return realloc(rule, sizeof *rule + rule->count * sizeof *rule->saved);
}

static const char *name_of(const TnModule *module, const Elf64_Shdr *section)
{
    size_t names = 0;

    elf_getshdrstrndx(module->elf, &names);
    return (section != NULL ? elf_strptr(module->elf, names, section->sh_name) : NULL) ?: "";
}

static Elf_Scn *find_section(const TnModule *module, const char *name)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(module->elf, section)) != NULL;)
        if (strcmp(name_of(module, elf64_getshdr(section)), name) == 0)
            return section;
    return NULL;
}

static TnUnwindRule *read_rule(TnModule *module, uint64_t address)
{
    Dwarf_Frame *frame = NULL;

    if (dwarf_cfi_addrframe(module->eh_frame, address, &frame) != 0) {
        if (module->dwarf == NULL && find_section(module, ".debug_frame") != NULL)
            module->dwarf = dwarf_begin_elf(module->elf, DWARF_C_READ, NULL);
        if (dwarf_cfi_addrframe(dwarf_getcfi(module->dwarf), address, &frame) != 0)
            return NULL;
    }

    TnUnwindRule *rule = rule_from(frame);
    free(frame);
    return rule;
}

const TnUnwindRule *tn_module_rule(TnModule *module, uint64_t address)
{
    uint64_t *index = tn_table_at(&module->indexes, address, 0);

    if (*index == 0) {
        module->rules = tn_make_room(module->rules, module->rule_count, sizeof(TnUnwindRule *));
        module->rules[module->rule_count++] = read_rule(module, address);
        *index = module->rule_count;
    }
    return module->rules[*index - 1];
}

uint64_t tn_module_function(const TnModule *module, uint64_t address)
{
    Elf_Scn *section = find_section(module, ".eh_frame_hdr");
    const Elf_Data *data = elf_rawdata(section, NULL);
    const FrameHeader *header = data != NULL && data->d_size >= sizeof *header ? data->d_buf : NULL;

    if (header == NULL || header->table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4)
        || header->count > (data->d_size - sizeof *header) / sizeof *header->table)
        return 0;

    uint64_t base = elf64_getshdr(section)->sh_addr, start = 0;
    for (size_t low = 0, high = header->count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (base + (uint64_t)header->table[middle].start <= address) {
            start = base + (uint64_t)header->table[middle].start;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return start;
}

bool tn_module_is_entry(const TnModule *module, uint64_t address)
{
    const Elf64_Ehdr *header = elf64_getehdr(module->elf);

    return header != NULL && address - header->e_entry < ENTRY_SIZE;
}

uint64_t tn_module_symbol(const TnModule *module, const char *name, uint64_t *size)
{
    Elf_Scn *section = find_section(module, ".dynsym");
    const Elf_Data *data = elf_getdata(section, NULL);

    for (size_t i = 0; data != NULL && data->d_buf != NULL && i < data->d_size / sizeof(Elf64_Sym);
         i++) {
        const Elf64_Sym *symbol = (const Elf64_Sym *)data->d_buf + i;
        const char *own = elf_strptr(module->elf, elf64_getshdr(section)->sh_link, symbol->st_name);

        if (symbol->st_shndx == SHN_UNDEF || own == NULL || strcmp(own, name) != 0)
            continue;
        if (size != NULL)
            *size = symbol->st_size;
        return symbol->st_value;
    }
    return 0;
}
