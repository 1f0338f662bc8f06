/* Which of the user's changes matter. A log that grows, or a README that is edited, does not. */
#include "fdo/lab/private.h"

static bool was_used(const TnLab *lab, const TnAccesses *accesses, const char *path)
{
    if (accesses != NULL)
        return tn_accesses_have(accesses, path, TN_ACCESS_INPUT)
            && !tn_accesses_have(accesses, path, "w") && !tn_is_incidental(path);
    return tn_image_holder(lab->snapshot, path) != NULL && !tn_is_incidental(path);
}

static bool is_built(const TnLab *lab, const char *path)
{
    const TnBuild *baseline = lab->builds->len > 0 ? lab->builds->pdata[0] : NULL;

    return baseline != NULL && g_hash_table_contains(baseline->image->files, path);
}

/* A new source counts although nothing read it, since a wildcard may take it in. */
bool tn_lab_is_input(const TnLab *lab, const char *path, bool runs)
{
    const TnFileState *original = g_hash_table_lookup(lab->snapshot->files, path);
    bool is_folder = S_ISDIR((original != NULL ? *original : tn_file_state(path)).mode);

    return !is_folder && !is_built(lab, path)
        && (tn_is_named_as_source(path) || was_used(lab, lab->build_inputs, path)
            || (runs && was_used(lab, lab->run_inputs, path)));
}

static void note_outside(TnLab *lab, const char *path)
{
    if (!tn_file_set_holds(lab->scope, path) && !tn_path_is_under(lab->state, path)
        && tn_is_named_as_source(path) && S_ISREG(tn_file_state(path).mode))
        tn_listing_put(lab->outside, path, tn_file_state(path));
}

void tn_lab_note_outside_sources(TnLab *lab)
{
    const TnBuildResult *result = ((const TnBuild *)lab->builds->pdata[0])->result;
    GHashTableIter each;
    void *path;

    if (lab->mirror != NULL)
        return;
    for (guint i = 0; i < result->outputs->len; i++)
        for (char **source = ((TnOutput *)result->outputs->pdata[i])->sources; *source != NULL;
             source++)
            note_outside(lab, *source);
    if (lab->build_inputs == NULL)
        return;
    for (g_hash_table_iter_init(&each, lab->build_inputs->paths);
         g_hash_table_iter_next(&each, &path, NULL);)
        if (tn_accesses_have(lab->build_inputs, path, "r")
            && !tn_accesses_have(lab->build_inputs, path, "w"))
            note_outside(lab, path);
}

const char *tn_lab_changed_outside(const TnLab *lab)
{
    GHashTableIter each;
    void *path, *before;

    for (g_hash_table_iter_init(&each, lab->outside);
         g_hash_table_iter_next(&each, &path, &before);) {
        TnFileState now = tn_file_state(path);

        if (!tn_file_states_match(before, &now))
            return path;
    }
    return NULL;
}

bool tn_lab_check_edits(TnLab *lab, GError **error)
{
    if (lab->way != TN_LAB_IN_PLACE)
        return true;

    TnWorkspace *workspace = lab->workspaces->pdata[0];
    g_hash_table_unref(tn_workspace_changes(workspace));

    g_autoptr(GPtrArray) paths = tn_sorted_keys(workspace->foreign);
    for (guint i = 0; i < paths->len; i++)
        if (tn_lab_is_input(lab, paths->pdata[i], true))
            return tn_fail(error,
                           "%s was changed while tunan worked in its folder, which voids the run\n"
                           "Your change stays, and the rest is put back. Run `tunan fdo` again.",
                           tn_lab_show(lab, paths->pdata[i]))
                || tn_lab_break(lab);
    return true;
}
