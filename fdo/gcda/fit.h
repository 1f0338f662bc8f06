/* Finds the flow through a graph that breaks its constraints least. */
#pragma once

#include "fdo/gcda/constraints.h"

/* Returns a new array with a count for each arc, or NULL if the function never ran. As much
 * enters each block as leaves it, and whatever ran can be reached from the entry. */
uint64_t *tn_fit(const TnGraph *graph, const TnConstraints *constraints);
