#include "cli/orders.h"
#include "db/hosts.h"
#include "installer/deploy.h"
#include "installer/jobs.h"
#include "installer/recipe.h"
#include "installer/version.h"

static char *from, *sha256, *mirror, *conda_mirror, *download, *architecture;
static char **host_names;
static gboolean offline, update, skip_smoke_test, keep_outside_links;

static const TnOption options[] = {
#include "base/options/install.h"
    {NULL},
};

/* Replaces what was typed, if anything, with its URL. */
static bool locate(char **location, const char *option, GError **error)
{
    g_autofree char *typed = g_steal_pointer(location);
    g_autoptr(GError) cause = NULL;

    if (typed != NULL && *g_strstrip(typed) == '\0')
        return tn_fail_as(error, TN_ERROR_USAGE, "%s is empty", option);
    return typed == NULL || (*location = tn_recipe_locate(typed, NULL, &cause)) != NULL
        || tn_fail_as(error, TN_ERROR_USAGE, "%s: %s", option, cause->message);
}

static bool check_options(GError **error)
{
    g_autofree char *typed = g_steal_pointer(&sha256);
    const char *usual_mirror = g_getenv("TUNAN_MIRROR");

    if (typed != NULL && (sha256 = tn_release_parse_digest(typed)) == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "--sha256 takes 64 hexadecimal digits, not '%s'",
                          typed);
    if (architecture != NULL && download == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--arch goes with --download; a host's is found by asking it");
    if (architecture != NULL && !tn_version_is_word(architecture))
        return tn_fail_as(error, TN_ERROR_USAGE, "--arch takes a name such as aarch64 or x86_64");
    if (download != NULL && host_names != NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "--download and --host exclude each other");
    if (mirror == NULL && usual_mirror != NULL && *usual_mirror != '\0')
        mirror = g_strdup(usual_mirror);
    return locate(&from, "--from", error) && locate(&mirror, "--mirror", error)
        && locate(&conda_mirror, "--conda-mirror", error);
}

static bool find_hosts(TnContext *context, GPtrArray *hosts, GError **error)
{
    g_autofree char *joined = g_strjoinv(" ", host_names);
    g_auto(GStrv) names = g_strsplit_set(joined, " \t,", 0);

    if (tn_context_database(context, error) == NULL)
        return false;
    for (char **name = names; *name != NULL; name++) {
        if (**name == '\0' || g_strv_contains((const char *const *)name + 1, *name))
            continue;

        TnHost *host = tn_hosts_find(context->database, *name, error);
        if (host == NULL)
            return false;
        g_ptr_array_add(hosts, host);
    }
    return hosts->len > 0 || tn_fail_as(error, TN_ERROR_USAGE, "--host is empty");
}

static GPtrArray *work_here(const TnInstallRequest *request, TnEvents *events, GError **error)
{
    g_autoptr(GPtrArray) installed = download != NULL ? g_ptr_array_new() : tn_store_list(NULL);
    g_autoptr(GPtrArray) orders =
        tn_plan(request, tn_architecture_canonical(architecture ?: tn_architecture()), installed,
                events, error);
    g_autofree char *place =
        download != NULL ? g_canonicalize_filename(download, NULL) : tn_store_writable_shelf();
    g_autoptr(GPtrArray) jobs = tn_jobs_new();

    for (guint i = 0; orders != NULL && i < orders->len; i++) {
        TnOrder *order = orders->pdata[i];

        tn_jobs_add_fetcher(jobs, order, download != NULL ? "download" : "install",
                            order->shelf ?: place, NULL, request);
    }
    return orders != NULL && tn_jobs_run(jobs, events, error) ? g_steal_pointer(&orders) : NULL;
}

static bool update_lock(TnPins *pins, const GPtrArray *orders, TnEvents *events, GError **error)
{
    bool changed = false;

    for (guint i = 0; i < orders->len; i++) {
        const TnOrder *order = orders->pdata[i];

        if (order->pin != NULL && order->error == NULL)
            tn_pins_lock(pins, order->pin, order->release);
    }
    if (pins->locked->len > 0 && !tn_pins_save(pins, &changed, error))
        return false;
    if (changed)
        tn_emit_note(events, "Wrote %s.", pins->lock_path);
    return true;
}

static bool run_install(TnContext *context, GError **error)
{
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func((GDestroyNotify)tn_host_free);

    if (!check_options(error) || (host_names != NULL && !find_hosts(context, hosts, error)))
        return false;

    g_autoptr(TnPins) pins = tn_pins_load(tn_project_folder(context->project), error);
    if (pins == NULL)
        return false;

    const TnInstallRequest request = {.specs = context->arguments,
                                      .from = from,
                                      .sha256 = sha256,
                                      .mirror = mirror,
                                      .conda_mirror = conda_mirror,
                                      .update = update,
                                      .offline = offline,
                                      .skip_smoke_test = skip_smoke_test,
                                      .keep_outside_links = keep_outside_links,
                                      .pins = pins};
    g_autoptr(GPtrArray) orders = hosts->len > 0
        ? tn_deploy(&request, hosts, context->events, error)
        : work_here(&request, context->events, error);
    if (orders == NULL)
        return false;
    tn_orders_report(context, orders);
    return update_lock(pins, orders, context->events, error);
}

const TnCommand tn_command_install = {
    .name = "install",
    .usage = "[NAME[@VERSION]...]",
    .summary = N_("Install verified toolchains, here or on other hosts"),
    .description =
        N_("A version prefix means the newest match. With no NAME, installs what tunan.ini pins,\n"
           "exactly as tunan.lock records it."),
    .examples = "  tunan install kunpeng\n"
                "  tunan install bisheng-jdk@17 --host node1 --host node2\n"
                "  tunan install gcc@15\n"
                "  tunan install mycc@1.0 --from mycc.tar.gz --sha256 HEX\n",
    .flags = TN_COMMAND_RECORDED | TN_COMMAND_PROJECT | TN_COMMAND_ARGUMENTS,
    .complete = TN_COMPLETE_RECIPES,
    .options = options,
    .section = "install",
    .run = run_install,
};
