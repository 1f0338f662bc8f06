/* A command that holds the program in place of a debugger: a job's launcher, or a checker. It runs
 * on the request's host, if there is one, and is ended there with all that it has started. */
#pragma once

#include "debug/launch/target.h"
#include "debug/session.h"

typedef struct {
    const TnHost *host;
    TnProcess *process; /* NULL unless it has been started */
    char *group;        /* its process group on the host, once that is known */
} TnLaunched;

/* SPAWN gives the command, its input and its callbacks. The rest is the target's. */
bool tn_launched_start(TnLaunched *launched, const TnTarget *target, TnSpawn spawn, GError **error);

/* To be given each line first. True for one that is tunan's own, and not the command's. */
bool tn_launched_take_line(TnLaunched *launched, const char *line);

bool tn_launched_is_running(const TnLaunched *launched);

/* Waits until IS_READY or the command's end, and fails only if the session does. Only --timeout
 * limits that, since a job may be in a queue. */
bool tn_launched_await(const TnLaunched *launched, const TnSession *session,
                       bool (*is_ready)(const void *data), const void *data, GError **error);

/* What still runs on a host gets SIGNAL, such as "TERM". It may then be started again. */
void tn_launched_end(TnLaunched *launched, const char *signal);
