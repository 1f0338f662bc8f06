/* What a toolchain needs of the machine, which is checked before it is downloaded. */
#pragma once

#include "base/host.h"
#include "installer/release.h"

/* Fails, naming all of the release's `needs` that `host` (NULL: this machine) lacks. */
bool tn_needs_check(const TnRelease *release, const TnHost *host, GError **error);
