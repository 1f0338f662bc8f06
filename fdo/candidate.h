/* A candidate is one way to make the program faster: how it is built, and how it is run. */
#pragma once

#include "base/words.h"
#include "build/variant.h"

typedef struct {
    TnWords *settings; /* NAME=VALUE, for the environment of each command */
} TnRunSpec;

typedef struct {
    char *name; /* for people alone */
    TnVariant *build;
    TnRunSpec run;
    GPtrArray *needs; /* of TnArtefact, which must exist before it is built */
    GError *obstacle; /* why it can't be tried, or NULL; TN_ERROR_NOT_FOUND for a missing tool */
    bool is_favoured; /* it is the likeliest to be fastest */
    bool is_previous; /* an earlier run kept it */
    bool is_derived;  /* from another candidate, whose arithmetic it has */
} TnCandidate;

/* Takes BUILD. */
TnCandidate *tn_candidate_new(const char *name, TnVariant *build);
void tn_candidate_free(TnCandidate *candidate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnCandidate, tn_candidate_free)
