/* A copy at another path serves only if nothing depends on the project's own. Its products could
 * not be put in the user's folder, and its commands might reach into that. */
#include "fdo/lab/private.h"

#include "base/file.h"
#include "build/scan.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    LARGEST_SEARCHED = 16 << 20,
    LEVELS_ABOVE = 4,
};

static bool move_in_place(TnLab *lab, GError **error, const char *subject)
{
    return tn_lab_move(lab, TN_LAB_IN_PLACE, error, "%s depends on the folder's path", subject);
}

/* Links in the folders above the copy let `../data` mean what it did. */
bool tn_relocation_surround(const TnLab *lab, const TnWorkspace *workspace, GError **error)
{
    g_autofree char *project = tn_workspace_project(lab, workspace);
    g_autofree char *folder = g_strdup(lab->options.folder);
    char *slash;

    if (!tn_make_folders(project, error))
        return false;
    for (int level = 0; level < LEVELS_ABOVE && (slash = strrchr(folder, '/')) != NULL; level++) {
        *slash = '\0';

        g_autoptr(GPtrArray) names = tn_list_folder(*folder != '\0' ? folder : "/", NULL);
        for (guint i = 0; names != NULL && i < names->len; i++) {
            g_autofree char *real = g_strconcat(folder, "/", names->pdata[i], NULL);
            g_autofree char *here = g_strconcat(workspace->prefix, real, NULL);

            if (symlink(real, here) != 0 && errno != EEXIST)
                return tn_fail_errno(error, "cannot create %s", here);
        }

        g_autofree char *copy = g_strconcat(workspace->prefix, folder, NULL);
        utimensat(AT_FDCWD, copy, (struct timespec[]){{0}, {0}}, 0);
    }
    return true;
}

/* What a command makes beside the project would be lost with the copy. */
bool tn_relocation_check_surroundings(TnLab *lab, const TnWorkspace *workspace, GError **error)
{
    g_autofree char *folder = tn_workspace_project(lab, workspace);

    for (int level = 0; lab->way == TN_LAB_COPY && lab->mirror == NULL && level < LEVELS_ABOVE
         && strlen(folder) > strlen(workspace->prefix);
         level++) {
        *strrchr(folder, '/') = '\0';
        if (tn_file_state(folder).modified.tv_sec != 0)
            return tn_lab_move(lab, TN_LAB_IN_PLACE, error, "a command writes beside the folder");
    }
    return true;
}

static bool file_mentions(const char *path, const char *text)
{
    TnFileState state = tn_file_state(path);
    g_autofree char *target = S_ISLNK(state.mode) ? g_file_read_link(path, NULL) : NULL;
    g_autoptr(GMappedFile) file =
        S_ISREG(state.mode) && state.size > 0 ? g_mapped_file_new(path, false, NULL) : NULL;

    return (target != NULL && strstr(target, text) != NULL)
        || (file != NULL
            && memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), text,
                      strlen(text))
                != NULL);
}

static bool any_names(const char *const *texts, const char *folder)
{
    for (; *texts != NULL; texts++) {
        g_autofree char *changed = tn_replace_path(*texts, folder, "");

        if (!g_str_equal(changed, *texts) && !g_str_has_prefix(*texts, "PWD=")
            && !g_str_has_prefix(*texts, "TUNAN_"))
            return true;
    }
    return false;
}

/* A tracer stops a command that reaches for the user's folder. With none, the text must tell. */
static bool may_lead_back(const TnLab *lab, const char *path, const TnFileState *state)
{
    bool is_traced = lab->can_trace && !lab->needs->untraced_builds && !lab->needs->untraced_runs;
    g_autofree char *copy = tn_image_file(lab->snapshot, path);
    TnOutputKind kind;

    if (copy == NULL || !(S_ISLNK(state->mode) || (!is_traced && S_ISREG(state->mode))))
        return false;
    return state->size <= LARGEST_SEARCHED && !tn_is_incidental(path)
        && !g_str_has_suffix(path, "/compile_commands.json")
        && file_mentions(copy, lab->options.folder)
        && (S_ISLNK(state->mode) || !tn_sniff_product(copy, &kind));
}

bool tn_relocation_check_snapshot(TnLab *lab, GError **error)
{
    const char *folder = lab->options.folder;
    GHashTableIter each;
    void *path, *state;

    if (lab->scope->roots->len > 1 || !g_str_equal(tn_words_argv(lab->scope->roots)[0], folder))
        return tn_lab_move(lab, TN_LAB_IN_PLACE, error, "the build writes outside the folder");
    if (any_names(lab->options.lines, folder))
        return move_in_place(lab, error, _("a command"));
    if (any_names(TN_STRV(lab->environment), folder))
        return move_in_place(lab, error, _("the environment"));
    for (g_hash_table_iter_init(&each, lab->snapshot->files);
         g_hash_table_iter_next(&each, &path, &state);)
        if (may_lead_back(lab, path, state))
            return move_in_place(lab, error, tn_lab_show(lab, path));
    return true;
}

/* The shim's own flag, which maps the copy's path to the project's, is no sign. */
static bool command_names(const char *command, const char *view)
{
    g_autofree char *own = g_strconcat("-fdebug-prefix-map=", view, NULL);
    const char *found = strstr(command, view);
    const char *map = strstr(command, own);

    return found != NULL && (map == NULL || found < map);
}

bool tn_relocation_check_baseline(TnLab *lab, const TnBuild *baseline, GError **error)
{
    const TnWorkspace *workspace = lab->workspaces->pdata[0];
    g_autofree char *view = tn_lab_view(lab, workspace);
    g_autoptr(GPtrArray) paths = tn_sorted_keys(baseline->image->files);

    for (guint i = 0; i < baseline->result->steps->len; i++) {
        const TnBuildStep *step = baseline->result->steps->pdata[i];

        if (command_names(step->command, view))
            return move_in_place(lab, error, tn_lab_show(lab, step->output));
    }
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *copy = tn_image_file(baseline->image, paths->pdata[i]);

        if (copy != NULL && file_mentions(copy, workspace->prefix))
            return move_in_place(lab, error, tn_lab_show(lab, paths->pdata[i]));
    }
    return true;
}
