/* A combination is a candidate in brief: a toolchain, some methods and some tunings. */
#pragma once

#include "fdo/artefact/artefact.h"
#include "fdo/propose/tuning.h"

/* What one toolchain, or the JVM, offers. */
typedef struct {
    char *name; /* NULL for the project's own */
    TnArtefacts *artefacts;
    TnTunings *tunings;
    unsigned unusable; /* methods that were found to lack a tool */
    TnSubject subject; /* of another toolchain: the project's, with that one's compiler */
} TnToolset;

/* ARTEFACTS must outlive what these return. The second gives a new array with one for the newest
 * GCC and the newest Clang on this machine, and for each that tunan has installed, where those can
 * build the project and are not its own. */
TnToolset *tn_toolset_new(TnArtefacts *artefacts, GError **error);
GPtrArray *tn_toolsets_find_others(TnArtefacts *artefacts);
void tn_toolset_free(TnToolset *toolset);

typedef struct {
    TnToolset *toolset;
    unsigned methods; /* see methods.h */
    guint64 tunings;  /* a bit for each of the toolset's, by its index */
} TnCombination;

#define TN_TUNING_BIT(index) ((guint64)1 << (index))

bool tn_combinations_are_equal(TnCombination one, TnCombination other);

/* Such as "clang-19+pgo+lto+unroll". */
char *tn_combination_name(TnCombination combination);

/* What it needs. */
unsigned tn_combination_permissions(TnCombination combination);

/* With the tuning at INDEX, and without any other of the same choice. */
TnCombination tn_combination_with(TnCombination combination, unsigned index);

/* With METHOD, which may be 0, for its profile. */
TnCombination tn_combination_with_profile(TnCombination combination, unsigned method);

/* The parts of such a NAME that TOOLSET has. */
TnCombination tn_combination_parse(TnToolset *toolset, const char *name);

/* A method that lacks a tool gives it an obstacle, and is marked in the toolset. HOT_UNITS are as
 * for tn_tuning_add(). */
TnCandidate *tn_combination_make(TnCombination combination, const TnWords *hot_units);
