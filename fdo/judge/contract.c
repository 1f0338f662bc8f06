#include "fdo/judge/contract.h"

#include "base/file.h"
#include "binary/interface.h"
#include "fdo/permission.h"

enum {
    LARGEST_GROWTH = 3,
    SIZE_ALLOWANCE = 256 << 10,
};

/* The first member of WANTED that OFFERED lacks, or NULL. */
static const char *find_missing(GHashTable *wanted, GHashTable *offered)
{
    g_autoptr(GPtrArray) names = tn_sorted_keys(wanted);

    for (guint i = 0; i < names->len; i++)
        if (!g_hash_table_contains(offered, names->pdata[i]))
            return names->pdata[i];
    return NULL;
}

static bool check_interface(const char *name, const TnInterface *before, const TnInterface *after,
                            unsigned permissions, GError **error)
{
    const char *export = find_missing(before->exports, after->exports);
    const char *need = find_missing(after->needs, before->needs);
    const char *protection = find_missing(before->protections, after->protections);

    if (export != NULL)
        return tn_fail(error, "%s no longer exports %s", name, export);
    if (need != NULL && !(permissions & TN_ALLOWS_LIBRARIES))
        return tn_fail(error, "%s now needs %s", name, need);
    if (protection != NULL)
        return tn_fail(error, "%s has lost %s", name, _(protection));
    if (g_strcmp0(before->soname, after->soname) != 0)
        return tn_fail(error, "%s has another soname", name);
    if (before->is_stripped && !after->is_stripped)
        return tn_fail(error, "%s is no longer stripped", name);
    if (after->stripped_size <= LARGEST_GROWTH * before->stripped_size + SIZE_ALLOWANCE
        || (permissions & TN_ALLOW_BINDING))
        return true;

    g_autofree char *was = g_format_size_full(before->stripped_size, G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *is = g_format_size_full(after->stripped_size, G_FORMAT_SIZE_IEC_UNITS);
    return tn_fail(error, "%s has grown from %s to %s, stripped", name, was, is);
}

static bool check_file(const char *name, TnOutputKind kind, const char *before, const char *after,
                       unsigned permissions, GError **error)
{
    if (after == NULL)
        return tn_fail(error, "%s was not made", name);
    if (kind == TN_OUTPUT_OBJECT || kind == TN_OUTPUT_ARCHIVE)
        return !tn_holds_intermediate_code(after) || tn_holds_intermediate_code(before)
            || tn_fail(error, "%s holds intermediate code, which other compilers can't link", name);

    g_autoptr(TnInterface) old = tn_interface_read(before);
    g_autoptr(TnInterface) new = old != NULL ? tn_interface_read(after) : NULL;
    return old == NULL
        || (new != NULL ? check_interface(name, old, new, permissions, error)
                        : tn_fail(error, "%s is damaged", name));
}

bool tn_contract_check(const TnLab *lab, const TnBuild *baseline, const TnBuild *candidate,
                       unsigned permissions, GError **error)
{
    for (guint i = 0; i < baseline->result->outputs->len; i++) {
        const TnOutput *output = baseline->result->outputs->pdata[i];
        g_autofree char *before = tn_image_file(baseline->image, output->path);
        g_autofree char *after = tn_image_file(candidate->image, output->path);
        const char *name = tn_path_within(tn_lab_project(lab), output->path);

        if (before != NULL && !check_file(name, output->kind, before, after, permissions, error))
            return false;
    }
    return true;
}
