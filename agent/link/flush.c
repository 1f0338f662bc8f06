/* Linked into each instrumented program and library, with --wrap=_exit,--wrap=_Exit.
 *
 * The compilers' run-time libraries write their counts in exit(), which a forked worker seldom
 * calls, and a server that is stopped by a signal never does. Every program and library has a copy
 * of its own of them, so each registers with at_quick_exit(), and whichever sees the end calls
 * quick_exit(). */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef DUMP_COUNTS
#define DUMP_COUNTS __gcov_dump
#endif

#define HIDDEN __attribute__((visibility("hidden")))

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void DUMP_COUNTS(void);
void __real__exit(int status) __attribute__((noreturn));
HIDDEN void __wrap__exit(int status);
HIDDEN void __wrap__Exit(int status);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Older compilers default to a standard that lacks these. */
#if __STDC_VERSION__ < 201112L
int at_quick_exit(void (*function)(void));
void quick_exit(int status);
#endif

enum {
    SECONDS_TO_WRITE = 60
};

static pid_t owner; /* a child of vfork() shares its parent's counts, and must leave them alone */
static volatile sig_atomic_t is_leaving, fatal_signal;

static void note_owner(void)
{
    owner = getpid();
}

/* The copy that took the signals registered first, so it comes last. */
static void write_counts(void)
{
    is_leaving = 1;
    DUMP_COUNTS();
    if (fatal_signal != 0) {
        sigset_t all;

        (void)signal(fatal_signal, SIG_DFL);
        (void)raise(fatal_signal);
        sigfillset(&all);
        sigprocmask(SIG_UNBLOCK, &all, NULL);
    }
}

void __wrap__exit(int status)
{
    if (!is_leaving && getpid() == owner) {
        is_leaving = 1;
        /* It may be called from a signal's handler, with a lock held that writing needs. */
        alarm(SECONDS_TO_WRITE);
        quick_exit(status);
    }
    __real__exit(status);
}

void __wrap__Exit(int status)
{
    __wrap__exit(status);
}

/* A second signal, as from `kill 0` and then tunan, must not cut the writing short. */
static void on_signal(int number)
{
    if (is_leaving)
        return;
    fatal_signal = number;
    __wrap__exit(128 + number);
}

__attribute__((constructor)) static void begin(void)
{
    static const int signals[] = {SIGTERM, SIGINT, SIGHUP};

    note_owner();
    pthread_atfork(NULL, NULL, note_owner);
    (void)at_quick_exit(write_counts);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction old, action = {.sa_handler = on_signal};

        if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(signals[i], &action, NULL);
    }
}
