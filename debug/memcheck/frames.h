/* A stack without the insides of a sanitizer's runtime. */
#pragma once

#include <glib.h>

/* Of the runtime's frames at a stop in TN_SANITIZER_HOOK, leaves only the one that was called from
 * outside. */
void tn_sanitizer_tidy_stack(GPtrArray *frames);
