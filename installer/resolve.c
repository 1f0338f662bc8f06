/* From what a user or a project names to a toolchain. The interface is in toolchain.h. */
#include "installer/defaults.h"
#include "installer/pins.h"
#include "installer/remote.h"
#include "installer/system.h"
#include "installer/toolchain.h"
#include "installer/version.h"

#include <string.h>

/* Where to look: this machine, or a host. */
typedef struct {
    const TnHost *host;
    const GPtrArray *installed;
    char **pinned;   /* the project's specs */
    char **defaults; /* none for a host */
} Scope;

static void clear_scope(Scope *scope)
{
    g_strfreev(scope->pinned);
    g_strfreev(scope->defaults);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scope, clear_scope)

static bool read_choices(Scope *scope, const char *directory, const char *architecture,
                         GError **error)
{
    g_autoptr(TnPins) pins = tn_pins_load(directory, error);

    if (pins == NULL)
        return false;
    scope->pinned = tn_pins_specs(pins, architecture);
    scope->defaults = scope->host == NULL ? tn_defaults_load(error) : g_new0(char *, 1);
    return scope->defaults != NULL;
}

static const TnInstalled *chosen_among(const Scope *scope, char **specs, const char *name,
                                       const char *prefix)
{
    for (; *specs != NULL; specs++) {
        g_auto(GStrv) parts = g_strsplit(*specs, "@", 2);
        const TnInstalled *installed = g_strcmp0(parts[0], name) == 0
            ? tn_store_choose(scope->installed, name, parts[1])
            : NULL;

        if (installed != NULL && tn_version_matches(installed->release->version, prefix))
            return installed;
    }
    return NULL;
}

/* Of several versions that match, the project's wins, then the user's, then the newest. */
static const TnInstalled *choose(const Scope *scope, const char *name, const char *prefix)
{
    const TnInstalled *newest = tn_store_choose(scope->installed, name, prefix);

    if (newest == NULL || g_strcmp0(newest->release->version, prefix) == 0)
        return newest;
    return chosen_among(scope, scope->pinned, name, prefix)
        ?: chosen_among(scope, scope->defaults, name, prefix) ?: newest;
}

static TnToolchain *look_up(const Scope *scope, const char *spec, bool installed_only,
                            GError **error)
{
    g_autofree char *name = NULL, *prefix = NULL;
    g_autoptr(GError) cause = NULL;

    if (strchr(spec, '/') != NULL)
        return tn_system_toolchain(scope->host, spec, error);
    if (!tn_version_split(spec, &name, &prefix, error))
        return NULL;

    const TnInstalled *installed = choose(scope, name, prefix);
    if (installed != NULL)
        return tn_toolchain_from_store(installed);

    TnToolchain *toolchain =
        prefix == NULL && !installed_only ? tn_system_toolchain(scope->host, name, &cause) : NULL;
    if (cause != NULL && !g_error_matches(cause, TN_ERROR, TN_ERROR_NOT_FOUND))
        g_propagate_error(error, g_steal_pointer(&cause));
    else if (toolchain == NULL)
        tn_store_fail_missing(scope->installed, name, prefix, error);
    return toolchain;
}

static TnToolchain *look_up_choice(const Scope *scope, const char *spec, bool pinned,
                                   GError **error)
{
    TnToolchain *toolchain = look_up(scope, spec, true, error);

    if (toolchain == NULL)
        tn_error_hint(
            error,
            pinned ? N_("It is pinned in tunan.ini; a bare `tunan install` gets all the pins.")
                   : N_("It is your default; choose another with `tunan use`."));
    return toolchain;
}

static bool first_compiler(const Scope *scope, char **specs, TnToolchain **found, GError **error)
{
    for (char **spec = specs; *found == NULL && *spec != NULL; spec++) {
        g_autoptr(TnToolchain) toolchain =
            look_up_choice(scope, *spec, specs == scope->pinned, error);

        if (toolchain == NULL)
            return false;
        if (toolchain->cc != NULL || toolchain->cxx != NULL || toolchain->fc != NULL)
            *found = g_steal_pointer(&toolchain);
    }
    return true;
}

static bool resolve(const Scope *scope, const char *spec, TnToolchain **toolchain, GError **error)
{
    if (spec != NULL)
        return (*toolchain = look_up(scope, spec, false, error)) != NULL;
    return first_compiler(scope, scope->pinned, toolchain, error)
        && first_compiler(scope, scope->defaults, toolchain, error);
}

bool tn_toolchain_resolve(const char *spec, const char *directory, TnToolchain **toolchain,
                          GError **error)
{
    g_autoptr(GPtrArray) installed = tn_store_list(NULL);
    g_auto(Scope) scope = {.installed = installed};

    *toolchain = NULL;
    return read_choices(&scope, directory, tn_architecture(), error)
        && resolve(&scope, spec, toolchain, error);
}

bool tn_toolchain_resolve_on_host(const TnHost *host, const char *spec, const char *directory,
                                  TnToolchain **toolchain, GError **error)
{
    g_autoptr(TnSurvey) survey = tn_survey_take(host, error);
    g_auto(Scope) scope = {.host = host, .installed = survey != NULL ? survey->installed : NULL};

    *toolchain = NULL;
    if (survey == NULL || !read_choices(&scope, directory, survey->architecture, error))
        return false;
    if (resolve(&scope, spec, toolchain, error))
        return true;
    tn_error_prefix(error, "on %s", host->name);
    return tn_error_hint(error, "To install there, add --host %s.", host->name);
}

static bool has_rival(const GPtrArray *toolchains, const TnToolchain *toolchain)
{
    for (guint i = 0; i < toolchains->len; i++)
        if (tn_toolchain_rivals(toolchains->pdata[i], toolchain))
            return true;
    return false;
}

static bool add_active(const Scope *scope, char **specs, GPtrArray *active, GError **error)
{
    for (char **spec = specs; *spec != NULL; spec++) {
        g_autoptr(TnToolchain) toolchain =
            look_up_choice(scope, *spec, specs == scope->pinned, error);

        if (toolchain == NULL)
            return false;
        if (specs == scope->pinned || !has_rival(active, toolchain))
            g_ptr_array_add(active, g_steal_pointer(&toolchain));
    }
    return true;
}

GPtrArray *tn_toolchain_list_active(const char *directory, GError **error)
{
    g_autoptr(GPtrArray) installed = tn_store_list(NULL);
    g_autoptr(GPtrArray) active = g_ptr_array_new_with_free_func((GDestroyNotify)tn_toolchain_free);
    g_auto(Scope) scope = {.installed = installed};

    if (!read_choices(&scope, directory, tn_architecture(), error)
        || !add_active(&scope, scope.pinned, active, error)
        || !add_active(&scope, scope.defaults, active, error))
        return NULL;
    return g_steal_pointer(&active);
}
