/* Each rank ends in a way of its own. An argument chooses another story. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void finalize(void)
{
    MPI_Finalize();
}

static void fail_on_a_copy(int size)
{
    MPI_Errhandler handler;
    MPI_Comm copy;

    MPI_Comm_dup(MPI_COMM_SELF, &copy);
    MPI_Comm_get_errhandler(copy, &handler);
    printf("the handler is %s\n", handler == MPI_ERRORS_ARE_FATAL ? "fatal" : "another");
    MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
    if (MPI_Send(&size, 1, MPI_INT, size, 0, copy) != MPI_SUCCESS)
        puts("the error was returned");
    MPI_Comm_set_errhandler(copy, MPI_ERRORS_ARE_FATAL);
    MPI_Send(&size, 1, MPI_INT, size, 0, copy); /* COPY */
}

static int is_traced(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    int tracer = 0;

    while (fgets(line, sizeof line, status) != NULL)
        sscanf(line, "TracerPid: %d", &tracer);
    fclose(status);
    return tracer != 0;
}

static void end_once_traced(int rank, int status)
{
    write(STDOUT_FILENO, "hanging\n", 8);
    while (rank == 0 || !is_traced())
        usleep(10000);
    if (status == 0)
        exit(0);
    MPI_Abort(MPI_COMM_WORLD, status); /* TRACED */
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    int rank, size;

    if (strcmp(mode, "late") == 0)
        atexit(finalize);
    if (strcmp(mode, "early") == 0 && strcmp(getenv("OMPI_COMM_WORLD_RANK") ?: "", "1") == 0)
        exit(4); /* EARLY */
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (strcmp(mode, "traced") == 0)
        end_once_traced(rank, atoi(argv[2]));
    if (argc > 1 || rank == 0)
        return 0;
    if (rank == 1)
        exit(0); /* EXIT */
    if (rank == 2)
        _exit(5); /* QUICK */
    if (rank == 3)
        MPI_Abort(MPI_COMM_WORLD, 3); /* ABORT */
    if (rank == 4)
        MPI_Type_size(MPI_DATATYPE_NULL, &size); /* INVALID */
    fail_on_a_copy(size);
}
