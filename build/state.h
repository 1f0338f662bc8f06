/* Where a project's state is kept. */
#pragma once

#include "base/error.h"

/* A name for the state of the project in `folder`, fit for any file system and any shell. */
char *tn_project_key(const char *folder);

/* The folder, outside the project in `folder`, that holds its state. It may not exist yet. */
char *tn_project_state_folder(const char *folder);

/* Makes that, for its owner alone: it holds logs, reports and copies of the project. */
bool tn_make_state_folder(const char *state_folder, GError **error);

/* Below it: the copies of the files that tunan replaced with no record of them, by day and time. */
#define TN_REPLACED_FOLDER "replaced"

/* Also below it: the optimiser's workspaces, which it holds NAME.lock for. */
#define TN_LAB_FOLDER "lab"

/* The path of the folder for the files that are replaced now. */
char *tn_replaced_folder(const char *state_folder);
