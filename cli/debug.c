#include "base/file.h"
#include "base/secret/secrets.h"
#include "cli/debug_prompt.h"
#include "cli/debug_request.h"
#include "db/breakpoints.h"
#include "debug/launch/core.h"
#include "debug/launch/handoff.h"
#include "debug/launch/kinds.h"
#include "debug/launch/open.h"
#include "debug/launch/prepare.h"
#include "debug/report/batch.h"
#include "tee/run/open.h"

#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_MAX_HITS = 100
};

static TnDebugRequest given;
static TnBatchOptions batch_options;
static char *host, *toolchain, *html;
static char **cores, **breaks, **setup;
static gboolean batch, prompt, cuda, no_cuda, memcheck, no_racecheck, all_gpus, opencl, tee_task,
    outside, forget;

static const TnOption options[] = {
#include "base/options/debug.h"
    {NULL},
};

static bool is_from_project(const TnContext *context, const char *key, const char *value)
{
    return value != NULL && g_strcmp0(value, tn_project_text(context->project, "debug", key)) == 0;
}

static bool has_own_breaks(const TnContext *context)
{
    return breaks != NULL && !is_from_project(context, "break", *breaks);
}

static bool is_on_in_project(const TnContext *context, const char *key)
{
    return tn_project_boolean(context->project, "debug", key, false);
}

static void drop_option(const char **option)
{
    g_free((char *)*option);
    *option = NULL;
}

/* The file says how the project's program is started, which has no bearing on one that has been,
 * or on a kind of target that a flag names. */
static void drop_launch_settings(const TnContext *context)
{
    const struct {
        const char *key;
        gboolean *on;
    } kinds[] = {{"memcheck", &memcheck}, {"opencl", &opencl}, {"tee", &tee_task}};
    bool elsewhere = given.core != NULL || given.job != NULL;
    bool overruled = elsewhere || given.pid != 0
        || (given.dpu != NULL && !is_from_project(context, "dpu", given.dpu));

    if ((elsewhere || given.pid != 0) && is_from_project(context, "mpi", given.mpi))
        drop_option(&given.mpi);
    if (elsewhere && is_from_project(context, "host", host))
        g_clear_pointer(&host, g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        overruled = overruled || (*kinds[i].on && !is_on_in_project(context, kinds[i].key));
    for (size_t i = 0; overruled && i < G_N_ELEMENTS(kinds); i++)
        *kinds[i].on = *kinds[i].on && !is_on_in_project(context, kinds[i].key);
    if (overruled && is_from_project(context, "dpu", given.dpu))
        drop_option(&given.dpu);
    if (!tee_task && is_on_in_project(context, "outside"))
        outside = false;
    if (!opencl && is_from_project(context, "work-item", given.work_item))
        drop_option(&given.work_item);
}

static bool check_options(const TnContext *context, GError **error)
{
    const char *fault = NULL;

    if (!batch && (!tee_task || outside) && (html != NULL || context->mode != TN_RENDER_TEXT))
        fault = _("--html, --json and --events are for the report of --batch");
    else if (!batch && (!tee_task || outside) && batch_options.timeout != 0
             && tn_project_text(context->project, "debug", "timeout") == NULL)
        fault = _("--timeout is for --batch\nAt a prompt, Ctrl-C stops a program that hangs.");
    else if (!batch && tee_task && given.debugger != NULL && has_own_breaks(context))
        fault = _("--break is for tunan's prompt\nLeave out --debugger, or pass jdb's or pdb's own "
                  "command with --setup.");
    else if (batch && prompt)
        fault =
            _("--prompt is for when somebody is there to type\nLeave out --batch and --memcheck.");
    else if (given.max_frames < 0 || given.max_frames > TN_STACK_DEPTH_MAX)
        fault = _("--max-frames takes a number from 1 to 1000000");
    else if (cuda && no_cuda)
        fault = _("--cuda and --no-cuda exclude each other");
    else if (!(batch_options.timeout >= 0) || batch_options.max_hits < 0)
        fault = _("--timeout and --max-hits take a number above 0");
    else if (context->arguments[0] != NULL && context->after_dashes != NULL && cores == NULL)
        fault = _("the program and all its arguments go after `--`");
    return fault == NULL || tn_fail_as(error, TN_ERROR_USAGE, "%s", fault);
}

/* `--core core.*` leaves all but the first among the arguments. Sets *REST to what follows them. */
static TnWords *list_cores(const TnContext *context, char ***rest)
{
    TnWords *all = tn_words_new(NULL);

    tn_words_extend(all, (const char *const *)cores);
    for (*rest = context->arguments; cores != NULL && **rest != NULL; ++*rest) {
        g_autofree char *path =
            g_canonicalize_filename(**rest, tn_project_folder(context->project));
        g_autoptr(TnCore) core = tn_core_open(path, NULL);

        if (core == NULL && context->after_dashes == NULL)
            break;
        tn_words_add(all, **rest, NULL);
    }
    return all;
}

static char **command_of(const TnContext *context, char **arguments)
{
    char **words = context->after_dashes ?: arguments;

    if (words[0] == NULL && given.pid == 0 && given.job == NULL && !tee_task)
        return tn_project_words(context->project, "debug", "command");
    return g_strdupv(words);
}

static void add_unique(GPtrArray *locations, const char *location)
{
    if (!g_ptr_array_find_with_equal_func(locations, location, g_str_equal, NULL))
        g_ptr_array_add(locations, g_strdup(location));
}

/* Those of last time, if somebody is there to see them, and then those asked for. */
static GPtrArray *first_breakpoints(TnContext *context, const char *program)
{
    GPtrArray *locations = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *name = g_path_get_basename(program);
    g_autoptr(GError) error = NULL;

    if (!batch && !forget && given.core == NULL && context->database != NULL
        && !tn_breakpoints_load(context->database, given.folder, name, locations, &error))
        tn_emit_warning(context->events, "cannot recall the breakpoints: %s", error->message);
    if (locations->len > 0)
        tn_emit_note(context->events,
                     "Setting the breakpoints of last time again; --forget drops them.");
    for (char **location = breaks; location != NULL && *location != NULL && given.core == NULL;
         location++)
        add_unique(locations, *location);
    return locations;
}

static void remember_breakpoints(TnContext *context, const char *program,
                                 const GPtrArray *locations)
{
    g_autofree char *name = g_path_get_basename(program);
    g_autoptr(GError) error = NULL;

    if (given.core == NULL && context->database != NULL
        && !tn_breakpoints_save(context->database, given.folder, name, locations, &error))
        tn_emit_warning(context->events, "cannot remember the breakpoints: %s", error->message);
}

static bool hand_off(TnContext *context, TnTarget *target, GError **error)
{
    g_autoptr(GPtrArray) locations = first_breakpoints(context, target->program);

    if (!tn_hand_off(target, locations, &context->exit_status, error))
        return false;
    remember_breakpoints(context, target->program, locations);
    return true;
}

/* At a prompt, one that no longer fits the program can be mended there. */
static bool set_breakpoints(TnContext *context, TnSession *session, GError **error)
{
    if (session->undebuggable != NULL) {
        if (breaks != NULL)
            tn_emit_warning(context->events, "no breakpoint is set: %s", session->undebuggable);
        return true;
    }

    g_autoptr(GPtrArray) locations = first_breakpoints(context, session->program);

    for (guint i = 0; i < locations->len; i++) {
        g_autoptr(GError) cause = NULL;

        if (!tn_session_add_breakpoint(session,
                                       tn_breakpoint_parse(TN_BREAK_CODE, locations->pdata[i]),
                                       batch ? error : &cause)
            && cause == NULL)
            return false;
        if (cause != NULL)
            tn_emit_warning(context->events, "%s", cause->message);
    }
    return true;
}

static bool report_on(TnContext *context, TnSession *session, GError **error)
{
    json_t *report = tn_batch_run(session, &batch_options, error);

    if (report == NULL)
        return false;

    g_autofree char *text = tn_report_to_text(report);
    g_autoptr(json_t) redacted = html != NULL ? tn_secrets_redact_json(tn_secrets(), report) : NULL;
    g_autofree char *page = html != NULL ? tn_report_to_html(redacted) : NULL;

    context->exit_status = tn_report_is_failure(report) ? 1 : 0;
    if (!batch && tn_session_is_over(session))
        context->exit_status = tn_session_exit_status(session) ?: context->exit_status;
    tn_emit_result(context->events, report, text);
    return page == NULL || tn_write_private_file(html, page, strlen(page), error);
}

static bool converse(TnContext *context, TnSession *session, GError **error)
{
    g_autoptr(GPtrArray) locations = g_ptr_array_new_with_free_func(g_free);

    if (session->description != NULL)
        tn_emit_note(context->events, "Target: %s", session->description);
    if (!tn_session_run_to_main(session, error) || !tn_debug_prompt(session, error))
        return false;
    for (guint i = 0; i < session->breakpoints->len; i++) {
        const TnBreakpoint *breakpoint = session->breakpoints->pdata[i];
        g_autofree char *location = tn_breakpoint_format(breakpoint);

        if (breakpoint->kind == TN_BREAK_CODE && breakpoint->ranks == NULL && *location != '*')
            add_unique(locations, location);
    }
    remember_breakpoints(context, session->program, locations);
    context->exit_status = tn_session_is_over(session) ? tn_session_exit_status(session) : 0;
    return true;
}

static bool drive(TnContext *context, TnSession *opened, GError **error)
{
    g_autoptr(TnSession) session = opened;

    return session != NULL && set_breakpoints(context, session, error)
        && (batch || session->undebuggable != NULL ? report_on : converse)(context, session, error);
}

static bool debug(TnContext *context, const TnDebugRequest *request, GError **error)
{
    if (!batch && request->tee && request->debugger != NULL)
        return tn_tee_hand_off(request, context->events, &context->exit_status, error);
    if (batch || prompt || tn_target_kind(request).open != NULL)
        return drive(context, tn_session_open(request, context->events, error), error);

    g_autoptr(TnTarget) target = tn_target_new(request, NULL, context->events, error);

    /* At cuda-gdb's own prompt, a device pointer would silently read as zeros. */
    if (target != NULL && target->kind == TN_DEBUGGER_CUDA_GDB && request->debugger == NULL)
        return drive(context, tn_session_open_target(g_steal_pointer(&target), error), error);
    return target != NULL && hand_off(context, target, error);
}

static bool run_debug(TnContext *context, GError **error)
{
    char **arguments = NULL;
    g_autoptr(TnWords) dumps = list_cores(context, &arguments);

    given.core = *tn_words_argv(dumps);
    given.more_cores = given.core != NULL ? tn_words_argv(dumps) + 1 : NULL;
    drop_launch_settings(context);

    g_auto(GStrv) command = command_of(context, arguments);

    given.folder = tn_project_folder(context->project);
    given.command = command[0] != NULL ? (const char *const *)command : NULL;
    given.setup = (const char *const *)setup;
    given.cuda = cuda ? TN_CUDA_ALWAYS : no_cuda ? TN_CUDA_NEVER : TN_CUDA_IF_PRESENT;
    given.memcheck = memcheck;
    given.no_racecheck = no_racecheck;
    given.all_gpus = all_gpus;
    given.opencl = opencl;
    given.tee = tee_task ? tn_tee_open : NULL;
    /* Nothing stops inside a TEE. The file's own breakpoints just wait for a run outside. */
    outside = outside || (tee_task && (given.debugger != NULL || has_own_breaks(context)));
    given.outside = outside;
    batch = batch || memcheck;
    given.timeout = batch && !tee_task ? batch_options.timeout : 0;
    given.pass_input = batch && !isatty(STDIN_FILENO);
    if (batch_options.max_hits == 0)
        batch_options.max_hits = DEFAULT_MAX_HITS;

    g_auto(TnResolvedRequest) resolved = {given};

    return check_options(context, error)
        && tn_debug_request_resolve(&resolved, host, toolchain, context, error)
        && debug(context, &resolved.request, error);
}

const TnCommand tn_command_debug = {
    .name = "debug",
    .usage = "[--pid PID | --job ID | -- PROGRAM ARG...]",
    .summary = N_("Debug a process, an MPI job, GPU kernels, a security application or microcode"),
    .description = N_("With no program, it takes the one that the project last built."),
    .examples = "  tunan debug -- ./app input.txt\n"
                "  tunan debug --host board -- ./app\n"
                "  tunan debug --batch --break 'solve if n > 3' --html report.html -- ./app\n"
                "  tunan debug --mpi 'mpirun -n 8' -- ./app\n"
                "  tunan debug --batch --timeout 600 --mpi 'srun -N2 -n8' -- ./app\n"
                "  tunan debug --memcheck --mpi 'mpirun -n 4' -- ./app\n"
                "  tunan debug --opencl --break scale -- ./app\n"
                "  tunan debug --tee --outside --break Main.java:12\n"
                "  tunan debug --dpu qemu-virt -- firmware.elf\n",
    .flags = TN_COMMAND_RECORDED | TN_COMMAND_PROJECT | TN_COMMAND_SHOWS_OUTPUT
        | TN_COMMAND_ARGUMENTS | TN_COMMAND_DASHES,
    .complete = TN_COMPLETE_FILES,
    .options = options,
    .section = "debug",
    .run = run_debug,
};
