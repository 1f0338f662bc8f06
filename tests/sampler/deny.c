/* deny [ptrace] [unshare] [perf_event_open] -- COMMAND...: runs the command where those system
 * calls fail with EPERM, as they do under a container's seccomp profile. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int deny(const char *name)
{
    unsigned number = strcmp(name, "ptrace") == 0 ? SYS_ptrace
        : strcmp(name, "unshare") == 0            ? SYS_unshare
                                                  : SYS_perf_event_open;
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};

    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0
        || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0;
}

int main(int argc, char **argv)
{
    int at = 1;

    while (at < argc && strcmp(argv[at], "--") != 0 && deny(argv[at]) == 0)
        at++;
    if (at + 1 < argc && strcmp(argv[at], "--") == 0)
        execvp(argv[at + 1], argv + at + 1);
    perror("deny");
    return 127;
}
