/* Running an application outside the TEE, under a debugger that tunan drives. */
#include "debug/channel.h"
#include "tee/run/backend.h"
#include "tee/run/languages.h"

typedef struct {
    TnLauncher launcher;
    TnTeeTask task;
} Outside;

static void destroy(TnLauncher *launcher)
{
    tn_tee_task_clear(&((Outside *)launcher)->task);
    g_free(launcher);
}

static bool start(TnTeeTask *task, const TnTeeLanguage *language, GError **error)
{
    TnSession *session = task->session;
    g_autoptr(TnStep) step = tn_step_begin(session->events, "run", "Starting %s outside the TEE",
                                           task->application->name);
    TnBackend *backend = tn_tee_backend_new(task, language->adapter_script, error);

    if (backend == NULL)
        return false;
    session->at_main = language->at_main;
    tn_session_add_backend(session, backend, 0, 1);
    return tn_session_wait_still(session, NULL, TN_NO_DEADLINE, error) && tn_step_done(step);
}

bool tn_tee_open_outside(TnSession *session, const TnDebugRequest *request, GError **error)
{
    Outside *outside = g_new(Outside, 1);

    outside->launcher = (TnLauncher){.destroy = destroy};
    session->launcher = &outside->launcher;
    if (request->setup != NULL && *request->setup != NULL)
        tn_emit_warning(session->events, "--setup is only for the own prompt of jdb or pdb");
    if (!tn_tee_task_init(&outside->task, session, request, error))
        return false;

    const TnTeeLanguage *language = tn_tee_deploy_with_debugger(&outside->task, error);

    return language != NULL && start(&outside->task, language, error);
}
