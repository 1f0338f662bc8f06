/* Reaches driver.c in each way that programs reach CUDA's driver. */
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <stddef.h>

int cuMemAllocHost_v2(int **pointer, size_t size);
int cuDevicePrimaryCtxReset_v2(int device);

int main(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    int (*look_up)(const char *, void *) = dlsym(driver, "cuGetProcAddress_v2");
    int (*allocate)(int **, size_t) = dlsym(driver, "cuMemAllocHost_v2");
    int (*release)(int *) = NULL;
    int *linked = NULL;
    int *found = NULL;
    int *rows[4];

    /* The next after this program is tunan's library, unless that is taken for the caller. */
    assert(dlerror() == NULL
           && dlsym(RTLD_NEXT, "cuMemFreeHost") == dlsym(RTLD_DEFAULT, "cuMemFreeHost"));
    cuMemAllocHost_v2(&linked, 5 * sizeof(int));
    cuMemAllocHost_v2(&linked, 1 << 20);
    allocate(&found, 6 * sizeof(int));
    look_up("cuMemAllocHost", &allocate);
    look_up("cuMemFreeHost", &release);
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < 4; i++) {
        for (int round = 0; round < 1000; round++) {
            allocate(&rows[i], sizeof(int));
            release(rows[i]);
        }
        allocate(&rows[i], (10 + (size_t)i) * sizeof(int));
    }
    release(rows[1]);
    cuDevicePrimaryCtxReset_v2(0); /* MADE */
    return 0;                      /* RESET */
}
