/* The one place that knows what a secret is, and takes it out of what is stored or shown.
 *
 * A secret is a password or token in a URL, or the value of a variable, option or HTTP header whose
 * name marks it. Any text has those found by their form. Those in the environment and in commands
 * are also learnt, and then found wherever they turn up, such as in a program's output. */
#pragma once

#include "base/json.h"

#include <stdbool.h>

#define TN_REDACTED "***"

typedef struct TnSecrets TnSecrets;

TnSecrets *tn_secrets_new(void);
void tn_secrets_free(TnSecrets *secrets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnSecrets, tn_secrets_free)

/* This process's, which start as those of its environment. */
TnSecrets *tn_secrets(void);

/* From a shell command line, or from the words that a program is given. */
void tn_secrets_learn_line(TnSecrets *secrets, const char *line);
void tn_secrets_learn_words(TnSecrets *secrets, const char *const *words);

/* From tunan's own, where an option's value may be a shell command line. */
void tn_secrets_learn_own_words(TnSecrets *secrets, const char *const *words);

typedef struct {
    size_t start, end;
    const char *variable; /* of a learnt one: the environment variable that could hold it */
} TnSecretSpan;

typedef enum {
    TN_SECRETS_LEARNT = 1,
    TN_SECRETS_FORMS = 2,
    TN_SECRETS_ALL = 3,
} TnSecretKinds;

/* An array of TnSecretSpan, in order, of which none overlap. */
GArray *tn_secrets_find(const TnSecrets *secrets, const char *text, TnSecretKinds kinds);

/* Copies with TN_REDACTED in the place of each. NULL gives NULL. */
char *tn_secrets_redact(const TnSecrets *secrets, const char *text, TnSecretKinds kinds);
json_t *tn_secrets_redact_json(const TnSecrets *secrets, json_t *value);
char **tn_secrets_redact_words(const TnSecrets *secrets, const char *const *words);

/* Likewise for words as tn_shell_join() quotes them. */
char *tn_secrets_redact_line(const TnSecrets *secrets, const char *text);

/* Overwrites each with as many asterisks, in bytes that may hold NULs. Returns whether it did. */
bool tn_secrets_blot(const TnSecrets *secrets, char *bytes, size_t size);

/* With this process's secrets, of all kinds. */
char *tn_redact(const char *text);
bool tn_holds_secret(const char *bytes, size_t size);
