/* Ranks grouped by the whole value of something, and where the groups differ. */
#pragma once

#include "debug/values/value.h"

/* Of TnReply, whose answers are values (value.h). A value gains a `difference`, such as "differs
 * from rank 0 first at a(250): nan, not 0.25", if its text does not show that. With THOROUGH, so
 * does every aggregate but the commonest. FORMAT, such as "/x", may be NULL. */
GPtrArray *tn_compare_values(TnSession *session, const TnRanks *among, const char *expression,
                             const char *format, bool thorough, GError **error);

/* Many ranks' locals, folded one variable at a time. */
typedef struct TnLocals TnLocals;

TnLocals *tn_locals_new(void);
void tn_locals_free(TnLocals *locals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnLocals, tn_locals_free)

/* ANSWER is that of RANKS to tn_question_locals, and PLACE is in one of them. If they will have
 * moved on by the end, *ROOM is how many bytes may still be kept of their values; else ROOM is
 * NULL. */
void tn_locals_add(TnLocals *locals, TnSession *session, TnPlace place, const TnRanks *ranks,
                   json_t *answer, size_t *room);

/* [{name, value, ranks}], with `cut` and `difference` where they apply. */
json_t *tn_locals_to_json(TnLocals *locals);
