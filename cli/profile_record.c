#include "cli/command.h"
#include "fdo/sample/record.h"
#include "fdo/sample/samples.h"

#include <unistd.h>

#define DEFAULT_OUTPUT "tunan.rec"
#define LONGEST_DURATION (366.0 * 24 * 60 * 60)

static char *output;
static char *sampler;
static char *event;
static char *setting;
static gboolean wall;
static char *mpi;
static int pid;
static double duration;

static const TnOption options[] = {
    {"output", TN_VALUE_TEXT, &output, N_("Write the recording to FILE (%s)"), "FILE",
     .letter = 'o', .usual = DEFAULT_OUTPUT, .complete = TN_COMPLETE_FILES},
    {"sampler", TN_VALUE_TEXT, &sampler, N_("auto (the default), hardware, software or ip"), "S",
     .offers = "auto hardware software ip"},
    {"event", TN_VALUE_TEXT, &event, N_("Sample on this perf event, as libpfm4 names it"), "E"},
    {"setting", TN_VALUE_TEXT, &setting,
     N_("training (a command's default), production (--pid's), or profile for call stacks"), "NAME",
     .offers = "training production profile"},
    {"wall", TN_VALUE_BOOLEAN, &wall, N_("Take call stacks, of threads that wait too")},
    {"mpi", TN_VALUE_TEXT, &mpi,
     N_("Likewise for every rank, started by this command, such as 'mpirun -n 4'"), "LAUNCHER",
     .complete = TN_COMPLETE_PROGRAMS},
    {"pid", TN_VALUE_COUNT, &pid, N_("Sample a running process and its children"), "PID",
     .letter = 'p'},
    {"duration", TN_VALUE_DURATION, &duration, N_("How long to sample --pid for"), "DURATION",
     .letter = 'd'},
    {NULL},
};

static bool check_target(char **command, GError **error)
{
    if ((command != NULL) == (pid != 0))
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "give either a command after --, or --pid PID --duration DURATION");
    if (mpi != NULL && (command == NULL || *g_strstrip(mpi) == '\0'))
        return tn_fail_as(
            error, TN_ERROR_USAGE,
            "--mpi needs a launcher and a command, as in --mpi 'mpirun -n 4' -- ./app");
    if (command != NULL)
        return duration == 0
            || tn_fail_as(error, TN_ERROR_USAGE,
                          "--duration goes with --pid; a command is sampled until it exits");
    if (pid < 0)
        return tn_fail_as(error, TN_ERROR_USAGE, "--pid must be a process id, not %d", pid);
    return (duration > 0 && duration <= LONGEST_DURATION)
        || tn_fail_as(error, TN_ERROR_USAGE,
                      "--pid needs --duration DURATION, above 0 and at most a year");
}

static bool choose_setting(TnRecordRequest *request, GError **error)
{
    static const char *const names[] = {[TN_SETTING_TRAINING] = "training",
                                        [TN_SETTING_PRODUCTION] = "production",
                                        [TN_SETTING_PROFILE] = "profile"};

    request->setting = request->wall ? TN_SETTING_PROFILE
        : pid != 0                   ? TN_SETTING_PRODUCTION
                                     : TN_SETTING_TRAINING;
    if (setting == NULL)
        return true;
    for (request->setting = 0; request->setting < G_N_ELEMENTS(names); request->setting++)
        if (g_str_equal(setting, names[request->setting]))
            return !request->wall || request->setting == TN_SETTING_PROFILE
                || tn_fail_as(error, TN_ERROR_USAGE, "%s goes with --setting profile alone",
                              mpi != NULL ? "--mpi" : "--wall");
    return tn_fail_as(error, TN_ERROR_USAGE,
                      "there is no setting '%s': choose training, production or profile", setting);
}

static bool choose_sampling(TnRecordRequest *request, GError **error)
{
    if (!choose_setting(request, error)
        || (sampler != NULL && !tn_sampler_parse(sampler, &request->sampler, error)))
        return false;
    if (request->setting == TN_SETTING_PROFILE
        && (event != NULL
            || (request->sampler != TN_SAMPLER_AUTO && request->sampler != TN_SAMPLER_IP)))
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "call stacks are taken on a timer, so leave out --sampler and --event");
    return event == NULL || request->sampler != TN_SAMPLER_SOFTWARE
        || tn_fail_as(error, TN_ERROR_USAGE,
                      "--event names a perf event, and the software sampler uses none");
}

/* With --json or --events, standard output is ours. */
static TnSpawn describe_command(const TnContext *context, char **command)
{
    TnStream inherit = {.kind = TN_STREAM_INHERIT};
    TnStream diverted = {.kind = TN_STREAM_FD, .fd = STDERR_FILENO};

    return (TnSpawn){
        .argv = (const char *const *)command,
        .input = inherit,
        .output = context->mode == TN_RENDER_TEXT ? inherit : diverted,
        .errors = inherit,
        .interactive = true,
    };
}

static void report(TnContext *context, const TnRecordRequest *request, const TnRecordResult *result)
{
    const char *name = tn_sampler_name(result->sampler);

    tn_emit_note(context->events, "Sampler: %s (%s)", name, result->reason);
    tn_emit_note(context->events, "Wrote %ju samples to %s", (uintmax_t)result->samples,
                 request->output);
    if (result->missing != NULL)
        tn_emit_warning(context->events,
                        "of %d ranks, these wrote no recording: %s\n"
                        "They were killed, or their nodes do not share the folder of %s.",
                        result->ranks, result->missing, request->output);
    if (result->lost > 0)
        tn_emit_warning(context->events, "the kernel dropped %ju samples", (uintmax_t)result->lost);
    if (result->samples == 0)
        tn_emit_warning(context->events, "the recording is empty: %s",
                        request->command != NULL
                            ? _("the command hardly used the CPU; give it more work")
                            : _("the process was idle; sample it under load, or for longer"));
    else if (result->samples < TN_FEWEST_SAMPLES)
        tn_emit_warning(
            context->events,
            "that is too few samples to use: a profile needs %d, and is better for thousands\n"
            "Record for longer, or under more load.",
            TN_FEWEST_SAMPLES);
    if (result->status != 0)
        tn_emit_warning(context->events, "the command ended with status %d", result->status);
    context->exit_status = result->status != 0;
    tn_emit_result(context->events,
                   json_pack("{s:o, s:s, s:o, s:I, s:I, s:o}", "output",
                             tn_json_text(request->output), "sampler", name, "reason",
                             tn_json_text(result->reason), "samples", (json_int_t)result->samples,
                             "lost", (json_int_t)result->lost, "status",
                             request->command != NULL ? json_integer(result->status) : json_null()),
                   NULL);
}

static bool run_record(TnContext *context, GError **error)
{
    char **words = context->after_dashes;
    char **command = words != NULL && words[0] != NULL ? words : NULL;
    TnSpawn spawn = describe_command(context, command);
    TnRecordRequest request = {
        .output = output != NULL ? output : DEFAULT_OUTPUT,
        .event = event,
        .wall = wall || mpi != NULL,
        .mpi = mpi,
        .events = context->events,
        .command = command != NULL ? &spawn : NULL,
        .pid = pid,
        .duration = duration,
    };
    g_auto(TnRecordResult) result = {0};

    if (!check_target(command, error) || !choose_sampling(&request, error)
        || !tn_record(&request, &result, error))
        return false;
    report(context, &request, &result);
    return true;
}

const TnCommand tn_command_profile_record = {
    .name = "profile record",
    .usage = "(-- COMMAND... | --pid PID --duration DURATION)",
    .summary = N_("Sample a command, or a running process"),
    .description =
        N_("To see where the time goes, use --setting profile, --wall or --mpi. The other\n"
           "settings are for compilers: training may halve the program's speed."),
    .examples = "  tunan profile record -- ./app input.txt\n"
                "  tunan profile record --wall -- ./app input.txt\n"
                "  tunan profile record --mpi 'mpirun -n 64' -- ./solver\n"
                "  tunan profile record --pid 1234 --duration 600 -o monday.rec\n",
    .flags = TN_COMMAND_RECORDED | TN_COMMAND_DASHES,
    .options = options,
    .run = run_record,
};
