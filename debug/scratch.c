#include "debug/scratch.h"

#include "base/file.h"
#include "base/process.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

struct TnScratch {
    char *path;
    int fd;
    int lifeline; /* a pipe to the janitor, which closes when tunan ends, however it does */
    TnProcess *janitor;
};

static bool hire_janitor(TnScratch *scratch, GError **error)
{
    const char *argv[] = {"/bin/sh", "-c", "read -r _; rm -rf -- \"$0\"", scratch->path, NULL};
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return tn_fail_errno(error, "cannot make a pipe");
    scratch->lifeline = ends[1];
    scratch->janitor = tn_process_start(&(TnSpawn){argv, .input = {TN_STREAM_FD, ends[0]},
                                                   .own_group = true, .death_signal = SIGCONT},
                                        error);
    close(ends[0]);
    return scratch->janitor != NULL;
}

TnScratch *tn_scratch_new(GError **error)
{
    g_autoptr(TnScratch) scratch = g_new(TnScratch, 1);

    *scratch = (TnScratch){tn_make_temporary_folder("tunan-debug", error), -1, -1};
    if (scratch->path == NULL) {
        tn_error_hint(error, "Set TMPDIR to a folder that you can write.");
        return NULL;
    }
    scratch->fd = open(scratch->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (scratch->fd < 0) {
        tn_fail_errno(error, "%s", scratch->path);
        return NULL;
    }
    return hire_janitor(scratch, error) ? g_steal_pointer(&scratch) : NULL;
}

char *tn_scratch_path(const TnScratch *scratch, const char *name)
{
    return g_strdup_printf("/proc/%d/fd/%d/%s", (int)getpid(), scratch->fd, name);
}

void tn_scratch_free(TnScratch *scratch)
{
    if (scratch == NULL)
        return;
    if (scratch->path != NULL)
        tn_remove_tree(scratch->path, NULL);
    tn_close(&scratch->lifeline);
    g_clear_pointer(&scratch->janitor, tn_process_free);
    tn_close(&scratch->fd);
    g_free(scratch->path);
    g_free(scratch);
}
