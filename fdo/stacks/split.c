#include "fdo/stacks/split.h"

#include "fdo/stacks/threads.h"

#include <math.h>

#define MOST_GROUPS 10
#define LEAST_TOLERANCE 0.06

typedef struct {
    double times[TN_ACTIVITIES];
    double asleep, total;
} Times;

static void add_thread(const TnCallTree *tree, const TnTreeThread *thread, Times *times)
{
    const GArray *weights = thread->sampled->weights;

    for (guint i = 0; i < weights->len; i++) {
        const TnRecordedWeight *entry = &g_array_index(weights, TnRecordedWeight, i);
        uint32_t node = tree->leaves[entry->frame];
        TnActivity activity = tn_tree_node(tree, node)->activity;
        bool is_asleep = activity == TN_ACTIVITY_COMPUTE && tn_tree_is_waiting(tree, node);

        /* A worker with nothing to do takes none of the rank's time. */
        if (is_asleep && !thread->is_main)
            continue;
        times->times[activity] += (double)entry->weight;
        times->asleep += is_asleep ? (double)entry->weight : 0;
        times->total += (double)entry->weight;
    }
}

/* The main thread's time in MPI and I/O is the rank's. Its OpenMP workers are idle meanwhile, which
 * is no fault of OpenMP's. What is left is split as the time of all its threads is. */
static TnTimeSplit split_of(const Times *primary, const Times *workers)
{
    TnTimeSplit split = {.seconds = primary->total / 1e6};
    double outside =
        (primary->times[TN_ACTIVITY_MPI] + primary->times[TN_ACTIVITY_IO]) / primary->total;
    double rest[TN_ACTIVITIES], sum = 0;

    for (int i = 0; i < TN_ACTIVITIES; i++) {
        bool is_outside = i == TN_ACTIVITY_MPI || i == TN_ACTIVITY_IO;
        double excused = i == TN_ACTIVITY_OPENMP ? outside * workers->total : 0;

        split.shares[i] = is_outside ? primary->times[i] / primary->total : 0;
        rest[i] = (is_outside ? 0 : primary->times[i]) + MAX(workers->times[i] - excused, 0);
        sum += rest[i];
    }
    for (int i = 0; sum > 0 && i < TN_ACTIVITIES; i++)
        split.shares[i] += (1 - outside) * rest[i] / sum;
    split.asleep = sum > 0 ? (1 - outside) * primary->asleep / sum : 0;
    return split;
}

GArray *tn_split_ranks(const TnCallTree *tree)
{
    GArray *ranks = g_array_new(false, false, sizeof(TnTimeSplit));

    for (guint first = 0, end; first < tree->threads->len; first = end) {
        Times primary = {0}, workers = {0};

        end = tn_tree_rank_end(tree, first);
        for (guint i = first; i < end; i++) {
            const TnTreeThread *thread = tn_tree_thread(tree, i);

            if (!thread->is_helper)
                add_thread(tree, thread, thread->is_main ? &primary : &workers);
        }
        if (primary.total == 0)
            continue;

        TnTimeSplit split = split_of(&primary, &workers);
        split.rank = tn_tree_thread(tree, first)->sampled->id.rank;
        g_array_append_val(ranks, split);
    }
    return ranks;
}

/* Adds one more to the mean of `count`. */
static void add_to_mean(TnTimeSplit *mean, int count, const TnTimeSplit *split)
{
    double weight = split->seconds / (mean->seconds * count + split->seconds);

    for (int i = 0; i < TN_ACTIVITIES; i++)
        mean->shares[i] += weight * (split->shares[i] - mean->shares[i]);
    mean->asleep += weight * (split->asleep - mean->asleep);
    mean->seconds += (split->seconds - mean->seconds) / (count + 1);
}

TnTimeSplit tn_split_mean(const GArray *ranks)
{
    TnTimeSplit mean = {TN_NO_RANK};

    for (guint i = 0; i < ranks->len; i++)
        add_to_mean(&mean, (int)i, &g_array_index(ranks, TnTimeSplit, i));
    return mean;
}

static double distance(const TnTimeSplit *a, const TnTimeSplit *b)
{
    double largest = 0;

    for (int i = 0; i < TN_ACTIVITIES; i++)
        largest = MAX(largest, fabs(a->shares[i] - b->shares[i]));
    return largest;
}

static TnLikeRanks *find_group(GArray *groups, const TnTimeSplit *split, double tolerance)
{
    TnLikeRanks *nearest = NULL;

    for (guint i = 0; i < groups->len; i++) {
        TnLikeRanks *group = &g_array_index(groups, TnLikeRanks, i);

        if (distance(&group->mean, split) <= tolerance) {
            nearest = group;
            tolerance = distance(&group->mean, split);
        }
    }
    if (nearest != NULL)
        return nearest;
    g_array_append_val(groups, (TnLikeRanks){tn_ranks_new()});
    return &g_array_index(groups, TnLikeRanks, groups->len - 1);
}

static void clear_group(void *group)
{
    tn_ranks_free(((TnLikeRanks *)group)->ranks);
}

GArray *tn_split_fold(const TnCallTree *tree, const GArray *ranks)
{
    GArray *groups = g_array_new(false, false, sizeof(TnLikeRanks));
    /* Three standard deviations of a share of a half, with each thread's samples. */
    double tolerance =
        MAX(LEAST_TOLERANCE,
            1.5 / sqrt(1 + (double)tree->samples->records / MAX(tree->threads->len, 1)));

    g_array_set_clear_func(groups, clear_group);
    do {
        g_array_set_size(groups, 0);
        for (guint i = 0; i < ranks->len && groups->len <= MOST_GROUPS; i++) {
            const TnTimeSplit *split = &g_array_index(ranks, TnTimeSplit, i);
            TnLikeRanks *group = find_group(groups, split, tolerance);

            add_to_mean(&group->mean, tn_ranks_count(group->ranks), split);
            tn_ranks_add(group->ranks, split->rank);
        }
        tolerance *= 1.5;
    } while (groups->len > MOST_GROUPS);
    return groups;
}
