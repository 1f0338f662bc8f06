/* The variables of the work-item in focus, whole or as trees. */
#include "debug/opencl/expression.h"
#include "debug/opencl/private.h"

#include <string.h>

static char *format(TnClView *view, TnClValue value, GError **error)
{
    return tn_cl_value_format(&view->base, value, (size_t)view->backend->session->array_length,
                              error);
}

static void make_tree(TnClView *view, TnClValue value, TnVariable *variable)
{
    GArray *handles = view->backend->handles;

    variable->handle = g_strdup_printf("%u", handles->len);
    g_array_append_val(handles, value);
    tn_cl_value_spread(&view->base, &value);
    variable->indexed = value.type->kind == TN_CL_ARRAY;
    if (value.type->kind == TN_CL_STRUCT)
        variable->children = (int)value.type->members->len;
    else
        variable->children = (int)MIN(value.type->count, G_MAXINT);
}

/* Takes over NAME. What cannot be read has the reason for its value. */
static TnVariable *describe(TnClView *view, char *name, TnClValue value, bool whole)
{
    g_autoptr(GError) error = NULL;
    TnVariable *variable = g_new(TnVariable, 1);

    *variable = (TnVariable){name, format(view, value, &error), g_strdup(value.type->name)};
    if (error != NULL)
        variable->value = g_strdup_printf("<%s>", error->message);
    else if (!whole)
        make_tree(view, value, variable);
    return variable;
}

static bool is_hidden(const GPtrArray *visible, guint index)
{
    const char *name = ((const TnClVariable *)visible->pdata[index])->name;

    while (++index < visible->len) {
        if (strcmp(((const TnClVariable *)visible->pdata[index])->name, name) == 0)
            return true;
    }
    return false;
}

static void add_private(TnClView *view, bool whole, GPtrArray *list)
{
    g_autoptr(GPtrArray) visible =
        tn_cl_module_visible(view->running->program->module, view->instruction);

    for (guint i = 0; i < visible->len; i++) {
        const TnClVariable *variable = visible->pdata[i];
        TnClValue value;

        if (variable->space == TN_CL_PRIVATE && !is_hidden(visible, i)
            && tn_cl_view_variable(view, variable, &value))
            g_ptr_array_add(list, describe(view, g_strdup(variable->name), value, whole));
    }
}

static void add_blocks(TnClView *view, bool local, bool whole, GPtrArray *list)
{
    for (guint i = 0; i < view->running->blocks->len; i++) {
        const TnClBlock *block = &g_array_index(view->running->blocks, TnClBlock, i);

        if ((block->value.space == TN_CL_LOCAL) == local)
            g_ptr_array_add(list, describe(view, g_strdup(block->name), block->value, whole));
    }
}

static void add_ids(TnClView *view, GPtrArray *list)
{
    static const char *const functions[] = {"get_global_id", "get_local_id", "get_group_id",
                                            "get_global_size", "get_local_size"};

    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        TnVariable *variable = g_new(TnVariable, 1);
        int position[3];

        for (int dimension = 0; dimension < 3; dimension++) {
            guint64 result = 0;

            view->base.call(&view->base, functions[i], (guint64)dimension, &result);
            position[dimension] = (int)MIN(result, G_MAXINT);
        }
        *variable =
            (TnVariable){g_strdup(functions[i] + strlen("get_")), tn_coordinates_format(position)};
        g_ptr_array_add(list, variable);
    }
}

GPtrArray *tn_cl_scope(TnClBackend *backend, int frame, const char *name, bool whole,
                       GError **error)
{
    TnClView view;

    if (!tn_cl_view_frame(backend, frame, &view, error))
        return NULL;

    GPtrArray *list = TN_ARRAY_OF(tn_variable_free);

    if (strcmp(name, "private") == 0)
        add_private(&view, whole, list);
    else if (strcmp(name, "ids") == 0)
        add_ids(&view, list);
    else
        add_blocks(&view, strcmp(name, "local") == 0, whole, list);
    return list;
}

TnVariable *tn_cl_inspect(TnClBackend *backend, int frame, const char *expression, bool whole,
                          GError **error)
{
    TnClView view;
    TnClValue value;

    if (!tn_cl_view_frame(backend, frame, &view, error)
        || !tn_cl_evaluate(&view.base, expression, &value, error))
        return NULL;

    /* Who writes FIRST@COUNT has chosen the length. */
    size_t length = strchr(expression, '@') != NULL ? TN_ARRAY_LENGTH_MAX
                                                    : (size_t)backend->session->array_length;
    char *text = tn_cl_value_format(&view.base, value, length, error);

    if (text == NULL)
        return NULL;

    TnVariable *variable = g_new(TnVariable, 1);

    *variable = (TnVariable){g_strdup(expression), text, g_strdup(value.type->name)};
    if (!whole)
        make_tree(&view, value, variable);
    return variable;
}

static bool find_handle(const TnClBackend *backend, const char *handle, TnClValue *value,
                        GError **error)
{
    guint64 index = g_ascii_strtoull(handle, NULL, 10);

    if (index >= backend->handles->len)
        return tn_fail(error, "that variable belongs to an earlier stop");
    *value = g_array_index(backend->handles, TnClValue, index);
    return true;
}

static TnVariable *describe_child(TnClView *view, TnClValue value, size_t index)
{
    const TnClType *type = value.type;
    const TnClMember *member = type->kind == TN_CL_STRUCT ? type->members->pdata[index] : NULL;

    value.type = member != NULL ? member->type : type->element;
    value.bits += member != NULL ? (guint64)member->number : index * value.type->size;
    if (member != NULL)
        return describe(view, g_strdup(member->name), value, false);
    if (type->kind == TN_CL_VECTOR && type->count <= 4)
        return describe(view, g_strndup(&"xyzw"[index], 1), value, false);
    return describe(view, g_strdup_printf(type->kind == TN_CL_VECTOR ? "s%zx" : "%zu", index),
                    value, false);
}

GPtrArray *tn_cl_children(TnClBackend *backend, const char *handle, int first, int count,
                          GError **error)
{
    TnClView view;
    TnClValue value = {0};

    if (!tn_cl_view_frame(backend, 0, &view, error) || !find_handle(backend, handle, &value, error))
        return NULL;
    tn_cl_value_spread(&view.base, &value);

    size_t total = value.type->kind == TN_CL_STRUCT ? value.type->members->len : value.type->count;
    GPtrArray *list = TN_ARRAY_OF(tn_variable_free);

    for (size_t i = (size_t)first; i < total && (int)list->len < count; i++)
        g_ptr_array_add(list, describe_child(&view, value, i));
    return list;
}

char *tn_cl_assign(TnClBackend *backend, int frame, const char *handle, const char *text,
                   GError **error)
{
    TnClView view;
    TnClValue target;
    TnClValue value;

    return tn_cl_view_frame(backend, frame, &view, error)
            && find_handle(backend, handle, &target, error)
            && tn_cl_evaluate(&view.base, text, &value, error)
            && tn_cl_value_binary(&view.base, "=", &target, value, error)
        ? format(&view, target, error)
        : NULL;
}
