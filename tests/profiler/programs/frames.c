/* Spends half a second under frames that are hard to unwind, or waits in threads. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile long sink;

/* Much of this is in the vDSO. */
APART static void spin(void)
{
    struct timespec start, now;

    clock_gettime(CLOCK_MONOTONIC, &start);
    do
        clock_gettime(CLOCK_MONOTONIC, &now);
    while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 < 500);
    sink = now.tv_nsec;
}

APART static void descend(int depth)
{
    if (depth == 0)
        spin();
    else
        descend(depth - 1);
    sink++;
}

APART static void large(void)
{
    volatile char array[4 << 20] __attribute__((aligned(256)));

    array[0] = 1;
    spin();
    sink = (unsigned char)array[0];
}

static void handle(int number)
{
    spin();
    sink = number;
}

static int compare(const void *left, const void *right)
{
    spin();
    return left != right;
}

static void *sleeper(void *woken)
{
    struct rusage usage;

    pthread_setname_np(pthread_self(), "sleeper");
    usleep(500000);
    getrusage(RUSAGE_THREAD, &usage);
    *(long *)woken = usage.ru_nvcsw;
    return NULL;
}

APART static void in_threads(void)
{
    pthread_t thread;
    long woken = 0;

    pthread_create(&thread, NULL, sleeper, &woken);
    spin();
    pthread_join(thread, NULL);
    printf("%ld\n", woken);
}

int main(int argc, char **argv)
{
    const char *way = argv[argc - 1];
    int pair[2] = {0};

    if (strcmp(way, "large") == 0)
        large();
    else if (strcmp(way, "signal") == 0)
        sink = signal(SIGUSR1, handle) != SIG_ERR && raise(SIGUSR1) == 0;
    else if (strcmp(way, "callback") == 0)
        qsort(pair, 2, sizeof *pair, compare);
    else if (strcmp(way, "threads") == 0)
        in_threads();
    else
        descend((int)strtol(way, NULL, 10));
    return sink == -1;
}
