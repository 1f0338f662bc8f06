/* All that the optimiser does differently for GCC and for Clang. Each is in one file of this
 * folder. The formats of their sample profiles are in fdo/profile, and their tuning flags in
 * recipes/tuning. */
#pragma once

#include "fdo/lab/lab.h"

/* The raw counts of one training, in the lab's exchange. */
typedef struct {
    TnLab *lab;
    const TnCompiler *compiler;
    const TnBuild *instrumented;
    const char *exchange; /* the folder's name */
    const char *earlier;  /* a profile to add them to, or NULL */
} TnRawCounts;

/* How much of a function's optimisation is given up, so that it rounds as the baseline's does. */
typedef enum {
    TN_HOLD_NONE,
    TN_HOLD_CONTRACTION, /* it fuses nothing */
    TN_HOLD_LOOPS,       /* its loops are not vectorised, unrolled or copied */
    TN_HOLD_INLINING,    /* link-time optimisation inlines nothing into its unit, only out of it */
    TN_HOLD_LTO,         /* its unit is left out of link-time optimisation */
    TN_HOLD_UNIT,        /* its unit is compiled as the baseline's is */
} TnHold;

typedef struct {
    TnFamilies flags;

    /* Sample profiles. With PLAIN, the sampled build lacked tn_profile_sampling_flags(). */
    const char *sample_profile; /* its file's name */
    bool samples_plain_builds;  /* -g is all that those flags add */
    void (*use_samples)(TnVariant *variant, const TnCompiler *compiler, const char *path,
                        bool plain);
    bool fits_samples; /* to its flow graphs (fdo/gcda) */

    /* Exact counts. A missing tool is TN_ERROR_NOT_FOUND. */
    const char *counts_profile; /* the name of the file or folder that the compiler reads */
    const char *dump_function;  /* of its run-time library: writes the counts now */
    const char *runtime_flag;   /* links that library despite -nostdlib; or NULL */
    const char *context_option; /* counts again after inlining, so each copy apart; or NULL */
    bool (*check_counting)(const TnCompiler *compiler, TnLab *lab, GError **error);
    /* Keeps the project's path out of the counts, so that they fit any checkout. */
    void (*name_counts)(TnVariant *variant, const TnCompiler *compiler, const char *project);
    /* Makes the profile at PATH. Returns the sum of each instrumented function's counts,
     * for tn_totals_find(). */
    GHashTable *(*collect_counts)(const TnRawCounts *raw, const char *path, GError **error);
    /* What goes with -fprofile-use. */
    void (*use_counts)(TnVariant *variant, const TnCompiler *compiler);

    bool (*add_lto)(TnVariant *variant, const TnCompiler *compiler, guint objects, GError **error);
    /* One flag of recipes/tuning: its words for a compile; and what a link with LTO needs of it, or
     * NULL. FOR_ALL says that every unit has it. */
    TnWords *(*spell_tuning)(const char *flag);
    char *(*tuning_for_link)(const char *flag, bool for_all);
    const char *bolt_flag; /* leaves code that BOLT can move; or NULL */

    const char *const *remark_flags; /* have it say what it did not vectorise or inline, and why */

    const char *const *inlining_hold; /* for a unit's intermediate code; or NULL */

    /* The flags that put such a hold on the functions with those symbols, joined by commas. It is
     * NULL where the compiler holds only whole units. */
    void (*hold_functions)(TnWords *flags, const TnCompiler *compiler, TnHold hold,
                           const char *symbols);
} TnFamily;

extern const TnFamily tn_family_gcc, tn_family_clang;

const TnFamily *tn_family_of(const TnCompiler *compiler);

/* Adds FLAG to the compiles and links of the compiler's family; the second if it knows the flag. */
void tn_add_flag(TnVariant *variant, const TnCompiler *compiler, const char *flag);
void tn_add_flag_if_known(TnVariant *variant, const TnCompiler *compiler, const char *flag);

bool tn_variant_has_lto(const TnVariant *variant);

/* For the families' own files. */
bool tn_check_instrumented_link(const TnCompiler *compiler, GError **error);
bool tn_fail_lto(const TnCompiler *compiler, const char *flag, GError **error);
GHashTable *tn_totals_new(void);
void tn_totals_add(GHashTable *totals, const char *symbol, guint64 count);
/* Whether the function with that symbol was instrumented. */
bool tn_totals_find(GHashTable *totals, const char *symbol, guint64 *count);
