#include "base/file.h"
#include "base/words.h"
#include "cli/command.h"
#include "fdo/stacks/document.h"
#include "fdo/stacks/folded.h"
#include "fdo/stacks/job_view.h"
#include "fdo/stacks/pprof.h"
#include "fdo/stacks/source_view.h"
#include "fdo/stacks/tree_builder.h"

enum {
    NOT_GIVEN = G_MININT,
    ROWS_LISTED = 20,
    ROWS_UNDER_A_JOB = 10,
    ROWS_IN_A_FILE = 500,
    FUNCTIONS_WITH_SOURCE = 3,
};

static char **binaries;
static char *by;
static int top = NOT_GIVEN;
static gboolean callers;
static gboolean inlined;
static gboolean source;
static char *wanted;
static gboolean folded;
static char *html;
static char *pprof;

static const TnOption options[] = {
    {"binary", TN_VALUE_REPEATED, &binaries,
     N_("A sampled binary that is not where it ran; may repeat"), "ELF", .letter = 'b',
     .complete = TN_COMPLETE_FILES},
    {"by", TN_VALUE_TEXT, &by, N_("function, line, library, thread, rank or all"), "WHAT",
     .offers = "function line library thread rank all"},
    {"top", TN_VALUE_COUNT, &top, N_("Show N rows (20; with --source, 3; 0 for all)"), "N",
     .letter = 'n'},
    {"callers", TN_VALUE_BOOLEAN, &callers, N_("Show the lines that call each function")},
    {"inlined", TN_VALUE_BOOLEAN, &inlined, N_("Count inlined calls as functions")},
    {"source", TN_VALUE_BOOLEAN, &source, N_("Show their source, with figures by line")},
    {"function", TN_VALUE_TEXT, &wanted, N_("Show the source of this function"), "NAME"},
    {"folded", TN_VALUE_BOOLEAN, &folded, N_("Print folded stacks, for a flame graph")},
    {"html", TN_VALUE_TEXT, &html, N_("Also write a flame graph, source and a timeline to FILE"),
     "FILE", .complete = TN_COMPLETE_FILES},
    {"pprof", TN_VALUE_TEXT, &pprof, N_("Also write the stacks to FILE for pprof"), "FILE",
     .complete = TN_COMPLETE_FILES},
    {NULL},
};

static bool is_by(const char *what)
{
    return g_strcmp0(by, what) == 0;
}

static bool check_options(GError **error)
{
    static const char *const groupings[] = {"function", "line", "library", "thread",
                                            "rank",     "all",  NULL};

    if (top < 0 && top != NOT_GIVEN)
        return tn_fail_as(error, TN_ERROR_USAGE, "--top can't be negative");
    if (by != NULL && !g_strv_contains(groupings, by))
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--by takes function, line, library, thread, rank or all, not '%s'", by);
    if (folded && (source || callers || top >= 0 || by != NULL))
        return tn_fail_as(
            error, TN_ERROR_USAGE,
            "--folded does not go with --by, --top, --callers, --source or --function");
    return by == NULL || is_by("function") || !(source || callers || inlined)
        || tn_fail_as(error, TN_ERROR_USAGE,
                      "--callers, --inlined, --source and --function go with --by function alone");
}

static bool spares_inputs(const char *output, char **inputs, GError **error)
{
    for (; output != NULL && *inputs != NULL; inputs++)
        if (tn_file_is_same(output, *inputs))
            return tn_fail_as(error, TN_ERROR_USAGE,
                              "%s is one of the recordings, so name another file to write", output);
    return true;
}

static bool write_html(const TnCallTree *tree, TnEvents *events, GError **error)
{
    g_auto(TnTimeView) view = tn_view_new(tree, ROWS_IN_A_FILE);

    tn_view_all(&view, events);

    g_autofree char *page = tn_document_html(
        view.json, json_string_value(json_object_get(view.json, "command")) ?: _("Profile"), error);
    if (page == NULL || !tn_write_file(html, page, strlen(page), error))
        return false;
    tn_emit_note(events, "Wrote %s", html);
    return true;
}

static bool write_pprof(const TnCallTree *tree, TnEvents *events, GError **error)
{
    g_autoptr(GBytes) bytes = tn_pprof_encode(tree);

    if (!tn_write_file(pprof, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error))
        return false;
    tn_emit_note(events, "Wrote %s", pprof);
    return true;
}

static bool add_tables(TnTimeView *view, const TnOverview *overview, TnEvents *events,
                       GError **error)
{
    TnGrouping grouping = inlined ? TN_BY_SOURCE_FUNCTION : TN_BY_FUNCTION;

    if (source)
        return tn_view_source(view, overview, grouping, wanted, events, error);
    if (view->tree->is_job && !folded && (by == NULL || is_by("rank")))
        tn_view_job(view, by != NULL);
    if (folded)
        tn_view_folded(view);
    else if (is_by("all"))
        tn_view_all(view, events);
    else if (is_by("line"))
        tn_view_lines(view);
    else if (is_by("library"))
        tn_view_libraries(view);
    else if (is_by("thread"))
        tn_view_threads(view);
    else if (!is_by("rank"))
        tn_view_functions(view, grouping, callers);
    return true;
}

static bool show(const TnOverview *overview, TnEvents *events, GError **error)
{
    g_autoptr(TnCallTree) tree = tn_call_tree_new(overview);
    size_t usual = source            ? FUNCTIONS_WITH_SOURCE
        : tree->is_job && by == NULL ? ROWS_UNDER_A_JOB
                                     : ROWS_LISTED;
    g_auto(TnTimeView) view = tn_view_new(tree,
                                          top < 0        ? usual
                                              : top == 0 ? SIZE_MAX
                                                         : (size_t)top);

    if (is_by("rank") && !tree->is_job)
        return tn_fail(error,
                       "--by rank needs the recording of a job alone\n"
                       "Make one with `tunan profile record --mpi LAUNCHER`.");
    if (!add_tables(&view, overview, events, error)
        || (html != NULL && !write_html(tree, events, error))
        || (pprof != NULL && !write_pprof(tree, events, error)))
        return false;
    if (tn_stack_set_is_flat(overview->samples->stacks)
        && (callers || html != NULL || is_by("thread")))
        tn_emit_note(events, "For callers, threads and a timeline, record with --setting profile.");
    tn_emit_result(events, json_incref(view.json), view.text->str);
    return true;
}

static bool run_show(TnContext *context, GError **error)
{
    g_autoptr(TnSamples) samples = tn_samples_new();

    source |= wanted != NULL;
    if (context->arguments[0] == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "name a recording or a perf.data file");
    if (!check_options(error) || !spares_inputs(html, context->arguments, error)
        || !spares_inputs(pprof, context->arguments, error))
        return false;
    tn_samples_keep_stacks(samples);
    for (char **file = context->arguments; *file != NULL; file++)
        if (!tn_samples_load(samples, *file, 1, context->events, error))
            return false;

    g_autoptr(TnOverview) overview =
        tn_overview_new(samples, TN_STRV(binaries), context->events, error);
    return overview != NULL && show(overview, context->events, error);
}

const TnCommand tn_command_profile_show = {
    .name = "profile show",
    .usage = "FILE...",
    .summary = N_("Show where the time went: by function, line, library, thread or rank"),
    .examples = "  tunan profile show app.rec --callers\n"
                "  tunan profile show app.rec --function parse_line\n"
                "  tunan profile show job.rec --html job.html\n"
                "  tunan profile show perf.data --folded | flamegraph.pl > app.svg\n",
    .flags = TN_COMMAND_ARGUMENTS,
    .complete = TN_COMPLETE_FILES,
    .options = options,
    .run = run_show,
};
