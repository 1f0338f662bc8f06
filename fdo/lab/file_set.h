/* The files that a lab keeps private: those of the project, and of any folder outside it that the
 * build writes in. A copy holds each under its whole path, below a prefix. */
#pragma once

#include "base/error.h"
#include "base/words.h"

#include <sys/stat.h>

typedef struct {
    TnWords *roots;  /* absolute, and none below another */
    TnWords *shared; /* below them, and never copied: tunan's homes, and very large files */
} TnFileSet;

TnFileSet *tn_file_set_new(void);
void tn_file_set_free(TnFileSet *scope);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnFileSet, tn_file_set_free)

void tn_file_set_add_root(TnFileSet *scope, const char *root);
bool tn_file_set_holds(const TnFileSet *scope, const char *path);

/* Whether PATH is FOLDER, or lies below it. */
bool tn_path_is_under(const char *folder, const char *path);

typedef struct {
    mode_t mode;
    off_t size;
    struct timespec modified, changed;
    ino_t inode;
} TnFileState;

/* The mode is 0 if there is no such file. */
TnFileState tn_file_state(const char *path);

/* Whether one could be a copy of the other; and whether nothing has touched the file between them.
 */
bool tn_file_states_match(const TnFileState *one, const TnFileState *other);
bool tn_file_is_untouched(const TnFileState *before, const TnFileState *after);

/* Maps paths, which have no prefix, to TnFileState. */
typedef GHashTable TnListing;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnListing, g_hash_table_unref)

TnListing *tn_listing_new(void);
void tn_listing_put(TnListing *listing, const char *path, TnFileState state);

/* The folders, links, FIFOs and readable files of the copy at PREFIX; with "", of the real folders.
 * Version control's folders are left out, and added to REPOSITORIES unless that is NULL. */
TnListing *tn_file_set_list(const TnFileSet *scope, const char *prefix, TnWords *repositories);

/* The keys of a table, sorted, so that a folder comes before what it holds. They stay the table's.
 */
GPtrArray *tn_sorted_keys(GHashTable *table);

/* By its name alone: a source, a header, a script or a build system's file. */
bool tn_is_named_as_source(const char *path);

/* A log or an editor's own file, which changes while nobody edits the project. */
bool tn_is_incidental(const char *path);
