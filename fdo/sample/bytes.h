/* Builds the little-endian files that the cursor reads. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Appends the low `size` bytes of `value`. */
static inline void tn_put(GString *bytes, uint64_t value, size_t size)
{
    uint64_t little = GUINT64_TO_LE(value);

    g_string_append_len(bytes, (const char *)&little, (gssize)size);
}

static inline void tn_put_zeros(GString *bytes, size_t count)
{
    while (count-- > 0)
        g_string_append_c(bytes, '\0');
}

/* Appends `text` and its NUL. */
static inline void tn_put_string(GString *bytes, const char *text)
{
    g_string_append(bytes, text);
    g_string_append_c(bytes, '\0');
}

/* Appends the bytes that `hex`, which may be NULL, spells: cut or padded to `room`. */
static inline void tn_put_hex(GString *bytes, const char *hex, size_t room)
{
    for (; room > 0 && hex != NULL && hex[0] != '\0' && hex[1] != '\0'; room--, hex += 2)
        tn_put(bytes, (uint8_t)(g_ascii_xdigit_value(hex[0]) * 16 + g_ascii_xdigit_value(hex[1])),
               1);
    tn_put_zeros(bytes, room);
}

/* Appends a section of a recording, unless it would be empty. */
static inline void tn_put_section(GString *bytes, uint32_t type, uint32_t binary, const void *body,
                                  size_t size)
{
    if (size == 0)
        return;
    tn_put(bytes, type, 4);
    tn_put(bytes, binary, 4);
    tn_put(bytes, size, 8);
    g_string_append_len(bytes, body, (gssize)size);
    tn_put_zeros(bytes, -size % 8);
}
