/* The packets of agent/rank/protocol.h on a channel. */
#pragma once

#include "agent/rank/protocol.h"
#include "debug/channel.h"

/* Splits what is too long for one packet. */
void tn_packets_send(TnChannel *channel, TnPacketType type, int rank, const void *payload,
                     size_t length);

/* PAYLOAD has a NUL after it. False ends the reading. */
typedef bool (*TnPacketFunc)(const TnPacketHeader *header, const char *payload, void *data);

/* Takes the whole packets out of RECEIVED. False if what is there is none. */
bool tn_packets_take(GString *received, TnPacketFunc take, void *data);
