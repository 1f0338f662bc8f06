#include "fdo/winner/keep.h"

#include "base/file.h"
#include "fdo/permission.h"
#include "fdo/winner/inventory.h"
#include "fdo/winner/launcher.h"
#include "fdo/winner/sources.h"

#include <errno.h>
#include <stdio.h>

TnVariant *tn_kept_require(const char *folder, GError **error)
{
    TnVariant *kept = NULL;

    if (tn_variant_load_kept(folder, &kept, error) && kept == NULL)
        tn_fail(error, "%s keeps no winner\nRun `tunan fdo --train CMD` there first.", folder);
    return kept;
}

bool tn_kept_load(const TnLab *lab, TnVariant **kept, GError **error)
{
    g_autofree char *sources = tn_lab_sources(lab);

    if (!tn_variant_load_kept(tn_lab_project(lab), kept, error))
        return false;
    for (guint i = 0; *kept != NULL && i < (*kept)->inputs->len; i++) {
        g_autoptr(TnVariant) before = *kept;
        const char *input = before->inputs->pdata[i];
        g_autofree char *copy =
            g_build_filename(sources, tn_path_within(tn_lab_project(lab), input), NULL);

        *kept = tn_variant_move_input(before, input, copy);
    }
    return true;
}

bool tn_kept_suits(const TnLab *lab, const TnVariant *kept)
{
    g_autoptr(TnVariant) ours = tn_lab_variant(lab, NULL);
    unsigned allowed = 0;

    tn_permissions_parse(kept->allowed, &allowed, NULL);
    return (g_strcmp0(kept->toolchain, ours->toolchain) == 0 || (allowed & TN_ALLOW_COMPILER))
        && g_strcmp0(kept->host, ours->host) == 0;
}

/* The paths, from FOLDER, of what is kept there beside the variant. */
static TnWords *list_companions(const char *folder)
{
    TnWords *paths = tn_launcher_list(folder);

    tn_words_add(paths, TN_SOURCES_FILE, TN_INVENTORY_FILE, NULL);
    return paths;
}

static bool put_file(const TnLab *lab, const TnBuild *build, const char *name, const char *text,
                     GError **error)
{
    g_autofree char *path = g_build_filename(tn_lab_project(lab), name, NULL);

    return tn_image_put(build->image, path, text, error);
}

static bool put_json(const TnLab *lab, const TnBuild *build, const char *name, const json_t *json,
                     GError **error)
{
    g_autofree char *dumped =
        json != NULL ? json_dumps(json, JSON_INDENT(1) | JSON_SORT_KEYS) : NULL;
    g_autofree char *text = g_strconcat(dumped, "\n", NULL);

    return put_file(lab, build, name, text, error);
}

static bool drop_companions(const TnLab *lab, const TnBuild *build, GError **error)
{
    g_autofree char *sources = tn_lab_sources(lab);
    g_autoptr(TnWords) names = list_companions(sources);

    for (const char *const *name = tn_words_argv(names); *name != NULL; name++)
        if (!put_file(lab, build, *name, NULL, error))
            return false;
    return true;
}

bool tn_keep_winner(TnLab *lab, const TnBuild *winner, const TnVariant *variant, json_t *survey,
                    char **moved, GError **error)
{
    g_autoptr(json_t) inventory =
        tn_variant_has_flags(variant) ? tn_inventory_take(lab, winner, variant) : NULL;
    g_autoptr(TnWords) scripts =
        tn_launcher_scripts(variant, tn_lab_project(lab), inventory, error);

    if (scripts == NULL || !drop_companions(lab, winner, error))
        return false;
    for (const char *const *script = tn_words_argv(scripts); *script != NULL; script += 2)
        if (!put_file(lab, winner, script[0], script[1], error))
            return false;
    return put_json(lab, winner, TN_SOURCES_FILE, survey, error)
        && put_json(lab, winner, TN_INVENTORY_FILE, inventory, error)
        && tn_lab_publish(lab, winner, moved, error);
}

/* The folder itself goes only if that leaves it empty. */
bool tn_keep_baseline(TnLab *lab, GError **error)
{
    g_autoptr(TnVariant) plain = tn_lab_variant(lab, N_("the project as it is"));
    const TnBuild *build = tn_lab_build(lab, plain, error);
    g_autofree char *moved = NULL;

    return build != NULL && drop_companions(lab, build, error)
        && put_file(lab, build, TN_KEPT_FOLDER, NULL, error)
        && tn_lab_publish(lab, build, &moved, error);
}

bool tn_kept_forget(const char *folder, GError **error)
{
    g_autoptr(TnWords) names = list_companions(folder);

    for (const char *const *name = tn_words_argv(names); *name != NULL; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);

        if (remove(path) != 0 && errno != ENOENT && errno != ENOTEMPTY)
            return tn_fail_errno(error, "cannot remove %s", path);
    }
    return tn_variant_remove_kept(folder, error);
}
