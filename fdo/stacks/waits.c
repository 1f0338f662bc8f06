#include "fdo/stacks/waits.h"

#include "fdo/stacks/threads.h"
#include "fdo/stacks/timeline.h"

#define MOST_SLOTS 1024
#define MOST_BLAMED 10 /* waits */
#define FEWEST_SLOTS 8 /* in which others were waited for, to name any */
/* To be named, the late ranks have this much of the wait, and each so many times the others' part.
 */
#define LEAST_BLAME 0.3
#define LEAST_CONTRAST 3

typedef struct {
    const TnCallTree *tree;
    GPtrArray *mains; /* of TnTreeThread */
    GArray *waits;
    uint32_t *wait_of; /* for each node, its index or TN_NO_NODE */
    TnSlots slots;
    uint32_t *nodes; /* for each of `mains`, that of each slot */
} WaitSurvey;

/* A call that ends in a jump leaves no frame, and the library's own functions have no names. */
static const char *call_of(const TnCallTree *tree, uint32_t node)
{
    const TnTreeNode *leaf = tn_tree_node(tree, node);
    const char *entry = tn_tree_function_of(tree, leaf->entry)->name;
    const char *call = g_intern_string(leaf->activity == TN_ACTIVITY_MPI          ? "MPI"
                                           : leaf->activity == TN_ACTIVITY_OPENMP ? "OpenMP"
                                           : g_str_equal(entry, TN_UNNAMED)       ? "I/O"
                                                                                  : entry);

    for (; node != tn_tree_node(tree, leaf->entry)->caller; node = tn_tree_node(tree, node)->caller)
        if (g_str_has_prefix(tn_tree_function_of(tree, node)->name, "MPI_"))
            call = tn_tree_function_of(tree, node)->name;
    return call;
}

static uint32_t find_wait(WaitSurvey *survey, TnCounts *numbers, uint32_t node)
{
    const TnCallTree *tree = survey->tree;
    uint32_t caller = tn_tree_node(tree, tn_tree_node(tree, node)->entry)->caller;
    uint32_t own = tn_tree_own_line(tree, caller);
    TnJobWait wait = {call_of(tree, node), tn_tree_node(tree, node)->activity,
                      own != TN_NO_NODE ? own : caller, .late_node = TN_NO_NODE};
    const TnTreeNode *site = wait.site != TN_NO_NODE ? tn_tree_node(tree, wait.site) : NULL;
    uint64_t place = site != NULL ? (uint64_t)site->function << 32 | site->line : UINT64_MAX;
    uint64_t number = tn_counts_get(numbers, (uintptr_t)wait.call, place);

    if (number == 0) {
        wait.late = tn_ranks_new();
        number = g_array_append_val(survey->waits, wait)->len;
        tn_counts_add(numbers, (uintptr_t)wait.call, place, number);
    }
    return (uint32_t)number - 1;
}

static void add_thread(const WaitSurvey *survey, const TnTreeThread *thread, double total)
{
    const GArray *weights = thread->sampled->weights;

    for (guint i = 0; i < weights->len; i++) {
        const TnRecordedWeight *entry = &g_array_index(weights, TnRecordedWeight, i);
        uint32_t index = survey->wait_of[survey->tree->leaves[entry->frame]];

        if (index != TN_NO_NODE)
            g_array_index(survey->waits, TnJobWait, index).share += (double)entry->weight / total;
    }
}

static void list_waits(WaitSurvey *survey)
{
    const TnCallTree *tree = survey->tree;
    TnCounts numbers = {0};
    double total = 0;

    for (guint i = 0; i < tree->nodes->len; i++)
        survey->wait_of[i] =
            tn_tree_node(tree, i)->entry != TN_NO_NODE && tn_tree_node(tree, i)->self > 0
            ? find_wait(survey, &numbers, i)
            : TN_NO_NODE;
    tn_counts_clear(&numbers);
    for (guint i = 0; i < survey->mains->len; i++)
        total += ((const TnTreeThread *)survey->mains->pdata[i])->total;
    for (guint i = 0; total > 0 && i < survey->mains->len; i++)
        add_thread(survey, survey->mains->pdata[i], total);
}

static void read_timelines(WaitSurvey *survey)
{
    survey->slots = tn_slots_fit(survey->tree, MOST_SLOTS);
    survey->nodes = g_new(uint32_t, (size_t)survey->mains->len * survey->slots.count);
    for (size_t i = 0; i < survey->mains->len; i++)
        for (unsigned slot = 0; slot < survey->slots.count; slot++)
            survey->nodes[i * survey->slots.count + slot] =
                tn_slots_node(survey->tree, survey->slots, survey->mains->pdata[i], slot);
}

static bool is_busy(const WaitSurvey *survey, uint32_t node)
{
    return node != TN_NO_NODE && tn_tree_node(survey->tree, node)->activity != TN_ACTIVITY_MPI;
}

/* A new array with the blame that a busy rank gets in each slot. `waited` becomes all the wait. */
static double *blame_by_slot(const WaitSurvey *survey, uint32_t wait, double *waited)
{
    unsigned count = survey->slots.count, blamed = 0;
    double *blame = g_new0(double, count);
    g_autofree unsigned *busy = g_new0(unsigned, count);

    for (size_t i = 0; i < survey->mains->len; i++) {
        for (unsigned slot = 0; slot < count; slot++) {
            uint32_t node = survey->nodes[i * count + slot];

            busy[slot] += is_busy(survey, node);
            blame[slot] += node != TN_NO_NODE && survey->wait_of[node] == wait;
        }
    }
    for (unsigned slot = 0; slot < count; slot++) {
        *waited += blame[slot];
        blame[slot] = busy[slot] > 0 ? blame[slot] / busy[slot] : 0;
        blamed += blame[slot] > 0;
    }
    if (blamed < FEWEST_SLOTS)
        memset(blame, 0, count * sizeof *blame);
    return blame;
}

/* Those with half the blame of the worst, if they stand out from the rest. */
static double late_threshold(const double *blames, guint count, double waited)
{
    double worst = 0, late = 0, others = 0;
    guint late_count = 0;

    for (guint i = 0; i < count; i++)
        worst = MAX(worst, blames[i]);
    for (guint i = 0; i < count; i++) {
        late_count += blames[i] >= worst / 2;
        *(blames[i] >= worst / 2 ? &late : &others) += blames[i];
    }
    return late_count < count && late >= LEAST_BLAME * waited
            && late * (count - late_count) >= LEAST_CONTRAST * others * late_count
        ? worst / 2
        : G_MAXDOUBLE;
}

/* The line with most blame, in the function with most. */
static uint32_t worst_node(const TnCallTree *tree, const double *by_node)
{
    g_autofree double *by_function = g_new0(double, tree->functions->len);
    g_autofree double *by_line = g_new0(double, tree->nodes->len);
    uint32_t worst = TN_NO_NODE;

    for (guint i = 0; i < tree->nodes->len; i++) {
        uint32_t own = by_node[i] > 0 ? tn_tree_own_line(tree, i) : TN_NO_NODE;

        own = own != TN_NO_NODE ? own : i;
        by_line[own] += by_node[i];
        by_function[tn_tree_node(tree, own)->function] += by_node[i];
    }
    for (guint i = 0; i < tree->nodes->len; i++) {
        if (by_line[i] == 0)
            continue;

        double lead = worst == TN_NO_NODE ? 1
                                          : by_function[tn_tree_node(tree, i)->function]
                - by_function[tn_tree_node(tree, worst)->function];
        if (lead > 0 || (lead == 0 && by_line[i] > by_line[worst]))
            worst = i;
    }
    return worst;
}

static void find_late(const WaitSurvey *survey, uint32_t index)
{
    TnJobWait *wait = &g_array_index(survey->waits, TnJobWait, index);
    unsigned count = survey->slots.count;
    double waited = 0;
    g_autofree double *by_slot = blame_by_slot(survey, index, &waited);
    g_autofree double *by_rank = g_new0(double, survey->mains->len);
    g_autofree double *by_node = g_new0(double, survey->tree->nodes->len);

    for (size_t i = 0; i < survey->mains->len; i++)
        for (unsigned slot = 0; slot < count; slot++)
            by_rank[i] += is_busy(survey, survey->nodes[i * count + slot]) ? by_slot[slot] : 0;

    double threshold = late_threshold(by_rank, survey->mains->len, waited);
    for (size_t i = 0; i < survey->mains->len; i++) {
        if (by_rank[i] < threshold)
            continue;
        tn_ranks_add(wait->late, ((const TnTreeThread *)survey->mains->pdata[i])->sampled->id.rank);
        for (unsigned slot = 0; slot < count; slot++)
            if (is_busy(survey, survey->nodes[i * count + slot]))
                by_node[survey->nodes[i * count + slot]] += by_slot[slot];
    }
    wait->late_node = worst_node(survey->tree, by_node);
}

static int largest_first(const void *left, const void *right)
{
    double a = ((const TnJobWait *)left)->share, b = ((const TnJobWait *)right)->share;

    return (a < b) - (a > b);
}

static void clear_wait(void *wait)
{
    tn_ranks_free(((TnJobWait *)wait)->late);
}

static void blame_largest(const WaitSurvey *survey)
{
    const TnJobWait *waits = (void *)survey->waits->data;

    for (guint i = 0; i < survey->waits->len; i++) {
        guint larger = 0;

        for (guint j = 0; j < survey->waits->len; j++)
            larger += waits[j].share > waits[i].share;
        if (waits[i].activity == TN_ACTIVITY_MPI && waits[i].share > 0 && larger < MOST_BLAMED)
            find_late(survey, i);
    }
}

GArray *tn_job_waits(const TnCallTree *tree)
{
    g_autoptr(GPtrArray) mains = g_ptr_array_new();
    g_autofree uint32_t *wait_of = g_new(uint32_t, tree->nodes->len);
    GArray *waits = g_array_new(false, false, sizeof(TnJobWait));
    WaitSurvey survey = {tree, mains, waits, wait_of};

    g_array_set_clear_func(waits, clear_wait);
    for (guint i = 0; i < tree->threads->len; i++)
        if (tn_tree_thread(tree, i)->is_main)
            g_ptr_array_add(mains, tn_tree_thread(tree, i));
    list_waits(&survey);
    read_timelines(&survey);
    blame_largest(&survey);
    g_free(survey.nodes);
    g_array_sort(waits, largest_first);
    while (waits->len > 0 && g_array_index(waits, TnJobWait, waits->len - 1).share == 0)
        g_array_set_size(waits, waits->len - 1);
    return waits;
}
