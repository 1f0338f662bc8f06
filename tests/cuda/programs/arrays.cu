// Memory of every kind, for the tests of lengths, structures, Thrust and `stats`.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_fp16.h>
#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/universal_vector.h>
#include <vector>
enum Phase {
    SOLID,
    LIQUID
};
struct Cell {
    float2 at;
    Phase phase;
    unsigned age : 3;
    short marks[2];
};
namespace
{
struct Tally {
    int count;
};
} // namespace

struct Solver {
    int step;
    thrust::device_vector<int> pivots;
};

__device__ float table[4] = {5, 6, 7, 8};
__constant__ short weights[3] = {-1, 0, 1};

__global__ void melt(float *three, Cell *cells, Tally *tally, float4 *colours, int *managed)
{
    __shared__ float tile[2][4];
    extern __shared__ int spare[];
    float own[3] = {0.5, 1.5, 2.5};
    float *row = tile[1];
    int i = threadIdx.x;

    tile[i / 4][i % 4] = i == 6 ? NAN : i;
    spare[i] = -i;
    managed[i] = 10 * i;
    __syncthreads();
    if (i == 0) { /* FILLED */
        cells[1].phase = LIQUID;
        tally->count++;
        three[0] = own[i] + row[i] + table[i] + weights[i] + colours[i].x;
    }
}

template <typename T> static T *upload(const std::vector<T> &host)
{
    T *device = nullptr;

    cudaMalloc(&device, host.size() * sizeof(T));
    cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice);
    return device;
}

static void use_thrust(int rank)
{
    thrust::host_vector<float> host(300, 1.5);
    host[2] = 4;
    host[299] = rank;
    printf("%g\n", host[2]); /* ON_HOST */

    thrust::device_vector<float> device = host;
    thrust::device_vector<float> none;
    thrust::device_vector<Cell> cells(1, Cell{{1, 2}, LIQUID, 5, {6, 7}});
    thrust::universal_vector<int> universal(2, 9);
    thrust::device_vector<thrust::complex<float>> waves(2, {3, 4});
    thrust::device_ptr<float> last = device.data() + 298;
    Solver solver = {1, thrust::device_vector<int>(3, 8)};

    solver.pivots.pop_back();
    puts("made"); /* THRUST */
}

// Neither ends at the end of a page.
static void read_in_bulk()
{
    std::vector<double> host(10000000, 0.25);
    char *rows = nullptr;
    size_t pitch = 0;

    cudaMallocPitch(&rows, &pitch, 1500, 3001);
    cudaMemset(rows, 7, 3001 * pitch);
    host[host.size() - 2] = NAN;
    double *field = upload(host);
    puts("made"); /* BULK */
    cudaFree(field);
}

int main(int argc, char **argv)
{
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");

    if (argc > 1 && strcmp(argv[1], "thrust") == 0)
        use_thrust(rank != nullptr ? atoi(rank) : 0);
    if (argc > 1 && strcmp(argv[1], "bulk") == 0)
        read_in_bulk();
    if (argc > 1)
        return 0;

    float *three = upload<float>({1, 2, 3});
    float *full = upload(std::vector<float>(128, 7));
    float *neighbour = upload<float>({99});
    Cell *cells = upload<Cell>({{{1, 2}, SOLID, 3, {4, 5}}, {{6, 7}, SOLID, 0, {8, 9}}});
    Tally *tally = upload<Tally>({{41}});
    float4 *colours = upload<float4>({{1, 2, 3, 4}, {5, 6, INFINITY, 8}});
    __half *halves = upload<__half>({0.5, -2});
    int *managed = nullptr;
    char *pinned = nullptr;
    short *pooled = nullptr;
    int *pitched = nullptr;
    size_t pitch = 0;

    cudaMallocManaged(&managed, 8 * sizeof *managed); /* MANAGE */
    cudaMallocHost(&pinned, 5);
    cudaMallocAsync(&pooled, 6 * sizeof *pooled, 0);
    cudaMallocPitch(&pitched, &pitch, 10, 3);
    melt<<<1, 8, 8 * sizeof(int)>>>(three, cells, tally, colours, managed);
    cudaFree(neighbour);
    puts("melted"); /* MELTED */
    cudaDeviceReset();
    puts("reset"); /* RESET */
}
