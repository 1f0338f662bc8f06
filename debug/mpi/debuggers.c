#include "debug/mpi/debuggers.h"

#include "debug/launch/debugger.h"
#include "debug/launch/drive.h"

#include <string.h>

static TnMember *member_of(const TnRoster *roster, int rank)
{
    return roster->members->pdata[rank];
}

/* Of TnRanks. A gdb's ranks share a node, and a program. */
static GPtrArray *make_groups(const TnRoster *roster, const TnTarget *target)
{
    int share = tn_debugger_capacity(target);
    GPtrArray *groups = TN_ARRAY_OF(tn_ranks_free);
    g_autoptr(GHashTable) filling = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (int rank = 0; rank < (int)roster->members->len; rank++) {
        const TnMember *member = member_of(roster, rank);
        char *key = g_strdup_printf("%p %s", (void *)member->relay, member->program);
        TnRanks *group = g_hash_table_lookup(filling, key);

        if (group == NULL || tn_ranks_count(group) == share)
            g_ptr_array_add(groups, group = tn_ranks_new());
        tn_ranks_add(group, rank);
        g_hash_table_insert(filling, key, group);
    }
    return groups;
}

static void start_servers(TnRoster *roster, const TnTarget *target, const GPtrArray *groups)
{
    g_autoptr(TnWords) argv = tn_target_driven_argv(target, NULL);
    TnNodeDebugger debugger = {tn_words_argv(argv), (const char *const *)target->environment,
                               target->request->folder, tn_request_timeout(target->request)};

    for (guint i = 0; i < groups->len; i++) {
        TnMember *first = member_of(roster, tn_ranks_first(groups->pdata[i]));

        first->proxy = tn_proxy_start(roster->session, tn_relay_channel(first->relay),
                                      groups->pdata[i], &debugger);
    }
}

static void start_stubs(TnRoster *roster, const TnTarget *target, const TnRanks *group)
{
    g_autofree char *stub = target->request->host == NULL
        ? tn_toolchain_find_tool(target->request->toolchain, "gdbserver")
        : NULL;

    TN_RANKS_FOREACH(rank, group)
        tn_roster_start_stub(roster, rank, stub ?: "gdbserver");
}

/* From another host, gdb fetches the files that tunan has not. */
static TnGdbTarget describe_rank(const TnRoster *roster, const TnTarget *target, int rank)
{
    const char *program = member_of(roster, rank)->program;

    if (target->request->host == NULL)
        return (TnGdbTarget){rank, .program = program, .just_launched = !roster->session->attached};
    return (TnGdbTarget){
        rank, .program = strcmp(program, target->remote_program) == 0 ? target->program : NULL};
}

static bool connect_from_here(TnRoster *roster, const TnTarget *target, const TnRanks *group,
                              GError **error)
{
    g_autofree TnGdbTarget *ranks = g_new0(TnGdbTarget, tn_ranks_count(group));
    int count = 0;

    start_stubs(roster, target, group);
    TN_RANKS_FOREACH(rank, group) {
        g_autofree char *name = g_strdup_printf("%d", rank);
        g_autofree char *socket = tn_scratch_path(target->scratch, name);

        if (!tn_roster_link(roster, rank, socket, error))
            return false;
        ranks[count] = describe_rank(roster, target, rank);
        tn_stub_link_describe(member_of(roster, rank)->link, &ranks[count++]);
    }
    return tn_session_start_gdb(roster->session, target, NULL, ranks, count, error);
}

/* REFUSED gains the ranks whose gdb cannot run on their node, under the reason. */
static bool connect_group(TnRoster *roster, const TnTarget *target, const TnRanks *group,
                          TnFold *refused, GError **error)
{
    const TnMember *first = member_of(roster, tn_ranks_first(group));
    g_autoptr(GError) refusal = NULL;

    if (tn_proxy_await(first->proxy, &refusal)) {
        start_stubs(roster, target, group);
        tn_proxy_connect(first->proxy, first->program);
        return true;
    }
    tn_fold_add_all(refused, group, refusal->message);
    return tn_session_check(roster->session, error)
        && connect_from_here(roster, target, group, error);
}

/* An attached job has no shim to hold a rank that aborts it. See tn_mpi_is_abort(). */
static void stop_at_aborts(TnTarget *target)
{
    tn_target_add_setup(target, "set breakpoint pending on");
    tn_target_add_setup(target, "break PMPI_Abort");
    tn_target_add_setup(target, "break ompi_mpi_abort");
    tn_target_add_setup(target, "set breakpoint pending auto");
}

static bool connect_on_nodes(TnRoster *roster, TnTarget *target, const GPtrArray *groups,
                             GError **error)
{
    g_autoptr(TnFold) refused = tn_fold_new();

    /* Reading each rank's libraries through its stub would share nothing between ranks. */
    tn_target_add_setup(target, "set sysroot /");
    if (target->request->job != NULL)
        stop_at_aborts(target);
    start_servers(roster, target, groups);
    for (guint i = 0; i < groups->len; i++) {
        if (!connect_group(roster, target, groups->pdata[i], refused, error))
            return false;
    }
    for (guint i = 0; i < refused->answers->len; i++) {
        const TnAnswer *answer = refused->answers->pdata[i];
        g_autofree char *ranks = tn_ranks_format(answer->ranks);

        tn_emit_note(target->events, "gdb runs here for ranks %s, and not on their nodes: %s.",
                     ranks, answer->text);
    }
    return true;
}

bool tn_job_start_debuggers(TnRoster *roster, TnTarget *target, GError **error)
{
    if (target->kind == TN_DEBUGGER_LLDB)
        return tn_fail_lldb(error);

    g_autoptr(GPtrArray) groups = make_groups(roster, target);

    for (guint i = 0; target->request->host != NULL && i < groups->len; i++) {
        if (!connect_from_here(roster, target, groups->pdata[i], error))
            return false;
    }
    return (target->request->host != NULL || connect_on_nodes(roster, target, groups, error))
        && tn_session_wait_still(roster->session, NULL, TN_NO_DEADLINE, error);
}
