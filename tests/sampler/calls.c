/* calls MILLISECONDS [NAME...]: makes each kind of blocking system call over and over, for that
 * long, and exits with status 1 if one came back short, early or with EINTR. It has no signal
 * handler, so alone none does. Readers wait while there is a file "stall", and a file "stop" ends
 * the transfers. */
#include <errno.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition) check(condition, #condition)
#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    SIZE = 1 << 20,
    PARTS = 4,
    MESSAGE = 4096,
    MESSAGES = 64,
    LEAST_READ = 64, /* all that a terminal waits for, from Linux 5.11 on */
};

static char data[SIZE], got[SIZE], name[64];
static int source; /* a file that holds the data */
static double seconds;
static char **wanted;

static void check(bool holds, const char *condition)
{
    if (!holds) {
        fprintf(stderr, "calls: in %s, %s does not hold (errno: %s)\n", name, condition,
                strerror(errno));
        exit(1);
    }
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Uneven, and with an empty one. */
static struct iovec *parts_of(char *bytes, size_t size, struct iovec *parts)
{
    const size_t ends[PARTS] = {size / 7, size / 7, size / 2 + 1, size};

    for (size_t i = 0, start = 0; i < PARTS; start = ends[i++])
        parts[i] = (struct iovec){bytes + start, ends[i] - start};
    return parts;
}

#define PARTS_OF(bytes, size) parts_of(bytes, size, (struct iovec[PARTS]){{0}})

typedef enum {
    PIPE = 1,
    UNIX = 2,
    TCP = 4,
    TERMINAL = 8,
    DATAGRAMS = 16,
    STREAMS = UNIX | TCP,
} Medium;

static void connect_over_loopback(int ends[2])
{
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);

    CHECK(bind(listener, (void *)&address, size) == 0 && listen(listener, 1) == 0);
    CHECK(getsockname(listener, (void *)&address, &size) == 0);
    ends[1] = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){1 << 17}, sizeof(int));
    CHECK(connect(ends[1], (void *)&address, size) == 0
          && (ends[0] = accept(listener, NULL, NULL)) >= 0);
    close(listener);
}

static void open_terminal(int ends[2])
{
    struct termios modes;

    ends[1] = posix_openpt(O_RDWR | O_NOCTTY);
    CHECK(ends[1] >= 0 && unlockpt(ends[1]) == 0);
    ends[0] = open(ptsname(ends[1]), O_RDWR | O_NOCTTY);
    CHECK(tcgetattr(ends[0], &modes) == 0);
    cfmakeraw(&modes);
    CHECK(tcsetattr(ends[0], TCSANOW, &modes) == 0);
}

static void open_medium(Medium medium, int ends[2])
{
    if (medium == TCP)
        connect_over_loopback(ends);
    else if (medium == TERMINAL)
        open_terminal(ends);
    else if (medium == PIPE)
        CHECK(pipe(ends) == 0);
    else
        CHECK(socketpair(AF_UNIX, medium == UNIX ? SOCK_STREAM : SOCK_DGRAM, 0, ends) == 0);
}

/* Each moves all the data in calls that must be whole, but for these two. */

static void write_anyhow(int fd)
{
    for (ssize_t at = 0, size; at < SIZE; at += size)
        CHECK((size = write(fd, data + at, SIZE - at < MESSAGE ? SIZE - at : MESSAGE)) > 0);
}

static void read_anyhow(int fd)
{
    for (ssize_t at = 0, size; at < SIZE; at += size)
        CHECK((size = read(fd, got + at, SIZE - at)) > 0);
}

static void by_write(int fd)
{
    CHECK(write(fd, data, SIZE) == SIZE);
}

static void by_writev(int fd)
{
    CHECK(writev(fd, PARTS_OF(data, SIZE), PARTS) == SIZE);
}

static void by_pwritev2(int fd)
{
    CHECK(pwritev2(fd, PARTS_OF(data, SIZE), PARTS, -1, 0) == SIZE);
}

static void by_send(int fd)
{
    CHECK(send(fd, data, SIZE, MSG_NOSIGNAL) == SIZE);
}

static void by_sendmsg(int fd)
{
    CHECK(sendmsg(fd, &(struct msghdr){.msg_iov = PARTS_OF(data, SIZE), .msg_iovlen = PARTS}, 0)
          == SIZE);
}

static void move_messages(int fd, char *bytes, bool sending)
{
    struct mmsghdr messages[MESSAGES];
    struct iovec parts[MESSAGES][PARTS];
    int type = 0;

    getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});

    size_t size = type == SOCK_DGRAM ? MESSAGE : SIZE / MESSAGES;
    for (char *next = bytes; next < bytes + SIZE;) {
        for (int i = 0; i < MESSAGES; i++, next += size)
            messages[i] =
                (struct mmsghdr){{.msg_iov = parts_of(next, size, parts[i]), .msg_iovlen = PARTS}};
        CHECK((sending ? sendmmsg(fd, messages, MESSAGES, 0)
                       : recvmmsg(fd, messages, MESSAGES, 0, NULL))
              == MESSAGES);
        for (int i = 0; i < MESSAGES; i++)
            CHECK(messages[i].msg_len == size);
    }
}

static void by_sendmmsg(int fd)
{
    move_messages(fd, data, true);
}

static void by_sendfile(int fd)
{
    off_t offset = 0;

    CHECK(sendfile(fd, source, &offset, SIZE) == SIZE && offset == SIZE);
}

static void by_splice(int fd)
{
    int ends[2];

    CHECK(pipe(ends) == 0 && fcntl(ends[1], F_SETPIPE_SZ, SIZE) >= SIZE);
    by_write(ends[1]);
    CHECK(splice(ends[0], NULL, fd, NULL, (size_t)2 * SIZE, 0) == SIZE);
    close(ends[0]);
    close(ends[1]);
}

static void by_recv(int fd)
{
    CHECK(recv(fd, got, SIZE, MSG_WAITALL) == SIZE);
}

static void by_recvmsg(int fd)
{
    CHECK(recvmsg(fd, &(struct msghdr){.msg_iov = PARTS_OF(got, SIZE), .msg_iovlen = PARTS},
                  MSG_WAITALL)
          == SIZE);
}

static void by_recvmmsg(int fd)
{
    move_messages(fd, got, false);
}

static void by_low_water_mark(int fd)
{
    const int part = SIZE / 32;

    CHECK(setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &part, sizeof part) == 0);
    for (char *next = got; next < got + SIZE; next += part)
        CHECK(readv(fd, PARTS_OF(next, part), PARTS) == part);
}

static void type_in_bits(int fd)
{
    for (int at = 0; at < MESSAGE; at += LEAST_READ / 8) {
        CHECK(write(fd, data + at, LEAST_READ / 8) == LEAST_READ / 8);
        usleep(1);
    }
}

static void by_least_read(int fd)
{
    struct termios modes;

    CHECK(tcgetattr(fd, &modes) == 0);
    modes.c_cc[VMIN] = LEAST_READ;
    CHECK(tcsetattr(fd, TCSANOW, &modes) == 0);
    for (int at = 0; at < MESSAGE; at += LEAST_READ)
        CHECK(read(fd, got + at, LEAST_READ) == LEAST_READ);
    memcpy(got + MESSAGE, data + MESSAGE, SIZE - MESSAGE);
}

typedef struct {
    const char *name;
    void (*send)(int fd), (*receive)(int fd);
    unsigned media;
} Transfer;

static const Transfer transfers[] = {
    {"write", by_write, read_anyhow, PIPE | STREAMS | TERMINAL},
    {"writev", by_writev, read_anyhow, PIPE | STREAMS | TERMINAL},
    {"pwritev2", by_pwritev2, read_anyhow, PIPE | UNIX},
    {"send", by_send, read_anyhow, STREAMS},
    {"sendmsg", by_sendmsg, read_anyhow, STREAMS},
    {"sendmmsg", by_sendmmsg, read_anyhow, STREAMS | DATAGRAMS},
    {"sendfile", by_sendfile, read_anyhow, STREAMS},
    {"splice", by_splice, read_anyhow, STREAMS},
    {"recv", write_anyhow, by_recv, STREAMS},
    {"recvmsg", write_anyhow, by_recvmsg, STREAMS},
    {"recvmmsg", write_anyhow, by_recvmmsg, DATAGRAMS},
    {"low-water-mark", write_anyhow, by_low_water_mark, UNIX},
    {"least-read", type_in_bits, by_least_read, TERMINAL},
};

static bool begin(const char *what, unsigned medium)
{
    bool is_wanted = *wanted == NULL;

    for (char **each = wanted; *each != NULL; each++)
        is_wanted |= strcmp(*each, what) == 0;
    snprintf(name, sizeof name, "%s on medium %u", what, medium);
    return is_wanted;
}

/* The sender gets a signal that it ignores, which wakes it only while it is traced. */
static _Noreturn void receive_rounds(const Transfer *transfer, int fd, int rounds)
{
    for (char byte; read(rounds, &byte, 1) == 1;) {
        while (access("stall", F_OK) == 0)
            usleep(1000);
        memset(got, 0, SIZE);
        kill(getppid(), SIGWINCH);
        transfer->receive(fd);
        CHECK(memcmp(got, data, SIZE) == 0);
    }
    exit(0);
}

static void run_transfer(const Transfer *transfer, Medium medium)
{
    int ends[2] = {-1, -1}, rounds[2], status = 1;

    open_medium(medium, ends);
    CHECK(pipe(rounds) == 0);

    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(rounds[1]);
        receive_rounds(transfer, ends[0], rounds[0]);
    }
    close(ends[0]);
    for (double end = now() + seconds; now() < end && access("stop", F_OK) != 0;) {
        CHECK(write(rounds[1], "", 1) == 1);
        transfer->send(ends[1]);
    }
    close(rounds[1]);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    close(rounds[0]);
    close(ends[1]);
}

static void read_devices(void)
{
    static int zero, random;

    zero = zero ?: open("/dev/zero", O_RDONLY);
    random = random ?: open("/dev/urandom", O_RDONLY);
    CHECK(read(zero, got, SIZE) == SIZE && pread(zero, got, SIZE, 7) == SIZE);
    CHECK(readv(zero, PARTS_OF(got, SIZE), PARTS) == SIZE);
    CHECK(preadv(random, PARTS_OF(got, SIZE / 8), PARTS, 0) == SIZE / 8);
    CHECK(getrandom(got, SIZE / 8, 0) == SIZE / 8);
}

static void copy_files(void)
{
    int copy = memfd_create("copy", 0);

    by_sendfile(copy);
    CHECK(copy_file_range(source, &(loff_t){0}, copy, NULL, SIZE, 0) == SIZE);
    CHECK(pread(copy, got, SIZE, SIZE) == SIZE && memcmp(got, data, SIZE) == 0);
    close(copy);
}

static void list_folder(void)
{
    static long first;
    int folder = open("/bin", O_RDONLY);
    long size = syscall(SYS_getdents64, folder, got, SIZE);

    first = first ?: size + syscall(SYS_getdents64, folder, got, SIZE);
    CHECK(size == first);
    close(folder);
}

/* Each waits so briefly that ticks fall in it. The kernel counts a timeout in jiffies, for some,
 * from the last one that it counted, and those may be early by themselves. */
#define LASTS(duration, condition)                                                                 \
    do {                                                                                           \
        double began = now();                                                                      \
        CHECK(condition);                                                                          \
        CHECK(now() - began >= (duration));                                                        \
    } while (0)
#define MOMENT (&(struct timespec){0, 20000})

static void sleep_and_poll(void)
{
    static int poller;
    struct epoll_event event;
    sigset_t unsent;

    poller = poller ?: epoll_create1(0);
    sigemptyset(&unsent);
    sigaddset(&unsent, SIGUSR2);
    for (int i = 0; i < 20; i++) {
        LASTS(2e-5, nanosleep(MOMENT, NULL) == 0);
        LASTS(2e-5, clock_nanosleep(CLOCK_BOOTTIME, 0, MOMENT, NULL) == 0);
        LASTS(2e-5, ppoll(NULL, 0, MOMENT, NULL) == 0);
        LASTS(2e-5, pselect(0, NULL, NULL, NULL, MOMENT, &unsent) == 0);
        LASTS(2e-5,
              syscall(SYS_rt_sigtimedwait, &unsent, NULL, MOMENT, 8) == -1 && errno == EAGAIN);
    }
    LASTS(1e-3, poll(NULL, 0, 1) == 0);
    LASTS(1e-3, epoll_wait(poller, &event, 1, 1) == 0);
}

static void time_out(void)
{
    int semaphore = semget(IPC_PRIVATE, 1, 0600), ends[2], word = 0;

    open_medium(UNIX, ends);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 1}, sizeof(struct timeval));
    for (int i = 0; i < 20; i++)
        LASTS(2e-5, syscall(SYS_futex, &word, FUTEX_WAIT, 0, MOMENT) == -1 && errno == ETIMEDOUT);
    LASTS(0, semtimedop(semaphore, &(struct sembuf){0, -1}, 1, MOMENT) == -1 && errno == EAGAIN);
    LASTS(0, read(ends[0], got, 1) == -1 && errno == EAGAIN);
    semctl(semaphore, 0, IPC_RMID);
    close(ends[0]);
    close(ends[1]);
}

static void contend_for_locks(void)
{
    pid_t child = fork();
    char path[64];
    int status = 1;

    snprintf(path, sizeof path, "/proc/self/fd/%d", source);

    int own = open(path, O_RDWR);
    for (int i = 0; i < 500; i++) {
        CHECK(flock(own, LOCK_EX) == 0 && fcntl(own, F_SETLKW, &(struct flock){F_WRLCK}) == 0);
        CHECK(flock(own, LOCK_UN) == 0 && fcntl(own, F_SETLKW, &(struct flock){F_UNLCK}) == 0);
    }
    if (child == 0)
        _exit(0);
    close(own);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* The first event is there at once, and the second only when a child has written. */
static void await_events(void)
{
    static aio_context_t context;
    struct io_event events[2];
    int ends[2];

    CHECK(context != 0 || syscall(SYS_io_setup, 2, &context) == 0);
    open_medium(PIPE, ends);

    struct iocb polls[] = {
        {.aio_lio_opcode = IOCB_CMD_POLL, .aio_fildes = ends[1], .aio_buf = POLLOUT},
        {.aio_lio_opcode = IOCB_CMD_POLL, .aio_fildes = ends[0], .aio_buf = POLLIN}};
    CHECK(syscall(SYS_io_submit, context, 2, (struct iocb *[]){polls, polls + 1}) == 2);

    pid_t child = fork();
    if (child == 0)
        _exit(write(ends[1], "", 1) != 1);
    CHECK(syscall(SYS_io_getevents, context, 2, 2, events, NULL) == 2
          && events[0].obj != events[1].obj);
    CHECK(waitpid(child, NULL, 0) == child);
    close(ends[0]);
    close(ends[1]);
}

/* The kernel leaves a microsecond in which a signal gets past the sampler: one in ten thousand
 * does, where four in ten would with no care. Each of these two calls meets 40. */
static void *wait_beside(void *ends)
{
    struct epoll_event event = {EPOLLIN};
    int poller = epoll_create1(0), fd = *(int *)ends, calls = 1;

    CHECK(epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event) == 0);
    while (epoll_wait(poller, &event, 1, -1) != 1)
        calls++;
    close(poller);
    for (ssize_t at = 0; at < SIZE; calls++)
        at += recv(fd, got, SIZE - at, MSG_WAITALL);
    CHECK(calls <= 2 + 2);
    return NULL;
}

static void compute_under_ignored_signals(void)
{
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();

        if (child == 0)
            _exit(usleep(1000) || kill(getppid(), SIGWINCH) || usleep(1000));
        while (waitpid(child, NULL, WNOHANG) == 0)
            for (volatile int turn = 0; turn < 100000; turn++)
                continue;
    }
}

/* The sampler stops the thread that computes, and never the one that waits. */
static void wait_beside_a_busy_thread(void)
{
    int ends[2];
    pthread_t thread;

    open_medium(UNIX, ends);
    CHECK(pthread_create(&thread, NULL, wait_beside, ends) == 0);
    compute_under_ignored_signals();
    CHECK(write(ends[1], data, 1) == 1);
    compute_under_ignored_signals();
    CHECK(write(ends[1], data, SIZE - 1) == SIZE - 1 && pthread_join(thread, NULL) == 0);
    close(ends[0]);
    close(ends[1]);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } others[] = {{"devices", read_devices}, {"files", copy_files},
                  {"folder", list_folder},   {"sleeps", sleep_and_poll},
                  {"timeouts", time_out},    {"locks", contend_for_locks},
                  {"events", await_events},  {"threads", wait_beside_a_busy_thread}};

    if (argc < 2)
        return 2;
    seconds = strtod(argv[1], NULL) / 1000;
    wanted = argv + 2;
    for (uint32_t i = 0; i < SIZE; i++)
        data[i] = (char)(i * 2654435761U >> 24);
    by_write(source = memfd_create("data", 0));
    for (const Transfer *transfer = transfers; transfer < transfers + COUNT(transfers); transfer++)
        for (unsigned medium = PIPE; medium <= DATAGRAMS; medium *= 2)
            if ((transfer->media & medium) && begin(transfer->name, medium))
                run_transfer(transfer, medium);
    for (size_t i = 0; i < COUNT(others); i++)
        for (double end = now() + seconds; begin(others[i].name, 0) && now() < end;)
            others[i].run();
    return 0;
}
