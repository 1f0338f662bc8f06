#include <math.h>
#include <stdlib.h>

enum {
    LENGTH = 10000000
};

static double first_of(const double *values)
{
    return values[0];
}

int main(void)
{
    double *values = malloc(LENGTH * sizeof *values);

    if (values == NULL)
        return 1;
    for (int i = 0; i < LENGTH; i++)
        values[i] = i;
    if (strtol(getenv("OMPI_COMM_WORLD_RANK") ?: "1", NULL, 10) == 1)
        values[LENGTH - 7] = NAN;

    double first = first_of(values);

    free(values);
    return first != 0;
}
