/* The way from a debugger's socket to a rank's wrapper, and so to its stub and its memory. */
#pragma once

#include "debug/gdb/backend.h"
#include "debug/node/packets.h"

typedef struct TnStubLink TnStubLink;

/* Listens at SOCKET. CHANNEL leads to the rank's relay. */
TnStubLink *tn_stub_link_new(TnChannel *channel, int rank, const char *socket, GError **error);
void tn_stub_link_free(TnStubLink *link);

/* Takes a packet from the rank's wrapper, and ignores one that is not for it. */
void tn_stub_link_take(TnStubLink *link, const TnPacketHeader *header, const char *payload);

/* Tells the debugger that the stub has gone. */
void tn_stub_link_close(TnStubLink *link);

/* Fills in how a gdb reaches the stub and the memory. The link owns what TARGET then points to. */
void tn_stub_link_describe(TnStubLink *link, TnGdbTarget *target);
