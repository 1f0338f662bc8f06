#include "debug/mpi/job.h"

#include "debug/cuda/ranks.h"
#include "debug/launch/drive.h"
#include "debug/launch/prepare.h"
#include "debug/launch/process.h"
#include "debug/mpi/debuggers.h"
#include "debug/mpi/host.h"
#include "debug/mpi/line.h"
#include "debug/mpi/slurm.h"

#include <string.h>
#include <sys/resource.h>

enum {
    LEAVE_SECONDS = 5
};

typedef struct {
    TnLauncher launcher;
    TnSession *session;
    const TnDebugRequest *request;
    char *name; /* by which the wrappers find the relays */
    TnRoster *roster;
    TnTarget *target;
    TnLaunched launched; /* the user's launcher */
    bool leaving;
} MpiJob;

static void on_rank_exited(TnLauncher *launcher, int rank, int status)
{
    tn_roster_dismiss(((MpiJob *)launcher)->roster, rank, status);
}

static bool is_busy(TnLauncher *launcher)
{
    return tn_launched_is_running(&((MpiJob *)launcher)->launched);
}

/* A launcher that sees its ranks end cleans up after them, which one that is killed can't. */
static void destroy(TnLauncher *launcher)
{
    MpiJob *job = (MpiJob *)launcher;
    bool started = tn_roster_is_complete(job->roster);

    job->leaving = true;
    tn_roster_free(job->roster);
    for (gint64 deadline = tn_deadline(LEAVE_SECONDS);
         started && is_busy(launcher) && tn_poll_until(deadline);)
        continue;
    tn_launched_end(&job->launched, "TERM");
    tn_target_free(job->target);
    g_free(job->name);
    g_free(job);
}

static void on_launcher_line(const char *line, int stream, void *data)
{
    MpiJob *job = data;
    g_autofree char *lead = g_strdup_printf(TN_RANK_CALL " %s ", job->name);
    const char *call = strstr(line, lead);
    g_auto(GStrv) words = g_strsplit(call != NULL ? call + strlen(lead) : "", " ", -1);
    g_autoptr(GError) error = NULL;

    if (tn_launched_take_line(&job->launched, line) || job->leaving)
        return;
    if (g_strv_length(words) < 3) {
        tn_emit_output(line, stream, job->session->events);
        return;
    }

    TnNode node = *words[1] != '\0' ? (TnNode){words[2], words[1]} : (TnNode){words[0], NULL};

    if (!tn_nodes_reach(job->roster->nodes, &node, (const char *[]){"relay", job->name, NULL},
                        &error))
        tn_session_fail(job->session, error);
}

static bool await_relays(MpiJob *job, TnPacketType type, GError **error)
{
    while (!tn_nodes_all_sent(job->roster->nodes, type) && job->session->failure == NULL
           && tn_poll_until(TN_NO_DEADLINE))
        continue;
    return tn_session_check(job->session, error);
}

static bool start_launcher(MpiJob *job, GError **error)
{
    const char *wrapper[] = {tn_nodes_agent(job->roster->nodes), "wrap", job->name, NULL};
    g_autoptr(TnWords) argv = tn_words_new(NULL);
    TnSpawn spawn = {.input = {job->request->pass_input ? TN_STREAM_INHERIT : TN_STREAM_NULL},
                     .on_line = on_launcher_line,
                     .data = job};

    if (!tn_job_line(job->target, wrapper, argv, error))
        return false;
    spawn.argv = tn_words_argv(argv);
    return tn_launched_start(&job->launched, job->target, spawn, error);
}

static bool is_complete(const void *roster)
{
    return tn_roster_is_complete(roster);
}

static bool await_ranks(MpiJob *job, GError **error)
{
    if (!tn_launched_await(&job->launched, job->session, is_complete, job->roster, error))
        return false;
    if (tn_roster_is_complete(job->roster))
        return true;

    g_autofree char *how = tn_exit_describe(tn_process_exit(job->launched.process));

    return tn_fail(error,
                   job->roster->present > 0
                       ? N_("the launcher %s before every rank had started\nCheck that this runs "
                            "without tunan: %s %s")
                       : N_("the launcher %s before any rank had started\nCheck that this runs "
                            "without tunan: %s %s"),
                   how, job->request->mpi, job->request->command[0]);
}

static bool launch(MpiJob *job, GError **error)
{
    if (job->request->host != NULL) {
        char *agent = tn_job_send_agent(job->target, error);

        if (agent == NULL)
            return false;
        tn_nodes_go_through(job->roster->nodes, job->request->host, agent);
    }
    return tn_nodes_reach(job->roster->nodes, &(TnNode){NULL},
                          (const char *[]){"relay", job->name, NULL}, error)
        && await_relays(job, TN_PACKET_READY, error) && start_launcher(job, error)
        && await_ranks(job, error);
}

static bool search_slurm(MpiJob *job, const char *id, GError **error)
{
    g_auto(TnSlurmJob) found = {0};

    if (!tn_slurm_find(id, &found, error))
        return false;
    for (char **name = found.nodes; name != NULL && *name != NULL; name++) {
        if (!tn_nodes_reach(job->roster->nodes, &(TnNode){*name, found.job},
                            (const char *[]){"attach", "slurm", found.key, NULL}, error))
            return false;
    }
    return await_relays(job, TN_PACKET_SEARCHED, error);
}

static bool search_below(MpiJob *job, const char *pid, GError **error)
{
    return tn_nodes_reach(job->roster->nodes, &(TnNode){NULL},
                          (const char *[]){"attach", "pid", pid, NULL}, error)
        && await_relays(job, TN_PACKET_SEARCHED, error);
}

static bool attach(MpiJob *job, GError **error)
{
    const char *name = job->request->job;
    const char *id = g_str_has_prefix(name, "slurm:") ? name + strlen("slurm:") : name;
    bool may_be_pid = g_ascii_string_to_unsigned(name, 10, 1, G_MAXUINT32, NULL, NULL);

    if (!tn_slurm_is_id(id))
        return tn_fail_as(
            error, TN_ERROR_USAGE,
            "--job %s: give the launcher's process id, or Slurm's JOB, JOB.STEP or JOB_TASK", name);
    if ((may_be_pid && !search_below(job, id, error))
        || (job->roster->present == 0 && !search_slurm(job, id, error)))
        return false;
    if (job->roster->present == 0)
        return tn_fail(error,
                       "%s is neither a launcher nor a Slurm job with running ranks of yours\n"
                       "Give the process id of mpirun or, for srun, the job's id from squeue.",
                       name);

    g_autofree char *absent = tn_roster_absent(job->roster);

    if (*absent != '\0')
        return tn_fail(error,
                       "cannot find ranks %s of job %s\n"
                       "They have ended, have yet to start, or are on nodes that the launcher "
                       "did not reach by ssh.",
                       absent, name);
    return true;
}

static bool start_debuggers(MpiJob *job, GError **error)
{
    const GPtrArray *members = job->roster->members;
    struct rlimit files;

    for (guint rank = 0; rank < members->len; rank++)
        job->session->has_many_programs |= strcmp(((const TnMember *)members->pdata[rank])->program,
                                                  ((const TnMember *)members->pdata[0])->program)
            != 0;
    /* Each node takes descriptors here, and so does each rank whose debugger is reached from here.
     */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    return (job->target->kind == TN_DEBUGGER_CUDA_GDB
                ? tn_cuda_start_ranks
                : tn_job_start_debuggers)(job->roster, job->target, error);
}

bool tn_job_open(TnSession *session, const TnDebugRequest *request, GError **error)
{
    g_autoptr(TnStep) step =
        tn_step_begin(session->events, "connect",
                      session->attached ? N_("Attaching to job %s") : N_("Launching %s"),
                      session->attached ? request->job : request->mpi);
    MpiJob *job = g_new(MpiJob, 1);
    bool found = false;

    *job = (MpiJob){{on_rank_exited, is_busy, destroy},
                    session,
                    request,
                    g_uuid_string_random(),
                    tn_roster_new(session, request->remote_shell)};
    session->launcher = &job->launcher;
    if (session->attached && !attach(job, error))
        return false;

    const TnMember *first = job->roster->present > 0 ? job->roster->members->pdata[0] : NULL;

    job->target =
        tn_target_new(request, first != NULL ? first->program : NULL, session->events, error);
    if (job->target == NULL || (!session->attached && !launch(job, error))
        || !tn_cuda_share_gpus(job->roster, job->target, error) || !start_debuggers(job, error))
        return false;
    session->program = g_strdup(job->target->remote_program ?: job->target->program);
    /* At the entry point the program's libraries are there, so breakpoints in them are not pending.
     */
    return (session->attached || job->target->interpreter == NULL
            || tn_session_run_to(session, "_start", &found, error))
        && tn_step_done(step);
}
