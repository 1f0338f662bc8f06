#include "debug/cuda/ranks.h"

#include "agent/rank/protocol.h"
#include "debug/cuda/checks.h"
#include "debug/launch/debugger.h"
#include "debug/launch/drive.h"

#include <string.h>

static const TnMember *member_at(const TnRoster *roster, guint rank)
{
    return roster->members->pdata[rank];
}

static bool ask_for_gpus(TnRoster *roster, const char *policy, GError **error)
{
    TnSession *session = roster->session;

    for (guint rank = 0; rank < roster->members->len; rank++)
        tn_relay_send(member_at(roster, rank)->relay, TN_PACKET_GPU, (int)rank, policy,
                      strlen(policy));
    for (guint rank = 0; rank < roster->members->len; rank++) {
        while (member_at(roster, rank)->gpu == NULL && session->failure == NULL
               && tn_session_debuggee(session, (int)rank)->state != TN_DEBUGGEE_EXITED
               && tn_poll_until(TN_NO_DEADLINE))
            continue;
    }
    return tn_session_check(session, error);
}

static const TnMember *first_without_gpu(const TnRoster *roster)
{
    for (guint rank = 0; rank < roster->members->len; rank++) {
        if (member_at(roster, rank)->gpu == NULL || *member_at(roster, rank)->gpu == '\0')
            return member_at(roster, rank);
    }
    return NULL;
}

/* "HOST\nGPU" -> the TnRanks that have it. */
static GHashTable *group_by_gpu(const TnRoster *roster, GPtrArray *order)
{
    GHashTable *groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)tn_ranks_free);

    for (guint rank = 0; rank < roster->members->len; rank++) {
        const TnMember *member = member_at(roster, rank);
        g_autofree char *key = g_strjoin("\n", member->host, member->gpu, NULL);

        if (!g_hash_table_contains(groups, key)) {
            g_hash_table_insert(groups, g_strdup(key), tn_ranks_new());
            g_ptr_array_add(order, g_hash_table_lookup(groups, key));
        }
        tn_ranks_add(g_hash_table_lookup(groups, key), (int)rank);
    }
    return groups;
}

static void explain_sharing(const TnRoster *roster, TnEvents *events)
{
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    g_autoptr(GHashTable) groups = group_by_gpu(roster, order);
    guint gpus = g_hash_table_size(groups);

    for (guint i = 0; i < order->len; i++) {
        int first = tn_ranks_first(order->pdata[i]);
        g_autofree char *list = tn_ranks_format(order->pdata[i]);

        if (tn_ranks_after(order->pdata[i], first) < 0)
            continue;
        tn_emit_warning(
            events,
            gpus > 1
                ? N_("the job has %u ranks and %u GPUs: ranks %s share one on %s, for instance\n%s")
                : N_("the job has %u ranks and %u GPU: ranks %s share one on %s\n%s"),
            roster->members->len, gpus, list, member_at(roster, (guint)first)->host,
            _("Their kernels take turns on it and share its memory, and in exclusive compute mode "
              "all but one fail.\nFor a GPU each, start no more ranks on a node than it has "
              "GPUs."));
        return;
    }
}

bool tn_cuda_share_gpus(TnRoster *roster, TnTarget *target, GError **error)
{
    bool assigns = !target->request->all_gpus && !roster->session->attached;

    if (target->kind != TN_DEBUGGER_CUDA_GDB)
        return true;
    if (!ask_for_gpus(roster, assigns ? TN_RANK_ONE_GPU : TN_RANK_ALL_GPUS, error))
        return false;

    const TnMember *lacking = first_without_gpu(roster);
    g_autofree char *lack = lacking != NULL
        ? g_strdup_printf(_("rank %d has no GPU on %s\nAsk the launcher or the queue for GPUs, as "
                            "with srun --gpus-per-node, and check CUDA_VISIBLE_DEVICES."),
                          lacking->rank, lacking->host)
        : NULL;

    if (lack == NULL && assigns)
        explain_sharing(roster, target->events);
    return lack == NULL || tn_cuda_goes_on_despite(target, lack)
        || tn_debugger_choose_for_host_side(target, error);
}

bool tn_cuda_start_ranks(TnRoster *roster, TnTarget *target, GError **error)
{
    TnSession *session = roster->session;
    g_autoptr(TnWords) words = tn_target_driven_argv(
        target, (const char *[]){"-iex", "set environment " TN_CUDA_VARIABLE " 1", NULL});
    const char *const *argv = tn_words_argv(words);

    for (int rank = 0; rank < tn_session_size(session); rank++) {
        g_autofree char *name = g_strdup_printf("%d", rank);
        g_autofree char *socket = tn_scratch_path(target->scratch, name);
        TnGdbTarget process = session->attached
            ? (TnGdbTarget){rank, .attached = true}
            : (TnGdbTarget){rank, "starti", member_at(roster, (guint)rank)->program};

        if (!tn_roster_start_debugger(roster, rank, argv, socket, error)
            || !tn_session_join_gdb(session, target, socket, &process, error))
            return false;
    }
    return tn_session_wait_still(session, NULL, TN_NO_DEADLINE, error);
}
