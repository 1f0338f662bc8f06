/* A call tree added up by function, line or library. */
#pragma once

#include "fdo/stacks/tree.h"

typedef enum {
    TN_BY_FUNCTION,        /* as compiled: what was inlined counts in its caller */
    TN_BY_SOURCE_FUNCTION, /* inlined calls count as functions */
    TN_BY_LINE,            /* code of no known line has a row for each library */
    TN_BY_LIBRARY,
} TnGrouping;

typedef struct {
    uint32_t node;      /* the one with most time */
    double self, total; /* recursion counts once */
} TnTimeRow;

/* A new array of TnTimeRow, the largest `self` first, and then the largest `total`. Their `self`
 * adds up to the tree's total. */
GArray *tn_rows(const TnCallTree *tree, TnGrouping grouping);

/* Likewise for the lines that call a function, whose `total` is the function's time from there.
 * The frames of libc, MPI and the like are passed over, to the program's line that led there. */
GArray *tn_rows_of_callers(const TnCallTree *tree, uint32_t function);

/* Likewise for the function's own lines, by file and line. What was inlined is in `self`, unless
 * `grouping` makes it a function. */
GArray *tn_rows_of_lines(const TnCallTree *tree, uint32_t function, TnGrouping grouping);
