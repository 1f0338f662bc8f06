/* Stands in front of the driver's functions that allocate and free, and keeps table.h's table.
 * A program reaches them by linking, through dlsym(), or as CUDA's runtime does, through
 * cuGetProcAddress(). */
#include "agent/cuda/table.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

enum {
    SUCCESS = 0,
    NOT_FOUND = 500,
    /* cuda-gdb reads whole pages, so it cannot read the last part of one where a large allocation
     * ends. The driver gives out much larger pieces anyway. */
    PAGE = 4096,
    LARGE = 512 << 10,
    ROWS_TO_FILL_PAGES = 8 /* a pitch is a multiple of 512 */
};

/* Each of the driver's functions here takes at most five integers or pointers. */
typedef uintptr_t Word;
typedef int (*DriverFunction)(Word a, Word b, Word c, Word d, Word e);

/* The process may be stopped between any two writes. */
EXPORTED volatile TnAllocationTable TN_CUDA_TABLE;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t last_number;

/* Forgets those up to NEWEST that lie in the range. Returns the first free entry. */
static uint64_t forget_locked(uint64_t start, uint64_t end, uint64_t newest)
{
    uint64_t first_free = TN_CUDA_TABLE.count;
    uint64_t count = 0;

    for (uint64_t i = TN_CUDA_TABLE.count; i-- > 0;) {
        volatile TnAllocation *entry = &TN_CUDA_TABLE.entries[i];

        if (entry->start < end && start < entry->end && entry->number <= newest)
            entry->number = 0;
        if (entry->number == 0)
            first_free = i;
        else if (count == 0)
            count = i + 1;
    }
    TN_CUDA_TABLE.count = count;
    return first_free;
}

static void remember(uint64_t start, uint64_t size)
{
    pthread_mutex_lock(&lock);

    uint64_t slot = forget_locked(start, start + size, last_number);

    if (size > 0 && slot < TN_CUDA_ALLOCATIONS_MAX) {
        TN_CUDA_TABLE.entries[slot].start = start;
        TN_CUDA_TABLE.entries[slot].end = start + size;
        TN_CUDA_TABLE.entries[slot].number = __atomic_add_fetch(&last_number, 1, __ATOMIC_RELAXED);
        if (slot >= TN_CUDA_TABLE.count)
            TN_CUDA_TABLE.count = slot + 1;
    }
    pthread_mutex_unlock(&lock);
}

/* Freeing waits for kernels, which have the memory until then. Afterwards another thread may be
 * given the same address at once. */
static int release(DriverFunction real, Word argument, uint64_t start, uint64_t end)
{
    uint64_t newest = __atomic_load_n(&last_number, __ATOMIC_RELAXED);
    int status = real(argument, 0, 0, 0, 0);

    if (status != SUCCESS)
        return status;
    pthread_mutex_lock(&lock);
    forget_locked(start, end, newest);
    pthread_mutex_unlock(&lock);
    return status;
}

static void *substitute(void *function);

static Word round_up(Word number, Word unit)
{
    return number <= UINTPTR_MAX - unit ? (number + unit - 1) / unit * unit : number;
}

/* NOLINTBEGIN(performance-no-int-to-ptr): the driver's arguments are passed on as words */

/* (POINTER *, SIZE, ...) */
static int allocate(DriverFunction real, const Word *words)
{
    Word size = words[1] >= LARGE ? round_up(words[1], PAGE) : words[1];
    int status = real(words[0], size, words[2], words[3], words[4]);

    if (status == SUCCESS && words[0] != 0)
        remember(*(Word *)words[0], words[1]);
    return status;
}

/* (POINTER *, PITCH *, WIDTH, HEIGHT, ...) */
static int allocate_rows(DriverFunction real, const Word *words)
{
    bool is_large = round_up(words[2], PAGE / ROWS_TO_FILL_PAGES) * words[3] >= LARGE;
    Word height = is_large ? round_up(words[3], ROWS_TO_FILL_PAGES) : words[3];
    int status = real(words[0], words[1], words[2], height, words[4]);

    if (status == SUCCESS && words[0] != 0 && words[1] != 0)
        remember(*(Word *)words[0], *(Word *)words[1] * words[3]);
    return status;
}

static int free_one(DriverFunction real, const Word *words)
{
    return release(real, words[0], words[0], words[0] + 1);
}

/* Which of them were that context's is not known. */
static int free_all(DriverFunction real, const Word *words)
{
    return release(real, words[0], 0, UINT64_MAX);
}

/* (NAME, FUNCTION *, ...) */
static int look_up(DriverFunction real, const Word *words)
{
    int status = real(words[0], words[1], words[2], words[3], words[4]);

    if (status == SUCCESS && words[1] != 0)
        *(void **)words[1] = substitute(*(void **)words[1]);
    return status;
}

/* NOLINTEND(performance-no-int-to-ptr) */

/* Kernels use a pool's memory long after cuMemFreeAsync(), so that stays until it is reused. */
#define EACH_FUNCTION(DO)                                                                          \
    DO(cuGetProcAddress, look_up)                                                                  \
    DO(cuGetProcAddress_v2, look_up)                                                               \
    DO(cuMemAlloc_v2, allocate)                                                                    \
    DO(cuMemAllocManaged, allocate)                                                                \
    DO(cuMemAllocHost_v2, allocate)                                                                \
    DO(cuMemHostAlloc, allocate)                                                                   \
    DO(cuMemAllocAsync, allocate)                                                                  \
    DO(cuMemAllocAsync_ptsz, allocate)                                                             \
    DO(cuMemAllocFromPoolAsync, allocate)                                                          \
    DO(cuMemAllocFromPoolAsync_ptsz, allocate)                                                     \
    DO(cuMemAllocPitch_v2, allocate_rows)                                                          \
    DO(cuMemFree_v2, free_one)                                                                     \
    DO(cuMemFreeHost, free_one)                                                                    \
    DO(cuCtxDestroy_v2, free_all)                                                                  \
    DO(cuDevicePrimaryCtxReset, free_all)                                                          \
    DO(cuDevicePrimaryCtxReset_v2, free_all)

#define NUMBER(name, handler) NUMBER_OF_##name,
enum {
    EACH_FUNCTION(NUMBER) FUNCTIONS
};

static void *drivers_own[FUNCTIONS];
static bool find_driver(void);

#define DEFINE(name, handler)                                                                      \
    static int own_##name(Word a, Word b, Word c, Word d, Word e)                                  \
    {                                                                                              \
        DriverFunction real =                                                                      \
            find_driver() ? (DriverFunction)drivers_own[NUMBER_OF_##name] : NULL;                  \
                                                                                                   \
        return real != NULL ? handler(real, (const Word[]){a, b, c, d, e}) : NOT_FOUND;            \
    }                                                                                              \
    EXPORTED int name(Word a, Word b, Word c, Word d, Word e) __attribute__((alias("own"           \
                                                                                   "_" #name)));
EACH_FUNCTION(DEFINE)

#define ROW(name, handler) {#name, own_##name},
static const struct {
    const char *name;
    DriverFunction own;
} functions[] = {EACH_FUNCTION(ROW)};

typedef void *(*Dlsym)(void *handle, const char *name);

static Dlsym libc_dlsym(void)
{
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.17", "GLIBC_2.2.5"};
    static Dlsym found;

    for (size_t i = 0; found == NULL && i < sizeof versions / sizeof *versions; i++)
        found = (Dlsym)dlvsym(RTLD_NEXT, "dlsym", versions[i]);
    return found;
}

/* Once found, the driver stays loaded. Threads that race here write the same. */
static bool find_driver(void)
{
    static bool found;

    if (__atomic_load_n(&found, __ATOMIC_ACQUIRE))
        return true;

    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);

    for (int i = 0; driver != NULL && i < FUNCTIONS; i++)
        drivers_own[i] = libc_dlsym()(driver, functions[i].name);
    dlerror();
    if (driver != NULL)
        __atomic_store_n(&found, true, __ATOMIC_RELEASE);
    return driver != NULL;
}

/* By address, since one name may stand for several versions. */
static void *substitute(void *function)
{
    for (int i = 0; function != NULL && i < FUNCTIONS && find_driver(); i++) {
        if (drivers_own[i] == function)
            return (void *)functions[i].own;
    }
    return function;
}

/* What RTLD_NEXT and RTLD_DEFAULT mean depends on the caller, so those have to be a tail call. */
EXPORTED void *dlsym(void *handle, const char *name)
{
    if (handle == RTLD_NEXT || handle == RTLD_DEFAULT || strncmp(name, "cu", 2) != 0)
        return libc_dlsym()(handle, name);
    return substitute(libc_dlsym()(handle, name));
}
