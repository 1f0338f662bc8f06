/* The inside of a TnProfile, for the writers. */
#pragma once

#include "fdo/profile/body.h"
#include "fdo/profile/profile.h"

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
