/* Decides which binary in a recording is a given file. */
#include "fdo/sample/samples.h"

#include <stdlib.h>

static bool same_path(const char *left, const char *right)
{
    return g_str_equal(left, right);
}

static bool same_name(const char *left, const char *right)
{
    g_autofree char *left_name = g_path_get_basename(left);
    g_autofree char *right_name = g_path_get_basename(right);

    return g_str_equal(left_name, right_name);
}

/* Those of `binaries` whose path is `alike` to `path`, with a build id or without. */
static GPtrArray *namesakes(const GPtrArray *binaries, const char *path,
                            bool (*alike)(const char *, const char *), bool identified)
{
    GPtrArray *found = g_ptr_array_new();

    for (guint i = 0; i < binaries->len; i++) {
        TnSampledBinary *binary = binaries->pdata[i];

        if ((binary->build_id != NULL) == identified && alike(binary->path, path))
            g_ptr_array_add(found, binary);
    }
    return found;
}

static void list_binaries(const GPtrArray *binaries, GError **error)
{
    enum {
        MOST_LISTED = 5
    };

    for (guint i = 0; i < MIN(binaries->len, MOST_LISTED); i++)
        tn_error_hint(error, "it has samples of %s",
                      ((const TnSampledBinary *)binaries->pdata[i])->path);
}

static void explain_absence(const GPtrArray *binaries, const char *real_path, const char *path,
                            const char *build_id, GError **error)
{
    g_autoptr(GPtrArray) builds = namesakes(binaries, real_path, same_name, true);

    if (builds->len == 0) {
        tn_fail_as(error, TN_ERROR_NOT_FOUND, "the recording has no samples in %s", path);
        list_binaries(binaries, error);
        tn_error_hint(error,
                      "Name a binary that ran, or record a run that spends time in this one.");
        return;
    }

    const TnSampledBinary *other = builds->pdata[0];

    tn_fail(error,
            "the recording is of another build of %s\n"
            "it was made with %s, whose build id is %s\n"
            "this file's build id is %s\n"
            "Use the very binary that was recorded, or record this one.",
            path, other->path, other->build_id, build_id != NULL ? build_id : _("missing"));
}

static const TnSampledBinary *find_by_name(const GPtrArray *binaries, const char *real_path,
                                           const char *path, const char *build_id, GError **error)
{
    g_autoptr(GPtrArray) alike = namesakes(binaries, real_path, same_name, false);

    if (alike->len == 1)
        return alike->pdata[0];
    if (alike->len == 0) {
        explain_absence(binaries, real_path, path, build_id, error);
        return NULL;
    }
    tn_fail(error, "the recording has several binaries that could be %s, and no build ids", path);
    list_binaries(alike, error);
    tn_error_hint(error, "Put the file at the path that it was recorded at.");
    return NULL;
}

const TnSampledBinary *tn_samples_find(const TnSamples *samples, const char *path,
                                       const char *build_id, GError **error)
{
    /* The kernel reports the file, not the link by which a library was loaded. */
    g_autofree char *resolved = realpath(path, NULL);
    const char *real_path = resolved != NULL ? resolved : path;
    const TnSampledBinary *found = tn_samples_lookup(samples, real_path, build_id);

    if (found == NULL)
        found = tn_samples_lookup(samples, real_path, NULL);
    if (found != NULL)
        return found;

    g_autoptr(GPtrArray) binaries = tn_samples_hottest(samples);

    return find_by_name(binaries, real_path, path, build_id, error);
}

const TnSampledBinary *tn_samples_counterpart(const TnSamples *other, const TnSampledBinary *binary)
{
    const TnSampledBinary *found = tn_samples_lookup(other, binary->path, binary->build_id);

    if (found != NULL)
        return found;

    g_autoptr(GPtrArray) alike =
        namesakes(other->binaries, binary->path, same_path, binary->build_id == NULL);

    return alike->len == 1 ? alike->pdata[0] : NULL;
}
