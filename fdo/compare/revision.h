/* The project as git has it at another revision. Nothing in the repository is changed. */
#pragma once

#include "fdo/lab/lab.h"

/* Fails unless FOLDER is in a repository that has REVISION. */
bool tn_revision_check(const char *folder, const char *revision, GError **error);

/* The lab's snapshot, with its tracked files as they were then. It belongs to the lab. */
const TnImage *tn_revision_sources(TnLab *lab, const char *revision, GError **error);
