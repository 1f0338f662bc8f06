#include "agent/sampler/agent.h"

#include "agent/sampler/failure.h"
#include "agent/sampler/report.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct {
    const TnWay *ways;
    char output[PATH_MAX];
    const char *report;
    const char *title; /* the command with no secrets; by default, its program alone */
    TnSamplerKind sampler;
    TnSampling sampling;
    TnSampler *opened;
    TnSampledProgram target;
    TnTally tally;
    char reason[1024];
} Agent;

static const char *const sampler_names[] = TN_SAMPLER_NAMES;

static bool parse_sampler(const char *name, TnSamplerKind *kind)
{
    for (size_t i = 0; i < COUNT(sampler_names); i++) {
        if (strcmp(name, sampler_names[i]) == 0) {
            *kind = (TnSamplerKind)i;
            return true;
        }
    }
    return tn_fail("there is no sampler %s", name);
}

static bool take_option(Agent *agent, int option)
{
    switch (option) {
    case 'o':
        snprintf(agent->output, sizeof agent->output,
                 agent->sampling.rank != TN_NO_RANK ? "%s%d-of-%d" : "%s", optarg,
                 agent->sampling.rank, agent->sampling.ranks);
        return true;
    case 'r':
        agent->report = optarg;
        return true;
    case 't':
        agent->title = optarg;
        return true;
    case 's':
        return parse_sampler(optarg, &agent->sampler);
    case 'e':
        agent->sampling.event = optarg;
        return true;
    case 'P':
        agent->sampling.production = true;
        return true;
    case 'w':
        agent->sampling.wall = true;
        return true;
    case 'j':
        agent->sampling.java = optarg;
        return true;
    case 'p':
        agent->target.pid = (pid_t)strtol(optarg, NULL, 10);
        return true;
    case 'd':
        agent->target.duration = (uint64_t)(strtod(optarg, NULL) * TN_SECOND);
        return true;
    default:
        return tn_fail("bad usage");
    }
}

static bool parse_options(Agent *agent, int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"report", required_argument, NULL, 'r'},
        {"sampler", required_argument, NULL, 's'},
        {"event", required_argument, NULL, 'e'},
        {"production", no_argument, NULL, 'P'},
        {"wall", no_argument, NULL, 'w'},
        {"java", required_argument, NULL, 'j'},
        {"pid", required_argument, NULL, 'p'},
        {"duration", required_argument, NULL, 'd'},
        {"title", required_argument, NULL, 't'},
        {0},
    };

    for (int option; (option = getopt_long(argc, argv, "+", options, NULL)) != -1;)
        if (!take_option(agent, option))
            return false;
    agent->target.command = optind < argc ? argv + optind : NULL;
    return (agent->output[0] != '\0' && (agent->target.command != NULL) != (agent->target.pid > 0))
        || tn_fail("give --output FILE, and either --pid PID --duration SECONDS or a command");
}

static void append(char *text, size_t size, const char *separator, const char *more)
{
    size_t length = strlen(text);

    snprintf(text + length, size - length, "%s%s", length > 0 ? separator : "", more);
}

static bool is_wanted(const Agent *agent, const TnWay *way)
{
    return (agent->sampler == TN_SAMPLER_AUTO || agent->sampler == way->kind)
        && (agent->sampling.event == NULL || way->takes_event);
}

static TnSampler *open_sampler(Agent *agent)
{
    char refusals[sizeof agent->reason / 2] = "";

    for (const TnWay *way = agent->ways; way->open != NULL; way++) {
        if (!is_wanted(agent, way))
            continue;
        agent->sampling.branches = way->kind != TN_SAMPLER_IP;

        TnSampler *sampler = way->open(&agent->target, &agent->sampling);
        if (sampler != NULL) {
            agent->tally.header.sampler = way->kind;
            snprintf(agent->reason, sizeof agent->reason, "%s%s%s", way->means,
                     refusals[0] != '\0' ? ", since " : "", refusals);
            return sampler;
        }
        if (strstr(refusals, tn_failure()) == NULL)
            append(refusals, sizeof refusals, ", and ", tn_failure());
    }
    if (agent->sampler == TN_SAMPLER_AUTO)
        tn_fail(TN_NO_SAMPLER_WORKS ": %s", refusals);
    else
        tn_fail("the %s " TN_SAMPLER_CANNOT_WORK ": %s", sampler_names[agent->sampler],
                refusals[0] != '\0' ? refusals : "it takes no event");
    return NULL;
}

static bool write_recording(Agent *agent, const char *event)
{
    const char *program = agent->target.command != NULL ? agent->target.command[0] : "";
    struct utsname host = {0};

    uname(&host);

    const TnNote notes[] = {{TN_NOTE_EVENT, event},
                            {TN_NOTE_REASON, agent->reason},
                            {TN_NOTE_COMMAND, agent->title ?: program},
                            {TN_NOTE_HOST, host.nodename},
                            {0}};
    return tn_tally_write(&agent->tally, notes, agent->output);
}

static bool record(Agent *agent)
{
    TnSampler *sampler = tn_tally_can_write(agent->output) && tn_target_prepare(&agent->target)
        ? open_sampler(agent)
        : NULL;

    if (sampler == NULL)
        return false;
    agent->tally.header.started = (uint64_t)time(NULL);
    agent->opened = sampler;

    bool started = tn_target_start(&agent->target);
    if (started)
        sampler->run(sampler, &agent->tally);
    agent->tally.header.duration_ns = tn_now() - agent->target.started;
    return started && write_recording(agent, sampler->event);
}

static void report(const Agent *agent, bool recorded)
{
    const TnRecordingHeader *header = &agent->tally.header;
    /* It is not created: if it is gone, so is the tunan that wanted it. */
    FILE *file = agent->report != NULL ? fopen(agent->report, "r+e") : NULL;

    if (file == NULL) {
        if (!recorded)
            fprintf(stderr, "%s: %s\n", program_invocation_short_name, tn_failure());
        return;
    }
    if (recorded)
        fprintf(file, "sampler %s\nstatus %d\nsamples %" PRIu64 "\nlost %" PRIu64 "\nreason %s\n",
                sampler_names[header->sampler], agent->target.status, header->samples, header->lost,
                agent->reason);
    else
        fprintf(file, "error %s\n", tn_failure());
    fclose(file);
}

int tn_agent_main(int argc, char **argv, const TnWay *ways, TnSampling sampling)
{
    Agent agent = {.ways = ways, .sampling = sampling};
    bool recorded = parse_options(&agent, argc, argv) && record(&agent);

    report(&agent, recorded);
    if (recorded)
        tn_target_dismiss_caller(&agent.target);
    if (agent.opened != NULL)
        agent.opened->free(agent.opened);
    tn_tally_clear(&agent.tally);
    return recorded ? agent.target.status : TN_EXIT_AGENT_FAILED;
}
