/* What one run of a command produced: its two streams, and the files that it left. */
#pragma once

#include "fdo/subject/workload.h"

/* The names of the streams. A file's is its path, from the project's folder if it lies there. */
#define TN_PRODUCT_OUTPUT "/dev/stdout"
#define TN_PRODUCT_ERRORS "/dev/stderr"

/* Maps each name to GBytes. For a file that is no text, those are a digest. */
typedef GHashTable TnProducts;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnProducts, g_hash_table_unref)

/* Runs the command at INDEX, in a workspace that holds BUILD. The files are all that commands have
 * changed since it was activated, but for the build's own; and those of --compare outside it. */
TnProducts *tn_products_take(const TnWorkload *workload, guint index, const TnRunStyle *style,
                             const TnBuild *build, TnOutcome *outcome, GError **error);

/* The same for a command that has run in the lab's workspace at PLACE, without the files outside.
 */
TnProducts *tn_products_find(const TnWorkload *workload, unsigned place, const TnBuild *build,
                             const TnOutcome *outcome, GError **error);

/* The name of the file that --compare calls FILE. */
char *tn_product_name(const TnWorkload *workload, const char *file);
