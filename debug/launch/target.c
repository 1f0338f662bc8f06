#include "debug/launch/target.h"

#include <string.h>
#include <unistd.h>

void tn_target_add_setup(TnTarget *target, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_ptr_array_add(target->setup, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void tn_target_connect_to(TnTarget *target, const char *socket)
{
    const char *command =
        target->request->host != NULL ? "target extended-remote " : "target remote ";

    if (target->kind == TN_DEBUGGER_LLDB)
        command = "process connect --plugin gdb-remote unix-connect://";
    target->connect = g_strconcat(command, socket, NULL);
}

bool tn_target_is_emulated(const TnTarget *target)
{
    const TnDebugRequest *request = target->request;

    return target->foreign && request->host == NULL && request->core == NULL && request->pid == 0;
}

bool tn_target_is_debugged_there(const TnTarget *target)
{
    return target->request->host != NULL && target->kind == TN_DEBUGGER_CUDA_GDB;
}

char *tn_target_find_program(const TnTarget *target, const char *name, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(name, target->request->folder);
    const char *search = g_environ_getenv(target->environment, "PATH");
    g_auto(GStrv) folders =
        g_strsplit(strchr(name, '/') == NULL && search != NULL ? search : "", ":", -1);

    for (char **folder = folders; *folder != NULL && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
         folder++) {
        g_autofree char *candidate = g_build_filename(*folder, name, NULL);

        g_free(path);
        path = g_canonicalize_filename(candidate, target->request->folder);
    }
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        tn_fail_as(error, TN_ERROR_NOT_FOUND, "%s: no such program\nBuild it, or check its path.",
                   name);
    else if (target->request->core == NULL && target->request->dpu == NULL
             && access(path, X_OK) != 0)
        tn_fail(error, "%s is not executable\nRun `chmod +x` on it, if it is a program.", name);
    else
        return g_steal_pointer(&path);
    return NULL;
}

void tn_target_free(TnTarget *target)
{
    if (target == NULL)
        return;
    if (target->stub != NULL)
        target->stub->destroy(target->stub);
    tn_scratch_free(target->scratch);
    g_ptr_array_unref(target->setup);
    g_strfreev(target->environment);
    g_free(target->program);
    g_free(target->remote_program);
    g_free(target->architecture);
    g_free(target->interpreter);
    g_free(target->debugger);
    g_free(target->gpus);
    g_free(target->connect);
    g_free(target);
}

TnWords *tn_target_debugger_argv(const TnTarget *target)
{
    TnWords *argv = tn_words_new(NULL);
    bool lldb = target->kind == TN_DEBUGGER_LLDB;

    tn_words_add(argv, target->debugger, NULL);
    if (!lldb)
        tn_words_add(argv, "-q", "-d", target->request->folder, NULL);
    for (guint i = 0; i < target->setup->len; i++)
        tn_words_add(argv, lldb ? "-O" : "-iex", target->setup->pdata[i], NULL);
    for (const char *const *line = target->request->setup; line != NULL && *line != NULL; line++)
        tn_words_add(argv, lldb ? "-o" : "-ex", *line, NULL);
    return argv;
}
