/* What one command must produce, learnt from the baseline's runs of it. */
#pragma once

#include "fdo/judge/compare.h"
#include "fdo/judge/products.h"

typedef struct TnExpectation TnExpectation;

/* LINE is the command's, for messages. Both arguments must outlive it. */
TnExpectation *tn_expectation_new(const char *line, const TnCompareRules *rules);
void tn_expectation_free(TnExpectation *expectation);

/* Takes in one more run of the baseline, which with FAST was under a fast clock. */
void tn_expectation_learn(TnExpectation *expectation, TnProducts *products, bool fast);

/* The error names the first difference. */
bool tn_expectation_check(TnExpectation *expectation, TnProducts *products, GError **error);

bool tn_expectation_has_result(const TnExpectation *expectation);

/* Whether every run left the file NAME. */
bool tn_expectation_has_file(const TnExpectation *expectation, const char *name);

/* Adds the names of the files that are compared to one list, and to the other a phrase for each
 * product that is not. Returns the least that a compared one repeats. */
TnRepeats tn_expectation_describe(const TnExpectation *expectation, TnWords *files,
                                  TnWords *left_out);
