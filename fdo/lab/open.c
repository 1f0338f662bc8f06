/* Opening a lab in the best way that serves, and closing it. */
#include "fdo/lab/private.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/project.h"
#include "build/system/system.h"
#include "build/transfer.h"

void tn_lab_needs_clear(TnLabNeeds *needs)
{
    g_clear_pointer(&needs->why, g_free);
    g_clear_pointer(&needs->roots, g_array_unref);
}

bool tn_lab_break(TnLab *lab)
{
    lab->broken = true;
    return false;
}

bool tn_lab_move(TnLab *lab, TnLabWay way, GError **error, const char *why_format, ...)
{
    va_list arguments;

    va_start(arguments, why_format);
    g_autofree char *why = g_strdup_vprintf(_(why_format), arguments);
    va_end(arguments);
    tn_fail(error, "%s", why);
    if (way > lab->needs->way) {
        g_autofree char *earlier = lab->needs->why;

        lab->needs->why =
            earlier != NULL ? g_strdup_printf(_("%s, and %s"), earlier, why) : g_strdup(why);
        lab->needs->way = way;
    }
    lab->must_move = true;
    return tn_lab_break(lab);
}

bool tn_lab_is_broken(const TnLab *lab)
{
    return lab->broken || tn_interrupt_signal() != 0 || tn_lab_full_folder(lab) != NULL;
}

bool tn_lab_must_move(const TnLab *lab)
{
    return lab->must_move && tn_interrupt_signal() == 0;
}

/* LeakSanitizer, a debugger and a set-user-ID program each fail under a tracer. */
void tn_lab_doubt(TnLab *lab, const GError *failure)
{
    bool *untraced =
        lab->builds->len == 0 ? &lab->needs->untraced_builds : &lab->needs->untraced_runs;
    bool blames_tracer = g_regex_match_simple("ptrace|LeakSanitizer|not permitted|privileges",
                                              failure->message, G_REGEX_RAW, 0)
        || strstr(failure->message, g_strerror(EPERM)) != NULL;

    if (tn_lab_is_broken(lab))
        return;
    if (lab->can_trace && !*untraced && blames_tracer)
        *untraced = lab->must_move = true;
    else if (lab->way == TN_LAB_COPY && lab->mirror == NULL)
        tn_lab_move(lab, TN_LAB_IN_PLACE, NULL, "the baseline fails in a copy at another path");
}

bool tn_lab_require_own_path(TnLab *lab, const char *why, GError **error)
{
    return lab->way != TN_LAB_COPY || lab->mirror != NULL
        || tn_lab_move(lab, TN_LAB_IN_PLACE, error, "%s", why);
}

const char *tn_lab_full_folder(const TnLab *lab)
{
    const guint64 least_room = 1 << 20;

    if (tn_free_bytes(lab->state) < least_room)
        return lab->state;
    return lab->way == TN_LAB_IN_PLACE && tn_free_bytes(lab->options.folder) < least_room
        ? lab->options.folder
        : NULL;
}

TnTree *tn_lab_lock_tree(const TnLab *lab, GError **error)
{
    const TnBuildOptions options = {.folder = lab->options.folder,
                                    .command = lab->options.command,
                                    .ignore_kept = true,
                                    .lock_only = true};

    return tn_tree_open(&options, lab->events, error);
}

const char *tn_lab_show(const TnLab *lab, const char *path)
{
    return tn_path_within(lab->options.folder, path);
}

static bool choose_toolchain(TnLab *lab, GError **error)
{
    const char *folder = lab->options.folder;
    g_autoptr(TnProject) project = tn_project_load(folder, error);

    if (project == NULL)
        return false;
    lab->has_build = lab->options.command != NULL || tn_system_exists(project);
    lab->compiles_nothing = !lab->has_build;
    lab->toolchain_spec =
        g_strdup(lab->options.toolchain ?: tn_project_text(project, "build", "toolchain"));
    if (!(lab->mirror != NULL
              ? tn_toolchain_resolve_on_host(lab->options.host, lab->toolchain_spec, folder,
                                             &lab->toolchain, error)
              : tn_toolchain_resolve(lab->toolchain_spec, folder, &lab->toolchain, error)))
        return false;

    /* A command that ran `tunan build` would take the workspace for the user's folder. */
    char **inherited = lab->mirror != NULL
        ? g_new0(char *, 1)
        : g_environ_setenv(g_get_environ(), TN_HOLDER_VARIABLE, folder, true);
    lab->environment =
        g_environ_unsetenv(tn_toolchain_environ(lab->toolchain, inherited), "OLDPWD");
    return true;
}

static bool choose_way(TnLab *lab, GError **error)
{
    g_autofree char *refusal = NULL;

    /* Here there are only the sources to send, and the products that come home. */
    if (lab->options.host != NULL) {
        lab->way = TN_LAB_COPY;
        lab->can_trace = lab->needs->copies_all = true;
        lab->mirror = tn_mirror_open(lab->options.host, lab->options.folder, lab->events, error);
        return lab->mirror != NULL;
    }
    if (!tn_runner_probe(lab, &refusal, &lab->can_trace, error))
        return false;
    if (refusal != NULL && lab->needs->way == TN_LAB_NAMESPACE) {
        lab->needs->way = TN_LAB_COPY;
        lab->needs->why = g_strdup(_("this machine refuses mount namespaces"));
    }
    lab->way = lab->needs->way;
    return true;
}

/* The tree is locked while it is copied, so that no build of tunan's is half done in it. */
static bool copy_project(TnLab *lab, GError **error)
{
    g_autofree char *state = g_build_filename(lab->folder, "state", NULL);

    lab->tree = tn_lab_lock_tree(lab, error);
    if (lab->tree == NULL || !choose_way(lab, error) || !choose_toolchain(lab, error)
        || !tn_lab_take_snapshot(lab, error)
        || !tn_state_transfer((TnStatePlace){lab->state, lab->options.folder},
                              (TnStatePlace){state, lab->options.folder}, lab->options.host, error))
        return false;
    if (lab->way != TN_LAB_IN_PLACE) {
        g_clear_pointer(&lab->tree, tn_tree_close);
        return true;
    }
    tn_emit_warning(lab->events,
                    "working in the project's own folder, since %s\n"
                    "Leave it alone until this ends: an edit voids the run. It is put back "
                    "afterwards, even if tunan is killed.",
                    lab->needs->why);
    lab->undo = tn_undo_begin(lab->folder, lab->scope, lab->snapshot->folder, true, error);
    return lab->undo != NULL;
}

static void free_build(void *data)
{
    TnBuild *build = data;

    tn_build_result_free(build->result);
    g_free(build->state);
    g_free(build);
}

static void close_lab(TnLab *lab);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnLab, close_lab)

static TnLab *open_lab(const TnLabOptions *options, TnLabNeeds *needs, TnEvents *events,
                       GError **error)
{
    g_autoptr(TnLab) lab = g_new(TnLab, 1);

    *lab = (TnLab){*options,
                   needs,
                   events,
                   tn_project_state_folder(options->folder),
                   tn_lab_folder(options->folder),
                   .scope = tn_file_set_new(),
                   .repositories = tn_words_new(NULL),
                   .borrowed = tn_words_new(NULL),
                   .outside = tn_listing_new(),
                   .images = g_ptr_array_new_with_free_func((GDestroyNotify)tn_image_free),
                   .builds = g_ptr_array_new_with_free_func(free_build),
                   .workspaces = g_ptr_array_new_with_free_func((GDestroyNotify)tn_workspace_free),
                   .places = 1,
                   .width = 1};
    lab->images_folder = g_build_filename(lab->folder, "images", NULL);
    needs->roots = needs->roots ?: tn_words_new(NULL);
    if (g_strcmp0(g_getenv(TN_HOLDER_VARIABLE), options->folder) == 0) {
        tn_fail(error, "tunan was run from within its own build of %s", options->folder);
        return NULL;
    }
    lab->guard = tn_guard_begin(lab->folder, events, error);
    if (lab->guard == NULL || !copy_project(lab, error)
        || (lab->mirror != NULL && !tn_host_lab_open(lab, error)))
        return NULL;
    return g_steal_pointer(&lab);
}

/* The images go first, to make room for putting the folder back. */
static void close_lab(TnLab *lab)
{
    if (lab->mirror != NULL)
        tn_host_lab_close(lab);
    g_ptr_array_unref(lab->workspaces);
    g_ptr_array_unref(lab->builds);
    for (guint i = 0; lab->undo != NULL && i < lab->images->len; i++)
        tn_remove_tree(((TnImage *)lab->images->pdata[i])->folder, NULL);
    g_ptr_array_unref(lab->images);
    g_clear_pointer(&lab->undo, tn_undo_free);
    g_clear_pointer(&lab->guard, tn_guard_end);
    g_clear_pointer(&lab->snapshot, tn_image_free);
    g_clear_pointer(&lab->tree, tn_tree_close);
    g_clear_pointer(&lab->mirror, tn_mirror_free);
    g_clear_pointer(&lab->toolchain, tn_toolchain_free);
    g_clear_pointer(&lab->build_inputs, tn_accesses_free);
    g_clear_pointer(&lab->run_inputs, tn_accesses_free);
    tn_file_set_free(lab->scope);
    g_array_unref(lab->repositories);
    g_array_unref(lab->borrowed);
    g_hash_table_unref(lab->outside);
    g_strfreev(lab->environment);
    g_free(lab->toolchain_spec);
    g_free(lab->images_folder);
    g_free(lab->folder);
    g_free(lab->state);
    g_free(lab);
}

void *tn_lab_use(const TnLabOptions *options, TnEvents *events,
                 void *(*work)(TnLab *lab, const void *data, GError **error), const void *data,
                 GError **error)
{
    g_auto(TnLabNeeds) needs = {0};

    for (;;) {
        g_autoptr(TnLab) lab = open_lab(options, &needs, events, error);
        void *made = lab != NULL ? work(lab, data, error) : NULL;

        if (lab != NULL && made == NULL && tn_lab_full_folder(lab) != NULL)
            tn_error_hint(error, "The disk that holds %s is full: make room, and try again.",
                          tn_lab_full_folder(lab));
        if (lab == NULL || made != NULL || !tn_lab_must_move(lab))
            return made;
        tn_emit_note(events, "Starting again in another kind of workspace: %.*s.",
                     (int)strcspn((*error)->message, "\n"), (*error)->message);
        g_clear_error(error);
    }
}

const char *tn_lab_way_name(const TnLab *lab)
{
    static const char *const names[] = {"namespace", "copy", "in-place"};

    return lab->mirror != NULL ? "host" : names[lab->way];
}

const TnHost *tn_lab_host(const TnLab *lab)
{
    return lab->options.host;
}

const TnToolchain *tn_lab_toolchain(const TnLab *lab)
{
    return lab->toolchain;
}

TnVariant *tn_lab_variant(const TnLab *lab, const char *name)
{
    TnVariant *variant = tn_variant_new(name);

    variant->toolchain = g_strdup(lab->toolchain_spec);
    variant->host = g_strdup(lab->options.host != NULL ? lab->options.host->name : NULL);
    variant->build_command = g_strdup(lab->options.command);
    return variant;
}

const char *tn_lab_project(const TnLab *lab)
{
    return lab->options.folder;
}

const char *tn_lab_compiled_in(const TnLab *lab)
{
    return lab->mirror != NULL ? lab->mirror->folder : lab->options.folder;
}

char *tn_lab_sources(const TnLab *lab)
{
    return g_strconcat(lab->snapshot->folder, lab->options.folder, NULL);
}

bool tn_lab_has_build(const TnLab *lab)
{
    return lab->has_build;
}

void tn_lab_stop_compiling(TnLab *lab)
{
    lab->compiles_nothing = true;
}

unsigned tn_lab_places(const TnLab *lab)
{
    return lab->places;
}

unsigned tn_lab_width(const TnLab *lab)
{
    return lab->width;
}

double tn_lab_time_for(const TnLab *lab, unsigned builds)
{
    unsigned turns = (builds + lab->width - 1) / lab->width;

    return MAX(turns, lab->builds_elsewhere ? 0 : builds * lab->load);
}

bool tn_lab_holds(const TnLab *lab, const char *path)
{
    return tn_file_set_holds(lab->scope, path);
}
