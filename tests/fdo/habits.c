/* Works for a while, after showing each habit that its arguments name. */
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

static void *work(void *unused)
{
    for (volatile unsigned i = 0; i < 100000000; i++)
        continue;
    return NULL;
}

static int take_port(void)
{
    const struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};

    return bind(socket(AF_INET, SOCK_STREAM, 0), (const struct sockaddr *)&address, sizeof address);
}

static int watch_clock(void)
{
    struct timespec began, now;

    clock_gettime(CLOCK_MONOTONIC, &began);
    do
        clock_gettime(CLOCK_MONOTONIC, &now);
    while ((now.tv_sec - began.tv_sec) * 1000 + (now.tv_nsec - began.tv_nsec) / 1000000 < 400);
    puts("done");
    exit(0);
}

static int use_temporary_file(void)
{
    char path[4096];

    snprintf(path, sizeof path, "%s/habits.XXXXXX", getenv("OUTSIDE"));
    return mkstemp(path) < 0 || unlink(path) != 0;
}

static int show(const char *habit)
{
    pthread_t thread;
    int ends[2];

    if (strcmp(habit, "port") == 0)
        return take_port();
    if (strcmp(habit, "timer") == 0)
        return (int)alarm(1000);
    if (strcmp(habit, "sleep") == 0)
        return usleep(600000);
    if (strcmp(habit, "clock") == 0)
        return watch_clock();
    if (strcmp(habit, "temporary") == 0)
        return use_temporary_file();
    if (strcmp(habit, "thread") == 0)
        return pthread_create(&thread, NULL, work, NULL);
    if (strcmp(habit, "epoll") == 0)
        return epoll_create1(0) < 0;
    if (strcmp(habit, "pipe") == 0)
        return pipe(ends);
    if (strcmp(habit, "continue") == 0)
        return signal(SIGCONT, _exit) == SIG_ERR;
    return open(habit, O_WRONLY | O_CREAT | O_APPEND, 0600) < 0;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (show(argv[i]) != 0)
            return 1;
    work(NULL);
    puts("done");
    return 0;
}
