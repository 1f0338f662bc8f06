#include "base/file.h"
#include "base/quantity.h"
#include "cli/dap_streams.h"
#include "cli/debug_request.h"
#include "debug/dap/server.h"
#include "debug/launch/open.h"
#include "tee/run/open.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Owns all that the request points to. */
typedef struct {
    TnContext *context;
    TnResolvedRequest resolved;
    GPtrArray *strings;
    GPtrArray *vectors;
} EditorLaunch;

static double seconds_of(const json_t *value)
{
    double seconds = json_number_value(value);

    tn_parse_duration(json_string_value(value) ?: "", 1, &seconds);
    return seconds;
}

static const char *keep(EditorLaunch *launch, char *text)
{
    g_ptr_array_add(launch->strings, text);
    return text;
}

/* An editor's process picker gives a number as a string, and a person may do the opposite. */
static const char *as_text(EditorLaunch *launch, const json_t *value)
{
    if (json_is_number(value))
        return keep(launch, json_dumps(value, JSON_ENCODE_ANY));
    return json_is_string(value) ? keep(launch, g_strdup(json_string_value(value))) : NULL;
}

static const char *text_of(EditorLaunch *launch, const json_t *arguments, const char *key)
{
    return as_text(launch, json_object_get(arguments, key));
}

/* FIRST, unless it is NULL, and then a list's items or an object's NAME=VALUE pairs. */
static const char *const *words_of(EditorLaunch *launch, const char *first, json_t *value)
{
    TnWords *words = tn_words_new(first, NULL);
    const char *name = NULL;
    json_t *item = NULL;

    for (size_t i = 0; i < json_array_size(value); i++)
        tn_words_add(words, as_text(launch, json_array_get(value, i)), NULL);
    json_object_foreach(value, name, item)
        tn_words_printf(words, "%s=%s", name, as_text(launch, item));
    g_ptr_array_add(launch->vectors, words);
    return tn_words_argv(words);
}

static bool check_arguments(const json_t *arguments, GError **error)
{
    static const char *const lists[] = {"args", "setup", "append"};
    const json_t *variables = json_object_get(arguments, "env");
    const char *terminal = json_string_value(json_object_get(arguments, "tty"));

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const json_t *list = json_object_get(arguments, lists[i]);
        bool valid = list == NULL || json_is_array(list);

        for (size_t j = 0; j < json_array_size(list); j++)
            valid = valid
                && (json_is_string(json_array_get(list, j))
                    || json_is_number(json_array_get(list, j)));
        if (!valid)
            return tn_fail(error, "\"%s\" must be a list of strings, such as [\"-n\", \"3\"]",
                           lists[i]);
    }
    if (terminal != NULL && !g_regex_match_simple("^/dev/[a-z0-9/]+\\z", terminal, 0, 0))
        return tn_fail(error, "\"tty\" must be a terminal's path, such as \"/dev/pts/3\"");
    return variables == NULL || json_is_object(variables)
        || tn_fail(error, "\"env\" must be an object, such as {\"OMP_NUM_THREADS\": \"2\"}");
}

static bool read_request(EditorLaunch *launch, const json_t *arguments, GError **error)
{
    const char *program = text_of(launch, arguments, "program");
    const char *folder = text_of(launch, arguments, "cwd");
    const char *pid = text_of(launch, arguments, "pid");
    bool tee = json_is_true(json_object_get(arguments, "tee"));
    const json_t *cuda = json_object_get(arguments, "cuda");
    const char *const *cores =
        words_of(launch, text_of(launch, arguments, "core"), json_object_get(arguments, "core"));
    guint64 number = 0;

    if (pid != NULL && !g_ascii_string_to_unsigned(pid, 10, 1, G_MAXINT, &number, NULL))
        return tn_fail(error, "\"pid\" is %s, which is not a process's id", pid);
    tn_debug_request_clear(&launch->resolved);
    launch->resolved.request = (TnDebugRequest){
        .folder = keep(launch,
                       g_canonicalize_filename(folder != NULL ? folder : ".",
                                               tn_project_folder(launch->context->project))),
        .command = (program != NULL && pid == NULL)
                || (tee && json_array_size(json_object_get(arguments, "args")) > 0)
            ? words_of(launch, program, json_object_get(arguments, "args"))
            : NULL,
        .variables = words_of(launch, NULL, json_object_get(arguments, "env")),
        .pid = (int)number,
        .core = *cores,
        .more_cores = *cores != NULL ? cores + 1 : NULL,
        .mpi = text_of(launch, arguments, "mpi"),
        .job = text_of(launch, arguments, "job"),
        .debugger = text_of(launch, arguments, "debugger"),
        .cuda = json_is_true(cuda) ? TN_CUDA_ALWAYS
            : json_is_false(cuda)  ? TN_CUDA_NEVER
                                   : TN_CUDA_IF_PRESENT,
        .memcheck = json_is_true(json_object_get(arguments, "memcheck")),
        .no_racecheck = json_is_false(json_object_get(arguments, "racecheck")),
        .all_gpus = json_is_true(json_object_get(arguments, "allGpus")),
        .opencl = json_is_true(json_object_get(arguments, "opencl")),
        .work_item = text_of(launch, arguments, "workItem"),
        .tee = tee ? tn_tee_open : NULL,
        .outside = json_is_true(json_object_get(arguments, "outside")),
        .dpu = text_of(launch, arguments, "dpu"),
        .array_length = (int)json_integer_value(json_object_get(arguments, "arrayLength")),
        .terminal = text_of(launch, arguments, "tty"),
        .setup = words_of(launch, NULL, json_object_get(arguments, "setup")),
        .remote_shell = text_of(launch, arguments, "remoteShell"),
        .ranks_per_debugger =
            (int)json_integer_value(json_object_get(arguments, "ranksPerDebugger")),
        .debugger_timeout = seconds_of(json_object_get(arguments, "debuggerTimeout")),
    };
    return g_file_test(launch->resolved.request.folder, G_FILE_TEST_IS_DIR)
        || tn_fail(error, "\"cwd\" is %s, which is not a folder", folder);
}

static TnSession *open_session(const json_t *arguments, TnEvents *events, void *data,
                               GError **error)
{
    EditorLaunch *launch = data;

    if (!check_arguments(arguments, error) || !read_request(launch, arguments, error)
        || !tn_debug_request_resolve(&launch->resolved, text_of(launch, arguments, "host"),
                                     text_of(launch, arguments, "toolchain"), launch->context,
                                     error)
        || !tn_dap_redirect(arguments, &launch->resolved.request, launch->strings, error))
        return NULL;
    return tn_session_open(&launch->resolved.request, events, error);
}

static bool run_dap(TnContext *context, GError **error)
{
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) vectors = TN_ARRAY_OF(g_array_unref);
    EditorLaunch launch = {context, .strings = strings, .vectors = vectors};
    /* Standard input itself may become the program's. */
    tn_autofd int requests = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    tn_autofd int protocol = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);

    /* Nothing else that is printed may land among the protocol's messages. */
    if (requests < 0 || protocol < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return tn_fail_errno(error, "cannot take over standard input and output");

    bool served = tn_dap_serve(requests, protocol, open_session, &launch, context->events, error);

    tn_debug_request_clear(&launch.resolved);
    return served;
}

const TnCommand tn_command_dap = {
    .name = "dap",
    .usage = "",
    .summary = N_("Serve the Debug Adapter Protocol to an editor, on standard input and output"),
    .description = N_(
        "A launch or attach request takes: program, args, cwd, env, stopOnEntry, pid, core, mpi,\n"
        "job, host, toolchain, debugger, cuda, memcheck, racecheck, allGpus, opencl, tee, outside, "
        "dpu,\n"
        "workItem, arrayLength, setup, remoteShell, ranksPerDebugger and debuggerTimeout,\n"
        "which mean what the options of `tunan debug` do. stdin, stdout and stderr name files\n"
        "for the program's streams, and append lists the outputs that are added to."),
    .flags = TN_COMMAND_RECORDED | TN_COMMAND_PROJECT,
    .run = run_dap,
};
