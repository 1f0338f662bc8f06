#pragma once

/* Taking what the shims reported into the ledger and a build's result. */

#include "build/tree.h"

/* `result` is NULL for the journal of a tunan that died: the files may have changed since. Returns
 * the outputs that a command may have left half written. */
TnWords *tn_journal_apply(TnTree *tree, const char *bytes, size_t size,
                          TnBuildResult *result) G_GNUC_WARN_UNUSED_RESULT;

/* Fills in the result's outputs from the entries that the last judgement found current. */
void tn_build_result_list_outputs(TnBuildResult *result, const TnLedger *ledger);
