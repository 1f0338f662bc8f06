/* What tunan and a node's server say to each other, in TN_PACKET_SERVER packets. A message is a
 * line of JSON, and then as many raw bytes as its `bytes` says.
 *
 *     to the server     {id, request, place, arguments: [...]}    with no id, it is not answered
 *     its answer        {id, result} or {id, error, code}
 *     what happens      {event, arguments: [...]}
 *
 * Requests and events are those of debug/backend.h, by their names there, and `prepare`, `connect`,
 * `survey` and `end`. A survey's replies are its bytes: a line "RANKS TEXT" for each. */
#pragma once

#include "base/json.h"
#include "debug/node/packets.h"

/* Takes MESSAGE and BYTES, which may be NULL. RANK stands for the server. */
void tn_wire_send(TnChannel *channel, int rank, json_t *message, GBytes *bytes);

/* BYTES is never NULL. */
typedef void (*TnWireFunc)(json_t *message, GBytes *bytes, void *data);

/* Adds PAYLOAD to RECEIVED, and takes the whole messages out of it. False if one is garbled. */
bool tn_wire_take(GString *received, const char *payload, size_t length, TnWireFunc take,
                  void *data);
