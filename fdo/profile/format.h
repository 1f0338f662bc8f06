/* What a compiler wants: the format that it reads, and the flags on either side of sampling. */
#pragma once

#include "fdo/profile/dialect.h"
#include "fdo/profile/profile.h"

/* Finds out by having the compiler read small profiles. Fails if it reads none of ours. */
bool tn_profile_format_probe(const TnCompiler *compiler, TnProfileFormat *format, GError **error);

/* What that major version of GCC reads as it was released. A vendor's build may differ. */
TnProfileFormat tn_profile_format_of_gcc(int major);

/* Replaces `path` atomically; equal profiles give equal bytes. Refuses an empty profile. Warns of
 * hot functions that the compiler can't tell apart. `events` may be NULL. */
bool tn_profile_write(const TnProfile *profile, const TnProfileFormat *format, const char *path,
                      TnEvents *events, GError **error);

/* The flags to add when compiling and when linking the build that will be sampled. They leave the
 * optimisation level alone. A compiler with no path stands for a recent one of its family.
 * Free with g_strfreev(). */
char **tn_profile_sampling_flags(const TnCompiler *compiler);

/* The flags to add when compiling with the profile at the absolute `path`; they include those
 * above. Sources must be named just as they were in the sampled build. Free with g_strfreev(). */
char **tn_profile_use_flags(const TnCompiler *compiler, const char *path);
