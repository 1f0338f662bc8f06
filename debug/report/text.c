/* A report in words, and as plain text. */
#include "debug/findings.h"
#include "debug/mpi/hang.h"
#include "debug/report/batch.h"

#include <string.h>

static int count_errors(const json_t *report)
{
    int errors = 0;
    size_t index = 0;
    json_t *finding = NULL;

    json_array_foreach(json_object_get(report, "findings"), index, finding)
        errors += strcmp(tn_report_field(finding, "severity"), "error") == 0;
    return errors;
}

bool tn_report_is_failure(const json_t *report)
{
    const char *outcome = tn_report_field(report, "outcome");

    return (strcmp(outcome, "exited") != 0 && strcmp(outcome, "seen") != 0)
        || count_errors(report) > 0;
}

static char *describe_outcome(const json_t *report)
{
    const char *outcome = tn_report_field(report, "outcome");
    bool mpi = json_is_true(json_object_get(report, "mpi"));
    const json_t *killed = json_object_get(report, "killed");
    const json_t *exited = json_object_get(report, "exited");

    if (exited != NULL && killed != NULL)
        return g_strdup_printf(
            _("The job crashed: [%s] exited with status %d, and %s killed [%s]."),
            tn_report_field(exited, "ranks"), tn_report_number(exited, "status"),
            tn_report_field(killed, "signal"), tn_report_field(killed, "ranks"));
    if (exited != NULL)
        return g_strdup_printf(_("[%s] exited with status %d, and the launcher ended the others or "
                                 "the connection to them was lost."),
                               tn_report_field(exited, "ranks"),
                               tn_report_number(exited, "status"));
    if (killed != NULL && mpi)
        return g_strdup_printf(_("The job crashed: %s killed [%s]."),
                               tn_report_field(killed, "signal"), tn_report_field(killed, "ranks"));
    if (killed != NULL)
        return g_strdup_printf(_("The program crashed: %s killed it."),
                               tn_report_field(killed, "signal"));
    if (strcmp(outcome, "exited") == 0)
        return g_strdup_printf(mpi ? _("The job exited with status %d.")
                                   : _("The program exited with status %d."),
                               tn_report_number(report, "status"));
    if (strcmp(outcome, "lost") == 0)
        return g_strdup(
            mpi ? _("The job was ended from outside, or the connection to it was lost.")
                : _("The program was ended from outside, or the connection to it was lost."));
    if (strcmp(outcome, "hung") == 0)
        return g_strdup(mpi ? _("The job had not finished when it was stopped.")
                            : _("The program had not finished when it was stopped."));
    if (strcmp(outcome, "crashed") == 0)
        return g_strdup(mpi ? _("The job crashed.") : _("The program crashed."));
    return g_strdup(mpi ? _("The job was left as it was.") : _("The program was left as it was."));
}

char *tn_report_verdict(const json_t *report)
{
    g_autofree char *outcome = describe_outcome(report);
    int errors = count_errors(report);

    return errors == 0 ? g_steal_pointer(&outcome)
                       : g_strdup_printf(ngettext("%s The checker found %d error.",
                                                  "%s The checker found %d errors.", errors),
                                         outcome, errors);
}

char *tn_report_stop_title(const json_t *stop)
{
    const json_t *focus = json_object_get(json_object_get(stop, "kernel"), "focus");
    const json_t *thread = json_object_get(stop, "thread");
    g_autofree char *number = thread != NULL
        ? g_strdup_printf(tn_report_field(thread, "name") != NULL ? _("thread %d (%s)")
                                                                  : _("thread %d"),
                          tn_report_number(thread, "number"), tn_report_field(thread, "name"))
        : NULL;
    const char *parts[] = {tn_report_field(stop, "breakpoint"), tn_report_field(stop, "signal"),
                           tn_report_field(stop, "detail"), tn_report_field(focus, "text"), number};
    GString *title = g_string_new(tn_stop_reason_translate(tn_report_field(stop, "reason")));
    const char *separator = tn_colon();

    title->str[0] = g_ascii_toupper(title->str[0]);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i] == NULL)
            continue;
        g_string_append_printf(title, "%s%s", separator, parts[i]);
        separator = tn_comma();
    }
    return g_string_free(title, FALSE);
}

char *tn_report_frame(const json_t *frame)
{
    return tn_frame_describe(&(TnFrame){.function = (char *)tn_report_field(frame, "function"),
                                        .file = (char *)tn_report_field(frame, "file"),
                                        .line = tn_report_number(frame, "line"),
                                        .library = (char *)tn_report_field(frame, "library")});
}

char *tn_report_breakpoint_notes(const json_t *report)
{
    GString *notes = g_string_new(NULL);
    size_t index = 0;
    json_t *breakpoint = NULL;

    json_array_foreach(json_object_get(report, "breakpoints"), index, breakpoint) {
        const char *location = tn_report_field(breakpoint, "location");

        if (json_is_true(json_object_get(breakpoint, "more")))
            g_string_append_printf(notes,
                                   _("%s was reached more often than is shown: raise --max-hits, "
                                     "or add a condition.\n"),
                                   location);
        else if (tn_report_number(breakpoint, "hits") > 0)
            continue;
        else if (json_is_true(json_object_get(breakpoint, "pending")))
            g_string_append_printf(
                notes,
                _("%s matches no code in the program or its libraries: check its spelling.\n"),
                location);
        else
            g_string_append_printf(notes, _("%s was never reached.\n"), location);
    }
    return g_string_free(notes, FALSE);
}

static void format_buffers(const json_t *owner, const char *indent, GString *text)
{
    size_t index = 0;
    json_t *buffer = NULL;

    json_array_foreach(json_object_get(owner, "buffers"), index, buffer)
        tn_buffer_format(buffer, indent, text);
}

char *tn_report_launches(const json_t *report)
{
    const json_t *launches = json_object_get(report, "launches");
    int left_out = tn_report_number(report, "launch_count") - (int)json_array_size(launches);
    GString *text = g_string_new(NULL);
    size_t index = 0;
    json_t *launch = NULL;

    json_array_foreach(launches, index, launch) {
        g_string_append_printf(text, _("Launch %zu, of kernel %s\n"), index + 1,
                               tn_report_field(json_object_get(launch, "kernel"), "name"));
        format_buffers(launch, "  ", text);
    }
    if (left_out > 0)
        g_string_append_printf(text, _("and %d later launches\n"), left_out);
    return g_string_free(text, FALSE);
}

char *tn_report_stop_memory(const json_t *stop)
{
    GString *text = g_string_new(NULL);
    size_t index = 0;
    json_t *scope = NULL;

    json_array_foreach(json_object_get(stop, "scopes"), index, scope) {
        size_t position = 0;
        json_t *variable = NULL;

        if (tn_report_field(scope, "error") != NULL)
            g_string_append_printf(text, "  %s\n", tn_report_field(scope, "error"));
        json_array_foreach(json_object_get(scope, "variables"), position, variable) {
            if (position == 0)
                g_string_append_printf(text, "  %s:\n", tn_report_field(scope, "title"));
            g_string_append_printf(text, "    %s = %s\n", tn_report_field(variable, "name"),
                                   tn_report_field(variable, "value"));
        }
    }
    if (json_array_size(json_object_get(stop, "buffers")) > 0)
        format_buffers(stop, "    ", g_string_append(text, _("  Buffers:\n")));
    return g_string_free(text, FALSE);
}

static void format_frames(const json_t *stop, GString *text)
{
    const json_t *frames = json_object_get(stop, "frames");
    int current =
        tn_report_number(json_array_get(frames, (size_t)tn_report_number(stop, "frame")), "line");
    size_t index = 0;
    json_t *entry = NULL;

    json_array_foreach(frames, index, entry) {
        g_autofree char *frame = tn_report_frame(entry);
        size_t last = index;

        while (json_equal(entry, json_array_get(frames, last + 1)))
            last++;
        g_string_append_printf(text, "  #%-2zu %s", index, frame);
        g_string_append_printf(text, last > index ? _(" (%zu times)\n") : "\n", last - index + 1);
        index = last;
    }
    if (json_is_true(json_object_get(stop, "cut")))
        g_string_append_printf(text, "  %s\n", _(TN_REPORT_STACK_CUT));
    json_array_foreach(json_object_get(stop, "source"), index, entry) {
        int line = tn_report_number(entry, "line");

        g_string_append_printf(text, "%s  %c %5d  %s\n", index == 0 ? "\n" : "",
                               line == current ? '>' : ' ', line, tn_report_field(entry, "text"));
    }
    if (json_is_true(json_object_get(stop, "stale_source")))
        g_string_append_printf(text, "  %s\n", _(TN_REPORT_STALE_SOURCE));
}

static void format_stop(const json_t *stop, bool mpi, GString *text)
{
    g_autofree char *title = tn_report_stop_title(stop);
    g_autofree char *memory = tn_report_stop_memory(stop);
    const char *ranks = tn_report_field(stop, "ranks");
    size_t index = 0;
    json_t *local = NULL;

    if (mpi)
        g_string_append_printf(text, "[%s] ", ranks);
    g_string_append_printf(text, "%s\n", title);
    format_frames(stop, text);
    json_array_foreach(json_object_get(stop, "locals"), index, local) {
        g_string_append(text, index == 0 ? "\n  " : "  ");
        if (strcmp(tn_report_field(local, "ranks"), ranks) != 0)
            g_string_append_printf(text, "[%s] ", tn_report_field(local, "ranks"));
        g_string_append_printf(text, "%s = %s\n", tn_report_field(local, "name"),
                               tn_report_field(local, "value"));
        if (tn_report_field(local, "difference") != NULL)
            g_string_append_printf(text, "    %s\n", tn_report_field(local, "difference"));
    }
    g_string_append_printf(text, "%s\n", memory);
}

char *tn_report_to_text(const json_t *report)
{
    GString *text = g_string_new(NULL);
    g_autofree char *notes = tn_report_breakpoint_notes(report);
    g_autofree char *verdict = tn_report_verdict(report);
    g_autofree char *launches = tn_report_launches(report);
    const json_t *stacks = json_object_get(report, "stacks");
    const char *target = tn_report_field(json_object_get(report, "target"), "description");
    size_t index = 0;
    json_t *stop = NULL;

    json_array_foreach(json_object_get(report, "stops"), index, stop)
        format_stop(stop, json_is_true(json_object_get(report, "mpi")), text);
    if (stacks != NULL)
        g_string_append_printf(text, _("All stacks:\n%s\n"), tn_report_field(stacks, "text"));
    tn_hang_format(json_object_get(report, "hang"), text);
    g_string_append_printf(text, *launches != '\0' ? "%s\n" : "%s", launches);
    tn_findings_format(json_object_get(report, "findings"),
                       json_is_true(json_object_get(report, "mpi")), text);
    if (target != NULL)
        g_string_append_printf(text, "%s%s%s\n", C_("what is debugged", "Target"), tn_colon(),
                               target);
    g_string_append_printf(text, "%s%s\n", notes, verdict);
    return g_string_free(text, FALSE);
}
