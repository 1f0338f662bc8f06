/* Scopes, variables and expressions. */
#include "debug/dap/align.h"
#include "debug/dap/private.h"

#include <string.h>

/* For a client that gives no count. A container that is not yet made may be endless. */
enum {
    CHILDREN_MAX = 1000
};

static int keep_reference(TnDap *dap, TnDapReference wanted)
{
    TnDapReference *reference = g_new(TnDapReference, 1);

    *reference = wanted;
    if (reference->kind == TN_DAP_VARIABLE)
        reference->members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(dap->references, GINT_TO_POINTER(++dap->last_reference), reference);
    return dap->last_reference;
}

int tn_dap_add_reference(TnDap *dap, TnDapKind kind, TnPlace place, const char *handle)
{
    return keep_reference(dap, (TnDapReference){kind, place, g_strdup(handle)});
}

const TnDapReference *tn_dap_find_reference(const TnDap *dap, int number, GError **error)
{
    const TnDapReference *reference = g_hash_table_lookup(dap->references, GINT_TO_POINTER(number));

    if (reference == NULL)
        tn_fail(error, "frame or variable %d belongs to an earlier stop", number);
    return reference;
}

bool tn_dap_find_frame(const TnDap *dap, const json_t *arguments, TnPlace *place, GError **error)
{
    int id = tn_dap_number(arguments, "frameId");
    const TnDapReference *frame = id != 0 ? tn_dap_find_reference(dap, id, error) : NULL;
    g_autoptr(TnRanks) stopped =
        tn_session_ranks(dap->console.session, dap->console.focus, TN_DEBUGGEE_STOPPED);

    if (id != 0 && frame == NULL)
        return false;
    if (id == 0 && tn_ranks_first(stopped) < 0)
        return tn_fail(error, "the program is not stopped");
    *place = frame != NULL
        ? frame->place
        : tn_session_debuggee(dap->console.session, tn_ranks_first(stopped))->place;
    return true;
}

static void add_scope(TnDap *dap, TnDapKind kind, TnPlace place, const TnScope *scope, json_t *list)
{
    json_array_append_new(list,
                          json_pack("{so so si sb}", "name", tn_json_text(scope->title),
                                    "presentationHint", tn_json_text(scope->name),
                                    "variablesReference",
                                    tn_dap_add_reference(dap, kind, place, scope->name),
                                    "expensive", scope->expensive));
}

json_t *tn_dap_scopes(TnDap *dap, const json_t *arguments, GError **error)
{
    TnPlace place = {0};

    if (!tn_dap_find_frame(dap, arguments, &place, error))
        return NULL;

    g_autoptr(GPtrArray) further = tn_session_scopes(dap->console.session, place);
    json_t *list = json_array();

    add_scope(dap, TN_DAP_LOCALS, place, &(TnScope){"locals", _("Locals"), false}, list);
    for (guint i = 0; i < further->len; i++)
        add_scope(dap, TN_DAP_SCOPE, place, further->pdata[i], list);
    if (TN_CAN(dap->console.session, registers, place.rank))
        add_scope(dap, TN_DAP_REGISTERS, place, &(TnScope){"registers", _("Registers"), true},
                  list);
    return json_pack("{so}", "scopes", list);
}

/* VALUE_KEY is "value" in a variable, and "result" for an expression. */
static json_t *describe_variable(TnDap *dap, TnPlace place, const TnVariable *variable,
                                 const char *value_key)
{
    int reference = variable->children != 0
        ? keep_reference(dap,
                         (TnDapReference){TN_DAP_VARIABLE, place, g_strdup(variable->handle),
                                          .length = variable->indexed ? variable->children : 0})
        : 0;
    json_t *description = json_pack("{so so si}", "name", tn_json_text(variable->name), value_key,
                                    tn_json_text(variable->value), "variablesReference", reference);

    if (variable->type != NULL)
        json_object_set_new(description, "type", tn_json_text(variable->type));
    if (variable->indexed)
        json_object_set_new(description, "indexedVariables", json_integer(variable->children));
    if (variable->value != NULL && g_str_has_prefix(variable->value, "0x"))
        json_object_set_new(description, "memoryReference",
                            tn_dap_describe_address(g_ascii_strtoull(variable->value, NULL, 16)));
    return description;
}

static int start_of(const TnDapReference *parent, const json_t *arguments)
{
    return MIN(parent->first + MAX(0, tn_dap_number(arguments, "start")), G_MAXINT / 4);
}

static GPtrArray *list_children(TnDap *dap, const TnDapReference *parent, int first, int count,
                                GError **error)
{
    GPtrArray *children =
        TN_ASK(dap->console.session, children, parent->place, parent->handle, first, count, error);

    if (children != NULL && parent->length > 0)
        g_ptr_array_set_size(children, CLAMP(parent->length - first, 0, (int)children->len));
    return children;
}

static GPtrArray *list_variables(TnDap *dap, const TnDapReference *parent, const json_t *arguments,
                                 GError **error)
{
    TnSession *session = dap->console.session;
    int count = tn_dap_number(arguments, "count");

    if (parent->kind == TN_DAP_REGISTERS)
        return TN_ASK(session, registers, parent->place, error);
    if (parent->kind == TN_DAP_SCOPE)
        return TN_ASK(session, scope, parent->place, parent->handle, false, error);
    if (parent->kind != TN_DAP_VARIABLE && !TN_CAN(session, inspect_locals, parent->place.rank))
        return TN_ASK(session, locals, parent->place, error);
    if (parent->kind != TN_DAP_VARIABLE)
        return TN_ASK(session, inspect_locals, parent->place, error);
    return list_children(dap, parent, start_of(parent, arguments), count > 0 ? count : CHILDREN_MAX,
                         error);
}

/* A list that we have cut ends in a variable whose children are the rest. */
static void add_rest(TnDap *dap, const TnDapReference *parent, int first, json_t *list)
{
    g_autoptr(GPtrArray) next = list_children(dap, parent, first, 1, NULL);
    g_autofree char *text = g_strdup_printf(_("more, after the first %d"), first);

    if (next == NULL || next->len == 0)
        return;

    int rest = keep_reference(dap,
                              (TnDapReference){TN_DAP_VARIABLE, parent->place,
                                               g_strdup(parent->handle), first, parent->length});

    json_array_append_new(list,
                          json_pack("{ss ss si s{ss}}", "name", "...", "value", text,
                                    "variablesReference", rest, "presentationHint", "kind",
                                    "virtual"));
}

json_t *tn_dap_variables(TnDap *dap, const json_t *arguments, GError **error)
{
    const TnDapReference *parent =
        tn_dap_find_reference(dap, tn_dap_number(arguments, "variablesReference"), error);
    g_autoptr(GPtrArray) variables =
        parent != NULL ? list_variables(dap, parent, arguments, error) : NULL;

    if (variables == NULL)
        return NULL;

    /* A client that pages through an array also asks for its named members, of which it has none.
     */
    bool named_only = strcmp(tn_dap_text(arguments, "filter"), "named") == 0;
    json_t *list = json_array();

    for (guint i = 0; i < variables->len; i++) {
        const TnVariable *variable = variables->pdata[i];

        if (variable->name == NULL || (named_only && g_ascii_isdigit(*variable->name)))
            continue;
        json_array_append_new(list, describe_variable(dap, parent->place, variable, "value"));
        if (parent->members != NULL)
            g_hash_table_insert(parent->members, g_strdup(variable->name),
                                g_strdup(variable->handle));
    }
    if (parent->kind == TN_DAP_VARIABLE && tn_dap_number(arguments, "count") <= 0
        && json_array_size(list) >= CHILDREN_MAX)
        add_rest(dap, parent, start_of(parent, arguments) + CHILDREN_MAX, list);
    return json_pack("{so}", "variables", list);
}

static char *find_handle(TnDap *dap, const TnDapReference *parent, const char *name, GError **error)
{
    const char *listed =
        parent->members != NULL ? g_hash_table_lookup(parent->members, name) : NULL;

    if (listed != NULL)
        return g_strdup(listed);

    g_autoptr(GPtrArray) variables = list_variables(dap, parent, NULL, error);

    for (guint i = 0; variables != NULL && i < variables->len; i++) {
        const TnVariable *variable = variables->pdata[i];

        if (g_strcmp0(variable->name, name) == 0 && variable->handle != NULL)
            return g_strdup(variable->handle);
    }
    if (variables != NULL)
        tn_fail(error, "%s cannot be set here\nEvaluate an assignment instead.", name);
    return NULL;
}

json_t *tn_dap_set_variable(TnDap *dap, const json_t *arguments, GError **error)
{
    const TnDapReference *parent =
        tn_dap_find_reference(dap, tn_dap_number(arguments, "variablesReference"), error);
    g_autofree char *handle =
        parent != NULL ? find_handle(dap, parent, tn_dap_text(arguments, "name"), error) : NULL;
    g_autofree char *value = handle != NULL ? TN_ASK(dap->console.session, assign, parent->place,
                                                     handle, tn_dap_text(arguments, "value"), error)
                                            : NULL;

    return value != NULL ? json_pack("{so}", "value", tn_json_text(value)) : NULL;
}

static json_t *run_command(TnDap *dap, const char *line, GError **error)
{
    TnSession *session = dap->console.session;
    g_autoptr(TnRanks) stopped = tn_session_ranks(session, NULL, TN_DEBUGGEE_STOPPED);
    g_autoptr(GString) answer = g_string_new(NULL);
    g_autofree char *trimmed = g_strstrip(g_strdup(line));
    int moves = session->focus_moves;

    if (!tn_console_execute(&dap->console, trimmed, answer, error))
        return NULL;

    g_autoptr(TnRanks) resumed = tn_session_ranks(session, stopped, TN_DEBUGGEE_RUNNING);

    tn_dap_note_resumed(dap, resumed);
    TN_RANKS_FOREACH(rank, stopped) {
        if (session->focus_moves != moves)
            tn_dap_note_moved(dap, rank);
    }
    return json_pack("{so si}", "result", tn_json_text(g_strchomp(answer->str)),
                     "variablesReference", 0);
}

static bool move_to(TnSession *session, TnPlace place, GError **error)
{
    TnPlace held = tn_session_debuggee(session, place.rank)->place;

    if (held.thread == place.thread && held.frame == place.frame)
        return true;

    g_autoptr(TnRanks) strays = tn_align_frames(session, place, "", error);

    return strays != NULL;
}

static bool must_observe(const TnDap *dap, const json_t *arguments, TnPlace place)
{
    return g_strv_contains((const char *[]){"watch", "hover", NULL},
                           tn_dap_text(arguments, "context"))
        && TN_CAN(dap->console.session, observe, place.rank);
}

bool tn_dap_check_effects(const TnDap *dap, const json_t *arguments, TnPlace place, GError **error)
{
    const char *expression = tn_dap_text(arguments, "expression");
    g_autoptr(GError) refusal = NULL;

    if (must_observe(dap, arguments, place) && strpbrk(expression, "([=+-") != NULL)
        tn_variable_free(TN_ASK(dap->console.session, observe, place, expression, &refusal));
    if (!g_error_matches(refusal, TN_ERROR, TN_ERROR_USAGE))
        return true;
    g_propagate_error(error, g_steal_pointer(&refusal));
    return false;
}

json_t *tn_dap_evaluate(TnDap *dap, const json_t *arguments, GError **error)
{
    const char *expression = tn_dap_text(arguments, "expression");
    bool is_command = *expression == '`' && strcmp(tn_dap_text(arguments, "context"), "repl") == 0;
    TnPlace place = {0};
    bool has_place = tn_dap_find_frame(dap, arguments, &place, is_command ? NULL : error);

    if (is_command && has_place && !move_to(dap->console.session, place, error))
        return NULL;
    if (is_command)
        return run_command(dap, expression + 1, error);

    if (!has_place)
        return NULL;

    g_autoptr(TnVariable) variable = must_observe(dap, arguments, place)
        ? TN_ASK(dap->console.session, observe, place, expression, error)
        : TN_ASK(dap->console.session, inspect, place, expression, error);

    return variable != NULL ? describe_variable(dap, place, variable, "result") : NULL;
}
