/* The forms in which a secret is written. For the files of this folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether NAME=VALUE, as a variable or an option, gives a secret. */
bool tn_is_secret(const char *name, const char *value);

typedef struct {
    const char *name;
    size_t label, start, end; /* where what marks it begins; where it begins and ends */
} TnSecretForm;

typedef void (*TnSecretFormFunc)(const char *text, const TnSecretForm *form, void *data);

/* Outside a command, `token=next()` is more likely code, and `--key is` prose. */
void tn_each_secret_form(const char *text, bool is_command, TnSecretFormFunc found, void *data);
