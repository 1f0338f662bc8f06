#include "agent/shim/store.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "agent/shim/files.h"
#include "agent/shim/session.h"
#include "agent/trace/trace.h"

static const char compiler_variables[] =
    "PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH COMPILER_PATH GCC_EXEC_PREFIX "
    "SOURCE_DATE_EPOCH LD_RUN_PATH LD_LIBRARY_PATH CCC_OVERRIDE_OPTIONS GCC_SPECS PWD";

/* These differ from one run of a build to the next. */
static const char passing_variables[] =
    "_ OLDPWD SHLVL MAKEFLAGS MFLAGS MAKELEVEL MAKE_TERMOUT MAKE_TERMERR TUNAN_SHIM_SESSION";

/* tunan's own folder of compilers has another name in each session or workspace. */
static const char *without_own_folders(const char *setting)
{
    const char *own =
        copy_text(session_folder(), (size_t)(base_name(session_folder()) - session_folder()));
    List folders = split_text(setting + strlen("PATH="), ":"), others = {0};

    for (size_t i = 0; i < folders.length; i++)
        if (!starts_with(folders.items[i], own))
            list_add(&others, folders.items[i]);
    return list_join(&others, ":");
}

/* A script that stands in for a compiler may go by any variable. */
static uint64_t digest_environment(const char *compiler)
{
    Mapping program = map_file(compiler);
    bool is_script = program.size > 2 && memcmp(program.bytes, "#!", 2) == 0;
    uint64_t sum = 0;

    unmap_file(program);
    for (char **setting = environ; *setting != NULL; setting++) {
        const char *name = copy_text(*setting, strcspn(*setting, "="));

        if (is_script ? !is_among(name, passing_variables) : is_among(name, compiler_variables))
            sum += digest_text(0, equal(name, "PATH") ? without_own_folders(*setting) : *setting);
    }
    return sum;
}

/* With -march=native the CPU is an input, and a home may serve many machines. */
static uint64_t digest_machine(const ShimJob *job, uint64_t key)
{
    List argv = job_argv(job, &(List){0});
    struct utsname machine;

    for (size_t i = 0; i < argv.length; i++)
        if (ends_with(argv.items[i], "=native") && uname(&machine) == 0)
            return digest_text(key, machine.nodename);
    return key;
}

StoreEntry store_find(const ShimJob *job)
{
    const Command *command = &job->command;
    const char *store = plan_value("store");
    StoreEntry entry = {.job = job};

    /* A launcher has its own cache, or a daemon that must not be traced. */
    if (store == NULL || command->opaque || command->gathers || job->compiler.tool == TOOL_CUDA
        || equal(job->family, "other") || job_launchers(job).length > 0)
        return entry;

    uint64_t key = digest_environment(job->compiler.path) + job->substituted;
    key = digest_machine(job, digest_text(digest_text(key, current_folder()), job->compiler.path));
    for (size_t i = 0; i < command->arguments.length; i++)
        key = digest_text(key, command->arguments.items[i]);

    /* Variants that link alike still link different objects, and must not share an entry. */
    entry.path = format_text(
        "%s/%s/%016" PRIx64, store,
        command->links ? format_text("links-%s", plan_value("link-store")) : job_variant(job), key);
    clock_gettime(CLOCK_REALTIME, &entry.started);
    return entry;
}

static bool tells_the_time(Mapping file)
{
    return memchr(file.bytes, '\0', file.size) == NULL
        && (memmem(file.bytes, file.size, "__DATE__", 8) != NULL
            || memmem(file.bytes, file.size, "__TIME", 6) != NULL);
}

/* NULL if the file can't vouch for an output. */
static const char *describe_content(const char *path)
{
    Mapping file = map_file(path);
    const char *digest = file.bytes == NULL || tells_the_time(file)
        ? NULL
        : format_text("%" PRIx64, digest_bytes(0, file.bytes, file.size));

    unmap_file(file);
    return digest;
}

static const char *describe_names(const char *path)
{
    DIR *folder = opendir(path);
    uint64_t sum = 0;

    if (folder == NULL)
        return NULL;
    for (const struct dirent *item; (item = readdir(folder)) != NULL;)
        sum += digest_text(0, item->d_name);
    closedir(folder);
    return format_text("%" PRIx64, sum);
}

/* The project's files go by their content, since generated sources and restored objects are new
 * each time. The others, which are the bulk, go by their times. */
static const char *describe_file(Access access, const char *path)
{
    static const char *project;
    struct stat status;

    project = project ?: format_text("%s/", plan_value("project"));
    if (stat(path, &status) != 0)
        return "absent";
    if (S_ISDIR(status.st_mode))
        return access == ACCESS_LIST ? describe_names(path) : "folder";
    if (!S_ISREG(status.st_mode))
        return NULL;
    if (access == ACCESS_PROBE)
        return "file";
    if (starts_with(path, project))
        return describe_content(path);
    return format_text("%s:%lld.%ld", stamp_of(path), (long long)status.st_ctim.tv_sec,
                       status.st_ctim.tv_nsec);
}

static bool has_depfile(const Command *command)
{
    return command->compiles && command->depfile != NULL;
}

static const char *describe_outputs(const Command *command, const char *output, const char *depfile)
{
    return format_text("%" PRIx64 " %" PRIx64, digest_file(output),
                       has_depfile(command) ? digest_file(depfile) : 0);
}

static bool is_unchanged(const char *line)
{
    const char *state = strchr(line, ' ');
    const char *path = state != NULL ? strchr(++state, ' ') : NULL;
    const char *now = path != NULL ? describe_file((Access)line[0], path + 1) : NULL;

    return now != NULL && equal(now, copy_text(state, (size_t)(path - state)));
}

bool store_restore(const StoreEntry *entry)
{
    const Command *command = &entry->job->command;

    if (entry->path == NULL || plan_value("reuse") == NULL)
        return false;

    List lines = split_text(read_file(format_text("%s.inputs", entry->path), NULL) ?: "", "\n");
    const char *depfile = format_text("%s.d", entry->path);
    for (size_t i = 1; i < lines.length; i++)
        if (!is_unchanged(lines.items[i]))
            return false;

    /* The copies are what is checked, since another build may be storing the same entry. */
    return lines.length > 1 && (!has_depfile(command) || copy_file(depfile, command->depfile))
        && copy_file(entry->path, command->outputs.items[0])
        && equal(lines.items[0],
                 describe_outputs(command, command->outputs.items[0], command->depfile));
}

static bool is_same_file(const struct stat *status, const char *path)
{
    struct stat other;

    return path != NULL && stat(path, &other) == 0 && other.st_ino == status->st_ino
        && other.st_dev == status->st_dev;
}

static bool is_output(const Command *command, const struct stat *status)
{
    return is_same_file(status, command->outputs.items[0])
        || (has_depfile(command) && is_same_file(status, command->depfile));
}

static bool is_no_input(const char *path)
{
    return starts_with(path, "/proc/") || starts_with(path, "/sys/") || starts_with(path, "/dev/")
        || starts_with(path, session_folder());
}

static bool changed_since(const struct stat *status, const struct timespec *time)
{
    return status->st_mtim.tv_sec > time->tv_sec
        || (status->st_mtim.tv_sec == time->tv_sec && status->st_mtim.tv_nsec > time->tv_nsec);
}

/* The line for one file, given all the accesses to it; "" if it is no input. NULL if it is a
 * further output, or was edited meanwhile. */
static const char *describe_input(const StoreEntry *entry, const char *path, const char *accesses)
{
    struct stat status;
    bool is_file = stat(path, &status) == 0 && !S_ISDIR(status.st_mode);

    if (is_no_input(path) || (is_file && is_output(&entry->job->command, &status)))
        return "";
    if (strchr(accesses, ACCESS_WRITE) != NULL)
        return is_file ? NULL : "";
    if (strchr(accesses, ACCESS_UNSEEN) != NULL || strchr(path, '\n') != NULL
        || (is_file && changed_since(&status, &entry->started)))
        return NULL;

    Access access = strchr(accesses, ACCESS_LIST) != NULL               ? ACCESS_LIST
        : strchr(accesses, ACCESS_READ) || strchr(accesses, ACCESS_RUN) ? ACCESS_READ
                                                                        : ACCESS_PROBE;
    const char *state = describe_file(access, path);
    return state != NULL ? format_text("%c %s %s\n", access, state, path) : NULL;
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left + 1, *(const char *const *)right + 1);
}

static bool describe_inputs(StoreEntry *entry, List *lines)
{
    const char **items = entry->accesses.items;

    qsort(items, entry->accesses.length, sizeof *items, compare_paths);
    while (*items != NULL) {
        const char *path = *items + 1;
        char accesses[8] = "";

        for (; *items != NULL && equal(*items + 1, path); items++)
            if (strchr(accesses, **items) == NULL)
                accesses[strlen(accesses)] = **items;

        const char *line = describe_input(entry, path, accesses);
        if (line == NULL)
            return false;
        list_add(lines, line);
    }
    return true;
}

void store_save(StoreEntry *entry)
{
    const Command *command = &entry->job->command;
    const char *output = command->outputs.items[0];
    List lines = {0};

    if (entry->path == NULL || entry->accesses.length == 0)
        return;
    list_add(&lines, format_text("%s\n", describe_outputs(command, output, command->depfile)));
    if (!describe_inputs(entry, &lines))
        return;

    const char *listing = list_join(&lines, "");
    make_parents(entry->path);
    if (copy_file(output, entry->path)
        && (!has_depfile(command) || copy_file(command->depfile, format_text("%s.d", entry->path))))
        write_file(format_text("%s.inputs", entry->path), listing, strlen(listing));
}
