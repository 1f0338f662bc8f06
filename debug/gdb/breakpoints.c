#include "debug/gdb/private.h"

TnBreakpoint *tn_gdb_find_breakpoint(const TnGdbBackend *backend, gint64 number)
{
    return g_hash_table_lookup(backend->breakpoints, GINT_TO_POINTER((int)number));
}

static gboolean is_pending(void *number, void *breakpoint, void *data)
{
    return ((const TnBreakpoint *)breakpoint)->pending;
}

bool tn_gdb_has_pending_breakpoint(const TnGdbBackend *backend)
{
    return g_hash_table_find(backend->breakpoints, is_pending, NULL) != NULL;
}

/* Until a kernel is loaded, cuda-gdb has only a disabled location for a line in it. */
static const TnMiValue *first_in_force(const TnMiValue *locations)
{
    TN_MI_FOREACH(location, locations) {
        if (g_strcmp0(tn_mi_text(location, "enabled"), "y") == 0
            && tn_mi_number(location, "addr", 0) != 0)
            return location;
    }
    return NULL;
}

/* Returns whether anything changed. MI 3 lists several locations inside `bkpt`, MI 2 after it. */
static bool read_location(TnBreakpoint *breakpoint, const TnMiValue *results)
{
    const TnMiValue *place = tn_mi_get(results, "bkpt");
    bool pending = tn_mi_text(place, "pending") != NULL;

    if (tn_mi_get(place, "locations") != NULL)
        place = first_in_force(tn_mi_get(place, "locations"));
    else if (place != NULL && place->next != NULL)
        place = place->next;
    pending = pending || place == NULL;

    int line = (int)tn_mi_number(place, "line", 0);
    bool changed = pending != breakpoint->pending || line != breakpoint->line;

    breakpoint->pending = pending;
    breakpoint->line = line;
    g_free(breakpoint->path);
    breakpoint->path = g_strdup(tn_mi_text(place, "fullname"));
    return changed;
}

void tn_gdb_on_breakpoint_modified(TnGdbBackend *backend, const TnMiValue *results)
{
    gint64 number = tn_mi_number(tn_mi_get(results, "bkpt"), "number", 0);
    TnBreakpoint *breakpoint = tn_gdb_find_breakpoint(backend, number);

    if (breakpoint != NULL && breakpoint->kind == TN_BREAK_CODE
        && read_location(breakpoint, results))
        backend->listener.breakpoint_changed(backend->listener.data, breakpoint);
}

/* cuda-gdb answers `^done`, and sets nothing, for a condition on a kernel's variables. */
static TnMiRecord *insert_unchecked(TnGdb *gdb, const char *location, const char *condition,
                                    GError **error)
{
    g_autoptr(TnMiRecord) reply = tn_gdb_call(gdb, error, "-break-insert -f -- %s", location);
    g_autoptr(TnMiRecord) conditioned = reply != NULL
        ? tn_gdb_call(gdb, error, "-break-condition --force %d %s",
                      (int)tn_mi_number(reply->results->first, "number", 0), condition)
        : NULL;

    return conditioned != NULL ? g_steal_pointer(&reply) : NULL;
}

/* FRAME and OPTIONS each end in a space, or are empty. */
static TnMiRecord *insert_as(TnGdbBackend *backend, const TnBreakpoint *breakpoint,
                             const char *frame, const char *options, GError **error)
{
    g_autofree char *location = tn_mi_quote(breakpoint->location);
    g_autofree char *condition = tn_gdb_quote_condition(backend, breakpoint);
    g_autoptr(TnMiRecord) reply =
        tn_gdb_call(backend->gdb, error, "-break-insert %s%s-f %s%s -- %s", frame, options,
                    condition != NULL ? "-c " : "", condition != NULL ? condition : "", location);

    if (reply != NULL && reply->results->first == NULL && condition != NULL)
        return insert_unchecked(backend->gdb, location, condition, error);
    return g_steal_pointer(&reply);
}

/* That of the code where it lands; NULL if unknown. A disabled breakpoint shows where that is. */
static const char *language_of(TnGdbBackend *backend, const TnBreakpoint *breakpoint,
                               const char *frame)
{
    TnBreakpoint trial = {.location = breakpoint->location};
    g_autoptr(TnMiRecord) reply = insert_as(backend, &trial, frame, "-d ", NULL);

    if (reply == NULL)
        return NULL;
    read_location(&trial, reply->results);
    tn_gdb_send(backend->gdb, NULL, NULL, "-break-delete %d",
                (int)tn_mi_number(reply->results->first, "number", 0));

    g_autofree char *path = trial.path;

    return tn_path_language(path);
}

/* Whenever symbols change, gdb reads a condition again in the language that it was set in. That is
 * the frame's, unless one is named, and only a stopped process has a frame. */
static TnMiRecord *insert(TnBackend *base, const TnBreakpoint *breakpoint, TnPlace place,
                          GError **error)
{
    TnGdbBackend *backend = tn_gdb_backend(base);
    g_autofree char *frame = place.thread > 0
        ? g_strdup_printf("--thread %d --frame %d ", place.thread, tn_native_frame(place.frame))
        : g_strdup("");
    const char *language = breakpoint->condition != NULL && backend->extension == NULL
        ? language_of(backend, breakpoint, frame)
        : NULL;
    g_autofree char *option = language != NULL ? g_strdup_printf("--language %s ", language) : NULL;
    g_autoptr(GError) cause = NULL;
    TnMiRecord *reply = insert_as(backend, breakpoint, frame, option ?: "", &cause);

    if (cause == NULL)
        return reply;
    if (g_strcmp0(language, "fortran") != 0 || !tn_gdb_has_reserved_name(breakpoint->condition)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }

    g_autofree char *in_c = tn_gdb_condition_in_cxx(breakpoint->condition, error);
    TnBreakpoint translated = *breakpoint;

    translated.condition = in_c;
    if (in_c == NULL)
        return NULL;
    /* The option alone leaves gdb to go by the code's language at first. */
    tn_gdb_send(backend->gdb, NULL, NULL, "-gdb-set language c++");
    reply = insert_as(backend, &translated, frame, "", error);
    tn_gdb_send(backend->gdb, NULL, NULL, "-gdb-set language auto");
    return reply;
}

static TnMiRecord *watch(TnBackend *base, const TnBreakpoint *breakpoint, TnPlace place,
                         GError **error)
{
    static const char *const options[] = {
        [TN_BREAK_WRITE] = "", [TN_BREAK_READ] = "-r ", [TN_BREAK_ACCESS] = "-a "};
    g_autofree char *text = tn_breakpoint_format(breakpoint);
    g_autofree char *expression = tn_mi_quote(text);

    return tn_gdb_ask(base, place, error, "-break-watch", "%s-- %s", options[breakpoint->kind],
                      expression);
}

bool tn_gdb_add_breakpoint(TnBackend *base, TnBreakpoint *breakpoint, TnPlace place, GError **error)
{
    bool in_code = breakpoint->kind == TN_BREAK_CODE;
    g_autoptr(TnMiRecord) reply = (in_code ? insert : watch)(base, breakpoint, place, error);

    if (reply == NULL)
        return false;

    int number = (int)tn_mi_number(reply->results->first, "number", 0);

    g_hash_table_insert(tn_gdb_backend(base)->breakpoints, GINT_TO_POINTER(number), breakpoint);
    if (in_code) {
        read_location(breakpoint, reply->results);
        tn_gdb_settle_condition(tn_gdb_backend(base), breakpoint, number, place);
    }
    return true;
}

bool tn_gdb_remove_breakpoint(TnBackend *base, const TnBreakpoint *breakpoint, GError **error)
{
    TnGdbBackend *backend = tn_gdb_backend(base);
    g_autoptr(GString) numbers = g_string_new(NULL);
    GHashTableIter entries;
    void *number = NULL;
    void *value = NULL;

    g_hash_table_iter_init(&entries, backend->breakpoints);
    while (g_hash_table_iter_next(&entries, &number, &value)) {
        if (value == breakpoint) {
            g_string_append_printf(numbers, " %d", GPOINTER_TO_INT(number));
            g_hash_table_iter_remove(&entries);
        }
    }
    /* A rank's own debugger ends with it. */
    if (numbers->len == 0 || tn_gdb_has_failed(backend->gdb))
        return true;

    g_autoptr(TnMiRecord) reply = tn_gdb_call(backend->gdb, error, "-break-delete%s", numbers->str);

    return reply != NULL;
}
