#include "base/columns.h"
#include "base/interrupt.h"
#include "cli/checkup.h"

/* In the order of the enums. JSON has them as they are. */
static const char *const state_names[] = {N_("ok"), N_("missing"), N_("broken")};
static const char *const topic_names[] = {N_("sampling"), N_("compilers"), N_("debuggers"),
                                          N_("mpi"),      N_("gpu"),       N_("tools"),
                                          N_("hosts"),    N_("state")};

static void describe(const TnCheck *check, bool opens_topic, GString *text, json_t *list)
{
    static const int widths[] = {0, -7};
    g_auto(GStrv) parts = g_strsplit(check->text, "\n", 2);
    g_auto(GStrv) cure = g_strsplit(parts[1] != NULL ? parts[1] : "", "\n", -1);

    if (opens_topic)
        g_string_append_printf(text, "%s\n", _(topic_names[check->topic]));
    tn_append_row(text, widths, "", _(state_names[check->state]), parts[0], NULL);
    for (char **line = cure; *line != NULL; line++)
        tn_append_row(text, widths, "", "", *line, NULL);
    json_array_append_new(list,
                          json_pack("{ss ss so so}", "topic", topic_names[check->topic], "state",
                                    state_names[check->state], "text", tn_json_text(parts[0]),
                                    "cure", tn_json_text(parts[1])));
}

static bool run_doctor(TnContext *context, GError **error)
{
    g_autoptr(GArray) checks = tn_checkup(context);
    g_autoptr(GString) text = g_string_new(NULL);

    if (!tn_check_interrupt(error))
        return false;

    json_t *list = json_array();
    for (guint i = 0; i < checks->len; i++) {
        const TnCheck *check = &g_array_index(checks, TnCheck, i);

        describe(check, i == 0 || check->topic != check[-1].topic, text, list);
        if (check->state == TN_CHECK_BROKEN)
            context->exit_status = 1;
    }
    tn_emit_result(context->events, list, text->str);
    return true;
}

const TnCommand tn_command_doctor = {
    .name = "doctor",
    .usage = "",
    .summary = N_("Say what this machine can do, and how to get the rest"),
    .description = N_("It exits 1 if something is broken, and 0 if things are only missing."),
    .run = run_doctor,
};
