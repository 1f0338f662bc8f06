#include "base/file.h"
#include "cli/command.h"
#include "fdo/profile/folded.h"
#include "fdo/profile/listing.h"

#include <inttypes.h>
#include <string.h>

enum {
    NOT_GIVEN = G_MININT,
    FUNCTIONS_LISTED = 20,
    FUNCTIONS_WITH_SOURCE = 3,
    CONTEXT_LINES = 2,
    LARGEST_SOURCE = 256 << 20,
};

static char **binaries;
static int top = NOT_GIVEN;
static gboolean source;
static char *wanted;
static gboolean folded;

static const GOptionEntry options[] = {
    {"binary", 'b', 0, G_OPTION_ARG_FILENAME_ARRAY, &binaries,
     "A sampled binary that is not where it ran; may repeat", "ELF"},
    {"top", 'n', 0, G_OPTION_ARG_INT, &top, "Show N functions (20; with --source, 3; 0 for all)",
     "N"},
    {"source", 0, 0, G_OPTION_ARG_NONE, &source, "Show their source, with counts by line", NULL},
    {"function", 0, 0, G_OPTION_ARG_FILENAME, &wanted, "Show the source of this function", "NAME"},
    {"folded", 0, 0, G_OPTION_ARG_NONE, &folded, "Print folded stacks, for a flame graph", NULL},
    {NULL},
};

static void show_folded(TnContext *context, const TnOverview *overview)
{
    g_autoptr(GArray) stacks = tn_folded_stacks(overview);
    g_autoptr(GString) text = g_string_new(NULL);
    json_t *list = json_array();

    for (guint i = 0; i < stacks->len; i++) {
        const TnFoldedStack *stack = &g_array_index(stacks, TnFoldedStack, i);

        g_string_append_printf(text, "%s %" PRIu64 "\n", stack->frames, stack->samples);
        json_array_append_new(list,
                              json_pack("{so sI}", "stack", tn_json_text(stack->frames), "samples",
                                        (json_int_t)stack->samples));
    }
    tn_emit_result(context->events, json_pack("{so}", "stacks", list), text->str);
}

/* Splits `content` in place. Not g_strsplit(), which would copy every line of an amalgamation. */
static GPtrArray *split_lines(char *content)
{
    GPtrArray *lines = g_ptr_array_new();

    for (char *line;
         content != NULL && *content != '\0' && (line = strsep(&content, "\n")) != NULL;)
        g_ptr_array_add(lines, g_strchomp(line));
    return lines;
}

static void append_source_line(GString *text, const GPtrArray *code, uint32_t number,
                               const TnListedLine *line)
{
    if (line != NULL)
        g_string_append_printf(text, "%9" PRIu64 " %12" PRIu64, line->samples, line->count);
    else
        g_string_append_printf(text, "%22s", "");
    g_string_append_printf(text, " %6u  %s\n", number,
                           number <= code->len ? (const char *)code->pdata[number - 1] : "");
}

/* Lines that ran, with a little around them. Without the file, the counts still show. */
static void append_file(GString *text, const TnListedLine *lines, const TnListedLine *end,
                        TnEvents *events)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *content = tn_read_file(lines->file, LARGEST_SOURCE, NULL, &failure);
    g_autoptr(GPtrArray) code = split_lines(content);
    const TnListedLine *next = lines;
    uint32_t printed = 0;

    if (failure != NULL)
        tn_emit_warning(events, "%s", failure->message);
    g_string_append_printf(text, "%9s %12s %6s  %s\n", "SAMPLES", "COUNT", "LINE", lines->file);
    for (const TnListedLine *hot = lines; hot < end; hot++) {
        if (hot->samples == 0 && hot->count == 0)
            continue;
        uint32_t first = MAX(printed + 1, hot->line - MIN(hot->line, CONTEXT_LINES));
        uint32_t last = MAX(hot->line, MIN(hot->line + CONTEXT_LINES, code->len));

        if (printed != 0 && first > printed + 1)
            g_string_append_printf(text, "%29s\n", "...");
        for (uint64_t number = first; number <= last; number++) {
            while (next + 1 < end && next->line < number)
                next++;
            append_source_line(text, code, (uint32_t)number, next->line == number ? next : NULL);
        }
        printed = last;
    }
}

static json_t *describe_lines(GString *text, const GArray *listed, TnEvents *events)
{
    const TnListedLine *lines = (void *)listed->data;
    json_t *list = json_array();

    for (guint i = 0, first = 0; i < listed->len; i++) {
        json_array_append_new(list,
                              json_pack("{so sI sI sI}", "file", tn_json_text(lines[i].file),
                                        "line", (json_int_t)lines[i].line, "samples",
                                        (json_int_t)lines[i].samples, "count",
                                        (json_int_t)lines[i].count));
        if (i + 1 == listed->len || lines[i + 1].file != lines[i].file) {
            append_file(text, &lines[first], &lines[i + 1], events);
            first = i + 1;
        }
    }
    return list;
}

static void warn_of_edits(const GArray *lines, const char *binary, TnEvents *events)
{
    static GSList *named;

    for (guint i = 0; i < lines->len; i++) {
        const char *file = g_array_index(lines, TnListedLine, i).file;

        if (g_slist_find(named, file) != NULL || !tn_file_is_newer(file, binary))
            continue;
        named = g_slist_prepend(named, (void *)file);
        tn_emit_warning(events,
                        "%s has changed since %s was built, so its lines may have moved\n"
                        "The counts are by the old line numbers: check out that version, or build "
                        "and record again.",
                        file, binary);
    }
}

static json_t *describe_function(GString *text, const TnOverview *overview,
                                 const TnHotFunction *function, TnEvents *events)
{
    g_autofree char *file = g_path_get_basename(function->binary);
    json_t *result = json_pack("{so so sI sf}", "name", tn_json_text(function->name), "binary",
                               tn_json_text(function->binary), "samples",
                               (json_int_t)function->samples, "share", function->share);

    if (!source) {
        g_string_append_printf(text, "%6.1f%% %9" PRIu64 "  %-20s  %s\n", 100 * function->share,
                               function->samples, file, function->name);
        return result;
    }
    g_autoptr(GError) failure = NULL;
    g_autoptr(GArray) lines = tn_listing_lines(overview, function, &failure);
    g_string_append_printf(text, "%s%s in %s: %.1f%% of the samples\n", text->len > 0 ? "\n" : "",
                           function->name, file, 100 * function->share);
    if (lines == NULL)
        tn_emit_warning(events, "%s", failure->message);
    else
        warn_of_edits(lines, function->binary, events);
    json_object_set_new(result, "lines",
                        lines != NULL ? describe_lines(text, lines, events) : json_array());
    return result;
}

/* A C++ name matches with or without its parameters. */
static bool is_wanted(const TnHotFunction *function)
{
    if (wanted == NULL)
        return true;
    return strcmp(function->symbol, wanted) == 0
        || (g_str_has_prefix(function->name, wanted)
            && (function->name[strlen(wanted)] == '\0' || function->name[strlen(wanted)] == '('));
}

static bool show_functions(TnContext *context, const TnOverview *overview, GError **error)
{
    size_t usual = source ? FUNCTIONS_WITH_SOURCE : FUNCTIONS_LISTED;
    size_t limit = top < 0 ? usual : top == 0 ? SIZE_MAX : (size_t)top;
    g_autoptr(GArray) hot = tn_hot_list_top(overview->hot, wanted != NULL ? SIZE_MAX : limit);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_t) list = json_array();

    if (!source)
        g_string_printf(text, "%7s %9s  %-20s  %s\n", "SHARE", "SAMPLES", "BINARY", "FUNCTION");
    for (guint i = 0; i < hot->len && json_array_size(list) < limit; i++) {
        const TnHotFunction *function = &g_array_index(hot, TnHotFunction, i);

        if (is_wanted(function))
            json_array_append_new(list,
                                  describe_function(text, overview, function, context->events));
    }
    if (wanted != NULL && json_array_size(list) == 0)
        return tn_fail(error,
                       "no sample is in a function called %s\n"
                       "If it was inlined, its samples are its caller's. --top 0 lists them all.",
                       wanted);
    tn_emit_result(context->events,
                   json_pack("{sI sO}", "samples", (json_int_t)tn_hot_list_total(overview->hot),
                             "functions", list),
                   text->str);
    return true;
}

static bool run_show(TnContext *context, GError **error)
{
    g_autoptr(TnSamples) samples = tn_samples_new();

    source |= wanted != NULL;
    if (context->arguments[0] == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "name a recording or a perf.data file");
    if (top < 0 && top != NOT_GIVEN)
        return tn_fail_as(error, TN_ERROR_USAGE, "--top can't be negative");
    if (folded && (source || top >= 0))
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--folded does not go with --top, --source or --function");
    if (folded)
        tn_samples_keep_stacks(samples);
    for (char **file = context->arguments; *file != NULL; file++)
        if (!tn_samples_load(samples, *file, 1, context->events, error))
            return false;

    g_autoptr(TnOverview) overview =
        tn_overview_new(samples, (const char *const *)binaries, context->events, error);
    if (overview == NULL)
        return false;
    if (!folded)
        return show_functions(context, overview, error);
    show_folded(context, overview);
    return true;
}

const TnCommand tn_command_profile_show = {
    .name = "profile show",
    .usage = "FILE...",
    .summary = "Show the hottest functions, their source with counts, or folded stacks",
    .description = "Examples:\n"
                   "  tunan profile show app.rec\n"
                   "  tunan profile show app.rec --function parse_line\n"
                   "  tunan profile show perf.data --folded | flamegraph.pl > app.svg",
    .flags = TN_COMMAND_ARGUMENTS,
    .options = options,
    .run = run_show,
};
