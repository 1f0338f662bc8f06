/* What each sampled address is called in the source. */
#pragma once

#include "fdo/profile/overview.h"

/* One function at an address. Its strings are interned. */
typedef struct {
    const char *name;   /* for people; NULL if there is no symbol */
    const char *symbol; /* as the linker has it, with no clone's suffix; likewise */
    const char *file;   /* may be NULL */
    uint32_t line;      /* where it is, or where it calls the next */
} TnNamedPlace;

typedef struct TnNames TnNames;

/* Names every frame of the overview's stacks. */
TnNames *tn_names_new(const TnOverview *overview);
void tn_names_free(TnNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnNames, tn_names_free)

/* An array of TnNamedPlace for a frame in a binary: the compiled function, and then each call that
 * was inlined into it. The body of an OpenMP construct has the name of its routine. */
const GArray *tn_names_at(const TnNames *names, const TnRecordedFrame *frame);
