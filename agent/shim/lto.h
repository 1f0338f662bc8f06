#pragma once

/* Link-time optimisation that leaves ordinary objects and archives in the tree.
 *
 * Intermediate code in an object would stop plain make, and any other compiler or version that
 * links the project's static libraries. So a source is compiled twice, and its intermediate code is
 * kept in the plan's `intermediates` folder, under the digest of the ordinary object. A link is
 * given that in the object's place, also within archives. An object that has none is linked as it
 * is. */

#include "agent/shim/flags.h"

/* Whether the job's sources are to be compiled to intermediate code too. */
bool lto_applies(const ShimJob *job);

/* Moves the outputs of that compile out of the tree, and returns where they are. */
List lto_take_intermediates(const ShimJob *job);

/* After the ordinary compile, files them. With none taken, forgets any that an object had. */
void lto_file_intermediates(const ShimJob *job, const List *taken);

/* The name under which the intermediate code of an ordinary object is filed. */
const char *lto_intermediate_name(const char *object);

/* Changes a link's arguments. */
void lto_substitute(ShimJob *job);
