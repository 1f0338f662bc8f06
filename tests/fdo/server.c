/* A server that forks two workers, on the Unix socket ./socket; and with an argument, its client.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

unsigned steps_to_one(unsigned long start);

static const struct sockaddr_un address = {AF_UNIX, "socket"};

static _Noreturn void work(int listener)
{
    for (;;) {
        int client = accept(listener, NULL, NULL);
        unsigned long limit = 0, total = 0;

        if (read(client, &limit, sizeof limit) != sizeof limit)
            exit(1);
        for (unsigned long start = 1; start < limit; start++)
            total += steps_to_one(start);
        if (write(client, &total, sizeof total) != sizeof total)
            exit(1);
        close(client);
    }
}

static int serve(int listener)
{
    usleep(50000);
    if (bind(listener, (const struct sockaddr *)&address, sizeof address) != 0
        || listen(listener, 8) != 0)
        return 1;
    for (int i = 0; i < 2; i++)
        if (fork() == 0)
            work(listener);
    signal(SIGTERM, SIG_IGN);
    while (wait(NULL) > 0)
        continue;
    return unlink(address.sun_path);
}

int main(int argc, char **argv)
{
    int end = socket(AF_UNIX, SOCK_STREAM, 0);
    unsigned long number = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;

    if (argc == 1)
        return serve(end);
    if (connect(end, (const struct sockaddr *)&address, sizeof address) != 0
        || write(end, &number, sizeof number) != sizeof number
        || read(end, &number, sizeof number) != sizeof number)
        return 1;
    printf("%lu steps\n", number);
    return 0;
}
