/* The reasoning about hangs, from what ranks answer. */
#include "debug/mpi/call_text.h"
#include "debug/mpi/hang.h"
#include "debug/mpi/wait_graph.h"

#include <string.h>

#define RECEIVE(peer, tag)                                                                         \
    "{'kind':'receive','call':'MPI_Irecv','on':'1','peer':" #peer ",'tag':" #tag "}"
#define SEND(peer, tag)                                                                            \
    "{'kind':'send','call':'MPI_Isend','on':'1','peer':" #peer ",'tag':" #tag "}"
#define FROM_ANY(members) "{'kind':'receive','on':'1','peer':'any','members':'" members "'}"
#define IN(call, pending) "{'call':'" call "','communicators':{},'pending':[" pending "]}"
#define IN_ANY(pending)                                                                            \
    "{'call':'MPI_Waitany','any':true,'communicators':{},'pending':[" pending "]}"
#define PAST(count, recent) "'communicators':{'1':{'entered':" #count ",'recent':[" recent "]}}"
#define COLLECTIVE(call, on, ordinal)                                                              \
    "'call':'" call "','pending':[{'kind':'collective','call':'" call "','on':'" #on               \
    "','members':'0-2','ordinal':" #ordinal "}]"
#define BUSY "{'communicators':{}}"

static json_t *parse(const char *text)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    json_t *answer = json_loads(quoted, 0, NULL);

    g_assert_nonnull(answer);
    return answer;
}

static const char *text_of(const json_t *object, const char *member)
{
    return json_string_value(json_object_get(object, member));
}

static void assert_analysis(const GPtrArray *waits, const char *wanted)
{
    g_autoptr(json_t) hang = tn_hang_analyse(waits);
    g_autoptr(GString) got = g_string_new(text_of(hang, "verdict"));
    size_t index = 0;
    json_t *finding = NULL;

    json_array_foreach(json_object_get(hang, "findings"), index, finding)
        g_string_append_printf(got, "; %s %s", text_of(finding, "kind"), text_of(finding, "ranks"));
    g_assert_cmpstr(got->str, ==, wanted);
}

/* The answers of ranks 0 and up, and then NULL. */
static void expect(const char *wanted, ...)
{
    g_autoptr(GPtrArray) waits = TN_ARRAY_OF(json_decref);
    va_list answers;

    va_start(answers, wanted);
    for (const char *text; (text = va_arg(answers, const char *)) != NULL;)
        g_ptr_array_add(waits, parse(text));
    va_end(answers);
    assert_analysis(waits, wanted);
}

static void test_a_rank_that_is_past_a_collective_is_not_blamed(void)
{
    expect("running; absent 2", "{" COLLECTIVE("MPI_Reduce", 1, 5) "," PAST(5, "") "}",
           "{" PAST(5, "") "}", "{" PAST(4, "") "}", BUSY, NULL);
    expect("running", "{" COLLECTIVE("MPI_Reduce", 1, 5) "," PAST(5, "") "}",
           "{'communicators':{},'forgot':true}", "{'state':'running'}", NULL);
}

static void test_a_rank_that_skipped_to_finalize_is_blamed_alone(void)
{
    const char *held = "{" COLLECTIVE("MPI_Barrier", 1, 1) "," PAST(1, "'MPI_Barrier'") "}";

    expect("deadlock; absent 1", held,
           "{" COLLECTIVE("MPI_Finalize", 2, 1) ",'communicators':{'2':{'entered':1}}}", held,
           NULL);
}

static void test_a_cycle_leaves_out_those_that_only_wait_on_it(void)
{
    const char *const third[][2] = {{IN("MPI_Wait", RECEIVE(1, 0)), "deadlock; cycle 1-3"},
                                    {"{'state':'exited'}", "deadlock; exited 3"}};

    for (size_t i = 0; i < G_N_ELEMENTS(third); i++)
        expect(third[i][1], IN("MPI_Wait", RECEIVE(1, 0)), IN("MPI_Wait", RECEIVE(2, 0)),
               IN("MPI_Wait", RECEIVE(3, 0)), third[i][0], IN("MPI_Wait", FROM_ANY("0-6")),
               IN("MPI_Wait", RECEIVE(6, 0)), IN("MPI_Wait", RECEIVE(0, 0)), NULL);
}

static void test_a_cycle_is_no_deadlock_while_an_alternative_can_complete(void)
{
    const char *back = IN("MPI_Wait", RECEIVE(0, 0));

    expect("running", IN_ANY(RECEIVE(1, 1) "," RECEIVE(2, 2)), back, BUSY, NULL);
    expect("deadlock; cycle 0-1", IN("MPI_Waitall", RECEIVE(1, 1) "," RECEIVE(2, 2)), back, BUSY,
           NULL);
    expect("deadlock; cycle 0-1", IN_ANY(RECEIVE(1, 1) "," RECEIVE(2, 2)), back, back, NULL);
    expect("unknown", IN_ANY(RECEIVE(1, 1) ",{'kind':'unknown'}"), back, NULL);
    expect("running", IN("MPI_Wait", FROM_ANY("0-2")), back, BUSY, NULL);
    expect("deadlock; cycle 0-1", IN("MPI_Wait", FROM_ANY("0-1")), back, BUSY, NULL);
    expect("running", "{'call':'MPI_Wait','threads':true,'pending':[" RECEIVE(1, 1) "]}", back,
           NULL);
}

static void test_the_two_ends_of_one_message_are_no_deadlock(void)
{
    expect("running", IN("MPI_Wait", SEND(1, 7)), IN("MPI_Wait", RECEIVE(0, 7)), NULL);
    expect("running", IN("MPI_Wait", SEND(1, 7)), IN("MPI_Wait", FROM_ANY("0-1")), NULL);
    expect("deadlock; cycle 0-1", IN("MPI_Wait", SEND(1, 7)), IN("MPI_Wait", RECEIVE(0, 8)), NULL);
}

static void test_the_first_collective_that_differs_is_the_mismatch(void)
{
    const char *held = "{" COLLECTIVE("MPI_Barrier", 1, 2) "," PAST(2, "'A','MPI_Barrier'") "}";

    expect("mismatch; mismatch 1", held,
           "{" COLLECTIVE("MPI_Barrier", 1, 3) "," PAST(3, "'MPI_Bcast','MPI_Barrier'") "}", held,
           NULL);
}

static void test_ten_thousand_ranks_are_analysed(void)
{
    enum {
        SIZE = 10000
    };
    g_autoptr(GPtrArray) waits = TN_ARRAY_OF(json_decref);

    for (int rank = 0; rank < SIZE; rank++) {
        g_autofree char *text = rank % 2 == 0
            ? g_strdup_printf(IN("MPI_Wait", "{'kind':'receive','peer':%d}"), (rank + 2) % SIZE)
            : g_strdup_printf(
                "{'call':'MPI_Barrier','pending':[{'kind':'collective','call':"
                "'MPI_Barrier','on':'1','members':'0-%d','ordinal':1}]," PAST(1, "'B'") "}",
                SIZE - 1);

        g_ptr_array_add(waits, parse(text));
    }

    g_autoptr(json_t) hang = tn_hang_analyse(waits);

    g_assert_cmpstr(text_of(hang, "stuck"), ==, "0-9999");
    g_assert_cmpuint(json_array_size(json_object_get(hang, "waits")), ==, SIZE / 2 + 1);
    g_assert_nonnull(strstr(text_of(json_array_get(json_object_get(hang, "findings"), 0), "text"),
                            "4992 more -> rank 0."));
}

enum {
    NODES = 7
};

/* The plain way: a set of bits for each node, and passes until nothing changes. */
static unsigned find_free(const unsigned awaited[NODES], unsigned needs_one)
{
    unsigned found = 0;

    for (int pass = 0; pass < NODES; pass++) {
        for (int node = 0; node < NODES; node++) {
            if (needs_one >> node & 1 ? (awaited[node] & found) != 0
                                      : (awaited[node] & ~found) == 0)
                found |= 1U << node;
        }
    }
    return found;
}

static void assert_cycles(const TnWaitGraph *graph, const unsigned awaited[NODES], bool must_exist)
{
    g_autoptr(GPtrArray) cycles = tn_wait_graph_cycles(graph);

    g_assert_true(cycles->len > 0 || !must_exist);
    for (guint i = 0; i < cycles->len; i++) {
        const GArray *cycle = cycles->pdata[i];

        for (guint step = 0; step < cycle->len; step++) {
            int node = g_array_index(cycle, int, step);

            g_assert_true(tn_wait_graph_is_stuck(graph, node));
            g_assert_true(awaited[node] >> g_array_index(cycle, int, (step + 1) % cycle->len) & 1);
        }
    }
}

static void test_the_graph_agrees_with_plain_passes(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 5000; round++) {
        g_autoptr(TnWaitGraph) graph = tn_wait_graph_new(NODES);
        unsigned awaited[NODES] = {0}, needs_one = g_rand_int(random);
        bool has_dead_end = false, has_stuck = false;

        for (int node = 0; node < NODES; node++) {
            for (int left = g_rand_int_range(random, 0, 4); left > 0; left--) {
                int other = g_rand_int_range(random, 0, NODES);

                awaited[node] |= 1U << other;
                tn_wait_graph_add_edge(graph, node, other);
            }
            if (needs_one >> node & 1)
                tn_wait_graph_need_one(graph, node);
            has_dead_end = has_dead_end || (needs_one >> node & 1 && awaited[node] == 0);
        }
        tn_wait_graph_solve(graph);
        for (int node = 0; node < NODES; node++) {
            g_assert_cmpint(tn_wait_graph_is_stuck(graph, node), !=,
                            find_free(awaited, needs_one) >> node & 1);
            has_stuck = has_stuck || tn_wait_graph_is_stuck(graph, node);
        }
        assert_cycles(graph, awaited, has_stuck && !has_dead_end);
    }
}

static char *arguments_in(const char *source, guint index, TnSyntax syntax)
{
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    g_auto(GStrv) arguments = tn_call_arguments(lines, index, syntax, "MPI_Recv");

    return arguments != NULL ? g_strjoinv("|", arguments) : NULL;
}

static void test_a_calls_arguments_are_found_or_refused(void)
{
    static const struct {
        TnSyntax syntax;
        guint index;
        const char *source, *wanted;
    } cases[] = {
        {TN_SYNTAX_C, 1, "MPI_Recv(a);\nMPI_Recv (f(b, c), /* x, */ d[1], // )\n e);",
         "f(b, c)|d[1]|e"},
        {TN_SYNTAX_C, 0, "puts(\"MPI_Recv(a) /*\"); PMPI_Recv(b); MPI_Recv(c)", "c"},
        {TN_SYNTAX_C, 0, "x ? MPI_Recv(a) : MPI_Recv(b);", NULL},
        {TN_SYNTAX_C, 0, "MPI_Recv(a,\n#if X\nb,\n#endif\nc);", NULL},
        {TN_SYNTAX_C, 1, "MPI_Recv(a);\nRECEIVE(b);", NULL},
        {TN_SYNTAX_FORTRAN, 1, "call mpi_recv(a(1,2), & ! it's (\n & b)", "a(1,2)|b"},
        {TN_SYNTAX_FIXED_FORTRAN, 2, "      CALL MPI_RECV(A,\nC     NO, B\n     1 C)", "A|C"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *got = arguments_in(cases[i].source, cases[i].index, cases[i].syntax);

        g_assert_cmpstr(got, ==, cases[i].wanted);
    }
}

/* Whatever whole statements surround a call, its own arguments come back. */
static void test_a_call_is_found_among_any_others(void)
{
    static const char *const others[] = {"MPI_Recv(x, y);", "/* MPI_Recv( */", "s = \"(\\\"\";",
                                         "// \" \xff",      "c = '\"';",       "#define A (1"};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);

    for (int round = 0; round < 500; round++) {
        g_autoptr(GString) source = g_string_new(NULL);
        int index = g_rand_int_range(random, 0, 6);

        for (int line = 0; line < 6; line++)
            g_string_append_printf(source, "%s\n",
                                   line == index
                                       ? "MPI_Recv(a, (b, c));"
                                       : others[g_rand_int_range(random, 0, G_N_ELEMENTS(others))]);

        g_autofree char *got = arguments_in(source->str, (guint)index, TN_SYNTAX_C);

        g_assert_cmpstr(got, ==, "a|(b, c)");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/hang/a-rank-past-a-collective-is-not-blamed",
                    test_a_rank_that_is_past_a_collective_is_not_blamed);
    g_test_add_func("/hang/a-rank-that-skipped-to-finalize-is-blamed",
                    test_a_rank_that_skipped_to_finalize_is_blamed_alone);
    g_test_add_func("/hang/a-cycle-leaves-out-bystanders",
                    test_a_cycle_leaves_out_those_that_only_wait_on_it);
    g_test_add_func("/hang/an-alternative-is-no-deadlock",
                    test_a_cycle_is_no_deadlock_while_an_alternative_can_complete);
    g_test_add_func("/hang/one-message-is-no-deadlock",
                    test_the_two_ends_of_one_message_are_no_deadlock);
    g_test_add_func("/hang/the-first-difference-is-the-mismatch",
                    test_the_first_collective_that_differs_is_the_mismatch);
    g_test_add_func("/hang/ten-thousand-ranks", test_ten_thousand_ranks_are_analysed);
    g_test_add_func("/graph/agrees-with-plain-passes", test_the_graph_agrees_with_plain_passes);
    g_test_add_func("/call/arguments-are-found-or-refused",
                    test_a_calls_arguments_are_found_or_refused);
    g_test_add_func("/call/is-found-among-any-others", test_a_call_is_found_among_any_others);
    return g_test_run();
}
