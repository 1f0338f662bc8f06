/* Where the key is that signs a security application. No copy of a project may take it along. */
#pragma once

#include "base/project.h"

/* The project's `key` in [tee], else the user's own. It may not exist. */
char *tn_signing_key_path(const TnProject *project);
