#include "fdo/stale/outline.h"

#include "binary/symbolize.h"
#include "fdo/gcda/notes.h"

#include <elfutils/libdw.h>

/* A line further from its function's declaration than this is of another file's, or is damage. */
enum {
    LONGEST_FUNCTION = 100000,
};

/* Files go by their names alone, since a release is built in a folder of its own. */
typedef struct {
    const char *file;
    uint32_t line;
    TnLineShape shape;
} OutlineLine;

static guint hash_line(const void *line)
{
    return g_direct_hash(((const OutlineLine *)line)->file) * 31
        + ((const OutlineLine *)line)->line;
}

static gboolean same_line(const void *left, const void *right)
{
    const OutlineLine *a = left, *b = right;

    return a->file == b->file && a->line == b->line;
}

static void add_row(GHashTable *shapes, const char *file, Dwarf_Line *row)
{
    int number = 0, column = 0;

    dwarf_lineno(row, &number);
    dwarf_linecol(row, &column);

    OutlineLine *line = g_hash_table_lookup(shapes, &(OutlineLine){file, (uint32_t)number});
    if (line == NULL) {
        line = g_new(OutlineLine, 1);
        *line = (OutlineLine){file, (uint32_t)number, {0, UINT32_MAX}};
        g_hash_table_add(shapes, line);
    }
    line->shape.columns |= (uint64_t)1 << (unsigned)column % 64;
    line->shape.leftmost =
        column > 0 ? MIN(line->shape.leftmost, (uint32_t)column) : line->shape.leftmost;
}

static void read_shapes(const TnElf *debug_file, GHashTable *shapes)
{
    Dwarf *dwarf = dwarf_begin_elf(tn_elf_descriptor(debug_file), DWARF_C_READ, NULL);
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;

    while (dwarf != NULL && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0) {
        Dwarf_Lines *rows = NULL;
        size_t count = 0;
        const char *last_path = NULL, *file = NULL;

        for (size_t i = 0; (i > 0 || dwarf_getsrclines(&die, &rows, &count) == 0) && i < count;
             i++) {
            const char *path = dwarf_linesrc(dwarf_onesrcline(rows, i), NULL, NULL);

            if (path != last_path && path != NULL)
                file = tn_notes_file_name(last_path = path);
            if (path != NULL)
                add_row(shapes, file, dwarf_onesrcline(rows, i));
        }
    }
    dwarf_end(dwarf);
}

typedef struct {
    GHashTable *functions; /* a set */
    GMutex lock;
} OutlineReader;

static guint hash_function(const void *function)
{
    return g_direct_hash(((const TnOutlinedFunction *)function)->name)
        + ((const TnOutlinedFunction *)function)->first;
}

static gboolean same_function(const void *left, const void *right)
{
    const TnOutlinedFunction *a = left, *b = right;

    return a->name == b->name && a->first == b->first;
}

/* FILE is NULL for the line of an inlined call. */
static void add_line(GHashTable *functions, const TnSourceFunction *source, uint32_t index,
                     const char *file, uint32_t line)
{
    const TnInlineFrame *frame = &g_array_index(source->frames, TnInlineFrame, index);
    TnOutlinedFunction wanted = {frame->name, .first = frame->declaration_line,
                                 .last = frame->declaration_line};
    TnOutlinedFunction *function = g_hash_table_lookup(functions, &wanted);

    if (wanted.first == 0 || line < wanted.first || line - wanted.first > LONGEST_FUNCTION)
        return;
    if (function == NULL) {
        function = g_new(TnOutlinedFunction, 1);
        *function = wanted;
        g_hash_table_add(functions, function);
    }
    if (function->file == NULL)
        function->file = tn_source_path(source, file);
    if (index == 0 || function->unit == NULL)
        function->unit = tn_source_path(source, source->unit);
    if (file == NULL || tn_notes_file_name(file) == tn_notes_file_name(function->file))
        function->last = MAX(function->last, line);
}

static void visit_function(const TnSourceFunction *source, void *data)
{
    OutlineReader *reader = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->lock);

    for (guint i = 0; i < source->spans->len; i++) {
        const TnSourceSpan *span = &g_array_index(source->spans, TnSourceSpan, i);

        add_line(reader->functions, source, span->frame, span->file, span->location.line);
    }
    for (guint i = 1; i < source->frames->len; i++) {
        const TnInlineFrame *frame = &g_array_index(source->frames, TnInlineFrame, i);

        add_line(reader->functions, source, frame->caller, NULL, frame->call_site.line);
    }
}

static int compare_functions(const void *left, const void *right)
{
    const TnOutlinedFunction *a = *(const TnOutlinedFunction *const *)left;
    const TnOutlinedFunction *b = *(const TnOutlinedFunction *const *)right;

    return strcmp(a->name, b->name) ?: (a->first > b->first) - (a->first < b->first);
}

TnOutline *tn_outline_read(const char *const *binaries)
{
    TnOutline *outline = g_new(TnOutline, 1);
    g_autoptr(GHashTable) functions = g_hash_table_new(hash_function, same_function);
    OutlineReader reader = {functions};
    GHashTableIter each;
    void *function;

    *outline = (TnOutline){g_ptr_array_new_with_free_func(g_free),
                           g_hash_table_new_full(hash_line, same_line, g_free, NULL)};
    g_mutex_init(&reader.lock);
    for (; *binaries != NULL; binaries++) {
        g_autoptr(TnElf) elf = tn_elf_open(*binaries, NULL);

        if (elf == NULL || !tn_elf_has_debug_info(elf))
            continue;

        g_autoptr(TnSymbols) symbols = tn_symbols_read(elf);
        g_autoptr(GArray) addresses = tn_symbols_addresses(symbols);
        tn_symbolize(elf, symbols, addresses, visit_function, &reader, NULL);
        read_shapes(tn_elf_debug_file(elf), outline->shapes);
    }
    g_mutex_clear(&reader.lock);
    for (g_hash_table_iter_init(&each, functions); g_hash_table_iter_next(&each, &function, NULL);)
        g_ptr_array_add(outline->functions, function);
    g_ptr_array_sort(outline->functions, compare_functions);
    return outline;
}

void tn_outline_free(TnOutline *outline)
{
    g_ptr_array_unref(outline->functions);
    g_hash_table_unref(outline->shapes);
    g_free(outline);
}

TnLineShape *tn_outline_shapes(const TnOutline *outline, const TnOutlinedFunction *function)
{
    TnLineShape *shapes = g_new0(TnLineShape, tn_outlined_length(function));
    const char *file = tn_notes_file_name(function->file ?: "");

    for (uint32_t i = 0; i < tn_outlined_length(function); i++) {
        const OutlineLine *line =
            g_hash_table_lookup(outline->shapes, &(OutlineLine){file, function->first + i});

        if (line != NULL)
            shapes[i] = line->shape;
    }
    return shapes;
}
