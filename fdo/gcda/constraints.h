/* Turns what is known of a function's lines into soft constraints on the counts of its blocks. */
#pragma once

#include "fdo/gcda/lines.h"

/* About the cost of the weakest constraint. */
#define TN_CONSTRAINT_UNIT 32

/* Each unit by which a block's count falls short of `count` costs `below`, and each unit by which
 * it exceeds it costs `above`. Many lines constrain one block, so a few wrong ones matter little.
 */
typedef struct {
    guint block;
    uint64_t count;
    int below, above;
} TnConstraint;

typedef enum {
    TN_FORK_UNKNOWN,
    TN_FORK_MEASURED, /* its rarer way ran `rarer` times */
    TN_FORK_BOUNDED,  /* at most so often: other forks share its line */
    TN_FORK_FOLDED,   /* the compiler did without a jump, so both ways' code ran every time */
} TnForkKind;

/* What is known of a block that has a choice, though not which way is which. */
typedef struct {
    TnForkKind kind;
    uint64_t rarer;
} TnFork;

typedef struct {
    GArray *constraints; /* of TnConstraint, ordered by block and count */
    TnFork *forks;       /* for each block */
} TnConstraints;

TnConstraints *tn_constraints_new(const TnGraph *graph, const TnFunctionLines *function);
void tn_constraints_free(TnConstraints *constraints);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnConstraints, tn_constraints_free)
