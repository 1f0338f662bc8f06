#include "debug/node/stub_link.h"

#include <string.h>

struct TnStubLink {
    TnChannel *relay;
    int rank;
    TnChannel *debugger;
    char *connect;
    bool closed;
    int reads; /* unanswered; all but the last were interrupted */
    GString *memory;
};

static void from_debugger(const char *bytes, size_t length, void *data)
{
    TnStubLink *link = data;

    if (length > 0)
        tn_packets_send(link->relay, TN_PACKET_STUB, link->rank, bytes, length);
}

TnStubLink *tn_stub_link_new(TnChannel *channel, int rank, const char *socket, GError **error)
{
    TnStubLink *link = g_new(TnStubLink, 1);

    *link = (TnStubLink){channel, rank, tn_channel_listen(socket, from_debugger, link, error)};
    if (link->debugger == NULL)
        g_clear_pointer(&link, g_free);
    else
        link->connect = g_strconcat("target remote ", socket, NULL);
    return link;
}

void tn_stub_link_free(TnStubLink *link)
{
    if (link == NULL)
        return;
    tn_channel_free(link->debugger);
    g_free(link->connect);
    g_free(link);
}

void tn_stub_link_close(TnStubLink *link)
{
    link->closed = true;
    tn_channel_close(link->debugger);
}

void tn_stub_link_take(TnStubLink *link, const TnPacketHeader *header, const char *payload)
{
    if (header->type == TN_PACKET_STUB)
        tn_channel_write(link->debugger, payload, header->length);
    else if (header->type == TN_PACKET_STUB_ENDED || header->type == TN_PACKET_GONE)
        tn_stub_link_close(link);
    else if (header->type == TN_PACKET_MEMORY && header->length == 0)
        link->reads--;
    else if (header->type == TN_PACKET_MEMORY && link->reads == 1 && link->memory != NULL)
        g_string_append_len(link->memory, payload, header->length);
}

static GBytes *read_memory(void *data, int pid, guint64 address, size_t count)
{
    TnStubLink *link = data;
    g_autofree char *request = g_strdup_printf("%d %" G_GUINT64_FORMAT " %zu", pid, address, count);

    link->memory = g_string_sized_new(count);
    link->reads++;
    tn_packets_send(link->relay, TN_PACKET_READ, link->rank, request, strlen(request));
    while (link->reads > 0 && !link->closed && tn_poll_until(TN_NO_DEADLINE))
        continue;
    return g_string_free_to_bytes(g_steal_pointer(&link->memory));
}

void tn_stub_link_describe(TnStubLink *link, TnGdbTarget *target)
{
    target->connect = link->connect;
    target->memory = (TnMemoryReader){read_memory, link};
}
