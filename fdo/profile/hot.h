/* Where the time went, by function. It needs symbols, but no debug information. */
#pragma once

#include "fdo/profile/evidence.h"

/* Stands for code that has no symbol. */
#define TN_UNKNOWN_FUNCTION "[unknown]"

typedef struct {
    const char *name;   /* demangled, for people; lives as long as the list or profile */
    const char *symbol; /* likewise; as the linker knows it */
    const char *binary; /* likewise; as it was given to that */
    uint64_t samples;   /* in the function, its clones and what was inlined into them */
    double share;       /* of all that it counts, from 0 to 1 */
} TnHotFunction;

typedef struct TnHotList TnHotList;

TnHotList *tn_hot_list_new(void);
void tn_hot_list_free(TnHotList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnHotList, tn_hot_list_free)

/* Counts a binary's samples under the name `binary`. */
void tn_hot_list_add(TnHotList *list, const char *binary, const TnEvidence *evidence);

/* Counts samples in a binary that can't be read. */
void tn_hot_list_add_unknown(TnHotList *list, const char *binary, uint64_t samples);

uint64_t tn_hot_list_total(const TnHotList *list);

/* Returns a new array of at most `limit` TnHotFunction, the hottest first. */
GArray *tn_hot_list_top(const TnHotList *list, size_t limit);
