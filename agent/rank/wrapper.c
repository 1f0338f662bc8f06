#include "agent/rank/wrapper.h"

#include "agent/rank/gpu.h"
#include "agent/rank/link.h"
#include "agent/rank/memory.h"
#include "agent/rank/mpi_state.h"
#include "agent/rank/procfs.h"
#include "agent/rank/sanitizers.h"
#include "agent/rank/traps.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum {
    RELAY_WAIT_SECONDS = 120,
    RELAY_TRIES_A_SECOND = 20,
    WRAP_ARGUMENTS = 3,
    DEBUGGER_ARGUMENTS_MAX = 1024
};

/* In the order served, so that output comes before the stop that follows it. */
enum {
    OUTPUT,
    ERRORS,
    MESSAGES,
    STUB,
    RELAY,
    WATCHED
};

typedef struct {
    uint32_t rank;
    const char *program; /* NULL when attaching */
    pid_t attached;
    pid_t stub;
    bool has_debugger; /* in the stub's place */
    bool has_spoken;   /* the stub */
    struct pollfd watched[WATCHED];
    char messages[512]; /* the last that the stub said */
} Wrapper;

static Wrapper wrapper_new(int relay, int rank)
{
    Wrapper wrapper = {.rank = (uint32_t)rank};

    for (int i = 0; i < WATCHED; i++)
        wrapper.watched[i] = (struct pollfd){.fd = i == RELAY ? relay : -1, .events = POLLIN};
    return wrapper;
}

/* Returns the end for a child, which inherits it. */
static int watch_pipe(struct pollfd *watch)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[1], F_SETFD, 0) != 0)
        tn_rank_die("pipe");
    watch->fd = ends[0];
    return ends[1];
}

/* On a terminal the program writes each line at once, so it is seen at the next breakpoint. */
static int watch_terminal(struct pollfd *watch)
{
    int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    int slave =
        master >= 0 && unlockpt(master) == 0 ? open(ptsname(master), O_RDWR | O_NOCTTY) : -1;
    struct termios modes;

    if (slave < 0 || tcgetattr(slave, &modes) != 0)
        return watch_pipe(watch);
    cfmakeraw(&modes);
    tcsetattr(slave, TCSANOW, &modes);
    watch->fd = master;
    return slave;
}

static void exec_stub(const Wrapper *wrapper, const char *stub, const int streams[3])
{
    char numbers[4][16];
    char self[32];

    if (wrapper->program == NULL) {
        (void)snprintf(numbers[0], sizeof *numbers, "%d", (int)wrapper->attached);
        execlp(stub, stub, "--once", "--attach", "-", numbers[0], NULL);
        return;
    }
    (void)snprintf(self, sizeof self, "/proc/%d/exe", (int)getppid());
    (void)snprintf(numbers[3], sizeof *numbers, "%d", (int)getppid());
    for (int i = 0; i < 3; i++)
        (void)snprintf(numbers[i], sizeof *numbers, "%d", streams[i]);
    /* The stub traces the program in such a way that the two die together. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setenv("SHELL", "/bin/sh", 1);
    execlp(stub, stub, "--once", "--wrapper", self, "start", numbers[3], numbers[0], numbers[1],
           numbers[2], "--", "-", wrapper->program, NULL);
}

/* cuda-gdb and the driver meet in TMPDIR. */
static void share_temporary_folder(pid_t pid)
{
    char **variables = tn_procfs_strings(pid, "environ");
    const char *folder = variables != NULL ? tn_environment_value(variables, "TMPDIR") : NULL;

    setenv("TMPDIR", folder != NULL ? folder : "/tmp", 1);
    free(variables);
}

static void exec_debugger(const Wrapper *wrapper, const TnPacket *packet, const int streams[3])
{
    const char *argv[DEBUGGER_ARGUMENTS_MAX + 3] = {NULL};
    const char *end = packet->payload + packet->header.length;
    int count = 0;
    char command[128];

    for (const char *word = packet->payload; word < end && count < DEBUGGER_ARGUMENTS_MAX;
         word += strlen(word) + 1)
        argv[count++] = word;
    if (wrapper->program == NULL) {
        (void)snprintf(command, sizeof command, "attach %d", (int)wrapper->attached);
        share_temporary_folder(wrapper->attached);
    } else {
        (void)snprintf(command, sizeof command, "set exec-wrapper /proc/%d/exe start %d %d %d %d",
                       (int)getppid(), (int)getppid(), streams[0], streams[1], streams[2]);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setenv("SHELL", "/bin/sh", 1);
    }
    argv[count++] = "-ex";
    argv[count] = command;
    execvp(packet->payload, (char *const *)argv);
}

static void start_stub(Wrapper *wrapper, const TnPacket *packet)
{
    const char *stub = packet->payload;
    int streams[3] = {-1, -1, -1};
    int channel[2];
    int messages = watch_pipe(&wrapper->watched[MESSAGES]);

    wrapper->has_debugger = packet->header.type == TN_PACKET_START_DEBUGGER;
    if (wrapper->program != NULL) {
        streams[0] = dup(STDIN_FILENO);
        streams[1] = watch_terminal(&wrapper->watched[OUTPUT]);
        streams[2] = watch_pipe(&wrapper->watched[ERRORS]);
    }
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0
        || (wrapper->stub = fork()) < 0)
        tn_rank_die("cannot start the stub");
    if (wrapper->stub == 0) {
        dup2(channel[1], STDIN_FILENO);
        dup2(channel[1], STDOUT_FILENO);
        dup2(messages, STDERR_FILENO);
        close(messages);
        (void)signal(SIGPIPE, SIG_DFL);
        if (wrapper->has_debugger)
            exec_debugger(wrapper, packet, streams);
        else
            exec_stub(wrapper, stub, streams);
        tn_rank_die(stub);
    }
    wrapper->watched[STUB].fd = channel[0];
    close(channel[1]);
    close(messages);
    for (int i = 0; i < 3 && wrapper->program != NULL; i++)
        close(streams[i]);
}

static void keep_messages(Wrapper *wrapper, const char *bytes, size_t length)
{
    size_t room = sizeof wrapper->messages - 1;
    size_t added = length < room ? length : room;
    size_t used = strlen(wrapper->messages);
    size_t kept = used < room - added ? used : room - added;

    memmove(wrapper->messages, wrapper->messages + used - kept, kept);
    memcpy(wrapper->messages + kept, bytes + length - added, added);
    wrapper->messages[kept + added] = '\0';
}

static void forward(Wrapper *wrapper, int source)
{
    static const TnPacketType types[] = {
        [OUTPUT] = TN_PACKET_STDOUT, [ERRORS] = TN_PACKET_STDERR, [STUB] = TN_PACKET_STUB};
    static char bytes[TN_PACKET_PAYLOAD_MAX];
    int relay = wrapper->watched[RELAY].fd;
    ssize_t length = TEMP_FAILURE_RETRY(read(wrapper->watched[source].fd, bytes, sizeof bytes));

    if (length > 0 && source == MESSAGES) {
        keep_messages(wrapper, bytes, (size_t)length);
    } else if (length > 0) {
        wrapper->has_spoken = wrapper->has_spoken || source == STUB;
        tn_link_write(relay, types[source], wrapper->rank, bytes, (size_t)length);
    } else {
        close(wrapper->watched[source].fd);
        wrapper->watched[source].fd = -1;
        if (source == STUB && !wrapper->has_spoken)
            tn_link_printf(relay, TN_PACKET_STUB_FAILED, wrapper->rank, "%s", wrapper->messages);
        if (source == STUB)
            tn_link_write(relay, TN_PACKET_STUB_ENDED, wrapper->rank, "", 0);
    }
}

static void drain(Wrapper *wrapper, int source)
{
    while (poll(&wrapper->watched[source], 1, 0) > 0)
        forward(wrapper, source);
}

/* Returns the status to exit with, or -1 to go on. */
static int obey(Wrapper *wrapper)
{
    static TnPacket packet;

    if (!tn_link_read(wrapper->watched[RELAY].fd, &packet))
        return 1;
    if (packet.header.type == TN_PACKET_EXIT)
        return (int)(strtol(packet.payload, NULL, 10) & 0xff);
    if (packet.header.type == TN_PACKET_READ)
        tn_memory_send(wrapper->watched[RELAY].fd, wrapper->rank, packet.payload);
    if (packet.header.type == TN_PACKET_GPU)
        tn_link_printf(wrapper->watched[RELAY].fd, TN_PACKET_GPU, wrapper->rank, "%s",
                       tn_gpu_choose(packet.payload));
    if ((packet.header.type == TN_PACKET_START || packet.header.type == TN_PACKET_START_DEBUGGER)
        && wrapper->stub == 0)
        start_stub(wrapper, &packet);
    if (packet.header.type == TN_PACKET_STUB && !wrapper->has_debugger)
        tn_traps_note(packet.payload, packet.header.length);
    if (packet.header.type == TN_PACKET_STUB)
        tn_write_all(wrapper->watched[STUB].fd, packet.payload, packet.header.length);
    return -1;
}

static void stop_stub(Wrapper *wrapper)
{
    int channel = wrapper->watched[STUB].fd;

    if (wrapper->stub == 0)
        return;
    if (wrapper->program != NULL) {
        kill(wrapper->stub, SIGKILL);
    } else if (channel >= 0) {
        if (!wrapper->has_debugger)
            tn_traps_remove(channel);
        shutdown(channel, SHUT_WR);
    }
    waitpid(wrapper->stub, NULL, 0);
}

static int serve(Wrapper *wrapper)
{
    int status = -1;

    while (status < 0) {
        if (poll(wrapper->watched, WATCHED, -1) < 0 && errno != EINTR)
            tn_rank_die("poll");
        for (int source = 0; source < RELAY; source++) {
            if (wrapper->watched[source].revents != 0)
                forward(wrapper, source);
        }
        if (wrapper->watched[RELAY].revents != 0)
            status = obey(wrapper);
    }
    stop_stub(wrapper);
    drain(wrapper, OUTPUT);
    drain(wrapper, ERRORS);
    return status;
}

static int reach_relay(const char *job)
{
    const char *slurm_job = getenv("SLURM_JOB_ID");
    const char *slurm_node = getenv("SLURMD_NODENAME");
    bool slurm = slurm_job != NULL && slurm_node != NULL;
    int relay = tn_link_connect(job);

    if (relay < 0)
        dprintf(STDERR_FILENO, TN_RANK_CALL " %s %s %s %s\n", job, tn_node_name(),
                slurm ? slurm_job : "", slurm ? slurm_node : "");
    for (int tries = RELAY_WAIT_SECONDS * RELAY_TRIES_A_SECOND; relay < 0 && tries > 0; tries--) {
        usleep(1000000 / RELAY_TRIES_A_SECOND);
        relay = tn_link_connect(job);
    }
    if (relay < 0)
        tn_rank_die("tunan did not reach this node (is the launcher's standard error redirected?)");
    return relay;
}

int tn_wrapper_launch(const char *job, const char *program)
{
    int rank = 0;
    int size = 0;

    if (!tn_environment_rank(environ, &rank, &size)) {
        dprintf(STDERR_FILENO,
                "tunan-rank: the launcher set none of OMPI_COMM_WORLD_RANK, "
                "PMI_RANK and SLURM_PROCID\n");
        return 1;
    }

    Wrapper wrapper = wrapper_new(reach_relay(job), rank);

    wrapper.program = program;
    tn_link_printf(wrapper.watched[RELAY].fd, TN_PACKET_HELLO, wrapper.rank, "%d %s %s", size,
                   tn_node_name(), program);
    return serve(&wrapper);
}

int tn_wrapper_attach(int relay, int rank, pid_t pid)
{
    Wrapper wrapper = wrapper_new(relay, rank);

    wrapper.attached = pid;
    return serve(&wrapper);
}

static void prepend_variable(const char *name, const char *item)
{
    const char *before = getenv(name);
    char *value = NULL;

    if (asprintf(&value, "%s%s%s", item, before != NULL ? ":" : "", before != NULL ? before : "")
        > 0)
        setenv(name, value, 1);
    free(value);
}

static void preload(const char *name)
{
    const char *self = tn_procfs_program(getpid());
    char *library = NULL;

    if (asprintf(&library, "%.*s%s", (int)(basename(self) - self), self, name) < 0)
        tn_rank_die("memory");
    /* LD_PRELOAD cannot name a path with its separators in it. */
    if (strpbrk(library, " :") == NULL && access(library, R_OK) == 0) {
        prepend_variable("LD_PRELOAD", library);
        prepend_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
    }
    free(library);
}

static void preload_shim(void)
{
    char pid[16];

    (void)snprintf(pid, sizeof pid, "%d", (int)getpid());
    setenv(TN_MPI_PID_VARIABLE, pid, 1);
    preload(TN_MPI_SHIM);
}

static void set_sanitizer_options(void)
{
    static const char *const options[][2] = TN_DEBUGGED_SANITIZER_OPTIONS;

    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        char *value = NULL;

        if (asprintf(&value, "%s:%s", getenv(options[i][0]) ?: "", options[i][1]) > 0)
            setenv(options[i][0], value, 1);
        free(value);
    }
}

/* The choice of GPU, and what cuda-gdb tells the driver, came after the wrapper's own start. */
static void keep_cuda_variables(char **variables)
{
    for (; *variables != NULL; variables++) {
        if (strncmp(*variables, "CUD", 3) == 0 || strncmp(*variables, "NV", 2) == 0)
            putenv(*variables);
    }
}

int tn_wrapper_become_program(char **arguments)
{
    pid_t wrapper = (pid_t)strtol(arguments[0], NULL, 10);
    char **command = tn_procfs_strings(wrapper, "cmdline");
    char **inherited = environ;

    environ = tn_procfs_strings(wrapper, "environ");
    if (command == NULL || environ == NULL)
        tn_rank_die("cannot read the wrapper's arguments");
    keep_cuda_variables(inherited);
    for (int stream = 0; stream < 3; stream++) {
        int fd = (int)strtol(arguments[1 + stream], NULL, 10);

        dup2(fd, stream);
        close(fd);
    }
    preload_shim();
    if (tn_environment_value(inherited, TN_CUDA_VARIABLE) != NULL)
        preload(TN_CUDA_LIBRARY);
    set_sanitizer_options();
    execv(command[WRAP_ARGUMENTS], command + WRAP_ARGUMENTS);
    tn_rank_die(command[WRAP_ARGUMENTS]);
}
