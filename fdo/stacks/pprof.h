/* Writes a call tree in pprof's format, profile.proto, with no compression. */
#pragma once

#include "fdo/stacks/tree.h"

GBytes *tn_pprof_encode(const TnCallTree *tree);
