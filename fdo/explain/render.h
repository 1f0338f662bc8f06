/* An explanation's form for a terminal. The viewer of profiles draws the others. */
#pragma once

#include "base/json.h"

/* Adds nothing for NULL. The two names are those of the builds. */
void tn_explanation_append_text(GString *text, const json_t *explanation, const char *before,
                                const char *after);
