#include "fdo/fdo.h"
#include "build/variant.h"
#include "cli/build_host.h"
#include "db/hosts.h"
#include "fdo/lab/lab.h"
#include "fdo/winner/export.h"
#include "fdo/winner/freshness.h"

static TnFdoOptions fdo;
static gboolean reset, export, status;
static char *format, *host_name, **machine_names;

static const GOptionEntry project_options[] = {
    {"train", 0, 0, G_OPTION_ARG_STRING_ARRAY, &fdo.train,
     "Run the program on typical input; may repeat", "CMD"},
    {"bench", 0, 0, G_OPTION_ARG_STRING, &fdo.bench, "What to time, if not the training", "CMD"},
    {"check", 0, 0, G_OPTION_ARG_STRING, &fdo.check, "A test that a candidate must pass", "CMD"},
    {"prepare", 0, 0, G_OPTION_ARG_STRING, &fdo.prepare, "Reset state before each run", "CMD"},
    {"build", 0, 0, G_OPTION_ARG_STRING, &fdo.build, "Build with this, not the build system found",
     "CMD"},
    {"toolchain", 0, 0, G_OPTION_ARG_STRING, &fdo.toolchain,
     "An installed toolchain, or a compiler", "T"},
    {"host", 0, 0, G_OPTION_ARG_STRING, &host_name, "Build, train and time on this host", "H"},
    {"build-on", 0, 0, G_OPTION_ARG_STRING_ARRAY, &machine_names,
     "Build candidates on this host, or behind this launcher line; may repeat", "H|LAUNCHER"},
    {"mpi", 0, 0, G_OPTION_ARG_STRING, &fdo.mpi,
     "Run the training and the benchmark behind this launcher line", "LAUNCHER"},
    {"jobs", 'j', 0, G_OPTION_ARG_INT, &fdo.jobs, "Compiles at once", "N"},
    {"try", 0, 0, G_OPTION_ARG_STRING, &fdo.methods,
     "Some of autofdo,pgo,gcda,lto,tune,bolt (with no search)", "LIST"},
    {"allow", 0, 0, G_OPTION_ARG_STRING, &fdo.allow,
     "Some of compiler,allocator,environment,binding,cpu,layout or all", "LIST"},
    {"timing", 0, 0, G_OPTION_ARG_STRING, &fdo.timing, "auto or whole (one run at a time)", "WAY"},
    {"sampler", 0, 0, G_OPTION_ARG_STRING, &fdo.sampler, "auto, hardware, software or ip", "S"},
    {"budget", 0, 0, G_OPTION_ARG_DOUBLE, &fdo.budget, "The time allowed", "DURATION"},
    {"profile", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &fdo.profiles,
     "Use a recording or perf.data as the samples; may repeat", "FILE"},
    {"metric", 0, 0, G_OPTION_ARG_STRING, &fdo.metric,
     "Time by the figure in this pattern's first group", "PATTERN"},
    {"higher-is-better", 0, 0, G_OPTION_ARG_NONE, &fdo.higher_is_better,
     "The figure is a throughput, not a latency", NULL},
    {"compare", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &fdo.compare,
     "A result file that every run must write; may repeat", "FILE"},
    {"ignore", 0, 0, G_OPTION_ARG_STRING_ARRAY, &fdo.ignore,
     "Don't compare lines that match; may repeat", "PATTERN"},
    {"ignore-file", 0, 0, G_OPTION_ARG_STRING_ARRAY, &fdo.ignore_files,
     "Don't compare files that match; may repeat", "GLOB"},
    {"tolerance", 0, 0, G_OPTION_ARG_DOUBLE, &fdo.tolerance,
     "How far numbers may differ, as in 1e-9", "FRACTION"},
    {"report", 0, 0, G_OPTION_ARG_FILENAME, &fdo.report, "Where to write the HTML report", "FILE"},
    {NULL},
};

static const GOptionEntry options[] = {
    {"retrain", 0, 0, G_OPTION_ARG_NONE, &fdo.retrain, "Reuse no earlier run's training", NULL},
    {"all-or-nothing", 0, 0, G_OPTION_ARG_NONE, &fdo.all_or_nothing,
     "If interrupted, don't keep the best so far", NULL},
    {"status", 0, 0, G_OPTION_ARG_NONE, &status, "Say what is kept, and how well it still fits",
     NULL},
    {"reset", 0, 0, G_OPTION_ARG_NONE, &reset, "Forget the kept winner", NULL},
    {"export", 0, 0, G_OPTION_ARG_NONE, &export, "Print the kept winner's flags", NULL},
    {"format", 0, 0, G_OPTION_ARG_STRING, &format, "For --export: make (the default), cmake or rpm",
     "F"},
    {NULL},
};

static bool forget_winner(TnContext *context, GError **error)
{
    if (!tn_fdo_forget(fdo.folder, error))
        return false;
    tn_emit_result(context->events, json_pack("{ss}", "kept", "baseline"),
                   "No winner is kept: the next `tunan build` makes the project as it is.\n");
    return true;
}

static bool show_status(TnContext *context, GError **error)
{
    g_autoptr(TnVariant) kept = NULL;
    g_auto(TnFreshness) freshness = {0};

    if (!tn_variant_load_kept(fdo.folder, &kept, error)
        || !tn_freshness_check(fdo.folder, &freshness, error))
        return false;

    g_autofree char *fit = tn_freshness_describe(&freshness);
    g_autofree char *text = kept != NULL
        ? g_strdup_printf("The winner is %s. %s\n", kept->name, fit)
        : g_strdup("No winner is kept.\n");
    json_t *changed = json_array();
    for (char **name = freshness.changed; *name != NULL; name++)
        json_array_append_new(changed, json_string(*name));
    tn_emit_result(context->events,
                   json_pack("{so so so}", "kept",
                             tn_json_text(kept != NULL ? kept->name : "baseline"), "match",
                             freshness.match >= 0 ? json_real(freshness.match) : json_null(),
                             "changed", changed),
                   text);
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
    if (reset + export + status > 1)
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--status, --reset and --export exclude each other");
    if (format != NULL && !export)
        return tn_fail_as(error, TN_ERROR_USAGE, "--format goes with --export");
    if (status)
        return show_status(context, error);
    if (reset)
        return forget_winner(context, error);
    if (export)
        return tn_fdo_export(fdo.folder, format != NULL ? format : "make", context->events, error);

    return optimise(context, error);
}

const TnCommand tn_command_fdo = {
    .name = "fdo",
    .usage = "--train CMD",
    .summary = "Profile the program, rebuild it, and keep the build that proves fastest",
    .description =
        "Each CMD is a shell command line, run in the project's folder, and each FILE is\n"
        "relative to that folder. Options down to --report may be set in tunan.ini's\n"
        "[fdo] section.\n\n"
        "  tunan fdo --train './app typical.in' --bench './app other.in'\n"
        "  tunan fdo --train 'java -jar app.jar typical.in'\n",
    .flags = TN_COMMAND_RECORDED | TN_COMMAND_PROJECT,
    .options = options,
    .project_options = project_options,
    .run = run_fdo,
};
