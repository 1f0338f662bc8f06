/* Which files the page may see: text files in the project's folder, other than hidden ones, and
 * those that debug information has named; never a private key. Links are followed before that is
 * judged. */
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef struct TnSources TnSources;

/* FOLDER is absolute, with no links. */
TnSources *tn_sources_new(const char *folder);
void tn_sources_free(TnSources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnSources, tn_sources_free)

/* Admits each source that a DAP message names. */
void tn_sources_learn(TnSources *sources, json_t *message);

/* Admits the files in which an FDO run of this project found samples. */
void tn_sources_learn_run(TnSources *sources, gint64 run);

/* {path, text, digest, writable, encoding}, for a file of at most 32 MiB. A relative PATH starts
 * from the project. One that is missing fails like one that is not allowed. */
json_t *tn_sources_read(const TnSources *sources, const char *path, GError **error);

/* Replaces a file of the project, if it still has that DIGEST. */
bool tn_sources_write(const TnSources *sources, const char *path, const char *text,
                      const char *digest, GError **error);

/* The relative paths of the project's source files, 20,000 at most. */
json_t *tn_sources_list(const TnSources *sources);
