#include "debug/memcheck/checkers.h"

#include "agent/rank/protocol.h"
#include "base/home.h"
#include "binary/symbols.h"
#include "debug/cuda/checks.h"
#include "debug/mpi/host.h"

#define COMPUTE_SANITIZER "compute-sanitizer"

/* These go behind the user's own. With an exit code of 0 a leak leaves the program's status alone,
 * as one of the MPI library's must, and an error then ends it by a signal. */
#define SANITIZER_NEEDS                                                                            \
    "log_path=stderr:color=never:print_summary=1:exitcode=0:abort_on_error=1:"                     \
    "stack_trace_format=" TN_SANITIZER_FRAME_FORMAT

/* Frame pointers end at the first library that has none, and so don't tell whose a leak is. */
#define SANITIZER_DEFAULTS "fast_unwind_on_malloc=0:allow_addr2line=1:handle_abort=1"

static TnChecker *add_checker(TnCheckPlan *plan, TnCheckLog *(*new_log)(const TnCheckSink *sink))
{
    g_assert(plan->count < (int)G_N_ELEMENTS(plan->checkers));
    plan->checkers[plan->count] = (TnChecker){tn_words_new(NULL), new_log};
    return &plan->checkers[plan->count++];
}

static void add_compute_sanitizer(const TnCheckPlan *plan, TnWords *command,
                                  const TnDebugRequest *request, const char *tool)
{
    if (request->mpi != NULL)
        tn_words_add(command, plan->wrapper, "check",
                     request->all_gpus ? TN_RANK_ALL_GPUS : TN_RANK_ONE_GPU, tool, NULL);
    else
        tn_words_add(command, tool, "--prefix", TN_RANK_CHECK " 0/1", NULL);
    tn_words_add(command, "--strip-paths", "no", "--print-limit", "1000", NULL);
}

static bool plan_for_gpu(TnCheckPlan *plan, const TnTarget *target, GError **error)
{
    g_autoptr(TnCudaSurvey) survey = tn_cuda_survey(target, COMPUTE_SANITIZER, error);
    g_autofree char *obstacle = survey != NULL ? tn_cuda_gpu_obstacle(target, survey)
            ?: tn_cuda_tool_obstacle(target, survey, COMPUTE_SANITIZER)
                                               : NULL;

    if (survey == NULL)
        return false;
    if (obstacle != NULL)
        return tn_fail(error, "--memcheck: %s\nWith --no-cuda, the host's side is checked.",
                       obstacle);
    plan->on_gpu = true;
    plan->description = tn_cuda_describe(survey, COMPUTE_SANITIZER);

    TnChecker *checker = add_checker(plan, tn_cuda_memcheck_log_new);

    add_compute_sanitizer(plan, checker->command, target->request, survey->tool);
    /* Neighbouring allocations touch, so without padding a small overrun lands in the next one. */
    tn_words_add(checker->command, "--leak-check", "full", "--padding", "256", NULL);
    if (target->request->no_racecheck)
        return true;
    checker = add_checker(plan, tn_cuda_racecheck_log_new);
    checker->announcement =
        _("Running it again, to look for races in shared memory; --no-racecheck leaves that out.");
    add_compute_sanitizer(plan, checker->command, target->request, survey->tool);
    /* It says nothing of a kernel that the program never waits for. */
    tn_words_add(checker->command, "--tool", "racecheck", "--force-synchronization-limit", "1",
                 NULL);
    return true;
}

/* A shell sets the variables, since the user's may come from the launcher's line or the host. */
static void add_sanitizer_options(TnWords *command, const TnSanitizer *sanitizer, bool uses_cuda)
{
    g_autofree char *own = g_ascii_strup(sanitizer->library, -1);
    /* CUDA's driver maps memory where ASan would keep everyone out. */
    const char *further = !sanitizer->finds_overruns ? ""
        : uses_cuda                                  ? ":print_legend=0:protect_shadow_gap=0"
                                                     : ":print_legend=0";
    g_autofree char *script =
        g_strdup_printf("export %s_OPTIONS=\"" SANITIZER_DEFAULTS "%s:$%s_OPTIONS:$1\"; "
                        "export LSAN_OPTIONS=\"$LSAN_OPTIONS:$1\" "
                        "UBSAN_OPTIONS=\"print_stacktrace=1:$UBSAN_OPTIONS:$1\"; "
                        "shift; exec \"$@\"",
                        own, further, own);

    tn_words_add(command, "sh", "-c", script, "sh", SANITIZER_NEEDS, NULL);
}

static TnWords *add_cpu_checker(TnCheckPlan *plan, const TnTarget *target,
                                TnCheckLog *(*new_log)(const TnCheckSink *sink))
{
    TnWords *command = add_checker(plan, new_log)->command;

    if (target->request->mpi != NULL)
        tn_words_add(command, plan->wrapper, "label", NULL);
    if (target->sanitizer != NULL)
        add_sanitizer_options(command, target->sanitizer, plan->uses_cuda);
    return command;
}

static void plan_for_sanitizer(TnCheckPlan *plan, const TnTarget *target)
{
    const TnSanitizer *sanitizer = target->sanitizer;

    add_cpu_checker(plan, target, tn_sanitizer_log_new);
    plan->description = g_strdup_printf(_("the program's own %s"), sanitizer->name);
    if (!sanitizer->finds_overruns)
        tn_emit_warning(target->events,
                        "the program has %s, which finds no overruns, and Valgrind cannot run it\n"
                        "To find those, build the program with `tunan build --preset asan`, or "
                        "with no sanitizer.",
                        sanitizer->name);
}

/* Its path and its version, on a line each; or nothing. */
static char *look_for_valgrind(const TnTarget *target, GError **error)
{
    const char *argv[] = {"/bin/sh", "-c", "command -v valgrind && valgrind --version; :", NULL};

    if (target->request->host != NULL)
        return tn_host_capture(target->request->host, argv, error);
    return tn_run_for_output(
        &(TnSpawn){.argv = argv, .environment = (const char *const *)target->environment}, error);
}

static bool plan_for_valgrind(TnCheckPlan *plan, const TnTarget *target, GError **error)
{
    const TnHost *host = target->request->host;
    g_autofree char *answer = look_for_valgrind(target, error);
    g_auto(GStrv) found = tn_check_match("^(.+)\nvalgrind-(\\S+)", answer ?: "");

    if (answer == NULL)
        return false;
    if (found == NULL)
        return tn_fail(error,
                       "--memcheck: the program was not built with AddressSanitizer, and %s has no "
                       "Valgrind that runs\nInstall the package valgrind, or build the program "
                       "with `tunan build --preset asan`.",
                       host != NULL ? host->name : _("this machine"));
    if (target->interpreter == NULL)
        return tn_fail(error,
                       "--memcheck: the program is static, so Valgrind cannot see its allocations\n"
                       "Link it without -static.");

    TnWords *command = add_cpu_checker(plan, target,
                                       target->sanitizer != NULL ? tn_valgrind_and_sanitizer_log_new
                                                                 : tn_valgrind_log_new);

    tn_words_add(command, found[1], "--tool=memcheck", "--log-fd=2",
                 "--fullpath-after=", "--vgdb=no", "--child-silent-after-fork=yes",
                 "--error-limit=no", "--num-callers=40", "--redzone-size=64", "--leak-check=full",
                 "--show-leak-kinds=definite,indirect", NULL);
    /* Valgrind does not see another process or a device fill a buffer. */
    if (plan->uses_mpi || plan->uses_cuda)
        tn_words_add(command, "--undef-value-errors=no", NULL);
    plan->description = g_strconcat("Valgrind ", found[2], NULL);
    return true;
}

static bool mentions_any(const TnElf *program, const char *const *prefixes)
{
    while (*prefixes != NULL && !tn_symbols_mention(program, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

bool tn_check_plan_make(TnCheckPlan *plan, const TnTarget *target, GError **error)
{
    const TnDebugRequest *request = target->request;
    g_autoptr(TnElf) program = tn_elf_open(target->program, error);

    if (program == NULL)
        return false;

    plan->uses_cuda = target->has_device_code
        || mentions_any(program, (const char *[]){"cudaMalloc", "cuInit", "cublasCreate", NULL});
    plan->uses_mpi = request->mpi != NULL
        || mentions_any(program, (const char *[]){"MPI_Init", "mpi_init_", NULL});
    if (tn_target_is_emulated(target))
        return tn_fail(error,
                       "--memcheck: the program is for %s, and no checker runs under an emulator\n"
                       "Use --host for a machine of that kind.",
                       target->architecture);
    plan->wrapper = request->mpi != NULL && request->host != NULL ? tn_job_send_agent(target, error)
                                                                  : tn_libexec_path("tunan-rank");
    if (plan->wrapper == NULL)
        return false;
    if (request->cuda == TN_CUDA_ALWAYS || (request->cuda == TN_CUDA_IF_PRESENT && plan->uses_cuda))
        return plan_for_gpu(plan, target, error);
    if (target->sanitizer == NULL || !target->sanitizer->owns_heap)
        return plan_for_valgrind(plan, target, error);
    plan_for_sanitizer(plan, target);
    return true;
}

void tn_check_plan_clear(TnCheckPlan *plan)
{
    for (int i = 0; i < plan->count; i++)
        g_array_unref(plan->checkers[i].command);
    g_free(plan->wrapper);
    g_free(plan->description);
}
