/* A candidate is one way to make the program faster: how it is built, and how it is run. */
#pragma once

#include "build/variant/variant.h"
#include "fdo/artefact/artefact.h"
#include "fdo/permission.h"

typedef enum {
    TN_ROLE_ENTRY,   /* it stands by itself */
    TN_ROLE_STEP,    /* one change to the leader, among many that are tried */
    TN_ROLE_SIMPLER, /* the leader with less, which need only be as fast */
    TN_ROLE_OFFER,   /* it lacks a permission, so it is timed and never kept */
} TnRole;

typedef struct {
    char *name; /* for people alone */
    TnVariant *build;
    TnRunSpec run;
    GPtrArray *needs; /* of TnArtefact, which must exist before it is built */
    GError *obstacle; /* why it can't be tried, or NULL; TN_ERROR_NOT_FOUND for a missing tool */
    TnRole role;
    unsigned permissions; /* that it needs */
    const char *change;   /* what it adds to the leader; or NULL */
    bool is_favoured;     /* it is the likeliest to be fastest */
    bool is_previous;     /* an earlier run kept it */
    bool is_derived;      /* from another candidate, whose arithmetic it has */
    bool changes_code;    /* and nothing else of the leader */
} TnCandidate;

/* Takes BUILD. */
TnCandidate *tn_candidate_new(const char *name, TnVariant *build);
void tn_candidate_free(TnCandidate *candidate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnCandidate, tn_candidate_free)

/* Has it need the artefact, whose file is then an input of its build. */
void tn_candidate_need(TnCandidate *candidate, TnArtefact *artefact);

/* Once its variant is complete, takes its run side and its permissions from that. */
void tn_candidate_settle(TnCandidate *candidate);
