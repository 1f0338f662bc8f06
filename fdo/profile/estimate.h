/* Execution counts from plain samples, which only say where time went. */
#pragma once

#include "binary/address.h"
#include "fdo/profile/evidence.h"

/* Appends to `ranges` a TnCount for each block that ran, and to `branches` the direct jumps and
 * calls. As much enters each block as leaves it. Returns how often the function was entered. */
uint64_t tn_estimate_flow(const TnEvidence *evidence, const GArray *parts, GArray *ranges,
                          GArray *branches);
