/* The scripts in tunan-fdo/ that make and run the winner where tunan is not installed:
 *
 *     launch, fit   those of agent/recipe/, the first with the variant written into it
 *     bin/          launch under the names of the compilers, to put on PATH
 *     run           gives a command the winner's run side, if it has one */
#pragma once

#include "base/json.h"
#include "build/variant/variant.h"

/* Pairs of a path from PROJECT and its text. INVENTORY (inventory.h) may be NULL. */
TnWords *tn_launcher_scripts(const TnVariant *variant, const char *project, const json_t *inventory,
                             GError **error);

/* The paths of those that FOLDER may have, each before the folder that holds it. */
TnWords *tn_launcher_list(const char *folder);

/* The name of the winner's tool for "c", "c++", "fortran" or "archiver"; NULL for any other ROLE.
 */
const char *tn_launcher_tool(const TnVariant *variant, const json_t *inventory, const char *role);
