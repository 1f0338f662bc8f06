/* Whether a candidate rounds as the baseline does, on any input.
 *
 * Where the machine has a fused multiply-add, a compiler may compute a*b+c with one rounding or
 * with two, and which it does changes with inlining and with what it does to loops. No run can show
 * that for other inputs, so this compares the machine code: at each place in the sources, as
 * reached through each chain of inlined calls, both builds must fuse, or neither. */
#pragma once

#include "fdo/subject/subject.h"

/* Whether any program or library of the build has a fused instruction. */
bool tn_build_fuses(const TnSubject *subject, const TnBuild *build, bool *fuses, GError **error);

typedef struct TnFusion TnFusion;

/* It sees only the code that has debug information. */
TnFusion *tn_fusion_read(const TnSubject *subject, const TnBuild *build, GError **error);
void tn_fusion_free(TnFusion *fusion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnFusion, tn_fusion_free)

/* A function of the candidate's that rounds in another way. Its strings are interned. */
typedef struct {
    const char *symbol;
    const char *unit; /* the source that it was compiled from, as the project has it; or NULL */
    const char *file; /* and line, of one difference */
    uint32_t line;
    bool must_fuse; /* somewhere, since the baseline does */
} TnFusionFault;

/* Returns a new array of those. */
GArray *tn_fusion_compare(const TnFusion *baseline, const TnFusion *candidate);
