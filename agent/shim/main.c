/* The compiler shim: `shim PROGRAM ARGV…` runs a build tool as the session's plan says. */

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/shim/child.h"
#include "agent/shim/files.h"
#include "agent/shim/lto.h"
#include "agent/shim/make.h"
#include "agent/shim/protocol.h"
#include "agent/shim/session.h"

static List prepend(const char *program, const List *arguments)
{
    List argv = {0};

    list_add(&argv, program);
    list_extend(&argv, arguments);
    return argv;
}

static void report_start(const Command *command)
{
    for (size_t i = 0; i < command->outputs.length; i++) {
        List record = {0};

        record_add(&record, "event", "start");
        record_add(&record, "output", absolute_path(command->outputs.items[i]));
        record_add(&record, "stamp", stamp_of(command->outputs.items[i]));
        journal_append(&record);
    }
}

static const char *step_of(const Command *command)
{
    if (command->compiles)
        return command->links ? "compile+link" : "compile";
    return command->links ? "link" : "gather";
}

static void report_end(const Command *command, const Outcome *outcome, const List *tool_fields)
{
    size_t outputs = command->outputs.length;
    long long duration = microseconds_now() - outcome->started;

    for (size_t i = 0; i < outputs; i++) {
        const char *output = command->outputs.items[i];
        long long share = duration / (long long)outputs;
        List record = {0};

        record_add(&record, "event", outcome->event);
        record_add(&record, "output", absolute_path(output));
        record_add(&record, "stamp", stamp_of(output));
        record_add(&record, "kind", command->kind);
        record_add(&record, "step", step_of(command));
        record_add(&record, "directory", current_folder());
        list_add(&record, format_text("started=%lld", outcome->started + share * (long long)i));
        list_add(&record, format_text("duration=%lld", share));
        record_add(&record, "goals", plan_value("goals") ?: "");
        record_add(&record, "make-level", getenv("MAKELEVEL") ?: "0");
        list_extend(&record, tool_fields);
        for (size_t j = 0; j < command->sources.length; j++)
            if (outputs == 1 || i == j)
                record_add(&record, "source", absolute_path(command->sources.items[j]));
        for (size_t j = 0; j < command->inputs.length; j++)
            record_add(&record, "input", absolute_path(command->inputs.items[j]));
        record_add_list(&record, "argument", &outcome->argv);
        record_add_list(&record, "fallback", &outcome->fallback);
        journal_append(&record);
    }
}

static _Noreturn void run_compiler(const Compiler *compiler)
{
    ShimJob job = {*compiler, parse_compiler_command(&compiler->arguments)};
    Outcome outcome = {0};
    List fields = {0};
    int status;

    if (job.command.outputs.length == 0) {
        List argv = prepend(compiler->path, &compiler->arguments);

        become(&argv);
    }
    job_classify(&job);
    report_start(&job.command);
    outcome.started = microseconds_now();
    status = make_outputs(&job, &outcome);
    record_add(&fields, "language", compiler->language);
    record_add(&fields, "family", job.family);
    record_add(&fields, "requested", compiler->requested);
    record_add(&fields, "compiler", compiler->path);
    record_add(&fields, "compiler-stamp", stamp_of(compiler->path));
    record_add(&fields, "identity", job_identity(&job));
    record_add(&fields, "variant", plan_value("variant") ?: "");
    record_add(&fields, "toolchain", plan_value("toolchain") ?: "");
    for (size_t i = 0; status == 0 && lto_applies(&job) && i < job.command.outputs.length; i++)
        record_add(&fields, "intermediate", lto_intermediate_name(job.command.outputs.items[i]));
    report_end(&job.command, &outcome, &fields);
    end_like(status);
}

/* `ar q` would leave the last variant's members in front of the new ones, to be linked first. */
static void replace_aged_members(List *arguments, const char *archive)
{
    size_t index = archiver_operation(arguments);
    struct stat status;

    if (index < arguments->length && arguments->items[index][0] != '@'
        && stat(archive, &status) == 0 && status.st_mtime == TN_SHIM_AGED_TIME) {
        char *operation = format_text("%s", arguments->items[index]), *append;

        append = strchr(operation, 'q');
        if (append != NULL)
            *append = 'r';
        arguments->items[index] = operation;
    }
}

static _Noreturn void run_archiver(const char *program, List *arguments)
{
    Command command = parse_archiver_command(arguments);
    Outcome outcome = {.started = microseconds_now()};
    const List no_fields = {0};
    int status;

    if (command.outputs.length == 0) {
        outcome.argv = prepend(program, arguments);
        become(&outcome.argv);
    }
    replace_aged_members(arguments, command.outputs.items[0]);
    if (!starts_with(arguments->items[0], "--plugin"))
        program = plan_value("archiver") ?: program;
    outcome.argv = prepend(program, arguments);
    report_start(&command);
    status = run_child(&outcome.argv, STDERR_FILENO, NULL);
    outcome.event = status == 0 ? "made" : "failed";
    report_end(&command, &outcome, &no_fields);
    end_like(status);
}

/* The system's ranlib may not know the symbols of another toolchain's objects. */
static _Noreturn void run_ranlib(const char *program, const List *arguments)
{
    List argv = prepend(program, arguments);

    if (plan_value("archiver") != NULL && arguments->length == 1 && arguments->items[0][0] != '-') {
        List indexing = prepend("s", arguments);

        argv = prepend(plan_value("archiver"), &indexing);
    }
    become(&argv);
}

static _Noreturn void run_strip(const char *program, const List *arguments)
{
    List argv = prepend(plan_value("strip") ?: program, arguments);
    bool in_place = true;

    for (size_t i = 0; i < arguments->length; i++)
        in_place &= !starts_with(arguments->items[i], "-o")
            && !is_among(arguments->items[i], "-V --version --help");
    if (in_place && plan_value("keep-symbols") != NULL)
        exit(0);
    become(&argv);
}

/* As in `ccache mpicc`: a cache in front of the wrapper could not see the flags added behind it. */
static _Noreturn void run_unknown_behind_launcher(const char *program, const List *arguments)
{
    List argv = prepend(program, arguments);
    const char *others = getenv("LD_PRELOAD");

    session_withhold_lock();
    if (plan_value("changes") == NULL || arguments->length == 0 || arguments->items[0][0] == '-')
        become(&argv);
    setenv("LD_PRELOAD", format_text("%s:%s", others ?: "", plan_value("preload")), 1);
    become(arguments);
}

int main(int argc, char **argv)
{
    List arguments = {0};
    Compiler compiler;

    if (argc == 2 && equal(argv[1], "--close")) {
        session_close();
        return 0;
    }
    session_join();
    if (argc < 3)
        die("the compiler shim needs a program and its arguments");
    list_add_vector(&arguments, argv + 3);
    if (tool_of(argv[1]) == TOOL_ARCHIVER)
        run_archiver(argv[1], &arguments);
    if (tool_of(argv[1]) == TOOL_RANLIB)
        run_ranlib(argv[1], &arguments);
    if (tool_of(argv[1]) == TOOL_STRIP)
        run_strip(argv[1], &arguments);
    if (!find_compiler(argv[1], &arguments, &compiler))
        run_unknown_behind_launcher(argv[1], &arguments);
    run_compiler(&compiler);
}
