#include "fdo/explain/render.h"

#include "fdo/figures.h"

#define MOST_FUNCTIONS 8
#define MOST_LOOPS 4

static double number_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key)) ?: "";
}

static void append_change(GString *text, const json_t *change, bool is_paired)
{
    g_autofree char *before = tn_format_figure(number_of(change, "before"), "s");
    g_autofree char *after = tn_format_figure(number_of(change, "after"), "s");

    g_string_append_printf(text, "  %9s", before);
    if (is_paired)
        g_string_append_printf(text, " %9s", after);
    g_string_append_printf(text, "  %s%s\n", text_of(change, "name"),
                           is_paired && !json_is_true(json_object_get(change, "clear"))
                               ? _(" (within the noise)")
                               : "");
}

static void append_loop(GString *text, const json_t *loop)
{
    const json_t *remarks = json_object_get(loop, "remarks");

    g_string_append_printf(text, "  %5.1f%%  %s:%.0f (%s)\n", 100 * number_of(loop, "share"),
                           text_of(loop, "file"), number_of(loop, "line"),
                           text_of(loop, "function"));
    for (size_t i = 0; i < json_array_size(remarks); i++)
        g_string_append_printf(text, "%10s%s\n", "", text_of(json_array_get(remarks, i), "text"));
}

static void append_heading(GString *text, bool across_inlining, const char *before,
                           const char *after)
{
    const char *grouping =
        across_inlining ? _("by function") : _("by function with what is inlined in it");

    if (after != NULL)
        g_string_append_printf(text, _("\nProcessor time in one run of %s and of %s, %s:\n"),
                               before, after, grouping);
    else
        g_string_append_printf(text, _("\nProcessor time in one run of %s, %s:\n"), before,
                               grouping);
}

void tn_explanation_append_text(GString *text, const json_t *explanation, const char *before,
                                const char *after)
{
    const json_t *changes = json_object_get(explanation, "changes");
    const json_t *loops = json_object_get(explanation, "loops");
    bool is_paired = json_is_true(json_object_get(explanation, "paired"));

    if (explanation == NULL)
        return;
    append_heading(text, json_is_true(json_object_get(explanation, "across_inlining")), before,
                   is_paired ? after : NULL);
    for (size_t i = 0; i < MIN(json_array_size(changes), MOST_FUNCTIONS); i++)
        append_change(text, json_array_get(changes, i), is_paired);
    if (json_array_size(loops) > 0)
        g_string_append(text, _("\nHottest loops, and what the compiler says of them:\n"));
    for (size_t i = 0; i < MIN(json_array_size(loops), MOST_LOOPS); i++)
        append_loop(text, json_array_get(loops, i));
}
