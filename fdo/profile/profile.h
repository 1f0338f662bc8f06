/* From counted addresses to a profile by source line, ready for any compiler's format.
 *
 *     profile = tn_profile_build(samples, binaries, events, &error);
 *     tn_profile_format_probe(compiler, &format, &error);           fdo/profile/format.h
 *     tn_profile_write(profile, &format, path, events, &error);
 *     flags = tn_profile_use_flags(compiler, path);
 */
#pragma once

#include "fdo/profile/body.h"
#include "fdo/profile/hot.h"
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

/* Calls `visit` with the name of each call that was inlined into the function with that symbol. */
void tn_profile_visit_inlined(const TnProfile *profile, const char *symbol,
                              void (*visit)(const char *name, void *data), void *data);

/* Returns a new array of at most `limit` TnHotFunction, where most time went first. */
GArray *tn_profile_hottest(const TnProfile *profile, size_t limit);

/* The rest is for the writers of the formats. */

/* One function of the source, with all its clones in all the binaries. */
typedef struct {
    TnBody *body;
    uint64_t entries;
    /* Where it is declared, which tells apart two functions of one name. Interned. */
    const char *file;
    uint32_t line;
} TnFunctionProfile;

/* Adds a compiled copy of a function. Threads may call it at once. */
void tn_profile_add(TnProfile *profile, const TnFunctionProfile *function);

/* Gives the interned name by which a compiler will look a function up. */
typedef const char *(*TnNameRule)(const char *name);

/* Returns a new array of the profile's own TnFunctionProfile, ordered by name, in which no two
 * have one name under `rule`. Of several, one that has nearly all their weight stays; otherwise
 * none does, since no profile is better than another function's. */
GPtrArray *tn_profile_select(const TnProfile *profile, TnNameRule rule, TnEvents *events);

/* Where `rule` gives a routine and its OpenMP bodies one name, the compiler reads one profile for
 * them all, and counts lines from the start of each. Returns a new profile that has their sum, in
 * which whatever is hot stays hot; or NULL if there is nothing to join. */
TnProfile *tn_profile_join_openmp(const TnProfile *profile, TnNameRule rule);

/* Maps the number that follows TN_UNIQUE_SUFFIX in a name to the path of its unit. */
GHashTable *tn_profile_units(const TnProfile *profile);
