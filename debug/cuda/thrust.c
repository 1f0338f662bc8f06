/* Thrust's vectors and pointers, read from their members. */
#include "debug/cuda/private.h"

#include <string.h>

bool tn_cuda_holds_thrust(const char *value)
{
    return strstr(value, "thrust::") != NULL && strstr(value, "m_iterator = ") != NULL;
}

bool tn_cuda_looks_like_thrust(const char *value)
{
    return (g_str_has_prefix(value, "{<thrust::") || g_str_has_prefix(value, "{m_storage = "))
        && tn_cuda_holds_thrust(value);
}

static gint64 ask_member(TnCuda *cuda, TnPlace place, const char *object, const char *member)
{
    g_autofree char *expression = g_strdup_printf("(%s).%s", object, member);

    return tn_cuda_ask_number(cuda, place, expression);
}

/* Takes over ITERATOR. Each of Thrust's wraps another, down to a plain pointer. */
static char *unwrap(TnCuda *cuda, TnPlace place, char *iterator)
{
    g_autofree char *outer = iterator;

    for (int depth = 0; depth < 2; depth++) {
        char *inner = g_strconcat(outer, ".m_iterator", NULL);
        g_autofree char *value = tn_gdb_evaluate(cuda->base, place, inner, NULL);

        g_free(outer);
        outer = inner;
        if (value == NULL || *value != '{')
            return value != NULL ? g_steal_pointer(&outer) : NULL;
    }
    return NULL;
}

/* The first line of what `ptype` says, for an object of a class; else NULL. */
static char *class_of(TnCuda *cuda, TnPlace place, const char *object)
{
    g_autofree char *line = g_strconcat("ptype/rmt ", object, NULL);
    g_autofree char *said = tn_gdb_command(cuda->base, place, line, NULL);

    return said != NULL && g_regex_match_simple("\\} ?&*\\s*$", said, 0, 0)
        ? g_strndup(said, strcspn(said, "\n"))
        : NULL;
}

bool tn_cuda_see_thrust(TnCuda *cuda, TnPlace place, const char *object, TnThrust *thrust)
{
    g_autofree char *class = class_of(cuda, place, object);
    g_auto(GStrv) parts = g_regex_split_simple(
        "^type = (?:\\w+ |@\\w+ )*thrust::(?:\\w+::)*(\\w+_vector|vector_base|device_ptr|pointer)<",
        class != NULL ? class : "", 0, 0);

    if (g_strv_length(parts) < 2)
        return false;
    if (strstr(parts[1], "vector") == NULL) {
        thrust->pointer = unwrap(cuda, place, g_strdup_printf("(%s)", object));
        return thrust->pointer != NULL;
    }
    /* That one is only an alias of the others' base. */
    thrust->vector = g_strdup(strcmp(parts[1], "vector_base") == 0 ? "universal_vector" : parts[1]);
    thrust->pointer = unwrap(cuda, place, g_strdup_printf("(%s).m_storage.m_begin", object));
    thrust->length = ask_member(cuda, place, object, "m_size");
    thrust->capacity = ask_member(cuda, place, object, "m_storage.m_size");
    if (thrust->length > thrust->capacity)
        thrust->length = -1;
    return thrust->pointer != NULL;
}

void tn_thrust_clear(TnThrust *thrust)
{
    g_free(thrust->vector);
    g_free(thrust->pointer);
}
