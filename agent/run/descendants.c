#include "agent/run/descendants.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* 0 if it is gone. Its name, in brackets, may hold anything. */
static pid_t parent_of(pid_t process)
{
    char path[32], text[256] = "";

    snprintf(path, sizeof path, "/proc/%d/stat", process);

    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;

    const char *name_end = read(descriptor, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(descriptor);
    return name_end != NULL ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

static bool is_descendant(pid_t process)
{
    while ((process = parent_of(process)) > 0)
        if (process == getpid())
            return true;
    return false;
}

void signal_descendants(int number, pid_t spared)
{
    DIR *processes = opendir("/proc");

    if (processes == NULL)
        return;
    for (const struct dirent *item; (item = readdir(processes)) != NULL;) {
        pid_t process = (pid_t)strtol(item->d_name, NULL, 10);

        if (process > 0 && process != spared && is_descendant(process))
            kill(process, number);
    }
    closedir(processes);
}
