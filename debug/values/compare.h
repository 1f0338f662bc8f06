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

/* ANSWER is one to tn_question_locals. */
void tn_locals_add(TnLocals *locals, const TnRanks *ranks, const json_t *answer);

/* [{name, value, cut, difference, ranks}]. SESSION is NULL if the ranks have moved on since, and a
 * difference then has no place. */
json_t *tn_locals_to_json(TnLocals *locals, TnSession *session);
