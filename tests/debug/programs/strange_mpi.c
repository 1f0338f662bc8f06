/* With LIBRARY, a stand-in for an MPI library of an ABI yet to come. Without, a program for it. */
#include <stdlib.h>
#include <unistd.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Recv(long *value, int count, long type, int from, int tag, long communicator, long status);
int MPI_Waitall(int count, char *requests, long statuses);
int MPI_Abort(long communicator, int status);

#ifdef LIBRARY
int PMPI_Abi_get_version(int *major, int *minor)
{
    *major = 99;
    *minor = 0;
    return 0;
}

int PMPI_Init(int *argc, char ***argv)
{
    return 0;
}

int MPI_Init(int *argc, char ***argv) __attribute__((alias("PMPI_Init")));

int MPI_Recv(long *value, int count, long type, int from, int tag, long communicator, long status)
{
    while (tag == 0 && write(STDOUT_FILENO, "hanging\n", 8) > 0)
        pause();
    *value = count + type + from + tag + communicator + status;
    return 0;
}

int MPI_Waitall(int count, char *requests, long statuses)
{
    return count;
}

int MPI_Abort(long communicator, int status)
{
    exit(status);
}

void PMPI_Comm_test_inter(void)
{
    abort();
}

void PMPI_Request_get_status(void) __attribute__((alias("PMPI_Comm_test_inter")));
void PMPI_Comm_create_errhandler(void) __attribute__((alias("PMPI_Comm_test_inter")));
#else
int main(int argc, char **argv)
{
    char requests[2] = {0};
    long value = 0;

    MPI_Init(&argc, &argv);
    MPI_Recv(&value, 1, 2, 3, argc > 1 ? 0 : 4, 10, 20); /* RECEIVE */
    return MPI_Abort(1, (int)value + MPI_Waitall(2, requests, 0));
}
#endif
