#include "fdo/profile/llvm.h"

#include "base/file.h"

/* A large program has a million numbers, and printf would take longer than all the rest. */
static void append_number(GString *text, char before, uint64_t number)
{
    char digits[24], *first = digits + sizeof digits;

    do
        *--first = (char)('0' + number % 10);
    while ((number /= 10) > 0);
    *--first = before;
    g_string_append_len(text, first, digits + sizeof digits - first);
}

static void append_position(GString *text, TnPosition position, unsigned depth)
{
    for (unsigned i = 1; i < depth; i++)
        g_string_append_c(text, ' ');
    /* LLVM keeps 16 bits, so a line above the declaration wraps around there too. */
    append_number(text, ' ', (uint16_t)position.offset);
    if (position.discriminator != 0)
        append_number(text, '.', position.discriminator);
    g_string_append_c(text, ':');
}

static void append_name(GString *text, const char *name, uint64_t count)
{
    g_string_append(text, name);
    append_number(text, ':', count);
}

static void append_line(GString *text, const TnLineCount *line, unsigned depth)
{
    append_position(text, line->position, depth);
    append_number(text, ' ', line->count);
    for (guint i = 0; line->targets != NULL && i < line->targets->len; i++) {
        const TnCallTarget *target = &g_array_index(line->targets, TnCallTarget, i);

        g_string_append_c(text, ' ');
        append_name(text, target->name, target->count);
    }
    g_string_append_c(text, '\n');
}

static void append_body(GString *text, const TnBody *body, unsigned depth)
{
    for (guint i = 0; i < body->lines->len; i++)
        append_line(text, &g_array_index(body->lines, TnLineCount, i), depth);
    for (guint i = 0; i < body->inlined->len; i++) {
        const TnBody *callee = body->inlined->pdata[i];

        append_position(text, callee->call_site, depth);
        g_string_append_c(text, ' ');
        append_name(text, callee->name, callee->weight);
        g_string_append_c(text, '\n');
        append_body(text, callee, depth + 1);
    }
}

static const char *whole_name(const char *name)
{
    return name;
}

/* These are comments to LLVM. With them, agent/recipe/fit renames static functions for another
 * path. */
static void append_units(GString *text, GHashTable *units)
{
    g_autoptr(GList) numbers = g_list_sort(g_hash_table_get_keys(units), (GCompareFunc)strcmp);

    for (const GList *number = numbers; number != NULL; number = number->next) {
        const char *path = g_hash_table_lookup(units, number->data);
        g_autofree char *folder = g_path_get_dirname(path), *above = g_path_get_dirname(folder);

        g_string_append_printf(text, "# unit %s %s\n", (const char *)number->data,
                               tn_path_within(above, path));
    }
}

GBytes *tn_llvm_encode(const TnProfile *profile, TnEvents *events)
{
    g_autoptr(GPtrArray) functions = tn_profile_select(profile, whole_name, events);

    if (functions->len == 0)
        return NULL;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < functions->len; i++) {
        const TnFunctionProfile *function = functions->pdata[i];

        append_name(text, function->body->name, function->body->weight);
        append_number(text, ':', function->entries);
        g_string_append_c(text, '\n');
        append_body(text, function->body, 1);
    }
    append_units(text, tn_profile_units(profile));
    return g_string_free_to_bytes(text);
}
