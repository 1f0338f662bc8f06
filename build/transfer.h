#pragma once

/* The engine's state goes along when a built tree is copied to a workspace, and back. */

#include "base/host.h"

typedef struct {
    const char *state_folder;
    const char *project; /* the path at which the tree is built */
} TnStatePlace;

/* Replaces what `to` knows of its tree by what `from` knows, and with a `host` likewise for the
 * tree's mirror there. The two may share their folder. Stored outputs stay where they are. */
bool tn_state_transfer(TnStatePlace from, TnStatePlace to, const TnHost *host, GError **error);
