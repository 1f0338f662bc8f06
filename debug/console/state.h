/* What lasts from one command of the console to the next. */
#pragma once

#include "debug/session.h"

typedef struct {
    TnSession *session;
    TnRanks *focus; /* NULL: all */
} TnConsole;
