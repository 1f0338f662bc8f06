#include "cli/dap_streams.h"

#include "base/file.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const char *const streams[] = {"stdin", "stdout", "stderr"};

static bool is_appended(const json_t *arguments, const char *stream)
{
    const json_t *list = json_object_get(arguments, "append");

    for (size_t i = 0; i < json_array_size(list); i++) {
        if (g_strcmp0(json_string_value(json_array_get(list, i)), stream) == 0)
            return true;
    }
    return false;
}

static bool check_stream(const json_t *file, const char *stream, const TnDebugRequest *request,
                         GError **error)
{
    if (json_string_length(file) == 0)
        return tn_fail(error, "\"%s\" must be a file's path", stream);
    if (request->pid != 0 || request->job != NULL || request->core != NULL || request->tee
        || request->dpu != NULL)
        return tn_fail(error,
                       "the %s of this target cannot be redirected\n"
                       "That is for a program or an MPI job that tunan starts.",
                       stream);
    return true;
}

/* Neither waits for the other end of a FIFO, which would leave the editor unanswered. */
static bool take_input(const char *path, GError **error)
{
    tn_autofd int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return tn_fail(error, "the program's input, %s, is a folder", path);
    return (fd >= 0 && fcntl(fd, F_SETFL, 0) == 0 && dup2(fd, STDIN_FILENO) >= 0)
        || tn_fail_errno(error, "cannot read the program's input, %s", path);
}

static bool make_output(const char *path, bool appended, GError **error)
{
    tn_autofd int fd =
        open(path, O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC | (appended ? 0 : O_TRUNC), 0666);

    return fd >= 0 || tn_fail_errno(error, "cannot write the program's output, %s", path);
}

bool tn_dap_redirect(const json_t *arguments, TnDebugRequest *request, GPtrArray *strings,
                     GError **error)
{
    for (int i = STDIN_FILENO; i <= STDERR_FILENO; i++) {
        const json_t *file = json_object_get(arguments, streams[i]);

        if (file == NULL || json_is_null(file))
            continue;
        if (!check_stream(file, streams[i], request, error))
            return false;

        char *path = g_canonicalize_filename(json_string_value(file), request->folder);

        g_ptr_array_add(strings, path);
        if (i == STDIN_FILENO ? !take_input(path, error)
                              : !make_output(path, is_appended(arguments, streams[i]), error))
            return false;
        if (i == STDIN_FILENO)
            request->pass_input = true;
        else
            request->output_files[i == STDERR_FILENO] = path;
    }
    return true;
}
