/* A JDWP transport, libdt_tunan.so, over the FIFOs `to-vm` and `from-vm` in the folder that is its
 * address. The JDK's own transport speaks only TCP, where any user could connect and run code.
 *
 * The declarations follow the Java Debug Wire Protocol Transport Interface, version 1.0, so that
 * it builds with no JDK. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define HANDSHAKE "JDWP-Handshake"

enum {
    VERSION_1_0 = 0x10000,
    WRONG_VERSION = -3,
    NO_MEMORY = 110,
    ILLEGAL_STATE = 201,
    IO_ERROR = 202,
    NO_MESSAGE = 204,
    HEADER_SIZE = 11,
    REPLY_FLAG = 0x80,
};

typedef struct {
    int32_t length, id;
    uint8_t flags, command_set, command;
    void *data;
} JdwpCommand;

typedef struct {
    int32_t length, id;
    uint8_t flags;
    uint16_t error;
    void *data;
} Reply;

typedef union {
    JdwpCommand command;
    Reply reply;
} JdwpPacket;

/* On the wire, where numbers are big-endian. */
typedef struct __attribute__((packed)) {
    uint32_t length, id;
    uint8_t flags, rest[2];
} JdwpHeader;

typedef struct {
    void *(*allocate)(int32_t size);
    void (*release)(void *block);
} JdwpAllocator;

typedef struct {
    void *reserved;
    int (*get_capabilities)(void *self, uint32_t *capabilities);
    int (*attach)(void *self, const char *address, int64_t timeout, int64_t handshake_timeout);
    int (*start_listening)(void *self, const char *address, char **actual);
    int (*stop_listening)(void *self);
    int (*accept)(void *self, int64_t timeout, int64_t handshake_timeout);
    uint8_t (*is_open)(void *self);
    int (*close)(void *self);
    int (*read_packet)(void *self, JdwpPacket *packet);
    int (*write_packet)(void *self, const JdwpPacket *packet);
    int (*get_last_error)(void *self, char **message);
} Interface;

static JdwpAllocator memory;
static int input = -1, output = -1;

static bool transfer(int fd, void *bytes, size_t size)
{
    for (char *at = bytes, *end = at + size; at < end;) {
        size_t left = (size_t)(end - at);
        ssize_t done = fd == input ? read(fd, at, left) : write(fd, at, left);

        if (done == 0 || (done < 0 && errno != EINTR))
            return false;
        at += done > 0 ? done : 0;
    }
    return true;
}

static int open_fifo(const char *folder, const char *name, int mode)
{
    char path[4096];

    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return open(path, mode | O_CLOEXEC);
}

static int get_capabilities(void *self, uint32_t *capabilities)
{
    *capabilities = 0;
    return 0;
}

static int attach(void *self, const char *address, int64_t timeout, int64_t handshake_timeout)
{
    char greeting[sizeof HANDSHAKE - 1];

    input = open_fifo(address, "to-vm", O_RDONLY);
    output = open_fifo(address, "from-vm", O_WRONLY);
    return input >= 0 && output >= 0 && transfer(input, greeting, sizeof greeting)
            && memcmp(greeting, HANDSHAKE, sizeof greeting) == 0
            && transfer(output, greeting, sizeof greeting)
        ? 0
        : IO_ERROR;
}

static int start_listening(void *self, const char *address, char **actual)
{
    return ILLEGAL_STATE;
}

static int stop_listening(void *self)
{
    return 0;
}

static int accept_connection(void *self, int64_t timeout, int64_t handshake_timeout)
{
    return ILLEGAL_STATE;
}

static uint8_t is_open(void *self)
{
    return output >= 0;
}

/* The agent's reader may still be using the input, which ends when the debugger sees this. */
static int close_connection(void *self)
{
    int fd = output;

    output = -1;
    close(fd);
    return 0;
}

static int read_packet(void *self, JdwpPacket *packet)
{
    JdwpHeader header;

    /* A length of 0 means the end. */
    packet->command.length = 0;
    if (!transfer(input, &header, sizeof header))
        return 0;

    int32_t length = (int32_t)ntohl(header.length), id = (int32_t)ntohl(header.id);

    if (length < HEADER_SIZE)
        return IO_ERROR;

    void *data = length > HEADER_SIZE ? memory.allocate(length - HEADER_SIZE) : NULL;

    if (length > HEADER_SIZE && data == NULL)
        return NO_MEMORY;
    if (data != NULL && !transfer(input, data, (size_t)(length - HEADER_SIZE))) {
        memory.release(data);
        return IO_ERROR;
    }
    if ((header.flags & REPLY_FLAG) != 0)
        packet->reply = (Reply){length, id, header.flags,
                                (uint16_t)(header.rest[0] << 8 | header.rest[1]), data};
    else
        packet->command =
            (JdwpCommand){length, id, header.flags, header.rest[0], header.rest[1], data};
    return 0;
}

/* The agent writes one packet at a time. */
static int write_packet(void *self, const JdwpPacket *packet)
{
    const JdwpCommand *command = &packet->command;
    JdwpHeader header = {htonl((uint32_t)command->length),
                         htonl((uint32_t)command->id),
                         command->flags,
                         {command->command_set, command->command}};

    if ((command->flags & REPLY_FLAG) != 0) {
        header.rest[0] = (uint8_t)(packet->reply.error >> 8);
        header.rest[1] = (uint8_t)packet->reply.error;
    }
    return transfer(output, &header, sizeof header)
            && transfer(output, command->data, (size_t)(command->length - HEADER_SIZE))
        ? 0
        : IO_ERROR;
}

static int get_last_error(void *self, char **message)
{
    return NO_MESSAGE;
}

int32_t jdwpTransport_OnLoad(void *vm, const JdwpAllocator *callbacks, int32_t version,
                             void **transport);

int32_t jdwpTransport_OnLoad(void *vm, const JdwpAllocator *callbacks, int32_t version,
                             void **transport)
{
    static const Interface interface = {
        NULL,    get_capabilities, attach,      start_listening, stop_listening, accept_connection,
        is_open, close_connection, read_packet, write_packet,    get_last_error};
    static const Interface *instance = &interface;

    if (version != VERSION_1_0)
        return WRONG_VERSION;
    memory = *callbacks;
    *transport = (void *)&instance;
    return 0;
}
