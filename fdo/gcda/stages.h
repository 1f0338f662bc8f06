/* The flags of the two builds that take samples through GCC's -fprofile-use (gcda.h). `compiler` is
 * the project's GCC, of version 7 or newer, and the paths are absolute. */
#pragma once

#include "build/variant/variant.h"
#include "installer/compiler.h"

/* For a build that is never run, and leaves the flow graphs. */
void tn_gcda_add_notes_flags(TnVariant *variant, const char *project, const TnCompiler *compiler,
                             const char *counts);

/* Makes GCC read `counts` in a variant that is otherwise the same, with or without LTO. */
void tn_gcda_add_use_flags(TnVariant *variant, const char *project, const TnCompiler *compiler,
                           const char *counts);

/* Whether it has -fprofile-prefix-path. */
bool tn_gcc_strips_folder(const TnCompiler *compiler);

/* The flag that silences its warning of a missing profile, or NULL if it has none. */
const char *tn_gcc_missing_profile_flag(const TnCompiler *compiler);
