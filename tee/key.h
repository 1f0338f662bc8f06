/* The key that signs packages. The `openssl` program makes and uses it. A passphrase is typed to
 * openssl, or is in $TUNAN_TEE_PASSPHRASE. */
#pragma once

#include "base/events.h"
#include "base/project.h"
#include "base/secret/signing_key.h"

#define TN_TEE_PASSPHRASE "TUNAN_TEE_PASSPHRASE"

/* Makes the user's own key if the project uses it and it is missing. Fails if another is. */
bool tn_tee_key_prepare(const TnProject *project, TnEvents *events, GError **error);

bool tn_tee_sign(const TnProject *project, const char *file, const char *signature, GError **error);

/* Sets *GENUINE to whether the project's `public-key`, else its private key, signed FILE as it is.
 * Fails only if that can't be told. It writes a file beside FILE. */
bool tn_tee_verify(const TnProject *project, const char *file, const char *signature, bool *genuine,
                   GError **error);

/* Where a stream of lines is. It begins at 0. */
typedef enum {
    TN_KEY_SCAN_OUTSIDE,
    TN_KEY_SCAN_INSIDE,
    TN_KEY_SCAN_IN_BODY, /* the last line was a full one of a key's */
} TnKeyScan;

/* TEXT with a notice in place of each PEM private key. For lines, SCAN carries a key on from one
 * to the next, and a line that lies wholly within one gives NULL. For a whole text it is NULL. */
char *tn_tee_withhold_keys(const char *text, TnKeyScan *scan);
