#include "debug/stale.h"

#include "debug/frame.h"

#include <string.h>
#include <sys/stat.h>

/* In microseconds; 0 if there is no such file. */
static gint64 changed_at(const char *path)
{
    struct stat status;

    return path != NULL && stat(path, &status) == 0
        ? status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000
        : 0;
}

gint64 tn_session_built_at(const TnSession *session, const char *binary)
{
    return MIN(changed_at(binary), session->began);
}

bool tn_source_is_newer(const char *path, gint64 built)
{
    return changed_at(path) > built;
}

/* gdb says "work + 12 in section .text of /lib/libwork.so", and leaves out a lone program. */
static char *binary_of(TnSession *session, TnPlace place)
{
    g_autofree char *said = TN_ASK(session, command, place, "info symbol $pc", NULL);
    g_auto(GStrv) parts =
        g_regex_split_simple(" in section \\S+(?: of (.*))?$", said ?: "", G_REGEX_MULTILINE, 0);
    guint count = g_strv_length(parts);

    return count < 2 ? NULL : g_strdup(count > 2 ? parts[1] : session->program);
}

static gint64 built_at(TnSession *session, TnPlace place, const char *source)
{
    json_t *known = json_object_get(session->sources, source);

    if (known != NULL)
        return json_integer_value(known);

    /* CUDA's device code is in the program. OpenCL's is compiled as that runs. */
    g_autofree char *binary = strcmp(session->kind, "cuda") == 0 ? g_strdup(session->program)
        : TN_CAN(session, kernels, place.rank)                   ? NULL
                                                                 : binary_of(session, place);
    gint64 time = tn_session_built_at(session, binary);

    json_object_set_new_nocheck(session->sources, source, json_integer(time));
    return time;
}

bool tn_session_flag_stale(TnSession *session, TnPlace place, const TnFrame *frame)
{
    place.frame = frame->level;
    /* Python's frames have a source and no binary. */
    if (!tn_frame_is_own(frame) || frame->level >= TN_INTERPRETED_FRAME)
        return false;

    gint64 built = built_at(session, place, frame->path);

    /* A time below 0 marks a file that has been warned of. */
    if (built <= 0 || !tn_source_is_newer(frame->path, built))
        return built < 0;
    json_object_set_new_nocheck(session->sources, frame->path, json_integer(-1));
    tn_emit_warning(session->events,
                    "%s is newer than the program, so the lines shown may be the wrong ones\n"
                    "Build it again.",
                    frame->path);
    return true;
}
