#include "agent/rank/relay.h"

#include "agent/rank/link.h"
#include "agent/rank/procfs.h"
#include "agent/rank/search.h"
#include "agent/rank/wrapper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TUNAN,
    LISTENER,
    FIRST_PEER,
    WATCHED_MAX = 4096
};

static const uint32_t NO_RANK = UINT32_MAX;

/* A wrapper or a server. */
typedef struct {
    uint32_t rank;
    bool is_server;
    int server; /* the index of a wrapper's; TUNAN if it has none */
} Peer;

static struct pollfd watched[WATCHED_MAX];
static Peer peers[WATCHED_MAX];
static int count;
static TnPacket packet;

static void watch(int fd, uint32_t rank)
{
    errno = EMFILE;
    if (count == WATCHED_MAX)
        tn_rank_die("too many ranks on one node");
    watched[count] = (struct pollfd){.fd = fd, .events = POLLIN};
    peers[count++] = (Peer){rank, false, TUNAN};
}

static void pass_on(int fd)
{
    tn_write_all(fd, &packet, sizeof packet.header + packet.header.length);
}

static void pass_down(void)
{
    for (int i = FIRST_PEER; i < count; i++) {
        if (peers[i].rank == packet.header.rank && watched[i].fd >= 0
            && peers[i].is_server == (packet.header.type == TN_PACKET_SERVER))
            pass_on(watched[i].fd);
    }
}

static void exec_server(int link)
{
    const char *self = tn_procfs_program(getpid());
    char *server = NULL;

    dup2(link, STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    if (asprintf(&server, "%.*s" TN_NODE_SERVER, (int)(basename(self) - self), self) > 0)
        execl(server, server, NULL);
    _exit(EXIT_FAILURE);
}

static void start_server(void)
{
    int ends[2];
    pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;

    if (child < 0)
        tn_rank_die("cannot start a server");
    if (child == 0)
        exec_server(ends[1]);
    close(ends[1]);
    for (size_t at = 0; at + sizeof(uint32_t) <= packet.header.length; at += sizeof(uint32_t)) {
        for (int i = FIRST_PEER; i < count; i++) {
            if (memcmp(&peers[i].rank, packet.payload + at, sizeof(uint32_t)) == 0)
                peers[i].server = count;
        }
    }
    watch(ends[0], packet.header.rank);
    peers[count - 1].is_server = true;
}

static bool from_tunan(void)
{
    if (!tn_link_read(STDIN_FILENO, &packet))
        return false;
    if (packet.header.type == TN_PACKET_START_SERVER)
        start_server();
    else
        pass_down();
    return true;
}

static void from_server(int index)
{
    if (!tn_link_read(watched[index].fd, &packet)) {
        close(watched[index].fd);
        watched[index].fd = -1;
        tn_link_write(STDOUT_FILENO, TN_PACKET_SERVER, peers[index].rank, "", 0);
    } else if (packet.header.type == TN_PACKET_SERVER) {
        packet.header.rank = peers[index].rank;
        pass_on(STDOUT_FILENO);
    } else {
        pass_down();
    }
}

/* Where its server has ended, or could not start, tunan holds the rank's gdb. */
static void from_wrapper(int index)
{
    int server = peers[index].server != TUNAN ? watched[peers[index].server].fd : -1;

    if (tn_link_read(watched[index].fd, &packet)) {
        uint32_t type = packet.header.type;
        bool is_for_gdb =
            type == TN_PACKET_STUB || type == TN_PACKET_STUB_ENDED || type == TN_PACKET_MEMORY;

        peers[index].rank = packet.header.rank;
        pass_on(is_for_gdb && server >= 0 ? server : STDOUT_FILENO);
        return;
    }
    close(watched[index].fd);
    watched[index].fd = -1;
    if (server >= 0)
        tn_link_write(server, TN_PACKET_GONE, peers[index].rank, "", 0);
    if (peers[index].rank != NO_RANK)
        tn_link_write(STDOUT_FILENO, TN_PACKET_GONE, peers[index].rank, "", 0);
}

static void close_peers(void)
{
    for (int i = FIRST_PEER; i < count; i++)
        close(watched[i].fd);
}

static int route(void)
{
    for (;;) {
        if (poll(watched, (nfds_t)count, -1) < 0 && errno != EINTR)
            tn_rank_die("poll");
        if (watched[TUNAN].revents != 0 && !from_tunan())
            break;
        for (int i = FIRST_PEER; i < count; i++) {
            if (watched[i].revents != 0)
                (peers[i].is_server ? from_server : from_wrapper)(i);
        }

        int wrapper = watched[LISTENER].revents != 0 ? tn_link_accept(watched[LISTENER].fd) : -1;

        if (wrapper >= 0)
            watch(wrapper, NO_RANK);
    }
    /* Slurm kills what a task leaves, which must not be a stub that has yet to detach. */
    close_peers();
    while (wait(NULL) > 0)
        continue;
    return 0;
}

static void begin(int listener)
{
    watch(STDIN_FILENO, NO_RANK);
    watch(listener, NO_RANK);
    tn_link_printf(STDOUT_FILENO, TN_PACKET_READY, 0, TN_RANK_PROTOCOL);
}

int tn_relay_listen(const char *job)
{
    int listener = tn_link_listen(job);

    /* Where two of Slurm's nodes are one machine, the first relay serves both. */
    if (listener < 0 && errno != EADDRINUSE)
        tn_rank_die("cannot listen on a Unix socket");
    begin(listener);
    return route();
}

static void found_rank(int rank, int size, pid_t pid)
{
    int ends[2];
    pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;

    if (child < 0)
        tn_rank_die("cannot start a wrapper");
    if (child == 0) {
        /* Out of the relay's group, a wrapper lives to let its rank go when that is killed. */
        setsid();
        close_peers();
        close(ends[0]);
        dup2(open("/dev/null", O_RDWR | O_CLOEXEC), STDOUT_FILENO);
        _exit(tn_wrapper_attach(ends[1], rank, pid));
    }
    close(ends[1]);
    watch(ends[0], (uint32_t)rank);
    tn_link_printf(STDOUT_FILENO, TN_PACKET_HELLO, (uint32_t)rank, "%d %s %s", size, tn_node_name(),
                   tn_procfs_program(pid));
}

static void found_neighbour(const char *host, const char *mark)
{
    tn_link_printf(STDOUT_FILENO, TN_PACKET_NEIGHBOUR, 0, "%s %s", host, mark);
}

int tn_relay_attach(const char *kind, const char *key)
{
    static const TnSearchVisitor visitor = {found_rank, found_neighbour};

    begin(-1);
    tn_search_job(kind, key, &visitor);
    tn_link_write(STDOUT_FILENO, TN_PACKET_SEARCHED, 0, "", 0);
    return route();
}
