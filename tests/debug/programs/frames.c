/* Ranks whose frames differ: `x` is odd on rank 1 in inner(), and on rank 2 in main(). */
#include <mpi.h>
#include <stdio.h>

static int rank;

static void inner(void)
{
    int x = rank == 1 ? 5 : 1;

    rank += x / 100; /* INNER */
}

static void recurse(int depth)
{
    if (depth == 0)
        inner();
    else
        recurse(depth - 1);
}

static void detour(void)
{
    int x = 99;

    inner();
    rank += x / 100;
}

int main(int argc, char **argv)
{
    char line[32] = "";
    int wide[1000] = {0};

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    int x = rank == 2 ? 7 : 42;

    wide[900] = rank == 3;
    (rank == 3 ? detour : inner)();
    if (rank == 0 && fgets(line, sizeof line, stdin) != NULL)
        printf("%d heard %s", x + wide[900], line);
    recurse(300);
    return MPI_Finalize();
}
