#include "fdo/profile/format.h"

#include "base/file.h"
#include "fdo/profile/gcc.h"
#include "fdo/profile/llvm.h"

#include <string.h>

enum {
    NEWEST_GCOV_VERSION = 3
};

bool tn_profile_write(const TnProfile *profile, const TnProfileFormat *format, const char *path,
                      TnEvents *events, GError **error)
{
    g_autoptr(GBytes) bytes = format->family == TN_COMPILER_GCC
        ? tn_gcc_encode(profile, format, events)
        : tn_llvm_encode(profile, events);

    if (bytes == NULL)
        return tn_fail(error,
                       "the profile would be empty, so %s was not written\n"
                       "No sample is in a function that has debug information and a name of its "
                       "own. Compile the code that runs with -g, or record for longer.",
                       path);
    return tn_write_file(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

TnProfileFormat tn_profile_format_of_gcc(int major)
{
    return (TnProfileFormat){TN_COMPILER_GCC, major >= 16 ? 3 : major >= 12 ? 2 : 1, major >= 13};
}

static char *profile_flag(TnCompilerFamily family, const char *path)
{
    return g_strconcat(
        family == TN_COMPILER_GCC ? "-fauto-profile=" : "-fprofile-sample-use=", path, NULL);
}

#define PROBE_SOURCE                                                                               \
    "void callee(void);\n"                                                                         \
    "int probe(int wanted)\n"                                                                      \
    "{   if (wanted)\n"                                                                            \
    "        callee();\n"                                                                          \
    "    return 0; }\n"

enum {
    STRAY_COUNT = 875
};

typedef struct {
    const TnCompiler *compiler;
    const char *folder;
    TnProfileFormat format;
} Probe;

/* The call's line gets a second count, under a discriminator that it does not have. A GCC that
 * ignores discriminators lets that overwrite the first. Seven eighths survive its rounding. */
static bool write_probe(const Probe *probe, const char *path, GError **error)
{
    g_autoptr(TnProfile) profile = tn_profile_new_control();
    g_autoptr(TnBody) body = tn_body_new(g_intern_string("probe"));

    body->weight = 1000;
    tn_body_line(body, (TnPosition){.offset = 1})->count = 1000;
    tn_body_line(body, (TnPosition){.offset = 2})->count = 500;
    tn_body_line(body, (TnPosition){.offset = 2, .discriminator = 77})->count = STRAY_COUNT;
    tn_profile_add(profile, &(TnFunctionProfile){.body = body, .entries = 1000});
    return tn_profile_write(profile, &probe->format, path, NULL, error);
}

/* Returns GCC's dump of the counts that it took; from Clang, an empty string. */
static char *compile_probe(const Probe *probe, GError **error)
{
    g_autofree char *source = g_build_filename(probe->folder, "probe.c", NULL);
    g_autofree char *profile = g_build_filename(probe->folder, "probe.profile", NULL);
    g_autofree char *flag = profile_flag(probe->format.family, "probe.profile");
    const char *dump =
        probe->format.family == TN_COMPILER_GCC ? "-fdump-ipa-afdo-blocks-details=stdout" : NULL;
    const char *argv[] = {probe->compiler->path, "-O2", "-S", flag, "probe.c", dump, NULL};

    if (!tn_write_file(source, PROBE_SOURCE, strlen(PROBE_SOURCE), error)
        || !write_probe(probe, profile, error))
        return NULL;
    return tn_compiler_output(probe->compiler, argv, probe->folder, error);
}

/* GCC refuses every version but its own. The one that its release came with is tried first. */
static char *find_version(Probe *probe, GError **error)
{
    unsigned likeliest = tn_profile_format_of_gcc(probe->compiler->major).gcov_version;
    bool gcc = probe->format.family == TN_COMPILER_GCC;
    GError *first_failure = NULL;

    for (unsigned i = 0; i < (gcc ? NEWEST_GCOV_VERSION : 1); i++) {
        probe->format.gcov_version = gcc ? (likeliest - 1 + i) % NEWEST_GCOV_VERSION + 1 : 0;
        char *dump = compile_probe(probe, i == 0 ? &first_failure : NULL);

        if (dump != NULL) {
            g_clear_error(&first_failure);
            return dump;
        }
    }
    g_propagate_prefixed_error(error, first_failure,
                               _("%s reads no sample profile that tunan can write: "),
                               probe->compiler->path);
    return NULL;
}

static bool run_probe(Probe *probe, GError **error)
{
    g_autofree char *dump = find_version(probe, error);
    g_autofree char *stray = g_strdup_printf(", count %d", STRAY_COUNT * TN_GCC_COUNT_SCALE);

    if (dump != NULL && probe->format.gcov_version < 3)
        probe->format.discriminators = strstr(dump, stray) == NULL;
    probe->format.whole_lines = probe->format.family == TN_COMPILER_GCC
        && probe->format.discriminators
        && !tn_profile_format_of_gcc(probe->compiler->major).discriminators;
    return dump != NULL;
}

bool tn_profile_format_probe(const TnCompiler *compiler, TnProfileFormat *format, GError **error)
{
    if (compiler->family == TN_COMPILER_OTHER)
        return tn_fail(error,
                       "%s is neither GCC nor Clang, so it reads no sample profile\n"
                       "Choose another compiler with --toolchain.",
                       compiler->path);
    g_autofree char *folder = tn_make_temporary_folder("tunan-probe", error);
    if (folder == NULL)
        return false;
    Probe probe = {compiler, folder, {.family = compiler->family, .discriminators = true}};
    bool found = run_probe(&probe, error);

    tn_remove_tree(folder, NULL);
    *format = probe.format;
    return found;
}

static GPtrArray *sampling_flags(const TnCompiler *compiler)
{
    GPtrArray *flags = g_ptr_array_new();

    g_ptr_array_add(flags, g_strdup("-g"));
    if (compiler->family != TN_COMPILER_CLANG)
        return flags;
    g_ptr_array_add(flags, g_strdup("-fdebug-info-for-profiling"));
    if (compiler->path == NULL
        || tn_compiler_accepts(compiler,
                               (const char *const[]){"-funique-internal-linkage-names", NULL}))
        g_ptr_array_add(flags, g_strdup("-funique-internal-linkage-names"));
    return flags;
}

static char **finish(GPtrArray *flags)
{
    g_ptr_array_add(flags, NULL);
    return (char **)g_ptr_array_free(flags, FALSE);
}

char **tn_profile_sampling_flags(const TnCompiler *compiler)
{
    return finish(sampling_flags(compiler));
}

char **tn_profile_use_flags(const TnCompiler *compiler, const char *path)
{
    GPtrArray *flags = sampling_flags(compiler);

    g_ptr_array_add(flags, profile_flag(compiler->family, path));
    if (compiler->family == TN_COMPILER_GCC && compiler->major >= 16
        && tn_compiler_accepts(compiler, (const char *const[]){"-fprofile-partial-training", NULL}))
        g_ptr_array_add(flags, g_strdup("-fprofile-partial-training"));
    return finish(flags);
}
