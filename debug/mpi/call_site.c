#include "debug/mpi/call_site.h"

#include "agent/rank/mpi_state.h"
#include "debug/mpi/call_text.h"
#include "debug/stacks.h"
#include "debug/stale.h"

#include <string.h>

enum {
    LINES_AROUND = 15
};

/* Positions among the arguments, from 1. A peer's tag follows it. Those without a peer are the
 * collectives that no rank can leave before all have entered: for these alone, a rank that is
 * elsewhere is known to be missing. */
typedef struct {
    const char *call;
    guint communicator, to, from;
} CallSignature;

static const CallSignature forms[] = {
    {"MPI_Send", 6, .to = 4},
    {"MPI_Ssend", 6, .to = 4},
    {"MPI_Rsend", 6, .to = 4},
    {"MPI_Recv", 6, .from = 4},
    {"MPI_Probe", 3, .from = 1},
    {"MPI_Mprobe", 3, .from = 1},
    {"MPI_Sendrecv", 11, .to = 4, .from = 9},
    {"MPI_Sendrecv_replace", 8, .to = 4, .from = 6},
    {"MPI_Barrier", 1},
    {"MPI_Allreduce", 6},
    {"MPI_Allgather", 7},
    {"MPI_Alltoall", 7},
    {"MPI_Comm_split", 1},
};

typedef struct {
    TnSession *session;
    TnPlace place;
    char **arguments;
    bool is_fortran;
} MpiCallSite;

static const CallSignature *find_form(const char *call)
{
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (g_strcmp0(forms[i].call, call) == 0)
            return &forms[i];
    }
    return NULL;
}

static char **read_arguments(const TnFrame *caller, gint64 built, const CallSignature *form)
{
    if (caller == NULL || tn_source_is_newer(caller->path, built))
        return NULL;

    int first = MAX(1, caller->line - LINES_AROUND);
    g_auto(GStrv) lines = tn_frame_source(caller, first, 2 * LINES_AROUND + 1);
    g_auto(GStrv) arguments = lines != NULL
        ? tn_call_arguments(lines, (guint)(caller->line - first), tn_syntax_of(caller->path),
                            form->call)
        : NULL;

    return arguments != NULL && g_strv_length(arguments) >= form->communicator
        ? g_steal_pointer(&arguments)
        : NULL;
}

/* NULL for one that assigns or calls, or is given by keyword. */
static char *evaluate(const MpiCallSite *site, const char *argument)
{
    g_autoptr(TnVariable) variable = TN_ASK(site->session, observe, site->place, argument, NULL);

    return variable != NULL ? g_strdup(variable->value) : NULL;
}

static json_t *evaluate_number(const MpiCallSite *site, guint position, int limit)
{
    g_autofree char *value = evaluate(site, site->arguments[position - 1]);
    gint64 number = 0;

    return value != NULL && g_ascii_string_to_signed(value, 10, 0, limit, &number, NULL)
        ? json_integer(number)
        : NULL;
}

/* Its handle is an object in Open MPI's C, 0 in its Fortran, 0x44000000 in MPICH and 0x101 in the
 * standard ABI. Another communicator's members are beyond reach. */
static bool is_world(const MpiCallSite *site, guint position)
{
    const char *text = site->arguments[position - 1];

    if (g_ascii_strcasecmp(text, "MPI_COMM_WORLD") == 0)
        return true;

    g_autofree char *member = g_strconcat(text, "%mpi_val", NULL);
    g_autofree char *value =
        (site->is_fortran ? evaluate(site, member) : NULL) ?: evaluate(site, text);

    return value != NULL
        && (g_str_has_suffix(value, "<ompi_mpi_comm_world>") || strcmp(value, "1140850688") == 0
            || strcmp(value, site->is_fortran ? "0" : "0x101") == 0);
}

static json_t *new_pending(const TnSession *session, const char *kind, const char *call, int id)
{
    return json_pack("{ss ss so so}", "kind", kind, "call", call, "on", json_sprintf("%x", id),
                     "members", json_sprintf("0-%d", tn_session_size(session) - 1));
}

static void add_message(const MpiCallSite *site, const CallSignature *form, guint peer,
                        json_t *pending)
{
    json_t *message =
        new_pending(site->session, peer == form->to ? "send" : "receive", form->call, TN_MPI_WORLD);

    json_object_set_new(message, "peer",
                        g_ascii_strcasecmp(site->arguments[peer - 1], "MPI_ANY_SOURCE") == 0
                            ? json_string("any")
                            : evaluate_number(site, peer, tn_session_size(site->session) - 1));
    json_object_set_new(message, "tag", evaluate_number(site, peer + 1, G_MAXINT));
    json_array_append_new(pending, message);
}

static void add_messages(const MpiCallSite *site, const CallSignature *form, json_t *answer)
{
    json_t *pending = json_array();

    if (form->from != 0)
        add_message(site, form, form->from, pending);
    if (form->to != 0)
        add_message(site, form, form->to, pending);
    if (json_array_size(pending) > 1)
        json_object_set_new(answer, "any", json_true());
    json_object_set_new(answer, "pending", pending);
}

static void add_collective(const TnSession *session, const char *call, int id, json_t *answer)
{
    json_t *collective = new_pending(session, "collective", call, id);

    json_object_set_new(collective, "ordinal", json_integer(1));
    json_object_set_new(json_object_get(answer, "communicators"),
                        json_string_value(json_object_get(collective, "on")),
                        json_pack("{si s[s]}", "entered", 1, "recent", call));
    json_object_set_new(answer, "pending", json_pack("[o]", collective));
}

void tn_call_site_add(TnSession *session, TnPlace place, const TnFrame *caller, gint64 built,
                      json_t *answer)
{
    const char *call = json_string_value(json_object_get(answer, "call"));
    const CallSignature *form = find_form(call);
    g_auto(GStrv) arguments = form != NULL ? read_arguments(caller, built, form) : NULL;
    MpiCallSite site = {session,
                        {place.rank, place.thread, arguments != NULL ? caller->level : 0},
                        arguments,
                        arguments != NULL && tn_syntax_of(caller->path) != TN_SYNTAX_C};
    bool is_on_world = arguments != NULL && is_world(&site, form->communicator);
    bool is_collective = form != NULL && form->to == 0 && form->from == 0;

    json_object_set_new(answer, "recovered", json_true());
    json_object_set_new(answer, "communicators", json_object());
    if (g_strcmp0(call, "MPI_Finalize") == 0)
        add_collective(session, call, TN_MPI_FINALIZERS, answer);
    else if (is_on_world && is_collective)
        add_collective(session, call, TN_MPI_WORLD, answer);
    else if (is_on_world)
        add_messages(&site, form, answer);
    else if (is_collective)
        json_object_set_new(answer, "forgot", json_true());
}
