#include "cli/orders.h"
#include "installer/jobs.h"
#include "installer/version.h"

static gboolean repair, offline;

static const TnOption options[] = {
    {"repair", TN_VALUE_BOOLEAN, &repair, N_("Restore what is damaged")},
    {"offline", TN_VALUE_BOOLEAN, &offline, N_("Repair only from what was downloaded before")},
    {NULL},
};

/* Orders every installed version that matches; a NULL name matches all. */
static bool add_orders(GPtrArray *orders, const GPtrArray *installed, const char *name,
                       const char *prefix, GError **error)
{
    if (name != NULL && tn_store_choose(installed, name, prefix) == NULL)
        return tn_store_fail_missing(installed, name, prefix, error);
    for (guint i = 0; i < installed->len; i++) {
        const TnInstalled *one = installed->pdata[i];

        if (name == NULL
            || (g_str_equal(one->release->name, name)
                && tn_version_matches(one->release->version, prefix))) {
            TnOrder *order = tn_order_new(tn_release_copy(one->release));

            order->shelf = g_strdup(one->shelf);
            g_ptr_array_add(orders, order);
        }
    }
    return true;
}

static bool run_verify(TnContext *context, GError **error)
{
    g_autoptr(GPtrArray) installed = tn_store_list(NULL);
    g_autoptr(GPtrArray) orders = g_ptr_array_new_with_free_func((GDestroyNotify)tn_order_free);
    g_autoptr(GPtrArray) jobs = tn_jobs_new();

    if (context->arguments[0] == NULL)
        add_orders(orders, installed, NULL, NULL, NULL);
    for (char **spec = context->arguments; *spec != NULL; spec++) {
        g_autofree char *name = NULL, *prefix = NULL;

        if (!tn_version_split(*spec, &name, &prefix, error)
            || !add_orders(orders, installed, name, prefix, error))
            return false;
    }
    if (orders->len == 0)
        tn_emit_note(context->events, "No toolchain is installed.");
    for (guint i = 0; i < orders->len; i++) {
        TnOrder *order = orders->pdata[i];

        tn_jobs_add_fetcher(jobs, order, repair ? "repair" : "verify", order->shelf, NULL,
                            &(TnInstallRequest){.offline = offline});
    }
    if (!tn_jobs_run(jobs, context->events, error))
        return false;
    tn_orders_report(context, orders);
    return true;
}

const TnCommand tn_command_verify = {
    .name = "verify",
    .usage = "[NAME[@VERSION]...]",
    .summary = N_("Check every file of installed toolchains against its manifest"),
    .description =
        N_("With no NAME, checks them all. The exit status is 1 if one is left damaged."),
    .flags = TN_COMMAND_RECORDED | TN_COMMAND_ARGUMENTS,
    .complete = TN_COMPLETE_INSTALLED,
    .options = options,
    .run = run_verify,
};
