/* Spends a known share of its wall time in each way.
 *
 *     shares SECONDS     40% computing, 20% in malloc, 10% in page faults, 10% reading, 20% asleep
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile double sink;

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static inline __attribute__((always_inline)) void inner(void)
{
    for (int i = 0; i < 20000; i++)
        sink = sink * 0.5 + 1; /* HOT */
}

APART static void compute(void)
{
    inner();
}

APART static void allocate(void)
{
    static void *volatile blocks[1000];

    for (size_t i = 0; i < 1000; i++) {
        free(blocks[i]);
        blocks[i] = malloc(1100 + i * 7919 % 3000); /* MALLOC */
    }
}

APART static void touch(void)
{
    size_t size = 1 << 20;
    volatile char *pages = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    for (size_t i = 0; i < size; i += 4096)
        pages[i] = 1;
    sink = munmap((void *)pages, size);
}

APART static void read_zeros(void)
{
    static char buffer[1 << 22];
    int fd = open("/dev/zero", O_RDONLY);

    sink = (double)read(fd, buffer, sizeof buffer);
    sink = close(fd);
}

/* Its frame is found by the frame pointer, which the kernel does not tell of a waiting thread. */
APART static void nap(size_t room, double seconds)
{
    volatile char frame[room];

    frame[0] = 1;
    usleep((useconds_t)(seconds * 1e6));
    sink = frame[0];
}

APART static void repeat(void (*work)(void), double seconds)
{
    for (double end = now() + seconds; now() < end;)
        work();
}

int main(int argc, char **argv)
{
    double tenth = strtod(argv[1], NULL) / 10;

    repeat(compute, 4 * tenth);
    repeat(allocate, 2 * tenth);
    repeat(touch, tenth);
    repeat(read_zeros, tenth);
    nap((size_t)argc * 300000, 2 * tenth); /* NAP */
    return 0;
}
