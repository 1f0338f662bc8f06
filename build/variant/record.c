#include "build/variant/record.h"

#include <string.h>

#include "build/variant/variant.h"

const char *tn_record_take(const char **next, const char *end)
{
    const char *record = *next;

    for (const char *field = record; field < end; field++) {
        if (*field == '\0') {
            *next = field + 1;
            return record;
        }
        field = memchr(field, '\0', (size_t)(end - field));
        if (field == NULL)
            break;
    }
    return NULL;
}

size_t tn_record_size(const char *record)
{
    const char *field = record;

    while (*field != '\0')
        field += strlen(field) + 1;
    return (size_t)(field + 1 - record);
}

const char *tn_record_next(const char **cursor, const char *key)
{
    size_t length = strlen(key);

    while (**cursor != '\0') {
        const char *field = *cursor;

        *cursor += strlen(field) + 1;
        if (field[0] == key[0] && strncmp(field, key, length) == 0 && field[length] == '=')
            return field + length + 1;
    }
    return NULL;
}

const char *tn_record_value(const char *record, const char *key)
{
    return tn_record_next(&record, key) ?: "";
}

bool tn_record_is(const char *record, const char *key, const char *value)
{
    return strcmp(tn_record_value(record, key), value) == 0;
}

char **tn_record_values(const char *record, const char *key)
{
    GPtrArray *values = g_ptr_array_new();
    const char *value;

    do {
        value = tn_record_next(&record, key);
        g_ptr_array_add(values, g_strdup(value));
    } while (value != NULL);
    return (char **)g_ptr_array_free(values, FALSE);
}

void tn_record_put(GString *bytes, const char *key, const char *value)
{
    if (value == NULL)
        return;
    g_string_append(bytes, key);
    g_string_append_c(bytes, '=');
    g_string_append_len(bytes, value, (gssize)strlen(value) + 1);
}

void tn_record_put_all(GString *bytes, const char *key, const char *const *values)
{
    for (; values != NULL && *values != NULL; values++)
        tn_record_put(bytes, key, *values);
}

void tn_record_close(GString *bytes)
{
    g_string_append_c(bytes, '\0');
}

GString *tn_records_replace_path(const char *bytes, size_t size, const char *from, const char *to)
{
    GString *replaced = g_string_sized_new(size);

    for (const char *field = bytes; field < bytes + size; field += strlen(field) + 1) {
        g_autofree char *mapped = tn_replace_path(field, from, to);

        g_string_append_len(replaced, mapped, (gssize)strlen(mapped) + 1);
    }
    return replaced;
}
