/* tunan-node: see server.h. */
#include "debug/node/server.h"

#include <unistd.h>

int main(int argc, char **argv)
{
    tn_language_init();
    if (argc > 1 || isatty(STDIN_FILENO)) {
        g_printerr(_("tunan-node is started by `tunan debug --mpi` and `tunan debug --job`.\n"));
        return 2;
    }
    tn_node_serve(STDIN_FILENO, tn_gdb_backend_new);
    return 0;
}
