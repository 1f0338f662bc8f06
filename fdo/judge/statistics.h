/* The speed-up that paired measurements show, and how sure it is. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Ratios of baseline cost to candidate cost: above 1 is faster. */
typedef struct {
    double speedup, low, high;
    size_t rounds; /* with none, the rest means nothing; with one, the interval is 0 to infinity */
} TnEstimate;

/* From the natural logarithm of each round's ratio. It uses their 20% trimmed mean with
 * the Tukey-McLaughlin interval, since a busy machine's noise has long tails. CONFIDENCE is
 * two-sided, such as 0.95. */
TnEstimate tn_estimate(const double *log_ratios, size_t count, double confidence);

/* Whether a gain is known well enough to quote. */
bool tn_estimate_is_precise(TnEstimate estimate);

/* The speed-up of one change after another. Their margins add as independent errors do. */
TnEstimate tn_estimate_chain(TnEstimate first, TnEstimate second);

/* The speed-up of undoing the change. */
TnEstimate tn_estimate_invert(TnEstimate estimate);

/* Sorts the values. With none it is 0. */
double tn_median(double *values, size_t count);

/* The t for which Student's distribution has CONFIDENCE between -t and t. */
double tn_student_t(double confidence, size_t degrees);
