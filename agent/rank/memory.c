#include "agent/rank/memory.h"

#include "agent/rank/link.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void tn_memory_send(int relay, uint32_t rank, const char *request)
{
    static char bytes[TN_PACKET_PAYLOAD_MAX];
    char *rest = NULL;
    char path[64];

    (void)snprintf(path, sizeof path, "/proc/%lu/mem", strtoul(request, &rest, 10));

    off_t address = (off_t)strtoull(rest, &rest, 10);
    size_t left = strtoull(rest, NULL, 10);
    int memory = open(path, O_RDONLY | O_CLOEXEC);

    while (memory >= 0 && left > 0) {
        ssize_t length = pread(memory, bytes, left < sizeof bytes ? left : sizeof bytes, address);

        if (length <= 0 || !tn_link_write(relay, TN_PACKET_MEMORY, rank, bytes, (size_t)length))
            break;
        address += length;
        left -= (size_t)length;
    }
    tn_link_write(relay, TN_PACKET_MEMORY, rank, "", 0);
    if (memory >= 0)
        close(memory);
}
