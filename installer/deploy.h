#pragma once

/* Installing on other hosts, which need neither tunan nor the internet: each archive is
 * downloaded, verified and unpacked here once, and its tree is sent to all that lack it. */

#include "installer/plan.h"

/* Returns a TnOrder with its outcome for each toolchain of each TnHost in `hosts`. One host's
 * failure is in its orders, and does not stop the others. */
GPtrArray *tn_deploy(const TnInstallRequest *request, const GPtrArray *hosts, TnEvents *events,
                     GError **error);
