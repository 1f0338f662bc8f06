/* From counted addresses to a profile by source line, ready for any compiler's format.
 *
 *     profile = tn_profile_build(samples, binaries, events, &error);
 *     tn_profile_format_probe(compiler, &format, &error);           fdo/profile/format.h
 *     tn_profile_write(profile, &format, path, events, &error);
 *     flags = tn_profile_use_flags(compiler, path);
 */
#pragma once

#include "fdo/sample/samples.h"

typedef struct TnProfile TnProfile;

/* Builds one profile of the programs and shared libraries at the NULL-terminated `binaries`, on
 * every core. One that was never hit is passed over, so the result may be empty; one that was hit
 * and has no debug information is passed over with a warning, or is an error if nothing else is
 * left. Fails if the samples are of another build of one of them. `events` may be NULL. */
TnProfile *tn_profile_build(const TnSamples *samples, const char *const *binaries, TnEvents *events,
                            GError **error);

/* A control for benchmarks: one function that no program has. Building with it switches on the
 * passes that a profile does, and tells the compiler nothing. */
TnProfile *tn_profile_new_control(void);

void tn_profile_free(TnProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnProfile, tn_profile_free)

/* How many samples fell in the binaries, to compare with TnSamples.records. */
uint64_t tn_profile_samples(const TnProfile *profile);

/* How many functions have counts. With none, the profile can't be written. */
size_t tn_profile_function_count(const TnProfile *profile);

typedef struct {
    const char *name;   /* demangled, for people; lives as long as the profile */
    const char *symbol; /* likewise; as the linker knows it */
    const char *binary; /* likewise; as it was given to tn_profile_build() */
    uint64_t samples;   /* in the function, its clones and what was inlined into them */
    double share;       /* of tn_profile_samples(), from 0 to 1 */
} TnHotFunction;

/* Calls `visit` with the name of each call that was inlined into the function with that symbol. */
void tn_profile_visit_inlined(const TnProfile *profile, const char *symbol,
                              void (*visit)(const char *name, void *data), void *data);

/* Returns a new array of at most `limit` TnHotFunction, where most time went first. */
GArray *tn_profile_hottest(const TnProfile *profile, size_t limit);
