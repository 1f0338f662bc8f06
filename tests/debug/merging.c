/* Rank sets and merged stacks. */
#include "debug/stacks.h"

#include <string.h>

static void test_rank_sets_agree_with_a_bitmap(void)
{
    enum {
        SPAN = 60
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 1000; round++) {
        g_autoptr(TnRanks) ranks = tn_ranks_new();
        bool wanted[SPAN + 8] = {false};
        int count = 0;

        for (int left = g_rand_int_range(random, 1, 12); left > 0; left--) {
            int first = g_rand_int_range(random, 0, SPAN);
            int last = first + g_rand_int_range(random, 0, 6);

            tn_ranks_add_range(ranks, first, last);
            for (int rank = first; rank <= last; rank++)
                wanted[rank] = true;
        }

        g_autofree char *text = tn_ranks_format(ranks);
        g_autoptr(TnRanks) again = tn_ranks_parse(text, NULL);

        for (int rank = 0; rank < (int)G_N_ELEMENTS(wanted); rank++) {
            g_assert_cmpint(tn_ranks_contains(again, rank), ==, wanted[rank]);
            count += wanted[rank];
        }
        g_assert_cmpint(tn_ranks_count(ranks), ==, count);
    }
}

static void test_rank_lists_are_read_as_typed_or_refused(void)
{
    const char *wrong[] = {"", "3-1", "1,,2", "-1", "1-", "a", "1 2", "99999999999"};
    g_autoptr(TnRanks) ranks = tn_ranks_parse(" 7, 2 - 3,0-1 ,2", NULL);
    g_autofree char *text = tn_ranks_format(ranks);

    g_assert_cmpstr(text, ==, "0-3,7");
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        g_assert_null(tn_ranks_parse(wrong[i], NULL));
}

static void test_stacks_merge_into_a_tree(void)
{
    TnFrame top = {.function = "main", .file = "a.c", .line = 1, .address = 1};
    TnFrame leaves[] = {{.function = "wait", .library = "/lib/libx.so"},
                        {.function = "odd", .file = "a.c", .line = 9}};
    g_autoptr(TnStackTree) tree = tn_stack_tree_new();
    g_autoptr(GString) text = g_string_new(NULL);
    const int ranks[] = {0, 1, 2, 2, 3};

    for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++) {
        g_autoptr(GPtrArray) frames = g_ptr_array_new();

        top.address++;
        g_ptr_array_add(frames, &leaves[ranks[i] == 2]);
        g_ptr_array_add(frames, &top);

        g_autoptr(TnRanks) one = tn_ranks_new_range(ranks[i], ranks[i]);

        tn_stack_tree_add(tree, one, frames);
    }
    tn_stack_tree_format(tree, true, text);
    g_assert_cmpstr(text->str, ==,
                    "[0-3] main at a.c:1 (5 threads)\n"
                    "|- [0-1,3] wait in libx.so\n"
                    "`- [2] odd at a.c:9 (2 threads)\n");
}

static void test_every_binding_gives_one_name_for_a_call(void)
{
    char *names[] = {"PMPI_Comm_dup", "MPI_Comm_dup", "pmpi_comm_dup__", "mpi_comm_dup_f08_",
                     "MPI_COMM_DUP"};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *call = tn_mpi_call_name(&(TnFrame){.function = names[i]});

        g_assert_cmpstr(call, ==, "MPI_Comm_dup");
    }
    g_assert_null(
        tn_mpi_call_name(&(TnFrame){.function = "mpi_setup", .path = "/home/ada/main.c"}));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/ranks/agree-with-a-bitmap", test_rank_sets_agree_with_a_bitmap);
    g_test_add_func("/ranks/are-read-as-typed-or-refused",
                    test_rank_lists_are_read_as_typed_or_refused);
    g_test_add_func("/stacks/merge-into-a-tree", test_stacks_merge_into_a_tree);
    g_test_add_func("/stacks/every-binding-gives-one-name",
                    test_every_binding_gives_one_name_for_a_call);
    return g_test_run();
}
