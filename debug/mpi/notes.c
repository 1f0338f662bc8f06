#include "debug/mpi/notes.h"

#include "base/words.h"
#include "debug/raw_memory.h"

#include <stdint.h>
#include <string.h>

enum {
    MOST_OPERATIONS = 1 << 20,
    LONGEST_MEMBERS = 1 << 24,
    DEEPEST_CALL = 1 << 20 /* bytes of stack that the library uses below a note */
};

typedef struct {
    TnSession *session;
    TnPlace place;
    const TnMpiCommunicator *communicators;
    guint count;
} NotesReader;

TnMpiState *tn_notes_read_state(TnSession *session, TnPlace place)
{
    return tn_read_at(session, place, "&" TN_MPI_STATE_SYMBOL, sizeof(TnMpiState));
}

static char *format_id(guint64 id)
{
    return g_strdup_printf("%" G_GINT64_MODIFIER "x", id);
}

/* Everything that all members must agree on: "MPI_Reduce (root 0, MPI_SUM, 8 bytes)". */
static json_t *describe_collective(const TnMpiOperation *collective)
{
    g_autoptr(TnWords) terms = tn_words_new(NULL);
    g_autofree char *call = g_strndup(collective->call, sizeof collective->call);
    g_autofree char *reduction = g_strndup(collective->reduction, sizeof collective->reduction);

    if (collective->peer >= 0)
        tn_words_printf(terms, _("root %d"), collective->peer);
    if (strcmp(reduction, "user") == 0)
        tn_words_add(terms, _("an operation of its own"), NULL);
    else if (*reduction != '\0')
        tn_words_printf(terms, "MPI_%s", reduction);
    if (collective->bytes >= 0)
        tn_words_printf(terms, ngettext("%jd byte", "%jd bytes", collective->bytes),
                        (intmax_t)collective->bytes);

    g_autofree char *list = g_strjoinv(tn_comma(), (char **)tn_words_argv(terms));
    g_autofree char *text = *list != '\0'
        ? g_strdup_printf(C_("a call and its terms", "%s (%s)"), call, list)
        : g_strdup(call);

    return tn_json_text(text);
}

/* One that stands for several communicators has no one order of collectives to compare. */
static json_t *describe_history(const TnMpiCommunicator *communicator)
{
    json_t *recent = json_array();

    for (guint64 back = 0; !communicator->is_shared && back < TN_MPI_HISTORY; back++) {
        guint64 ordinal = communicator->collectives - back;
        const TnMpiOperation *collective = &communicator->recent[ordinal % TN_MPI_HISTORY];

        if (ordinal == 0 || collective->ordinal != ordinal)
            break;
        json_array_insert_new(recent, 0, describe_collective(collective));
    }
    return json_pack("{sI so}", "entered", (json_int_t)communicator->collectives, "recent", recent);
}

static json_t *describe_communicators(const NotesReader *reader)
{
    json_t *communicators = json_object();

    for (guint i = 0; i < reader->count; i++) {
        g_autofree char *id = format_id(reader->communicators[i].id);

        json_object_set_new(communicators, id, describe_history(&reader->communicators[i]));
    }
    return communicators;
}

/* KNOWN has those read before, by id. */
static json_t *read_members(const NotesReader *reader, guint64 id, json_t *known)
{
    g_autofree char *key = format_id(id);

    for (guint i = 0; i < reader->count && json_object_get(known, key) == NULL; i++) {
        const TnMpiCommunicator *communicator = &reader->communicators[i];
        g_autofree char *members =
            communicator->id == id && communicator->members_length <= LONGEST_MEMBERS
            ? tn_read_address(reader->session, reader->place, communicator->members,
                              communicator->members_length)
            : NULL;

        if (members != NULL)
            json_object_set_new(known, key, tn_json_text(members));
    }
    return json_object_get(known, key);
}

static json_t *describe_pending(const NotesReader *reader, const TnMpiOperation *operation,
                                json_t *known_members)
{
    bool is_collective = operation->kind == TN_MPI_COLLECTIVE;

    if (!is_collective && operation->kind != TN_MPI_SEND && operation->kind != TN_MPI_RECEIVE)
        return json_pack("{ss}", "kind", "unknown");

    g_autofree char *call = g_strndup(operation->call, sizeof operation->call);
    g_autofree char *id = format_id(operation->communicator);
    const char *direction = operation->kind == TN_MPI_SEND ? "send" : "receive";
    json_t *pending = json_pack("{ss so}", "kind", is_collective ? "collective" : direction, "call",
                                tn_json_text(call));

    if (operation->peer >= 0 || operation->peer == TN_MPI_ANY)
        json_object_set_new(pending, "peer",
                            operation->peer >= 0 ? json_integer(operation->peer)
                                                 : json_string("any"));
    if (operation->tag >= 0)
        json_object_set_new(pending, "tag", json_integer(operation->tag));
    if (operation->communicator != 0)
        json_object_set_new(pending, "on", json_string(id));
    if (is_collective)
        json_object_set_new(pending, "ordinal", json_integer((json_int_t)operation->ordinal));
    if (is_collective || operation->peer == TN_MPI_ANY)
        json_object_set(pending, "members",
                        read_members(reader, operation->communicator, known_members));
    return pending;
}

/* Among several threads, one's note is the first above its stack pointer. */
static guint64 find_note(const NotesReader *reader, const TnMpiState *state)
{
    guint64 floor = state->has_threads ? tn_read_stack_pointer(reader->session, reader->place) : 0;
    guint64 found = 0;

    for (int i = 0; i < TN_MPI_THREADS_MAX; i++) {
        if (state->notes[i] > floor && (found == 0 || state->notes[i] < found))
            found = state->notes[i];
    }
    return !state->has_threads || found - floor < DEEPEST_CALL ? found : 0;
}

static void add_pending(const NotesReader *reader, guint64 address, json_t *answer)
{
    g_autofree TnMpiNote *note =
        tn_read_address(reader->session, reader->place, address, sizeof *note);
    g_autofree TnMpiOperation *operations = note != NULL && note->count <= MOST_OPERATIONS
        ? tn_read_address(reader->session, reader->place, note->operations,
                          note->count * sizeof *operations)
        : NULL;
    g_autoptr(json_t) known_members = json_object();

    if (operations == NULL)
        return;

    json_t *pending = json_array();

    for (guint i = 0; i < note->count; i++) {
        if (operations[i].kind != TN_MPI_COMPLETE)
            json_array_append_new(pending, describe_pending(reader, &operations[i], known_members));
    }
    if (note->any && json_array_size(pending) > 1)
        json_object_set_new(answer, "any", json_true());
    json_object_set_new(answer, "pending", pending);
}

void tn_notes_add(TnSession *session, TnPlace place, const TnMpiState *state, json_t *answer)
{
    guint count = MIN(state->communicator_count, TN_MPI_COMMUNICATORS_MAX);
    g_autofree TnMpiCommunicator *communicators =
        tn_read_address(session, place, state->communicators, count * sizeof *communicators);
    NotesReader reader = {session, place, communicators, communicators != NULL ? count : 0};
    guint64 note = json_object_get(answer, "call") != NULL ? find_note(&reader, state) : 0;

    json_object_set_new(answer, "communicators", describe_communicators(&reader));
    if (state->has_forgotten || reader.count != state->communicator_count)
        json_object_set_new(answer, "forgot", json_true());
    if (note != 0)
        add_pending(&reader, note, answer);
}
