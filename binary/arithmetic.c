#include "binary/arithmetic.h"

#include "binary/symbolize.h"

#include <elfutils/libdw.h>
#include <gelf.h>

typedef struct {
    TnDecoder decoder;
    const TnSymbols *symbols;
    GMutex lock;
    GArray *operations, *addresses; /* in step */
    GHashTable *units;
} ArithmeticSurvey;

/* Calls VISIT for each stretch of code. */
static void for_each_section(const TnElf *elf, void (*visit)(TnAddressRange range, void *data),
                             void *data)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(tn_elf_descriptor(elf), section)) != NULL;)
        if (gelf_getshdr(section, &header) != NULL && (header.sh_flags & SHF_EXECINSTR))
            visit((TnAddressRange){header.sh_addr, header.sh_addr + header.sh_size}, data);
}

typedef struct {
    TnDecoder decoder;
    uint64_t fused;
    GArray *calculations; /* the addresses of all arithmetic; or NULL */
} ArithmeticScan;

static void scan_range(TnAddressRange range, void *data)
{
    ArithmeticScan *scan = data;

    for (uint64_t at = range.start; at < range.end;) {
        TnInstruction instruction = tn_decode(&scan->decoder, at);

        scan->fused += instruction.arithmetic == TN_ARITHMETIC_FUSED;
        if (instruction.arithmetic != TN_ARITHMETIC_NONE && scan->calculations != NULL)
            g_array_append_val(scan->calculations, at);
        at += instruction.size;
    }
}

bool tn_count_fused(const TnElf *elf, uint64_t *count, GError **error)
{
    ArithmeticScan scan = {0};

    if (!tn_decoder_init(&scan.decoder, elf, error))
        return false;
    for_each_section(elf, scan_range, &scan);
    *count = scan.fused;
    return true;
}

static const char *calls_of(const TnSourceFunction *function, uint32_t index)
{
    g_autoptr(GString) calls = g_string_new(NULL);

    while (index != 0) {
        const TnInlineFrame *frame = &g_array_index(function->frames, TnInlineFrame, index);

        index = frame->caller;
        g_string_append_printf(
            calls, "<%u@%u", frame->call_site.line,
            g_array_index(function->frames, TnInlineFrame, index).declaration_line);
    }
    return g_intern_string(calls->str);
}

static void add_span(ArithmeticSurvey *survey, const TnSourceFunction *function,
                     const TnSourceSpan *span, TnOperation operation)
{
    for (uint64_t at = span->start; at < span->end;) {
        TnInstruction instruction = tn_decode(&survey->decoder, at);

        if (instruction.arithmetic != TN_ARITHMETIC_NONE) {
            operation.kind = instruction.arithmetic;
            operation.file = tn_source_path(function, span->file);
            operation.line = span->location.line;
            operation.calls = calls_of(function, span->frame);
            g_array_append_val(survey->operations, operation);
            g_array_append_val(survey->addresses, at);
        }
        at += instruction.size;
    }
}

static void visit_function(const TnSourceFunction *function, void *data)
{
    ArithmeticSurvey *survey = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&survey->lock);
    const TnSymbol *symbol =
        tn_symbols_at(survey->symbols, g_array_index(function->parts, TnAddressRange, 0).start);
    const char *name = g_array_index(function->frames, TnInlineFrame, 0).name;
    bool has_unit = function->unit != NULL && function->unit[0] != '<'
        && !g_str_equal(function->unit, "ld-temp.o");
    const TnOperation operation = {.symbol = symbol != NULL ? g_intern_string(symbol->name) : name,
                                   .unit =
                                       has_unit ? tn_source_path(function, function->unit) : NULL};

    if (survey->units != NULL && operation.unit != NULL && operation.symbol != NULL)
        g_hash_table_insert(survey->units, (char *)tn_symbol_origin(operation.symbol),
                            (char *)operation.unit);
    for (guint i = 0; i < function->spans->len; i++)
        add_span(survey, function, &g_array_index(function->spans, TnSourceSpan, i), operation);
}

/* A profile has no use for columns, so the symboliser's table goes without them. */
static void read_unit_columns(Dwarf_Die *unit, GHashTable *by_address, const GArray *addresses)
{
    Dwarf_Addr base, start, end;

    for (ptrdiff_t next = 0; (next = dwarf_ranges(unit, next, &base, &start, &end)) > 0;)
        for (guint i = tn_address_search(addresses, start);
             start > 1 && i < tn_address_search(addresses, end); i++) {
            const uint64_t *address = &g_array_index(addresses, uint64_t, i);
            TnOperation *operation = g_hash_table_lookup(by_address, address);
            Dwarf_Line *row = dwarf_getsrc_die(unit, *address);
            int line = 0, column = 0;

            if (operation != NULL && dwarf_lineno(row, &line) == 0
                && dwarf_linecol(row, &column) == 0 && (uint32_t)line == operation->line)
                operation->column = (uint32_t)column;
        }
}

static void read_columns(TnElf *elf, const ArithmeticSurvey *survey, const GArray *sorted)
{
    Dwarf *dwarf = dwarf_begin_elf(tn_elf_descriptor(tn_elf_debug_file(elf)), DWARF_C_READ, NULL);
    g_autoptr(GHashTable) by_address = g_hash_table_new(g_int64_hash, g_int64_equal);
    Dwarf_Die die;

    for (guint i = 0; i < survey->addresses->len; i++)
        g_hash_table_insert(by_address, &g_array_index(survey->addresses, uint64_t, i),
                            &g_array_index(survey->operations, TnOperation, i));
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
        read_unit_columns(&die, by_address, sorted);
    dwarf_end(dwarf);
}

GArray *tn_operations_read(TnElf *elf, GHashTable *units, GError **error)
{
    g_autoptr(GArray) calculations = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GArray) operations = g_array_new(false, false, sizeof(TnOperation));
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(TnSymbols) symbols = tn_symbols_read(elf);
    ArithmeticScan scan = {.calculations = calculations};

    if (!tn_decoder_init(&scan.decoder, elf, error))
        return NULL;
    for_each_section(elf, scan_range, &scan);
    tn_address_sort(calculations);
    if (calculations->len == 0 || !tn_elf_has_debug_info(elf))
        return g_steal_pointer(&operations);

    ArithmeticSurvey survey = {scan.decoder, symbols, .operations = operations,
                               .addresses = addresses, .units = units};
    g_mutex_init(&survey.lock);

    bool read = tn_symbolize(elf, symbols, calculations, visit_function, &survey, error);
    g_mutex_clear(&survey.lock);
    if (!read)
        return NULL;
    read_columns(elf, &survey, calculations);
    return g_steal_pointer(&operations);
}
