#include "debug/dap/align.h"

#include "debug/stacks.h"

#include <string.h>

/* The frame at LEVEL, and how many frames of the same function lie within it. */
static const TnFrame *find_level(const GPtrArray *frames, int level, int *recursions)
{
    const TnFrame *found = NULL;

    for (guint i = frames->len; i-- > 0;) {
        const TnFrame *frame = frames->pdata[i];

        if (found != NULL && strcmp(frame->function, found->function) == 0)
            ++*recursions;
        else if (frame->level == level)
            found = frame;
    }
    return found;
}

static const TnFrame *find_function(const GPtrArray *frames, const char *function, int recursions)
{
    for (guint i = 0; i < frames->len; i++) {
        const TnFrame *frame = frames->pdata[i];

        if (strcmp(frame->function, function) == 0 && recursions-- == 0)
            return frame;
    }
    return NULL;
}

/* Fortran's names have no case. */
static bool names_a_local(TnSession *session, TnPlace place, const char *expression)
{
    g_auto(GStrv) words = g_regex_split_simple("\\W+", expression, G_REGEX_RAW, 0);
    g_autoptr(GPtrArray) locals = *expression != '\0' ? TN_ASK(session, locals, place, NULL) : NULL;

    for (guint i = 0; locals != NULL && i < locals->len; i++) {
        const TnVariable *local = locals->pdata[i];

        for (char **word = words; *word != NULL; word++) {
            if (local->name != NULL && g_ascii_strcasecmp(*word, local->name) == 0)
                return true;
        }
    }
    return false;
}

/* Answers {found, local}: whether it has the frame and, if not, a local that the expression names.
 */
static json_t *align(TnSession *session, TnPlace *place, const json_t *arguments, GError **error)
{
    const char *function = "", *expression = "";
    int recursions = 0, depth = TN_STACK_DEPTH;

    json_unpack((json_t *)arguments, "{ss si si ss}", "function", &function, "recursions",
                &recursions, "depth", &depth, "expression", &expression);

    g_autoptr(GPtrArray) frames =
        tn_session_stack_to(session, place->rank, place->thread, depth, error);

    if (frames == NULL)
        return NULL;

    const TnFrame *like = find_function(frames, function, recursions);
    const TnFrame *own = frames->len > 0 ? frames->pdata[tn_frames_find_own(frames)] : NULL;

    place->frame = like != NULL ? like->level : own != NULL ? own->level : 0;
    return json_pack("{sb sb}", "found", like != NULL, "local",
                     like == NULL && names_a_local(session, *place, expression));
}

const TnQuestion tn_question_align = {"align", align};

static TnRanks *gather_strays(TnSession *session, TnPlace place, const char *expression,
                              const GPtrArray *replies)
{
    TnRanks *strays = tn_ranks_new();

    for (guint i = 0; i < replies->len; i++) {
        const TnReply *reply = replies->pdata[i];

        if (!json_is_true(json_object_get(reply->answer, "found"))
            && (!json_is_false(json_object_get(reply->answer, "local"))
                || names_a_local(session, place, expression)))
            tn_ranks_add_all(strays, reply->ranks);
    }
    return strays;
}

TnRanks *tn_align_frames(TnSession *session, TnPlace place, const char *expression, GError **error)
{
    int depth = tn_native_frame(place.frame) + TN_STACK_DEPTH;
    int recursions = 0;

    tn_session_debuggee(session, place.rank)->place = place;
    if (tn_session_size(session) == 1)
        return tn_ranks_new();

    g_autoptr(GPtrArray) shown =
        tn_session_stack_to(session, place.rank, place.thread, depth, error);
    const TnFrame *model = shown != NULL ? find_level(shown, place.frame, &recursions) : NULL;

    if (model == NULL)
        return shown != NULL ? tn_ranks_new() : NULL;

    g_autoptr(GPtrArray) replies = tn_survey(
        session, NULL, &tn_question_align,
        json_pack("{so si si so}", "function", tn_json_text(model->function), "recursions",
                  recursions, "depth", depth, "expression", tn_json_text(expression)),
        error);

    return replies != NULL ? gather_strays(session, place, expression, replies) : NULL;
}
