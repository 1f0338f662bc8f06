#pragma once

/* Getting tunan's agents onto a host: those that this installation carries for it, or else their
 * sources, which the host compiles. */

#include "build/remote/mirror.h"

typedef struct {
    const char *folder;       /* in the mirror's root */
    const char *step, *title; /* its name in events, and in words: N_("the sampler") */
    const char *const *programs;
    const char *const *sources; /* patterns, within share/tunan */
    const char *recipe; /* shell lines, run in the folder, in which `compile` is the C compiler */
} TnAgents;

/* Does nothing if the host has them from these sources. `spare_cc`, which may be NULL, serves a
 * host that has no compiler on its PATH. */
bool tn_agents_deploy(const TnMirror *mirror, const TnAgents *agents, const char *spare_cc,
                      GError **error);
