/* tunan-rank: the part of `tunan debug` that runs on the nodes of an MPI job. */
#include "agent/rank/gpu.h"
#include "agent/rank/label.h"
#include "agent/rank/relay.h"
#include "agent/rank/wrapper.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    const char *role = argc > 1 ? argv[1] : "";

    if (strcmp(role, "start") == 0 && argc >= 6)
        return tn_wrapper_become_program(argv + 2);
    if (strcmp(role, "check") == 0 && argc >= 5)
        return tn_gpu_become_sanitizer(argv[2], argv + 3);
    if (strcmp(role, "label") == 0 && argc >= 3)
        return tn_label_run(argv + 2);
    (void)signal(SIGPIPE, SIG_IGN);
    if (strcmp(role, "wrap") == 0 && argc >= 4)
        return tn_wrapper_launch(argv[2], argv[3]);
    if (strcmp(role, "relay") == 0 && argc == 3)
        return tn_relay_listen(argv[2]);
    if (strcmp(role, "attach") == 0 && argc == 4)
        return tn_relay_attach(argv[2], argv[3]);
    (void)fputs("tunan-rank is started by `tunan debug --mpi` and `tunan debug --job`.\n", stderr);
    return 2;
}
