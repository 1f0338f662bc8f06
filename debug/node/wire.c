#include "debug/node/wire.h"

#include <string.h>

void tn_wire_send(TnChannel *channel, int rank, json_t *message, GBytes *bytes)
{
    g_autoptr(json_t) taken = message;
    g_autoptr(GBytes) attached = bytes;
    size_t size = bytes != NULL ? g_bytes_get_size(bytes) : 0;

    if (size > 0)
        json_object_set_new(message, "bytes", json_integer((json_int_t)size));

    g_autofree char *text = json_dumps(message, JSON_COMPACT);
    g_autofree char *line = g_strconcat(text, "\n", NULL);

    tn_packets_send(channel, TN_PACKET_SERVER, rank, line, strlen(line));
    if (size > 0)
        tn_packets_send(channel, TN_PACKET_SERVER, rank, g_bytes_get_data(bytes, NULL), size);
}

bool tn_wire_take(GString *received, const char *payload, size_t length, TnWireFunc take,
                  void *data)
{
    g_string_append_len(received, payload, (gssize)length);
    for (const char *end; (end = memchr(received->str, '\n', received->len)) != NULL;) {
        size_t line = (size_t)(end + 1 - received->str);
        g_autoptr(json_t) message = json_loadb(received->str, line, 0, NULL);
        size_t size = (size_t)json_integer_value(json_object_get(message, "bytes"));

        if (!json_is_object(message))
            return false;
        if (received->len - line < size)
            break;

        g_autoptr(GBytes) bytes = g_bytes_new(received->str + line, size);

        g_string_erase(received, 0, (gssize)(line + size));
        take(message, bytes, data);
    }
    return true;
}
