/* Where an application runs: a folder that only the user can enter, here or on a host. When it is
 * closed, or tunan or the connection dies, what runs in it is killed and it is removed. */
#pragma once

#include "base/host.h"
#include "base/process.h"

typedef struct TnTeeSite TnTeeSite;

typedef struct {
    const TnHost *host;             /* NULL: this machine */
    const char *const *environment; /* of what is started on this machine */
    const char *const *variables;   /* NAME=VALUE, for every script */
    const char *undo;               /* a script to run last, once armed; may be NULL */
    void (*on_closed)(void *data);  /* may be NULL */
    void *data;
} TnTeeSiteOptions;

/* The options' strings must outlive the site. */
TnTeeSite *tn_tee_site_open(const TnTeeSiteOptions *options, GError **error);

/* Copies what is in the local folder FROM to the folder TO, which is relative to the scripts'. */
bool tn_tee_site_send(TnTeeSite *site, const char *from, const char *to, GError **error);

/* Completes SPAWN to run a script of `sh -e` there. ARGUMENTS may be NULL. Returns its argv. */
char **tn_tee_site_command(const TnTeeSite *site, const char *script, const char *const *arguments,
                           TnSpawn *spawn);

/* Runs one to its end. Any status but 0 is an error that holds its last lines. */
bool tn_tee_site_run(TnTeeSite *site, const char *script, const char *const *arguments,
                     GError **error);

/* From now on, closing runs the options' `undo`. */
bool tn_tee_site_arm(TnTeeSite *site, GError **error);

/* Begins to close it, and returns at once. */
void tn_tee_site_close(TnTeeSite *site);

/* NULL while it is open; then how its closing went, of which *MESSAGES gets the last lines. */
const TnExit *tn_tee_site_closed(const TnTeeSite *site, char **messages);

/* Closes it and waits, even after an interrupt. */
void tn_tee_site_free(TnTeeSite *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnTeeSite, tn_tee_site_free)

/* The end of what a script wrote, for an error: with no private key in it. */
char *tn_tee_last_words(const GString *output);
