/* A compiler's or an archiver's command line, and the variant's command that is made from it.
 * The first line is the command, and line N after it is the response file @N. */
#include "agent/shim/files.h"
#include "agent/shim/flags.h"
#include "agent/shim/session.h"
#include "tests/fuzz/arena.h"
#include "tests/fuzz/target.h"

#include <string.h>

static List lines;

char *read_file(const char *path, size_t *size)
{
    size_t number = (size_t)g_ascii_digit_value(*path);

    return number < lines.length && path[1] == '\0' ? (char *)lines.items[number] : NULL;
}

const char *plan_value(const char *key)
{
    return starts_with(key, "unit.") ? NULL : "yes";
}

const char *session_folder(void)
{
    return "/nowhere";
}

const char *compiler_family(const Compiler *compiler)
{
    return strstr(compiler->path, "lang") != NULL ? "clang" : "gcc";
}

/* The last line is the variant's flags too. */
List plan_list(const char *key)
{
    return parse_response_file(lines.items[lines.length - 1]);
}

static void check_command(const Command *command)
{
    g_assert_true(command->outputs.length == 0 || command->kind != NULL);
    g_assert_true(command->outputs.length <= 1
                  || command->outputs.length == command->sources.length);
    g_assert_false(command->links && command->gathers);
}

static void fuzz_command(const char *text)
{
    lines = split_text(text, "\n");

    List words = parse_response_file(lines.length > 0 ? lines.items[0] : ""), last = {0};

    if (words.length == 0)
        return;

    List arguments = {words.items + 1, words.length - 1};
    ShimJob job = {{tool_of(words.items[0]), .path = words.items[0], .arguments = arguments}};
    bool archives = job.compiler.tool == TOOL_ARCHIVER;

    job.command = (archives ? parse_archiver_command : parse_compiler_command)(&arguments);
    check_command(&job.command);
    if (archives || job.command.outputs.length == 0)
        return;
    job_classify(&job);
    g_assert_cmpstr(job_argv(&job, &last).items[0], ==, words.items[0]);
    job_launchers(&job);
}

void fuzz(const char *text, size_t size)
{
    run_in_arena(fuzz_command, text);
}
