/* A kernel's buffers and arrays as arrays of numbers. */
#include "debug/opencl/expression.h"
#include "debug/opencl/private.h"

#include <stdint.h>

static guint64 refuse_to_write(TnClScene *scene, TnClSpace space, guint64 address,
                               const void *bytes, size_t size)
{
    ((TnClView *)scene)->has_tried_writing = true;
    return size;
}

/* The lanes of a vector are one more dimension. Returns the type of one number. */
static const TnClType *read_dimensions(const TnClType *type, TnArray *array)
{
    for (; (type->kind == TN_CL_ARRAY || type->kind == TN_CL_VECTOR)
         && array->dimensions < TN_DIMENSIONS_MAX;
         type = type->element)
        array->dimension[array->dimensions++] =
            (TnDimension){0, type->count, (gint64)type->element->size};
    return type;
}

/* Each address space has addresses of its own, so the array comes with its contents. */
static bool read_contents(TnClView *view, TnClValue value, TnArray *array, GError **error)
{
    array->contents = value.in_memory ? tn_cl_view_bytes(view, value)
                                      : g_bytes_new(&value.bits, value.type->size);
    return g_bytes_get_size(array->contents) == value.type->size
        || tn_fail(error, "there is no %s at 0x%jx in %s memory", value.type->name,
                   (uintmax_t)value.bits, tn_cl_space_name(value.space));
}

TnArray *tn_cl_array(TnClBackend *backend, int frame, const char *expression, GError **error)
{
    g_autoptr(TnArray) array = g_new0(TnArray, 1);
    TnClView view;
    TnClValue value;

    if (!tn_cl_view_frame(backend, frame, &view, error))
        return NULL;
    view.base.write = refuse_to_write;
    if (!tn_cl_evaluate(&view.base, expression, &value, error))
        return NULL;
    if (view.has_tried_writing) {
        tn_fail(error, "%s would change the program", expression);
        return NULL;
    }
    if (value.type->kind == TN_CL_ADDRESS && !tn_cl_value_spread(&view.base, &value)) {
        tn_fail_as(error, TN_ERROR_USAGE, "%s points at no numbers", expression);
        return NULL;
    }

    const TnClType *number = read_dimensions(value.type, array);

    array->type = g_strdup(number->name);
    array->kind = number->kind == TN_CL_BOOL ? TN_ELEMENT_UNSIGNED : tn_cl_element_kind(number);
    array->size = (int)number->size;
    if (array->kind == TN_ELEMENT_BYTES) {
        tn_fail_as(error, TN_ERROR_USAGE, "%s is neither a number nor an array of numbers",
                   value.type->name);
        return NULL;
    }
    return read_contents(&view, value, array, error) ? g_steal_pointer(&array) : NULL;
}
