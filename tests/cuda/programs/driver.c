/* Stands in for libcuda.so.1 where there is no GPU, with the host's memory. */
#include <stdlib.h>
#include <string.h>

int cuMemAllocHost_v2(void **pointer, size_t size)
{
    if (size >= 1 << 20)
        return 2;
    *pointer = aligned_alloc(256, 256);
    return 0;
}

int cuMemFreeHost(void *pointer)
{
    free(pointer);
    return 0;
}

int cuDevicePrimaryCtxReset_v2(int device)
{
    return 0;
}

int cuGetProcAddress_v2(const char *name, void **function)
{
    *function = strcmp(name, "cuMemFreeHost") == 0 ? (void *)cuMemFreeHost : cuMemAllocHost_v2;
    return 0;
}
