/* Applies one rule of call frame information. */
#pragma once

#include "agent/stacks/module.h"

/* The frame's canonical frame address, or 0 if it depends on a register that is not known. */
uint64_t tn_step_cfa(const TnUnwindRule *rule, const TnFrameState *state, TnPeek *peek);

/* How far from the canonical frame address the rule has a register saved; 0 if it has not. */
int64_t tn_step_saved_at(const TnUnwindRule *rule, unsigned number);

/* Makes `state` the caller's. Fails, and leaves it, if the return address is not known. */
bool tn_step(const TnUnwindRule *rule, uint64_t cfa, TnFrameState *state, TnPeek *peek);
