#include "base/file.h"
#include "cli/options.h"
#include "cli/workload_options.h"
#include "fdo/compare/comparison.h"

static TnFdoOptions workload;
static char *base, *markdown, *plot, *report, **toolchains, **presets;
static double fail_below;
static gboolean may_differ;

static const GOptionEntry options[] = {
    {"base", 0, 0, G_OPTION_ARG_STRING, &base, "Compare the working tree with this git revision",
     "REV"},
    {"toolchain", 0, 0, G_OPTION_ARG_STRING_ARRAY, &toolchains,
     "An installed toolchain, or a compiler; repeat it to compare them", "T"},
    {"preset", 0, 0, G_OPTION_ARG_STRING_ARRAY, &presets, "A preset; repeat it to compare them",
     "P"},
    {"fail-below", 0, 0, G_OPTION_ARG_DOUBLE, &fail_below,
     "Exit 1 if a speed-up's whole interval is below this", "RATIO"},
    {"budget", 0, 0, G_OPTION_ARG_DOUBLE, &workload.budget, "The most time to spend on timing",
     "DURATION"},
    {"may-differ", 0, 0, G_OPTION_ARG_NONE, &may_differ, "Don't compare the sides' results", NULL},
    {"markdown", 0, 0, G_OPTION_ARG_FILENAME, &markdown,
     "Write the verdict there, for a pull request", "FILE"},
    {"plot", 0, 0, G_OPTION_ARG_FILENAME, &plot, "Write a plot of the rounds there, as SVG",
     "FILE"},
    {"report", 0, 0, G_OPTION_ARG_FILENAME, &report,
     "Write each function's time on each side there, as HTML", "FILE"},
    {"bench", 0, 0, G_OPTION_ARG_STRING_ARRAY, &workload.benches, "What to time; may repeat",
     "CMD"},
    TN_WORKLOAD_OPTIONS(workload),
    {NULL},
};

static bool write_form(const TnComparison *comparison,
                       char *(*render)(const TnComparison *comparison), const char *path,
                       GError **error)
{
    g_autofree char *text = path != NULL ? render(comparison) : NULL;

    if (path != NULL && text == NULL)
        return tn_fail(error, "cannot write %s, since this installation lacks share/tunan/viewer",
                       path);
    return path == NULL || tn_rewrite_file(path, text, strlen(text), error);
}

/* Builds are timed on what `tunan fdo` times. */
static void fill_from_project(const TnProject *project)
{
    const GOptionEntry *entry = options;

    while (!g_str_equal(entry->long_name, "bench"))
        entry++;
    tn_options_fill(entry, project, "fdo");
    if (workload.benches == NULL && tn_project_text(project, "fdo", "train") != NULL)
        workload.benches = tn_project_values(project, "fdo", "train");
}

static bool run_compare(TnContext *context, GError **error)
{
    workload.folder = tn_project_folder(context->project);
    if (context->after_dashes == NULL)
        fill_from_project(context->project);

    g_autoptr(TnComparison) comparison =
        tn_compare(&(TnComparisonOptions){&workload, base, context->after_dashes, toolchains,
                                          presets, may_differ, fail_below, report != NULL},
                   context->events, error);
    if (comparison == NULL)
        return false;

    g_autofree char *text = tn_comparison_text(comparison);
    g_autoptr(GError) unwritten = NULL;
    if (!write_form(comparison, tn_comparison_markdown, markdown, &unwritten)
        || !write_form(comparison, tn_comparison_plot, plot, &unwritten)
        || !write_form(comparison, tn_comparison_html, report, &unwritten))
        tn_emit_warning(context->events, "%s", unwritten->message);
    tn_emit_result(context->events, tn_comparison_json(comparison), text);
    context->exit_status = tn_comparison_fails(comparison) || unwritten != NULL;
    return true;
}

const TnCommand tn_command_compare = {
    .name = "compare",
    .usage = "[-- CMD CMD...]",
    .summary = "Time a commit, a toolchain, a preset or a command against another",
    .description =
        "Each CMD is a shell command line, run in a copy of the project's folder. For builds,\n"
        "the options from --bench on default to tunan.ini's [fdo] section.\n\n"
        "  tunan compare --base main --bench './app input' --fail-below 0.99\n"
        "  tunan compare --toolchain gcc --toolchain bisheng --bench './app input'\n"
        "  tunan compare -- './app --fast input' './app input'\n",
    .flags = TN_COMMAND_RECORDED | TN_COMMAND_PROJECT | TN_COMMAND_DASHES,
    .options = options,
    .run = run_compare,
};
