#include "fdo/stacks/source_text.h"

#include "base/file.h"

#include <string.h>

#define LARGEST_SOURCE (256 << 20)

static void warn_of_edits(const char *file, const char *binary, TnEvents *events)
{
    static GSList *named;

    if (binary[0] == '[' || g_slist_find(named, g_intern_string(file)) != NULL
        || !tn_file_is_newer(file, binary))
        return;
    named = g_slist_prepend(named, (void *)g_intern_string(file));
    tn_emit_warning(events,
                    "%s has changed since %s was built, so its lines may have moved\n"
                    "The counts are by the old line numbers: check out that version, or build "
                    "and record again.",
                    file, binary);
}

TnSourceText *tn_source_text_read(const char *file, const char *binary, TnEvents *events)
{
    g_autoptr(GError) failure = NULL;
    TnSourceText *text = g_new(TnSourceText, 1);
    /* Python's frames may name "<stdin>", or a pipe that nobody writes to any more. */
    bool is_special =
        g_file_test(file, G_FILE_TEST_EXISTS) && !g_file_test(file, G_FILE_TEST_IS_REGULAR);

    text->content = is_special ? NULL : tn_read_file(file, LARGEST_SOURCE, NULL, &failure);
    text->lines = g_ptr_array_new();
    if (failure != NULL)
        tn_emit_warning(events, "%s", failure->message);
    else
        warn_of_edits(file, binary, events);
    /* Not g_strsplit(), which would copy every line of an amalgamation. */
    for (char *rest = text->content; rest != NULL && *rest != '\0';)
        g_ptr_array_add(text->lines, g_strchomp(strsep(&rest, "\n")));
    return text;
}

void tn_source_text_free(TnSourceText *text)
{
    g_ptr_array_unref(text->lines);
    g_free(text->content);
    g_free(text);
}

const char *tn_source_text_line(const TnSourceText *text, uint64_t number)
{
    return number - 1 < text->lines->len ? text->lines->pdata[number - 1] : "";
}
