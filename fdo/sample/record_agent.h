/* What a recording is asked for with, and how the sampling agent is started and answers. */
#pragma once

#include "agent/sampler/recording_format.h"
#include "base/events.h"
#include "base/process.h"
#include "base/words.h"

typedef enum {
    TN_SETTING_TRAINING,   /* may halve the program's speed, to finish sooner */
    TN_SETTING_PRODUCTION, /* costs the program under 2% */
    TN_SETTING_PROFILE,    /* call stacks for people, at a cost of under 3% */
} TnSamplerSetting;

typedef struct {
    const char *output; /* replaced only by a whole recording */
    TnSamplerKind sampler;
    TnSamplerSetting setting;
    const char *event; /* a libpfm4 name, or NULL for the sampler's own choice */

    /* For the profile setting. */
    bool wall;
    const char *mpi;  /* the launcher's command line, or NULL */
    TnEvents *events; /* for warnings */

    /* Either a command, sampled with all its threads and children until it exits... */
    const TnSpawn *command;
    /* ...or a running process, sampled for `duration` seconds and left running. */
    int pid;
    double duration;

    /* Stands in for tn_run(), unless it is NULL. */
    bool (*run)(const TnSpawn *spawn, TnExit *exit, void *data, GError **error);
    void *data;
} TnRecordRequest;

static inline bool tn_record_run(const TnRecordRequest *request, const TnSpawn *spawn, TnExit *exit,
                                 GError **error)
{
    return request->run != NULL ? request->run(spawn, exit, request->data, error)
                                : tn_run(spawn, exit, error);
}

typedef struct {
    int status;            /* the command's, as a shell gives it: 128 + N after signal N */
    TnSamplerKind sampler; /* never TN_SAMPLER_AUTO */
    char *reason;          /* why that one, as a clause: "this CPU keeps no branch records" */
    guint64 samples;
    guint64 lost;
    int ranks;     /* of a job */
    char *missing; /* those that wrote nothing, or NULL */
} TnRecordResult;

void tn_record_result_clear(TnRecordResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnRecordResult, tn_record_result_clear)

/* The agent's command line. `report` and `java` (agent/sampler/agent.h) may be NULL. */
TnWords *tn_record_agent(const TnRecordRequest *request, const char *output, const char *report,
                         const char *java);

/* Reads the report at `path` (agent/sampler/report.h) of an agent that ended with `exit`. */
bool tn_record_read_report(const TnRecordRequest *request, const char *path, const TnExit *exit,
                           TnRecordResult *result, GError **error);

/* "auto", "hardware", "software" or "ip". */
const char *tn_sampler_name(TnSamplerKind sampler);
bool tn_sampler_parse(const char *name, TnSamplerKind *sampler, GError **error);
