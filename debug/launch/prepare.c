#include "debug/launch/prepare.h"

#include "binary/elf.h"
#include "debug/launch/access.h"
#include "debug/launch/core.h"
#include "debug/launch/debugger.h"
#include "debug/launch/remote.h"
#include "debug/memcheck/setup.h"

#include <string.h>
#include <sys/utsname.h>

static char *program_of_process(int pid)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", pid);
    g_autofree char *path = g_file_read_link(link, NULL);

    /* The link still opens the file that runs, after a build has replaced it. */
    return g_strdup(path != NULL && g_file_test(path, G_FILE_TEST_EXISTS) ? path : link);
}

static bool locate(TnTarget *target, const char *program, GError **error)
{
    const TnDebugRequest *request = target->request;

    if (request->host != NULL)
        return tn_remote_locate(target, error);
    if (!tn_check_ptrace(request, error))
        return false;
    if (request->pid != 0)
        target->program = program_of_process(request->pid);
    else
        target->program =
            tn_target_find_program(target, program != NULL ? program : request->command[0], error);
    return target->program != NULL;
}

static bool examine(TnTarget *target, GError **error)
{
    g_autoptr(TnElf) elf = tn_elf_open(target->program, error);
    g_autofree char *name = g_path_get_basename(target->program);
    struct utsname machine;

    if (elf == NULL)
        return tn_error_hint(error,
                             "A debugger needs the program itself. If this is a script "
                             "that starts it, give the program and its arguments.");
    uname(&machine);
    target->architecture = g_strdup(tn_elf_architecture(elf));
    target->interpreter = g_strdup(tn_elf_interpreter(elf));
    target->foreign = strcmp(target->architecture, machine.machine) != 0
        && strcmp(target->architecture, "unknown") != 0;
    target->has_device_code = tn_elf_has_section(elf, ".nv_fatbin");
    target->sanitizer = tn_sanitizer_of(elf, target->environment);
    /* Python's own frames are read without any. */
    if (!tn_elf_has_debug_info(elf)
        && !g_regex_match_simple("^python[\\d.]*$", name, G_REGEX_RAW, 0))
        tn_emit_warning(
            target->events,
            target->request->opencl ? N_("%s has no debug information, so there will be no source "
                                         "lines or variables outside its kernels\n%s")
                                    : N_("%s has no debug information, so there will be no source "
                                         "lines or variables\n%s"),
            name, _("Rebuild it with -g (`tunan build --preset debug`), and do not strip it."));
    return true;
}

/* The launcher of many dumps checks each against the job's several programs. */
static bool check_core(const TnTarget *target, GError **error)
{
    const TnDebugRequest *request = target->request;

    if (request->core == NULL || tn_request_has_many_cores(request))
        return true;

    g_autofree char *path = g_canonicalize_filename(request->core, request->folder);
    g_autoptr(TnCore) core = tn_core_open(path, error);

    return core != NULL && tn_core_check_program(core, target->program, error);
}

static char **make_environment(const TnDebugRequest *request)
{
    char **environment = tn_toolchain_environ(request->toolchain, g_get_environ());

    for (const char *const *variable = request->variables; variable != NULL && *variable != NULL;
         variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);

        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    return environment;
}

TnTarget *tn_target_new(const TnDebugRequest *request, const char *program, TnEvents *events,
                        GError **error)
{
    g_autoptr(TnTarget) target = g_new(TnTarget, 1);

    *target = (TnTarget){.request = request,
                         .events = events,
                         .environment = make_environment(request),
                         .setup = g_ptr_array_new_with_free_func(g_free),
                         .scratch = tn_scratch_new(error)};
    if (target->scratch == NULL || !locate(target, program, error) || !check_core(target, error)
        || !examine(target, error) || !tn_debugger_choose(target, error))
        return NULL;
    tn_debugger_set_up(target);
    tn_sanitizer_set_up(target);
    return g_steal_pointer(&target);
}
