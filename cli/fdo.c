#include "fdo/fdo.h"
#include "build/variant/variant.h"
#include "cli/build_host.h"
#include "db/hosts.h"
#include "fdo/lab/lab.h"
#include "fdo/winner/export.h"
#include "fdo/winner/freshness.h"
#include "fdo/winner/keep.h"
#include "fdo/winner/verify.h"

static TnFdoOptions fdo;
static gboolean reset, export, status, verify;
static double least_percent;
static char *format, *host_name, **machine_names;

static const TnOption options[] = {
#include "base/options/fdo.h"
    {NULL},
};

static bool forget_winner(TnContext *context, GError **error)
{
    if (!tn_kept_forget(fdo.folder, error))
        return false;
    tn_emit_result(context->events, json_pack("{ss}", "kept", "baseline"),
                   _("No winner is kept: the next `tunan build` makes the project as it is.\n"));
    return true;
}

static bool check_winner(TnContext *context, GError **error)
{
    bool passed = false;

    if (!(least_percent >= 0 && least_percent <= 100))
        return tn_fail_as(error, TN_ERROR_USAGE, "--min-match takes a percentage, from 0 to 100");
    if (!(verify ? tn_fdo_verify(fdo.folder, TN_STRV(context->arguments),
                                 least_percent > 0 ? least_percent / 100 : TN_USUAL_LEAST_MATCH,
                                 &passed, context->events, error)
                 : tn_fdo_status(fdo.folder, least_percent / 100, &passed, context->events, error)))
        return false;
    context->exit_status = !passed;
    return true;
}

static void clear_machine(void *machine)
{
    g_clear_pointer(&((TnBuildMachine *)machine)->host, tn_host_free);
}

/* One word that is no program must be a host. */
static GArray *find_machines(TnContext *context, GError **error)
{
    g_autoptr(GArray) machines = g_array_new(false, false, sizeof(TnBuildMachine));
    TnDatabase *database = tn_context_database(context, error);

    g_array_set_clear_func(machines, clear_machine);
    for (char **name = machine_names; database != NULL && *name != NULL; name++) {
        g_autofree char *program = g_find_program_in_path(*name);
        bool may_be_launcher = program != NULL || strchr(*name, ' ') != NULL;
        const TnBuildMachine machine = {
            *name, tn_hosts_find(database, *name, may_be_launcher ? NULL : error)};

        if (machine.host == NULL && !may_be_launcher)
            return NULL;
        g_array_append_val(machines, machine);
    }
    return database != NULL ? g_steal_pointer(&machines) : NULL;
}

static bool optimise(TnContext *context, GError **error)
{
    g_autoptr(TnHost) host = NULL;
    g_autoptr(GArray) machines = NULL;

    if (!tn_context_build_host(context, &host_name, &host, error)
        || (machine_names != NULL && (machines = find_machines(context, error)) == NULL))
        return false;
    fdo.host = host;
    fdo.machines = machines;

    g_autoptr(TnFdoReport) report = tn_fdo(&fdo, context->events, error);
    if (report == NULL)
        return false;

    g_autofree char *text = tn_fdo_report_text(report);
    tn_emit_result(context->events, tn_fdo_report_json(report), text);
    context->exit_status = report->stopped_by != 0 ? 128 + report->stopped_by : 0;
    return true;
}

static bool run_fdo(TnContext *context, GError **error)
{
    fdo.folder = tn_project_folder(context->project);
    if (reset + export + status + verify + fdo.refresh + (fdo.keep != NULL) > 1)
        return tn_fail_as(
            error, TN_ERROR_USAGE,
            "--refresh, --keep, --status, --verify, --reset and --export exclude each other");
    if (verify && context->arguments[0] == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "--verify needs a built or installed file");
    if (!verify && context->arguments[0] != NULL)
        return tn_fail_as(
            error, TN_ERROR_USAGE,
            "unexpected argument \"%s\"\nPut a command in quotes, as in --train './app input'.",
            context->arguments[0]);
    if (least_percent != 0 && !status && !verify)
        return tn_fail_as(error, TN_ERROR_USAGE, "--min-match goes with --status or --verify");
    if (format != NULL && !export)
        return tn_fail_as(error, TN_ERROR_USAGE, "--format goes with --export");
    if (status || verify)
        return check_winner(context, error);
    if (reset)
        return forget_winner(context, error);
    if (export)
        return tn_fdo_export(fdo.folder, format != NULL ? format : "make", context->events, error);

    return optimise(context, error);
}

static bool only_asks(void)
{
    return status;
}

const TnCommand tn_command_fdo = {
    .name = "fdo",
    .usage = "--train CMD | --verify FILE...",
    .summary = N_("Profile the program, rebuild it, and keep the build that proves fastest"),
    .description =
        N_("Each CMD is a shell command line, run in the project's folder, and each FILE is\n"
           "relative to that folder."),
    .examples = "  tunan fdo --train './app typical.in' --bench './app other.in'\n"
                "  tunan fdo --train 'java -jar app.jar typical.in'\n",
    .flags = TN_COMMAND_RECORDED | TN_COMMAND_PROJECT | TN_COMMAND_ARGUMENTS,
    .complete = TN_COMPLETE_FILES,
    .options = options,
    .section = "fdo",
    .run = run_fdo,
    .only_asks = only_asks,
};
