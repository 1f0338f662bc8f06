#pragma once

/* libtool links some libraries again at `make install`, by a command that it keeps in the .la file.
 */

#include "build/tree.h"

/* Has those commands go through the kept variant's launcher, for as long as there is one. */
void tn_libtool_name_launcher(const TnTree *tree);
