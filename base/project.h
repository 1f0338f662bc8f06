#pragma once

/* tunan.ini: a project's settings. Reading checks every section, key and value against the table
 * in project_keys.c, so a getter can't fail.
 *
 * A section is `[kind]` or `[kind NAME]`; here it is named "kind" or "kind NAME". Kinds and keys
 * are in lower case, with `-` between words, however the file spells them. */

#include "base/events.h"
#include "base/ini.h"

#define TN_PROJECT_FILE "tunan.ini"

typedef struct TnProject TnProject;

/* Reads the file in `folder` (NULL: the current one). With no file, every key is unset. */
TnProject *tn_project_load(const char *folder, GError **error);
void tn_project_free(TnProject *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnProject, tn_project_free)

/* The checks of tn_project_load(), for a file that has been parsed. */
bool tn_project_check(const TnIni *ini, GError **error);

/* Warns of each value that is valid, but likely to be read otherwise than it was meant. */
void tn_project_warn(const TnProject *project, TnEvents *events);

bool tn_project_has(const TnProject *project, const char *section);

/* Absolute, with no symbolic links. */
const char *tn_project_folder(const TnProject *project);

/* NULL if it is unset or empty. */
const char *tn_project_text(const TnProject *project, const char *section, const char *key);

/* As an absolute path, where `~/` is the home folder. NULL if it is unset. */
char *tn_project_path(const TnProject *project, const char *section, const char *key);
bool tn_project_boolean(const TnProject *project, const char *section, const char *key,
                        bool fallback);
double tn_project_number(const TnProject *project, const char *section, const char *key,
                         double fallback);

/* Each value of a key that may repeat, such as `train`. Never NULL; free with g_strfreev(). */
char **tn_project_values(const TnProject *project, const char *section, const char *key);

/* The words of all its values, with a shell's quoting undone. Never NULL; free likewise. */
char **tn_project_words(const TnProject *project, const char *section, const char *key);

/* The NAMEs of the sections `[kind NAME]`, in the file's order. Never NULL; free likewise. */
char **tn_project_names(const TnProject *project, const char *kind);

/* Sets `error` to "FILE:LINE: " and the message, for a value that its user finds wrong. With a
 * NULL or unset `key`, the line is the section's. Returns false. */
bool tn_project_fail(const TnProject *project, const char *section, const char *key, GError **error,
                     const char *format, ...) G_GNUC_PRINTF(5, 6);
