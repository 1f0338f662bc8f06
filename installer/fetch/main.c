/* tunan-fetch: all of installing that needs libcurl, libarchive or OpenSSL, which take longer to
 * load than the rest of tunan takes to run. installer/jobs.h says how it is called. */
#include "base/interrupt.h"
#include "installer/fetch/task.h"
#include "installer/jobs.h"

#include <locale.h>
#include <signal.h>
#include <string.h>

static const struct {
    const char *name;
    bool (*run)(TnTask *task, GError **error);
} actions[] = {
    {"install", tn_task_install},   {"verify", tn_task_verify}, {"repair", tn_task_repair},
    {"download", tn_task_download}, {"pack", tn_task_pack},     {"check", tn_task_check},
};

static void print_event(const TnEvent *event, void *data)
{
    g_autoptr(json_t) object = tn_event_to_json(event);

    json_dumpf(object, stdout, JSON_COMPACT);
    putchar('\n');
    fflush(stdout);
}

static void take_settings(TnTask *task, char **settings)
{
    task->offline = g_strv_contains((const char *const *)settings, TN_JOB_OFFLINE);
    task->skip_smoke_test = g_strv_contains((const char *const *)settings, TN_JOB_SKIP_SMOKE_TEST);
    for (; *settings != NULL; settings++)
        if (g_str_has_prefix(*settings, TN_JOB_HOST_SHELF))
            task->host_shelf = *settings + strlen(TN_JOB_HOST_SHELF);
}

static bool run(TnTask *task, int argc, char **argv, GError **error)
{
    task->release = tn_release_parse(g_getenv(TN_JOB_RELEASE_VARIABLE) ?: "");
    g_unsetenv(TN_JOB_RELEASE_VARIABLE);
    for (size_t i = 0; task->release != NULL && argc >= 3 && i < G_N_ELEMENTS(actions); i++)
        if (g_str_equal(argv[1], actions[i].name)) {
            task->place = argv[2];
            take_settings(task, argv + 3);
            return actions[i].run(task, error);
        }
    return tn_fail(error, "tunan-fetch is for tunan to run; see `tunan install --help`");
}

static void emit_result(const TnTask *task)
{
    g_autofree char *release = tn_release_print(task->release);
    /* A path need not be UTF-8. */
    g_autofree char *location = g_filename_to_uri(task->path, NULL, NULL);

    tn_emit_result(task->events,
                   json_pack("{so ss ss sO*}", "release", tn_json_text(release), "status",
                             task->status, "location", location, "problems", task->problems),
                   NULL);
}

int main(int argc, char **argv)
{
    g_autoptr(TnEvents) events = tn_events_new();
    g_autoptr(GError) error = NULL;
    TnTask task = {.events = events};

    tn_language_init();
    /* libarchive converts the names of entries to the locale's encoding. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* A limit on file size is then an error like a full disk, with the same cleaning up. */
    (void)signal(SIGXFSZ, SIG_IGN);
    tn_catch_interrupts();
    tn_events_subscribe(events, print_event, NULL);

    if (run(&task, argc, argv, &error))
        emit_result(&task);
    else
        tn_emit_error(events, error);
    g_clear_pointer(&task.release, tn_release_free);
    g_free(task.path);
    json_decref(task.problems);
    return error == NULL ? EXIT_SUCCESS : EXIT_FAILURE;
}
