#include "debug/raw_memory.h"

#include <string.h>

void *tn_read_at(TnSession *session, TnPlace place, const char *expression, size_t size)
{
    g_autoptr(GByteArray) bytes =
        size > 0 ? TN_ASK(session, read_memory, place, expression, size, NULL) : NULL;

    return bytes != NULL && bytes->len == size ? memcpy(g_malloc0(size + 1), bytes->data, size)
                                               : NULL;
}

void *tn_read_address(TnSession *session, TnPlace place, guint64 address, size_t size)
{
    g_autofree char *expression = g_strdup_printf("%#" G_GINT64_MODIFIER "x", address);

    return tn_read_at(session, place, expression, size);
}

guint64 tn_read_stack_pointer(TnSession *session, TnPlace place)
{
    TnPlace innermost = {place.rank, place.thread, 0};
    g_autofree char *value = TN_ASK(session, evaluate, innermost, "$sp", NULL);
    const char *digits = value != NULL ? strstr(value, "0x") : NULL;

    return digits != NULL ? g_ascii_strtoull(digits, NULL, 16) : 0;
}
