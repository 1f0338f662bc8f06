/* The ranks of a job as their wrappers report in, and the way from each one's stub to gdb. */
#pragma once

#include "debug/mpi/nodes.h"
#include "debug/node/proxy.h"
#include "debug/node/stub_link.h"

typedef struct {
    TnSession *session;
    int rank;
    TnRelay *relay; /* NULL until it has reported in */
    char *host;
    char *program;
    TnStubLink *link;  /* if its debugger is reached from here */
    TnProxy *proxy;    /* if it is the first rank of a server */
    bool has_debugger; /* in its stub's place */
    char *gpu;         /* NULL until it has answered; "" if its node has none */
} TnMember;

typedef struct {
    TnSession *session;
    TnNodes *nodes;
    GPtrArray *members; /* by rank; empty until the first has told the job's size */
    int present;
} TnRoster;

/* What goes wrong from here on fails SESSION. */
TnRoster *tn_roster_new(TnSession *session, const char *remote_shell);
void tn_roster_free(TnRoster *roster);

bool tn_roster_is_complete(const TnRoster *roster);

/* Those that have not reported in, as a list. */
char *tn_roster_absent(const TnRoster *roster);

/* Offers the rank's stub to a debugger on this machine, at SOCKET. */
bool tn_roster_link(TnRoster *roster, int rank, const char *socket, GError **error);

/* STUB is a name or a path on the rank's node. */
void tn_roster_start_stub(TnRoster *roster, int rank, const char *stub);

/* Starts ARGV on the rank's node in its stub's place, and offers it at SOCKET. */
bool tn_roster_start_debugger(TnRoster *roster, int rank, const char *const *argv,
                              const char *socket, GError **error);

/* Lets the rank's wrapper end, with STATUS for the launcher to see. */
void tn_roster_dismiss(TnRoster *roster, int rank, int status);
