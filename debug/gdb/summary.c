/* Trees in which an aggregate shows its first members, where gdb has only "{...}". */
#include "debug/gdb/private.h"

#include <string.h>

#define OPAQUE "{...}"

enum {
    MEMBERS_SHOWN = 6,
    ENOUGH_TEXT = 80
};

/* "[3]" in a sequence only says where the element is. */
static bool is_position(const char *name, guint position)
{
    g_autofree char *subscript = g_strdup_printf("[%u]", position);

    return strcmp(name, subscript) == 0;
}

static char *join_members(const GPtrArray *members, bool are_keyed)
{
    GString *text = g_string_new("{");
    guint shown = 0;

    for (; shown < MIN(members->len, MEMBERS_SHOWN) && text->len < ENOUGH_TEXT; shown++) {
        const TnVariable *member = members->pdata[shown];
        const char *name = member->name != NULL ? member->name : "";

        if (shown > 0)
            g_string_append(text, ", ");
        if (are_keyed || !is_position(name, shown))
            g_string_append_printf(text, "%s = ", name);
        g_string_append(text, member->indexed ? OPAQUE : member->value);
    }
    g_string_append(text, shown < members->len ? ", ...}" : "}");
    return g_string_free(text, FALSE);
}

static void summarise(TnBackend *base, TnPlace place, TnVariable *variable)
{
    bool is_opaque = g_str_has_suffix(variable->value, OPAQUE);

    /* A later gdb gives a container its printer's words, such as "std::map with 2 elements". */
    if (variable->handle == NULL || !(is_opaque || variable->children < 0))
        return;

    bool is_map = false;
    g_autoptr(GPtrArray) members =
        tn_gdb_members(base, place, variable->handle, 0, MEMBERS_SHOWN + 1, &is_map, NULL);

    if (members == NULL || (members->len == 0 && !is_opaque))
        return;

    /* A reference has its address in front. */
    g_autofree char *lead = variable->value;
    g_autofree char *joined = join_members(members, is_map);

    if (is_opaque)
        lead[strlen(lead) - strlen(OPAQUE)] = '\0';
    variable->value = g_strconcat(lead, is_opaque ? "" : " = ", joined, NULL);
}

/* gdb misreads each element of a Fortran array that runs backwards, but prints the whole rightly.
 */
static void print_if_reversed(TnBackend *base, TnPlace place, TnVariable *variable)
{
    bool may_be = variable->indexed && variable->type != NULL
        && g_str_has_suffix(variable->type, ")") && strstr(variable->type, "allocatable") == NULL;
    g_autoptr(TnArray) array = may_be ? tn_gdb_array(base, place, variable->name, NULL) : NULL;

    if (array == NULL || tn_array_reversed_bytes(array) == 0)
        return;
    g_free(variable->value);
    variable->value =
        tn_gdb_evaluate(base, place, variable->name, NULL) ?: g_strdup(_("<unreadable>"));
    variable->children = 0;
    variable->indexed = false;
}

static GPtrArray *summarise_each(TnBackend *base, TnPlace place, GPtrArray *variables)
{
    for (guint i = 0; variables != NULL && i < variables->len; i++)
        summarise(base, place, variables->pdata[i]);
    return variables;
}

GPtrArray *tn_gdb_summarised_locals(TnBackend *base, TnPlace place, GError **error)
{
    GPtrArray *locals = tn_gdb_inspect_locals(base, place, error);

    for (guint i = 0; locals != NULL && i < locals->len; i++)
        print_if_reversed(base, place, locals->pdata[i]);
    return summarise_each(base, place, locals);
}

TnVariable *tn_gdb_summarised(TnBackend *base, TnPlace place, const char *expression,
                              GError **error)
{
    TnVariable *variable = tn_gdb_inspect(base, place, expression, error);

    if (variable == NULL)
        return NULL;
    print_if_reversed(base, place, variable);
    summarise(base, place, variable);
    return variable;
}

GPtrArray *tn_gdb_summarised_children(TnBackend *base, TnPlace place, const char *handle, int first,
                                      int count, GError **error)
{
    return summarise_each(base, place, tn_gdb_children(base, place, handle, first, count, error));
}
