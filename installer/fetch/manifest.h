#pragma once

/* The record of every file of an installed tree, in .tunan/manifest.
 *
 * The first line is "tunan manifest 1". Each further line is KIND, SIZE, DETAIL and PATH, with
 * tabs between. A backslash and a newline are escaped as sha256sum does, for deploy.sh's sake, and
 * so is a tab in DETAIL. Of two lines for one path, the later holds. */

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef enum {
    TN_ENTRY_FOLDER = 'd',
    TN_ENTRY_FILE = 'f',
    TN_ENTRY_PROGRAM = 'x',
    TN_ENTRY_LINK = 'l',
} TnEntryKind;

typedef struct {
    TnEntryKind kind;
    guint64 size;
    char *detail; /* a file's SHA-256, a link's target, or nothing */
    char *path;   /* within the tree */
} TnManifestEntry;

typedef FILE TnManifest;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnManifest, fclose)

/* Opens the manifest at `path` to add to it, and begins it if it is new. */
TnManifest *tn_manifest_open(const char *path, GError **error);
void tn_manifest_add(TnManifest *manifest, const TnManifestEntry *entry);

/* Reports any failure to write what was added. */
bool tn_manifest_flush(TnManifest *manifest, GError **error);

typedef bool (*TnEntryVisitor)(const TnManifestEntry *entry, void *context, GError **error);

/* Visits the lines of the manifest at `path`, in order, until a visit fails. */
bool tn_manifest_read(const char *path, TnEntryVisitor visit, void *context, GError **error);

/* The TnManifestEntry of each path in the manifest of the tree `root`, by path. */
GHashTable *tn_manifest_load(const char *root, GError **error);

/* Adds all that is in `folder` of the tree `root` ("" for the whole) to the tree's manifest. */
bool tn_manifest_record(const char *root, const char *folder, GError **error);

/* The paths within `root` of all that is under `folder`, each folder before what it holds. It
 * follows no link, and leaves out .tunan at the top. */
GPtrArray *tn_manifest_walk(const char *root, const char *folder, GError **error);
