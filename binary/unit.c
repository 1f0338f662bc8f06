#include "binary/unit.h"

#include <dwarf.h>
#include <string.h>

/* Deeper scopes than this are taken for damage, and count as part of their parent. */
enum {
    DEEPEST_SCOPE = 1000
};

/* DW_AT_GNU_discriminator, which dwarf.h lacks. */
enum {
    ATTRIBUTE_DISCRIMINATOR = 0x2136
};

typedef struct {
    uint64_t start;
    uint64_t end;
    uint32_t frame;
} FrameRange;

typedef struct {
    const TnDwarfUnit *unit;
    TnSourceFunction *function;
    GArray *ranges; /* of FrameRange, callers before what they call */
} DwarfUnitReader;

/* LLVM packs its numbers from the low end. One set bit is 0. Otherwise come a clear bit, five
 * bits of the number, and a flag that says whether seven more follow. */
static uint32_t take_llvm_component(uint32_t *packed)
{
    uint32_t bits = *packed;

    if ((bits & 1) != 0) {
        *packed >>= 1;
        return 0;
    }
    bool wide = (bits & 0x40) != 0;
    *packed >>= wide ? 14 : 7;
    return ((bits >> 1) & 0x1f) | (wide ? (bits >> 2) & 0xfe0 : 0);
}

/* Splits a discriminator as DWARF holds it. `factor` is at least 1. */
static TnSourceLocation decode_location(TnDiscriminatorEncoding encoding, uint32_t line,
                                        uint32_t discriminator, uint32_t *factor)
{
    TnSourceLocation location = {.line = line, .discriminator = (uint16_t)discriminator};

    *factor = 0;
    if (encoding == TN_DISCRIMINATORS_LLVM) {
        location.discriminator = (uint16_t)take_llvm_component(&discriminator);
        *factor = take_llvm_component(&discriminator);
        location.copy = (uint16_t)take_llvm_component(&discriminator);
    } else if (encoding == TN_DISCRIMINATORS_GCC_16) {
        location.discriminator = discriminator & 0xff;
        *factor = (discriminator >> 8) & 0x7f;
        location.copy = (discriminator >> 15) & 0x7ff;
    }
    *factor = MAX(*factor, 1);
    return location;
}

/* These two follow abstract origins and specifications, into other units and files too. */
static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint32_t number_of(Dwarf_Attribute *attribute)
{
    Dwarf_Word number = 0;

    return dwarf_formudata(attribute, &number) == 0 ? (uint32_t)number : 0;
}

/* GCC's producer is "GNU", a language, and the version: "GNU C17 12.2.0 -O2". */
static TnDiscriminatorEncoding encoding_of(const char *producer)
{
    if (producer == NULL)
        return TN_DISCRIMINATORS_PLAIN;
    if (!g_str_has_prefix(producer, "GNU "))
        return TN_DISCRIMINATORS_LLVM;
    const char *version = strchr(producer + strlen("GNU "), ' ');
    return version != NULL && g_ascii_strtoull(version, NULL, 10) >= 16 ? TN_DISCRIMINATORS_GCC_16
                                                                        : TN_DISCRIMINATORS_PLAIN;
}

void tn_unit_open(TnDwarfUnit *unit, Dwarf_Die *die, const TnLineSections *sections)
{
    uint8_t type = 0;
    Dwarf_Die split;
    Dwarf_Attribute attribute;
    Dwarf_Word table = UINT64_MAX;

    unit->root = *die;
    if (dwarf_cu_info(die->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0
        && type == DW_UT_skeleton && split.addr != NULL)
        unit->root = split;
    unit->directory = g_intern_string(text_of(die, DW_AT_comp_dir));
    unit->encoding = encoding_of(text_of(&unit->root, DW_AT_producer));
    dwarf_formudata(dwarf_attr(die, DW_AT_stmt_list, &attribute), &table);
    unit->lines = tn_line_table_read(sections, table);
    unit->origins = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

void tn_unit_close(TnDwarfUnit *unit)
{
    g_clear_pointer(&unit->lines, tn_line_table_free);
    g_clear_pointer(&unit->origins, g_hash_table_unref);
}

void tn_unit_read_parts(const TnDwarfUnit *unit, Dwarf_Die *die, GArray *parts)
{
    TnAddressRange part;
    Dwarf_Addr base;
    size_t size = 0;

    g_array_set_size(parts, 0);
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &part.start, &part.end)) > 0;)
        /* Linkers move what they discard to address 0, which may be in an executable segment. */
        if (part.start != 0 && part.start < part.end
            && tn_elf_code(unit->elf, part.start, &size) != NULL && part.end - part.start <= size)
            g_array_append_val(parts, part);
}

static const char *linkage_name_of(const TnDwarfUnit *unit, Dwarf_Die *die, const TnSymbol *symbol)
{
    const char *name = text_of(die, DW_AT_linkage_name);

    if (name == NULL)
        name = text_of(die, DW_AT_MIPS_linkage_name);
    /* GCC gives none for C++ functions that are local to their file. */
    if (name == NULL && symbol != NULL && g_str_has_prefix(symbol->name, "_Z"))
        name = symbol->name;
    if (name == NULL)
        name = text_of(die, DW_AT_name);
    if (name == NULL)
        name = symbol != NULL ? symbol->name : "?";

    /* Names lie all over .debug_str. */
    g_autofree char *copy = tn_elf_copy_string(unit->debug_file, name);
    return tn_symbol_origin(copy);
}

/* After link-time optimisation, the name is in a unit of its own. */
static const char *plain_name_of(const TnDwarfUnit *unit, Dwarf_Die *die)
{
    static const int languages[] = {DW_LANG_C89,       DW_LANG_C,         DW_LANG_C99,
                                    DW_LANG_C11,       DW_LANG_Fortran77, DW_LANG_Fortran90,
                                    DW_LANG_Fortran95, DW_LANG_Fortran03, DW_LANG_Fortran08};
    Dwarf_Attribute name;
    Dwarf_Die root;

    if (!dwarf_hasattr_integrate(die, DW_AT_linkage_name)
        || dwarf_attr_integrate(die, DW_AT_name, &name) == NULL
        || dwarf_cu_die(name.cu, &root, NULL, NULL, NULL, NULL, NULL, NULL) == NULL)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        if (dwarf_srclang(&root) == languages[i] && dwarf_formstring(&name) != NULL) {
            g_autofree char *copy = tn_elf_copy_string(unit->debug_file, dwarf_formstring(&name));

            return g_intern_string(copy);
        }
    }
    return NULL;
}

static TnInlineFrame read_frame(const TnDwarfUnit *unit, Dwarf_Die *die, const TnSymbol *symbol)
{
    Dwarf_Attribute attribute;

    return (TnInlineFrame){
        .name = linkage_name_of(unit, die, symbol),
        .plain_name = plain_name_of(unit, die),
        .declaration_line = number_of(dwarf_attr_integrate(die, DW_AT_decl_line, &attribute)),
    };
}

/* A few functions make up most inlined calls, and their names are several references away. */
static TnInlineFrame read_inlined_frame(const TnDwarfUnit *unit, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;

    if (dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin) == NULL)
        return read_frame(unit, die, NULL);
    TnInlineFrame *frame = g_hash_table_lookup(unit->origins, origin.addr);
    if (frame == NULL) {
        frame = g_new(TnInlineFrame, 1);
        *frame = read_frame(unit, &origin, NULL);
        g_hash_table_insert(unit->origins, origin.addr, frame);
    }
    return *frame;
}

static uint32_t add_inlined_call(DwarfUnitReader *reader, Dwarf_Die *die, uint32_t caller)
{
    GArray *frames = reader->function->frames;
    TnInlineFrame frame = read_inlined_frame(reader->unit, die);
    Dwarf_Attribute attribute;
    uint32_t line = number_of(dwarf_attr(die, DW_AT_call_line, &attribute));
    uint32_t discriminator = number_of(dwarf_attr(die, ATTRIBUTE_DISCRIMINATOR, &attribute));
    uint32_t factor;

    /* GCC splits a function in two and may inline the ".part" back, which then looks like a
     * call to itself from its first line. The profile is read before that split. */
    const TnInlineFrame *parent = &g_array_index(frames, TnInlineFrame, caller);
    if (frame.name == parent->name && line == parent->declaration_line)
        return caller;

    frame.caller = caller;
    frame.call_file = tn_line_table_file(reader->unit->lines,
                                         number_of(dwarf_attr(die, DW_AT_call_file, &attribute)));
    frame.call_site = decode_location(reader->unit->encoding, line, discriminator, &factor);
    g_array_append_val(frames, frame);

    FrameRange range = {.frame = frames->len - 1};
    Dwarf_Addr base;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0;)
        g_array_append_val(reader->ranges, range);
    return range.frame;
}

static void read_scope(DwarfUnitReader *reader, Dwarf_Die *scope, uint32_t frame, unsigned depth)
{
    Dwarf_Die child;

    if (depth > DEEPEST_SCOPE || dwarf_child(scope, &child) != 0)
        return;
    do {
        int tag = dwarf_tag(&child);

        if (tag == DW_TAG_inlined_subroutine)
            read_scope(reader, &child, add_inlined_call(reader, &child, frame), depth + 1);
        else if (tag == DW_TAG_lexical_block)
            read_scope(reader, &child, frame, depth + 1);
    } while (dwarf_siblingof(&child, &child) == 0);
}

/* Returns the innermost frame of each byte of the part. */
static uint32_t *paint_frames(const DwarfUnitReader *reader, const TnAddressRange *part)
{
    uint32_t *frames = g_new0(uint32_t, part->end - part->start);

    for (guint i = 0; i < reader->ranges->len; i++) {
        const FrameRange *range = &g_array_index(reader->ranges, FrameRange, i);

        for (uint64_t at = MAX(range->start, part->start); at < MIN(range->end, part->end); at++)
            frames[at - part->start] = range->frame;
    }
    return frames;
}

static void read_spans(const DwarfUnitReader *reader, const TnAddressRange *part)
{
    const TnDwarfUnit *unit = reader->unit;
    g_autofree uint32_t *frames = paint_frames(reader, part);

    for (uint64_t at = part->start; at < part->end;) {
        TnLineRun run = tn_line_table_at(unit->lines, at);
        TnSourceSpan span = {.start = at, .frame = frames[at - part->start]};

        span.file = tn_line_table_file(unit->lines, run.file);
        span.location = decode_location(unit->encoding, run.line, run.discriminator, &span.factor);
        while (at < MIN(part->end, run.end) && frames[at - part->start] == span.frame)
            at++;
        span.end = at;
        g_array_append_val(reader->function->spans, span);
    }
}

void tn_unit_read_function(const TnDwarfUnit *unit, Dwarf_Die *die, TnSourceFunction *function)
{
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(FrameRange));
    DwarfUnitReader reader = {unit, function, ranges};
    uint64_t entry = g_array_index(function->parts, TnAddressRange, 0).start;
    TnInlineFrame outermost = read_frame(unit, die, tn_symbols_at(unit->symbols, entry));
    TnLineRun opening = tn_line_table_at(unit->lines, entry);

    /* GCC gives an OpenMP body no declaration, but counts its lines from the pragma. */
    if (outermost.declaration_line == 0)
        outermost.declaration_line = opening.first_line;
    function->file = g_intern_string(tn_line_table_file(unit->lines, opening.first_file));
    function->unit = dwarf_diename((Dwarf_Die *)&unit->root);
    function->directory = unit->directory;
    g_array_set_size(function->frames, 0);
    g_array_set_size(function->spans, 0);
    g_array_append_val(function->frames, outermost);
    read_scope(&reader, die, 0, 0);
    for (guint i = 0; i < function->parts->len; i++)
        read_spans(&reader, &g_array_index(function->parts, TnAddressRange, i));
    tn_address_sort(function->spans);
}
