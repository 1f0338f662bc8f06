#include "debug/cuda/memcheck.h"

#include "agent/rank/protocol.h"
#include "base/file.h"
#include "base/home.h"
#include "debug/channel.h"
#include "debug/cuda/checks.h"
#include "debug/cuda/sanitizer.h"

#include <string.h>

#define SANITIZER "compute-sanitizer"

typedef struct {
    TnLauncher launcher;
    TnSession *session;
    TnTarget *target;
    TnProcess *process;
    GPtrArray *logs; /* by rank */
    int reading;     /* the rank whose line is being read */
    char *group;     /* of the processes on the host */
} Memcheck;

#define GROUP "tunan-group "

/* sshd gives each command a process group of its own. */
static const char host_script[] = "echo " GROUP "$$; exec \"$@\"";

static void on_found(void *data, TnFinding *finding)
{
    Memcheck *memcheck = data;
    const TnDebugRequest *request = memcheck->target->request;
    const char *within = request->host_folder != NULL && finding->path != NULL
        ? tn_path_within(request->host_folder, finding->path)
        : finding->path;

    if (within != finding->path) {
        g_autofree char *there = finding->path;

        finding->path = g_build_filename(request->folder, within, NULL);
    }
    finding->rank = memcheck->reading;
    memcheck->session->listener.found(memcheck->session, finding);
}

static void begin_ranks(Memcheck *memcheck, int size)
{
    tn_session_set_size(memcheck->session, size);
    for (int rank = 0; rank < size; rank++) {
        g_ptr_array_add(memcheck->logs, tn_sanitizer_log_new(on_found, memcheck));
        memcheck->session->listener.running(memcheck->session, rank);
    }
}

/* `parts` has a rank, the number of ranks, and the text. */
static void read_sanitizer_line(Memcheck *memcheck, char **parts)
{
    int rank = (int)g_ascii_strtoll(parts[0], NULL, 10);

    if (memcheck->logs->len == 0)
        begin_ranks(memcheck, (int)g_ascii_strtoll(parts[1], NULL, 10));
    if (rank < (int)memcheck->logs->len) {
        memcheck->reading = rank;
        tn_sanitizer_log_read(memcheck->logs->pdata[rank], parts[2]);
    }
}

/* The sanitizer shares the program's output, so its line may follow an unfinished one. A launcher
 * may also pass on another rank's line before the newline of this one. */
static void on_line(const char *line, int stream, void *data)
{
    Memcheck *memcheck = data;
    g_auto(GStrv) parts =
        g_regex_split_simple(TN_RANK_CHECK " (\\d{1,7})/(\\d{1,7})(?: |$)", line, G_REGEX_RAW, 0);
    guint count = g_strv_length(parts);

    if (memcheck->target->request->host != NULL && memcheck->group == NULL
        && g_str_has_prefix(line, GROUP))
        memcheck->group = g_strdup(line + strlen(GROUP));
    else if (count < 4 || *parts[0] != '\0')
        tn_emit_output(count < 4 ? line : parts[0], stream, memcheck->session->events);
    for (guint i = 1; i + 2 < count; i += 3)
        read_sanitizer_line(memcheck, parts + i);
}

static void on_end(void *data)
{
    Memcheck *memcheck = data;
    const TnExit *exit = tn_process_exit(memcheck->process);
    const TnHost *host = memcheck->target->request->host;

    for (int rank = 0; rank < (int)memcheck->logs->len; rank++) {
        memcheck->reading = rank;
        tn_sanitizer_log_read(memcheck->logs->pdata[rank], "");
    }

    bool lost = host != NULL && exit->status == TN_HOST_SSH_FAILED
        && json_array_size(memcheck->session->findings) == 0;

    for (int rank = 0; rank < (int)memcheck->logs->len; rank++)
        memcheck->session->listener.exited(memcheck->session, rank,
                                           lost ? TN_STATUS_LOST : exit->status,
                                           tn_signal_name(exit->signal));
}

static void destroy(TnLauncher *launcher)
{
    Memcheck *memcheck = (Memcheck *)launcher;

    if (memcheck->group != NULL && tn_process_exit(memcheck->process) == NULL)
        tn_host_signal_group(memcheck->target->request->host, "KILL", memcheck->group);
    g_clear_pointer(&memcheck->process, tn_process_free);
    g_ptr_array_unref(memcheck->logs);
    tn_target_free(memcheck->target);
    g_free(memcheck->group);
    g_free(memcheck);
}

/* Neighbouring allocations touch, so without padding a small overrun lands in the next one. */
static TnWords *make_command(const TnTarget *target, const char *sanitizer)
{
    const TnDebugRequest *request = target->request;
    TnWords *argv = tn_words_new(NULL);
    g_autofree char *wrapper = tn_libexec_path("tunan-rank");

    if (request->host != NULL)
        tn_words_add(argv, "sh", "-c", host_script, "sh", NULL);
    if (request->mpi != NULL) {
        tn_words_add_launcher(argv, request->mpi);
        tn_words_add(argv, wrapper, "check", request->all_gpus ? TN_RANK_ALL_GPUS : TN_RANK_ONE_GPU,
                     sanitizer, NULL);
    } else {
        tn_words_add(argv, sanitizer, "--prefix", TN_RANK_CHECK " 0/1", NULL);
    }
    tn_words_add(argv, "--strip-paths", "no", "--leak-check", "full", "--padding", "256",
                 target->remote_program ?: target->program, NULL);
    tn_words_extend(argv, request->command + 1);
    return argv;
}

static bool start(Memcheck *memcheck, const char *sanitizer, GError **error)
{
    const TnDebugRequest *request = memcheck->target->request;
    g_autoptr(TnWords) words = make_command(memcheck->target, sanitizer);
    TnSpawn spawn = {.argv = tn_words_argv(words),
                     .folder = request->folder,
                     .environment = (const char *const *)memcheck->target->environment,
                     .input = {request->pass_input ? TN_STREAM_INHERIT : TN_STREAM_NULL},
                     .output = {TN_STREAM_LINES},
                     .errors = {TN_STREAM_LINES},
                     .on_line = on_line,
                     .on_exit = on_end,
                     .data = memcheck,
                     .own_group = true};
    G_GNUC_UNUSED g_auto(GStrv) argv =
        tn_host_redirect(request->host, request->host_folder,
                         request->host != NULL ? request->variables : NULL, &spawn);

    memcheck->process = tn_process_start(&spawn, error);
    return memcheck->process != NULL;
}

/* There is no limit on the wait, since a job may be in a queue. */
static bool await_ranks(Memcheck *memcheck, GError **error)
{
    while (memcheck->logs->len == 0 && tn_process_exit(memcheck->process) == NULL
           && tn_poll_until(TN_NO_DEADLINE))
        continue;
    if (!tn_session_check(memcheck->session, error))
        return false;
    if (memcheck->logs->len > 0)
        return true;

    g_autofree char *how = tn_exit_describe(tn_process_exit(memcheck->process));

    return tn_fail(error, "the launcher %s before any rank had started\nCheck that it runs: %s",
                   how, memcheck->target->request->mpi);
}

static bool check_and_start(Memcheck *memcheck, GError **error)
{
    const TnTarget *target = memcheck->target;
    g_autoptr(TnCudaSurvey) survey = tn_cuda_survey(target, SANITIZER, error);
    g_autofree char *obstacle = survey != NULL
        ? tn_cuda_gpu_obstacle(target, survey) ?: tn_cuda_tool_obstacle(target, survey, SANITIZER)
        : NULL;

    if (survey == NULL)
        return false;
    if (obstacle != NULL)
        return tn_fail(error, "--memcheck: %s", obstacle);
    memcheck->session->description = tn_cuda_describe(survey, SANITIZER);
    if (target->request->mpi == NULL)
        begin_ranks(memcheck, 1);
    return start(memcheck, survey->tool, error) && await_ranks(memcheck, error);
}

bool tn_memcheck_open(TnSession *session, const TnDebugRequest *request, GError **error)
{
    TnTarget *target = tn_target_new(request, NULL, session->events, error);

    if (target == NULL)
        return false;

    Memcheck *memcheck = g_new(Memcheck, 1);

    *memcheck = (Memcheck){
        {.destroy = destroy}, session, target, .logs = TN_ARRAY_OF(tn_sanitizer_log_free)};
    session->launcher = &memcheck->launcher;
    session->program = g_strdup(target->remote_program ?: target->program);
    session->undebuggable = SANITIZER " runs the program, and no debugger can hold it meanwhile";
    return check_and_start(memcheck, error);
}
