/* Makes the call tree of a recording. */
#pragma once

#include "fdo/stacks/tree.h"

/* The samples were loaded with tn_samples_keep_stacks(), and must outlive the result. */
TnCallTree *tn_call_tree_new(const TnOverview *overview);
