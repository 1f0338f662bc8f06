/* The kinds of target that have a launcher of their own. */
#pragma once

#include "debug/launch/request.h"
#include "debug/session.h"

typedef struct {
    const char *name; /* TnSession.kind */
    TnOpenFunc open;
} TnLauncherKind;

/* Its `open` is NULL for one process under gdb or its kin. */
TnLauncherKind tn_target_kind(const TnDebugRequest *request);
