/* The relays on a job's nodes, and through them the wrappers of its ranks. The protocol is in
 * agent/rank/protocol.h. */
#pragma once

#include "base/host.h"
#include "debug/node/packets.h"

/* The name of a relay's step in a Slurm job. */
#define TN_RELAY_STEP "tunan"

typedef struct TnNodes TnNodes;
typedef struct TnRelay TnRelay;

/* How a node is reached: by srun if it has a Slurm job, else by ssh if it has a name. */
typedef struct {
    const char *name; /* NULL for this machine */
    const char *slurm_job;
} TnNode;

typedef struct {
    /* PAYLOAD has a NUL after it. */
    void (*packet)(TnRelay *relay, const TnPacketHeader *header, const char *payload, void *data);
    /* ERROR says what the relay's ssh or srun said. */
    void (*ended)(TnRelay *relay, const GError *error, void *data);
    void *data;
} TnNodesListener;

/* REMOTE_SHELL, if not NULL, is a shell's words to use in place of both ssh and srun. */
TnNodes *tn_nodes_new(const char *remote_shell, const TnNodesListener *listener);

/* Makes HOST stand for this machine, and reaches the others from there. It takes AGENT, the path of
 * tunan-rank on them all. */
void tn_nodes_go_through(TnNodes *nodes, const TnHost *host, char *agent);

const char *tn_nodes_agent(const TnNodes *nodes);

/* Ends the relays, and with them the wrappers, with no further callbacks. */
void tn_nodes_free(TnNodes *nodes);

/* Starts `tunan-rank ARGUMENTS` on the node, unless it has been already. */
bool tn_nodes_reach(TnNodes *nodes, const TnNode *node, const char *const *arguments,
                    GError **error);

/* Whether every relay has sent a packet of TYPE, or has ended. */
bool tn_nodes_all_sent(const TnNodes *nodes, TnPacketType type);

TnChannel *tn_relay_channel(const TnRelay *relay);
void tn_relay_send(TnRelay *relay, TnPacketType type, int rank, const void *payload, size_t length);
