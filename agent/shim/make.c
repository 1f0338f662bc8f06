#include "agent/shim/make.h"

#include <elf.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/shim/child.h"
#include "agent/shim/files.h"
#include "agent/shim/lto.h"
#include "agent/shim/marks.h"
#include "agent/shim/session.h"
#include "agent/shim/store.h"

static bool crashed(int status, const char *said)
{
    if (WIFSIGNALED(status))
        return WTERMSIG(status) != SIGINT && WTERMSIG(status) != SIGTERM;

    /* GCC's words may be translated, but not its status for a crash or its address for reports. */
    return status != 0
        && (WEXITSTATUS(status) == 4 || strstr(said, "internal compiler error") != NULL
            || strstr(said, "README.Bugs") != NULL || strstr(said, "gcc.gnu.org/bugs") != NULL
            || strstr(said, "PLEASE submit a bug report") != NULL
            || strstr(said, "failed due to signal") != NULL);
}

/* GCC notes each pass that a flag switches off, in each of its processes. */
static bool notes_passes(const ShimJob *job)
{
    List none = {0}, argv = job_argv(job, &none);

    for (size_t i = 0; i < argv.length; i++)
        if (starts_with(argv.items[i], "-fdisable-tree-"))
            return true;
    return false;
}

static void relay(char *said)
{
    for (char *line; (line = strsep(&said, "\n")) != NULL;)
        if (strstr(line, "disable pass tree-") == NULL)
            fprintf(stderr, "%s%s", line, said != NULL ? "\n" : "");
}

static List fitter(const ShimJob *job)
{
    const Command *command = &job->command;

    if (plan_value("fit") == NULL || !command->compiles || command->assembles_only
        || job->compiler.tool == TOOL_CUDA || job_flags(job, "compile.reads").length == 0)
        return (List){0};

    List argv = LIST("/bin/sh", "-c", plan_value("fit"), "fit", marks_report_path(),
                     command->outputs.length == 1 ? command->outputs.items[0] : "");
    list_extend(&argv, &command->sources);
    list_add(&argv, "--");
    unlink(marks_report_path());
    return argv;
}

/* The warnings of a compile to intermediate code come again from the ordinary one. */
static int run_with_fallbacks(const ShimJob *job, Outcome *outcome, List *accesses)
{
    bool is_quiet = job->intermediate && !job->command.links;
    List fallback = {0};

    for (int attempt = 0;; attempt++) {
        List next = job_fallback(job, attempt), argv = job_launchers(job);
        char *said = NULL;

        if (argv.length > 0)
            session_withhold_lock();
        else
            argv = fitter(job);
        outcome->argv = job_argv(job, &fallback);
        list_extend(&argv, &outcome->argv);

        int status =
            run_traced(&argv, STDERR_FILENO,
                       next.length > 0 || is_quiet || notes_passes(job) ? &said : NULL, accesses);
        if (said == NULL || (status == 0 && is_quiet))
            return status;
        if (next.length == 0 || !crashed(status, said)) {
            relay(said);
            return status;
        }
        fprintf(stderr, "tunan: %s crashed making %s; trying again with %s\n",
                base_name(job->compiler.path), job->command.outputs.items[0],
                list_join(&next, " "));
        outcome->fallback = fallback = next;
    }
}

static int run_post_link(const ShimJob *job)
{
    const char *line = plan_value("post-link");
    const char *output = absolute_path(job->command.outputs.items[0]);
    const char *strip_option = job_deferred_strip(job);

    if (line == NULL || !job->command.links)
        return 0;
    setenv("TUNAN_LINKER", job->compiler.path, 1);

    List argv = LIST("/bin/sh", "-c", line, "sh", output, job->command.kind);
    int status = run_traced(&argv, STDERR_FILENO, NULL, NULL);
    if (status == 0 && strip_option != NULL) {
        argv =
            LIST(plan_value("strip") ?: compiler_answer(&job->compiler, "-print-prog-name=strip"),
                 strip_option, output);
        status = run_traced(&argv, STDERR_FILENO, NULL, NULL);
    }
    if (status != 0) {
        fprintf(stderr, "tunan: the step after linking %s failed\n", output);
        unlink(output);
    }
    return status;
}

/* GNU ld exits 0 where the disk fills as it writes the section headers, which come last. */
static bool is_cut_short(const char *path)
{
    Mapping file = map_file(path);
    Elf64_Ehdr header = {0};

    memcpy(&header, file.bytes ?: "", file.size < sizeof header ? file.size : sizeof header);
    unmap_file(file);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64
        && header.e_ident[EI_DATA] == ELFDATA2LSB
        && header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize > file.size;
}

static int check_outputs(const Command *command)
{
    for (size_t i = 0; i < command->outputs.length; i++)
        if (is_cut_short(command->outputs.items[i])) {
            fprintf(stderr, "tunan: %s was cut short: is its disk full?\n",
                    command->outputs.items[i]);
            unlink(command->outputs.items[i]);
            return W_EXITCODE(1, 0);
        }
    return 0;
}

/* The linker's own list would name intermediate files that are gone, and so never be up to date. */
static void correct_link_depfile(const ShimJob *job)
{
    const char *rule = format_text("%s:\n", job->command.outputs.items[0]);

    for (size_t i = 0; job->substituted != 0 && i < job->command.arguments.length; i++) {
        const char *option = strstr(job->command.arguments.items[i], "--dependency-file");

        if (option != NULL && strpbrk(option, "=,") != NULL)
            write_file(strpbrk(option, "=,") + 1, rule, strlen(rule));
    }
}

static int make_once(const ShimJob *job, Outcome *outcome, bool *compiled)
{
    StoreEntry entry = store_find(job);
    List *accesses = entry.path != NULL ? &entry.accesses : NULL;

    if (store_restore(&entry)) {
        outcome->argv = job_argv(job, &(List){0});
        return 0;
    }
    *compiled = true;

    int status = run_with_fallbacks(job, outcome, accesses) ?: check_outputs(&job->command);
    if (status == 0) {
        correct_link_depfile(job);
        mark_compiles(job, &outcome->fallback);
        store_save(&entry);
    }
    return status;
}

int make_outputs(const ShimJob *job, Outcome *outcome)
{
    ShimJob ordinary = *job;
    bool compiled = false;
    List taken = {0};
    int status = 0;

    if (lto_applies(job)) {
        ShimJob intermediate = *job;

        intermediate.intermediate = true;
        status = make_once(&intermediate, outcome, &compiled);
        if (status == 0)
            taken = lto_take_intermediates(job);
    } else {
        ordinary.intermediate = job->command.compiles && job->command.links;
        lto_substitute(&ordinary);
    }
    status = status ?: make_once(&ordinary, outcome, &compiled) ?: run_post_link(job);
    if (status == 0) {
        mark_link(&ordinary);
        lto_file_intermediates(job, &taken);
    }
    outcome->event = status != 0 ? "failed" : compiled ? "made" : "reused";
    return status;
}
