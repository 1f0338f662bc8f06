/* What a proposer is told: once, and then before each batch. */
#pragma once

#include "fdo/candidate.h"

typedef struct {
    unsigned methods;          /* see methods.h; 0 to search */
    unsigned allowed;          /* permissions */
    bool is_thorough;          /* the user gave the budget, so a search goes on through it */
    double kernel_share;       /* of the training's processor time */
    const TnVariant *previous; /* an earlier run's winner, or NULL */
    bool previous_is_fresh;    /* no function that it was trained on has changed */
    const char *remade; /* the name of the one candidate to make, in place of all that; or NULL */
} TnProposals;

typedef struct {
    const TnCandidate *leader; /* or NULL */
    const TnVariant *built;    /* what that was built as */
    bool is_proved;            /* faster than the baseline */
    double seconds_left;
} TnSituation;

typedef struct TnProposer TnProposer;
