#pragma once

/* Presets: named sets of flags, built in or from `[preset NAME]` in tunan.ini. */

#include "build/tree.h"

/* VARIANT on top of the preset that tunan.ini in FOLDER chooses, as a build on this machine has it.
 */
TnVariant *tn_preset_under(const TnVariant *variant, const char *folder, GError **error);

/* Sets the tree's preset to `name`, or with NULL to the one that tunan.ini chooses, if any. Fails
 * if the compiler refuses one of its flags. */
bool tn_preset_load(TnTree *tree, const char *name, GError **error);
