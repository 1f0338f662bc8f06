/* The backend for ranks whose gdb runs on their own node, behind a server (server.h). */
#pragma once

#include "debug/node/connection.h"

/* What the server needs to run its gdb. */
typedef struct {
    const char *const *argv;
    const char *const *environment;
    const char *folder;
    double timeout;
} TnNodeDebugger;

/* Has the relay at the end of CHANNEL start a server for RANKS, and returns at once. */
TnProxy *tn_proxy_start(TnSession *session, TnChannel *channel, const TnRanks *ranks,
                        const TnNodeDebugger *debugger);

/* Takes the payload of a TN_PACKET_SERVER, or nothing if the relay has ended. */
void tn_proxy_take(TnProxy *proxy, const char *payload, size_t length);

/* Waits for the server, and fails with the reason if gdb cannot run on that node. */
bool tn_proxy_await(TnProxy *proxy, GError **error);

/* Has it connect to its ranks' stubs, and makes it their backend. */
void tn_proxy_connect(TnProxy *proxy, const char *program);

/* It outlives its backend, since packets come until the relay ends. */
void tn_proxy_free(TnProxy *proxy);
