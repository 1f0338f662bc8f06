#include "base/file.h"
#include "cli/options.h"
#include "fdo/compare/comparison.h"

static TnFdoOptions fdo;
static char *base, *markdown, *plot, *report, **toolchains, **presets;
static double fail_below;
static gboolean may_differ;

static const TnOption options[] = {
    {"base", TN_VALUE_TEXT, &base, N_("Compare the working tree with this git revision"), "REV"},
    {"toolchain", TN_VALUE_REPEATED, &toolchains,
     N_("An installed toolchain, or a compiler; repeat it to compare them"), "T",
     .complete = TN_COMPLETE_TOOLCHAINS},
    {"preset", TN_VALUE_REPEATED, &presets, N_("A preset; repeat it to compare them"), "P",
     .complete = TN_COMPLETE_PRESETS, .offers = "debug release profile asan ubsan tsan"},
    {"fail-below", TN_VALUE_NUMBER, &fail_below,
     N_("Exit 1 if a speed-up's whole interval is below this"), "RATIO"},
    {"budget", TN_VALUE_DURATION, &fdo.budget, N_("The most time to spend on timing"), "DURATION"},
    {"may-differ", TN_VALUE_BOOLEAN, &may_differ, N_("Don't compare the sides' results")},
    {"markdown", TN_VALUE_TEXT, &markdown, N_("Write the verdict there, for a pull request"),
     "FILE", .complete = TN_COMPLETE_FILES},
    {"plot", TN_VALUE_TEXT, &plot, N_("Write a plot of the rounds there, as SVG"), "FILE",
     .complete = TN_COMPLETE_FILES},
    {"report", TN_VALUE_TEXT, &report, N_("Write each function's time on each side there, as HTML"),
     "FILE", .complete = TN_COMPLETE_FILES},
    {"bench", TN_VALUE_REPEATED, &fdo.benches, N_("What to time; may repeat"), "CMD",
     .in_project = true, .complete = TN_COMPLETE_PROGRAMS},
#include "base/options/workload.h"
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
    tn_options_fill(options, project, "fdo");
    if (fdo.benches == NULL && tn_project_text(project, "fdo", "train") != NULL)
        fdo.benches = tn_project_values(project, "fdo", "train");
}

static bool run_compare(TnContext *context, GError **error)
{
    fdo.folder = tn_project_folder(context->project);
    if (context->after_dashes == NULL)
        fill_from_project(context->project);

    g_autoptr(TnComparison) comparison =
        tn_compare(&(TnComparisonOptions){&fdo, base, context->after_dashes, toolchains, presets,
                                          may_differ, fail_below, report != NULL},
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
    .summary = N_("Time a commit, a toolchain, a preset or a command against another"),
    .description = N_("Each CMD is a shell command line, run in a copy of the project's folder.\n"
                      "The [fdo] section is read only when builds are compared, not commands."),
    .examples = "  tunan compare --base main --bench './app input' --fail-below 0.99\n"
                "  tunan compare --toolchain gcc --toolchain bisheng --bench './app input'\n"
                "  tunan compare -- './app --fast input' './app input'\n",
    .flags =
        TN_COMMAND_RECORDED | TN_COMMAND_PROJECT | TN_COMMAND_DASHES | TN_COMMAND_READS_SECTION,
    .options = options,
    .section = "fdo",
    .run = run_compare,
};
