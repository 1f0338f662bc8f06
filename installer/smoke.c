#include "installer/smoke.h"

#include "base/process.h"
#include "installer/toolchain.h"

static const char script[] =
#include "installer/smoke.inc"
    ;

char **tn_smoke_command(const TnRelease *release, const char *root, const char *scratch)
{
    g_autoptr(TnToolchain) toolchain = tn_toolchain_from_store(
        &(TnInstalled){.release = (TnRelease *)release, .root = (char *)root});
    g_autofree char *path = g_strjoinv(":", toolchain->path);
    g_autofree char *libraries = g_strjoinv(":", toolchain->libraries);
    const char *const words[] = {
        "sh",      "-c",          script,         "smoke",         root,          scratch, path,
        libraries, toolchain->cc, toolchain->cxx, toolchain->java, release->smoke};
    GPtrArray *argv = g_ptr_array_new();

    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        g_ptr_array_add(argv, g_strdup(words[i] ?: ""));
    for (char **variable = toolchain->variables; *variable != NULL; variable++)
        g_ptr_array_add(argv, g_strdup(*variable));
    g_ptr_array_add(argv, NULL);
    return (char **)g_ptr_array_free(argv, false);
}

/* In each text, \1 stands for the pattern's group. */
static const struct {
    const char *pattern, *reason, *cure;
} symptoms[] = {
    {"version .GLIBC_([0-9.]+)' not found", N_("it needs glibc \\1, and this machine's is too old"),
     N_("Choose an older version, or one from conda-forge, such as gcc@15.")},
    {"Exec format error|cannot execute binary file", N_("it is built for another architecture"),
     N_("Get the archive for this machine, which `uname -m` names.")},
    {"loading shared libraries: ([^:]+):", N_("it needs the library \\1, which this machine lacks"),
     N_("Install the package that holds that library.")},
    {"stdio\\.h'?:? (No such|file not)|cannot (find|open) S?crt[1i]\\.o",
     N_("this machine lacks the C library's development files"),
     N_("Install glibc-devel, or libc6-dev.")},
    {"'cstdio' file not found|cannot find -lstdc\\+\\+",
     N_("it uses the system's C++ library, which this machine lacks"),
     N_("Install gcc-c++, or g++.")},
    {"(execute|find|Executable) .(as|ld)\\b",
     N_("it needs the system's \\2, which this machine lacks"), N_("Install binutils.")},
    {"No space left on device", N_("the disk is full"),
     N_("Free some space, with `tunan gc` for one.")},
    {"Permission denied", N_("its programs may not be run"),
     N_("Check the archive's file modes, and that the store is not on a noexec file system.")},
};

bool tn_smoke_explain(const char *output, GError **error)
{
    g_autofree char *said = tn_last_lines(output, 50);

    for (size_t i = 0; i < G_N_ELEMENTS(symptoms); i++) {
        g_autoptr(GRegex) regex = g_regex_new(symptoms[i].pattern, G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;

        if (g_regex_match(regex, said, 0, &match)) {
            g_autofree char *reason =
                g_match_info_expand_references(match, _(symptoms[i].reason), NULL);

            return tn_fail(error, "it cannot run: %s\n%s\n%s", reason, said, _(symptoms[i].cure));
        }
    }
    return tn_fail(
        error, "it failed its smoke test\n%s\nTo keep it anyway, pass --skip-smoke-test.", said);
}

bool tn_smoke_test(const TnRelease *release, const char *root, const char *scratch,
                   TnEvents *events, GError **error)
{
    g_autoptr(TnStep) step =
        tn_step_begin(events, "smoke-test", "Testing %s %s", release->name, release->version);
    g_auto(GStrv) argv = tn_smoke_command(release, root, scratch);
    g_autoptr(GString) output = g_string_new(NULL);
    const TnStream captured = {TN_STREAM_CAPTURE, .buffer = output};
    const TnSpawn spawn = {.argv = (const char *const *)argv,
                           .output = captured,
                           .errors = captured,
                           .own_group = true};
    TnExit exit;

    if (!tn_run(&spawn, &exit, error))
        return false;
    return exit.status == 0 ? tn_step_done(step) : tn_smoke_explain(output->str, error);
}
