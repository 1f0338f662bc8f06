#pragma once

/* Making a build system remake outputs, without losing any: each gets a time stamp older than its
 * sources, and has its own back if the build turns out to have no rule for it.
 *
 * A file that tunan did not see made is aged only on evidence (build/variant/provenance.h), and is
 * copied first. If the build replaces it, the copy stays in the state folder, below
 * TN_REPLACED_FOLDER. */

#include "build/tree.h"
#include "build/variant/plan.h"

/* Sets `why_stale` of every entry, for its own sake or that of what it was made from. Returns how
 * many stale ones exist. */
guint tn_judge_entries(TnLedger *ledger, const TnPlan *plan);

/* Ages the stale entries, and takes away those whose rules heed no time. The ledger is saved first,
 * so that kill -9 loses nothing. */
bool tn_age_stale(TnTree *tree, GError **error);

/* Undoes that for each file that was not remade, and forgets the unknown entries. */
void tn_undo_ageing(TnTree *tree);
