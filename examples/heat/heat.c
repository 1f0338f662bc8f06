/* heat WIDTH STEPS
 *
 * Heat spreads over a ring of plates, each WIDTH cells wide, which the ranks share out. It has two
 * common faults on purpose, which the manual's guides find: it hangs on wide plates, and one rank
 * gets most of the work. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PLATES = 11,
    UPDATES = 10000000
};

static int rank, size;

static void pass_on(double *last, double *halo, int width)
{
    int next = (rank + 1) % size;
    int previous = (rank + size - 1) % size;

    MPI_Send(last, width, MPI_DOUBLE, next, 0, MPI_COMM_WORLD);
    MPI_Recv(halo, width, MPI_DOUBLE, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void relax(double *plate, const double *behind, int width)
{
    for (int sweep = 0; sweep < UPDATES / width; sweep++)
        for (int x = 1; x < width - 1; x++)
            plate[x] = (plate[x - 1] + plate[x + 1] + behind[x] + 1) / 4;
}

static double simulate(int plates, int width, long steps)
{
    double(*cells)[width] = calloc((size_t)plates + 1, sizeof *cells);
    double hottest = 0;

    if (cells == NULL)
        abort();
    for (long step = 0; step < steps; step++) {
        pass_on(cells[plates], cells[0], width);
        for (int i = 1; i <= plates; i++)
            relax(cells[i], cells[i - 1], width);
        MPI_Allreduce(&cells[plates][width / 2], &hottest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    free(cells);
    return hottest;
}

int main(int argc, char **argv)
{
    int width = argc == 3 ? (int)strtol(argv[1], NULL, 10) : 0;

    if (width < 3) {
        fputs("usage: heat WIDTH STEPS\n", stderr);
        return 2;
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int plates = PLATES / size + (rank == size - 1 ? PLATES % size : 0);
    double hottest = simulate(plates, width, strtol(argv[2], NULL, 10));
    if (rank == 0)
        printf("Hottest: %.6f\n", hottest);
    return MPI_Finalize();
}
