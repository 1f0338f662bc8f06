/* The agent programs that a self-contained tarball carries ready made, for each architecture. With
 * any other installation, or for a host that cannot run them, the host compiles its own. */
#pragma once

#include "base/host.h"

/* The folder here whose programs run on `host`, which is named as `uname -m` there; or NULL. It
 * asks the host only if some are carried, and one that does not answer gets NULL. */
char *tn_agents_for_host(const TnHost *host);

/* One digest of the sources NAMES in FOLDER, by which a host's programs are known to be current. */
char *tn_agents_digest(const char *folder, const char *const *names, GError **error);
