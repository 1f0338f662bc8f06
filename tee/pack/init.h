/* The first files of a security application. */
#pragma once

#include "base/error.h"

/* Returns the text of a tunan.ini for FOLDER, having put a small application there if it has no
 * sources in LANGUAGE, which is "java" or "python". KEY, a private key's path, may be NULL. */
char *tn_propose_tee(const char *folder, const char *language, const char *key, GError **error);
