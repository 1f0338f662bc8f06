#pragma once

#include "agent/sampler/sampler.h"

/* At each tick, takes the call stack of every thread that runs, or with `wall` of every thread. */
TnSampler *tn_stack_sampler_open(TnSampledProgram *target, const TnSampling *sampling);
