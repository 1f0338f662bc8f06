#include "fdo/lab/builder.h"

#include "base/file.h"
#include "build/variant/journal.h"
#include "build/variant/record.h"

#include <stdio.h>
#include <unistd.h>

enum {
    LARGEST_FILE = 1 << 30,
};

TnBuildResult *tn_builder_build(const TnBuildOptions *options, TnEvents *events, GError **error)
{
    TnBuildOptions own = *options;
    g_autoptr(TnVariant) variant = NULL;

    own.ignore_kept = true;

    g_autoptr(TnTree) tree = tn_tree_open(&own, events, error);
    if (tree == NULL
        || (!options->ignore_kept && !tn_variant_load_kept(tn_tree_folder(tree), &variant, error)))
        return NULL;
    return tn_tree_build(tree, variant, error);
}

static void put_number(GString *bytes, const char *key, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    tn_record_put(bytes, key, g_ascii_dtostr(text, sizeof text, value));
}

static double number_in(const char *record, const char *key)
{
    return g_ascii_strtod(tn_record_value(record, key), NULL);
}

static const char *text_in(const char *record, const char *key)
{
    return tn_record_next(&record, key);
}

bool tn_builder_request(const char *file, const TnBuildOptions *options, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);

    tn_record_put(bytes, "folder", options->folder);
    tn_record_put(bytes, "command", options->command);
    tn_record_put(bytes, "toolchain", options->toolchain);
    tn_record_put(bytes, "preset", options->preset);
    tn_record_put(bytes, "state", options->state_folder);
    tn_record_put(bytes, "store", options->store);
    tn_record_put(bytes, "seen-as", options->seen_as);
    tn_record_put_all(bytes, "other-folder", options->other_folders);
    put_number(bytes, "jobs", options->jobs);
    put_number(bytes, "ignore-kept", options->ignore_kept);
    put_number(bytes, "trained-here", options->was_trained_here);
    put_number(bytes, "remake-all", options->remake_all);
    tn_record_close(bytes);
    return tn_write_file(file, bytes->str, bytes->len, error);
}

static void put_output(GString *bytes, const TnOutput *output)
{
    tn_record_put(bytes, "path", output->path);
    tn_record_put(bytes, "compiler", output->compiler);
    tn_record_put_all(bytes, "source", TN_STRV(output->sources));
    put_number(bytes, "kind", output->kind);
    put_number(bytes, "family", output->family);
    tn_record_close(bytes);
}

static void put_step(GString *bytes, const TnBuildStep *step)
{
    tn_record_put(bytes, "output", step->output);
    tn_record_put(bytes, "source", step->source);
    tn_record_put(bytes, "command", step->command);
    tn_record_put(bytes, "fallback", step->fallback);
    put_number(bytes, "kind", step->kind);
    tn_record_close(bytes);
}

bool tn_builder_answer(const char *file, TnBuildResult *result, const GError *failure,
                       GError **error)
{
    g_autoptr(TnBuildResult) taken = result;
    g_autoptr(GString) bytes = g_string_new(NULL);

    if (result != NULL) {
        put_number(bytes, "seconds", result->seconds);
        put_number(bytes, "setup-seconds", result->setup_seconds);
        put_number(bytes, "retried", result->retried);
    } else {
        tn_record_put(bytes, "error", failure->message);
        put_number(bytes, "unreached", g_error_matches(failure, TN_ERROR, TN_ERROR_UNREACHED));
    }
    tn_record_close(bytes);
    for (guint i = 0; result != NULL && i < result->outputs->len; i++)
        put_output(bytes, result->outputs->pdata[i]);
    for (guint i = 0; result != NULL && i < result->steps->len; i++)
        put_step(bytes, result->steps->pdata[i]);
    return tn_write_file(file, bytes->str, bytes->len, error);
}

static void print_event(const TnEvent *event, void *data)
{
    g_autoptr(json_t) object = tn_event_to_json(event);

    json_dumpf(object, stdout, JSON_COMPACT);
    (void)fputc('\n', stdout);
    (void)fflush(stdout);
}

bool tn_builder_serve(const char *file, GError **error)
{
    g_autofree char *request = tn_read_file(file, LARGEST_FILE, NULL, error);
    g_autoptr(TnEvents) events = tn_events_new();
    g_autoptr(GError) failure = NULL;

    if (request == NULL || !tn_remove_tree(file, error))
        return false;
    tn_events_subscribe(events, print_event, NULL);

    g_auto(GStrv) others = tn_record_values(request, "other-folder");
    const TnBuildOptions options = {.folder = text_in(request, "folder"),
                                    .other_folders = TN_STRV(others),
                                    .command = text_in(request, "command"),
                                    .toolchain = text_in(request, "toolchain"),
                                    .preset = text_in(request, "preset"),
                                    .state_folder = text_in(request, "state"),
                                    .store = text_in(request, "store"),
                                    .seen_as = text_in(request, "seen-as"),
                                    .jobs = (int)number_in(request, "jobs"),
                                    .was_trained_here = number_in(request, "trained-here") != 0,
                                    .ignore_kept = number_in(request, "ignore-kept") != 0,
                                    .remake_all = number_in(request, "remake-all") != 0};
    TnBuildResult *result = tn_builder_build(&options, events, &failure);
    return tn_builder_answer(file, result, failure, error);
}

static void take_record(TnBuildResult *result, const char *record)
{
    if (text_in(record, "path") != NULL) {
        TnOutput *output = g_new(TnOutput, 1);

        *output = (TnOutput){
            (TnOutputKind)number_in(record, "kind"), g_strdup(text_in(record, "path")),
            g_strdup(text_in(record, "compiler")), (TnCompilerFamily)number_in(record, "family"),
            tn_record_values(record, "source")};
        g_ptr_array_add(result->outputs, output);
    } else {
        TnBuildStep *step = g_new(TnBuildStep, 1);

        *step = (TnBuildStep){
            (TnBuildStepKind)number_in(record, "kind"), g_strdup(text_in(record, "output")),
            g_strdup(text_in(record, "source")), g_strdup(text_in(record, "command")),
            g_strdup(text_in(record, "fallback"))};
        g_ptr_array_add(result->steps, step);
    }
}

/* A command keeps its paths, which tell whether it depends on where it ran. */
static GString *move_paths(const char *bytes, size_t size, const char *view, const char *project)
{
    GString *moved = g_string_sized_new(size);

    for (const char *field = bytes; field < bytes + size; field += strlen(field) + 1) {
        g_autofree char *text = g_str_has_prefix(field, "command=")
            ? g_strdup(field)
            : tn_replace_path(field, view, project);

        g_string_append_len(moved, text, (gssize)strlen(text) + 1);
    }
    return moved;
}

TnBuildResult *tn_builder_result(const char *file, const char *view, const char *project,
                                 GError **error)
{
    size_t size = 0;
    g_autofree char *bytes = tn_read_file(file, LARGEST_FILE, &size, error);

    if (bytes == NULL)
        return NULL;

    g_autoptr(GString) moved = move_paths(bytes, size, view, project);
    const char *next = moved->str, *end = moved->str + moved->len;
    const char *record = tn_record_take(&next, end) ?: "";
    if (text_in(record, "seconds") == NULL) {
        tn_fail_as(error,
                   number_in(record, "unreached") != 0 ? TN_ERROR_UNREACHED : TN_ERROR_FAILED, "%s",
                   text_in(record, "error") ?: _("the build ended with no result"));
        return NULL;
    }

    TnBuildResult *result = tn_build_result_new();
    result->seconds = number_in(record, "seconds");
    result->setup_seconds = number_in(record, "setup-seconds");
    result->retried = (guint)number_in(record, "retried");
    while ((record = tn_record_take(&next, end)) != NULL)
        take_record(result, record);
    return result;
}

static const char *member(const json_t *event, const char *name)
{
    return json_string_value(json_object_get(event, name)) ?: "";
}

static unsigned count_member(const json_t *event, const char *name)
{
    return (unsigned)json_integer_value(json_object_get(event, name));
}

void tn_builder_relay(const char *line, int stream, TnEvents *events, GString *output)
{
    g_autoptr(json_t) event = json_loads(line, 0, NULL);
    const char *kind = member(event, "event"), *text = member(event, "text");

    if (event == NULL)
        tn_emit_output(line, stream, events);
    else if (output != NULL && g_str_equal(kind, "output"))
        g_string_append_printf(output, "%s\n", text);
    else if (g_str_equal(kind, "output"))
        tn_emit_output(
            text, g_str_equal(member(event, "stream"), "stdout") ? STDOUT_FILENO : STDERR_FILENO,
            events);
    else if (output == NULL && g_str_equal(kind, "diagnostic"))
        tn_emit_diagnostic(events,
                           &(TnDiagnostic){member(event, "file"), count_member(event, "line"),
                                           count_member(event, "column"), member(event, "severity"),
                                           text});
    else if (g_str_equal(kind, "warning"))
        tn_emit_warning(events, "%s", text);
    else if (g_str_equal(kind, "note") || g_str_equal(member(event, "name"), "configure"))
        if (!g_str_equal(kind, "step-ended"))
            tn_emit_note(events, "%s", text);
}
