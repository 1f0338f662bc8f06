#include "debug/console/console.h"
#include "debug/console/private.h"
#include "debug/examine.h"
#include "debug/stacks.h"
#include "debug/stale.h"

char *tn_console_show_frame(const TnFrame *frame, const char *heading)
{
    g_auto(GStrv) source = tn_frame_source(frame, frame->line, 1);

    return source != NULL ? g_strdup_printf("%s\n%d  %s", heading, frame->line, source[0])
                          : g_strdup(heading);
}

char *tn_stop_describe(const TnStop *stop, const TnFrame *frame)
{
    GString *text = g_string_new(tn_stop_reason_translate(tn_stop_reason_name(stop->reason)));
    g_autofree char *where = frame != NULL ? tn_frame_describe(frame) : NULL;
    g_autofree char *focus = stop->kernel != NULL ? tn_kernel_describe_focus(stop->kernel) : NULL;

    if (stop->breakpoint != 0)
        g_string_append_printf(text, " %d", stop->breakpoint);
    if (stop->signal != NULL)
        g_string_append_printf(text, " %s", stop->signal);
    if (stop->detail != NULL)
        g_string_append_printf(text, C_("a detail", " (%s)"), stop->detail);
    if (focus != NULL)
        g_string_append_printf(text, "%s%s", tn_comma(), focus);
    if (where != NULL)
        g_string_append_printf(text, "%s%s", tn_comma(), where);
    return g_string_free(text, FALSE);
}

static char *describe_stop(TnSession *session, const TnStop *stop, const GPtrArray *frames)
{
    if (frames->len == 0)
        return tn_stop_describe(stop, NULL);

    const TnFrame *frame =
        frames->pdata[stop->reason == TN_STOP_STEP ? 0 : tn_frames_find_own(frames)];
    g_autofree char *heading = tn_stop_describe(stop, frame);

    tn_session_flag_stale(session, (TnPlace){stop->rank, stop->thread}, frame);
    return tn_console_show_frame(frame, heading);
}

static char *describe_exit(const TnSession *session, const TnDebuggee *debuggee)
{
    if (debuggee->signal != NULL)
        return g_strdup_printf(_("killed by %s"), debuggee->signal);
    if (debuggee->status == TN_STATUS_LOST)
        return g_strdup(session->is_job ? _("ended by the launcher, or lost")
                                        : _("ended from outside, or lost"));
    return g_strdup_printf(_("exited with status %d"), debuggee->status);
}

static void take_happenings(TnSession *session, GPtrArray *stops, TnFold *exits)
{
    for (TnHappening *next; (next = tn_session_take(session)) != NULL;) {
        g_autoptr(TnHappening) happening = next;
        g_autofree char *text = happening->kind == TN_HAPPENING_EXITED
            ? describe_exit(session, tn_session_debuggee(session, happening->rank))
            : NULL;

        if (text != NULL)
            tn_fold_add(exits, happening->rank, text);
        if (happening->stop != NULL)
            g_ptr_array_add(stops, g_steal_pointer(&happening->stop));
    }
}

bool tn_console_announce(TnConsole *console, GString *answer, GError **error)
{
    TnSession *session = console->session;
    g_autoptr(TnFold) crashes = tn_fold_new();
    g_autoptr(TnFold) others = tn_fold_new();

    while (!g_queue_is_empty(&session->happenings)) {
        g_autoptr(GPtrArray) stops = TN_ARRAY_OF(tn_stop_free);

        take_happenings(session, stops, others);

        g_autoptr(GPtrArray) examined = tn_examine_stops(session, stops, false, NULL);

        for (guint i = 0; examined != NULL && i < stops->len; i++) {
            const TnStop *stop = stops->pdata[i];
            g_autofree char *text =
                describe_stop(session, stop, ((const TnExamined *)examined->pdata[i])->frames);

            tn_fold_add(stop->reason == TN_STOP_CRASH ? crashes : others, stop->rank, text);
        }
    }
    tn_console_append_fold(session, crashes, answer);
    tn_console_append_fold(session, others, answer);
    return tn_session_check(session, error);
}
