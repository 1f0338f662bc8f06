// Arrays of every kind, with one odd element in each on rank 1. Tests find lines by their marks.
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

struct Cell {
    char padded;
    double weights[300];
};

double field[400][500];
int calls;

static Cell &counted(Cell &cell)
{
    calls++;
    return cell;
}

static int descend(int depth)
{
    return depth == 0 ? *(volatile int *)nullptr : descend(depth - 1) + 1;
}

int main(int argc, char **argv)
{
    const char *rank = getenv("PMI_RANK");
    bool odd = rank != nullptr && atoi(rank) == 1;
    static Cell cell;
    static Cell twin;
    char bytes[32] = "same";
    std::vector<float> samples(1000, 0.5F);
    std::vector<int> ragged(odd ? 301 : 300, 7);
    std::vector<double> none;
    std::array<std::array<int16_t, 3>, 2> grid = {{{-3, 1, 2}, {3, 4, 5}}};
    std::map<int, std::string> names;
    std::string text(400, 'a');
    std::complex<double> waves[2] = {{3, -4}, {0, 1}};
    int64_t wide[3] = {INT64_MAX - 1, INT64_MAX, INT64_MAX - 2};
    double *heap = new double[6]{1, 2, INFINITY, 4, NAN, NAN};

    for (int i = 0; i < 400 * 500; i++)
        field[i / 500][i % 500] = i;
    for (int i = 0; i < 300; i++) {
        names[i] = odd && i == 280 ? "odd" : "even";
        twin.weights[i] = cell.weights[i] = i;
    }
    if (odd) {
        field[399][7] = NAN;
        cell.weights[250] = -1;
        twin.padded = 0;
        ((char *)&twin)[1] = 1;
        bytes[20] = 9;
        samples[999] = 0.25F;
        text[350] = 'b';
    }
    counted(cell); /* FILLED */
    delete[] heap;
    return argc > 1 ? descend(atoi(argv[1])) : 0;
}
