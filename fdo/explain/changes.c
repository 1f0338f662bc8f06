#include "fdo/explain/changes.h"

#include "fdo/stacks/view.h"

#include <math.h>

#define MOST_FUNCTIONS 50
#define LEAST_SHARE 0.001
#define LEAST_DEVIATIONS 2.5

typedef struct {
    const char *name, *library; /* interned */
    double seconds[2];
    bool is_clear; /* they differ by more than sampling explains */
} ComparedFunction;

typedef struct {
    uint32_t caller, function;
    TnActivity activity;
    double seconds[2], total;
    json_int_t shown; /* its index in the JSON, or that of the nearest caller there */
} ComparedCall;

/* The tables hold 1 + an index. */
typedef struct {
    bool across_inlining;
    GArray *functions, *calls;
    TnCounts function_numbers, call_numbers;
} Pairing;

/* GCC gives a C++ function that is local to its file no full name where it is inlined. */
static const char *paired_name(const TnTreeFunction *function)
{
    static GRegex *extras;
    g_autofree char *name = tn_tree_frame_name(function);

    extras = extras
        ?: g_regex_new(
            "\\(anonymous namespace\\)::|(?<!operator)(\\((?:[^()]++|(?1))*\\))( const)?$",
            G_REGEX_RAW, 0, NULL);

    g_autofree char *plain = g_regex_replace_literal(extras, name, -1, 0, "", 0, NULL);
    return g_intern_string(plain ?: name);
}

static uint32_t add_function(Pairing *pairing, const TnTreeFunction *function)
{
    ComparedFunction paired = {paired_name(function), function->library};
    uint64_t number = tn_counts_get(&pairing->function_numbers, (uintptr_t)paired.name, 0);

    if (number == 0) {
        number = g_array_append_val(pairing->functions, paired)->len;
        tn_counts_add(&pairing->function_numbers, (uintptr_t)paired.name, 0, number);
    }
    return (uint32_t)number - 1;
}

static uint32_t add_call(Pairing *pairing, ComparedCall call)
{
    uint64_t number = tn_counts_get(&pairing->call_numbers, call.caller, call.function);

    /* A function that was split in two seems to call itself. */
    if (call.caller != TN_NO_NODE
        && g_array_index(pairing->calls, ComparedCall, call.caller).function == call.function)
        return call.caller;
    if (number == 0) {
        number = g_array_append_val(pairing->calls, call)->len;
        tn_counts_add(&pairing->call_numbers, call.caller, call.function, number);
    }
    return (uint32_t)number - 1;
}

static void add_side(Pairing *pairing, const TnSurveyed *side, int index)
{
    const TnCallTree *tree = side->tree;
    g_autofree uint32_t *functions = g_new(uint32_t, tree->functions->len);
    g_autofree uint32_t *calls = g_new(uint32_t, tree->nodes->len);

    for (guint i = 0; i < tree->functions->len; i++)
        functions[i] = add_function(pairing, &g_array_index(tree->functions, TnTreeFunction, i));
    for (guint i = 0; i < tree->nodes->len; i++) {
        const TnTreeNode *node = tn_tree_node(tree, i);
        uint32_t caller = node->caller != TN_NO_NODE ? calls[node->caller] : TN_NO_NODE;
        double seconds = tn_surveyed_seconds(side, node->self);

        calls[i] = node->is_inlined && !pairing->across_inlining
            ? caller
            : add_call(pairing, (ComparedCall){caller, functions[node->function], node->activity});

        ComparedCall *call = &g_array_index(pairing->calls, ComparedCall, calls[i]);
        call->seconds[index] += seconds;
        g_array_index(pairing->functions, ComparedFunction, call->function).seconds[index] +=
            seconds;
    }
}

/* A call with little time is left out, and its time goes to its caller. */
static json_t *describe_calls(GArray *all, double least)
{
    ComparedCall *calls = (void *)all->data;
    json_t *nodes = json_array();

    for (guint i = all->len; i-- > 0;) {
        ComparedCall *caller = calls[i].caller != TN_NO_NODE ? &calls[calls[i].caller] : NULL;

        calls[i].total += calls[i].seconds[0] + calls[i].seconds[1];
        if (caller != NULL && calls[i].total >= least)
            caller->total += calls[i].total;
        for (int side = 0; caller != NULL && calls[i].total < least && side < 2; side++)
            caller->seconds[side] += calls[i].seconds[side];
    }
    for (ComparedCall *call = calls; call < calls + all->len; call++) {
        if (call->caller != TN_NO_NODE && call->total < least)
            continue;
        call->shown = (json_int_t)json_array_size(nodes);
        json_array_append_new(nodes,
                              json_pack("[IIiiiII]",
                                        call->caller != TN_NO_NODE ? calls[call->caller].shown : -1,
                                        (json_int_t)call->function, -1, 0, call->activity,
                                        tn_view_count(1e6 * call->seconds[1]),
                                        tn_view_count(1e6 * call->seconds[0])));
    }
    return nodes;
}

static json_t *describe_tree(const Pairing *pairing, double seconds)
{
    json_t *frames = json_array();

    for (guint i = 0; i < pairing->functions->len; i++) {
        const ComparedFunction *function = &g_array_index(pairing->functions, ComparedFunction, i);

        json_array_append_new(
            frames,
            json_pack("[oo]", tn_json_text(function->name), tn_json_text(function->library)));
    }
    return json_pack("{so s[] so}", "frames", frames, "files", "nodes",
                     describe_calls(pairing->calls, LEAST_SHARE * seconds));
}

/* Clear changes by their size, and then the rest by their time. */
static int most_changed_first(const void *left, const void *right)
{
    const ComparedFunction *a = left, *b = right;
    double lead = a->is_clear != b->is_clear ? b->is_clear - a->is_clear
        : a->is_clear ? fabs(b->seconds[1] - b->seconds[0]) - fabs(a->seconds[1] - a->seconds[0])
                      : b->seconds[0] + b->seconds[1] - a->seconds[0] - a->seconds[1];

    return (lead > 0) - (lead < 0);
}

/* Of a function's seconds, for a binomial count of its samples. */
static double variance(const TnSurveyed *side, double seconds)
{
    double samples = (double)side->samples->records;

    return (seconds + side->cpu_seconds / samples) * (side->cpu_seconds - seconds) / samples;
}

static json_t *describe_functions(GArray *functions, const TnSurveyed *before,
                                  const TnSurveyed *after)
{
    json_t *list = json_array();

    for (guint i = 0; i < functions->len; i++) {
        ComparedFunction *function = &g_array_index(functions, ComparedFunction, i);
        const double *seconds = function->seconds;
        double error = sqrt(MAX(variance(before, seconds[0]) + variance(after, seconds[1]), 0));

        function->is_clear = fabs(seconds[1] - seconds[0]) > LEAST_DEVIATIONS * error;
    }
    g_array_sort(functions, most_changed_first);
    for (guint i = 0; i < functions->len && json_array_size(list) < MOST_FUNCTIONS; i++) {
        const ComparedFunction *function = &g_array_index(functions, ComparedFunction, i);
        const double *seconds = function->seconds;

        if (seconds[0] + seconds[1] >= LEAST_SHARE * (before->cpu_seconds + after->cpu_seconds))
            json_array_append_new(list,
                                  json_pack("{so so sf sf sb}", "name",
                                            tn_json_text(function->name), "binary",
                                            tn_json_text(function->library), "before", seconds[0],
                                            "after", seconds[1], "clear", function->is_clear));
    }
    return list;
}

json_t *tn_changes_describe(const TnSurveyed *before, const TnSurveyed *after)
{
    g_autoptr(GArray) functions = g_array_new(false, false, sizeof(ComparedFunction));
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(ComparedCall));
    Pairing pairing = {tn_surveyed_has_lines(before) && tn_surveyed_has_lines(after), functions,
                       calls};

    add_side(&pairing, before, 0);
    add_side(&pairing, after, 1);
    tn_counts_clear(&pairing.function_numbers);
    tn_counts_clear(&pairing.call_numbers);

    json_t *tree = describe_tree(&pairing, before->cpu_seconds + after->cpu_seconds);
    return json_pack("{sb sb s[II] so so}", "paired", before != after, "across_inlining",
                     pairing.across_inlining, "samples", (json_int_t)before->samples->records,
                     (json_int_t)after->samples->records, "changes",
                     describe_functions(functions, before, after), "tree", tree);
}
