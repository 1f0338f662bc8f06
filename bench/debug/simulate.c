/* COUNT simulated ranks behind real servers, one process for each 16, and the real front end. Only
 * gdb is a stand-in. Prints the seconds that merging and drawing their stacks took, the front end's
 * own processor time in that, and its peak memory in MiB. */
#include "base/interrupt.h"
#include "debug/node/proxy.h"
#include "debug/node/server.h"
#include "debug/stacks.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    DEPTH = 24,
    CALLEES = 3,
    FORKING_LEVELS = 5,
    RANKS_PER_SERVER = 16
};

/* The ranks part ways at random in their innermost frames, so that their sets stay scattered. */
static GPtrArray *simulate_stack(TnBackend *backend, TnPlace place, int count, bool thorough,
                                 GError **error)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)place.rank);
    GPtrArray *frames = TN_ARRAY_OF(tn_frame_free);

    for (int level = 0; level < DEPTH; level++) {
        int callee = level < FORKING_LEVELS ? g_rand_int_range(random, 0, CALLEES) : 0;
        g_autofree char *function = g_strdup_printf("solver::stage_%d_%d", level, callee);

        g_ptr_array_add(frames,
                        tn_frame_copy(&(TnFrame){level, function, "src/solver.cpp",
                                                 "/src/solver/src/solver.cpp", 100 + level}));
    }
    return frames;
}

static GPtrArray *simulate_threads(TnBackend *backend, int rank, GError **error)
{
    GPtrArray *threads = TN_ARRAY_OF(tn_thread_free);
    TnThread *thread = g_new(TnThread, 1);

    *thread = (TnThread){1, 1};
    g_ptr_array_add(threads, thread);
    return threads;
}

static void do_nothing(TnBackend *backend)
{
}

static TnBackend *simulate_gdb(const TnGdbOptions *options, const TnGdbTarget *targets, int count,
                               const TnBackendListener *listener, GError **error)
{
    static const TnBackendOps ops = {do_nothing, .threads = simulate_threads,
                                     .stack = simulate_stack};
    static TnBackend backend = {&ops};

    for (int i = 0; i < count; i++)
        listener->stopped(listener->data,
                          tn_stop_copy(&(TnStop){targets[i].rank, 1, TN_STOP_INTERRUPT}));
    return &backend;
}

typedef struct {
    TnProxy *proxy;
    GString *received;
} Link;

static bool take_packet(const TnPacketHeader *header, const char *payload, void *link)
{
    tn_proxy_take(((Link *)link)->proxy, payload, header->length);
    return true;
}

static void on_input(const char *bytes, size_t length, void *data)
{
    Link *link = data;

    tn_packets_take(g_string_append_len(link->received, bytes, (gssize)length), take_packet, link);
}

static void start_server(TnSession *session, const char *self, int first, Link *link)
{
    const char *const argv[] = {self, "serve", NULL};
    g_autoptr(TnRanks) ranks =
        tn_ranks_new_range(first, MIN(first + RANKS_PER_SERVER, tn_session_size(session)) - 1);
    TnChannel *channel =
        tn_channel_spawn(&(TnSpawn){argv, .input = {TN_STREAM_FD}}, on_input, link, NULL);

    link->received = g_string_new(NULL);
    link->proxy =
        tn_proxy_start(session, channel, ranks, &(TnNodeDebugger){argv, argv + 2, "/", 300});
    if (!tn_proxy_await(link->proxy, NULL))
        exit(EXIT_FAILURE);
    tn_proxy_connect(link->proxy, "solver");
}

int main(int argc, char **argv)
{
    struct rlimit files;
    struct rusage usage;

    if (argc > 1 && g_str_equal(argv[1], "serve")) {
        tn_node_serve(STDIN_FILENO, simulate_gdb);
        return 0;
    }

    int count = argc > 1 ? (int)g_ascii_strtoll(argv[1], NULL, 10) : 10000;
    TnSession *session = tn_session_new(NULL);
    g_autofree Link *links = g_new0(Link, count / RANKS_PER_SERVER + 1);
    g_autoptr(GString) text = g_string_new(NULL);

    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    tn_catch_interrupts();
    session->is_job = true;
    tn_session_set_size(session, count);
    for (int first = 0; first < count; first += RANKS_PER_SERVER)
        start_server(session, argv[0], first, &links[first / RANKS_PER_SERVER]);
    tn_session_wait_still(session, NULL, TN_NO_DEADLINE, NULL);

    gint64 began = g_get_monotonic_time();
    clock_t used = clock();
    g_autoptr(TnStackTree) tree = tn_session_merge_stacks(session, NULL, false, NULL);

    if (tree == NULL || tn_ranks_count(tree->ranks) != count)
        return EXIT_FAILURE;
    tn_stack_tree_format(tree, true, text);
    getrusage(RUSAGE_SELF, &usage);
    printf("%.3f %.3f %ld\n", (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC,
           (double)(clock() - used) / CLOCKS_PER_SEC, usage.ru_maxrss / 1024);
    return 0;
}
