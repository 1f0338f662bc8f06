#include "agent/stacks/java.h"

#include "agent/sampler/failure.h"
#include "agent/sampler/recording_format.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Once this thread is there, the JVM can take the signal that jcmd sends. */
#define READY_THREAD "Signal Dispatch"
#define JCMD_TIMEOUT_SECONDS 30
#define POLL_MICROSECONDS 1000

typedef struct TnSampledJvm {
    pid_t pid;
    pid_t starter; /* jcmd, while it runs */
    char *bin;     /* the JDK's folder of programs; NULL if it has no jcmd */
} TnSampledJvm;

static pid_t run_jcmd(const TnSampledJvm *jvm, const char *action, const char *options)
{
    char program[PATH_MAX + 8], pid[16], request[2 * PATH_MAX + 128];
    sigset_t none;
    pid_t child = fork();

    if (child != 0)
        return child > 0 ? child : 0;
    snprintf(program, sizeof program, "%s/jcmd", jvm->bin);
    snprintf(pid, sizeof pid, "%d", jvm->pid);
    snprintf(request, sizeof request, "%s name=tunan-%d %s", action, getppid(), options);
    for (int fd = STDIN_FILENO, null = open("/dev/null", O_RDWR); fd <= STDERR_FILENO; fd++)
        dup2(null, fd);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    alarm(JCMD_TIMEOUT_SECONDS);
    execle(program, program, "-J-XX:TieredStopAtLevel=1", pid, request, NULL, (char *[]){NULL});
    _exit(127);
}

static char *find_bin(const TnJava *java, pid_t pid)
{
    char link[PATH_MAX], program[PATH_MAX + 8] = "";

    snprintf(link, sizeof link, "/proc/%d/exe", pid);
    char *slash = readlink(link, program, PATH_MAX) > 0 ? strrchr(program, '/') : NULL;
    if (slash == NULL)
        return NULL;
    memcpy(slash, "/jcmd", sizeof "/jcmd");
    if (access(program, X_OK) != 0)
        return NULL;
    memcpy(slash, "/java", sizeof "/java");
    snprintf(link, sizeof link, "%s/%d.java", java->folder, pid);
    return symlink(program, link) == 0 ? strndup(program, (size_t)(slash - program)) : NULL;
}

static void start_recorder(TnJava *java, pid_t pid)
{
    char options[2 * PATH_MAX];
    TnSampledJvm jvm = {.pid = pid, .bin = find_bin(java, pid)};

    snprintf(options, sizeof options,
             "settings=\"%s/" TN_JAVA_SETTINGS "\" filename=\"%s/%d.jfr\" dumponexit=true",
             java->folder, java->folder, pid);
    if (jvm.bin != NULL)
        jvm.starter = run_jcmd(&jvm, "JFR.start", options);
    java->jvms = tn_make_room(java->jvms, java->count, sizeof jvm);
    java->jvms[java->count++] = jvm;
}

bool tn_java_meet(TnJava *java, const TnWatchedThread *thread)
{
    for (size_t i = 0; i < java->count; i++) {
        if (java->jvms[i].starter == thread->pid)
            return true;
        if (java->jvms[i].pid == thread->pid)
            return strcmp(thread->name, "Attach Listener") == 0
                || strncmp(thread->name, "JFR ", strlen("JFR ")) == 0;
    }
    if (java->folder != NULL && strcmp(thread->name, READY_THREAD) == 0)
        start_recorder(java, thread->pid);
    return false;
}

const char *tn_java_label(TnJava *java, pid_t pid)
{
    for (size_t i = 0; i < java->count; i++) {
        TnSampledJvm *jvm = &java->jvms[i];

        if (jvm->pid != pid)
            continue;
        if (jvm->starter != 0 && kill(jvm->starter, 0) != 0)
            jvm->starter = 0;
        return jvm->starter == 0 ? TN_LABEL_JAVA : "[Java code, before the JVM's recorder began]";
    }
    return NULL;
}

/* A JVM can't answer while one of its threads waits for the tracer. */
static void await(pid_t child, TnTracer *tracer)
{
    while (child != 0 && waitpid(child, NULL, WNOHANG) == 0) {
        tn_tracer_sleep(tracer, 0);
        usleep(POLL_MICROSECONDS);
    }
}

void tn_java_finish(TnJava *java, TnTracer *tracer)
{
    for (size_t i = 0; i < java->count; i++) {
        const TnSampledJvm *jvm = &java->jvms[i];
        bool is_running = kill(jvm->pid, 0) == 0;

        if (!is_running && jvm->starter != 0 && waitpid(jvm->starter, NULL, WNOHANG) == 0)
            kill(jvm->starter, SIGTERM);
        await(jvm->starter, tracer);
        if (is_running && jvm->bin != NULL)
            await(run_jcmd(jvm, "JFR.stop", ""), tracer);
        free(jvm->bin);
    }
    free(java->jvms);
    *java = (TnJava){0};
}
