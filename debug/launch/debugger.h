/* Which debugger a target gets, and what it is told first. */
#pragma once

#include "debug/launch/target.h"

/* Sets the target's `debugger` and `kind`. */
bool tn_debugger_choose(TnTarget *target, GError **error);

/* Adds source paths and pretty-printers to the target's setup. */
void tn_debugger_set_up(TnTarget *target);

/* Gives up cuda-gdb, after the fact, for the gdb that --no-cuda would have chosen. */
bool tn_debugger_choose_for_host_side(TnTarget *target, GError **error);

/* How many ranks to give one of the target's gdbs. */
int tn_debugger_capacity(const TnTarget *target);
