#include "fdo/judge/text.h"

#include "fdo/judge/words.h"

#include <string.h>

enum {
    LARGEST_TEXT = 64 << 20,
};

bool tn_is_text(GBytes *bytes)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);

    return size == 0 || (size <= LARGEST_TEXT && memchr(data, '\0', size) == NULL);
}

static bool is_ignored(const char *line, const TnCompareRules *rules)
{
    for (guint i = 0; rules->ignored != NULL && i < rules->ignored->len; i++)
        if (g_regex_match(rules->ignored->pdata[i], line, 0, NULL))
            return true;
    return false;
}

TnText tn_text_read(GBytes *bytes, const TnCompareRules *rules)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);

    if (!tn_is_text(bytes))
        return (TnText){NULL};

    TnText text = {g_strndup(size > 0 ? data : "", size), g_string_chunk_new(4096),
                   g_array_new(false, false, sizeof(TnLine))};
    char *rest = text.storage;
    for (unsigned number = 1; rest != NULL && *rest != '\0'; number++) {
        TnLine line = {number, strsep(&rest, "\n")};

        if (is_ignored(line.text, rules))
            continue;

        g_autofree char *masked = rules->since != 0 ? tn_mask_dates(line.text, rules->since) : NULL;
        if (masked != NULL)
            line.text = g_string_chunk_insert(text.strings, masked);
        g_array_append_val(text.lines, line);
    }
    return text;
}

void tn_text_clear(TnText *text)
{
    g_clear_pointer(&text->storage, g_free);
    g_clear_pointer(&text->strings, g_string_chunk_free);
    g_clear_pointer(&text->lines, g_array_unref);
}

GHashTable *tn_text_outline(TnText *text)
{
    GHashTable *counts = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < text->lines->len; i++) {
        TnLine *line = &g_array_index(text->lines, TnLine, i);

        if (line->skeleton == NULL) {
            g_autofree char *skeleton = tn_line_skeleton(line->text);

            line->skeleton = g_string_chunk_insert_const(text->strings, skeleton);
        }

        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, line->skeleton));
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the table's values are numbers */
        g_hash_table_insert(counts, (char *)line->skeleton, GUINT_TO_POINTER(count + 1));
    }
    return counts;
}

static int compare_content(const void *left, const void *right)
{
    return strverscmp(((const TnLine *)left)->text, ((const TnLine *)right)->text);
}

static int compare_places(const void *left, const void *right)
{
    return (int)((const TnLine *)left)->number - (int)((const TnLine *)right)->number;
}

void tn_text_sort(TnText *text, bool by_content)
{
    g_array_sort(text->lines, by_content ? compare_content : compare_places);
}
