/* Looking at many ranks' stops at once. */
#pragma once

#include "debug/survey.h"

typedef struct {
    GPtrArray *frames; /* as tn_session_examine_stop() gives them; empty if the stack is wrecked */
    json_t *locals;    /* of the program's own innermost frame; see values/value.h. May be NULL */
} TnExamined;

void tn_examined_free(TnExamined *examined);

/* As tn_session_stack_at_stop(), having first completed a stop that a sanitizer has caused. */
GPtrArray *tn_session_examine_stop(TnSession *session, TnStop *stop, GError **error);

/* A TnExamined for each of STOPS, which it rewords as tn_session_examine_stop() does. */
GPtrArray *tn_examine_stops(TnSession *session, GPtrArray *stops, bool with_locals, GError **error);

extern const TnQuestion tn_question_stop;
