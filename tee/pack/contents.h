/* What goes into a security application's package. */
#pragma once

#include "base/json.h"
#include "tee/application.h"

/* Its manifest, of the files as they are now. The signing key is refused, under any name. */
json_t *tn_package_survey(const TnTeeApplication *application, GError **error);
