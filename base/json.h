/* Jansson, with scope-bound values and strings from any bytes. */
#pragma once

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A JSON string with U+FFFD for each byte that is not UTF-8, or null for NULL.
 * Paths and programs' output need it: json_string and json_pack's "s" refuse them. */
static inline json_t *tn_json_text(const char *text)
{
    g_autofree char *valid = text != NULL ? g_utf8_make_valid(text, -1) : NULL;

    return valid != NULL ? json_string(valid) : json_null();
}

/* An array of those, from a list that ends with NULL. */
static inline json_t *tn_json_texts(const char *const *texts)
{
    json_t *array = json_array();

    for (; *texts != NULL; texts++)
        json_array_append_new(array, tn_json_text(*texts));
    return array;
}
