/* The exec hook: preloaded into every process of a build, it sends compilers to the shim.
 *
 * Catching the exec, and not the search of PATH, is what makes absolute compiler paths work, and
 * keeps any trace of tunan out of the files that a configure step writes. The functions here run
 * between vfork and exec, so they use the stack alone. */

#include <alloca.h>
#include <dlfcn.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "agent/shim/protocol.h"
#include "agent/shim/tools.h"

#define EXPORTED __attribute__((visibility("default")))
#define SESSION_PREFIX TN_SHIM_SESSION_VARIABLE "="
#define PROBING_PREFIX TN_SHIM_PROBING_VARIABLE "="
#define PRELOAD_PREFIX "LD_PRELOAD="

typedef int ExecFunction(const char *, char *const[], char *const[]);
typedef int SpawnFunction(pid_t *, const char *, const posix_spawn_file_actions_t *,
                          const posix_spawnattr_t *, char *const[], char *const[]);

/* One call of an exec or spawn function. */
typedef struct {
    const char *file;
    char *const *argv;
    char *const *environment;
    bool searches; /* for `file` on PATH */
    bool spawns;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
} ExecCall;

static ExecFunction *next_execve, *next_execvpe;
static SpawnFunction *next_spawn, *next_spawnp;

/* Copied at the start, since build tools such as SCons give their children a bare environment. */
static char session_setting[sizeof SESSION_PREFIX + PATH_MAX];
static const char *own_path;
static bool probing;

static void find_next_functions(void)
{
    next_execvpe = (ExecFunction *)dlsym(RTLD_NEXT, "execvpe");
    next_spawn = (SpawnFunction *)dlsym(RTLD_NEXT, "posix_spawn");
    next_spawnp = (SpawnFunction *)dlsym(RTLD_NEXT, "posix_spawnp");
    next_execve = (ExecFunction *)dlsym(RTLD_NEXT, "execve");
}

static int pass_on(const ExecCall *call)
{
    if (next_execve == NULL)
        find_next_functions();
    if (call->spawns)
        return (call->searches ? next_spawnp : next_spawn)(
            call->pid, call->file, call->actions, call->attributes, call->argv, call->environment);
    return (call->searches ? next_execvpe : next_execve)(call->file, call->argv, call->environment);
}

static size_t count(char *const *strings)
{
    size_t length = 0;

    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): misreads alloca */
    while (strings != NULL && strings[length] != NULL)
        length++;
    return length;
}

static const char *look_up(char *const *environment, const char *prefix)
{
    for (size_t i = 0; environment != NULL && environment[i] != NULL; i++)
        if (strncmp(environment[i], prefix, strlen(prefix)) == 0)
            return environment[i] + strlen(prefix);
    return NULL;
}

/* Writes the setting of LD_PRELOAD: `libraries` without the hook, and then with it if `hooked`. */
static void write_preload(char *setting, const char *libraries, bool hooked)
{
    char *start = stpcpy(setting, PRELOAD_PREFIX), *end = start;

    while (*libraries != '\0') {
        size_t length = strcspn(libraries, ": ");

        if (length > 0
            && (length != strlen(own_path) || memcmp(libraries, own_path, length) != 0)) {
            end = mempcpy(end, libraries, length);
            *end++ = ':';
        }
        libraries += length + (libraries[length] != '\0');
    }
    if (hooked)
        stpcpy(end, own_path);
    else
        *(end > start ? end - 1 : end) = '\0';
}

/* The shim and its compiler run unhooked; everything else stays in the session. */
static int pass_on_in_session(ExecCall call, bool hooked)
{
    const char *libraries = look_up(call.environment, PRELOAD_PREFIX) ?: "";
    char *preload = alloca(sizeof PRELOAD_PREFIX + strlen(libraries) + 1 + strlen(own_path));
    size_t length = count(call.environment), used = 0;
    char **environment = alloca((length + 4) * sizeof *environment);

    for (size_t i = 0; i < length; i++)
        if (strncmp(call.environment[i], PRELOAD_PREFIX, strlen(PRELOAD_PREFIX)) != 0)
            environment[used++] = call.environment[i];
    write_preload(preload, libraries, hooked);
    if (preload[strlen(PRELOAD_PREFIX)] != '\0')
        environment[used++] = preload;
    if (look_up(call.environment, SESSION_PREFIX) == NULL)
        environment[used++] = session_setting;
    if (probing && look_up(call.environment, PROBING_PREFIX) == NULL)
        environment[used++] = (char *)PROBING_PREFIX "1";
    environment[used] = NULL;
    call.environment = environment;
    return pass_on(&call);
}

/* Runs `SESSION/shim PROGRAM ARGV…`. */
static int pass_to_shim(ExecCall call, const char *program)
{
    const char *session =
        look_up(call.environment, SESSION_PREFIX) ?: session_setting + strlen(SESSION_PREFIX);
    char *shim = alloca(strlen(session) + sizeof "/shim");
    size_t length = count(call.argv);
    char **argv = alloca((length + 3) * sizeof *argv);

    stpcpy(stpcpy(shim, session), "/shim");
    argv[0] = shim;
    argv[1] = (char *)program;
    memcpy(argv + 2, call.argv, (length + 1) * sizeof *argv);
    call.file = shim;
    call.argv = argv;
    call.searches = false;
    return pass_on_in_session(call, false);
}

static int dispatch(ExecCall call)
{
    const char *search = program_search_path();
    char found[PATH_MAX];

    if (own_path == NULL)
        return pass_on(&call);
    if (count(call.argv) == 0 || tool_of(call.file) == TOOL_NONE)
        return pass_on_in_session(call, true);

    /* A tool that is not there must fail as usual: shells try each folder of PATH in turn. */
    if (call.searches && strchr(call.file, '/') == NULL) {
        if (search_program(call.file, &search, found))
            return pass_to_shim(call, found);
    } else if (access(call.file, X_OK) == 0) {
        return pass_to_shim(call, call.file);
    }
    return pass_on_in_session(call, true);
}

static bool runs_configure_script(int argc, char **argv)
{
    return argc > 1 && strcasecmp(base_name(argv[1]), "configure") == 0
        && access(argv[1], R_OK) == 0;
}

/* glibc hands a constructor the program's arguments. */
__attribute__((constructor)) static void join_session(int argc, char **argv)
{
    const char *session = getenv(TN_SHIM_SESSION_VARIABLE);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes this pointer as a number */
    const char *program = (const char *)getauxval(AT_EXECFN);
    Dl_info library;

    find_next_functions();
    if (session == NULL || strlen(session) >= PATH_MAX || dladdr(&probing, &library) == 0)
        return;
    stpcpy(stpcpy(session_setting, SESSION_PREFIX), session);
    own_path = library.dli_fname;
    probing = getenv(TN_SHIM_PROBING_VARIABLE) != NULL || runs_configure_script(argc, argv);

    /* Only a parent that no hook could enter, such as a static make, starts a hooked compiler.
     * For a script, the arguments are its interpreter's, and the compiler that it runs is caught.
     */
    if (argc > 0 && program != NULL && tool_of(program) != TOOL_NONE
        && tool_of(argv[0]) != TOOL_NONE)
        pass_to_shim((ExecCall){.argv = argv, .environment = environ}, program);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */

EXPORTED int execve(const char *path, char *const argv[], char *const environment[])
{
    return dispatch((ExecCall){.file = path, .argv = argv, .environment = environment});
}

EXPORTED int execv(const char *path, char *const argv[])
{
    return dispatch((ExecCall){.file = path, .argv = argv, .environment = environ});
}

EXPORTED int execvpe(const char *file, char *const argv[], char *const environment[])
{
    return dispatch((ExecCall){file, argv, environment, .searches = true});
}

EXPORTED int execvp(const char *file, char *const argv[])
{
    return dispatch((ExecCall){file, argv, environ, .searches = true});
}

EXPORTED int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const argv[],
                         char *const environment[])
{
    return dispatch((ExecCall){path, argv, environment, false, true, pid, actions, attributes});
}

EXPORTED int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const argv[],
                          char *const environment[])
{
    return dispatch((ExecCall){file, argv, environment, true, true, pid, actions, attributes});
}

/* For the execl family. With no environment in `call`, it follows the arguments. */
static int dispatch_listed(ExecCall call, const char *first, va_list rest)
{
    size_t length = 1;
    va_list counted;
    char **argv;

    va_copy(counted, rest);
    while (va_arg(counted, char *) != NULL)
        length++;
    va_end(counted);
    argv = alloca((length + 1) * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i <= length; i++)
        argv[i] = va_arg(rest, char *);
    call.argv = argv;
    if (call.environment == NULL)
        call.environment = va_arg(rest, char *const *);
    return dispatch(call);
}

#define DEFINE_LISTED_EXEC(name, own_environment, search)                                          \
    EXPORTED int name(const char *file, const char *first, ...)                                    \
    {                                                                                              \
        static char *const empty[] = {NULL};                                                       \
        ExecCall call = {.file = file, .searches = (search)};                                      \
        va_list rest;                                                                              \
        int result;                                                                                \
                                                                                                   \
        if (own_environment)                                                                       \
            call.environment = environ != NULL ? environ : empty;                                  \
        va_start(rest, first);                                                                     \
        result = dispatch_listed(call, first, rest);                                               \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

DEFINE_LISTED_EXEC(execl, true, false)
DEFINE_LISTED_EXEC(execlp, true, true)
DEFINE_LISTED_EXEC(execle, false, false)

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
