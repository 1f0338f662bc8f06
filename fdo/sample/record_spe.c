#include "fdo/sample/record_spe.h"

#include "fdo/sample/samples.h"

#include <signal.h>
#include <unistd.h>

/* Timestamps order the trace against forks and mmaps; jitter keeps it out of step with loops. */
#define EVENT "--event=arm_spe/ts_enable=1,jitter=1/u"

/* One operation in so many. Training then writes some megabytes for each second of each CPU. */
#define TRAINING_PERIOD "--count=32768"
#define PRODUCTION_PERIOD "--count=1048576"

bool tn_spe_works(void)
{
    const char *argv[] = {"perf", "record", EVENT, PRODUCTION_PERIOD, "--output=-", "true", NULL};
    TnExit exit;

    return tn_run(&(TnSpawn){.argv = argv}, &exit, NULL) && exit.status == 0;
}

static GPtrArray *perf_command(const TnRecordRequest *request, const char *trace)
{
    const char *period =
        request->setting == TN_SETTING_TRAINING ? TRAINING_PERIOD : PRODUCTION_PERIOD;
    const char *start[] = {"perf", "record", "--quiet", "--no-buildid-cache", EVENT, period};
    GPtrArray *argv = g_ptr_array_new_with_free_func(g_free);
    char duration[G_ASCII_DTOSTR_BUF_SIZE];
    const char *wait[] = {"sleep", g_ascii_dtostr(duration, sizeof duration, request->duration),
                          NULL};

    for (size_t i = 0; i < G_N_ELEMENTS(start); i++)
        g_ptr_array_add(argv, g_strdup(start[i]));
    g_ptr_array_add(argv, g_strconcat("--output=", trace, NULL));
    if (request->command == NULL)
        g_ptr_array_add(argv, g_strdup_printf("--pid=%d", request->pid));
    g_ptr_array_add(argv, g_strdup("--"));
    for (const char *const *word = request->command != NULL ? request->command->argv : wait;
         *word != NULL; word++)
        g_ptr_array_add(argv, g_strdup(*word));
    g_ptr_array_add(argv, NULL);
    return argv;
}

static bool keep_counts(const char *trace, const char *output, TnRecordResult *result,
                        GError **error)
{
    g_autoptr(TnSamples) samples = tn_samples_new();

    if (!tn_samples_load(samples, trace, 1, NULL, error))
        return tn_error_prefix(error, "perf recorded nothing that can be read");
    result->sampler = TN_SAMPLER_HARDWARE;
    result->reason = g_strdup(_("Arm SPE through perf, since this CPU offers no branch records"));
    result->samples = samples->records;
    result->lost = samples->lost;
    return tn_samples_save(samples, output, error);
}

bool tn_record_spe(const TnRecordRequest *request, TnRecordResult *result, GError **error)
{
    /* Beside the recording, since it may be too large for /tmp. */
    g_autofree char *name = g_strdup_printf("%s.%d.perf", request->output, getpid());
    g_autofree char *trace = g_canonicalize_filename(name, NULL);
    g_autoptr(GPtrArray) argv = perf_command(request, trace);
    TnSpawn spawn = request->command != NULL ? *request->command : (TnSpawn){.interactive = true};
    TnExit exit;

    spawn.argv = (const char *const *)argv->pdata;
    /* On a signal that it can catch, perf ends the command too. */
    spawn.death_signal = SIGKILL;

    bool recorded = tn_record_run(request, &spawn, &exit, error)
        && keep_counts(trace, request->output, result, error);
    if (recorded && request->command != NULL)
        result->status = exit.status;
    unlink(trace);
    return recorded;
}
