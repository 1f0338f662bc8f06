#include "debug/dap/private.h"

#include <string.h>

/* Makes the breakpoint that one entry of a request asks for. */
typedef TnBreakpoint *(*BreakpointReader)(const TnDap *dap, const json_t *arguments,
                                          const json_t *entry);

json_t *tn_dap_describe_breakpoint(const TnDap *dap, const TnBreakpoint *breakpoint)
{
    json_t *description =
        json_pack("{si sb}", "id", breakpoint->id, "verified", !breakpoint->pending);

    if (breakpoint->pending)
        json_object_set_new(description, "message",
                            json_string(_("No code that is loaded matches it.")));
    if (breakpoint->path != NULL) {
        json_object_set_new(description, "source", tn_dap_describe_source(breakpoint->path));
        json_object_set_new(description, "line",
                            json_integer(breakpoint->line - 1 + dap->first_line));
    }
    return description;
}

static json_t *add_one(TnDap *dap, TnBreakpoint *breakpoint, const json_t *entry, GArray *ids)
{
    g_autoptr(GError) refusal = NULL;

    if (*tn_dap_text(entry, "condition") != '\0')
        breakpoint->condition = g_strdup(tn_dap_text(entry, "condition"));
    if (!tn_session_add_breakpoint(dap->console.session, breakpoint, &refusal))
        return json_pack("{sb so}", "verified", false, "message", tn_json_text(refusal->message));
    g_array_append_val(ids, breakpoint->id);
    return tn_dap_describe_breakpoint(dap, breakpoint);
}

/* A stub that is busy running a program takes no breakpoints, so it is stopped for the moment. */
static json_t *replace_set(TnDap *dap, const char *name, const json_t *arguments,
                           BreakpointReader read, GError **error)
{
    TnSession *session = dap->console.session;
    g_autoptr(TnRanks) running = tn_session_ranks(session, NULL, TN_DEBUGGEE_RUNNING);
    g_autoptr(json_t) results = json_array();
    const json_t *entries = json_object_get(arguments, "breakpoints");
    const GArray *before = g_hash_table_lookup(dap->breakpoint_sets, name);

    if (!tn_session_halt(session, running, error))
        return NULL;
    for (guint i = 0; before != NULL && i < before->len; i++)
        tn_session_remove_breakpoint(session, g_array_index(before, int, i), NULL);

    GArray *ids = g_array_new(FALSE, FALSE, sizeof(int));

    g_hash_table_insert(dap->breakpoint_sets, g_strdup(name), ids);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);

        json_array_append_new(results, add_one(dap, read(dap, arguments, entry), entry, ids));
    }
    return tn_session_pass_over(session, running, TN_STOP_INTERRUPT, error)
        ? json_pack("{sO}", "breakpoints", results)
        : NULL;
}

static TnBreakpoint *breakpoint_at(TnBreakKind kind, char *location)
{
    TnBreakpoint *breakpoint = g_new(TnBreakpoint, 1);

    *breakpoint = (TnBreakpoint){.kind = kind, .location = location};
    return breakpoint;
}

static const char *source_path(const json_t *arguments)
{
    return tn_dap_text(json_object_get(arguments, "source"), "path");
}

static TnBreakpoint *read_line(const TnDap *dap, const json_t *arguments, const json_t *entry)
{
    return breakpoint_at(TN_BREAK_CODE,
                         g_strdup_printf("\"%s\":%d", source_path(arguments),
                                         tn_dap_number(entry, "line") + 1 - dap->first_line));
}

static TnBreakpoint *read_function(const TnDap *dap, const json_t *arguments, const json_t *entry)
{
    return breakpoint_at(TN_BREAK_CODE, g_strdup(tn_dap_text(entry, "name")));
}

static TnBreakpoint *read_instruction(const TnDap *dap, const json_t *arguments,
                                      const json_t *entry)
{
    return breakpoint_at(TN_BREAK_CODE,
                         g_strdup_printf("*%s%+d", tn_dap_text(entry, "instructionReference"),
                                         tn_dap_number(entry, "offset")));
}

static TnBreakpoint *read_data(const TnDap *dap, const json_t *arguments, const json_t *entry)
{
    const char *access = tn_dap_text(entry, "accessType");
    TnBreakKind kind = strcmp(access, "readWrite") == 0 ? TN_BREAK_ACCESS : TN_BREAK_WRITE;

    return breakpoint_at(strcmp(access, "read") == 0 ? TN_BREAK_READ : kind,
                         g_strdup(tn_dap_text(entry, "dataId")));
}

json_t *tn_dap_set_breakpoints(TnDap *dap, const json_t *arguments, GError **error)
{
    g_autofree char *name = g_strconcat("source ", source_path(arguments), NULL);

    return replace_set(dap, name, arguments, read_line, error);
}

json_t *tn_dap_set_function_breakpoints(TnDap *dap, const json_t *arguments, GError **error)
{
    return replace_set(dap, "functions", arguments, read_function, error);
}

json_t *tn_dap_set_instruction_breakpoints(TnDap *dap, const json_t *arguments, GError **error)
{
    return replace_set(dap, "instructions", arguments, read_instruction, error);
}

json_t *tn_dap_set_data_breakpoints(TnDap *dap, const json_t *arguments, GError **error)
{
    return replace_set(dap, "data", arguments, read_data, error);
}

json_t *tn_dap_data_breakpoint_info(TnDap *dap, const json_t *arguments, GError **error)
{
    int number = tn_dap_number(arguments, "variablesReference");
    const TnDapReference *parent = number != 0 ? tn_dap_find_reference(dap, number, error) : NULL;
    const char *name = tn_dap_text(arguments, "name");
    TnPlace place = parent != NULL ? parent->place : (TnPlace){0};

    if (number != 0 ? parent == NULL : !tn_dap_find_frame(dap, arguments, &place, error))
        return NULL;
    if (parent != NULL && parent->kind != TN_DAP_LOCALS)
        return json_pack("{sn ss}", "dataId", "description",
                         _("Watch a member by its expression: `watch EXPRESSION"));
    /* The watchpoint will be set in the frame in hand. */
    tn_session_debuggee(dap->console.session, place.rank)->place = place;
    return json_pack("{ss ss s[sss]}", "dataId", name, "description", name, "accessTypes", "write",
                     "read", "readWrite");
}
