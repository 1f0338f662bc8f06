/* Reaching values in memory. arithmetic.c computes with them. */
#include "debug/opencl/value.h"

#include <stdint.h>
#include <string.h>

static bool fail_to_reach(TnClValue value, GError **error)
{
    return tn_fail(error, "there is no %s at 0x%jx in %s memory", value.type->name,
                   (uintmax_t)value.bits, tn_cl_space_name(value.space));
}

bool tn_cl_value_load(TnClScene *scene, TnClValue *value, GError **error)
{
    const TnClType *type = value->type;
    guint64 bits = 0;

    if (type->kind == TN_CL_ARRAY) {
        *value = (TnClValue){tn_cl_type_pointer(scene->types, type->element, value->space),
                             .bits = value->bits};
        return true;
    }
    if (!tn_cl_is_scalar(type))
        return tn_fail(error, "a %s is not a number\nTake one of its parts, as in v.x.",
                       type->name);
    if (!value->in_memory)
        return true;
    if (scene->read(scene, value->space, value->bits, &bits, type->size) < type->size)
        return fail_to_reach(*value, error);
    *value = (TnClValue){type, .bits = bits};
    return true;
}

static bool take_address(TnClScene *scene, TnClValue *value, GError **error)
{
    if (!value->in_memory)
        return tn_fail(error, "that value is not in memory");
    *value = (TnClValue){tn_cl_type_pointer(scene->types, value->type, value->space),
                         .bits = value->bits};
    return true;
}

bool tn_cl_value_unary(TnClScene *scene, char sign, TnClValue *value, GError **error)
{
    TnClValue operand = *value;

    if (sign == '&')
        return take_address(scene, value, error);
    if (sign == '*')
        return tn_cl_value_index(scene, value, tn_cl_integer("int", 0), error);
    *value = tn_cl_integer("int", sign == '!' ? 0 : sign == '+' ? 1 : -1);
    return tn_cl_value_binary(scene,
                              sign == '!'       ? "=="
                                  : sign == '~' ? "^"
                                                : "*",
                              value, operand, error);
}

bool tn_cl_value_index(TnClScene *scene, TnClValue *value, TnClValue index, GError **error)
{
    if (value->type->element == NULL)
        return tn_fail(error, "a %s is neither a pointer nor an array", value->type->name);
    if (!tn_cl_value_cast(scene, &index, tn_cl_type_named("long"), error)
        || (value->type->kind == TN_CL_ADDRESS && !tn_cl_value_load(scene, value, error)))
        return false;

    const TnClType *type = value->type;

    *value = (TnClValue){type->element, true, value->in_memory ? value->space : type->space,
                         value->bits + index.bits * type->element->size};
    return true;
}

static int lane_named(const char *name)
{
    if (name[0] != '\0' && name[1] == '\0' && strchr("xyzw", name[0]) != NULL)
        return name[0] == 'w' ? 3 : name[0] - 'x';
    return strlen(name) == 2 && g_ascii_tolower(name[0]) == 's' ? g_ascii_xdigit_value(name[1])
                                                                : -1;
}

bool tn_cl_value_member(TnClValue *value, const char *name, GError **error)
{
    const TnClType *type = value->type;
    int lane = type->kind == TN_CL_VECTOR ? lane_named(name) : -1;

    if (lane >= 0 && (size_t)lane < type->count) {
        value->type = type->element;
        value->bits += (size_t)lane * type->element->size;
        return true;
    }
    for (guint i = 0; type->kind == TN_CL_STRUCT && i < type->members->len; i++) {
        const TnClMember *member = type->members->pdata[i];
        TnClValue part = {member->type, true, value->space, value->bits + (guint64)member->number};

        if (*member->name != '\0' ? strcmp(member->name, name) == 0
                                  : tn_cl_value_member(&part, name, NULL)) {
            *value = part;
            return true;
        }
    }
    return tn_fail(error, "a %s has no member %s", type->name, name);
}

bool tn_cl_value_spread(TnClScene *scene, TnClValue *value)
{
    const TnClType *type = value->type;
    TnClValue pointer = *value;

    if (type->kind != TN_CL_ADDRESS || type->element->size == 0
        || !tn_cl_value_load(scene, &pointer, NULL))
        return false;

    guint64 count = scene->read(scene, type->space, pointer.bits, NULL, 0) / type->element->size;

    if (count > 0)
        *value = (TnClValue){tn_cl_type_array(scene->types, type->element, count), true,
                             type->space, pointer.bits};
    return count > 0;
}

static bool append(TnClScene *scene, TnClValue value, size_t length, GString *text, GError **error)
{
    const TnClType *type = value.type;
    size_t size =
        type->kind == TN_CL_ARRAY ? MIN(length, type->count) * type->element->size : type->size;

    if (!value.in_memory) {
        tn_cl_format(type, &value.bits, length, text);
        return true;
    }

    /* `x@N` can ask for any size at all. */
    g_autofree char *bytes = g_try_malloc(size + 1);

    if (bytes == NULL || scene->read(scene, value.space, value.bits, bytes, size) < size)
        return fail_to_reach(value, error);
    tn_cl_format(type, bytes, length, text);
    return true;
}

char *tn_cl_value_format(TnClScene *scene, TnClValue value, size_t length, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);

    if (!append(scene, value, length, text, error)
        || (tn_cl_value_spread(scene, &value)
            && !append(scene, value, length, g_string_append_c(text, ' '), error)))
        return NULL;
    return g_string_free(g_steal_pointer(&text), FALSE);
}
