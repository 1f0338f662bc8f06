/* The findings and the verdict. A rank is stuck only if nothing that is unknown could free it. */
#include "debug/mpi/hang.h"

#include "debug/mpi/analysis.h"
#include "debug/mpi/wait_graph.h"

#include <string.h>

enum {
    CYCLE_STEPS_SHOWN = 8,
    PARTIES_SHOWN = 8
};

typedef struct {
    const TnAnalysis *analysis;
    TnWaitGraph *graph;
    int now, never; /* a node that can go on, and one that cannot */
    json_t *findings;
} Inquest;

static int add_set(TnWaitGraph *graph, const TnRanks *ranks, bool needs_one)
{
    int node = tn_wait_graph_add_set(graph);

    if (needs_one)
        tn_wait_graph_need_one(graph, node);
    TN_RANKS_FOREACH(rank, ranks)
        tn_wait_graph_add_edge(graph, node, rank);
    return node;
}

/* "Barrier" for MPI_Barrier and "barrier" for MPI_Ibarrier. */
static bool is_among(const char *call, const char *const *names)
{
    const char *name = g_str_has_prefix(call, "MPI_") ? call + 4 + (call[4] == 'I') : call;

    while (*names != NULL && g_ascii_strcasecmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

/* The others may need no more than a neighbour, or a parent in the library's tree. */
static bool needs_everyone(const TnPending *pending, int rank)
{
    static const char *const always[] = {"Barrier",  "Allreduce",  "Allgather", "Alltoall",
                                         "Finalize", "Comm_split", NULL};
    static const char *const at_root[] = {"Reduce", "Gather", NULL};

    return is_among(pending->call, always)
        || (pending->peer == rank && is_among(pending->call, at_root));
}

static int collective_node(Inquest *inquest, const TnPending *pending, int rank)
{
    static const char *const from_root[] = {"Bcast", "Scatter", NULL};
    TnGathering *gathering = pending->gathering;
    bool needs_one = !needs_everyone(pending, rank);

    if (tn_gathering_is_mismatched(gathering))
        return inquest->never;
    if (is_among(pending->call, from_root) && tn_ranks_contains(gathering->absent, pending->peer))
        return pending->peer;
    if (tn_ranks_first(gathering->absent) < 0 || (needs_one && gathering->has_unknown))
        return inquest->now;
    if (gathering->nodes[needs_one] == 0)
        gathering->nodes[needs_one] = add_set(inquest->graph, gathering->absent, needs_one);
    return gathering->nodes[needs_one];
}

static int awaited_node(Inquest *inquest, const TnPending *pending, int rank)
{
    TnCommunicator *communicator = pending->communicator;

    if (tn_pending_is_unknown(pending) || pending->is_matched)
        return inquest->now;
    if (pending->kind == TN_MPI_COLLECTIVE)
        return collective_node(inquest, pending, rank);
    if (pending->peer >= 0)
        return pending->peer;
    if (communicator == NULL || communicator->members == NULL)
        return inquest->now;
    if (communicator->node == 0)
        communicator->node = add_set(inquest->graph, communicator->members, true);
    return communicator->node;
}

static void fill_graph(Inquest *inquest)
{
    inquest->now = tn_wait_graph_add_set(inquest->graph);
    inquest->never = tn_wait_graph_add_set(inquest->graph);
    tn_wait_graph_need_one(inquest->graph, inquest->never);
    for (int rank = 0; rank < inquest->analysis->size; rank++) {
        const TnWaiter *waiter = &inquest->analysis->waiters[rank];

        if (tn_waiter_has(waiter, "threads"))
            continue;
        if (tn_waiter_has_exited(waiter) || (waiter->any && waiter->count > 0))
            tn_wait_graph_need_one(inquest->graph, rank);
        for (guint i = 0; i < waiter->count; i++)
            tn_wait_graph_add_edge(inquest->graph, rank,
                                   awaited_node(inquest, &waiter->pending[i], rank));
    }
    tn_wait_graph_solve(inquest->graph);
}

/* Takes TEXT. */
static json_t *add_finding(Inquest *inquest, const char *kind, const TnRanks *ranks, char *text)
{
    g_autofree char *list = tn_ranks_format(ranks);
    json_t *finding =
        json_pack("{ss ss so}", "kind", kind, "ranks", list, "text", tn_json_text(text));

    json_array_append_new(inquest->findings, finding);
    g_free(text);
    return finding;
}

/* All but the largest party, if one is. */
static TnRanks *find_odd_ones(const GPtrArray *parties)
{
    TnRanks *odd = tn_ranks_new();
    int largest = 0, ties = 0;

    for (guint i = 0; i < parties->len; i++) {
        int count = tn_ranks_count(((const TnParty *)parties->pdata[i])->ranks);

        ties = count > largest ? 0 : ties + (count == largest);
        largest = MAX(largest, count);
    }
    for (guint i = 0; i < parties->len; i++) {
        const TnParty *party = parties->pdata[i];

        if (ties > 0 || tn_ranks_count(party->ranks) < largest)
            tn_ranks_add_all(odd, party->ranks);
    }
    return odd;
}

static void report_mismatch(Inquest *inquest, const TnCommunicator *communicator)
{
    const GPtrArray *parties = communicator->parties;
    g_autoptr(TnRanks) odd = find_odd_ones(parties);
    bool is_world = g_ascii_strtoull(communicator->id, NULL, 16) == TN_MPI_WORLD;
    GString *text = g_string_new(is_world ? _("A mismatch of collectives on MPI_COMM_WORLD")
                                          : _("A mismatch of collectives"));
    json_t *calls = json_array();

    for (guint i = 0; i < parties->len; i++) {
        const TnParty *party = parties->pdata[i];
        g_autofree char *who = tn_name_ranks(party->ranks);
        g_autofree char *list = tn_ranks_format(party->ranks);

        if (i < PARTIES_SHOWN)
            g_string_append_printf(text, i == 0 ? _(": %s called %s") : _("; %s called %s"), who,
                                   party->text);
        json_array_append_new(calls, json_pack("{ss ss}", "ranks", list, "call", party->text));
    }
    if (parties->len > PARTIES_SHOWN)
        g_string_append_printf(text, _("; and %u more, which --json lists"),
                               parties->len - PARTIES_SHOWN);
    g_string_append(text, C_("end of a sentence", "."));
    json_object_set_new(add_finding(inquest, "mismatch", odd, g_string_free(text, FALSE)), "calls",
                        calls);
}

static void find_mismatches(Inquest *inquest)
{
    for (guint i = 0; i < inquest->analysis->communicators->len; i++) {
        const TnCommunicator *communicator = inquest->analysis->communicators->pdata[i];

        if (communicator->mismatch != 0)
            report_mismatch(inquest, communicator);
    }
}

/* A rank that skipped a collective and went on to MPI_Finalize is better told as absent. */
static bool is_skip_to_finalize(const TnAnalysis *analysis, const GArray *cycle)
{
    bool is_finalizing = false;

    for (guint i = 0; i < cycle->len; i++) {
        const TnWaiter *waiter = &analysis->waiters[g_array_index(cycle, int, i)];

        if (waiter->count > 1 || waiter->pending[0].kind != TN_MPI_COLLECTIVE)
            return false;
        is_finalizing = is_finalizing || strcmp(waiter->call, "MPI_Finalize") == 0;
    }
    return is_finalizing;
}

static void report_cycle(Inquest *inquest, const GArray *cycle)
{
    g_autoptr(TnRanks) ranks = tn_ranks_new();
    GString *text = g_string_new(_("Deadlock, a cycle of waits:"));

    for (guint i = 0; i < cycle->len; i++) {
        int rank = g_array_index(cycle, int, i);

        tn_ranks_add(ranks, rank);
        if (i < CYCLE_STEPS_SHOWN)
            g_string_append_printf(text, _(" rank %d (%s) ->"), rank,
                                   inquest->analysis->waiters[rank].call);
    }
    if (cycle->len > CYCLE_STEPS_SHOWN)
        g_string_append_printf(text, _(" %u more ->"), cycle->len - CYCLE_STEPS_SHOWN);
    g_string_append_printf(text, _(" rank %d."), g_array_index(cycle, int, 0));
    add_finding(inquest, "cycle", ranks, g_string_free(text, FALSE));
}

static void find_cycles(Inquest *inquest)
{
    g_autoptr(GPtrArray) cycles = tn_wait_graph_cycles(inquest->graph);

    for (guint i = 0; i < cycles->len; i++) {
        if (!is_skip_to_finalize(inquest->analysis, cycles->pdata[i]))
            report_cycle(inquest, cycles->pdata[i]);
    }
}

static void find_exited_peers(Inquest *inquest)
{
    const TnWaiter *waiters = inquest->analysis->waiters;
    g_autoptr(TnRanks) exited = tn_ranks_new();

    for (int rank = 0; rank < inquest->analysis->size; rank++) {
        for (guint i = 0; i < waiters[rank].count; i++) {
            const TnPending *pending = &waiters[rank].pending[i];

            if (pending->kind != TN_MPI_COLLECTIVE && pending->peer >= 0
                && tn_waiter_has_exited(&waiters[pending->peer]))
                tn_ranks_add(exited, pending->peer);
        }
    }

    g_autofree char *who = tn_name_ranks(exited);

    if (tn_ranks_count(exited) > 0)
        add_finding(inquest, "exited", exited,
                    g_strdup_printf(_("Others wait for %s, which exited."), who));
}

static void find_absences(Inquest *inquest, bool finalizing)
{
    for (guint i = 0; i < inquest->analysis->gatherings->len; i++) {
        const TnGathering *gathering = inquest->analysis->gatherings->pdata[i];
        g_autofree char *absent = tn_ranks_format(gathering->absent);
        g_autofree char *waiting = tn_name_ranks(gathering->waiting);

        if (tn_ranks_count(gathering->absent) > 0 && !tn_gathering_is_mismatched(gathering)
            && finalizing == (strcmp(gathering->call, "MPI_Finalize") == 0))
            add_finding(inquest, "absent", gathering->absent,
                        g_strdup_printf(ngettext("Rank %s never reached the %s that holds %s.",
                                                 "Ranks %s never reached the %s that holds %s.",
                                                 tn_ranks_count(gathering->absent)),
                                        absent, gathering->call, waiting));
    }
}

static bool is_stuck(const Inquest *inquest, int rank)
{
    return tn_wait_graph_is_stuck(inquest->graph, rank)
        && !tn_waiter_has_exited(&inquest->analysis->waiters[rank]);
}

static bool is_unknown(const Inquest *inquest, int rank)
{
    const TnWaiter *waiter = &inquest->analysis->waiters[rank];

    for (guint i = 0; i < waiter->count; i++) {
        if (tn_pending_is_unknown(&waiter->pending[i]))
            return true;
    }
    return false;
}

static bool is_busy(const Inquest *inquest, int rank)
{
    const TnWaiter *waiter = &inquest->analysis->waiters[rank];

    return !tn_waiter_has_exited(waiter)
        && (waiter->count == 0 || tn_waiter_has(waiter, "threads"));
}

static TnRanks *select_ranks(const Inquest *inquest, bool (*test)(const Inquest *, int))
{
    TnRanks *ranks = tn_ranks_new();

    for (int rank = 0; rank < inquest->analysis->size; rank++) {
        if (test(inquest, rank))
            tn_ranks_add(ranks, rank);
    }
    return ranks;
}

static char *explain_doubt(const TnRanks *busy, const TnRanks *unknown)
{
    g_autofree char *working = tn_ranks_format(busy);
    g_autofree char *waiting = tn_ranks_format(unknown);
    GString *text = g_string_new(NULL);

    if (tn_ranks_count(busy) > 0)
        g_string_printf(text,
                        ngettext("Rank %s can still go on, and may yet free any that wait.",
                                 "Ranks %s can still go on, and may yet free any that wait.",
                                 tn_ranks_count(busy)),
                        working);
    else if (tn_ranks_count(unknown) > 0)
        g_string_printf(text,
                        _("Every live rank is waiting in MPI, so the job may be deadlocked."));
    else
        g_string_printf(text, _("Messages or collectives are under way that can still complete."));
    if (tn_ranks_count(unknown) > 0)
        g_string_append_printf(text,
                               ngettext(" Whom rank %s waits for is unknown.",
                                        " Whom ranks %s wait for is unknown.",
                                        tn_ranks_count(unknown)),
                               waiting);
    return g_string_free(text, FALSE);
}

static void add_verdict(const Inquest *inquest, bool is_mismatch, json_t *hang)
{
    g_autoptr(TnRanks) stuck = select_ranks(inquest, is_stuck);
    g_autoptr(TnRanks) busy = select_ranks(inquest, is_busy);
    g_autoptr(TnRanks) unknown = select_ranks(inquest, is_unknown);
    g_autofree char *list = tn_ranks_format(stuck);
    g_autofree char *summary = NULL;
    const char *verdict = tn_ranks_count(unknown) > 0 ? "unknown" : "running";

    if (is_mismatch || *list != '\0')
        verdict = is_mismatch ? "mismatch" : "deadlock";
    if (*list != '\0' && !is_mismatch)
        summary = g_strdup_printf(ngettext("Rank %s can never go on.", "Ranks %s can never go on.",
                                           tn_ranks_count(stuck)),
                                  list);
    else if (!is_mismatch)
        summary = explain_doubt(busy, unknown);
    json_object_set_new(hang, "verdict", json_string(verdict));
    json_object_set_new(hang, "stuck", json_string(list));
    json_object_set_new(hang, "summary", tn_json_text(summary));
}

json_t *tn_hang_analyse(const GPtrArray *waits)
{
    g_autoptr(TnAnalysis) analysis = tn_analysis_new(waits);
    g_autoptr(TnWaitGraph) graph = tn_wait_graph_new(analysis->size);
    Inquest inquest = {analysis, graph, .findings = json_array()};
    json_t *hang = json_pack("{so so}", "waits", tn_analysis_list_waits(analysis), "findings",
                             inquest.findings);

    fill_graph(&inquest);
    find_mismatches(&inquest);
    add_verdict(&inquest, json_array_size(inquest.findings) > 0, hang);
    find_cycles(&inquest);
    find_exited_peers(&inquest);
    find_absences(&inquest, false);
    /* Whatever else is wrong keeps some ranks from MPI_Finalize, so that alone is no news. */
    if (json_array_size(inquest.findings) == 0)
        find_absences(&inquest, true);
    return hang;
}

bool tn_hang_is_mismatch(const json_t *hang)
{
    return g_strcmp0(json_string_value(json_object_get(hang, "verdict")), "mismatch") == 0;
}

void tn_hang_format(const json_t *hang, GString *text)
{
    const char *summary = json_string_value(json_object_get(hang, "summary"));
    size_t index = 0;
    json_t *entry = NULL;

    json_array_foreach(json_object_get(hang, "waits"), index, entry)
        g_string_append_printf(text, "[%s] %s\n",
                               json_string_value(json_object_get(entry, "ranks")),
                               json_string_value(json_object_get(entry, "text")));
    json_array_foreach(json_object_get(hang, "findings"), index, entry)
        g_string_append_printf(text, "%s\n", json_string_value(json_object_get(entry, "text")));
    if (summary != NULL)
        g_string_append_printf(text, "%s\n", summary);
}
