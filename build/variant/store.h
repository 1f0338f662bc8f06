#pragma once

/* What the shims keep outside the tree: other variants' outputs, and intermediate code. */

#include "build/tree.h"

/* A variant has a folder for its compiles and one for its links, and with LTO a third. */
#define TN_STORE_FOLDERS_KEPT 36

/* In the engine's state folder (agent/shim/lto.h). */
#define TN_INTERMEDIATES_FOLDER "intermediates"

/* Removes the stored outputs of all but the latest variants, and the intermediate code of objects
 * that are gone. */
void tn_store_tidy(const TnTree *tree);
