#pragma once

/* Changing a store. All work on one version happens in its folder under SHELF/.staging, with a
 * claim on that folder, and takes effect by one rename. Whoever next holds the claim undoes what
 * a killed process left. */

#include "installer/claim.h"
#include "installer/store.h"

typedef struct {
    char *folder;   /* empty at first, and removed at the end; on the store's file system */
    char *root;     /* where the tree belongs */
    char *previous; /* where tn_staging_make_way() puts the tree that was there */
    TnClaim *claim;
} TnStaging;

/* Also sets the umask from the store's own permissions: whoever may read or write the store may
 * do so with all that goes into it. */
TnStaging *tn_staging_open(const char *shelf, const TnRelease *release, TnEvents *events,
                           GError **error);
void tn_staging_close(TnStaging *staging);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnStaging, tn_staging_close)

/* Moves `tree`, which holds its receipt, into place. */
bool tn_staging_commit(TnStaging *staging, const char *tree, GError **error);

/* For a tree that cannot move: clears its place, for it to be made there. Writing its receipt is
 * then the commit; without one, what was there before comes back. */
bool tn_staging_make_way(TnStaging *staging, GError **error);

/* Uninstalls the tree. */
bool tn_staging_discard(TnStaging *staging, GError **error);

/* Undoes all the work on a shelf that no live process holds. Returns how many there were. */
unsigned tn_staging_sweep(const char *shelf, bool dry_run);

/* Writes the receipt of the tree `root`, once all of that is on the disk. */
bool tn_staging_write_receipt(const char *root, const TnRelease *release, GError **error);
