#pragma once

/* The files by which a build system knows that a compile is done, where that is not the compile's
 * own output: libtool's, the stamps of CMake's ExternalProject, and Maven's classes. */

#include "build/tree.h"

/* The file by which a makefile would know the output at `path` if libtool made it, or NULL. For a
 * library, whose own name may have a release in it, it is a pattern that ends in `*.la`. */
char *tn_libtool_stand_in(const char *path, TnOutputKind kind);

/* Gives the stand-ins of the stale entries a stale entry each. */
void tn_add_stand_ins(TnTree *tree);

/* After a build that succeeded: notes the JDK, so that its classes are stale under another. */
void tn_note_jdk(const TnTree *tree);
