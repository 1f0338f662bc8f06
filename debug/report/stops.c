#include "debug/report/stops.h"

#include "debug/examine.h"
#include "debug/stacks.h"
#include "debug/stale.h"
#include "debug/values/compare.h"

enum {
    SOURCE_CONTEXT = 3,
    KEPT_BYTES = 64 << 20
};

struct TnCapture {
    TnSession *session;
    TnPlace place;
    json_t *shared; /* all that equal stops have in common */
    json_t *locals;
};

typedef struct {
    json_t *shared;
    TnRanks *ranks;
    TnLocals *locals;
} FoldedStop;

struct TnStopLog {
    GPtrArray *entries;
    size_t room;         /* for values that differences are found in at the end */
    GHashTable *repeats; /* the text of `shared` -> its Entries, the first time first */
};

static json_t *frame_to_json(const TnFrame *frame)
{
    return json_pack("{so so so so}", "function", tn_json_text(frame->function), "file",
                     tn_json_text(frame->file), "line",
                     frame->file != NULL ? json_integer(frame->line) : json_null(), "library",
                     tn_json_text(frame->library));
}

json_t *tn_ranks_to_json(const TnRanks *ranks)
{
    g_autofree char *list = tn_ranks_format(ranks);

    return json_string(list);
}

/* NOLINTNEXTLINE(misc-no-recursion): TN_STACK_DEPTH */
json_t *tn_stack_tree_to_json(const TnStackTree *tree, bool with_paths)
{
    json_t *callees = json_array();

    for (guint i = 0; i < tree->children->len; i++) {
        const TnStackTree *node = tree->children->pdata[i];
        json_t *callee = frame_to_json(node->frame);

        json_object_set_new(callee, "ranks", tn_ranks_to_json(node->ranks));
        json_object_set_new(callee, "cut", json_boolean(node->frame->cut));
        json_object_set_new(callee, "threads", json_integer(node->threads));
        json_object_set_new(callee, "callees", tn_stack_tree_to_json(node, with_paths));
        if (with_paths && tn_frame_is_own(node->frame))
            json_object_set_new(callee, "source",
                                json_pack("{so}", "path", tn_json_text(node->frame->path)));
        json_array_append_new(callees, callee);
    }
    return callees;
}

static json_t *source_around(const TnFrame *frame)
{
    int first = frame != NULL ? MAX(1, frame->line - SOURCE_CONTEXT) : 0;
    g_auto(GStrv) lines = frame != NULL
        ? tn_frame_source(frame, first, frame->line + SOURCE_CONTEXT + 1 - first)
        : NULL;
    json_t *source = json_array();

    for (int i = 0; lines != NULL && lines[i] != NULL; i++)
        json_array_append_new(
            source, json_pack("{si so}", "line", first + i, "text", tn_json_text(lines[i])));
    return source;
}

static json_t *describe_stop(const TnSession *session, const TnStop *stop, const char *reason,
                             const GPtrArray *frames)
{
    const TnBreakpoint *breakpoint = tn_session_breakpoint(session, stop->breakpoint);
    g_autofree char *location = breakpoint != NULL ? tn_breakpoint_format(breakpoint) : NULL;
    guint own = tn_frames_find_own(frames);
    json_t *stack = json_array();

    for (guint i = 0; i < frames->len; i++)
        json_array_append_new(stack, frame_to_json(frames->pdata[i]));
    return json_pack("{ss so so so so sb si so}", "reason", reason, "signal",
                     tn_json_text(stop->signal), "detail", tn_json_text(stop->detail), "breakpoint",
                     tn_json_text(location), "frames", stack, "cut", tn_frames_are_cut(frames),
                     "frame", (int)own, "source",
                     source_around(frames->len > 0 ? frames->pdata[own] : NULL));
}

static json_t *scope_to_json(TnSession *session, TnPlace place, const TnScope *scope)
{
    g_autoptr(GError) refusal = NULL;
    g_autoptr(GPtrArray) variables = TN_ASK(session, scope, place, scope->name, true, &refusal);
    json_t *list = json_array();

    for (guint i = 0; variables != NULL && i < variables->len; i++) {
        const TnVariable *variable = variables->pdata[i];

        json_array_append_new(list,
                              json_pack("{so so}", "name", tn_json_text(variable->name), "value",
                                        tn_json_text(variable->value)));
    }
    return json_pack("{so so so so}", "name", tn_json_text(scope->name), "title",
                     tn_json_text(scope->title), "variables", list, "error",
                     tn_json_text(refusal != NULL ? refusal->message : NULL));
}

static void add_scopes(TnSession *session, TnPlace place, json_t *stop)
{
    g_autoptr(GPtrArray) scopes = tn_session_scopes(session, place);
    json_t *list = json_array();

    for (guint i = 0; i < scopes->len; i++) {
        if (!((const TnScope *)scopes->pdata[i])->expensive)
            json_array_append_new(list, scope_to_json(session, place, scopes->pdata[i]));
    }
    json_object_set_new(stop, "scopes", list);
}

static void add_kernel(TnSession *session, TnPlace place, const TnKernel *kernel, json_t *stop)
{
    /* They differ by rank, and would keep the stops of a job from folding into one. */
    g_autoptr(GPtrArray) buffers = session->is_job
        ? NULL
        : TN_ASK(session, buffers, place, (size_t)session->array_length, NULL);
    TnKernel focused = *kernel;
    json_t *list = json_array();

    for (guint i = 0; buffers != NULL && i < buffers->len; i++)
        json_array_append_new(
            list, tn_buffer_summarize(buffers->pdata[i], (size_t)session->array_length));
    focused.focused = true;
    json_object_set_new(stop, "kernel", tn_kernel_to_json(&focused));
    json_object_set_new(stop, "buffers", list);
}

/* A firmware's threads are its cores, and which of them stopped is half the story. */
static void add_thread(TnSession *session, int id, json_t *stop)
{
    g_autoptr(GPtrArray) threads = tn_session_threads(session, 0, NULL);

    for (guint i = 0; threads != NULL && threads->len > 1 && i < threads->len; i++) {
        const TnThread *thread = threads->pdata[i];

        if (thread->id == id)
            json_object_set_new(
                stop, "thread",
                json_pack("{si so}", "number", thread->number, "name", tn_json_text(thread->name)));
    }
}

static TnCapture *capture_stop(TnSession *session, const TnStop *stop, const char *reason,
                               const TnExamined *examined)
{
    const GPtrArray *frames = examined->frames;
    TnCapture *capture = g_new(TnCapture, 1);
    TnPlace place = {stop->rank, stop->thread, 0};

    if (frames->len > 0)
        place.frame = ((const TnFrame *)frames->pdata[tn_frames_find_own(frames)])->level;
    *capture = (TnCapture){session, place, describe_stop(session, stop, reason, frames),
                           json_incref(examined->locals)};
    json_object_set_new(
        capture->shared, "stale_source",
        json_boolean(
            frames->len > 0
            && tn_session_flag_stale(session, place, frames->pdata[tn_frames_find_own(frames)])));
    add_scopes(session, place, capture->shared);
    if (stop->kernel != NULL)
        add_kernel(session, place, stop->kernel, capture->shared);
    else if (!session->is_job)
        add_thread(session, stop->thread, capture->shared);
    return capture;
}

GPtrArray *tn_capture_stops(TnSession *session, GPtrArray *stops, const char *reason,
                            GError **error)
{
    g_autoptr(GPtrArray) examined = tn_examine_stops(session, stops, true, error);
    GPtrArray *captures = examined != NULL ? TN_ARRAY_OF(tn_capture_free) : NULL;

    for (guint i = 0; examined != NULL && i < stops->len; i++) {
        const TnStop *stop = stops->pdata[i];

        g_ptr_array_add(captures,
                        capture_stop(session, stop, reason ?: tn_stop_reason_name(stop->reason),
                                     examined->pdata[i]));
    }
    return captures;
}

void tn_capture_free(TnCapture *capture)
{
    if (capture == NULL)
        return;
    json_decref(capture->shared);
    json_decref(capture->locals);
    g_free(capture);
}

static void free_entry(FoldedStop *entry)
{
    json_decref(entry->shared);
    tn_ranks_free(entry->ranks);
    tn_locals_free(entry->locals);
    g_free(entry);
}

TnStopLog *tn_stop_log_new(void)
{
    TnStopLog *log = g_new(TnStopLog, 1);

    log->room = KEPT_BYTES;
    log->entries = TN_ARRAY_OF(free_entry);
    log->repeats =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return log;
}

void tn_stop_log_free(TnStopLog *log)
{
    g_hash_table_unref(log->repeats);
    g_ptr_array_unref(log->entries);
    g_free(log);
}

static FoldedStop *entry_for(TnStopLog *log, const TnCapture *capture)
{
    g_autofree char *key = json_dumps(capture->shared, JSON_COMPACT);
    GPtrArray *repeats = g_hash_table_lookup(log->repeats, key);

    if (repeats == NULL) {
        repeats = g_ptr_array_new();
        g_hash_table_insert(log->repeats, g_steal_pointer(&key), repeats);
    }
    for (guint i = 0; i < repeats->len; i++) {
        if (!tn_ranks_contains(((FoldedStop *)repeats->pdata[i])->ranks, capture->place.rank))
            return repeats->pdata[i];
    }

    FoldedStop *entry = g_new(FoldedStop, 1);

    *entry = (FoldedStop){json_incref(capture->shared), tn_ranks_new(), tn_locals_new()};
    g_ptr_array_add(repeats, entry);
    g_ptr_array_add(log->entries, entry);
    return entry;
}

void tn_stop_log_add(TnStopLog *log, const TnCapture *capture)
{
    FoldedStop *entry = entry_for(log, capture);
    g_autoptr(TnRanks) ranks = tn_ranks_new_range(capture->place.rank, capture->place.rank);

    tn_ranks_add_all(entry->ranks, ranks);
    tn_locals_add(entry->locals, capture->session, capture->place, ranks, capture->locals,
                  &log->room);
}

json_t *tn_stop_log_to_json(const TnStopLog *log)
{
    json_t *stops = json_array();

    for (guint i = 0; i < log->entries->len; i++) {
        const FoldedStop *entry = log->entries->pdata[i];
        json_t *stop = json_pack("{so}", "ranks", tn_ranks_to_json(entry->ranks));

        json_object_update(stop, entry->shared);
        json_object_set_new(stop, "locals", tn_locals_to_json(entry->locals));
        json_array_append_new(stops, stop);
    }
    return stops;
}
