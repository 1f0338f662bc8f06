#pragma once

#include <stdio.h>

#include "agent/run/runner.h"

/* Starts the server of --serve, waits for --ready, runs the load, and stops the server. If that
 * fails, it adds the line `server-failed` to the report, and prints what the server printed. */
void run_with_server(Runner *runner, const List *load, FILE *report);
