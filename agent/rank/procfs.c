#include "agent/rank/procfs.h"

#include "agent/rank/protocol.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static FILE *open_entry(pid_t pid, const char *name)
{
    char path[64];

    (void)snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, name);
    return fopen(path, "re");
}

/* Files in /proc have no size, so they are copied into a stream that grows. */
static char *read_entry(pid_t pid, const char *name, size_t *length)
{
    FILE *file = open_entry(pid, name);
    char *text = NULL;
    FILE *copy = file != NULL ? open_memstream(&text, length) : NULL;
    char block[4096];

    for (size_t count; copy != NULL && (count = fread(block, 1, sizeof block, file)) > 0;)
        (void)fwrite(block, 1, count, copy);
    if (copy != NULL)
        (void)fclose(copy);
    if (file != NULL)
        (void)fclose(file);
    return text;
}

char **tn_procfs_strings(pid_t pid, const char *name)
{
    size_t length = 0;
    size_t count = 0;
    char *text = read_entry(pid, name, &length);

    if (text == NULL)
        return NULL;
    for (size_t at = 0; at < length; at += strlen(text + at) + 1)
        count++;

    char **strings = calloc(1, (count + 1) * sizeof *strings + length + 1);

    if (strings != NULL) {
        char *copy = memcpy(strings + count + 1, text, length);

        for (size_t i = 0; i < count; i++, copy += strlen(copy) + 1)
            strings[i] = copy;
    }
    free(text);
    return strings;
}

const char *tn_environment_value(char *const *environment, const char *name)
{
    size_t length = strlen(name);

    for (; *environment != NULL; environment++) {
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            return *environment + length + 1;
    }
    return NULL;
}

bool tn_environment_rank(char *const *environment, int *rank, int *size)
{
    static const char *const launchers[][2] = TN_RANK_VARIABLES;

    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        const char *rank_text = tn_environment_value(environment, launchers[i][0]);
        const char *size_text = tn_environment_value(environment, launchers[i][1]);

        if (rank_text != NULL && size_text != NULL) {
            *rank = (int)strtol(rank_text, NULL, 10);
            *size = (int)strtol(size_text, NULL, 10);
            return *rank >= 0 && *rank < *size;
        }
    }
    return false;
}

pid_t tn_procfs_parent(pid_t pid)
{
    size_t length = 0;
    char *status = read_entry(pid, "status", &length);
    const char *field = status != NULL ? strstr(status, "\nPPid:") : NULL;
    pid_t parent = field != NULL ? (pid_t)strtol(field + strlen("\nPPid:"), NULL, 10) : 0;

    free(status);
    return parent;
}

bool tn_procfs_maps_mpi(pid_t pid)
{
    size_t length = 0;
    char *maps = read_entry(pid, "maps", &length);
    bool found = maps != NULL && strstr(maps, "/libmpi") != NULL;

    free(maps);
    return found;
}

const char *tn_procfs_program(pid_t pid)
{
    static char program[PATH_MAX];
    char link[64];

    (void)snprintf(link, sizeof link, "/proc/%d/exe", (int)pid);
    ssize_t length = readlink(link, program, sizeof program - 1);

    program[length > 0 ? length : 0] = '\0';
    return program;
}

const char *tn_node_name(void)
{
    static struct utsname node;

    return uname(&node) == 0 ? node.nodename : "localhost";
}
