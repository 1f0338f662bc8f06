/* Functions' source, with their time by line. */
#pragma once

#include "fdo/stacks/view.h"

/* Adds the hottest functions, or those called `wanted` if that is not NULL: then it fails if there
 * is none. A name needs no parameters, namespace or module. */
bool tn_view_source(TnTimeView *view, const TnOverview *overview, TnGrouping grouping,
                    const char *wanted, TnEvents *events, GError **error);
