/* Whether a candidate printed or wrote what the baseline did.
 *
 * Equal bytes always match. Text is compared by lines and words, and may also differ in:
 *   - lines that the user's patterns cover, and numbers within the tolerance;
 *   - today's date and the time of day;
 *   - durations, rates and process ids, by any amount. A number is one if a fast clock changes it
 *     in proportion, if its label leaves no doubt, or if its label suggests it and it varies;
 *   - other numbers that vary in the baseline, if they stay finite and of the same order;
 *   - other words that vary in it, the order of its lines if that does, and lines that come and go.
 */
#pragma once

#include "fdo/judge/text.h"

/* How much of an output the baseline repeats, from the most to the least. */
typedef enum {
    TN_REPEATS_ALL,
    TN_REPEATS_IN_ANY_ORDER, /* the same lines */
    TN_REPEATS_SOME_WORDS,
    TN_REPEATS_SOME_LINES,
    TN_REPEATS_NOTHING, /* anything matches it */
} TnRepeats;

typedef struct TnExpected TnExpected;

/* From the outputs of COUNT runs of the baseline, and of one under a fast clock unless that is
 * NULL. RULES must outlive it. */
TnExpected *tn_expected_new(GBytes *const *runs, guint count, GBytes *fast,
                            const TnCompareRules *rules);
void tn_expected_free(TnExpected *expected);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnExpected, tn_expected_free)

TnRepeats tn_expected_repeats(const TnExpected *expected);

/* Whether anything is left that could show a wrong result. Timings alone can't. */
bool tn_expected_has_result(TnExpected *expected);

/* NULL if OUTPUT matches; else the first difference, as `line 3 is "a", not "b"`. */
char *tn_expected_difference(TnExpected *expected, GBytes *output);
