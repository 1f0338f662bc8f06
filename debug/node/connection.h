/* A proxy's connection to its server. */
#pragma once

#include "debug/node/packets.h"
#include "debug/session.h"

typedef struct {
    TnBackend base;
    TnSession *session;
    TnChannel *channel;
    TnRanks *ranks;
    GString *received;
    bool is_connected, is_leaving;
    GError *failure; /* set once the server has ended */

    int awaited; /* the id of the last request */
    json_t *answer;
    GBytes *bytes;
    TnFold *replies; /* of the survey under way */
    int begun;       /* the breakpoint whose request is under way */
} TnProxy;

extern const TnBackendOps tn_proxy_ops;

/* Takes ARGUMENTS and BYTES. Unless IS_AWAITED, nothing answers it. */
void tn_proxy_send(TnProxy *proxy, const char *request, TnPlace place, json_t *arguments,
                   GBytes *bytes, bool is_awaited);

/* The result of the last awaited request, which is the proxy's until the next. */
const json_t *tn_proxy_result(TnProxy *proxy, GError **error);

/* Copies where the server's gdb has put a breakpoint. */
bool tn_proxy_place_breakpoint(TnBreakpoint *breakpoint, const json_t *landed);
