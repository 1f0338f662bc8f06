/* Values, printed whole or as trees, with device memory and containers as users expect them. */
#include "debug/cuda/expression.h"
#include "debug/cuda/private.h"

#include <string.h>

enum {
    LISTED_MAX = 10000,
    SUMMARY_MAX = 100
};

static void replace_text(char **text, char *other)
{
    g_free(*text);
    *text = other;
}

/* gdb prints a reference as its address, or with a value that it has read from the host. */
static bool needs_following(TnCuda *cuda, const char *value)
{
    return g_str_has_prefix(value, "@0x")
        && (strchr(value, ':') == NULL
            || tn_cuda_memory_at(cuda, g_ascii_strtoull(value + 1, NULL, 16)) == TN_MEMORY_DEVICE);
}

/* VALUE is how gdb prints EXPRESSION. */
static char *present(TnCuda *cuda, TnPlace place, const char *expression, const char *value)
{
    g_auto(TnSequence) array = {0};
    g_autofree char *object = NULL;
    g_autofree char *referred = NULL;

    if (needs_following(cuda, value) && !tn_expression_has_effects(expression)) {
        object = tn_cuda_is_on_device(place) ? NULL : tn_cuda_reach(cuda, place, expression);
        if (object == NULL)
            object = g_strdup_printf("*&(%s)", expression);
        referred = tn_gdb_evaluate(cuda->base, place, object, NULL);
    }
    if (referred != NULL) {
        expression = object;
        value = referred;
    }
    if (tn_cuda_see_array(cuda, place, expression, value, &array))
        return g_steal_pointer(&array.summary);
    return tn_cuda_print_containers(cuda, place, expression, value);
}

GPtrArray *tn_cuda_locals(TnBackend *base, TnPlace place, GError **error)
{
    GPtrArray *locals = tn_gdb_locals(base, place, error);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; locals != NULL && i < locals->len; i++) {
        TnVariable *local = locals->pdata[i];

        /* A name means its innermost variable, which is listed first. */
        if (local->name != NULL && local->value != NULL && g_hash_table_add(seen, local->name))
            replace_text(&local->value, present(tn_cuda(base), place, local->name, local->value));
    }
    return locals;
}

/* While a function is called, the other threads of an OpenMP team would run into the breakpoint at
 * which this one is, and wreck the call. Returns the numbers of those that it has disabled. */
static char *suspend_breakpoints(TnCuda *cuda, TnPlace place, const char *expression)
{
    bool calls = !tn_cuda_is_on_device(place) && tn_expression_has_effects(expression);
    g_autoptr(TnMiRecord) reply = calls ? tn_gdb_call(cuda->gdb, NULL, "-break-list") : NULL;
    GString *numbers = g_string_new(NULL);

    TN_MI_FOREACH(row, reply != NULL ? tn_mi_get(reply->results->first, "body") : NULL) {
        if (g_strcmp0(tn_mi_text(row, "enabled"), "y") == 0)
            g_string_append_printf(numbers, " %d", (int)tn_mi_number(row, "number", 0));
    }
    if (numbers->len > 0)
        tn_gdb_send(cuda->gdb, NULL, NULL, "-break-disable%s", numbers->str);
    return g_string_free(numbers, numbers->len == 0);
}

static void restore_breakpoints(TnCuda *cuda, const char *numbers)
{
    if (numbers != NULL)
        tn_gdb_send(cuda->gdb, NULL, NULL, "-break-enable%s", numbers);
}

char *tn_cuda_evaluate(TnBackend *base, TnPlace place, const char *expression, GError **error)
{
    g_autofree char *suspended = suspend_breakpoints(tn_cuda(base), place, expression);
    g_autofree char *translated = tn_cuda_translate(tn_cuda(base), place, expression, error);
    g_autofree char *value =
        translated != NULL ? tn_gdb_evaluate(base, place, translated, error) : NULL;

    restore_breakpoints(tn_cuda(base), suspended);
    return value != NULL
            && tn_cuda_check_elements(tn_cuda(base), place, expression, translated, error)
        ? present(tn_cuda(base), place, translated, value)
        : NULL;
}

/* A variable object. Those below one that is cast to `@global` are marked, see reread(). */
static TnVariable *make_object(TnCuda *cuda, TnPlace place, const char *expression, GError **error)
{
    TnVariable *variable = tn_gdb_inspect(cuda->base, place, expression, error);

    if (variable != NULL && variable->handle != NULL && strstr(expression, "@global") != NULL)
        g_hash_table_add(cuda->device_handles, g_strdup(variable->handle));
    return variable;
}

static bool is_below_device_object(const TnCuda *cuda, const char *handle)
{
    g_autofree char *root = g_strndup(handle, strcspn(handle, "."));

    return g_hash_table_contains(cuda->device_handles, root);
}

/* Gives VARIABLE the value, handle and children of EXPRESSION. */
static void redirect(TnCuda *cuda, TnPlace place, TnVariable *variable, const char *expression)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TnVariable) other = make_object(cuda, place, expression, &error);

    if (other == NULL && strstr(error->message, "max-value-size") != NULL) {
        g_autoptr(TnGdbSettings) settings =
            tn_gdb_set_for_now(cuda->base, (const char *[]){"max-value-size 268435456", NULL});

        g_clear_error(&error);
        other = make_object(cuda, place, expression, &error);
    }
    replace_text(&variable->value,
                 other != NULL ? g_strdup(other->value) : g_strdup_printf("<%s>", error->message));
    replace_text(&variable->handle, other != NULL ? g_strdup(other->handle) : NULL);
    variable->children = other != NULL ? other->children : 0;
    variable->indexed = other != NULL && other->indexed;
}

/* The first members of a structure, up to one that is no use without gdb's printers. */
static char *summarize_members(const char *printed)
{
    g_auto(GStrv) members = tn_expression_split_elements(printed);
    GString *text = g_string_new("{");
    char **next = members;

    for (; *next != NULL && text->len + strlen(*next) < SUMMARY_MAX
         && !tn_cuda_holds_containers(*next);
         next++)
        g_string_append_printf(text, "%s%s", *next, next[1] != NULL ? ", " : "");
    return g_string_free(g_string_append(text, *next != NULL ? "...}" : "}"), FALSE);
}

static bool see_sequence(TnCuda *cuda, TnPlace place, TnVariable *variable, const char *expression,
                         TnSequence *sequence)
{
    bool is_aggregate = g_str_has_suffix(variable->value, "{...}") && variable->children > 0;
    g_autofree char *members =
        is_aggregate ? tn_gdb_evaluate(cuda->base, place, expression, NULL) : NULL;

    if (members == NULL)
        return tn_cuda_see_array(cuda, place, expression, variable->value, sequence);
    if (tn_cuda_see_container(cuda, place, expression, members, LISTED_MAX, sequence))
        return true;
    if (*members == '{')
        replace_text(&variable->value, summarize_members(members));
    return false;
}

/* EXPRESSION may be NULL. */
static void improve(TnCuda *cuda, TnPlace place, TnVariable *variable, const char *expression)
{
    g_auto(TnSequence) sequence = {0};

    if (variable->type != NULL && strstr(variable->type, "@shared") == NULL)
        replace_text(&variable->type, tn_cuda_plain_type(variable->type));
    if (expression == NULL || !see_sequence(cuda, place, variable, expression, &sequence))
        return;
    if (sequence.elements != NULL)
        redirect(cuda, place, variable, sequence.elements);
    else
        variable->children = 0;
    replace_text(&variable->value,
                 sequence.is_cut
                     ? g_strdup_printf(_("%s (the first %d are listed: watch v[I]@N for others)"),
                                       sequence.summary, LISTED_MAX)
                     : g_steal_pointer(&sequence.summary));
}

TnVariable *tn_cuda_inspect(TnBackend *base, TnPlace place, const char *expression, GError **error)
{
    g_autofree char *suspended = suspend_breakpoints(tn_cuda(base), place, expression);
    g_autofree char *translated = tn_cuda_translate(tn_cuda(base), place, expression, error);
    g_autoptr(TnVariable) variable =
        translated != NULL ? make_object(tn_cuda(base), place, translated, error) : NULL;

    restore_breakpoints(tn_cuda(base), suspended);
    if (variable == NULL
        || !tn_cuda_check_elements(tn_cuda(base), place, expression, translated, error))
        return NULL;
    replace_text(&variable->name, g_strdup(expression));
    improve(tn_cuda(base), place, variable, translated);
    return g_steal_pointer(&variable);
}

/* cuda-gdb reads a member of a structure on the device from the host, as it does a reference. */
static void reread(TnCuda *cuda, TnPlace place, TnVariable *variable, char **expression)
{
    char *reached = tn_cuda_is_on_device(place) ? NULL : tn_cuda_reach(cuda, place, *expression);

    if (reached == NULL)
        return;
    replace_text(expression, reached);
    redirect(cuda, place, variable, reached);
}

GPtrArray *tn_cuda_inspect_locals(TnBackend *base, TnPlace place, GError **error)
{
    GPtrArray *locals = tn_gdb_inspect_locals(base, place, error);

    for (guint i = 0; locals != NULL && i < locals->len; i++) {
        TnVariable *local = locals->pdata[i];
        g_autofree char *expression = g_strdup(local->name);

        if (local->type != NULL && g_str_has_suffix(local->type, "&"))
            reread(tn_cuda(base), place, local, &expression);
        improve(tn_cuda(base), place, local, expression);
    }
    return locals;
}

GPtrArray *tn_cuda_children(TnBackend *base, TnPlace place, const char *handle, int first,
                            int count, GError **error)
{
    TnCuda *cuda = tn_cuda(base);
    GPtrArray *children = tn_gdb_children(base, place, handle, first, count, error);

    for (guint i = 0; children != NULL && i < children->len; i++) {
        TnVariable *child = children->pdata[i];
        bool misread = is_below_device_object(cuda, handle) && child->name != NULL
            && !g_ascii_isdigit(*child->name);
        g_autofree char *expression = child->handle != NULL && (misread || child->children != 0)
            ? tn_gdb_expression_of(base, place, child->handle)
            : NULL;

        if (misread && expression != NULL)
            reread(cuda, place, child, &expression);
        improve(cuda, place, child, expression);
    }
    return children;
}

GPtrArray *tn_cuda_scopes(TnBackend *base, TnPlace place, GError **error)
{
    GPtrArray *scopes = TN_ARRAY_OF(tn_scope_free);

    /* Its variables are among the locals too, so a report does without. */
    if (tn_cuda_is_on_device(place))
        g_ptr_array_add(scopes, tn_scope_new("shared", _("Shared memory"), true));
    return scopes;
}

GPtrArray *tn_cuda_scope(TnBackend *base, TnPlace place, const char *name, bool whole,
                         GError **error)
{
    if (!tn_cuda_is_on_device(place) || strcmp(name, "shared") != 0) {
        tn_fail(error, "there is no scope %s here\nIn a kernel there is `shared`.", name);
        return NULL;
    }

    GPtrArray *variables = tn_gdb_inspect_locals(base, place, error);

    for (guint i = variables != NULL ? variables->len : 0; i-- > 0;) {
        TnVariable *variable = variables->pdata[i];
        bool shared = variable->type != NULL && strstr(variable->type, "@shared") != NULL;
        char *value = shared && whole ? tn_gdb_evaluate(base, place, variable->name, NULL) : NULL;

        if (value != NULL)
            replace_text(&variable->value, value);
        if (!shared)
            g_ptr_array_remove_index(variables, i);
    }
    return variables;
}
