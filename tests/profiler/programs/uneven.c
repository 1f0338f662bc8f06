/* A job in which the last rank has as many times the work as the argument says. Work is counted by
 * the clock, so the shares are the same on a crowded machine. */
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

static volatile double sink;

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

__attribute__((noinline)) static void sweep(double seconds)
{
    for (double end = now() + seconds; now() < end;)
        for (int i = 0; i < 20000; i++) /* LOOP */
            sink = sink * 0.5 + 1;      /* LOOP */
}

int main(int argc, char **argv)
{
    int rank, size, total;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < 4; step++) {
        sweep(0.4 * (rank == size - 1 ? strtod(argv[1], NULL) : 1));
        MPI_Allreduce(&rank, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* WAIT */
    }
    if (argc > 2 && rank == 0)
        MPI_Abort(MPI_COMM_WORLD, 3);
    return MPI_Finalize();
}
