/* A workspace is a place where commands run: a copy of the scope, or as a last resort the real
 * folders. It is made to hold one image after another, by changing only the files that differ. */
#pragma once

#include "fdo/lab/image.h"
#include "fdo/lab/undo.h"

typedef struct {
    const TnFileSet *scope;
    char *prefix;         /* "" in place */
    const TnImage *image; /* the last that it was given */
    GHashTable *held;     /* what was put at each path */

    /* In place, where the user may be at work too. */
    TnUndo *undo;
    GHashTable
        *foreign; /* a set of the paths that somebody else has changed; they are left alone */
} TnWorkspace;

/* An empty one. SCOPE must outlive it. */
TnWorkspace *tn_workspace_new(const TnFileSet *scope, const char *prefix);

/* The real folders, of which SNAPSHOT has just been taken. UNDO must outlive it. */
TnWorkspace *tn_workspace_new_in_place(const TnFileSet *scope, const TnImage *snapshot,
                                       TnUndo *undo);

void tn_workspace_free(TnWorkspace *workspace);

/* Makes it hold IMAGE and nothing else. Unless it is FOR_BUILD, objects are links to the image's,
 * since a run does not write them and they may be the bulk of a build. */
bool tn_workspace_activate(TnWorkspace *workspace, const TnImage *image, bool for_build,
                           GError **error);

/* What commands have made, changed or removed since then. */
TnListing *tn_workspace_changes(TnWorkspace *workspace);

/* An image of it as it is, with its copies below IMAGES. */
TnImage *tn_workspace_capture(TnWorkspace *workspace, const char *images, GError **error);
