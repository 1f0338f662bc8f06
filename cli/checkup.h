/* What this machine can do, found by trying it, and how to get the rest. */
#pragma once

#include "cli/command.h"

typedef enum {
    TN_CHECK_OK,
    TN_CHECK_MISSING, /* it costs a feature */
    TN_CHECK_BROKEN,  /* something that the user set up does not work */
} TnCheckState;

typedef enum {
    TN_TOPIC_SAMPLING,
    TN_TOPIC_COMPILERS,
    TN_TOPIC_DEBUGGERS,
    TN_TOPIC_MPI,
    TN_TOPIC_GPU,
    TN_TOPIC_TOOLS,
    TN_TOPIC_HOSTS,
    TN_TOPIC_STATE,
} TnCheckTopic;

typedef struct {
    TnCheckTopic topic;
    TnCheckState state;
    char *text; /* what was found; any later lines are the cure */
} TnCheck;

/* Of TnCheck, with those of one topic together. It changes nothing but a missing database. */
GArray *tn_checkup(TnContext *context);
