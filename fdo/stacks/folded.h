/* Stacks as flame-graph tools read them: "main;parse;next_token", the outermost frame first. */
#pragma once

#include "fdo/stacks/view.h"

/* Adds a line for each, with its samples, in the order of their text. Inlined calls are frames. */
void tn_view_folded(TnTimeView *view);
