#include "base/file.h"
#include "base/process.h"
#include "binary/elf.h"
#include "cli/command.h"
#include "fdo/profile/bolt.h"
#include "fdo/profile/format.h"
#include "fdo/sample/perf_export.h"
#include "installer/toolchain.h"

static char **binaries;
static char *format_name;
static char *toolchain_name;
static char *output;
static int gcc_version;
static gboolean control;

static const TnOption options[] = {
    {"binary", TN_VALUE_REPEATED, &binaries,
     N_("A program or library that was sampled; may repeat for gcc and llvm"), "ELF", .letter = 'b',
     .complete = TN_COMPLETE_FILES},
    {"format", TN_VALUE_TEXT, &format_name, N_("gcc, llvm, bolt or perf (what --toolchain reads)"),
     "FORMAT", .letter = 'f', .offers = "gcc llvm bolt perf"},
    {"toolchain", TN_VALUE_TEXT, &toolchain_name, N_("The compiler that will read the profile"),
     "T", .complete = TN_COMPLETE_TOOLCHAINS},
    {"gcc-version", TN_VALUE_COUNT, &gcc_version,
     N_("With --format gcc: write for this major version, and ask no compiler"), "N"},
    {"output", TN_VALUE_TEXT, &output, N_("Where to write it"), "FILE", .letter = 'o',
     .complete = TN_COMPLETE_FILES},
    {"control", TN_VALUE_BOOLEAN, &control,
     N_("Write an almost empty profile, as a benchmark's control")},
    {NULL},
};

static bool is_format(const char *name)
{
    return g_strcmp0(format_name, name) == 0;
}

static bool is_for_compiler(void)
{
    return !is_format("bolt") && !is_format("perf");
}

static bool check_output_spares(char **inputs, GError **error)
{
    for (; inputs != NULL && *inputs != NULL; inputs++)
        if (tn_file_is_same(output, *inputs))
            return tn_fail_as(error, TN_ERROR_USAGE, "-o %s would overwrite the input %s", output,
                              *inputs);
    return true;
}

static bool check_usage(char **files, GError **error)
{
    static const char *const formats[] = {"gcc", "llvm", "bolt", "perf", NULL};

    if (format_name == NULL && toolchain_name == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "give --format or --toolchain");
    if (format_name != NULL && !g_strv_contains(formats, format_name))
        return tn_fail_as(error, TN_ERROR_USAGE, "--format is gcc, llvm, bolt or perf, not '%s'",
                          format_name);
    if (gcc_version != 0 && (gcc_version < 7 || !is_format("gcc") || toolchain_name != NULL))
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--gcc-version is 7 or more, and goes with --format gcc in place of "
                          "--toolchain");
    if (output == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "say where to write the profile with -o FILE");
    if (control && (!is_for_compiler() || files[0] != NULL || binaries != NULL))
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--control is for gcc and llvm, and takes no recording or --binary");
    if (!control && files[0] == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "name a recording or a perf.data file");
    if (!control && binaries == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "name the sampled program with --binary ELF");
    if (!is_for_compiler() && g_strv_length(binaries) > 1)
        return tn_fail_as(error, TN_ERROR_USAGE, "--format %s takes one --binary", format_name);
    return check_output_spares(files, error) && check_output_spares(binaries, error);
}

static const char *format_of(TnCompilerFamily family)
{
    return family == TN_COMPILER_GCC ? "gcc" : "llvm";
}

/* The chosen toolchain's; but a default that is not GCC gives way to the gcc on PATH. */
static const TnCompiler *find_compiler(GError **error)
{
    g_autoptr(TnToolchain) toolchain = NULL;

    if (!tn_toolchain_resolve(toolchain_name, NULL, &toolchain, error))
        return NULL;
    const char *program = toolchain != NULL ? toolchain->cc : NULL;
    if (program == NULL && toolchain_name != NULL) {
        tn_fail(error, "%s has no C compiler to ask for its profile format", toolchain_name);
        return NULL;
    }
    if (program != NULL) {
        const TnCompiler *compiler = tn_compiler_probe(program, error);

        if (compiler == NULL || toolchain_name != NULL || compiler->family == TN_COMPILER_GCC)
            return compiler;
    }
    const TnCompiler *compiler = tn_compiler_probe("gcc", error);
    if (compiler == NULL)
        tn_error_hint(error,
                      "GCC's format depends on its version: give --toolchain or --gcc-version.");
    return compiler;
}

/* `*compiler` comes back NULL if none was asked: every Clang reads one format. */
static bool choose_format(TnProfileFormat *format, const TnCompiler **compiler, GError **error)
{
    *format = (TnProfileFormat){.family = TN_COMPILER_CLANG, .discriminators = true};
    if (gcc_version != 0)
        *format = tn_profile_format_of_gcc(gcc_version);
    if (gcc_version != 0 || (is_format("llvm") && toolchain_name == NULL))
        return true;

    *compiler = find_compiler(error);
    if (*compiler == NULL || !tn_profile_format_probe(*compiler, format, error))
        return false;
    if (format_name != NULL && !is_format(format_of(format->family)))
        return tn_fail_as(error, TN_ERROR_USAGE, "%s reads --format %s, not %s", (*compiler)->path,
                          format_of(format->family), format_name);
    return true;
}

static const TnSampledBinary *find_samples(const TnSamples *samples, const char *path,
                                           GError **error)
{
    g_autoptr(TnElf) elf = tn_elf_open(path, error);

    return elf != NULL ? tn_samples_find(samples, path, tn_elf_build_id(elf), error) : NULL;
}

/* A binary that was never hit is worth a warning, and an error if no other was. */
static bool check_binaries(const TnSamples *samples, TnEvents *events, GError **error)
{
    guint missed = 0;

    for (guint i = 0; binaries[i] != NULL; i++) {
        g_autoptr(GError) failure = NULL;

        if (find_samples(samples, binaries[i], &failure) != NULL)
            continue;
        if (!g_error_matches(failure, TN_ERROR, TN_ERROR_NOT_FOUND)
            || !g_file_test(binaries[i], G_FILE_TEST_EXISTS)
            || ++missed == g_strv_length(binaries)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        tn_emit_warning(events, "%s", failure->message);
    }
    return true;
}

static void report(TnContext *context, const char *format, json_t *result, const char *details)
{
    g_autofree char *text = g_strdup_printf(_("Wrote %s: %s\n"), output, details);

    json_object_set_new(result, "output", tn_json_text(output));
    json_object_set_new(result, "format", json_string(format));
    tn_emit_result(context->events, result, text);
}

static void add_flags(const TnCompiler *compiler, json_t *result, GString *details)
{
    g_autofree char *path = g_canonicalize_filename(output, NULL);
    g_auto(GStrv) flags = tn_profile_use_flags(compiler, path);
    g_autofree char *line = tn_shell_join((const char *const *)flags);
    json_t *list = json_array();

    for (char **flag = flags; *flag != NULL; flag++)
        json_array_append_new(list, tn_json_text(*flag));
    json_object_set_new(result, "flags", list);
    g_string_append_printf(details, _("\nCompile with: %s"), line);
}

static void report_profile(TnContext *context, const TnProfile *profile,
                           const TnProfileFormat *format, const TnCompiler *compiler,
                           const TnSamples *samples)
{
    g_autoptr(GString) details = g_string_new(_("LLVM's format"));
    size_t functions = tn_profile_function_count(profile);
    json_t *result = json_pack("{sI sI}", "functions", (json_int_t)functions, "samples",
                               (json_int_t)tn_profile_samples(profile));

    if (format->family == TN_COMPILER_GCC) {
        g_string_printf(details, _("GCC's format %u"), format->gcov_version);
        json_object_set_new(result, "gcov_version", json_integer(format->gcov_version));
        json_object_set_new(result, "discriminators", json_boolean(format->discriminators));
    }
    if (control)
        g_string_append(details, _(", almost empty"));
    else
        g_string_append_printf(details,
                               ngettext(", %zu function from %ju %s samples",
                                        ", %zu functions from %ju %s samples", functions),
                               functions, (uintmax_t)tn_profile_samples(profile),
                               tn_sample_kind_name(samples->kind));
    if (compiler != NULL)
        add_flags(compiler, result, details);
    report(context, format_of(format->family), result, details->str);
}

static bool convert_for_compiler(TnContext *context, const TnSamples *samples, GError **error)
{
    TnProfileFormat format;
    const TnCompiler *compiler = NULL;

    if (!choose_format(&format, &compiler, error))
        return false;
    g_autoptr(TnProfile) profile = control
        ? tn_profile_new_control()
        : tn_profile_build(samples, (const char *const *)binaries, context->events, error);
    if (profile == NULL || !tn_profile_write(profile, &format, output, context->events, error))
        return false;
    report_profile(context, profile, &format, compiler, samples);
    return true;
}

static bool convert_for_tool(TnContext *context, const TnSamples *samples, GError **error)
{
    const TnSampledBinary *sampled = find_samples(samples, binaries[0], error);

    if (sampled == NULL
        || !(is_format("bolt") ? tn_bolt_write(samples, binaries[0], output, error)
                               : tn_perf_export(sampled, binaries[0], output, error)))
        return false;
    report(context, format_name, json_pack("{sI}", "samples", (json_int_t)sampled->ips.total),
           is_format("bolt") ? _("for llvm-bolt -pa -p") : "perf.data");
    return true;
}

static bool run_convert(TnContext *context, GError **error)
{
    g_autoptr(TnSamples) samples = tn_samples_new();

    if (!check_usage(context->arguments, error))
        return false;
    for (char **file = context->arguments; *file != NULL; file++)
        if (!tn_samples_load(samples, *file, 1, context->events, error))
            return false;
    if (!control && !check_binaries(samples, context->events, error))
        return false;
    return (is_for_compiler() ? convert_for_compiler : convert_for_tool)(context, samples, error);
}

const TnCommand tn_command_profile_convert = {
    .name = "profile convert",
    .usage = "FILE... --binary ELF --format gcc|llvm|bolt|perf -o FILE",
    .summary = N_("Turn recordings or perf.data into a profile for a compiler, BOLT or perf"),
    .examples = "  tunan profile convert app.rec --binary ./app --format gcc -o app.afdo\n"
                "  tunan profile convert perf.data -b ./app -b ./libcore.so \\\n      --toolchain "
                "clang-19 -o app.prof\n",
    .flags = TN_COMMAND_ARGUMENTS,
    .complete = TN_COMPLETE_FILES,
    .options = options,
    .run = run_convert,
};
