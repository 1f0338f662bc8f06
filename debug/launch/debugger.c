#include "debug/launch/debugger.h"

#include "debug/cuda/checks.h"

#include <glob.h>
#include <string.h>

static char *find_tool(const TnTarget *target, const char *name)
{
    if (strchr(name, '/') != NULL)
        return g_find_program_in_path(name);
    return tn_toolchain_find_tool(target->request->toolchain, name);
}

static bool choose_gdb(TnTarget *target, GError **error)
{
    g_autofree char *cross = g_strconcat(target->architecture, "-linux-gnu-gdb", NULL);

    target->debugger = find_tool(target, target->foreign ? "gdb-multiarch" : "gdb");
    if (target->debugger == NULL && target->foreign)
        target->debugger = find_tool(target, cross);
    /* A machine with the CUDA toolkit may have no other. */
    if (target->debugger == NULL && !target->foreign && target->has_device_code)
        target->debugger = find_tool(target, "cuda-gdb");
    if (target->debugger != NULL)
        return true;
    if (target->foreign)
        return tn_fail(error,
                       "the program is for %s, and there is no gdb-multiarch or %s\n"
                       "Install gdb-multiarch, or name a debugger for it with --debugger.",
                       target->architecture, cross);
    return tn_fail(error,
                   "there is no gdb on PATH or in the toolchain\n"
                   "Install the package gdb, or name a debugger with --debugger.");
}

static bool choose_named(TnTarget *target, const char *named, GError **error)
{
    g_autofree char *name = g_path_get_basename(named);

    if (g_str_has_prefix(name, "cuda-gdb"))
        return tn_cuda_choose(target, named, error);
    target->debugger = find_tool(target, named);
    if (target->debugger == NULL)
        return tn_fail(error,
                       "there is no debugger %s on PATH or in the toolchain\n"
                       "Install it, or give its path.",
                       named);
    if (strstr(name, "lldb") != NULL)
        target->kind = TN_DEBUGGER_LLDB;
    return true;
}

bool tn_debugger_choose_for_host_side(TnTarget *target, GError **error)
{
    g_clear_pointer(&target->debugger, g_free);
    g_clear_pointer(&target->gpus, g_free);
    target->kind = TN_DEBUGGER_GDB;
    return choose_gdb(target, error);
}

bool tn_debugger_choose(TnTarget *target, GError **error)
{
    const TnDebugRequest *request = target->request;
    bool for_device = request->cuda == TN_CUDA_ALWAYS
        || (request->cuda == TN_CUDA_IF_PRESENT && target->has_device_code);

    if (request->memcheck)
        return true;
    if (request->debugger != NULL)
        return choose_named(target, request->debugger, error);
    return (!for_device || tn_cuda_choose(target, NULL, error))
        && (target->debugger != NULL || choose_gdb(target, error));
}

/* The folder below ROOT that holds the Python module of libstdc++'s printers, or NULL. */
static char *find_printers(const char *root)
{
    g_autofree char *pattern = g_build_filename(root, "share/gcc*/python/libstdcxx", NULL);
    char *folder = NULL;
    glob_t found;

    if (glob(pattern, 0, NULL, &found) != 0)
        return NULL;
    folder = g_path_get_dirname(found.gl_pathv[found.gl_pathc - 1]);
    globfree(&found);
    return folder;
}

/* gdb finds the printers by itself only beside the machine's own shared libstdc++, and only the
 * machine's own gdb trusts them. */
static void add_printers(TnTarget *target)
{
    const TnToolchain *toolchain = target->request->toolchain;
    g_autofree char *folder =
        toolchain != NULL && toolchain->installed ? find_printers(toolchain->root) : NULL;

    if (folder == NULL
        && (target->foreign || target->request->host != NULL || target->interpreter == NULL
            || !g_str_has_prefix(target->debugger, "/usr/bin/")))
        folder = find_printers("/usr");
    if (folder == NULL || strstr(target->debugger, "cuda-gdb") != NULL)
        return;

    g_autofree char *escaped = g_strescape(folder, NULL);

    tn_target_add_setup(target,
                        "python import os, sys; sys.path.insert(0, os.fsdecode(b\"%s\")); "
                        "import libstdcxx.v6; libstdcxx.v6.register_libstdcxx_printers(None)",
                        escaped);
}

static void map_sources(TnTarget *target)
{
    const TnDebugRequest *request = target->request;
    g_autofree char *from = g_shell_quote(request->host_folder);
    g_autofree char *to = g_shell_quote(request->folder);

    tn_target_add_setup(target,
                        target->kind == TN_DEBUGGER_LLDB ? "settings append target.source-map %s %s"
                                                         : "set substitute-path %s %s",
                        from, to);
}

void tn_debugger_set_up(TnTarget *target)
{
    const TnToolchain *toolchain = target->request->toolchain;

    if (target->request->host_folder != NULL)
        map_sources(target);
    if (target->kind == TN_DEBUGGER_LLDB || target->debugger == NULL)
        return;
    if (toolchain != NULL && toolchain->installed)
        tn_target_add_setup(target, "add-auto-load-safe-path %s", toolchain->root);
    add_printers(target);
}

int tn_debugger_capacity(const TnTarget *target)
{
    /* Several of gdb's steps walk over all that it holds, so its cost for a rank grows with this.
     */
    static const int usual = 16;
    static const int first_version_of_many_targets = 10;
    g_autofree char *said =
        tn_run_for_output(&(TnSpawn){(const char *[]){target->debugger, "--version", NULL},
                                     .environment = (const char *const *)target->environment},
                          NULL);
    /* The first line ends in the version, as in "GNU gdb (GDB) EulerOS 9.2-7.oe1". */
    g_auto(GStrv) parts =
        g_regex_split_simple("\\A.* (\\d+)\\.\\d[^ )\n]*\n", said ?: "", G_REGEX_RAW, 0);

    if (g_strv_length(parts) > 1
        && g_ascii_strtoll(parts[1], NULL, 10) < first_version_of_many_targets)
        return 1;
    return target->request->ranks_per_debugger ?: usual;
}
