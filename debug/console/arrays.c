/* The commands that read whole arrays. */
#include "debug/array/export.h"
#include "debug/array/summary.h"
#include "debug/console/private.h"

#include <string.h>

bool tn_console_stats(const TnCall *call, GError **error)
{
    if (*call->argument == '\0')
        return tn_fail(error, "stats of what? Give an array, a slice, or *POINTER@COUNT.");

    g_autoptr(GPtrArray) replies = tn_console_check_focus(call, error)
        ? tn_survey(call->session, call->console->focus, &tn_question_stats,
                    json_pack("{so}", "expression", tn_json_text(call->argument)), error)
        : NULL;
    g_autoptr(TnFold) fold = tn_fold_new();

    if (replies == NULL)
        return false;
    for (guint i = 0; i < replies->len; i++) {
        const TnReply *reply = replies->pdata[i];
        g_autofree char *text = reply->answer != NULL ? tn_summary_describe(reply->answer) : NULL;

        tn_fold_add_all(fold, reply->ranks, text ?: reply->refusal);
    }
    tn_console_append_fold(call->session, fold, call->answer);

    g_autofree char *job = tn_summary_describe_job(replies);

    if (job != NULL)
        g_string_append_printf(call->answer, "%s\n", job);
    return true;
}

/* The file is the last word, which may be in quotes. */
static char **split_export(const char *argument, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "^(.*?\\S)\\s+(?|\"([^\"]+)\"|'([^']+)'|([^\\s\"']+))$", argument, 0, 0);

    if (g_strv_length(parts) < 3)
        tn_fail(error, "export what, and where? For example: export a a.npy");
    else if (tn_array_check_export(parts[2], error))
        return g_steal_pointer(&parts);
    return NULL;
}

static char *export_rank(const TnCall *call, TnPlace *place, GError **error)
{
    g_auto(GStrv) parts = split_export(call->argument, NULL);
    const char *extension = strrchr(parts[2], '.');
    g_autofree char *path = call->session->is_job
        ? g_strdup_printf("%.*s.%d%s", (int)(extension - parts[2]), parts[2], place->rank,
                          extension)
        : g_strdup(parts[2]);
    g_autoptr(TnArray) array = TN_ASK(call->session, array, *place, parts[1], error);
    g_autofree char *shape = array != NULL ? tn_array_describe(array) : NULL;

    return array != NULL && tn_array_export(call->session, *place, array, path, error)
        ? g_strdup_printf(_("wrote %s to %s"), shape, path)
        : NULL;
}

bool tn_console_export(const TnCall *call, GError **error)
{
    g_auto(GStrv) parts = split_export(call->argument, error);

    return parts != NULL && tn_console_ask_all(call, export_rank, error);
}
