/* One question put to many ranks. Each rank's is answered where its debugger runs, all debuggers
 * work at once, and equal answers are folded before they travel. */
#pragma once

#include "base/json.h"
#include "debug/session.h"

/* Answers for one stopped rank, whose PLACE it may move. It may run on the rank's node, in a
 * session that holds only some ranks, so it looks at no other rank and cannot count on sources. */
typedef json_t *TnQuestionFunc(TnSession *session, TnPlace *place, const json_t *arguments,
                               GError **error);

/* debug/node/answers.c lists them all, to find each by its name. */
typedef struct {
    const char *name;
    TnQuestionFunc *ask;
} TnQuestion;

typedef struct {
    TnRanks *ranks;
    json_t *answer; /* NULL if they refused */
    char *refusal;
} TnReply;

void tn_reply_free(TnReply *reply);

/* Of TnReply, by lowest rank, from those of AMONG (NULL: all) that are stopped. It takes
 * ARGUMENTS, which may be NULL. It fails only if the session does. */
GPtrArray *tn_survey(TnSession *session, const TnRanks *among, const TnQuestion *question,
                     json_t *arguments, GError **error);

/* Adds one rank's reply, as a line of text, asking in this process. */
void tn_survey_ask_here(TnSession *session, int rank, const TnQuestion *question,
                        const json_t *arguments, TnFold *replies);

/* Fails with the refusal of the lowest rank that has one. */
bool tn_survey_check(const TnSession *session, const GPtrArray *replies, GError **error);

/* Takes a TnResume. */
extern const TnQuestion tn_question_resume;
