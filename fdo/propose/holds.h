/* Holds back the functions of a candidate that would round otherwise than the baseline's do
 * (fdo/judge/fusion.h), each no further than it must. It takes a build to see which those are. */
#pragma once

#include "fdo/subject/subject.h"

/* What all candidates are held to. */
typedef struct TnRounding TnRounding;

/* Where the user lets rounding MOVE, or the project does, it holds nothing. */
TnRounding *tn_rounding_new(const TnSubject *subject, bool may_move, GError **error);
void tn_rounding_free(TnRounding *rounding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnRounding, tn_rounding_free)

typedef struct TnHolds TnHolds;

/* ROUNDING must outlive it. With NULL for that, VARIANT is taken as it is. */
TnHolds *tn_holds_new(TnRounding *rounding, const TnVariant *variant);
void tn_holds_free(TnHolds *holds);

/* What to build next, and in the end what was built. It lasts until the next review. */
const TnVariant *tn_holds_variant(const TnHolds *holds);

/* Looks at a build of that. Sets *AGAIN if the variant has changed, and so is to be built once
 * more. Fails if no hold is left to try. */
bool tn_holds_review(TnHolds *holds, const TnBuild *build, bool *again, GError **error);

/* What is held, for the report; or NULL if nothing is. */
char *tn_holds_describe(const TnHolds *holds);
