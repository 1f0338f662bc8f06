/* The commands that show values, with one line for each distinct one. */
#include "debug/console/private.h"
#include "debug/values/compare.h"

#include <string.h>

enum {
    COMPARED_CHARACTERS_SHOWN = 72
};

static const char *text_of(const json_t *value, const char *key)
{
    return json_string_value(json_object_get(value, key));
}

static void append_value(const TnCall *call, const char *ranks, const char *name, const char *text,
                         const char *difference)
{
    g_autofree char *label = call->session->is_job ? g_strdup_printf("[%s] ", ranks) : g_strdup("");

    g_string_append_printf(call->answer, "%s%s%s%s\n", label, name ?: "", name != NULL ? " = " : "",
                           text);
    if (difference != NULL)
        g_string_append_printf(call->answer, "%*s%s\n", (int)strlen(label), "", difference);
}

static void say_how_to_see_more(const TnCall *call)
{
    g_string_append(
        call->answer,
        _("Cut short: `set array-length N` shows more, and `stats` and `export` read all "
          "of an array.\n"));
}

static void say_all_are_equal(const TnCall *call, const TnReply *reply, const char *format)
{
    g_string_append_printf(call->answer, _("The whole value is the same on all %d ranks.\n"),
                           tn_ranks_count(reply->ranks));
    if (format == NULL && strstr(text_of(reply->answer, "text"), "0x") != NULL
        && json_object_get(reply->answer, "shape") == NULL)
        g_string_append(call->answer,
                        _("A pointer counts by its address: `compare *POINTER@COUNT` "
                          "compares what is there.\n"));
}

static char *shorten(const char *text)
{
    g_autofree char *start = g_utf8_strlen(text, -1) > COMPARED_CHARACTERS_SHOWN
        ? g_utf8_substring(text, 0, COMPARED_CHARACTERS_SHOWN)
        : NULL;

    return start != NULL ? g_strconcat(start, "...", NULL) : g_strdup(text);
}

bool tn_console_print(const TnCall *call, GError **error)
{
    bool comparing = call->variant != 0;
    size_t format_length = *call->argument == '/' ? strcspn(call->argument, " \t") : 0;
    g_autofree char *format = format_length > 0 ? g_strndup(call->argument, format_length) : NULL;
    const char *expression =
        call->argument + format_length + strspn(call->argument + format_length, " \t");
    bool cut = false;

    if (*expression == '\0')
        return tn_fail(error, "%s what? Give an expression.", comparing ? "compare" : "print");

    g_autoptr(GPtrArray) replies = tn_console_check_focus(call, error)
        ? tn_compare_values(call->session, call->console->focus, expression, format, comparing,
                            error)
        : NULL;

    for (guint i = 0; replies != NULL && i < replies->len; i++) {
        const TnReply *reply = replies->pdata[i];
        g_autofree char *ranks = tn_ranks_format(reply->ranks);
        const char *text = reply->refusal ?: text_of(reply->answer, "text");
        g_autofree char *brief = comparing && reply->refusal == NULL ? shorten(text) : NULL;

        append_value(call, ranks, reply->refusal == NULL ? expression : NULL, brief ?: text,
                     text_of(reply->answer, "difference"));
        cut = cut || json_is_true(json_object_get(reply->answer, "cut"));
        if (comparing && replies->len == 1 && reply->answer != NULL
            && tn_ranks_count(reply->ranks) > 1)
            say_all_are_equal(call, reply, format);
    }
    if (cut && !comparing)
        say_how_to_see_more(call);
    return replies != NULL;
}

bool tn_console_locals(const TnCall *call, GError **error)
{
    g_autoptr(GPtrArray) replies = tn_console_check_focus(call, error)
        ? tn_survey(call->session, call->console->focus, &tn_question_locals, NULL, error)
        : NULL;
    g_autoptr(TnLocals) locals = tn_locals_new();
    size_t index = 0;
    json_t *local = NULL;
    bool cut = false;

    if (replies == NULL || !tn_survey_check(call->session, replies, error))
        return false;
    for (guint i = 0; i < replies->len; i++) {
        const TnReply *reply = replies->pdata[i];

        tn_locals_add(locals, call->session,
                      tn_session_debuggee(call->session, tn_ranks_first(reply->ranks))->place,
                      reply->ranks, reply->answer, NULL);
    }

    g_autoptr(json_t) list = tn_locals_to_json(locals);

    json_array_foreach(list, index, local) {
        append_value(call, text_of(local, "ranks"), text_of(local, "name"), text_of(local, "value"),
                     text_of(local, "difference"));
        cut = cut || json_object_get(local, "cut") != NULL;
    }
    if (cut)
        say_how_to_see_more(call);
    if (json_array_size(list) == 0 && replies->len > 0)
        g_string_append(call->answer, _("No locals.\n"));
    return tn_session_check(call->session, error);
}
