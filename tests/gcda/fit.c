#include "fdo/gcda/fit.h"
#include "base/file.h"
#include "base/process.h"
#include "fdo/gcda/counters.h"

static char *folder;

static TnConstraints *random_constraints(const TnGraph *graph, GRand *random)
{
    TnConstraints *constraints = tn_constraints_new(graph, NULL);

    for (guint block = 0; block < graph->block_count; block++) {
        uint64_t count = 0;

        for (int left = g_rand_int_range(random, 0, 3); left > 0; left--) {
            count += (uint64_t)g_rand_int_range(random, 0, 2) << g_rand_int_range(random, 0, 25);
            g_array_append_vals(constraints->constraints,
                                &(TnConstraint){block, count, g_rand_int_range(random, 0, 300),
                                                g_rand_int_range(random, 0, 300)},
                                1);
        }
        constraints->forks[block] =
            (TnFork){(TnForkKind)g_rand_int_range(random, 0, TN_FORK_FOLDED + 1),
                     (uint64_t)g_rand_int_range(random, 0, 1 << 20)};
    }
    return constraints;
}

static void assert_conserved(const TnGraph *graph, const uint64_t *flow)
{
    g_autofree int64_t *balance = g_new0(int64_t, graph->block_count);

    for (guint i = 0; i < graph->arcs->len; i++) {
        const TnArc *arc = &g_array_index(graph->arcs, TnArc, i);

        g_assert_cmpuint(flow[i], <, INT32_MAX);
        balance[arc->from] -= (int64_t)flow[i];
        balance[arc->to] += (int64_t)flow[i];
    }
    for (guint block = TN_EXIT_BLOCK + 1; block < graph->block_count; block++)
        g_assert_cmpint(balance[block], ==, 0);
    g_assert_cmpint(balance[TN_ENTRY_BLOCK], <, 0);
}

static char *compile_notes(void)
{
    static const char source[] =
        "void f(int); void stop(void) __attribute__((noreturn));\n"
        "void loops(int n) { for (int i = 0; i < n; i++) for (int j = 0; j < i; j++)\n"
        "    if (j & 1 && i & 2) f(j); else if (j == 77) stop(); }\n"
        "void cases(int n) { switch (n) { case 1: f(1); case 2: f(2); break; case 9: return; } "
        "f(0); }\n"
        "void forever(int n) { for (;;) if (n++ & 1) f(n); }\n"
        "void jumps(int *p) { void *to[] = {&&a, &&b}; a: f(1); goto *to[*p++]; b: f(2); }\n";
    const char *const argv[] = {"gcc", "-O2", "-g", "--coverage", "-c", "unit.c", NULL};
    g_autofree char *path = g_build_filename(folder, "unit.c", NULL);

    g_assert_true(tn_write_file(path, source, strlen(source), NULL));

    g_autofree char *output = tn_run_for_output(&(TnSpawn){argv, folder}, NULL);

    g_assert_nonnull(output);
    return g_build_filename(folder, "unit.gcno", NULL);
}

static void any_constraints_give_a_flow_that_is_conserved_and_entered(void)
{
    g_autofree char *path = compile_notes();
    g_autoptr(TnNotes) notes = tn_notes_read(path, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned fitted = 0;

    g_assert_cmpuint(notes->graphs->len, ==, 4);
    for (guint round = 0; round < 2000; round++) {
        const TnGraph *graph = notes->graphs->pdata[round % notes->graphs->len];
        g_autoptr(TnConstraints) constraints = random_constraints(graph, random);
        g_autofree uint64_t *flow = tn_fit(graph, constraints);

        if (flow != NULL)
            assert_conserved(graph, flow);
        fitted += flow != NULL;
    }
    g_assert_cmpuint(fitted, >, 1000);
}

static void damaged_notes_are_refused_by_name_or_are_safe_to_fit(void)
{
    g_autofree char *path = compile_notes();
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    size_t size = 0;
    g_autofree char *bytes = tn_read_file(path, 1 << 20, &size, NULL);
    unsigned refused = 0;

    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) copy = g_string_new_len(bytes, (gssize)size);
        size_t place = (size_t)g_rand_int_range(random, 0, (gint32)size);
        g_autoptr(GError) error = NULL;

        copy->str[place] = (char)g_rand_int_range(random, 0, round % 2 == 0 ? 8 : 256);
        g_assert_true(tn_remove_tree(path, NULL)
                      && tn_write_file(path, copy->str, round % 5 == 0 ? place : size, NULL));

        g_autoptr(TnNotes) notes = tn_notes_read(path, &error);

        g_assert_true(notes != NULL || g_str_has_prefix(error->message, path));
        refused += notes == NULL;
        for (guint i = 0; notes != NULL && i < notes->graphs->len; i++) {
            g_autoptr(TnConstraints) constraints =
                random_constraints(notes->graphs->pdata[i], random);

            g_free(tn_fit(notes->graphs->pdata[i], constraints));
        }
    }
    g_assert_cmpuint(refused, >, 500);
}

static void add_to_total(gint64 key, uint64_t total, void *sum)
{
    *(uint64_t *)sum += total;
}

static void counts_read_back_as_written_and_never_as_more_when_cut_short(void)
{
    g_autofree char *path = compile_notes();
    g_autoptr(TnNotes) notes = tn_notes_read(path, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(GString) file = tn_counters_begin(notes, &(TnCounterSummary){0});
    uint64_t written = 0, read = 0;

    for (guint i = 0; i < notes->graphs->len; i++) {
        const TnGraph *graph = notes->graphs->pdata[i];
        g_autofree uint64_t *flow = g_new(uint64_t, graph->arcs->len);

        for (guint arc = 0; arc < graph->arcs->len; arc++) {
            flow[arc] = g_rand_int(random);
            written += g_array_index(graph->arcs, TnArc, arc).counted ? flow[arc] : 0;
        }
        tn_counters_add(file, notes, graph, flow);
    }
    tn_counters_end(file);
    for (size_t size = 1; size <= file->len; size++) {
        g_autofree char *start = g_malloc(size);

        read = 0;
        tn_counters_read(memcpy(start, file->str, size), size, notes->major, add_to_total, &read);
        g_assert_cmpuint(read, <=, written);
        start[g_rand_int_range(random, 0, (gint32)size)] = (char)g_rand_int(random);
        tn_counters_read(start, size, notes->major, add_to_total, &(uint64_t){0});
    }
    g_assert_cmpuint(read, ==, written);
}

#define ADD(test) g_test_add_func("/gcda/" #test, test)

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    folder = g_dir_make_tmp(NULL, NULL);
    ADD(any_constraints_give_a_flow_that_is_conserved_and_entered);
    ADD(counts_read_back_as_written_and_never_as_more_when_cut_short);
    ADD(damaged_notes_are_refused_by_name_or_are_safe_to_fit);

    int status = g_test_run();

    tn_remove_tree(folder, NULL);
    return status;
}
