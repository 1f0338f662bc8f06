#include "cli/command.h"
#include "installer/defaults.h"
#include "installer/remote.h"
#include "installer/staging.h"
#include "installer/version.h"

static char *host_name;

static const TnOption options[] = {
    {"host", TN_VALUE_TEXT, &host_name, N_("Remove them from this host, not here"), "H",
     .complete = TN_COMPLETE_HOSTS},
    {NULL},
};

/* Removing is not undone, so a prefix must leave no doubt. */
static const TnInstalled *choose_one(const GPtrArray *installed, const char *spec, GError **error)
{
    g_autofree char *name = NULL, *prefix = NULL;

    if (!tn_version_split(spec, &name, &prefix, error))
        return NULL;

    const TnInstalled *chosen = tn_store_choose(installed, name, prefix);
    if (chosen == NULL) {
        if (host_name != NULL)
            tn_fail_as(error, TN_ERROR_NOT_FOUND,
                       "%s is not installed on %s\nSee `tunan list --host %s`.", spec, host_name,
                       host_name);
        else
            tn_fail_as(error, TN_ERROR_NOT_FOUND, "%s is not installed\nSee `tunan list`.", spec);
        return NULL;
    }
    for (guint i = 0; g_strcmp0(chosen->release->version, prefix) != 0 && i < installed->len; i++) {
        const TnRelease *other = ((const TnInstalled *)installed->pdata[i])->release;

        if (g_str_equal(other->name, name) && tn_version_matches(other->version, prefix)
            && !g_str_equal(other->version, chosen->release->version)) {
            tn_fail(error, "%s is ambiguous\nName %s@%s or %s@%s in full.", spec, name,
                    chosen->release->version, name, other->version);
            return NULL;
        }
    }
    return chosen;
}

static bool discard(const TnInstalled *installed, TnEvents *events, GError **error)
{
    g_autoptr(TnStaging) staging =
        tn_staging_open(installed->shelf, installed->release, events, error);

    return staging != NULL && tn_staging_discard(staging, error);
}

/* HOST is NULL for this machine. */
static bool remove_all(TnContext *context, const TnHost *host, const GPtrArray *installed,
                       GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_t) removed = json_array();

    for (char **spec = context->arguments; *spec != NULL; spec++)
        if (choose_one(installed, *spec, error) == NULL)
            return false;
    for (char **spec = context->arguments; *spec != NULL; spec++) {
        const TnInstalled *chosen = choose_one(installed, *spec, NULL);
        const TnRelease *release = chosen->release;
        g_autofree char *exact = g_strconcat(release->name, "@", release->version, NULL);

        if (host != NULL
                ? !tn_remote_remove(host, chosen, error)
                : !discard(chosen, context->events, error) || !tn_defaults_forget(exact, error))
            return tn_error_prefix(error, "%s %s", release->name, release->version);
        if (host != NULL)
            g_string_append_printf(text, "%s: ", host_name);
        g_string_append_printf(text, _("Removed %s %s\n"), release->name, release->version);
        json_array_append_new(removed,
                              json_pack("{ss ss so}", "name", release->name, "version",
                                        release->version, "path", tn_json_text(chosen->root)));
    }
    tn_emit_result(context->events, json_pack("{sO}", "toolchains", removed), text->str);
    return true;
}

static bool run_remove(TnContext *context, GError **error)
{
    if (context->arguments[0] == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "name the toolchains to remove");
    if (host_name == NULL) {
        g_autoptr(GPtrArray) installed = tn_store_list(NULL);

        return remove_all(context, NULL, installed, error);
    }

    g_autoptr(TnHost) host = tn_context_host(context, host_name, error);
    g_autoptr(TnSurvey) survey = host != NULL ? tn_survey_take(host, error) : NULL;
    return survey != NULL && remove_all(context, host, survey->installed, error);
}

const TnCommand tn_command_remove = {
    .name = "remove",
    .usage = "NAME[@VERSION]...",
    .summary = N_("Remove installed toolchains"),
    .description = N_("Their downloads stay in the cache until `tunan gc`."),
    .flags = TN_COMMAND_RECORDED | TN_COMMAND_ARGUMENTS,
    .complete = TN_COMPLETE_INSTALLED,
    .options = options,
    .run = run_remove,
};
