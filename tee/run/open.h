/* The launcher of security applications. */
#pragma once

#include "debug/launch/request.h"
#include "debug/session.h"

/* Checks the project's package, and runs it through its vendor's profile, where no debugger
 * reaches it; or, with the request's `outside`, under its language's debugger. */
bool tn_tee_open(TnSession *session, const TnDebugRequest *request, GError **error);

/* Runs it outside the TEE at the own prompt of the request's debugger, jdb or pdb, which gives
 * *STATUS. What that prints goes straight to the terminal. */
bool tn_tee_hand_off(const TnDebugRequest *request, TnEvents *events, int *status, GError **error);
