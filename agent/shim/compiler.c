#include "agent/shim/compiler.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/shim/child.h"
#include "agent/shim/files.h"
#include "agent/shim/session.h"

static const char *resolve_links(const char *path)
{
    char resolved[PATH_MAX];

    return realpath(path, resolved) != NULL ? copy_text(resolved, strlen(resolved)) : path;
}

/* Passes over the links by which ccache and distcc pose as compilers. */
static const char *find_real_program(const char *name)
{
    const char *search = program_search_path();
    char found[PATH_MAX];

    while (search_program(name, &search, found))
        if (tool_of(resolve_links(found)) != TOOL_LAUNCHER)
            return copy_text(found, strlen(found));
    return NULL;
}

static const char *language_of(Tool tool)
{
    switch (tool) {
    case TOOL_CXX:
        return "c++";
    case TOOL_FORTRAN:
        return "fortran";
    case TOOL_CUDA:
        return "cuda";
    default:
        return "c";
    }
}

bool find_compiler(const char *program, const List *arguments, Compiler *compiler)
{
    size_t next = 0;

    *compiler = (Compiler){0};
    while (tool_of(program) == TOOL_LAUNCHER && next < arguments->length) {
        list_add(&compiler->launchers, program);
        program = arguments->items[next++];
    }
    compiler->tool = tool_of(program);
    if (!tool_is_compiler(compiler->tool))
        return false;

    const char *path = program;
    if (strchr(program, '/') == NULL) {
        path = find_real_program(program);
    } else if (tool_of(resolve_links(program)) == TOOL_LAUNCHER) {
        list_add(&compiler->launchers, resolve_links(program));
        path = find_real_program(base_name(program));
    }
    if (path == NULL)
        die("there is no compiler named %s on PATH", base_name(program));

    /* The folder's links stay: a compiler finds its own files by the path that it is run as. */
    compiler->requested = path[0] == '/' ? path : absolute_path(path);
    compiler->language = language_of(compiler->tool);
    compiler->path = plan_value(compiler->language) ?: compiler->requested;
    for (; next < arguments->length; next++)
        list_add(&compiler->arguments, arguments->items[next]);
    return true;
}

const char *compiler_answer(const Compiler *compiler, const char *option)
{
    const char *note = format_text("%s/answer-%" PRIx64, session_folder(),
                                   digest_text(digest_text(0, compiler->path), option));
    char *answer = read_file(note, NULL);

    if (answer == NULL) {
        List argv = LIST(compiler->path, option);

        run_child(&argv, STDOUT_FILENO, &answer);
        if (ends_with(answer, "\n"))
            answer[strlen(answer) - 1] = '\0';
        write_file(note, answer, strlen(answer));
    }
    return answer;
}

/* Names mislead, since `cc` and `gcc` may be anything. */
const char *compiler_family(const Compiler *compiler)
{
    if (compiler->tool == TOOL_CUDA)
        return "gcc";

    const char *said = compiler_answer(compiler, "--version");
    if (strstr(said, "clang") != NULL || strstr(said, "flang") != NULL)
        return "clang";
    return strstr(said, "Free Software Foundation") != NULL ? "gcc" : "other";
}
