/* The first screen of a job. */
#pragma once

#include "fdo/stacks/view.h"

/* Adds the split of the wall time, with like ranks folded unless `lists_each`, and the waits. */
void tn_view_job(TnTimeView *view, bool lists_each);
