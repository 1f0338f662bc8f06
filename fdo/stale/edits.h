/* Where the functions and lines of an older release are in today's sources, from the two binaries'
 * debug information alone. A function is found by its name, or if it was renamed by its lines. */
#pragma once

#include "binary/symbolize.h"
#include "fdo/stale/outline.h"

typedef struct TnEdits TnEdits;

/* OLD is the release's binary. NEW must outlive the result, which threads may share. */
TnEdits *tn_edits_new(const char *old, const TnOutline *new);
void tn_edits_free(TnEdits *edits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnEdits, tn_edits_free)

/* Visits FUNCTION with today's names, files and lines. What is gone has line 0. */
void tn_edits_visit(TnEdits *edits, const TnSourceFunction *function, TnFunctionVisitor visit,
                    void *data);

/* For a place that is known without its function. FILE is an interned name with no folder, and may
 * be changed too. */
void tn_edits_move(TnEdits *edits, const char **file, uint32_t *line);

/* Today's name for an interned one. */
const char *tn_edits_rename(TnEdits *edits, const char *name);
