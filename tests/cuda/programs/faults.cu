// Faults that only --memcheck sees. The first argument, or else a line of input, says which.
#include <cstdio>
#include <cstring>

__global__ void reverse(int *values, bool waits)
{
    __shared__ int tile[128];

    tile[threadIdx.x] = values[threadIdx.x]; /* FILL */
    if (waits)
        __syncthreads();
    values[threadIdx.x] = tile[127 - threadIdx.x]; /* TAKE */
}

template <typename T> __global__ void elect(T *values)
{
    __shared__ T leader;

    leader = threadIdx.x; /* ELECT */
    __syncthreads();
    values[threadIdx.x] = leader;
}

__global__ void rotate(int *values)
{
    __shared__ volatile int ring[32];

    ring[threadIdx.x] = threadIdx.x; /* WARP */
    values[threadIdx.x] = ring[(threadIdx.x + 1) % 32];
}

static int *allocate(size_t size)
{
    int *values = nullptr;

    cudaMalloc(&values, size); /* ALLOCATE */
    return values;
}

int main(int argc, char **argv)
{
    char mode[16] = "";
    int *values = allocate(128 * sizeof *values);

    if (argc > 1 ? sscanf(argv[1], "%15s", mode) != 1 : scanf("%15s", mode) != 1)
        return 2;
    reverse<<<2, 128>>>(values, strcmp(mode, "races") != 0);
    if (strcmp(mode, "races") == 0) {
        elect<<<1, 64>>>(values);
        rotate<<<1, 32>>>(values);
    }
    if (strcmp(mode, "leaks") == 0) {
        allocate(12288); /* LARGE */
        for (int i = 1; i <= 3; i++)
            allocate(i < 3 ? 100 : 4096); /* SMALL */
    }
    cudaFree(values);
    printf("ran %s\n", mode);
    return 0;
}
