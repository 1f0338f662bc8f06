#pragma once

/* A plan: a variant and a toolchain, worked out for one build. It says what the shims are to do,
 * and whether what they did before will serve. */

#include "build/variant/ledger.h"
#include "build/variant/variant.h"
#include "installer/toolchain.h"

typedef struct {
    char *identity; /* "" if nothing is added; else "FLAGS.INPUTS", two digests */
    bool reads_input;
} TnStepPlan;

typedef struct {
    TnStepPlan whole;
    TnStepPlan ordinary; /* without the flags for intermediate code */
} TnCompilePlan;

typedef struct {
    char *source; /* as the ledger has it */
    TnCompilePlan compile;
} TnUnitPlan;

typedef struct {
    TnVariant *variant;
    const TnToolchain *toolchain; /* whose compilers take the place of the project's; or NULL */
    TnCompilePlan compile[2];     /* for GCC, then Clang */
    TnStepPlan link[2];
    GArray *units;  /* of TnUnitPlan, one for each of the variant's */
    char *identity; /* of the whole; "" if it changes nothing */

    /* Set by the caller. */
    const char *const *launcher;
    char *archiver, *strip;
    const char *store; /* NULL to store nothing */
    const char *project, *seen_as;
    char *intermediates;
    char *fit; /* the text of agent/recipe/fit, or NULL */
    char goals[12];
    bool remake_all;
    bool reuse, colour, in_workspace;
    bool remote; /* the compilers are another host's */

    GHashTable *compilers; /* what is known of each, by path */
} TnPlan;

/* Reads the variant's inputs. The toolchain must outlive the plan. Its identities don't depend on
 * where the project's `folder` is. */
TnPlan *tn_plan_new(const TnVariant *variant, const char *folder, const TnToolchain *toolchain,
                    GError **error);
void tn_plan_free(TnPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnPlan, tn_plan_free)

bool tn_plan_changes_commands(const TnPlan *plan);

/* The plan file of agent/shim/protocol.h. */
GString *tn_plan_bytes(const TnPlan *plan, const char *hook);

/* Why this plan would make the entry differently, as in "the flags changed"; or NULL. It does not
 * look at what the entry was made from. */
char *tn_plan_why_stale(const TnPlan *plan, const TnEntry *entry);

/* The same for a recorded entry, but only for its compiler's or its flags' sake. */
char *tn_plan_why_different(const TnPlan *plan, const TnEntry *entry);
