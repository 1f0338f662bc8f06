#include "debug/mpi/roster.h"

#include <string.h>
#include <unistd.h>

static void free_member(TnMember *member)
{
    tn_stub_link_free(member->link);
    tn_proxy_free(member->proxy);
    g_free(member->host);
    g_free(member->program);
    g_free(member->gpu);
    g_free(member);
}

static void grow(TnRoster *roster, int size)
{
    tn_session_set_size(roster->session, size);
    for (int rank = 0; rank < size; rank++) {
        TnMember *member = g_new(TnMember, 1);

        *member = (TnMember){roster->session, rank};
        g_ptr_array_add(roster->members, member);
    }
}

static bool enrol(TnRoster *roster, TnRelay *relay, guint rank, const char *hello, GError **error)
{
    g_auto(GStrv) words = g_strsplit(hello, " ", 3);
    guint64 size = 0;

    if (g_strv_length(words) != 3
        || !g_ascii_string_to_unsigned(words[0], 10, rank + 1ULL, TN_RANK_MAX, &size, NULL))
        return tn_fail(error, "rank %u reported in with \"%s\", which makes no sense", rank, hello);
    if (roster->members->len == 0)
        grow(roster, (int)size);

    TnMember *member = size == roster->members->len ? roster->members->pdata[rank] : NULL;

    /* Two of Slurm's nodes on one machine both find its ranks. */
    if (member != NULL && member->relay != NULL && roster->session->attached)
        return true;
    if (member == NULL || member->relay != NULL)
        return tn_fail(error,
                       "the ranks belong to different jobs: rank %u of %u on %s does not fit\n"
                       "tunan debugs one job, or one step of Slurm's, at a time.",
                       rank, (unsigned)size, words[1]);
    member->relay = relay;
    member->host = g_strdup(words[1]);
    member->program = g_strdup(words[2]);
    roster->present++;
    roster->session->progress++;
    return true;
}

static bool reach_neighbour(TnRoster *roster, const char *neighbour, GError **error)
{
    g_auto(GStrv) words = g_strsplit(neighbour, " ", 2);

    return g_strv_length(words) != 2
        || tn_nodes_reach(roster->nodes, &(TnNode){words[0]},
                          (const char *[]){"attach", "mark", words[1], NULL}, error);
}

static bool explain_stub(const TnMember *member, const char *messages, GError **error)
{
    g_autofree char *said = tn_last_lines(messages, 4);

    if (member->has_debugger)
        return tn_fail(error,
                       "cuda-gdb did not start for rank %d on %s\n%s\n"
                       "Every node needs it at the same path as here; or pass --no-cuda.",
                       member->rank, member->host, said);
    tn_fail(error, "gdbserver did not start for rank %d on %s\n%s", member->rank, member->host,
            said);
    if (strstr(messages, "tunan-rank: ") != NULL)
        return tn_error_hint(
            error, "Install the package gdbserver (gdb-gdbserver with dnf) on every node.");
    if (strstr(messages, "Operation not permitted") != NULL)
        tn_error_hint(
            error,
            "Unless that rank is being traced already, the node's kernel.yama.ptrace_scope "
            "forbids it.\nAn administrator can set that to 0; at 1, launching with --mpi works.");
    return false;
}

static void lose(TnMember *member)
{
    if (member->link != NULL)
        tn_stub_link_close(member->link);
    tn_session_lose(member->session, member->rank);
}

static bool from_member(TnMember *member, const TnPacketHeader *header, const char *payload,
                        GError **error)
{
    if (header->type == TN_PACKET_STDOUT || header->type == TN_PACKET_STDERR) {
        tn_session_output(member->session, member->rank,
                          header->type == TN_PACKET_STDOUT ? STDOUT_FILENO : STDERR_FILENO, payload,
                          header->length);
    } else if (header->type == TN_PACKET_GONE) {
        lose(member);
    } else if (header->type == TN_PACKET_GPU && member->gpu == NULL) {
        member->gpu = g_strdup(payload);
    } else if (header->type == TN_PACKET_STUB_FAILED) {
        return explain_stub(member, payload, error);
    } else if (header->type == TN_PACKET_SERVER && member->proxy != NULL) {
        tn_proxy_take(member->proxy, payload, header->length);
    } else if (member->link != NULL) {
        tn_stub_link_take(member->link, header, payload);
    }
    return true;
}

static void on_packet(TnRelay *relay, const TnPacketHeader *header, const char *payload, void *data)
{
    TnRoster *roster = data;
    TnMember *member =
        header->rank < roster->members->len ? roster->members->pdata[header->rank] : NULL;
    g_autoptr(GError) error = NULL;

    if (header->type == TN_PACKET_HELLO)
        enrol(roster, relay, header->rank, payload, &error);
    else if (header->type == TN_PACKET_NEIGHBOUR)
        reach_neighbour(roster, payload, &error);
    else if (member != NULL && member->relay == relay)
        from_member(member, header, payload, &error);
    if (error != NULL)
        tn_session_fail(roster->session, error);
}

/* Slurm ends the relays along with a job, so once one rank has ended the loss is no news. */
static void on_relay_ended(TnRelay *relay, const GError *error, void *data)
{
    TnRoster *roster = data;

    if (!tn_session_any(roster->session, NULL, TN_DEBUGGEE_EXITED))
        tn_session_fail(roster->session, error);
    for (guint rank = 0; rank < roster->members->len; rank++) {
        if (((TnMember *)roster->members->pdata[rank])->relay == relay)
            lose(roster->members->pdata[rank]);
    }
    for (guint rank = 0; rank < roster->members->len; rank++) {
        const TnMember *member = roster->members->pdata[rank];

        if (member->relay == relay && member->proxy != NULL)
            tn_proxy_take(member->proxy, "", 0);
    }
}

TnRoster *tn_roster_new(TnSession *session, const char *remote_shell)
{
    TnRoster *roster = g_new(TnRoster, 1);

    *roster = (TnRoster){
        session, tn_nodes_new(remote_shell, &(TnNodesListener){on_packet, on_relay_ended, roster}),
        TN_ARRAY_OF(free_member), 0};
    return roster;
}

void tn_roster_free(TnRoster *roster)
{
    g_ptr_array_unref(roster->members);
    tn_nodes_free(roster->nodes);
    g_free(roster);
}

bool tn_roster_is_complete(const TnRoster *roster)
{
    return roster->present > 0 && (guint)roster->present == roster->members->len;
}

char *tn_roster_absent(const TnRoster *roster)
{
    g_autoptr(TnRanks) absent = tn_ranks_new();

    for (guint rank = 0; rank < roster->members->len; rank++) {
        if (((TnMember *)roster->members->pdata[rank])->relay == NULL)
            tn_ranks_add(absent, (int)rank);
    }
    return tn_ranks_format(absent);
}

bool tn_roster_link(TnRoster *roster, int rank, const char *socket, GError **error)
{
    TnMember *member = roster->members->pdata[rank];

    member->link = tn_stub_link_new(tn_relay_channel(member->relay), rank, socket, error);
    return member->link != NULL;
}

void tn_roster_start_stub(TnRoster *roster, int rank, const char *stub)
{
    const TnMember *member = roster->members->pdata[rank];

    tn_relay_send(member->relay, TN_PACKET_START, rank, stub, strlen(stub));
}

bool tn_roster_start_debugger(TnRoster *roster, int rank, const char *const *argv,
                              const char *socket, GError **error)
{
    TnMember *member = roster->members->pdata[rank];
    g_autoptr(GString) words = g_string_new(NULL);

    for (; *argv != NULL; argv++)
        g_string_append_len(words, *argv, (gssize)strlen(*argv) + 1);
    if (words->len > TN_PACKET_PAYLOAD_MAX)
        return tn_fail(error,
                       "the debugger's command line is too long\nPut the --setup commands "
                       "in a file, and `source` it.");
    member->has_debugger = true;
    tn_relay_send(member->relay, TN_PACKET_START_DEBUGGER, rank, words->str, words->len);
    return tn_roster_link(roster, rank, socket, error);
}

void tn_roster_dismiss(TnRoster *roster, int rank, int status)
{
    TnMember *member = roster->members->pdata[rank];
    g_autofree char *text = g_strdup_printf("%d", status == TN_STATUS_LOST ? 1 : status);

    if (member->relay != NULL)
        tn_relay_send(member->relay, TN_PACKET_EXIT, rank, text, strlen(text));
}
