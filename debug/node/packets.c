#include "debug/node/packets.h"

#include <string.h>

void tn_packets_send(TnChannel *channel, TnPacketType type, int rank, const void *payload,
                     size_t length)
{
    g_autoptr(GString) packets = g_string_new(NULL);
    size_t sent = 0;

    do {
        TnPacketHeader header = {type, (uint32_t)rank,
                                 (uint32_t)MIN(length - sent, TN_PACKET_PAYLOAD_MAX)};

        g_string_append_len(packets, (const char *)&header, sizeof header);
        g_string_append_len(packets, (const char *)payload + sent, header.length);
        sent += header.length;
    } while (sent < length);
    tn_channel_write(channel, packets->str, packets->len);
}

bool tn_packets_take(GString *received, TnPacketFunc take, void *data)
{
    TnPacketHeader header;
    size_t used = 0;

    for (bool wanted = true; wanted && received->len - used >= sizeof header;) {
        memcpy(&header, received->str + used, sizeof header);
        if (header.length > TN_PACKET_PAYLOAD_MAX || header.type > TN_PACKET_STUB)
            return false;
        if (received->len - used - sizeof header < header.length)
            break;

        g_autoptr(GString) payload =
            g_string_new_len(received->str + used + sizeof header, header.length);

        used += sizeof header + header.length;
        wanted = take(&header, payload->str, data);
    }
    g_string_erase(received, 0, (gssize)used);
    return true;
}
