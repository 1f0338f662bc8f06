#include "agent/sampler/remainder.h"

#include "agent/sampler/descriptors.h"
#include "agent/sampler/memory.h"

#include <fcntl.h>
#include <limits.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>

/* Newer than the oldest headers that we build with, and the same on every architecture. */
#define NUMBER_OF_IO_URING_ENTER 426
#define IO_URING_WAITS 1 /* IORING_ENTER_GETEVENTS */

#define MOST_BYTES UINT64_C(0x7ffff000) /* that the kernel moves in one call */
#define IO_EVENT_SIZE 32
#define AT_THE_FILE_POSITION UINT64_MAX

typedef struct {
    pid_t tid;
    const uint64_t *arguments;
    uint64_t done;
    TnPiece *piece; /* starts as the call itself */
} Rest;

static TnFileKind kind_of(const Rest *rest, int argument)
{
    return tn_descriptor_kind(rest->tid, (int)rest->arguments[argument]);
}

static bool is_stream(TnFileKind kind)
{
    return kind == TN_FILE_TCP || kind == TN_FILE_UNIX_STREAM;
}

static bool fetch(const Rest *rest, uint64_t address, void *bytes, size_t size)
{
    return tn_memory_fetch(rest->tid, address, bytes, size);
}

/* These say how many bytes the call waits to have moved, if it has room for that many. */

static uint64_t goal_of_write(const Rest *rest)
{
    TnFileKind kind = kind_of(rest, 0);

    return kind != TN_FILE_PLAIN && kind != TN_FILE_OTHER ? MOST_BYTES : 0;
}

static uint64_t goal_of_read(const Rest *rest, uint64_t flags)
{
    TnFileKind kind = kind_of(rest, 0);

    if (flags & (MSG_PEEK | MSG_OOB | MSG_ERRQUEUE | MSG_DONTWAIT))
        return 0;
    if (kind == TN_FILE_MEMORY || (is_stream(kind) && (flags & MSG_WAITALL)))
        return MOST_BYTES;
    return is_stream(kind) || kind == TN_FILE_DEVICE
        ? tn_descriptor_least_read(rest->tid, (int)rest->arguments[0])
        : 0;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* The argument after `buffer` is its size. */
static bool rest_of_buffer(const Rest *rest, int buffer, uint64_t goal)
{
    uint64_t *next = rest->piece->call.arguments;

    goal = least(goal, rest->arguments[buffer + 1]);
    next[buffer] += rest->done;
    next[buffer + 1] = goal - rest->done;
    return rest->done < goal;
}

/* Makes the piece a call of `number` on the rest of the element that was reached. */
static bool rest_of_vector(const Rest *rest, uint64_t vector, uint64_t count, uint64_t goal,
                           long number, uint64_t flags)
{
    struct iovec elements[IOV_MAX];
    uint64_t before = 0;

    if (rest->done >= goal || count > IOV_MAX
        || !fetch(rest, vector, elements, count * sizeof *elements))
        return false;
    for (uint64_t i = 0; i < count; before += elements[i++].iov_len) {
        uint64_t into = rest->done - before;

        if (into >= elements[i].iov_len)
            continue;
        rest->piece->call =
            (TnSyscall){number,
                        {rest->arguments[0], (uintptr_t)elements[i].iov_base + into,
                         least(elements[i].iov_len - into, goal - rest->done), flags}};
        return true;
    }
    return false;
}

/* Control messages went with the first byte. */
static bool rest_of_sent_message(const Rest *rest, uint64_t address, uint64_t flags)
{
    struct msghdr message;

    return fetch(rest, address, &message, sizeof message)
        && rest_of_vector(rest, (uintptr_t)message.msg_iov, message.msg_iovlen, goal_of_write(rest),
                          SYS_sendto, flags & ~(uint64_t)MSG_FASTOPEN);
}

/* A Unix socket's read ends at each descriptor that is passed, and a plain one would lose it. */
static bool rest_of_received_message(const Rest *rest, uint64_t address, uint64_t flags)
{
    struct msghdr message;

    return fetch(rest, address, &message, sizeof message)
        && (message.msg_control == NULL || kind_of(rest, 0) == TN_FILE_TCP)
        && rest_of_vector(rest, (uintptr_t)message.msg_iov, message.msg_iovlen,
                          goal_of_read(rest, flags), SYS_recvfrom,
                          flags & ~(uint64_t)MSG_CMSG_CLOEXEC);
}

/* On a stream, the last message that counts as sent may itself be short. */
static bool rest_of_messages(const Rest *rest, bool sending)
{
    uint64_t *next = rest->piece->call.arguments, flags = rest->arguments[3];
    uint64_t last = rest->arguments[1] + (rest->done - 1) * sizeof(struct mmsghdr);
    uint64_t field = last + offsetof(struct mmsghdr, msg_len);
    uint64_t count = least((unsigned)rest->arguments[2], IOV_MAX);
    struct timespec left = {.tv_sec = 1};
    unsigned length;

    if (!fetch(rest, field, &length, sizeof length)
        || (!sending && rest->arguments[4] != 0
            && !fetch(rest, rest->arguments[4], &left, sizeof left))
        || (!sending && ((flags & MSG_WAITFORONE) || (left.tv_sec == 0 && left.tv_nsec == 0))))
        return false;

    Rest within = {rest->tid, rest->arguments, length, rest->piece};
    if (sending && rest_of_sent_message(&within, last, flags)) {
        rest->piece->adds = TN_ADDS_TO_FIELD;
        rest->piece->field = field;
        return true;
    }
    next[1] = last + sizeof(struct mmsghdr);
    next[2] = count - rest->done;
    return rest->done < count;
}

/* The kernel has moved the offsets on. */
static bool rest_of_count(const Rest *rest, int count)
{
    uint64_t goal = least(rest->arguments[count], MOST_BYTES);

    rest->piece->call.arguments[count] = goal - rest->done;
    return rest->done < goal;
}

static bool rest_of_events(const Rest *rest)
{
    uint64_t *next = rest->piece->call.arguments;

    next[1] -= rest->done;
    next[2] -= rest->done;
    next[3] += rest->done * IO_EVENT_SIZE;
    return rest->done < rest->arguments[1];
}

/* It reports what it submitted, even if its wait was ended. Waiting again for what is there
 * returns at once. */
static bool rest_of_ring(const Rest *rest)
{
    rest->piece->call.arguments[1] = 0;
    rest->piece->adds = TN_ADDS_NOTHING;
    return (rest->arguments[3] & IO_URING_WAITS) && (unsigned)rest->arguments[2] > 0
        && rest->done == (unsigned)rest->arguments[1];
}

bool tn_remainder_is_possible(const TnSyscall *call)
{
    switch (call->number) {
    case SYS_read:
    case SYS_write:
    case SYS_pread64:
    case SYS_sendto:
    case SYS_recvfrom:
    case SYS_getdents64:
        return call->result > 0 && (uint64_t)call->result < call->arguments[2];
    case SYS_getrandom:
    case SYS_io_getevents:
        return call->result > 0 && (uint64_t)call->result < call->arguments[1];
    case SYS_readv:
    case SYS_writev:
    case SYS_preadv:
    case SYS_preadv2:
    case SYS_pwritev2:
    case SYS_sendmsg:
    case SYS_recvmsg:
    case SYS_sendmmsg:
    case SYS_recvmmsg:
    case SYS_sendfile:
    case SYS_splice:
    case SYS_copy_file_range:
    case NUMBER_OF_IO_URING_ENTER:
        return call->result > 0;
    default:
        return false;
    }
}

static bool rest_of_read(const Rest *rest, long number)
{
    const uint64_t *given = rest->arguments;

    switch (number) {
    case SYS_read:
    case SYS_pread64: /* only a memory device has a goal and takes an offset, which it ignores */
        return rest_of_buffer(rest, 1, goal_of_read(rest, 0));
    case SYS_recvfrom:
        rest->piece->call.arguments[4] = rest->piece->call.arguments[5] = 0;
        return rest_of_buffer(rest, 1, goal_of_read(rest, given[3]));
    case SYS_preadv2:
    case SYS_preadv:
    case SYS_readv:
        return (number != SYS_preadv2 || (int)given[5] == 0)
            && rest_of_vector(rest, given[1], given[2], goal_of_read(rest, 0), SYS_read, 0);
    case SYS_recvmsg:
        return rest_of_received_message(rest, given[1], given[2]);
    case SYS_recvmmsg:
        return rest_of_messages(rest, false);
    case SYS_getrandom:
        return rest_of_buffer(rest, 0, MOST_BYTES);
    case SYS_getdents64:
        return rest_of_buffer(rest, 1, MOST_BYTES);
    case SYS_io_getevents:
        return rest_of_events(rest);
    default:
        return rest_of_ring(rest);
    }
}

bool tn_remainder_next(pid_t tid, const TnSyscall *call, TnPiece *piece)
{
    const uint64_t *given = call->arguments;
    const Rest *rest = &(Rest){tid, given, (uint64_t)call->result, piece};

    *piece = (TnPiece){*call};
    if (!tn_remainder_is_possible(call))
        return false;
    switch (call->number) {
    case SYS_sendto:
        piece->call.arguments[3] &= ~(uint64_t)MSG_FASTOPEN;
        return rest_of_buffer(rest, 1, goal_of_write(rest));
    case SYS_write:
        return rest_of_buffer(rest, 1, goal_of_write(rest));
    case SYS_pwritev2:
    case SYS_writev:
        return (call->number == SYS_writev
                || (given[3] == AT_THE_FILE_POSITION && (int)given[5] == 0))
            && rest_of_vector(rest, given[1], given[2], goal_of_write(rest), SYS_write, 0);
    case SYS_sendmsg:
        return rest_of_sent_message(rest, given[1], given[2]);
    case SYS_sendmmsg:
        return rest_of_messages(rest, true);
    case SYS_sendfile: /* into a pipe, it moves what fits */
        return kind_of(rest, 0) != TN_FILE_PIPE && kind_of(rest, 1) == TN_FILE_PLAIN
            && rest_of_count(rest, 3);
    case SYS_splice: /* out of a pipe, it moves what is there */
        piece->call.arguments[5] |= SPLICE_F_NONBLOCK;
        return kind_of(rest, 0) == TN_FILE_PIPE && rest_of_count(rest, 4);
    case SYS_copy_file_range:
        return rest_of_count(rest, 4);
    default:
        return rest_of_read(rest, call->number);
    }
}
