#include "fdo/profile/folded.h"

#include "binary/symbolize.h"
#include "fdo/profile/body.h"

#include <string.h>

/* The names of the addresses that the stacks have in one binary. */
typedef struct {
    const TnEvidence *evidence;
    GArray *addresses; /* of uint64_t, sorted */
    char **names;      /* for each; NULL where DWARF has none */
} Names;

static void free_names(void *data)
{
    Names *names = data;

    for (guint i = 0; names->names != NULL && i < names->addresses->len; i++)
        g_free(names->names[i]);
    g_free(names->names);
    g_array_unref(names->addresses);
    g_free(names);
}

static void append_function(GString *text, const char *name)
{
    g_autofree char *display = tn_symbol_display_name(name);

    g_string_append(text, g_strdelimit(display, ";\n", ' '));
}

static void append_inline_stack(GString *text, const GArray *frames, uint32_t index)
{
    const TnInlineFrame *frame = &g_array_index(frames, TnInlineFrame, index);

    if (index != 0) {
        append_inline_stack(text, frames, frame->caller);
        g_string_append_c(text, ';');
    }
    append_function(text, frame->name);
}

static void name_function(const TnSourceFunction *function, void *data)
{
    static GMutex lock; /* folded bodies may give one address to two functions */
    Names *names = data;

    for (guint i = 0; i < function->spans->len; i++) {
        const TnSourceSpan *span = &g_array_index(function->spans, TnSourceSpan, i);
        guint end = tn_address_search(names->addresses, span->end);

        for (guint j = tn_address_search(names->addresses, span->start); j < end; j++) {
            GString *text = g_string_new(NULL);

            append_inline_stack(text, function->frames, span->frame);
            g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
            g_free(names->names[j]);
            names->names[j] = g_string_free(text, FALSE);
        }
    }
}

/* A return address is just past its call, and may already be in another inlined function. */
static bool frame_address(const Names *names, const TnStack *stack, size_t index, uint64_t *address)
{
    return tn_elf_offset_to_address(names->evidence->elf, stack->frames[index].offset - (index > 0),
                                    address);
}

static void collect_addresses(GHashTable *binaries, const TnOverview *overview,
                              const TnStack *stack)
{
    for (size_t i = 0; i < stack->depth; i++) {
        const TnSampledBinary *binary = stack->frames[i].binary;
        const TnEvidence *evidence = g_hash_table_lookup(overview->evidence, binary);
        Names *names = g_hash_table_lookup(binaries, binary);
        uint64_t address;

        if (evidence == NULL)
            continue;
        if (names == NULL) {
            names = g_new(Names, 1);
            *names = (Names){evidence, g_array_new(FALSE, FALSE, sizeof(uint64_t)), NULL};
            g_hash_table_insert(binaries, (void *)binary, names);
        }
        if (frame_address(names, stack, i, &address))
            g_array_append_val(names->addresses, address);
    }
}

static void name_addresses(void *binary, void *data, void *unused)
{
    Names *names = data;
    uint64_t *addresses = (void *)names->addresses->data;
    guint distinct = 0;

    tn_address_sort(names->addresses);
    for (guint i = 0; i < names->addresses->len; i++)
        if (distinct == 0 || addresses[i] != addresses[distinct - 1])
            addresses[distinct++] = addresses[i];
    g_array_set_size(names->addresses, distinct);
    names->names = g_new0(char *, distinct + 1);
    /* Without debug information, symbols serve. */
    tn_symbolize(names->evidence->elf, names->evidence->symbols, names->addresses, name_function,
                 names, NULL);
}

static void append_frame(GString *text, GHashTable *binaries, const TnStack *stack, size_t index)
{
    const TnSampledBinary *binary = stack->frames[index].binary;
    const Names *names = g_hash_table_lookup(binaries, binary);
    const TnSymbol *symbol = NULL;
    const char *inlined = NULL;
    uint64_t address;

    if (names != NULL && frame_address(names, stack, index, &address)) {
        inlined = names->names[tn_address_search(names->addresses, address)];
        symbol = tn_symbols_at(names->evidence->symbols, address);
    }
    if (inlined != NULL) {
        g_string_append(text, inlined);
    } else if (symbol != NULL) {
        append_function(text, symbol->name);
    } else if (binary != NULL) {
        g_autofree char *file = g_path_get_basename(binary->path);
        g_string_append_printf(text, "[%s]", g_strdelimit(file, ";\n", ' '));
    } else {
        g_string_append(text, TN_NO_FILE);
    }
}

static TnFoldedStack fold(GHashTable *binaries, const TnStack *stack)
{
    GString *text = g_string_new(NULL);

    for (size_t i = stack->depth; i-- > 0;) {
        append_frame(text, binaries, stack, i);
        if (i > 0)
            g_string_append_c(text, ';');
    }
    return (TnFoldedStack){g_string_free(text, FALSE), stack->count};
}

static int compare_stacks(const void *left, const void *right)
{
    return strcmp(((const TnFoldedStack *)left)->frames, ((const TnFoldedStack *)right)->frames);
}

static void clear_stack(void *stack)
{
    g_free(((TnFoldedStack *)stack)->frames);
}

static void join_repeats(GArray *folded)
{
    TnFoldedStack *stacks = (void *)folded->data;
    guint kept = 0;

    g_array_sort(folded, compare_stacks);
    for (guint i = 0; i < folded->len; i++) {
        if (kept == 0 || compare_stacks(&stacks[kept - 1], &stacks[i]) != 0) {
            stacks[kept++] = stacks[i];
            continue;
        }
        stacks[kept - 1].samples = tn_count_sum(stacks[kept - 1].samples, stacks[i].samples);
        clear_stack(&stacks[i]);
    }
    g_array_set_size(folded, kept);
}

GArray *tn_folded_stacks(const TnOverview *overview)
{
    g_autoptr(GHashTable) binaries = g_hash_table_new_full(NULL, NULL, NULL, free_names);
    g_autoptr(GList) stacks = g_hash_table_get_keys(overview->samples->stacks);
    GArray *folded = g_array_new(FALSE, FALSE, sizeof(TnFoldedStack));

    for (const GList *link = stacks; link != NULL; link = link->next)
        collect_addresses(binaries, overview, link->data);
    g_hash_table_foreach(binaries, name_addresses, NULL);
    for (const GList *link = stacks; link != NULL; link = link->next) {
        TnFoldedStack stack = fold(binaries, link->data);

        g_array_append_val(folded, stack);
    }
    join_repeats(folded);
    g_array_set_clear_func(folded, clear_stack);
    return folded;
}
