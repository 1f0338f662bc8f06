#include "binary/line_table.h"

#include <dwarf.h>

/* Runs that follow each other with no gap. */
typedef struct {
    uint64_t start;
    uint64_t end;
    guint first;
    guint length;
} Sequence;

struct TnLineTable {
    GArray *runs;      /* of TnLineRun */
    GArray *sequences; /* by address */
    GPtrArray *files;
};

typedef struct {
    const TnLineSections *sections;
    unsigned version;
    unsigned offset_size;
    unsigned instruction_size;
    int line_base;
    unsigned line_range;
    unsigned opcode_base;
    const uint8_t *operand_counts; /* of the standard opcodes, from 1 */
} LineProgramHeader;

typedef struct {
    uint64_t address;
    uint32_t file, line, discriminator;
    bool discarded;
    bool run_is_open;
    TnLineRun run;
} Machine;

static const Machine initial_machine = {.file = 1, .line = 1};

static uint64_t read_leb128(TnCursor *cursor, bool is_signed)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = tn_cursor_u8(cursor);

        value |= (uint64_t)(byte & 0x7f) << shift;
        if ((byte & 0x80) == 0)
            return is_signed && (byte & 0x40) != 0 ? value | (~UINT64_C(0x7f) << shift) : value;
    }
    return value;
}

static uint64_t read_number(TnCursor *cursor)
{
    return read_leb128(cursor, false);
}

static const char *string_at(TnCursor section, uint64_t offset)
{
    return tn_cursor_take(&section, offset) != NULL ? tn_cursor_string(&section) : "";
}

/* One entry among the folders or the files. */
typedef struct {
    const char *path;
    uint64_t folder;
} LinePathEntry;

/* Returns the field as an entry's path if it is text, and as its folder if it is a number. */
static LinePathEntry read_field(TnCursor *cursor, const LineProgramHeader *header, uint64_t form)
{
    const TnLineSections *sections = header->sections;

    switch (form) {
    case DW_FORM_string:
        return (LinePathEntry){tn_cursor_string(cursor), 0};
    case DW_FORM_line_strp:
    case DW_FORM_strp:
        return (LinePathEntry){
            string_at(form == DW_FORM_strp ? sections->strings : sections->line_strings,
                      tn_cursor_unsigned(cursor, header->offset_size)),
            0};
    case DW_FORM_udata:
        return (LinePathEntry){"", read_number(cursor)};
    case DW_FORM_data1:
        return (LinePathEntry){"", tn_cursor_u8(cursor)};
    case DW_FORM_data2:
        return (LinePathEntry){"", tn_cursor_u16(cursor)};
    case DW_FORM_data4:
        return (LinePathEntry){"", tn_cursor_u32(cursor)};
    case DW_FORM_data8:
        return (LinePathEntry){"", tn_cursor_u64(cursor)};
    default: /* what follows a field of unknown size can't be read */
        tn_cursor_take(cursor,
                       form == DW_FORM_data16      ? 16
                           : form == DW_FORM_block ? read_number(cursor)
                                                   : UINT64_MAX);
        return (LinePathEntry){"", 0};
    }
}

/* `folders` is NULL while the folders themselves are read. */
static void add_path(GPtrArray *paths, const GPtrArray *folders, LinePathEntry entry)
{
    const char *folder =
        folders != NULL && entry.folder < folders->len ? folders->pdata[entry.folder] : NULL;

    g_ptr_array_add(paths,
                    folder == NULL || entry.path[0] == '/'
                        ? g_strdup(entry.path)
                        : g_strconcat(folder, "/", entry.path, NULL));
}

/* From DWARF 5, a list begins with what each entry holds, and in which form. */
static void read_described_paths(TnCursor *cursor, const LineProgramHeader *header,
                                 const GPtrArray *folders, GPtrArray *paths)
{
    unsigned fields = tn_cursor_u8(cursor);
    TnCursor description = *cursor;

    for (unsigned i = 0; i < 2 * fields; i++)
        read_number(cursor);
    for (uint64_t left = read_number(cursor); left > 0 && fields > 0 && !cursor->overrun; left--) {
        TnCursor field = description;
        LinePathEntry entry = {"", 0};

        for (unsigned i = 0; i < fields; i++) {
            uint64_t content = read_number(&field);
            LinePathEntry value = read_field(cursor, header, read_number(&field));

            if (content == DW_LNCT_path)
                entry.path = value.path;
            else if (content == DW_LNCT_directory_index)
                entry.folder = value.folder;
        }
        add_path(paths, folders, entry);
    }
}

/* Before, number 0 is the unit's own, and is left out. */
static void read_plain_paths(TnCursor *cursor, const LineProgramHeader *header,
                             const GPtrArray *folders, GPtrArray *paths)
{
    g_ptr_array_add(paths, NULL);
    for (LinePathEntry entry = {0}; *(entry.path = tn_cursor_string(cursor)) != '\0';) {
        if (folders != NULL) {
            entry.folder = read_number(cursor);
            read_number(cursor); /* its time */
            read_number(cursor); /* its size */
        }
        add_path(paths, folders, entry);
    }
}

static void read_files(TnCursor *cursor, const LineProgramHeader *header, GPtrArray *files)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);

    (header->version >= 5 ? read_described_paths : read_plain_paths)(cursor, header, NULL, folders);
    (header->version >= 5 ? read_described_paths : read_plain_paths)(cursor, header, folders,
                                                                     files);
}

/* Leaves `cursor` over the program. */
static bool read_header(TnCursor *cursor, LineProgramHeader *header, GPtrArray *files)
{
    uint64_t length = tn_cursor_u32(cursor);

    header->offset_size = length == UINT32_MAX ? 8 : 4;
    *cursor = tn_cursor_slice(cursor, length == UINT32_MAX ? tn_cursor_u64(cursor) : length);
    header->version = tn_cursor_u16(cursor);
    if (header->version >= 5)
        tn_cursor_take(cursor, 2); /* the sizes of an address and of a segment */

    TnCursor rest = tn_cursor_slice(cursor, tn_cursor_unsigned(cursor, header->offset_size));
    header->instruction_size = tn_cursor_u8(&rest);
    tn_cursor_take(&rest, header->version >= 4 ? 2 : 1); /* for VLIW, and for breakpoints */
    uint8_t line_base = tn_cursor_u8(&rest);
    header->line_base = line_base < 0x80 ? line_base : line_base - 0x100;
    header->line_range = tn_cursor_u8(&rest);
    header->opcode_base = tn_cursor_u8(&rest);
    header->operand_counts = tn_cursor_take(&rest, header->opcode_base - 1);
    if (rest.overrun || header->version < 2 || header->version > 5 || header->line_range == 0)
        return false;
    read_files(&rest, header, files);
    return true;
}

static void close_run(Machine *machine, GArray *runs)
{
    machine->run.end = machine->address;
    if (machine->run_is_open && !machine->discarded && machine->run.start < machine->run.end)
        g_array_append_val(runs, machine->run);
}

static void add_row(Machine *machine, GArray *runs)
{
    TnLineRun *run = &machine->run;

    if (!machine->run_is_open || run->start != machine->address) {
        close_run(machine, runs);
        run->start = machine->address;
        run->first_file = machine->file;
        run->first_line = machine->line;
    }
    machine->run_is_open = true;
    run->file = machine->file;
    run->line = machine->line;
    run->discriminator = machine->discriminator;
    machine->discriminator = 0;
}

static void run_extended(TnCursor *cursor, Machine *machine, GArray *runs)
{
    TnCursor operation = tn_cursor_slice(cursor, read_number(cursor));
    uint8_t opcode = tn_cursor_u8(&operation);

    if (opcode == DW_LNE_end_sequence) {
        close_run(machine, runs);
        *machine = initial_machine;
    } else if (opcode == DW_LNE_set_address) {
        machine->address = tn_cursor_u64(&operation);
        /* Linkers mark what they discard with 0, or with an address just below it. */
        machine->discarded |= machine->address + 2 <= 2;
    } else if (opcode == DW_LNE_set_discriminator) {
        machine->discriminator = (uint32_t)read_number(&operation);
    }
}

static void run_standard(TnCursor *cursor, const LineProgramHeader *header, unsigned opcode,
                         Machine *machine)
{
    switch (opcode) {
    case DW_LNS_advance_pc:
        machine->address += read_number(cursor) * header->instruction_size;
        break;
    case DW_LNS_const_add_pc:
        machine->address +=
            (uint64_t)((255 - header->opcode_base) / header->line_range) * header->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc:
        machine->address += tn_cursor_u16(cursor);
        break;
    case DW_LNS_advance_line:
        machine->line += (uint32_t)read_leb128(cursor, true);
        break;
    case DW_LNS_set_file:
        machine->file = (uint32_t)read_number(cursor);
        break;
    default:
        for (unsigned i = 0; i < header->operand_counts[opcode - 1]; i++)
            read_number(cursor);
    }
}

static void run_program(TnCursor *cursor, const LineProgramHeader *header, GArray *runs)
{
    Machine machine = initial_machine;

    while (tn_cursor_left(cursor) > 0) {
        unsigned opcode = tn_cursor_u8(cursor);

        if (opcode >= header->opcode_base) {
            opcode -= header->opcode_base;
            machine.address += (uint64_t)(opcode / header->line_range) * header->instruction_size;
            machine.line += (uint32_t)header->line_base + opcode % header->line_range;
            add_row(&machine, runs);
        } else if (opcode == DW_LNS_copy) {
            add_row(&machine, runs);
        } else if (opcode == 0) {
            run_extended(cursor, &machine, runs);
        } else {
            run_standard(cursor, header, opcode, &machine);
        }
    }
}

/* Far quicker than sorting the runs themselves. */
static GArray *find_sequences(const GArray *runs)
{
    GArray *sequences = g_array_new(FALSE, FALSE, sizeof(Sequence));
    const TnLineRun *run = (void *)runs->data;

    for (guint first = 0, end = 1; end <= runs->len; end++)
        if (end == runs->len || run[end].start != run[end - 1].end) {
            Sequence sequence = {run[first].start, run[end - 1].end, first, end - first};

            g_array_append_val(sequences, sequence);
            first = end;
        }
    tn_address_sort(sequences);
    return sequences;
}

TnLineTable *tn_line_table_read(const TnLineSections *sections, uint64_t offset)
{
    TnLineTable *table = g_new(TnLineTable, 1);
    TnCursor cursor = sections->line;
    LineProgramHeader header = {.sections = sections};

    table->runs = g_array_new(FALSE, FALSE, sizeof(TnLineRun));
    table->files = g_ptr_array_new_with_free_func(g_free);
    if (tn_cursor_take(&cursor, offset) != NULL && read_header(&cursor, &header, table->files))
        run_program(&cursor, &header, table->runs);
    table->sequences = find_sequences(table->runs);
    return table;
}

void tn_line_table_free(TnLineTable *table)
{
    g_array_unref(table->runs);
    g_array_unref(table->sequences);
    g_ptr_array_unref(table->files);
    g_free(table);
}

TnLineRun tn_line_table_at(const TnLineTable *table, uint64_t address)
{
    const Sequence *sequences = (void *)table->sequences->data;
    guint above = tn_address_search(table->sequences, address + 1);

    if (above == 0 || address >= sequences[above - 1].end)
        return (TnLineRun){
            .end = above < table->sequences->len ? sequences[above].start : UINT64_MAX,
            .file = UINT32_MAX,
            .first_file = UINT32_MAX,
        };

    const TnLineRun *run = &g_array_index(table->runs, TnLineRun, sequences[above - 1].first);
    for (guint length = sequences[above - 1].length; length > 1; length -= length / 2)
        if (run[length / 2].start <= address)
            run += length / 2;
    return *run;
}

const char *tn_line_table_file(const TnLineTable *table, uint32_t number)
{
    return number < table->files->len ? table->files->pdata[number] : NULL;
}
