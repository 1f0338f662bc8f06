#include "agent/run/mounts.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "agent/shim/files.h"

static bool write_setting(const char *path, const char *text)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);

    return descriptor >= 0 && write_all(descriptor, text, strlen(text)) && close(descriptor) == 0;
}

/* Each id maps to itself, so the command is the same user, and has no privilege after its exec. */
static bool enter_user_namespace(void)
{
    const char *user = format_text("%u %u 1", geteuid(), geteuid());
    const char *group = format_text("%u %u 1", getegid(), getegid());

    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0
        && write_setting("/proc/self/setgroups", "deny")
        && write_setting("/proc/self/uid_map", user) && write_setting("/proc/self/gid_map", group);
}

/* root does without a user namespace, in which it could not reach other users' files. */
const char *mount_privately(const List *from, const List *to)
{
    if ((unshare(CLONE_NEWNS) != 0 && !enter_user_namespace())
        || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) != 0)
        return format_text("cannot make a mount namespace: %s", strerror(errno));
    for (size_t i = 0; i < from->length && i < to->length; i++)
        if (mount(from->items[i], to->items[i], NULL, MS_BIND | MS_REC, NULL) != 0)
            return format_text("cannot mount on %s: %s", to->items[i], strerror(errno));
    return NULL;
}
