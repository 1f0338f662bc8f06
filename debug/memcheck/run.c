#include "debug/memcheck/run.h"

#include "agent/rank/protocol.h"
#include "base/file.h"
#include "debug/channel.h"
#include "debug/launch/prepare.h"
#include "debug/launch/process.h"
#include "debug/memcheck/checkers.h"
#include "debug/memcheck/fortran.h"
#include "debug/mpi/line.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    /* One fault often fells several ranks, a moment apart. */
    FELLOW_CRASH_MILLISECONDS = 2000,
    NOT_ENDED = -2
};

typedef struct Memcheck Memcheck;

typedef struct {
    Memcheck *memcheck;
    int number;
    TnCheckLog *log; /* NULL until it has begun, and between runs */
    int status;      /* in the first run */
    const char *signal;
} Rank;

struct Memcheck {
    TnLauncher launcher;
    TnSession *session;
    TnTarget *target;
    char *name; /* of the program's file */
    TnCheckPlan plan;
    int run; /* which of the plan's checkers has the program */
    TnLaunched launched;
    TnProcess *input_copier;
    GPtrArray *ranks;
    guint crash_timer;
    bool is_hopeless; /* another run would end as early as this one */
    bool is_over;
};

static void on_found(void *data, TnFinding *finding)
{
    const Rank *rank = data;
    Memcheck *memcheck = rank->memcheck;
    const TnDebugRequest *request = memcheck->target->request;
    const char *within = request->host_folder != NULL && finding->path != NULL
        ? tn_path_within(request->host_folder, finding->path)
        : finding->path;

    if (within != finding->path) {
        g_autofree char *there = finding->path;

        finding->path = g_build_filename(request->folder, within, NULL);
    }
    if (finding->blocks > 0 && finding->path != NULL && !memcheck->plan.on_gpu
        && tn_fortran_cannot_leak(finding->path, finding->line)) {
        tn_finding_free(finding);
        return;
    }
    finding->rank = rank->number;
    memcheck->is_hopeless = memcheck->is_hopeless || strcmp(finding->kind, "crash") == 0
        || (strcmp(finding->kind, "unchecked") == 0 && !memcheck->session->is_job);
    memcheck->session->listener.found(memcheck->session, finding);
}

static void report_unchecked(Rank *rank, const char *message)
{
    TnFinding *finding = g_new(TnFinding, 1);

    *finding = (TnFinding){0, g_strdup("unchecked"), g_strdup(message)};
    on_found(rank, finding);
}

static void on_program_line(void *data, const char *line)
{
    const Rank *rank = data;
    g_autofree char *whole = g_strconcat(line, "\n", NULL);

    tn_session_output(rank->memcheck->session, rank->number, STDERR_FILENO, whole, strlen(whole));
}

static void begin_ranks(Memcheck *memcheck, int size)
{
    tn_session_set_size(memcheck->session, size);
    for (int number = 0; number < size; number++) {
        Rank *rank = g_new(Rank, 1);

        *rank = (Rank){memcheck, number, .status = NOT_ENDED};
        g_ptr_array_add(memcheck->ranks, rank);
        memcheck->session->listener.running(memcheck->session, number);
    }
}

static TnCheckLog *log_of(Rank *rank)
{
    const Memcheck *memcheck = rank->memcheck;
    TnCheckSink sink = {on_found, on_program_line, rank, memcheck->name, memcheck->plan.uses_mpi};

    rank->log = rank->log ?: memcheck->plan.checkers[memcheck->run].new_log(&sink);
    return rank->log;
}

static void close_logs(Memcheck *memcheck)
{
    for (guint i = 0; i < memcheck->ranks->len; i++) {
        TnCheckLog *log = g_steal_pointer(&((Rank *)memcheck->ranks->pdata[i])->log);

        if (log != NULL)
            log->close(log);
    }
}

static void finish(Memcheck *memcheck)
{
    close_logs(memcheck);
    memcheck->is_over = true;
    g_clear_handle_id(&memcheck->crash_timer, g_source_remove);
    for (guint i = 0; i < memcheck->ranks->len; i++) {
        const Rank *rank = memcheck->ranks->pdata[i];

        memcheck->session->listener.exited(
            memcheck->session, rank->number,
            rank->status != NOT_ENDED ? rank->status : TN_STATUS_LOST, rank->signal);
    }
}

static gboolean finish_after_crash(void *data)
{
    Memcheck *memcheck = data;

    for (guint i = 0; i < memcheck->ranks->len; i++) {
        const Rank *rank = memcheck->ranks->pdata[i];

        if (rank->log != NULL && rank->log->in_record && rank->status == NOT_ENDED)
            return G_SOURCE_CONTINUE;
    }
    finish(memcheck);
    return G_SOURCE_REMOVE;
}

static void end_rank(Rank *rank, int status)
{
    Memcheck *memcheck = rank->memcheck;

    rank->status = status;
    rank->signal = status > 128 ? tn_signal_name(status - 128) : NULL;
    if (rank->signal == NULL || !memcheck->session->is_job)
        return;
    g_clear_handle_id(&memcheck->crash_timer, g_source_remove);
    memcheck->crash_timer = g_timeout_add(FELLOW_CRASH_MILLISECONDS, finish_after_crash, memcheck);
}

/* `parts` has a rank, the number of ranks, what follows those, and the text. */
static void read_labelled(Memcheck *memcheck, char **parts)
{
    gint64 number = tn_check_number(parts[0]);

    if (memcheck->ranks->len == 0)
        begin_ranks(memcheck, (int)tn_check_number(parts[1]));
    if (number >= memcheck->ranks->len)
        return;

    Rank *rank = memcheck->ranks->pdata[number];
    TnCheckLog *log = log_of(rank);

    if (*parts[2] != '=')
        log->read(log, parts[3]);
    else if (g_ascii_isdigit(*parts[3]))
        end_rank(rank, (int)MIN(tn_check_number(parts[3]), 255));
}

static void pass_on(const Memcheck *memcheck, const char *line, int stream)
{
    g_autofree char *whole = g_strconcat(line, "\n", NULL);

    if (!tn_session_redirect(memcheck->session, stream, whole, strlen(whole)))
        tn_emit_output(line, stream, memcheck->session->events);
}

/* compute-sanitizer shares the program's output, so its line may follow an unfinished one. A
 * launcher may also pass on another rank's line before the newline of this one. */
static void split_labelled(Memcheck *memcheck, const char *line, int stream)
{
    g_auto(GStrv) parts =
        g_regex_split_simple(TN_RANK_CHECK " (\\d{1,7})/(\\d{1,7})([ =]|$)", line, G_REGEX_RAW, 0);
    guint count = g_strv_length(parts);

    /* The program has said all this once already. */
    if (memcheck->run == 0 && (count < 5 || *parts[0] != '\0'))
        pass_on(memcheck, count < 5 ? line : parts[0], stream);
    for (guint i = 1; i + 3 < count; i += 4)
        read_labelled(memcheck, parts + i);
}

static void on_line(const char *line, int stream, void *data)
{
    Memcheck *memcheck = data;

    if (tn_launched_take_line(&memcheck->launched, line) || memcheck->is_over)
        return;
    if (memcheck->session->is_job || memcheck->plan.on_gpu) {
        split_labelled(memcheck, line, stream);
    } else if (stream == STDERR_FILENO) {
        TnCheckLog *log = log_of(memcheck->ranks->pdata[0]);

        log->read(log, line);
    } else {
        pass_on(memcheck, line, stream);
    }
}

/* For one that has not said so itself, from how the whole command ended. */
static void infer_end(Rank *rank, const TnExit *exit)
{
    const Memcheck *memcheck = rank->memcheck;
    bool remote = memcheck->target->request->host != NULL;

    if (memcheck->session->is_job && rank->log == NULL)
        report_unchecked(rank, _("this rank did not start under the checker"));
    else if (memcheck->session->is_job && !memcheck->plan.on_gpu)
        report_unchecked(rank,
                         _("the job was aborted before this rank had been checked to its end"));
    rank->status = remote && exit->status == TN_HOST_SSH_FAILED ? TN_STATUS_LOST : exit->status;
    rank->signal = tn_signal_name(exit->signal);
    if (remote && !memcheck->session->is_job)
        end_rank(rank, rank->status);
}

static void end_command(Memcheck *memcheck)
{
    /* A launcher that is killed cannot end its ranks. */
    tn_launched_end(&memcheck->launched, memcheck->session->is_job ? "TERM" : "KILL");
    g_clear_pointer(&memcheck->input_copier, tn_process_free);
}

static bool start(Memcheck *memcheck, GError **error);

static bool run_again(Memcheck *memcheck)
{
    const Rank *first = memcheck->ranks->pdata[0];
    g_autoptr(GError) error = NULL;

    if (memcheck->run + 1 == memcheck->plan.count || memcheck->is_hopeless || first->signal != NULL
        || first->status == TN_STATUS_LOST)
        return false;
    tn_emit_note(memcheck->session->events, "%s",
                 memcheck->plan.checkers[++memcheck->run].announcement);
    end_command(memcheck);
    if (!start(memcheck, &error))
        tn_session_fail(memcheck->session, error);
    return true;
}

static void on_end(void *data)
{
    Memcheck *memcheck = data;

    if (memcheck->is_over || memcheck->ranks->len == 0)
        return;
    for (guint i = 0; i < memcheck->ranks->len; i++) {
        Rank *rank = memcheck->ranks->pdata[i];

        if (rank->status == NOT_ENDED && memcheck->crash_timer == 0)
            infer_end(rank, tn_process_exit(memcheck->launched.process));
        else if (memcheck->run > 0 && rank->log == NULL)
            report_unchecked(rank, _("the program could not be run again"));
    }
    close_logs(memcheck);
    if (!run_again(memcheck))
        finish(memcheck);
}

/* A later run reads a copy of as much of our input as the first was given. */
static bool share_input(Memcheck *memcheck, int *input, GError **error)
{
    g_autofree char *copy = tn_scratch_path(memcheck->target->scratch, ".input");
    tn_autofd int kept = open(copy, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    int ends[2] = {-1, -1};

    if (kept < 0 || (memcheck->run == 0 && pipe2(ends, O_CLOEXEC) != 0))
        return tn_fail_errno(error, "cannot keep a copy of the standard input");
    *input = memcheck->run == 0 ? ends[0] : tn_steal_fd(&kept);
    if (memcheck->run > 0)
        return true;

    /* tee writes to its standard output first. */
    const char *argv[] = {"sh", "-c", "exec tee /dev/fd/3 3>&1 >\"$0\"", copy, NULL};

    memcheck->input_copier = tn_process_start(
        &(TnSpawn){.argv = argv, .input = {TN_STREAM_INHERIT}, .output = {TN_STREAM_FD, ends[1]}},
        error);
    close(ends[1]);
    return memcheck->input_copier != NULL;
}

static bool make_command(const Memcheck *memcheck, TnWords *argv, GError **error)
{
    const TnDebugRequest *request = memcheck->target->request;
    const char *const *checker = tn_words_argv(memcheck->plan.checkers[memcheck->run].command);

    if (request->mpi != NULL)
        return tn_job_line(memcheck->target, checker, argv, error);
    tn_words_extend(argv, checker);
    tn_words_add(argv, memcheck->session->program, NULL);
    tn_words_extend(argv, request->command + 1);
    return true;
}

static bool start(Memcheck *memcheck, GError **error)
{
    const TnDebugRequest *request = memcheck->target->request;
    g_autoptr(TnWords) words = tn_words_new(NULL);
    tn_autofd int input = -1;

    if (!make_command(memcheck, words, error)
        || (request->pass_input && memcheck->plan.count > 1
            && !share_input(memcheck, &input, error)))
        return false;

    TnStreamKind passed = input >= 0 ? TN_STREAM_FD : TN_STREAM_INHERIT;
    TnSpawn spawn = {.argv = tn_words_argv(words),
                     .input = {request->pass_input ? passed : TN_STREAM_NULL, input},
                     .on_line = on_line,
                     .on_exit = on_end,
                     .data = memcheck};

    return tn_launched_start(&memcheck->launched, memcheck->target, spawn, error);
}

static bool has_ranks(const void *memcheck)
{
    return ((const Memcheck *)memcheck)->ranks->len > 0;
}

static bool await_ranks(Memcheck *memcheck, GError **error)
{
    if (!tn_launched_await(&memcheck->launched, memcheck->session, has_ranks, memcheck, error))
        return false;
    if (memcheck->ranks->len > 0)
        return true;

    g_autofree char *how = tn_exit_describe(tn_process_exit(memcheck->launched.process));

    return tn_fail(error, "the launcher %s before any rank had started\nCheck that it runs: %s",
                   how, memcheck->target->request->mpi);
}

static void destroy(TnLauncher *launcher)
{
    Memcheck *memcheck = (Memcheck *)launcher;

    if (!memcheck->is_over)
        finish(memcheck);
    end_command(memcheck);
    g_ptr_array_unref(memcheck->ranks);
    tn_check_plan_clear(&memcheck->plan);
    tn_target_free(memcheck->target);
    g_free(memcheck->name);
    g_free(memcheck);
}

bool tn_memcheck_open(TnSession *session, const TnDebugRequest *request, GError **error)
{
    TnTarget *target = tn_target_new(request, NULL, session->events, error);

    if (target == NULL)
        return false;

    Memcheck *memcheck = g_new(Memcheck, 1);

    *memcheck = (Memcheck){{.destroy = destroy},
                           session,
                           target,
                           g_path_get_basename(target->program),
                           .ranks = TN_ARRAY_OF(g_free)};
    session->launcher = &memcheck->launcher;
    session->program = g_strdup(target->remote_program ?: target->program);
    session->undebuggable = _("a checker runs the program, so no debugger can stop it meanwhile");
    if (!tn_check_plan_make(&memcheck->plan, target, error))
        return false;
    session->description = g_strdup(memcheck->plan.description);
    session->kind = memcheck->plan.on_gpu ? "cuda" : session->kind;
    if (request->mpi == NULL)
        begin_ranks(memcheck, 1);
    return start(memcheck, error) && await_ranks(memcheck, error);
}
