#include "base/memory.h"

#include <string.h>

/* The number after LABEL in the file, or the largest that there is. */
static guint64 number_in(const char *path, const char *label, guint64 unit)
{
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    guint64 number = found != NULL ? g_ascii_strtoull(found + strlen(label), NULL, 10) : 0;

    return number > 0 ? number * unit : G_MAXUINT64;
}

/* A batch job's limit may be on any group above its own. */
static guint64 limit_of_groups(const char *root, char *group, const char *file)
{
    guint64 least = G_MAXUINT64;

    for (char *end = group + strlen(group); end != NULL; end = strrchr(group, '/')) {
        *end = '\0';

        g_autofree char *path = g_build_filename(root, group, file, NULL);
        guint64 limit = number_in(path, "", 1);
        least = MIN(least, limit);
    }
    return least;
}

guint64 tn_available_memory(void)
{
    guint64 least = number_in("/proc/meminfo", "MemAvailable:", 1024);
    g_autofree char *text = NULL;

    g_file_get_contents("/proc/self/cgroup", &text, NULL, NULL);
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) != NULL;) {
        guint64 limit = G_MAXUINT64;

        if (g_str_has_prefix(line, "0::"))
            limit = limit_of_groups("/sys/fs/cgroup", line + strlen("0::"), "memory.max");
        else if (strstr(line, ":memory:/") != NULL)
            limit = limit_of_groups("/sys/fs/cgroup/memory", strchr(line, '/'),
                                    "memory.limit_in_bytes");
        least = MIN(least, limit);
    }
    return least;
}
