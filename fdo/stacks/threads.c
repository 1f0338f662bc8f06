#include "fdo/stacks/threads.h"

/* Beside recordings that have only counts, a millisecond is taken for a sample. */
#define MICROSECONDS_PER_SAMPLE 1000.0
#define LEAST_OF_A_WORKER 0.1

static int by_rank(const void *left, const void *right)
{
    int32_t a = ((const TnTreeThread *)left)->sampled->id.rank;
    int32_t b = ((const TnTreeThread *)right)->sampled->id.rank;

    return (a > b) - (a < b);
}

guint tn_tree_rank_end(const TnCallTree *tree, guint first)
{
    guint end = first;

    while (end < tree->threads->len
           && by_rank(tn_tree_thread(tree, end), tn_tree_thread(tree, first)) == 0)
        end++;
    return end;
}

/* Adds up the thread's time in MPI, and its other time but for waiting. */
static void weigh(const TnCallTree *tree, const TnSampledThread *thread, double *mpi, double *other)
{
    for (guint i = 0; i < thread->weights->len; i++) {
        const TnRecordedWeight *entry = &g_array_index(thread->weights, TnRecordedWeight, i);
        uint32_t node = tree->leaves[entry->frame];

        if (tn_tree_node(tree, node)->activity == TN_ACTIVITY_MPI)
            *mpi += (double)entry->weight;
        else if (!tn_tree_is_waiting(tree, node))
            *other += (double)entry->weight;
    }
}

/* A rank may be a script and its children. The process that counts is the one that calls MPI. */
static TnTreeThread *find_main(const TnCallTree *tree, guint first, guint end)
{
    TnTreeThread *best = tn_tree_thread(tree, first);
    double most_mpi = 0, most_other = 0;

    for (guint i = first; i < end; i++) {
        TnTreeThread *thread = tn_tree_thread(tree, i);
        double mpi = 0, other = 0;

        if (thread->sampled->id.tid != thread->sampled->id.pid)
            continue;
        weigh(tree, thread->sampled, &mpi, &other);
        if (mpi > most_mpi || (mpi == most_mpi && other > most_other)) {
            best = thread;
            most_mpi = mpi;
            most_other = other;
        }
    }
    return best;
}

/* Whether the stack is in OpenMP's runtime, or computes outside system libraries. */
static bool is_the_programs(const TnCallTree *tree, uint32_t node)
{
    for (; node != TN_NO_NODE; node = tn_tree_node(tree, node)->caller) {
        TnActivity activity = tn_tree_node(tree, node)->activity;

        if ((activity == TN_ACTIVITY_COMPUTE || activity == TN_ACTIVITY_OPENMP)
            && tn_tree_function_of(tree, node)->activity == activity)
            return true;
    }
    return false;
}

/* One stack proves nothing: a thread that is just being born has none of its own yet. */
static bool works(const TnCallTree *tree, const TnSampledThread *thread)
{
    double own = 0, all = 0;

    for (guint i = 0; i < thread->weights->len; i++) {
        const TnRecordedWeight *entry = &g_array_index(thread->weights, TnRecordedWeight, i);

        all += (double)entry->weight;
        own += is_the_programs(tree, tree->leaves[entry->frame]) ? (double)entry->weight : 0;
    }
    return own > LEAST_OF_A_WORKER * all;
}

static void find_roles(const TnCallTree *tree, guint first, guint end)
{
    bool is_rank = tn_tree_thread(tree, first)->sampled->id.rank != TN_NO_RANK;
    const TnTreeThread *primary = is_rank ? find_main(tree, first, end) : NULL;

    for (guint i = first; i < end; i++) {
        TnTreeThread *thread = tn_tree_thread(tree, i);
        const TnRecordedThread *id = &thread->sampled->id;

        /* A rank that was recorded twice has two. */
        thread->is_main = thread == primary
            || (id->tid == id->pid
                && (!is_rank || thread->sampled->name == primary->sampled->name));
        thread->is_helper = is_rank && !thread->is_main
            && (id->pid != primary->sampled->id.pid || !works(tree, thread->sampled));
    }
}

static void add_weights(const TnCallTree *tree, TnTreeThread *thread)
{
    const GArray *weights = thread->sampled->weights;
    bool is_scaled = !tree->is_timed && (thread->sampled->id.flags & TN_THREAD_TIMED) != 0;

    for (guint i = 0; i < weights->len; i++) {
        const TnRecordedWeight *entry = &g_array_index(weights, TnRecordedWeight, i);
        uint32_t node = tree->leaves[entry->frame];
        double weight = (double)entry->weight / (is_scaled ? MICROSECONDS_PER_SAMPLE : 1);

        if (thread->is_helper && tn_tree_is_waiting(tree, node))
            continue;
        tn_tree_node(tree, node)->self += weight;
        thread->total += weight;
    }
}

void tn_tree_add_threads(TnCallTree *tree)
{
    const GPtrArray *sampled = tree->samples->stacks->threads;

    tree->is_timed = tree->is_wall = tree->is_job = sampled->len > 0;
    for (guint i = 0; i < sampled->len; i++) {
        TnTreeThread thread = {sampled->pdata[i]};

        tree->is_timed &= (thread.sampled->id.flags & TN_THREAD_TIMED) != 0;
        tree->is_wall &= (thread.sampled->id.flags & TN_THREAD_WALL) != 0;
        tree->is_job &= thread.sampled->id.rank != TN_NO_RANK;
        g_array_append_val(tree->threads, thread);
    }
    tree->is_job &= tree->is_timed;
    g_array_sort(tree->threads, by_rank);
    for (guint first = 0; first < tree->threads->len; first = tn_tree_rank_end(tree, first))
        find_roles(tree, first, tn_tree_rank_end(tree, first));
    for (guint i = 0; i < tree->threads->len; i++)
        add_weights(tree, tn_tree_thread(tree, i));
}

char *tn_tree_thread_name(const TnTreeThread *thread)
{
    const TnRecordedThread *id = &thread->sampled->id;

    if (id->tid == 0)
        return g_strdup(_("[any thread]"));
    return id->rank != TN_NO_RANK
        ? g_strdup_printf("rank %d: %s %u", id->rank, thread->sampled->name, id->tid)
        : g_strdup_printf("%s %u", thread->sampled->name, id->tid);
}
