/* What would make a debugger fail obscurely, found out first and explained. */
#pragma once

#include "base/error.h"
#include "debug/launch/request.h"

/* Whether this machine lets us trace what REQUEST names. */
bool tn_check_ptrace(const TnDebugRequest *request, GError **error);

/* Sets ERROR to why Yama's ptrace_scope of SCOPE forbids it, if it does. */
bool tn_check_yama(int scope, bool attaching, bool privileged, GError **error);
