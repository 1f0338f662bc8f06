/* One thread's stack. */
#include "debug/dap/private.h"
#include "debug/stacks.h"
#include "debug/stale.h"

/* For a client that asks for all: a runaway recursion has hundreds of thousands. */
enum {
    FRAMES_MAX = 10000
};

json_t *tn_dap_describe_source(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);

    return json_pack("{so so}", "name", tn_json_text(name), "path", tn_json_text(path));
}

json_t *tn_dap_describe_address(guint64 address)
{
    g_autofree char *text = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", address);

    return json_string(text);
}

static json_t *describe_frame(TnDap *dap, TnPlace place, const TnFrame *frame)
{
    bool has_source = frame->path != NULL && g_path_is_absolute(frame->path);

    place.frame = frame->level;
    tn_session_flag_stale(dap->console.session, place, frame);

    json_t *description =
        json_pack("{si so si si so ss}", "id", tn_dap_add_reference(dap, TN_DAP_FRAME, place, NULL),
                  "name", tn_json_text(frame->function), "line",
                  has_source ? frame->line - 1 + dap->first_line : 0, "column", has_source ? 1 : 0,
                  "instructionPointerReference", tn_dap_describe_address(frame->address),
                  "presentationHint", tn_frame_is_own(frame) ? "normal" : "subtle");

    if (has_source)
        json_object_set_new(description, "source", tn_dap_describe_source(frame->path));
    return description;
}

/* At least WANTED frames, if there are as many: those that are left out count towards a depth. */
static GPtrArray *read_stack(TnSession *session, TnPlace place, int wanted, GError **error)
{
    for (int depth = TN_STACK_DEPTH;; depth = MAX(wanted, depth) + TN_STACK_DEPTH) {
        g_autoptr(GPtrArray) frames =
            tn_session_stack_to(session, place.rank, place.thread, depth, error);

        if (frames == NULL || (int)frames->len >= wanted || !tn_frames_are_cut(frames))
            return g_steal_pointer(&frames);
    }
}

json_t *tn_dap_stack_trace(TnDap *dap, const json_t *arguments, GError **error)
{
    TnPlace place = {0};
    int first = MAX(0, tn_dap_number(arguments, "startFrame"));
    int levels = tn_dap_number(arguments, "levels");
    int end = first + (levels > 0 ? levels : FRAMES_MAX);
    g_autoptr(GPtrArray) frames = tn_dap_find_thread(dap, arguments, &place, error)
        ? read_stack(dap->console.session, place, end, error)
        : NULL;

    if (frames == NULL)
        return NULL;

    /* The protocol has a client ask on while the total is more than it has got. */
    int total = (int)frames->len + (tn_frames_are_cut(frames) ? TN_STACK_DEPTH : 0);
    json_t *list = json_array();

    for (int i = first; i < MIN(end, (int)frames->len); i++)
        json_array_append_new(list, describe_frame(dap, place, frames->pdata[i]));
    if (levels <= 0 && total > end)
        json_array_append_new(list,
                              json_pack("{si ss si si ss}", "id", ++dap->last_reference, "name",
                                        _("... more frames, which `frame N reaches"), "line", 0,
                                        "column", 0, "presentationHint", "label"));
    return json_pack("{so si}", "stackFrames", list, "totalFrames", total);
}
