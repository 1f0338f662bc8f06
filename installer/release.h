#pragma once

/* One version of a toolchain for one architecture: where it comes from, and what is in it.
 *
 * Its text form is an INI file whose keys are those of a recipe. The fetcher takes its job in
 * that form, and leaves it in the installed tree as the receipt. */

#include "base/ini.h"

#define TN_RELEASE_FORMAT "1"

/* Any member may be NULL but the name and the architecture. */
typedef struct {
    char *name;
    char *version; /* for conda, only the prefix asked for until the solver has chosen */
    char *architecture;

    /* An archive. */
    char *url; /* http, https or file */
    char *sha256;
    char *digest_source; /* in English, to follow "from": N_("the lock file") */
    char *signature_key; /* the file URL of a public key that must have signed it */
    bool keep_outside_links;

    /* Or conda packages. */
    char *channel;
    char **packages; /* names; the first gives the toolchain its version */
    char **exact;    /* URL#SHA256 of each package, dependencies included */

    /* Paths within the tree. */
    char *cc, *cxx, *fc, *java;
    char **path;
    char **libraries;

    char **needs;     /* what the machine must have: libraries, headers and programs, by name */
    char **programs;  /* patterns: the only programs to be put on PATH */
    char **variables; /* NAME=VALUE, where ${root} is the tree */
    char *smoke;      /* a shell command that must succeed */
} TnRelease;

void tn_release_free(TnRelease *release);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnRelease, tn_release_free)

TnRelease *tn_release_copy(const TnRelease *release);

/* Takes the members from the keys of `section`. */
TnRelease *tn_release_read(const TnIni *ini, const char *section, GError **error);

/* NULL if `text` is not a release in this format. */
TnRelease *tn_release_parse(const char *text);
char *tn_release_print(const TnRelease *release);

/* "NAME VERSION", for messages. */
char *tn_release_label(const TnRelease *release);

/* Whether the two are known to have different contents, by the digests that both give. */
bool tn_release_differs(const TnRelease *a, const TnRelease *b);

/* Makes `*wanted` the release that is `installed` under its name and version, keeping only where
 * it can be had. It fails if the two differ. */
bool tn_release_adopt(TnRelease **wanted, const TnRelease *installed, GError **error);

/* Replaces a member with a copy of `value`. */
void tn_release_set(char **member, const char *value);

/* `text` as 64 lower-case hexadecimal digits, or NULL if it is not a SHA-256 digest. It may be
 * a line of sha256sum's output, and may begin with "sha256:". */
char *tn_release_parse_digest(const char *text);

/* `url` without its user name, password and tokens, to be shown or stored. */
char *tn_release_public_url(const char *url);

/* The name of the file at `url`, decoded. */
char *tn_release_file_name(const char *url);

/* Its `digest_source`, in the user's language. */
const char *tn_release_digest_source(const TnRelease *release);
