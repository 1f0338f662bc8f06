#include "debug/opencl/open.h"

#include "base/home.h"
#include "debug/launch/drive.h"
#include "debug/launch/prepare.h"
#include "debug/opencl/private.h"

#include <string.h>
#include <unistd.h>

static char *find_oclgrind(const TnDebugRequest *request, GError **error)
{
    char *path = tn_toolchain_find_tool(request->toolchain, "oclgrind");

    if (path == NULL)
        tn_fail_as(error, TN_ERROR_NOT_FOUND,
                   "--opencl runs kernels on Oclgrind, and there is no oclgrind on PATH\n"
                   "Install the package oclgrind, or leave out --opencl to debug the host's side.");
    return path;
}

static char *describe_oclgrind(const char *oclgrind, GError **error)
{
    g_autofree char *text =
        tn_run_for_output(&(TnSpawn){(const char *[]){oclgrind, "--version", NULL}}, error);

    if (text == NULL)
        return NULL;
    g_strstrip(text);
    return g_strdup_printf(_("%.*s, a simulated OpenCL device"), (int)strcspn(text, "\n"), text);
}

static void set_variable(TnTarget *target, const char *name, const char *value, bool overwrite)
{
    target->environment = g_environ_setenv(target->environment, name, value, overwrite);
}

static void append_to_variable(TnTarget *target, const char *name, const char *separator,
                               const char *value)
{
    const char *before = g_environ_getenv(target->environment, name);
    g_autofree char *joined =
        before != NULL && *before != '\0' ? g_strconcat(before, separator, value, NULL) : NULL;

    set_variable(target, name, joined != NULL ? joined : value, true);
}

/* Its list of plug-ins is split at colons, which our own path may have. */
static bool add_plugin(TnTarget *target, GError **error)
{
    g_autofree char *plugin = tn_libexec_path(TN_CL_PLUGIN);
    g_autofree char *link = tn_scratch_path(target->scratch, TN_CL_PLUGIN);

    if (access(plugin, R_OK) != 0 || symlink(plugin, link) != 0)
        return tn_fail_errno(error, "cannot use %s", plugin);
    append_to_variable(target, "OCLGRIND_PLUGINS", ":", link);
    return true;
}

static bool prepare(TnTarget *target, const char *oclgrind, const char *socket, GError **error)
{
    g_autofree char *wrapper = g_shell_quote(oclgrind);

    if (target->foreign)
        return tn_fail(error,
                       "the program is for %s, and Oclgrind here cannot be loaded into it\n"
                       "Build it for this machine.",
                       target->architecture);
    tn_target_add_setup(target, "set exec-wrapper %s", wrapper);
    set_variable(target, TN_CL_SOCKET, socket, true);
    set_variable(target, "OCLGRIND_INTERACTIVE", "1", true);
    set_variable(target, "OCLGRIND_DATA_RACES", "1", false);
    set_variable(target, "OCLGRIND_LOG", "/dev/null", false);
    /* Even at -O0 a pass would fold `always_inline` functions into their callers. */
    append_to_variable(target, "OCLGRIND_BUILD_OPTIONS", " ", "-O0 -disable-llvm-passes");
    /* For a program that opens libOpenCL itself, under ocl-icd and under Khronos's loader. The
     * wrapper puts this library's folder on the search path. */
    set_variable(target, "OCL_ICD_VENDORS", "liboclgrind-rt-icd.so", true);
    set_variable(target, "OCL_ICD_FILENAMES", "liboclgrind-rt-icd.so", true);
    /* A program that is made from a cached binary has no source. */
    set_variable(target, "PYOPENCL_NO_CACHE", "1", true);
    return add_plugin(target, error);
}

static void plan_search(TnClBackend *backend, const TnTarget *target)
{
    const TnDebugRequest *request = target->request;

    for (const char *const *word = request->command + 1; *word != NULL; word++) {
        if (tn_cl_is_source_name(*word))
            g_ptr_array_add(backend->to_search, g_canonicalize_filename(*word, request->folder));
    }
    g_ptr_array_add(backend->to_search, g_strdup(request->folder));
    g_ptr_array_add(backend->to_search, g_path_get_dirname(target->program));
}

static bool set_up(TnClBackend *backend, TnTarget *target, GError **error)
{
    const TnDebugRequest *request = target->request;
    g_autofree char *socket = tn_scratch_path(target->scratch, "opencl");
    g_autofree char *oclgrind = find_oclgrind(request, error);
    TnClLinkListener listener = {tn_cl_on_event, tn_cl_on_closed, backend};

    backend->has_only_item = request->work_item != NULL;
    if (oclgrind == NULL || !prepare(target, oclgrind, socket, error))
        return false;
    if (backend->has_only_item
        && !tn_coordinates_parse(request->work_item, backend->only_item, error))
        return tn_error_prefix(error, "--work-item");
    plan_search(backend, target);
    backend->session->description = describe_oclgrind(oclgrind, error);
    if (backend->session->description != NULL)
        backend->link = tn_cl_link_new(socket, &listener, error);
    return backend->link != NULL;
}

/* Takes over both, and puts BACKEND in the place of the one that the launch makes. */
static bool launch(TnSession *session, TnClBackend *backend, TnTarget *target, GError **error)
{
    session->listener = tn_cl_host_listener(backend);

    bool launched = tn_session_launch(session, target, error);

    session->listener = backend->listener;
    if (session->backends->len > 0)
        backend->host = g_ptr_array_steal_index(session->backends, 0);
    tn_session_add_backend(session, &backend->base, 0, 1);
    return launched;
}

bool tn_opencl_open(TnSession *session, const TnDebugRequest *request, GError **error)
{
    g_autoptr(TnTarget) target = tn_target_new(request, NULL, session->events, error);

    if (target == NULL)
        return false;

    TnClBackend *backend = tn_cl_backend_new(session, request->folder);

    if (set_up(backend, target, error))
        return launch(session, backend, g_steal_pointer(&target), error);
    backend->base.ops->destroy(&backend->base);
    return false;
}
