/* Samples the call stacks of the timed commands, on builds in the lab. */
#pragma once

#include "fdo/judge/pass.h"
#include "fdo/stacks/tree.h"

typedef struct {
    TnTrial trial;
    double cpu_seconds; /* of one run, as the timing found; it is surer than the samples' own */

    /* The outcome. */
    TnSamples *samples;
    TnOverview *overview;
    TnCallTree *tree;
} TnSurveyed;

void tn_surveyed_clear(TnSurveyed *side);

/* About the most time that a survey of so many builds takes, where one run takes `seconds`; or 0 if
 * the workload can't be surveyed, since it is too short or runs on a host. */
double tn_survey_seconds(const TnWorkload *workload, double seconds, double cpu_seconds,
                         unsigned count);

/* Runs the builds in turn, until each has samples enough. */
bool tn_survey_builds(const TnWorkload *workload, TnSurveyed *sides, unsigned count,
                      double time_limit, TnEvents *events, GError **error);

/* The seconds of one run that a weight of its tree stands for. */
double tn_surveyed_seconds(const TnSurveyed *side, double weight);

/* Whether the project's code that it sampled has line numbers. */
bool tn_surveyed_has_lines(const TnSurveyed *side);
