/* Answers from many ranks folded to one entry for each distinct text. */
#pragma once

#include "base/ranks.h"

typedef struct {
    char *text;
    TnRanks *ranks;
} TnAnswer;

typedef struct {
    GPtrArray *answers; /* of TnAnswer, in the order first seen */
    GHashTable *by_text;
} TnFold;

TnFold *tn_fold_new(void);
void tn_fold_free(TnFold *fold);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnFold, tn_fold_free)

void tn_fold_add(TnFold *fold, int rank, const char *text);
void tn_fold_add_all(TnFold *fold, const TnRanks *ranks, const char *text);

/* Orders the answers by their lowest rank, whatever order they came in. */
void tn_fold_sort(TnFold *fold);

/* Appends "[0-2] text" for each answer but an empty one. The further lines of an answer are
 * indented to match. */
void tn_fold_format(TnFold *fold, GString *text);
