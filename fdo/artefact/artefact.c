#include "fdo/artefact/artefact.h"

#include "base/file.h"
#include "config.h"

enum {
    KEY_LENGTH = 24,
};

static void free_artefact(void *data)
{
    TnArtefact *artefact = data;

    if (artefact->data != NULL && artefact->free_data != NULL)
        artefact->free_data(artefact->data);
    g_clear_error(&artefact->failure);
    g_ptr_array_unref(artefact->needs);
    tn_variant_free(artefact->variant);
    g_free(artefact->folder);
    g_free(artefact->path);
    g_free(artefact);
}

static bool remove_others(const char *state, const char *spared, GError **error)
{
    g_autoptr(GPtrArray) names = tn_list_folder(state, NULL);

    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *path = g_build_filename(state, names->pdata[i], NULL);

        if (g_strcmp0(path, spared) != 0 && !g_str_has_suffix(path, ".html")
            && !g_str_has_suffix(path, ".json") && !tn_remove_tree_whole(path, error))
            return false;
    }
    return true;
}

TnArtefacts *tn_artefacts_open(const char *state, const TnSubject *subject,
                               const TnTraining *training, bool retrain, GError **error)
{
    g_autoptr(TnArtefacts) set = g_new(TnArtefacts, 1);

    *set = (TnArtefacts){subject, training,
                         g_strdup_printf("%s/%.*s", state, KEY_LENGTH, training->identity),
                         g_ptr_array_new_with_free_func(free_artefact)};
    return remove_others(state, retrain ? NULL : set->folder, error)
            && tn_make_folders(set->folder, error)
        ? g_steal_pointer(&set)
        : NULL;
}

TnArtefacts *tn_artefacts_share(const TnArtefacts *set, const TnSubject *subject)
{
    TnArtefacts *shared = g_new(TnArtefacts, 1);

    *shared = (TnArtefacts){subject, set->training, g_strdup(set->folder),
                            g_ptr_array_ref(set->all), set->samples};
    return shared;
}

void tn_artefacts_free(TnArtefacts *set)
{
    g_ptr_array_unref(set->all);
    g_free(set->folder);
    g_free(set);
}

static char *folder_for(const TnArtefacts *set, const TnArtefactRequest *request)
{
    g_autofree char *flags = request->key == NULL
        ? tn_variant_text(request->variant, tn_lab_project(set->subject->lab))
        : NULL;
    g_autoptr(GString) text = g_string_new(request->key ?: flags);

    g_string_append_printf(text, "\n%s %s %s", PACKAGE_VERSION, request->file,
                           set->subject->toolchain ?: "");
    for (guint i = 0; request->needs != NULL && i < request->needs->len; i++)
        g_string_append_printf(text, "\n%s",
                               ((const TnArtefact *)request->needs->pdata[i])->folder);

    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    return g_strdup_printf("%s/%s-%.*s", set->folder, request->kind->name, KEY_LENGTH, digest);
}

TnArtefact *tn_artefacts_want(TnArtefacts *set, const TnArtefactRequest *request)
{
    g_autofree char *folder = folder_for(set, request);

    for (guint i = 0; i < set->all->len; i++)
        if (g_str_equal(((const TnArtefact *)set->all->pdata[i])->folder, folder))
            return set->all->pdata[i];

    TnArtefact *artefact = g_new(TnArtefact, 1);
    *artefact = (TnArtefact){
        request->kind,
        set,
        request->variant != NULL ? tn_variant_copy(request->variant, request->variant->name) : NULL,
        g_ptr_array_new(),
        g_strdup(folder),
        g_build_filename(folder, request->file, NULL)};
    artefact->is_reused = g_file_test(folder, G_FILE_TEST_IS_DIR);
    for (guint i = 0; request->needs != NULL && i < request->needs->len; i++) {
        g_ptr_array_add(artefact->needs, request->needs->pdata[i]);
        artefact->is_reused &= ((const TnArtefact *)request->needs->pdata[i])->is_reused;
    }
    artefact->is_done = artefact->is_reused && request->kind->load == NULL;
    g_ptr_array_add(set->all, artefact);
    return artefact;
}

/* NOLINTNEXTLINE(misc-no-recursion): an artefact needs only earlier ones */
void tn_artefacts_plan(GPtrArray *plan, const GPtrArray *needs)
{
    for (guint i = 0; i < needs->len; i++)
        if (!g_ptr_array_find(plan, needs->pdata[i], NULL)) {
            tn_artefacts_plan(plan, ((const TnArtefact *)needs->pdata[i])->needs);
            g_ptr_array_add(plan, needs->pdata[i]);
        }
}

const TnArtefact *tn_artefacts_find_failed(const GPtrArray *needs)
{
    g_autoptr(GPtrArray) plan = g_ptr_array_new();

    tn_artefacts_plan(plan, needs);
    for (guint i = 0; i < plan->len; i++)
        if (((const TnArtefact *)plan->pdata[i])->failure != NULL)
            return plan->pdata[i];
    return NULL;
}

static bool is_pending(const TnArtefact *artefact)
{
    return !artefact->is_done && artefact->failure == NULL
        && tn_artefacts_find_failed(artefact->needs) == NULL;
}

void tn_artefacts_cost(const GPtrArray *plan, unsigned *builds, unsigned *trainings)
{
    *builds = *trainings = 0;
    for (guint i = 0; i < plan->len; i++) {
        const TnArtefact *artefact = plan->pdata[i];

        *builds += is_pending(artefact) && artefact->variant != NULL;
        *trainings += is_pending(artefact) && !artefact->is_reused ? artefact->kind->trainings : 0;
    }
}

static bool is_ready(const TnArtefact *artefact)
{
    for (guint i = 0; i < artefact->needs->len; i++)
        if (!((const TnArtefact *)artefact->needs->pdata[i])->is_done)
            return false;
    return is_pending(artefact);
}

/* It is made aside, so that one which was cut short is never found. */
static bool make_folder(TnArtefact *artefact, const TnBuild *build, GError **error)
{
    g_autofree char *aside = g_strconcat(artefact->folder, ".new", NULL);

    return tn_remove_tree(aside, error) && tn_make_folders(aside, error)
        && artefact->kind->make(artefact, build, aside, error)
        && (!tn_lab_is_broken(artefact->set->subject->lab) || tn_fail(error, "it was cut short"))
        && tn_remove_tree_whole(artefact->folder, error)
        && tn_move_file(aside, artefact->folder, error);
}

static bool finish(TnArtefact *artefact, const TnBuild *build, GError **error)
{
    const TnArtefactKind *kind = artefact->kind;
    TnLab *lab = artefact->set->subject->lab;

    artefact->is_done = artefact->failure == NULL
        && (artefact->is_reused || make_folder(artefact, build, &artefact->failure))
        && (kind->load == NULL || kind->load(artefact, build, &artefact->failure));
    if (artefact->failure == NULL || !(artefact->stops_run || tn_lab_is_broken(lab)))
        return true;
    g_propagate_error(error, g_error_copy(artefact->failure));
    return false;
}

static bool build_and_finish(const TnArtefacts *set, const GPtrArray *ready, GError **error)
{
    TnLab *lab = set->subject->lab;
    g_autofree TnBuildJob *jobs = g_new0(TnBuildJob, ready->len);

    for (guint i = 0; i < ready->len; i++)
        jobs[i].variant = ((const TnArtefact *)ready->pdata[i])->variant;

    bool goes_on = tn_lab_build_all(lab, jobs, ready->len, NULL, NULL, error);
    for (guint i = 0; i < ready->len; i++) {
        TnArtefact *artefact = ready->pdata[i];

        artefact->failure = jobs[i].failure;
        goes_on = goes_on && finish(artefact, jobs[i].build, error);
        if (jobs[i].build != NULL && artefact->kind->load == NULL)
            tn_lab_discard(lab, jobs[i].build);
    }
    return goes_on;
}

bool tn_artefacts_make(const TnArtefacts *set, const GPtrArray *plan, GError **error)
{
    for (;;) {
        g_autoptr(GPtrArray) to_build = g_ptr_array_new();

        for (guint i = 0; i < plan->len; i++) {
            TnArtefact *artefact = plan->pdata[i];

            if (is_ready(artefact) && artefact->variant != NULL)
                g_ptr_array_add(to_build, artefact);
            else if (is_ready(artefact) && !finish(artefact, set->subject->baseline, error))
                return false;
        }
        if (to_build->len == 0)
            return true;
        if (!build_and_finish(set, to_build, error))
            return false;
    }
}

char *tn_artefact_remark(const TnArtefact *artefact)
{
    return artefact->kind->remark != NULL ? artefact->kind->remark(artefact->path) : NULL;
}
