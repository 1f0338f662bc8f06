// With an argument, it reads through a pointer that a vector has outgrown.
#include <mpi.h>
#include <vector>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);

    std::vector<double> field(4); /* FIELD */
    const double *first = field.data();

    field.resize(1000);

    volatile double value = argc > 1 ? *first : field[0]; /* STALE */

    MPI_Finalize();
    return value != value;
}
