/* Each rank ends in a way of its own. With an argument all end well, though late. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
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

int main(int argc, char **argv)
{
    int rank, size;

    if (argc > 1)
        atexit(finalize);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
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
