/* Rank sets, merged stacks, and the reasoning about hangs. */
#include "debug/mpi/hang.h"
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

/* Adds a rank that has entered COLLECTIVES on the group MEMBERS, and is now in CALL. */
static void add_rank(GPtrArray *waits, const char *call, int peer, const char *members,
                     int collectives)
{
    TnRankWait *wait = g_new(TnRankWait, 1);

    *wait = (TnRankWait){TN_DEBUGGEE_STOPPED, g_strdup(call), NULL, g_new0(TnMpiState, 1)};
    g_strlcpy(wait->mpi->call, call != NULL ? call : "", sizeof wait->mpi->call);
    g_strlcpy(wait->mpi->groups[0].members, members, sizeof wait->mpi->groups->members);
    wait->mpi->groups[0].collectives = (uint64_t)collectives;
    wait->mpi->wait = (TnMpiWait){peer, -1, 0, peer == TN_MPI_UNKNOWN};
    g_ptr_array_add(waits, wait);
}

static void assert_findings(const GPtrArray *waits, const char *wanted)
{
    g_autoptr(json_t) hang = tn_hang_analyse(waits);
    g_autoptr(GString) got = g_string_new(NULL);
    const json_t *findings = json_object_get(hang, "findings");

    for (size_t i = 0; i < json_array_size(findings); i++)
        g_string_append_printf(
            got, "%s %s;", json_string_value(json_object_get(json_array_get(findings, i), "kind")),
            json_string_value(json_object_get(json_array_get(findings, i), "ranks")));
    g_assert_cmpstr(got->str, ==, wanted);
}

static void test_a_rank_that_is_past_a_collective_is_not_blamed(void)
{
    g_autoptr(GPtrArray) waits = TN_ARRAY_OF(tn_rank_wait_free);

    add_rank(waits, "MPI_Reduce", TN_MPI_UNKNOWN, "0-2", 5);
    add_rank(waits, NULL, 0, "0-2", 5);
    add_rank(waits, NULL, 0, "0-2", 4);
    add_rank(waits, NULL, 0, "3", 0);
    assert_findings(waits, "absent 2;");
}

static void test_a_rank_that_skipped_to_finalize_is_blamed_alone(void)
{
    g_autoptr(GPtrArray) waits = TN_ARRAY_OF(tn_rank_wait_free);

    add_rank(waits, "MPI_Barrier", TN_MPI_UNKNOWN, "0-2", 1);
    add_rank(waits, "MPI_Finalize", TN_MPI_UNKNOWN, "0-2", 1);
    add_rank(waits, "MPI_Barrier", TN_MPI_UNKNOWN, "0-2", 1);
    assert_findings(waits, "absent 1;");
}

static void test_a_cycle_leaves_out_those_that_only_wait_on_it(void)
{
    g_autoptr(GPtrArray) waits = TN_ARRAY_OF(tn_rank_wait_free);
    const int peers[] = {1, 2, 3, 1, TN_MPI_ANY, 6, 0};

    for (size_t i = 0; i < G_N_ELEMENTS(peers); i++)
        add_rank(waits, "MPI_Recv", peers[i], "0-6", 0);
    assert_findings(waits, "cycle 1-3;");
    ((TnRankWait *)waits->pdata[3])->state = TN_DEBUGGEE_EXITED;
    g_clear_pointer(&((TnRankWait *)waits->pdata[3])->mpi, g_free);
    assert_findings(waits, "exited 3;");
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
    g_test_add_func("/hang/a-rank-past-a-collective-is-not-blamed",
                    test_a_rank_that_is_past_a_collective_is_not_blamed);
    g_test_add_func("/hang/a-rank-that-skipped-to-finalize-is-blamed",
                    test_a_rank_that_skipped_to_finalize_is_blamed_alone);
    g_test_add_func("/hang/a-cycle-leaves-out-bystanders",
                    test_a_cycle_leaves_out_those_that_only_wait_on_it);
    return g_test_run();
}
