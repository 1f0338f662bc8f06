/* INI files as people save them: tunan.ini, recipes and lock files. GKeyFile does
 * the parsing. A BOM, CRLF, indentation, spaces around `=`, and comment lines that
 * begin with `#` or `;` make no difference. Keys, and the first word of a section's
 * name, match in any letter case, and `_` matches `-`. Values are taken as written,
 * with no escapes. A key set twice in a section is refused, as are CR alone for a line
 * end, an invisible character where a space would be, a merge conflict, a line continued
 * by a backslash, and a file over 16 MiB. */
#pragma once

#include "base/error.h"

#define TN_INI_LIMIT (16 << 20)

typedef struct TnIni TnIni;

/* A missing file is TN_ERROR_NOT_FOUND. */
TnIni *tn_ini_load(const char *path, GError **error);

/* PATH names the text in errors. */
TnIni *tn_ini_parse(const char *path, const char *text, size_t size, GError **error);

void tn_ini_free(TnIni *ini);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnIni, tn_ini_free)

const char *tn_ini_path(const TnIni *ini);

/* Names in the order of the file, in the spelling that the getters expect: lower
 * case with `-`, and one space after a section's first word. Never NULL. */
const char *const *tn_ini_sections(const TnIni *ini);
const char *const *tn_ini_keys(const TnIni *ini, const char *section);

/* The value without the space around it, or NULL. */
const char *tn_ini_get(const TnIni *ini, const char *section, const char *key);

/* The number of the line that sets KEY or, if that is NULL, first opens SECTION. 0 for none. */
unsigned tn_ini_line(const TnIni *ini, const char *section, const char *key);

/* The values of KEY and of every KEY.ANYTHING, which is how a key repeats. */
char **tn_ini_get_all(const TnIni *ini, const char *section, const char *key);

/* These leave *VALUE alone where the key is not set. */
bool tn_ini_get_bool(const TnIni *ini, const char *section, const char *key, bool *value,
                     GError **error);
bool tn_ini_get_int(const TnIni *ini, const char *section, const char *key, int *value,
                    GError **error);
bool tn_ini_get_double(const TnIni *ini, const char *section, const char *key, double *value,
                       GError **error);
bool tn_ini_get_duration(const TnIni *ini, const char *section, const char *key, double *seconds,
                         GError **error);

/* Splits the value as a shell would, expanding nothing. Unset or empty gives no words.
 * Outside plain quotes, a curly quote or a no-break space is refused. */
char **tn_ini_get_words(const TnIni *ini, const char *section, const char *key, GError **error);

/* That refusal's words, for KEY's TEXT in a shell's quoting. NULL if it is sound. */
char *tn_ini_describe_lookalike(const char *key, const char *text);

/* Refuses a key that KNOWN lacks, and suggests the nearest. "KEY.*" in KNOWN admits
 * KEY and its repeats. */
bool tn_ini_check_keys(const TnIni *ini, const char *section, const char *const *known,
                       GError **error);

/* Fails with "PATH:LINE: MESSAGE", at a key, or at its section if KEY is NULL. */
bool tn_ini_fail(const TnIni *ini, const char *section, const char *key, GError **error,
                 const char *format, ...) G_GNUC_PRINTF(5, 6);
