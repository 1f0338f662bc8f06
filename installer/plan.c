#include "installer/plan.h"

#include "installer/recipe.h"
#include "installer/version.h"

#include <string.h>

typedef struct {
    const TnInstallRequest *request;
    const char *architecture;
    const GPtrArray *installed;
    TnEvents *events;
    char *from_folder; /* the request's `from`, as one or the other */
    const char *from_file;
    const char *pin; /* the one being planned, if any */
    GPtrArray *orders;
} Planner;

TnOrder *tn_order_new(TnRelease *release)
{
    TnOrder *order = g_new0(TnOrder, 1);

    order->release = release;
    return order;
}

void tn_order_free(TnOrder *order)
{
    g_clear_pointer(&order->release, tn_release_free);
    g_free(order->pin);
    g_free(order->shelf);
    g_free(order->status);
    g_free(order->path);
    json_decref(order->problems);
    g_clear_error(&order->error);
    g_free(order);
}

static const TnRecipeBuild *build_of_file(const TnRecipe *recipe, const TnInstallRequest *request)
{
    g_autofree char *given = tn_release_file_name(request->from);

    for (guint i = 0; recipe != NULL && i < recipe->builds->len; i++) {
        const TnRecipeBuild *build = recipe->builds->pdata[i];
        g_autofree char *name = tn_release_file_name(build->location);

        if (g_str_equal(name, given)
            || (build->sha256 && !g_strcmp0(build->sha256, request->sha256)))
            return build;
    }
    return NULL;
}

/* The first group of `pattern` in the name of the file at `url`. */
static char *part_of_name(const char *url, const char *pattern)
{
    g_autofree char *name = tn_release_file_name(url);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *part =
        g_regex_match(regex, name, 0, &match) ? g_match_info_fetch(match, 1) : NULL;

    return part != NULL && tn_version_is_word(part) ? g_steal_pointer(&part) : NULL;
}

static char *name_of_file(const TnInstallRequest *request, GError **error)
{
    g_auto(GStrv) names = tn_recipe_names();

    for (char **name = names; *name != NULL; name++) {
        g_autoptr(TnRecipe) recipe = tn_recipe_load(*name, NULL);

        if (build_of_file(recipe, request) != NULL)
            return g_strdup(*name);
    }

    char *name = part_of_name(request->from, "^(.+?)([-_]v?[0-9]|\\.(tar|t[gxb]z|zip))");
    if (name == NULL)
        tn_fail_as(error, TN_ERROR_USAGE, "say what it is: tunan install NAME@VERSION --from ...");
    return name;
}

static TnRelease *begin_release(const Planner *planner, const TnRecipe *recipe, const char *name,
                                const char *version)
{
    TnRelease *release = recipe != NULL ? tn_release_copy(recipe->common) : g_new0(TnRelease, 1);

    tn_release_set(&release->name, name);
    release->version = g_strdup(version);
    release->architecture = g_strdup(planner->architecture);
    release->keep_outside_links |= planner->request->keep_outside_links;
    return release;
}

static void set_digest(TnRelease *release, const char *sha256, const char *source)
{
    if (sha256 == NULL)
        return;
    tn_release_set(&release->sha256, sha256);
    tn_release_set(&release->digest_source, source);
}

static TnRelease *plan_file(const Planner *planner, const TnRecipe *recipe, const char *name,
                            const char *prefix, GError **error)
{
    const TnRecipe *archives = recipe != NULL && recipe->builds->len > 0 ? recipe : NULL;
    const TnRecipeBuild *build = build_of_file(archives, planner->request);
    g_autofree char *stated =
        part_of_name(planner->from_file, "(?:^|[-_v])([0-9]+(?:[.u][0-9]+)+)");

    if (build != NULL && !tn_version_matches(build->version, prefix)) {
        tn_fail(error, "that file is %s %s, not %s", name, build->version, prefix);
        return NULL;
    }
    if (stated != NULL && tn_version_matches(stated, prefix))
        prefix = stated;
    /* A renamed file can only be known by the recipe's digest. */
    if (build == NULL && archives != NULL && planner->request->sha256 == NULL) {
        build = tn_recipe_choose(archives, prefix, planner->architecture);
        build = build != NULL && build->sha256 != NULL ? build : NULL;
    }

    TnRelease *release = begin_release(planner, archives, name, build ? build->version : prefix ?: "local");
    release->url = g_strdup(planner->from_file);
    set_digest(release, build != NULL ? build->sha256 : NULL, N_("the recipe"));
    return release;
}

static bool fail_no_build(const Planner *planner, const TnRecipe *recipe, const char *prefix,
                          GError **error)
{
    g_autofree char *spec = g_strjoin(" ", recipe->common->name, prefix, NULL);
    g_autofree char *builds = tn_recipe_describe_builds(recipe);

    if (tn_recipe_choose(recipe, prefix, NULL) == NULL)
        return tn_fail(error, "%s has no version %s\nIt has %s.", recipe->common->name, prefix,
                       builds);
    return tn_fail_as(error, TN_ERROR_NOT_FOUND, "%s has no build for %s\nIt has %s.", spec,
                      planner->architecture, builds);
}

static TnRelease *plan_archive(const Planner *planner, const TnRecipe *recipe, const char *prefix,
                               GError **error)
{
    const char *name = recipe->common->name;
    const TnRecipeBuild *build = tn_recipe_choose(recipe, prefix, planner->architecture);
    const TnRecipeBuild *anywhere = tn_recipe_choose(recipe, prefix, NULL);

    if (build == NULL) {
        fail_no_build(planner, recipe, prefix, error);
        return NULL;
    }
    if (!g_str_equal(build->version, anywhere->version))
        tn_emit_note(planner->events, "%s %s is only for %s; the newest for %s is %s.", name,
                     anywhere->version, anywhere->architecture, build->architecture,
                     build->version);

    TnRelease *release = begin_release(planner, recipe, name, build->version);
    if (planner->from_folder != NULL) {
        g_autofree char *file = tn_release_file_name(build->location);

        release->url = tn_recipe_locate(file, planner->from_folder, NULL);
    } else {
        release->url = tn_recipe_url(recipe, build, planner->request->mirror);
    }
    set_digest(release, build->sha256, N_("the recipe"));
    return release;
}

static TnRelease *plan_conda(const Planner *planner, const TnRecipe *recipe, const char *prefix)
{
    TnRelease *release = begin_release(planner, recipe, recipe->common->name, prefix);
    const char *mirror = planner->request->conda_mirror;

    if (mirror != NULL) {
        g_autofree char *channel = g_steal_pointer(&release->channel);
        g_autofree char *name = g_path_get_basename(channel);

        release->channel = g_build_path("/", mirror, name, NULL);
    }
    return release;
}

static TnRelease *plan_release(const Planner *planner, const TnRecipe *recipe, const char *name,
                               const char *prefix, GError **error)
{
    const TnInstalled *installed = tn_store_choose(planner->installed, name, prefix);

    if (planner->from_file != NULL)
        return plan_file(planner, recipe, name, prefix, error);
    if (recipe != NULL && recipe->builds->len > 0
        && (installed == NULL || tn_recipe_choose(recipe, prefix, planner->architecture) != NULL))
        return plan_archive(planner, recipe, prefix, error);
    if (recipe != NULL && recipe->common->packages != NULL
        && (installed == NULL || planner->request->update))
        return plan_conda(planner, recipe, prefix);
    return tn_release_copy(installed->release);
}

/* What the user or the project demands outranks both the recipe and what is installed. */
static bool apply_digests(const Planner *planner, TnOrder *order, const TnRelease *locked,
                          GError **error)
{
    TnRelease *release = order->release;
    const char *given = planner->request->sha256;
    const TnInstalled *installed =
        tn_store_choose(planner->installed, release->name, release->version);

    if (installed != NULL && g_strcmp0(installed->release->version, release->version) == 0) {
        order->shelf = g_strdup(installed->shelf);
        if (!planner->request->update || release->sha256 == NULL)
            set_digest(release, installed->release->sha256, installed->release->digest_source);
    }
    if (given != NULL && release->packages != NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "--sha256 is for archives; conda checks %s itself",
                          release->name);
    set_digest(release, given, "--sha256");
    if (locked == NULL || !g_str_equal(locked->architecture, planner->architecture)
        || g_strcmp0(locked->version, release->version) != 0)
        return true;
    if (given != NULL && g_strcmp0(given, locked->sha256) != 0)
        return tn_fail(error,
                       "--sha256 is not the digest that %s has for %s %s\n"
                       "To go by --sha256, add --update.",
                       TN_PINS_LOCK_FILE, release->name, release->version);
    set_digest(release, locked->sha256, N_("the lock file"));
    if (locked->exact != NULL) {
        g_strfreev(release->exact);
        release->exact = g_strdupv(locked->exact);
        tn_release_set(&release->digest_source, N_("the lock file"));
    }
    return true;
}

static bool is_ordered(const Planner *planner, const TnOrder *order)
{
    for (guint i = 0; i < planner->orders->len; i++) {
        const TnOrder *other = planner->orders->pdata[i];

        if (g_str_equal(other->release->name, order->release->name)
            && g_strcmp0(other->release->version, order->release->version) == 0
            && g_strcmp0(other->pin, order->pin) == 0)
            return true;
    }
    return false;
}

static bool plan_one(const Planner *planner, const TnRecipe *recipe, const char *name,
                     const char *prefix, GError **error)
{
    const TnInstallRequest *request = planner->request;
    const TnRelease *locked = request->update
        ? NULL
        : tn_pins_find(request->pins, planner->pin, name, prefix, planner->architecture);

    /* Another architecture's version is followed only where this one has it too. */
    if (locked != NULL && !g_str_equal(locked->architecture, planner->architecture)
        && recipe != NULL && recipe->builds->len > 0
        && !tn_recipe_choose(recipe, locked->version, planner->architecture))
        locked = NULL;

    g_autoptr(TnOrder) order =
        tn_order_new(plan_release(planner, recipe, name, locked ? locked->version : prefix, error));
    if (order->release == NULL || !apply_digests(planner, order, locked, error))
        return false;
    order->pin = g_strdup(planner->pin);
    if (!is_ordered(planner, order))
        g_ptr_array_add(planner->orders, g_steal_pointer(&order));
    return true;
}

static bool plan_member(const Planner *planner, const char *spec, GError **error)
{
    g_autofree char *name = NULL, *prefix = NULL;
    g_autoptr(GError) cause = NULL;

    if (!tn_version_split(spec, &name, &prefix, error))
        return false;

    g_autoptr(TnRecipe) recipe = tn_recipe_load(name, error);
    if (recipe == NULL)
        return false;
    if (recipe->bundle != NULL)
        return tn_fail(error, "the bundle %s cannot be a member of another", name);
    if (plan_one(planner, recipe, name, prefix, &cause))
        return true;
    if (!g_error_matches(cause, TN_ERROR, TN_ERROR_NOT_FOUND)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    tn_emit_warning(planner->events, "left out: %s", cause->message);
    return true;
}

static bool plan_bundle(const Planner *planner, const TnRecipe *recipe, const char *prefix,
                        GError **error)
{
    if (prefix != NULL || planner->from_file != NULL)
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "%s is a bundle, with no version or file of its own",
                          recipe->common->name);
    for (char **member = recipe->bundle; *member != NULL; member++)
        if (!plan_member(planner, *member, error))
            return false;
    return planner->orders->len > 0
        || tn_fail(error, "no member of %s has a build for %s", recipe->common->name,
                   planner->architecture);
}

static bool plan_spec(const Planner *planner, const char *spec, GError **error)
{
    g_autofree char *name = NULL, *prefix = NULL;
    g_autoptr(GError) cause = NULL;

    if (!tn_version_split(spec, &name, &prefix, error))
        return tn_error_hint(error, "An archive goes after --from.");

    g_autoptr(TnRecipe) recipe = tn_recipe_load(name, &cause);
    if (recipe != NULL && recipe->bundle != NULL)
        return plan_bundle(planner, recipe, prefix, error);

    const TnRelease *locked =
        tn_pins_find(planner->request->pins, planner->pin, name, prefix, planner->architecture);
    bool needs_no_recipe = planner->from_file != NULL
        || tn_store_choose(planner->installed, name, locked != NULL ? locked->version : prefix)
            != NULL;
    if (recipe != NULL || (needs_no_recipe && g_error_matches(cause, TN_ERROR, TN_ERROR_NOT_FOUND)))
        return plan_one(planner, recipe, name, prefix, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

static bool plan_request(Planner *planner, GError **error)
{
    const TnInstallRequest *request = planner->request;
    char **specs = request->specs[0] != NULL ? request->specs : request->pins->pins;

    if (request->specs[0] == NULL && planner->from_file != NULL) {
        g_autofree char *name = name_of_file(request, error);

        return name != NULL && plan_spec(planner, name, error);
    }
    if (specs[0] == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "name a toolchain, or pin some in tunan.ini with `toolchains =` under "
                          "[install]\n`tunan list --available` shows what there is.");
    for (char **spec = specs; *spec != NULL; spec++) {
        planner->pin =
            g_strv_contains((const char *const *)request->pins->pins, *spec) ? *spec : NULL;
        if (!plan_spec(planner, *spec, error))
            return false;
    }
    return planner->orders->len == 1 || (planner->from_file == NULL && request->sha256 == NULL)
        || tn_fail_as(error, TN_ERROR_USAGE, "--from FILE and --sha256 go with one toolchain");
}

GPtrArray *tn_plan(const TnInstallRequest *request, const char *architecture,
                   const GPtrArray *installed, TnEvents *events, GError **error)
{
    g_autoptr(GPtrArray) orders = g_ptr_array_new_with_free_func((GDestroyNotify)tn_order_free);
    g_autofree char *path = request->from ? g_filename_from_uri(request->from, NULL, NULL) : NULL;
    bool from_folder = path != NULL && g_file_test(path, G_FILE_TEST_IS_DIR);
    Planner planner = {.request = request,
                       .architecture = architecture,
                       .installed = installed,
                       .events = events,
                       .from_folder = from_folder ? path : NULL,
                       .from_file = from_folder ? NULL : request->from,
                       .orders = orders};

    return plan_request(&planner, error) ? g_steal_pointer(&orders) : NULL;
}
