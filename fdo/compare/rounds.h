/* Times the sides of a comparison until their figures are precise, or the gate is decided. */
#pragma once

#include "fdo/compare/sides.h"

/* TRIALS has one for each side, of which the first is REFERENCE's own. Fills in their figures. */
bool tn_comparison_time(TnComparison *comparison, TnReference *reference, TnStopwatch *watch,
                        const TnTrial *const *trials, double seconds, TnEvents *events,
                        GError **error);
