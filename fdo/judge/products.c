#include "fdo/judge/products.h"

#include "base/file.h"
#include "build/scan.h"
#include "build/targets/glob.h"
#include "fdo/judge/text.h"

#include <stdlib.h>
#include <string.h>

/* It starts with a NUL, so that it is compared as bytes. */
static GBytes *describe(const char *what, const char *detail)
{
    GString *text = g_string_new(NULL);

    g_string_append_printf(text, "%c%s %s", '\0', what, detail);
    return g_string_free_to_bytes(text);
}

/* A copy, since the next run rewrites the file. */
static GBytes *read_product(const char *path, GError **error)
{
    if (path == NULL)
        return describe("removed", "");

    g_autofree char *target = g_file_read_link(path, NULL);
    if (target != NULL)
        return g_bytes_new(target, strlen(target));

    g_autoptr(GMappedFile) file = tn_map_file(path, error);
    g_autoptr(GBytes) content = file != NULL ? g_mapped_file_get_bytes(file) : NULL;
    if (content == NULL || tn_is_text(content))
        return content != NULL
            ? g_bytes_new(g_bytes_get_data(content, NULL), g_bytes_get_size(content))
            : NULL;

    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, content);
    return describe("digest", digest);
}

static bool is_copy_of(const char *path, const char *original)
{
    if (original == NULL || tn_file_state(path).size != tn_file_state(original).size)
        return false;

    g_autofree char *one = tn_file_digest(path, NULL), *other = tn_file_digest(original, NULL);
    return g_strcmp0(one, other) == 0;
}

/* A command may copy a program or link it again, as libtool does on its first run. */
static bool is_the_build(const TnBuild *build, const char *path, const char *readable)
{
    TnOutputKind kind;

    if (readable == NULL || !tn_sniff_product(readable, &kind))
        return false;
    for (guint i = 0; i < build->result->outputs->len; i++) {
        const TnOutput *output = build->result->outputs->pdata[i];
        g_autofree char *original = tn_image_file(build->image, output->path);

        if (g_str_equal(output->path, path) || is_copy_of(readable, original))
            return true;
    }
    return strstr(path, "/.libs/") != NULL;
}

static bool is_ignored(const TnWorkload *workload, const char *name)
{
    g_autofree char *base = g_path_get_basename(name);

    for (char **glob = workload->options->ignore_files; glob != NULL && *glob != NULL; glob++) {
        g_autofree char *pattern = tn_product_name(workload, *glob);
        g_autofree char *below = g_build_filename(pattern, "**", "*", NULL);

        if (tn_pattern_matches(pattern, strchr(*glob, '/') != NULL ? name : base)
            || tn_pattern_matches(below, name))
            return true;
    }
    return false;
}

char *tn_product_name(const TnWorkload *workload, const char *file)
{
    const char *project = tn_lab_project(workload->lab);
    g_autofree char *path = g_canonicalize_filename(file, project);

    return g_strdup(tn_path_within(project, path));
}

static bool add_file(TnProducts *products, const TnWorkload *workload, const char *path,
                     const char *readable, GError **error)
{
    g_autofree char *name = tn_product_name(workload, path);

    if (is_ignored(workload, name))
        return true;

    GBytes *bytes = read_product(readable, error);
    if (bytes != NULL)
        g_hash_table_insert(products, g_steal_pointer(&name), bytes);
    return bytes != NULL;
}

TnProducts *tn_products_find(const TnWorkload *workload, unsigned place, const TnBuild *build,
                             const TnOutcome *outcome, GError **error)
{
    g_autoptr(TnProducts) products =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    g_autoptr(GHashTable) changes = tn_lab_changes(workload->lab, place, error);
    GHashTableIter each;
    void *path, *readable;

    if (changes == NULL)
        return NULL;
    for (g_hash_table_iter_init(&each, changes); g_hash_table_iter_next(&each, &path, &readable);)
        if (!is_the_build(build, path, readable)
            && !add_file(products, workload, path, readable, error))
            return NULL;
    g_hash_table_insert(products, g_strdup(TN_PRODUCT_OUTPUT), g_bytes_ref(outcome->output));
    g_hash_table_insert(products, g_strdup(TN_PRODUCT_ERRORS), g_bytes_ref(outcome->errors));
    return g_steal_pointer(&products);
}

/* The workspace does not show what is written through a link that leads out of it. */
static bool is_outside(const TnWorkload *workload, const char *file)
{
    g_autofree char *path = g_canonicalize_filename(file, tn_lab_project(workload->lab));
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *real = realpath(path, NULL) ?: realpath(folder, NULL);

    return !tn_lab_holds(workload->lab, path)
        || (real != NULL && !tn_lab_holds(workload->lab, real));
}

/* Lustre's times count whole seconds, and so can't show that a quick command rewrote a file. */
static TnListing *watch_outside(const TnWorkload *workload)
{
    TnListing *before = tn_listing_new();

    for (char **file = workload->options->compare; file != NULL && *file != NULL; file++) {
        if (!is_outside(workload, *file))
            continue;

        g_autofree char *here = tn_lab_fetch_outside(workload->lab, *file);
        TnFileState state = here != NULL ? tn_file_state(here) : (TnFileState){0};
        if (state.mode != 0 && state.modified.tv_nsec == 0)
            g_usleep(G_USEC_PER_SEC);
        tn_listing_put(before, *file, state);
    }
    return before;
}

/* One that the command left alone is an earlier run's, and would always match. */
static bool add_outside(TnProducts *products, const TnWorkload *workload, TnListing *before,
                        GError **error)
{
    GHashTableIter each;
    void *file, *was;

    for (g_hash_table_iter_init(&each, before); g_hash_table_iter_next(&each, &file, &was);) {
        g_autofree char *here = tn_lab_fetch_outside(workload->lab, file);
        TnFileState state = here != NULL ? tn_file_state(here) : (TnFileState){0};

        if (state.mode != 0 && !tn_file_states_match(was, &state)
            && !add_file(products, workload, file, here, error))
            return false;
    }
    return true;
}

TnProducts *tn_products_take(const TnWorkload *workload, guint index, const TnRunStyle *style,
                             const TnBuild *build, TnOutcome *outcome, GError **error)
{
    g_autoptr(TnListing) before = watch_outside(workload);
    g_autoptr(TnProducts) products = tn_workload_run(workload, index, style, outcome, error)
        ? tn_products_find(workload, 0, build, outcome, error)
        : NULL;

    return products != NULL && add_outside(products, workload, before, error)
        ? g_steal_pointer(&products)
        : NULL;
}
