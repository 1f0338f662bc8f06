#include "debug/memcheck/frames.h"

#include "debug/frame.h"
#include "debug/memcheck/runtime.h"

#define RUNTIME_FUNCTION "^_*(interceptor_|(a|l|m|t|ub)san(_|::)|sanitizer(_|::))"

void tn_sanitizer_tidy_stack(GPtrArray *frames)
{
    guint entry = 0;

    if (frames->len == 0
        || !g_str_has_prefix(((const TnFrame *)frames->pdata[0])->function, TN_SANITIZER_HOOK))
        return;
    for (guint i = 0; i < frames->len && !tn_frame_is_own(frames->pdata[i]); i++) {
        const TnFrame *frame = frames->pdata[i];

        if (g_regex_match_simple(RUNTIME_FUNCTION, frame->function, G_REGEX_RAW, 0))
            entry = i;
    }
    g_ptr_array_remove_range(frames, 0, entry);
}
