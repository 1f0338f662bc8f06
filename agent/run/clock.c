/* A preloaded library under which all clocks run fast, from the moment in TUNAN_CLOCK_START
 * (nanoseconds since the epoch). A number in a program's output that it changes by about as much is
 * a duration or a rate, whatever its label. */

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#define SECOND 1000000000LL

enum {
    SPEED = 50
};

/* The kernel is asked directly, since the C library's functions are the ones replaced here. */
static long long true_time(clockid_t clock)
{
    struct timespec time;

    return syscall(SYS_clock_gettime, clock, &time) == 0 ? time.tv_sec * SECOND + time.tv_nsec : -1;
}

static long long fast_time(clockid_t clock)
{
    const char *start = getenv("TUNAN_CLOCK_START");
    long long time = true_time(clock);

    if (time < 0 || start == NULL)
        return time;
    if (clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID)
        return time * SPEED;
    return time + (true_time(CLOCK_REALTIME) - strtoll(start, NULL, 10)) * (SPEED - 1);
}

static struct timeval to_timeval(long long nanoseconds)
{
    return (struct timeval){nanoseconds / SECOND, nanoseconds % SECOND / 1000};
}

static struct timeval stretch(struct timeval time)
{
    return to_timeval((time.tv_sec * SECOND + time.tv_usec * 1000LL) * SPEED);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */

int clock_gettime(clockid_t clock, struct timespec *time)
{
    long long nanoseconds = fast_time(clock);

    *time = (struct timespec){nanoseconds / SECOND, nanoseconds % SECOND};
    return nanoseconds < 0 ? -1 : 0;
}

int timespec_get(struct timespec *time, int base)
{
    return clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

/* The type of its second parameter differs between versions of glibc. */
int fast_gettimeofday(struct timeval *time, void *zone) __asm__("gettimeofday");

int fast_gettimeofday(struct timeval *time, void *zone)
{
    if (time != NULL)
        *time = to_timeval(fast_time(CLOCK_REALTIME));
    return (int)syscall(SYS_gettimeofday, NULL, zone);
}

time_t time(time_t *copy)
{
    time_t seconds = fast_time(CLOCK_REALTIME) / SECOND;

    if (copy != NULL)
        *copy = seconds;
    return seconds;
}

clock_t clock(void)
{
    return fast_time(CLOCK_PROCESS_CPUTIME_ID) / (SECOND / CLOCKS_PER_SEC);
}

clock_t times(struct tms *used)
{
    struct tms truly;

    syscall(SYS_times, &truly);
    if (used != NULL)
        *used = (struct tms){truly.tms_utime * SPEED, truly.tms_stime * SPEED,
                             truly.tms_cutime * SPEED, truly.tms_cstime * SPEED};
    return fast_time(CLOCK_MONOTONIC) / (SECOND / sysconf(_SC_CLK_TCK));
}

int getrusage(__rusage_who_t who, struct rusage *used)
{
    if (syscall(SYS_getrusage, who, used) != 0)
        return -1;
    used->ru_utime = stretch(used->ru_utime);
    used->ru_stime = stretch(used->ru_stime);
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
