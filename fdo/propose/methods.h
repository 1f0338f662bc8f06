/* A method is one way to make a program faster; a candidate combines some. A set of them is a word
 * of these bits, whose order is the one in which they are added to a candidate. */
#pragma once

#include "fdo/artefact/artefact.h"
#include "fdo/propose/tuning.h"

enum {
    TN_METHOD_AUTOFDO = 1 << 0,
    TN_METHOD_PGO = 1 << 1,
    TN_METHOD_GCDA = 1 << 2,
    TN_METHOD_LTO = 1 << 3,
    TN_METHOD_TUNE = 1 << 4,
    TN_METHOD_BOLT = 1 << 5,
    TN_METHOD_COUNT = 6,

    TN_METHODS_WITH_PROFILE = TN_METHOD_AUTOFDO | TN_METHOD_PGO | TN_METHOD_GCDA,
    TN_METHODS_FROM_SAMPLES = TN_METHOD_AUTOFDO | TN_METHOD_GCDA | TN_METHOD_BOLT,
};

/* LIST is that of --try, or NULL for none. */
bool tn_methods_parse(const char *list, unsigned *methods, GError **error);

/* 0 if there is none of that name. */
unsigned tn_method_named(const char *name);

/* Such as "pgo+lto". */
char *tn_methods_name(unsigned methods);

/* Adds one method's flags and needs to CANDIDATE. A missing tool is TN_ERROR_NOT_FOUND. Only `tune`
 * looks at TUNINGS. */
bool tn_method_add(unsigned method, TnArtefacts *artefacts, const TnTunings *tunings,
                   TnCandidate *candidate, GError **error);
