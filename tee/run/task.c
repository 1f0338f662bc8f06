#include "tee/run/task.h"

#include "tee/run/open.h"

#include <string.h>
#include <unistd.h>

enum {
    LONGEST_LINE = 1 << 20
};

static char *find_java(const TnDebugRequest *request, GError **error)
{
    g_autoptr(TnToolchain) there = NULL;

    if (request->host == NULL)
        return tn_toolchain_find_tool(request->toolchain, "java") ?: g_strdup("java");
    if (request->toolchain == NULL || request->toolchain->java == NULL)
        return g_strdup("java");

    g_autofree char *spec = tn_toolchain_spec(request->toolchain);

    return tn_toolchain_resolve_on_host(request->host, spec, request->folder, &there, error)
        ? g_strdup(there->java ?: "java")
        : NULL;
}

static bool choose_variables(TnTeeTask *task, GError **error)
{
    const char *language = tn_tee_language(task->package->main);
    g_autofree char *java =
        strcmp(language, "java") == 0 ? find_java(task->request, error) : g_strdup("java");
    const char *settings[][2] = {{"NAME", task->application->name},
                                 {"MAIN", task->package->main},
                                 {"RUNTIME", language},
                                 {"JAVA", java},
                                 {"PYTHON", task->application->python}};

    task->variables = g_strdupv((char **)task->request->variables);
    for (size_t i = 0; java != NULL && i < G_N_ELEMENTS(settings); i++)
        task->variables = g_environ_setenv(task->variables, settings[i][0], settings[i][1], TRUE);
    return java != NULL;
}

bool tn_tee_task_init(TnTeeTask *task, TnSession *session, const TnDebugRequest *request,
                      GError **error)
{
    *task = (TnTeeTask){session, request, .streams = {{g_string_new(NULL)}, {g_string_new(NULL)}}};
    task->application = tn_tee_application_new(request->project, error);
    if (task->application == NULL)
        return false;
    task->arguments = request->command != NULL
        ? g_strdupv((char **)request->command)
        : tn_project_words(request->project, TN_TEE_SECTION, "arguments");
    task->environment = g_environ_unsetenv(
        tn_toolchain_environ(request->toolchain, g_get_environ()), TN_TEE_PASSPHRASE);
    session->kind = "tee";
    session->program = g_strdup(task->application->package);
    tn_session_set_size(session, 1);
    task->package = tn_package_open(task->application, session->events, error);
    return task->package != NULL && choose_variables(task, error);
}

void tn_tee_task_clear(TnTeeTask *task)
{
    /* Its `on_closed` still looks at it. */
    if (task->site != NULL)
        tn_tee_site_free(task->site);
    g_clear_pointer(&task->package, tn_package_free);
    g_clear_pointer(&task->application, tn_tee_application_free);
    g_strfreev(task->arguments);
    g_strfreev(task->environment);
    g_strfreev(task->variables);
    g_string_free(task->streams[0].unfinished, TRUE);
    g_string_free(task->streams[1].unfinished, TRUE);
}

bool tn_tee_task_deploy(TnTeeTask *task, const char *part, TnTeeSiteOptions options, GError **error)
{
    const TnHost *host = task->request->host;
    g_autofree char *from = tn_scratch_path(task->package->scratch, part);
    g_autoptr(TnStep) step = host != NULL
        ? tn_step_begin(task->session->events, "deploy", "Deploying %s to %s",
                        task->application->name, host->name)
        : tn_step_begin(task->session->events, "deploy", "Deploying %s here",
                        task->application->name);

    options.host = host;
    options.environment = (const char *const *)task->environment;
    options.variables = (const char *const *)task->variables;
    task->site = tn_tee_site_open(&options, error);
    return task->site != NULL && tn_tee_site_send(task->site, from, ".", error)
        && tn_step_done(step);
}

void tn_tee_task_describe(TnTeeTask *task, const TnTeeProfile *profile, const char *what)
{
    const TnHost *host = task->request->host;
    bool outside = profile == NULL || !profile->is_tee;
    GString *text = g_string_new(what);

    if (host != NULL)
        g_string_append_printf(text, _(", on %s"), host->name);
    if (profile != NULL)
        g_string_append_printf(text, _(", by the profile %s"), profile->name);
    g_string_append(text, outside ? _(" (not in a TEE)") : _(" (which tunan does not attest)"));
    task->session->description = g_string_free(text, FALSE);
    json_object_set_new(
        task->session->further, "tee",
        json_pack("{ss ss ss so sb}", "name", task->application->name, "language",
                  tn_tee_language(task->package->main), "sha256", task->package->digest, "profile",
                  tn_json_text(profile != NULL ? profile->name : NULL), "outside", outside));
}

static void emit_line(TnTeeTask *task, int number)
{
    TnTeeStream *stream = &task->streams[number == STDERR_FILENO];
    g_autofree char *shown = tn_tee_withhold_keys(stream->unfinished->str, &stream->scan);

    if (shown != NULL)
        tn_emit_output(shown, number, task->session->events);
    g_string_truncate(stream->unfinished, 0);
}

void tn_tee_task_output(TnTeeTask *task, int stream, const char *bytes, size_t length)
{
    GString *line = task->streams[stream == STDERR_FILENO].unfinished;

    for (const char *at = bytes; at < bytes + length; at++) {
        if (*at != '\n' && *at != '\0')
            g_string_append_c(line, *at);
        if (*at == '\n' || line->len >= LONGEST_LINE)
            emit_line(task, stream);
    }
}

void tn_tee_task_flush(TnTeeTask *task)
{
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        if (task->streams[stream == STDERR_FILENO].unfinished->len > 0)
            emit_line(task, stream);
}

bool tn_tee_open(TnSession *session, const TnDebugRequest *request, GError **error)
{
    return (request->outside ? tn_tee_open_outside : tn_tee_open_inside)(session, request, error);
}
