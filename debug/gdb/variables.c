/* Values, printed whole or as trees of gdb's variable objects. */
#include "debug/gdb/private.h"

#include <string.h>

/* How python/tunan_printers.py names the child at which it has cut a container. */
#define CUT "..."

GPtrArray *tn_gdb_locals(TnBackend *base, TnPlace place, GError **error)
{
    if (place.frame >= TN_INTERPRETED_FRAME)
        return g_ptr_array_new();

    g_autoptr(TnMiRecord) reply =
        tn_gdb_ask(base, place, error, "-stack-list-variables", "--all-values");

    if (reply == NULL)
        return NULL;

    GPtrArray *locals = TN_ARRAY_OF(tn_variable_free);

    TN_MI_FOREACH(value, tn_mi_get(reply->results, "variables")) {
        TnVariable *variable = g_new0(TnVariable, 1);

        variable->name = g_strdup(tn_mi_text(value, "name"));
        variable->value = g_strdup(tn_mi_text(value, "value"));
        g_ptr_array_add(locals, variable);
    }
    return locals;
}

static char *value_of(const TnMiRecord *reply)
{
    const char *value = reply != NULL ? tn_mi_text(reply->results, "value") : NULL;

    return reply != NULL ? g_strdup(value != NULL ? value : "") : NULL;
}

char *tn_gdb_evaluate(TnBackend *base, TnPlace place, const char *expression, GError **error)
{
    if (!tn_gdb_check_subscripts(base, place, expression, error))
        return NULL;

    g_autofree char *quoted = tn_mi_quote(expression);
    g_autoptr(TnMiRecord) reply =
        tn_gdb_ask(base, place, error, "-data-evaluate-expression", "%s", quoted);

    return value_of(reply);
}

/* gdb counts the gaps of a Fortran array with a stride as elements, so its type is asked, as in
 * "real(kind=8) (5,-2:47)". The children are of the last dimension. */
static void recount(TnVariable *array)
{
    g_auto(GStrv) parts = g_regex_split_simple("[(,](?:(-?\\d+):)?(-?\\d+)\\)$", array->type, 0, 0);

    if (g_strv_length(parts) < 3)
        return;

    gint64 first = *parts[1] != '\0' ? g_ascii_strtoll(parts[1], NULL, 10) : 1;

    array->children = (int)CLAMP(g_ascii_strtoll(parts[2], NULL, 10) - first + 1, 0, G_MAXINT);
    g_free(array->value);
    array->value = g_strdup_printf("[%d]", array->children);
}

static TnVariable *read_object(const TnMiValue *object, const char *name)
{
    const char *value = tn_mi_text(object, "value");
    const char *hint = tn_mi_text(object, "displayhint");
    /* A pretty-printer yields its children one by one, so gdb can't count them. */
    bool uncounted = tn_mi_number(object, "dynamic", 0) != 0 && g_strcmp0(hint, "string") != 0
        && tn_mi_number(object, "has_more", 1) != 0;
    TnVariable *variable = g_new(TnVariable, 1);

    *variable = (TnVariable){
        .name = g_strdup(name),
        .value = g_strdup(value != NULL ? value : ""),
        .type = g_strdup(tn_mi_text(object, "type")),
        .handle = g_strdup(tn_mi_text(object, "name")),
        .children = uncounted ? -1 : (int)tn_mi_number(object, "numchild", 0),
    };
    if (*variable->value == '[' && variable->type != NULL)
        recount(variable);
    variable->indexed = variable->children > 0 && *variable->value == '[';
    return variable;
}

TnVariable *tn_gdb_inspect(TnBackend *base, TnPlace place, const char *expression, GError **error)
{
    if (!tn_gdb_check_subscripts(base, place, expression, error))
        return NULL;

    g_autofree char *quoted = tn_mi_quote(expression);
    g_autoptr(GError) cause = NULL;
    g_autoptr(TnMiRecord) reply = tn_gdb_ask(base, place, &cause, "-var-create", "- * %s", quoted);

    if (reply == NULL && cause->domain == TN_GDB_CANCELLED) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }

    /* Only evaluating says what is wrong with an expression. */
    g_autofree char *value = reply == NULL ? tn_gdb_evaluate(base, place, expression, error) : NULL;

    if (value != NULL)
        reply = tn_gdb_ask(base, place, error, "-var-create", "- * %s", quoted);
    if (reply == NULL)
        return NULL;

    TnVariable *variable = read_object(reply->results, expression);

    if (variable->handle != NULL)
        g_ptr_array_add(tn_gdb_inferior(tn_gdb_backend(base), place.rank)->handles,
                        g_strdup(variable->handle));
    return variable;
}

static TnVariable *new_leaf(const char *name, char *value)
{
    TnVariable *variable = g_new(TnVariable, 1);

    *variable = (TnVariable){.name = g_strdup(name), .value = value};
    return variable;
}

static TnVariable *inspect_local(TnBackend *base, TnPlace place, const char *name)
{
    g_autoptr(GError) unreadable = NULL;
    TnVariable *variable = tn_gdb_inspect(base, place, name, &unreadable);

    return unreadable != NULL ? new_leaf(name, g_strdup_printf("<%s>", unreadable->message))
                              : variable;
}

/* The local at POSITION in gdb's list, which HIDERS others hide. Without Python it is no tree. */
static TnVariable *inspect_shadowed(TnBackend *base, TnPlace place, const char *name, int hiders,
                                    guint position)
{
    g_autofree char *expression = g_strdup_printf("$_shadowed(\"%s\", %d)", name, hiders);
    TnVariable *variable = tn_gdb_inspect(base, place, expression, NULL);
    g_autoptr(GPtrArray) printed = variable == NULL ? tn_gdb_locals(base, place, NULL) : NULL;
    const TnVariable *same =
        printed != NULL && position < printed->len ? printed->pdata[position] : NULL;

    if (variable == NULL)
        variable = new_leaf(NULL, g_strdup(same != NULL ? same->value : _("<unreadable>")));
    g_free(variable->name);
    variable->name = hiders == 1 ? g_strdup_printf(_("%s (outer)"), name)
                                 : g_strdup_printf(_("%s (outer %d)"), name, hiders);
    return variable;
}

GPtrArray *tn_gdb_inspect_locals(TnBackend *base, TnPlace place, GError **error)
{
    if (place.frame >= TN_INTERPRETED_FRAME)
        return g_ptr_array_new();

    g_autoptr(TnMiRecord) reply =
        tn_gdb_ask(base, place, error, "-stack-list-variables", "--no-values");
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    if (reply == NULL)
        return NULL;

    GPtrArray *locals = TN_ARRAY_OF(tn_variable_free);

    TN_MI_FOREACH(value, tn_mi_get(reply->results, "variables")) {
        const char *name = tn_mi_text(value, "name") ?: "";
        /* A name means its innermost variable, which is listed first. */
        int hiders = GPOINTER_TO_INT(g_hash_table_lookup(seen, name));

        g_hash_table_insert(seen, (char *)name, GINT_TO_POINTER(hiders + 1));
        g_ptr_array_add(locals,
                        hiders == 0 ? inspect_local(base, place, name)
                                    : inspect_shadowed(base, place, name, hiders, locals->len));
    }
    return locals;
}

/* A map's printer yields each key, and then its value. */
static void pair_up(GPtrArray *children)
{
    for (guint i = 0; i + 1 < children->len; i++) {
        TnVariable *key = children->pdata[i];
        TnVariable *value = children->pdata[i + 1];

        if (key->children != 0) {
            i++;
            continue;
        }
        if (g_strcmp0(value->name, CUT) != 0) {
            g_free(value->name);
            value->name = g_strdup_printf("[%s]", key->value);
        }
        g_ptr_array_remove_index(children, i);
    }
}

static TnVariable *read_child(const TnMiValue *child)
{
    const char *name = tn_mi_text(child, "exp") ?: "";

    if (g_str_has_prefix(name, CUT))
        return new_leaf(name, g_strdup(_("<error: unreadable, or not constructed yet>")));
    return read_object(child, name);
}

static TnMiRecord *list_children(TnBackend *base, TnPlace place, const char *handle, int first,
                                 int count, GError **error)
{
    g_autofree char *quoted = tn_mi_quote(handle);

    return tn_gdb_ask(base, place, error, "-var-list-children", "--all-values %s %d %d", quoted,
                      first, first + count);
}

/* NOLINTNEXTLINE(misc-no-recursion): an access group holds no other */
static bool add_children(TnBackend *base, TnPlace place, const TnMiRecord *reply,
                         GPtrArray *children, GError **error)
{
    TN_MI_FOREACH(child, tn_mi_get(reply->results, "children")) {
        g_autoptr(TnVariable) variable = read_child(child);

        /* C++ members come in typeless groups called public, protected and private. */
        if (variable->type != NULL || variable->children <= 0 || variable->handle == NULL) {
            g_ptr_array_add(children, g_steal_pointer(&variable));
            continue;
        }

        g_autoptr(TnMiRecord) group =
            list_children(base, place, variable->handle, 0, variable->children, error);

        if (group == NULL || !add_children(base, place, group, children, error))
            return false;
    }
    return true;
}

GPtrArray *tn_gdb_members(TnBackend *base, TnPlace place, const char *handle, int first, int count,
                          bool *is_map, GError **error)
{
    g_autoptr(GPtrArray) children = TN_ARRAY_OF(tn_variable_free);
    g_autoptr(TnMiRecord) reply = list_children(base, place, handle, first, count, error);

    *is_map = reply != NULL && g_strcmp0(tn_mi_text(reply->results, "displayhint"), "map") == 0;
    /* FIRST and COUNT are of entries. */
    if (*is_map && (first > 0 || tn_mi_number(reply->results, "has_more", 0) != 0)) {
        tn_mi_record_free(reply);
        reply = list_children(base, place, handle, 2 * first, 2 * count, error);
    }
    if (reply == NULL || !add_children(base, place, reply, children, error))
        return NULL;
    if (*is_map)
        pair_up(children);
    return g_steal_pointer(&children);
}

GPtrArray *tn_gdb_children(TnBackend *base, TnPlace place, const char *handle, int first, int count,
                           GError **error)
{
    bool is_map = false;

    return tn_gdb_members(base, place, handle, first, count, &is_map, error);
}

/* An element of a container has no expression, so it is reached through its variable object. */
static bool hold(TnBackend *base, TnPlace place, const char *object)
{
    g_autoptr(TnMiRecord) reply =
        tn_gdb_ask(base, place, NULL, "-var-set-visualizer", "%s tunan_objects.hold", object);

    return reply != NULL;
}

char *tn_gdb_assign(TnBackend *base, TnPlace place, const char *handle, const char *value,
                    GError **error)
{
    g_autofree char *object = tn_mi_quote(handle);
    g_autofree char *expression = tn_mi_quote(value);
    g_autoptr(GError) refusal = NULL;
    g_autoptr(TnMiRecord) reply =
        tn_gdb_ask(base, place, &refusal, "-var-assign", "%s %s", object, expression);

    if (reply != NULL)
        return value_of(reply);
    if (strstr(refusal->message, "not editable") == NULL || !hold(base, place, object)) {
        g_propagate_error(error, g_steal_pointer(&refusal));
        return NULL;
    }

    /* A class, such as std::string, is set as the program would set it. */
    g_autofree char *call = g_strdup_printf("$_held->operator=(%s), *$_held", value);

    return tn_gdb_evaluate(base, place, call, error);
}

char *tn_gdb_expression_of(TnBackend *base, TnPlace place, const char *handle)
{
    g_autofree char *object = tn_mi_quote(handle);
    g_autoptr(TnMiRecord) reply =
        tn_gdb_ask(base, place, NULL, "-var-info-path-expression", "%s", object);

    return reply != NULL ? g_strdup(tn_mi_text(reply->results, "path_expr")) : NULL;
}

void tn_gdb_drop_handles(TnInferior *inferior)
{
    for (guint i = 0; i < inferior->handles->len; i++)
        tn_gdb_send(inferior->backend->gdb, NULL, NULL, "-var-delete %s",
                    (const char *)inferior->handles->pdata[i]);
    g_ptr_array_set_size(inferior->handles, 0);
}
