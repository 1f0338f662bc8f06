/* LLVM's text format, which every Clang and BiSheng Compiler reads:
 *
 *     function:weight:entries
 *      offset[.discriminator]: count [callee:count]...
 *      offset[.discriminator]: inlined function:weight
 *       ...its lines, one space further in
 */
#pragma once

#include "fdo/profile/profile.h"

/* Returns NULL if no function is left to write. */
GBytes *tn_llvm_encode(const TnProfile *profile, TnEvents *events);
