#include "agent/rank/search.h"

#include "agent/rank/link.h"
#include "agent/rank/procfs.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *kind;
    const char *key;
} JobIdentity;

typedef struct {
    pid_t pid;
    int rank;
    int size;
    bool maps_mpi;
} FoundRank;

static bool has_argument(pid_t pid, const char *wanted)
{
    char **arguments = tn_procfs_strings(pid, "cmdline");
    bool found = false;

    for (char **argument = arguments; argument != NULL && *argument != NULL; argument++)
        found = found || strcmp(*argument, wanted) == 0;
    free(arguments);
    return found;
}

static bool belongs(const JobIdentity *job, pid_t pid, char *const *environment)
{
    if (strcmp(job->kind, "slurm") == 0) {
        const char *id = tn_environment_value(environment, "SLURM_JOB_ID");
        const char *step = tn_environment_value(environment, "SLURM_STEP_ID");
        const char *rest = job->key + strcspn(job->key, ".");

        return id != NULL && strtoul(id, NULL, 10) == strtoul(job->key, NULL, 10)
            && (*rest == '\0' || (step != NULL && strcmp(step, rest + 1) == 0));
    }
    for (pid_t up = tn_procfs_parent(pid); up > 1; up = tn_procfs_parent(up)) {
        if (strcmp(job->kind, "pid") == 0 ? up == strtol(job->key, NULL, 10)
                                          : has_argument(up, job->key))
            return true;
    }
    return false;
}

static bool descends(pid_t pid, pid_t ancestor)
{
    while (pid > 1 && pid != ancestor)
        pid = tn_procfs_parent(pid);
    return pid == ancestor;
}

/* A rank's variables are also in the script that starts it and in whatever it starts. The
 * rank is the outermost process with MPI loaded or, for a static program, the innermost. */
static bool outranks(const FoundRank *one, const FoundRank *other)
{
    if (one->maps_mpi != other->maps_mpi)
        return one->maps_mpi;
    return one->maps_mpi ? descends(other->pid, one->pid) : descends(one->pid, other->pid);
}

static char **ssh_destination(char **arguments)
{
    static const char with_value[] = "BbcDEeFIiJLlmOopQRSWw";

    for (arguments++; *arguments != NULL && **arguments == '-'; arguments++) {
        const char *option = strpbrk(*arguments, with_value);

        if (option != NULL && option[1] == '\0' && arguments[1] != NULL)
            arguments++;
    }
    return arguments;
}

/* The word that follows one of these names the job in the command line of Open MPI 4's daemon,
 * Open MPI 5's and MPICH's. */
static char *job_mark(char **command)
{
    static const char *const leads[] = {"ess_base_jobid", "ess_base_nspace", "--control-port"};
    bool next = false;

    for (; *command != NULL; command++) {
        char *rest = NULL;

        for (char *word = strtok_r(*command, " \"'", &rest); word != NULL;
             word = strtok_r(NULL, " \"'", &rest)) {
            if (next)
                return word;
            for (size_t i = 0; i < sizeof leads / sizeof *leads; i++)
                next = next || strcmp(word, leads[i]) == 0;
        }
    }
    return NULL;
}

static void visit_ssh(pid_t pid, const TnSearchVisitor *visitor)
{
    char **arguments = tn_procfs_strings(pid, "cmdline");

    if (arguments != NULL && *arguments != NULL) {
        char **host = ssh_destination(arguments);
        const char *mark = *host != NULL ? job_mark(host + 1) : NULL;

        if (mark != NULL)
            visitor->neighbour(*host, mark);
    }
    free(arguments);
}

static void consider(FoundRank **best, int *count, FoundRank candidate)
{
    for (int i = 0; i < *count; i++) {
        if ((*best)[i].rank != candidate.rank)
            continue;
        if (outranks(&candidate, &(*best)[i]))
            (*best)[i] = candidate;
        return;
    }
    *best = realloc(*best, (size_t)(*count + 1) * sizeof candidate);
    if (*best == NULL)
        tn_rank_die("memory");
    (*best)[(*count)++] = candidate;
}

/* Under Slurm a relay is itself a task of the job. */
static bool is_ours(pid_t pid)
{
    return strcmp(basename(tn_procfs_program(pid)), "tunan-rank") == 0;
}

void tn_search_job(const char *kind, const char *key, const TnSearchVisitor *visitor)
{
    JobIdentity job = {kind, key};
    DIR *processes = opendir("/proc");
    FoundRank *best = NULL;
    int count = 0;

    if (processes == NULL)
        tn_rank_die("/proc");
    for (const struct dirent *entry; (entry = readdir(processes)) != NULL;) {
        FoundRank found = {.pid = (pid_t)strtol(entry->d_name, NULL, 10)};
        char **environment = found.pid > 0 ? tn_procfs_strings(found.pid, "environ") : NULL;
        bool in_job =
            environment != NULL && !is_ours(found.pid) && belongs(&job, found.pid, environment);

        if (in_job && strcmp(basename(tn_procfs_program(found.pid)), "ssh") == 0) {
            visit_ssh(found.pid, visitor);
        } else if (in_job && tn_environment_rank(environment, &found.rank, &found.size)) {
            found.maps_mpi = tn_procfs_maps_mpi(found.pid);
            consider(&best, &count, found);
        }
        free(environment);
    }
    closedir(processes);
    for (int i = 0; i < count; i++)
        visitor->rank(best[i].rank, best[i].size, best[i].pid);
    free(best);
}
