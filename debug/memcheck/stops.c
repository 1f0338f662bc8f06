#include "debug/memcheck/stops.h"

#include "debug/memcheck/runtime.h"
#include "debug/stacks.h"

#include <string.h>

enum {
    SUMMARY_BYTES = 128
};

/* A static runtime has no debug information, so the argument is taken from its register. */
static char *read_headline(TnSession *session, TnPlace place)
{
    static const char *const registers[] = {"$rdi", "$x0"};
    char *headline = NULL;

    for (size_t i = 0; headline == NULL && i < G_N_ELEMENTS(registers); i++) {
        g_autoptr(GByteArray) bytes =
            TN_ASK(session, read_memory, place, registers[i], SUMMARY_BYTES, NULL);
        g_autofree char *line =
            bytes != NULL && bytes->len > 0 ? g_strndup((char *)bytes->data, bytes->len) : NULL;

        headline = tn_sanitizer_read_summary(line ?: "");
    }
    return headline ?: g_strdup(_("a sanitizer has reported an error"));
}

static void add_finding(TnSession *session, const TnStop *stop)
{
    g_autoptr(GPtrArray) frames = tn_session_stack(session, stop->rank, stop->thread, NULL);
    const TnFrame *frame =
        frames != NULL && frames->len > 0 ? frames->pdata[tn_frames_find_own(frames)] : NULL;
    TnFinding *finding = g_new(TnFinding, 1);

    *finding =
        (TnFinding){stop->rank, g_strdup(tn_sanitizer_kind(stop->detail)), g_strdup(stop->detail)};
    if (frame != NULL && tn_frame_is_own(frame)) {
        finding->path = g_strdup(frame->path);
        finding->line = frame->line;
    }
    session->listener.found(session->listener.data, finding);
}

void tn_sanitizer_explain_stop(TnSession *session, TnStop *stop)
{
    TnStop *kept = tn_session_debuggee(session, stop->rank)->stop;

    if (stop->reason != TN_STOP_FINDING || stop->detail != NULL || stop->kernel != NULL)
        return;
    stop->detail = read_headline(session, (TnPlace){stop->rank, stop->thread, 0});
    add_finding(session, stop);
    if (!session->sanitizer_recovers
        && g_regex_match_simple("^(Address|Memory)Sanitizer", stop->detail, 0, 0))
        stop->reason = TN_STOP_CRASH;
    if (kept != stop && kept->reason != TN_STOP_CRASH) {
        tn_session_debuggee(session, stop->rank)->stop = tn_stop_copy(stop);
        tn_stop_free(kept);
    }
}
