#include "debug/mpi/debuggers.h"

#include "debug/launch/open.h"

enum {
    /* Several of gdb's steps walk over all that it holds, so its cost for a rank grows with this.
     */
    DEFAULT_RANKS_PER_DEBUGGER = 16,
    FIRST_GDB_OF_MANY_TARGETS = 10
};

static TnMember *member_of(const TnRoster *roster, int rank)
{
    return roster->members->pdata[rank];
}

/* The first line ends in the version, as in "GNU gdb (GDB) EulerOS 9.2-7.oe1". */
static bool holds_one_rank(const TnTarget *target)
{
    g_autofree char *said =
        tn_run_for_output(&(TnSpawn){(const char *[]){target->debugger, "--version", NULL},
                                     .environment = (const char *const *)target->environment},
                          NULL);
    g_auto(GStrv) parts =
        g_regex_split_simple("\\A.* (\\d+)\\.\\d[^ )\n]*\n", said ?: "", G_REGEX_RAW, 0);

    return g_strv_length(parts) > 1
        && g_ascii_strtoll(parts[1], NULL, 10) < FIRST_GDB_OF_MANY_TARGETS;
}

/* Of TnRanks. A gdb's ranks share a node, and a program. */
static GPtrArray *make_groups(const TnRoster *roster, const TnTarget *target)
{
    int wanted = target->request->ranks_per_debugger ?: DEFAULT_RANKS_PER_DEBUGGER;
    int share = wanted > 1 && holds_one_rank(target) ? 1 : wanted;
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

static bool connect_from_here(TnRoster *roster, const TnTarget *target, const TnRanks *group,
                              GError **error)
{
    g_autofree TnGdbTarget *ranks = g_new0(TnGdbTarget, tn_ranks_count(group));
    int count = 0;

    TN_RANKS_FOREACH(rank, group) {
        g_autofree char *name = g_strdup_printf("%d", rank);
        g_autofree char *socket = tn_scratch_path(target->scratch, name);

        if (!tn_roster_link(roster, rank, socket, error))
            return false;
        ranks[count] = (TnGdbTarget){rank, .program = member_of(roster, rank)->program,
                                     .just_launched = !roster->session->attached};
        tn_stub_link_describe(member_of(roster, rank)->link, &ranks[count++]);
    }
    return tn_session_start_gdb(roster->session, target, NULL, ranks, count, error);
}

/* REFUSED gains the ranks whose gdb cannot run on their node, under the reason. */
static bool connect_group(TnRoster *roster, const TnTarget *target, const TnRanks *group,
                          TnFold *refused, GError **error)
{
    const TnMember *first = member_of(roster, tn_ranks_first(group));
    g_autofree char *stub = tn_toolchain_find_tool(target->request->toolchain, "gdbserver");
    g_autoptr(GError) refusal = NULL;

    if (!tn_proxy_await(first->proxy, &refusal) && !tn_session_check(roster->session, error))
        return false;
    TN_RANKS_FOREACH(rank, group)
        tn_roster_start_stub(roster, rank, stub ?: "gdbserver");
    if (refusal == NULL) {
        tn_proxy_connect(first->proxy, first->program);
        return true;
    }
    tn_fold_add_all(refused, group, refusal->message);
    return connect_from_here(roster, target, group, error);
}

bool tn_job_start_debuggers(TnRoster *roster, TnTarget *target, GError **error)
{
    g_autoptr(TnFold) refused = tn_fold_new();

    if (target->kind == TN_DEBUGGER_LLDB)
        return tn_fail_lldb(error);

    g_autoptr(GPtrArray) groups = make_groups(roster, target);

    /* Reading each rank's libraries through its stub would share nothing between ranks. */
    tn_target_add_setup(target, "set sysroot /");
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
    return tn_session_wait_still(roster->session, NULL, TN_NO_DEADLINE, error);
}
