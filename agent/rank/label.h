/* A rank under a checker on the CPU, which writes to the program's standard error. */
#pragma once

/* Runs COMMAND, and labels each line of its errors with the rank: see TN_RANK_CHECK. Returns the
 * status to exit with. */
int tn_label_run(char **command);
