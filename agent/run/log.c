#include "agent/run/log.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/run/descendants.h"
#include "agent/run/options.h"
#include "agent/shim/files.h"
#include "agent/shim/tools.h"

enum {
    REMEMBERED = 1 << 18
};

static int descriptor = -1;
static List programs, folders, allowed, files;

bool log_open(void)
{
    const char *path = option_value("--trace");

    if (path == NULL)
        return false;
    descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (descriptor < 0)
        die("cannot write %s: %s", path, strerror(errno));
    programs = option_values("--stop-at");
    folders = option_values("--stop-under");
    allowed = option_values("--allow");
    files = option_values("--stop-write");
    return true;
}

/* A cache, so a repeat may still get through. */
static bool is_repeat(const char *record, size_t size)
{
    static uint64_t digests[REMEMBERED];
    uint64_t digest = digest_bytes(0, record, size), *slot = &digests[digest % REMEMBERED];
    bool repeats = *slot == digest;

    *slot = digest;
    return repeats;
}

static bool is_under(const char *path, const List *list)
{
    for (size_t i = 0; i < list->length; i++)
        if (starts_with(path, list->items[i]) && strchr("/", path[strlen(list->items[i])]) != NULL)
            return true;
    return false;
}

static bool is_among_files(const char *path)
{
    struct stat status, other;

    for (size_t i = 0; i < files.length; i++)
        if (stat(path, &status) == 0 && stat(files.items[i], &other) == 0
            && status.st_ino == other.st_ino && status.st_dev == other.st_dev)
            return true;
    return false;
}

/* A shell tries each folder of PATH in turn. */
static bool is_among_programs(const char *path)
{
    for (size_t i = 0; i < programs.length; i++)
        if (equal(base_name(path), programs.items[i]))
            return access(path, X_OK) == 0;
    return false;
}

static const char *reason_to_stop(Access access, const char *path)
{
    if (access == ACCESS_RUN && is_among_programs(path))
        return "stopped-at";
    if (access == ACCESS_WRITE && is_among_files(path))
        return "stopped-write";
    return is_under(path, &folders) && !is_under(path, &allowed) ? "stopped-under" : NULL;
}

/* A write that is not in the log could not be undone. */
void log_access(Access access, const char *path, void *data)
{
    char record[2 * PATH_MAX + 1] = {(char)access};
    size_t size = (size_t)(stpcpy(record + 1, path) + 1 - record);
    const char *reason = reason_to_stop(access, path), **stop = data;

    if (*stop != NULL)
        return;
    if (reason != NULL)
        *stop = format_text("%s %s", reason, path);
    else if (!is_repeat(record, size) && !write_all(descriptor, record, size))
        *stop = format_text("error cannot write the log of files: %s", strerror(errno));
    if (*stop != NULL)
        signal_descendants(SIGKILL, 0);
}
