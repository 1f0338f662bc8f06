#include "fdo/winner/keep.h"

#include "base/file.h"
#include "fdo/permission.h"
#include "fdo/winner/freshness.h"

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

bool tn_keep_winner(TnLab *lab, const TnBuild *winner, json_t *survey, char **moved, GError **error)
{
    g_autofree char *path = g_build_filename(tn_lab_project(lab), TN_SURVEY_FILE, NULL);
    g_autofree char *json = survey != NULL ? json_dumps(survey, JSON_INDENT(1)) : NULL;
    g_autofree char *text = g_strconcat(json, "\n", NULL);

    return tn_image_put(winner->image, path, text, error)
        && tn_lab_publish(lab, winner, moved, error);
}

/* The folder itself goes only if that leaves it empty. */
bool tn_keep_baseline(TnLab *lab, GError **error)
{
    g_autoptr(TnVariant) plain = tn_lab_variant(lab, "the project as it is");
    g_autofree char *folder = g_build_filename(tn_lab_project(lab), TN_KEPT_FOLDER, NULL);
    const TnBuild *build = tn_lab_build(lab, plain, error);
    g_autofree char *moved = NULL;

    return build != NULL && tn_image_put(build->image, folder, NULL, error)
        && tn_keep_winner(lab, build, NULL, &moved, error);
}
