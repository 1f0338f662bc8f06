#include "cli/checkup.h"

#include "base/file.h"
#include "base/home.h"
#include "db/hosts.h"
#include "debug/launch/access.h"
#include "fdo/artefact/layout.h"
#include "fdo/profile/format.h"
#include "fdo/sample/record.h"
#include "installer/jobs.h"
#include "installer/remote.h"
#include "installer/staging.h"
#include "installer/system.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The largest Kunpeng archive, and what it unpacks to. */
static const guint64 room_for_a_toolchain = 8000000000;
static const guint64 room_for_a_build = 1000000;

static void add_check(GArray *checks, TnCheckTopic topic, TnCheckState state, const char *format,
                      ...) G_GNUC_PRINTF(4, 5);

static void add_check(GArray *checks, TnCheckTopic topic, TnCheckState state, const char *format,
                      ...)
{
    va_list arguments;

    va_start(arguments, format);
    TnCheck check = {topic, state, g_strdup_vprintf(_(format), arguments)};
    va_end(arguments);
    g_array_append_val(checks, check);
}

static char *read_setting(const char *path)
{
    char *value = tn_read_file(path, 64, NULL, NULL);

    return value != NULL ? g_strchomp(value) : NULL;
}

static void check_sampler(GArray *checks, TnSamplerKind sampler, const char *cure)
{
    const TnSpawn command = {(const char *const[]){"/bin/sh", "-c", ":", NULL}};
    g_autoptr(GError) error = NULL;
    g_autofree char *output = tn_make_temporary_file("tunan-doctor", &error);
    g_auto(TnRecordResult) result = {0};

    if (output != NULL
        && tn_record(&(TnRecordRequest){output, sampler, .command = &command}, &result, &error))
        add_check(checks, TN_TOPIC_SAMPLING, TN_CHECK_OK, "the %s sampler works",
                  tn_sampler_name(sampler));
    else
        add_check(checks, TN_TOPIC_SAMPLING, TN_CHECK_MISSING, "%.*s\n%s",
                  (int)strcspn(error->message, "\n"), error->message, cure);
    if (output != NULL)
        unlink(output);
}

static void check_pmu(GArray *checks)
{
    struct perf_event_attr cycles = {.type = PERF_TYPE_HARDWARE,
                                     .size = sizeof cycles,
                                     .config = PERF_COUNT_HW_CPU_CYCLES,
                                     .exclude_kernel = 1,
                                     .exclude_hv = 1};
    tn_autofd int fd = (int)syscall(SYS_perf_event_open, &cycles, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

    if (fd >= 0)
        add_check(checks, TN_TOPIC_SAMPLING, TN_CHECK_OK, "the PMU counts cycles");
    else if (errno == EACCES || errno == EPERM || errno == ENOSYS)
        add_check(
            checks, TN_TOPIC_SAMPLING, TN_CHECK_MISSING,
            "the PMU is out of reach: %s\nAllow perf events: in a container, --cap-add PERFMON.",
            g_strerror(errno));
    else
        add_check(checks, TN_TOPIC_SAMPLING, TN_CHECK_MISSING,
                  "there is no PMU\nA virtual machine has one only if its host passes it through.");
}

static void check_sampling(GArray *checks)
{
    g_autofree char *paranoid = read_setting("/proc/sys/kernel/perf_event_paranoid");

    check_pmu(checks);
    check_sampler(checks, TN_SAMPLER_HARDWARE,
                  _("The software sampler gives the same records with no PMU."));
    check_sampler(checks, TN_SAMPLER_SOFTWARE,
                  _("Allow ptrace: in a container, --cap-add SYS_PTRACE."));
    check_sampler(checks, TN_SAMPLER_IP, _("Allow ptrace or perf events."));
    if (paranoid == NULL)
        return;

    if (g_ascii_strtoll(paranoid, NULL, 10) > 2)
        add_check(checks, TN_TOPIC_SAMPLING, TN_CHECK_MISSING,
                  "kernel.perf_event_paranoid is %s\n"
                  "Only root may use the PMU, until: sysctl kernel.perf_event_paranoid=2",
                  paranoid);
    else
        add_check(checks, TN_TOPIC_SAMPLING, TN_CHECK_OK, "kernel.perf_event_paranoid is %s",
                  paranoid);
}

static void check_compiler(GArray *checks, const char *program)
{
    g_autoptr(GError) error = NULL;
    const TnCompiler *compiler = tn_compiler_probe(program, &error);
    TnProfileFormat format;

    if (compiler == NULL)
        add_check(checks, TN_TOPIC_COMPILERS, TN_CHECK_BROKEN, "%s", error->message);
    else if (!tn_profile_format_probe(compiler, &format, &error))
        add_check(checks, TN_TOPIC_COMPILERS, TN_CHECK_MISSING, "%s", error->message);
    else if (format.family == TN_COMPILER_GCC)
        add_check(checks, TN_TOPIC_COMPILERS, TN_CHECK_OK,
                  "%s is GCC %s, and reads GCC's profile format %u", compiler->path,
                  compiler->version, format.gcov_version);
    else
        add_check(checks, TN_TOPIC_COMPILERS, TN_CHECK_OK,
                  "%s is Clang %s, and reads LLVM's profile format", compiler->path,
                  compiler->version);
}

static void check_compilers(GArray *checks, const GPtrArray *installed)
{
    g_autoptr(GPtrArray) toolchains = tn_system_list();
    guint before = checks->len;

    for (guint i = 0; i < installed->len; i++)
        g_ptr_array_add(toolchains, tn_toolchain_from_store(installed->pdata[i]));
    for (guint i = 0; i < toolchains->len; i++) {
        const TnToolchain *toolchain = toolchains->pdata[i];

        if (toolchain->cc != NULL)
            check_compiler(checks, toolchain->cc);
    }
    if (checks->len == before)
        add_check(checks, TN_TOPIC_COMPILERS, TN_CHECK_MISSING,
                  "there is no C compiler\n`tunan list --available` shows what can be installed.");
}

static const struct {
    TnCheckTopic topic;
    const char *programs[3]; /* any one serves */
    const char *need;
} tools[] = {
    {TN_TOPIC_DEBUGGERS, {"gdb"}, N_("`tunan debug` needs it: install the package gdb.")},
    {TN_TOPIC_DEBUGGERS,
     {"gdbserver"},
     N_("MPI jobs need it on each node: install gdbserver or gdb-gdbserver.")},
    {TN_TOPIC_DEBUGGERS, {"lldb"}, N_("`--debugger lldb` needs it: install the package lldb.")},
    {TN_TOPIC_DEBUGGERS,
     {"gdb-multiarch"},
     N_("Programs of another architecture need it, and qemu-user.")},
    {TN_TOPIC_DEBUGGERS,
     {"oclgrind"},
     N_("`tunan debug --opencl` needs it: install the package oclgrind.")},
    {TN_TOPIC_DEBUGGERS,
     {"valgrind"},
     N_("`--memcheck` needs it without ASan: install the package valgrind.")},
    {TN_TOPIC_MPI,
     {"mpirun", "srun"},
     N_("`--mpi` needs a launcher: load your site's MPI module.")},
    {TN_TOPIC_GPU, {"cuda-gdb"}, N_("CUDA kernels need it: tunan install cuda-gdb")},
    {TN_TOPIC_GPU,
     {"compute-sanitizer"},
     N_("`--memcheck` needs it for CUDA: it is part of the CUDA toolkit.")},
    {TN_TOPIC_TOOLS,
     {"micromamba", "mamba", "conda"},
     N_("Toolchains from conda-forge need one of them.")},
    {TN_TOPIC_TOOLS, {"ssh"}, N_("`--host` needs it: install OpenSSH's client.")},
    {TN_TOPIC_TOOLS, {"rsync"}, N_("Building on a host needs it: install the package rsync.")},
};

static void check_tools(GArray *checks, TnCheckTopic topic)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
        g_autofree char *path = NULL;

        if (tools[i].topic != topic)
            continue;
        for (size_t j = 0; path == NULL && j < 3 && tools[i].programs[j] != NULL; j++)
            path = tn_toolchain_find_tool(NULL, tools[i].programs[j]);
        if (path != NULL)
            add_check(checks, topic, TN_CHECK_OK, "%s", path);
        else
            add_check(checks, topic, TN_CHECK_MISSING, "%s is not installed\n%s",
                      tools[i].programs[0], _(tools[i].need));
    }
}

static void check_bolt(GArray *checks)
{
    g_autofree char *path = tn_bolt_find(NULL);

    add_check(checks, TN_TOPIC_COMPILERS, path != NULL ? TN_CHECK_OK : TN_CHECK_MISSING, "%s",
              path != NULL
                  ? path
                  : _("llvm-bolt is not installed\nThe `bolt` candidate needs it: put an LLVM that "
                      "has it on PATH, or install Debian's bolt-19."));
}

static void check_ptrace(GArray *checks)
{
    g_autofree char *scope = read_setting("/proc/sys/kernel/yama/ptrace_scope");
    g_autoptr(GError) error = NULL;

    if (scope == NULL
        || tn_check_yama((int)g_ascii_strtoll(scope, NULL, 10), true, geteuid() == 0, &error))
        add_check(checks, TN_TOPIC_DEBUGGERS, TN_CHECK_OK,
                  "the ptrace policy lets you attach to your processes");
    else
        add_check(checks, TN_TOPIC_DEBUGGERS, TN_CHECK_MISSING, "%s", error->message);
}

static void check_gpus(GArray *checks)
{
    const char *const argv[] = {"nvidia-smi", "--query-gpu=name,driver_version",
                                "--format=csv,noheader", NULL};
    g_autofree char *output = tn_run_for_output(&(TnSpawn){argv, .time_limit = 30}, NULL);

    if (output == NULL)
        add_check(
            checks, TN_TOPIC_GPU, TN_CHECK_MISSING,
            "no NVIDIA GPU answers\nOnly the host side of a CUDA program can be debugged here.");
    for (char *rest = output, *line; (line = strsep(&rest, "\n")) != NULL && *line != '\0';)
        add_check(checks, TN_TOPIC_GPU, TN_CHECK_OK, "%s", line);
}

static void check_hosts(GArray *checks, const GPtrArray *hosts)
{
    if (hosts != NULL && hosts->len == 0)
        add_check(checks, TN_TOPIC_HOSTS, TN_CHECK_OK, "none is named; `tunan host add` names one");
    for (guint i = 0; hosts != NULL && i < hosts->len; i++) {
        const TnHost *host = hosts->pdata[i];
        g_autoptr(GError) error = NULL;
        g_autoptr(TnSurvey) survey = tn_survey_take(host, &error);

        if (survey != NULL)
            add_check(checks, TN_TOPIC_HOSTS, TN_CHECK_OK, "%s answers: %s", host->name,
                      survey->architecture);
        else
            add_check(checks, TN_TOPIC_HOSTS, TN_CHECK_BROKEN, "%s", error->message);
    }
}

static void check_room(GArray *checks)
{
    g_autofree char *home = tn_home_path(TN_HOME_DATA, NULL);
    struct statvfs disk;

    if (statvfs(home, &disk) != 0 || access(home, W_OK) != 0) {
        add_check(checks, TN_TOPIC_STATE, TN_CHECK_BROKEN,
                  "%s can't be written\nSet TUNAN_HOME to a folder that you can write.", home);
        return;
    }

    guint64 room = (guint64)disk.f_bavail * disk.f_frsize;
    g_autofree char *size = g_format_size(room);
    if (room >= room_for_a_toolchain)
        add_check(checks, TN_TOPIC_STATE, TN_CHECK_OK, "%s has %s free", home, size);
    else if (room >= room_for_a_build)
        add_check(
            checks, TN_TOPIC_STATE, TN_CHECK_MISSING,
            "%s has %s free\nA large toolchain may not fit: run `tunan gc`, or set TUNAN_HOME.",
            home, size);
    else
        add_check(checks, TN_TOPIC_STATE, TN_CHECK_BROKEN,
                  "%s has %s free\nThe disk is full: run `tunan gc`, or set TUNAN_HOME.", home,
                  size);
}

static void report_toolchain(GArray *checks, const TnOrder *order)
{
    g_autofree char *label = tn_release_label(order->release);
    size_t damaged = json_array_size(order->problems);

    if (order->error == NULL && damaged == 0)
        add_check(checks, TN_TOPIC_STATE, TN_CHECK_OK, "%s is intact", label);
    else if (order->error == NULL)
        add_check(checks, TN_TOPIC_STATE, TN_CHECK_BROKEN,
                  ngettext("%s is damaged in %zu file\nRun `tunan verify --repair`.",
                           "%s is damaged in %zu files\nRun `tunan verify --repair`.", damaged),
                  label, damaged);
    else
        add_check(checks, TN_TOPIC_STATE, TN_CHECK_BROKEN, "%s: %s\nRun `tunan verify --repair`.",
                  label, order->error->message);
}

static void check_toolchains(GArray *checks, const GPtrArray *installed)
{
    g_autoptr(GPtrArray) orders = g_ptr_array_new_with_free_func((GDestroyNotify)tn_order_free);
    g_autoptr(TnEvents) unheard = tn_events_new();
    g_autoptr(GPtrArray) jobs = tn_jobs_new();

    add_check(checks, TN_TOPIC_STATE, TN_CHECK_OK,
              ngettext("%u toolchain is installed", "%u toolchains are installed", installed->len),
              installed->len);
    for (guint i = 0; i < installed->len; i++) {
        const TnInstalled *one = installed->pdata[i];

        g_ptr_array_add(orders, tn_order_new(tn_release_copy(one->release)));
        tn_jobs_add_fetcher(jobs, orders->pdata[i], "check", one->shelf, NULL,
                            &(TnInstallRequest){0});
    }
    tn_jobs_run(jobs, unheard, NULL);
    for (guint i = 0; i < orders->len; i++)
        report_toolchain(checks, orders->pdata[i]);
}

static void check_stores(GArray *checks)
{
    g_autofree char *site = tn_store_of_site();
    g_auto(GStrv) shelves = tn_store_shelves();

    if (site != NULL && access(site, R_OK | X_OK) != 0)
        add_check(checks, TN_TOPIC_STATE, TN_CHECK_BROKEN,
                  "the site's store, %s, can't be read: %s\nMend TUNAN_STORE, or unset it.", site,
                  g_strerror(errno));
    for (char **shelf = shelves; *shelf != NULL; shelf++)
        if (tn_staging_sweep(*shelf, true) > 0)
            add_check(checks, TN_TOPIC_STATE, TN_CHECK_MISSING,
                      "an interrupted install takes room in %s\nRun `tunan gc`.", *shelf);
}

static void clear_check(void *check)
{
    g_free(((TnCheck *)check)->text);
}

GArray *tn_checkup(TnContext *context)
{
    GArray *checks = g_array_new(false, false, sizeof(TnCheck));
    g_autoptr(GPtrArray) installed = tn_store_list(NULL);
    g_autoptr(GError) error = NULL;
    TnDatabase *database = tn_context_database(context, &error);
    g_autoptr(GPtrArray) hosts = database != NULL && tn_database_check(database, &error)
        ? tn_hosts_list(database, &error)
        : NULL;

    g_array_set_clear_func(checks, clear_check);
    check_sampling(checks);
    check_compilers(checks, installed);
    check_bolt(checks);
    check_ptrace(checks);
    check_tools(checks, TN_TOPIC_DEBUGGERS);
    check_tools(checks, TN_TOPIC_MPI);
    check_gpus(checks);
    check_tools(checks, TN_TOPIC_GPU);
    check_tools(checks, TN_TOPIC_TOOLS);
    check_hosts(checks, hosts);
    check_room(checks);
    add_check(checks, TN_TOPIC_STATE, hosts != NULL ? TN_CHECK_OK : TN_CHECK_BROKEN, "%s",
              hosts != NULL ? _("the database is sound") : error->message);
    check_stores(checks);
    check_toolchains(checks, installed);
    return checks;
}
