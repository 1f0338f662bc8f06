/* What the winner consists of, by which to tell whether a file is the winner.
 *
 * tunan-fdo/inventory.json has the winner's programs and libraries, with their marks
 * (agent/shim/marks.h):
 *
 *     {"version": 1, "compilers": {"c", "c++", "fortran", "archiver"},
 *      "files": [{"path", "link", "bolt", "units": {SOURCE: MARK}, "unprofiled": {SOURCE: true}}]}
 *
 * Compilers are named without their folders, and paths are relative to the project. "link" is
 * missing where the link adds nothing. A MARK is without its brackets and misfits. "unprofiled" has
 * the sources that went without the profile in the winner too, as after a crash of the compiler. */
#pragma once

#include "base/json.h"
#include "fdo/lab/lab.h"

#define TN_INVENTORY_FILE TN_KEPT_FOLDER "/inventory.json"

json_t *tn_inventory_take(const TnLab *lab, const TnBuild *winner, const TnVariant *variant);

/* Sets *INVENTORY to NULL if the project in FOLDER has none. */
bool tn_inventory_load(const char *folder, json_t **inventory, GError **error);

/* One file, beside the winner's that it is most like. Strings belong to the inventory. */
typedef struct {
    char *path;
    const char *counterpart; /* NULL if it is like none */
    guint units;
    GPtrArray *plain_units; /* the sources that were compiled without the recipe */
    GHashTable *misfits;    /* a set of checksums */
    bool lacks_link, lacks_bolt;
    bool has_other_marks; /* of another recipe */
} TnInspection;

/* Fails unless PATH is an ELF file or a static library. Sources that have left FOLDER don't count.
 */
TnInspection *tn_inspect(const json_t *inventory, const char *folder, const char *path,
                         GError **error);
void tn_inspection_free(TnInspection *inspection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnInspection, tn_inspection_free)

/* Whether the compiler could not use the counts of the function with that symbol, or with "*NAME"
 * found none for the source of that name. */
bool tn_inspection_has_misfit(const TnInspection *inspection, const char *name);

/* Inspects the latest build of each of the winner's files in the project, unless it is older than
 * the recipe. */
GPtrArray *tn_inspect_tree(const json_t *inventory, const char *folder);
