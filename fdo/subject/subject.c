#include "fdo/subject/subject.h"

#include "base/file.h"
#include "binary/elf.h"
#include "build/system/system.h"
#include "fdo/family/family.h"

#include <elf.h>

/* A generator or a probe that has no level is no reason to give one to anything. */
static const double least_share_without_level = 0.1;

/* Not their number: a project that is one large file may have several small generators. */
static uint64_t weigh_source(const TnSubject *subject, const char *path)
{
    g_autofree char *copy = tn_image_file(subject->baseline->image, path);

    return (uint64_t)MAX(tn_file_state(copy ?: path).size, 1);
}

static bool find_compilers(TnSubject *subject, GError **error)
{
    const GPtrArray *outputs = subject->baseline->result->outputs;
    const char *paths[TN_COMPILER_CLANG + 1] = {NULL};
    uint64_t weights[TN_COMPILER_CLANG + 1] = {0};

    for (guint i = 0; i < outputs->len; i++) {
        const TnOutput *output = outputs->pdata[i];

        for (char **source = output->sources; output->compiler != NULL && *source != NULL;
             source++) {
            paths[output->family] = output->compiler;
            weights[output->family] += weigh_source(subject, *source);
        }
    }

    bool gcc_first = weights[TN_COMPILER_GCC] >= weights[TN_COMPILER_CLANG];
    const char *order[] = {paths[gcc_first ? TN_COMPILER_GCC : TN_COMPILER_CLANG],
                           paths[gcc_first ? TN_COMPILER_CLANG : TN_COMPILER_GCC]};
    for (size_t i = 0; i < G_N_ELEMENTS(order) && order[i] != NULL; i++) {
        subject->compilers[i] = tn_compiler_probe_on(tn_lab_host(subject->lab), order[i], error);
        if (subject->compilers[i] == NULL)
            return false;
    }
    return true;
}

static bool find_jvm(TnSubject *subject, TnWorkload *workload, GError **error)
{
    TnLab *lab = subject->lab;

    tn_lab_stop_compiling(lab);
    if (tn_lab_host(lab) == NULL && !tn_jvm_find(workload, subject->baseline, &subject->jvm, error))
        return false;
    if (subject->jvm == NULL && !tn_lab_has_build(lab))
        return tn_system_refuse(tn_lab_project(lab), error);
    if (subject->jvm == NULL)
        return tn_fail(error,
                       "the build compiled nothing with GCC or Clang\n"
                       "Name the command that compiles it with --build, or choose a "
                       "compiler with --toolchain.");
    if (workload->options->methods != NULL || workload->options->profiles != NULL)
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--try and --profile are for compiled code, and this is a Java program");
    subject->build_seconds = 0;
    g_string_append(subject->flags, subject->jvm->arguments);
    workload->notice = g_regex_new("^" TN_JVM_NOTICE, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_ptr_array_add(workload->ignored, workload->notice);
    return true;
}

/* The last argument that matches PATTERN whole, since that is the one that counts; or "". */
static const char *last_option(char **arguments, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
    const char *last = "";

    for (; *arguments != NULL; arguments++)
        if (g_regex_match(regex, *arguments, 0, NULL))
            last = *arguments;
    return last;
}

typedef struct {
    uint64_t all, without_level, fast_math;
    const char *unoptimised; /* a source */
} CompileTally;

static void read_command(TnSubject *subject, const TnBuildStep *step, char **arguments,
                         CompileTally *tally)
{
    const char *level = last_option(arguments, "-O(\\d*|s|z|g|fast)$");
    const char *debug = last_option(arguments, "-g(\\d?|gdb\\d?|dwarf.*|split-dwarf|line-.*)$");
    const char *math =
        last_option(arguments, "-(Ofast|f(no-)?(fast-math|unsafe-math-optimizations))$");
    const char *target = last_option(arguments, "-m(32|x32|abi=.*)$|--target=");
    bool is_split = *last_option(arguments, "-gsplit-dwarf") != '\0';
    bool is_mapped =
        *last_option(arguments, "-ffile-prefix-map=|-fdebug-prefix-map=.*=(?!/)") != '\0';
    uint64_t weight = weigh_source(subject, step->source);

    subject->units++;
    subject->has_cxx |=
        g_regex_match_simple("\\.(cc|cpp|cxx|c\\+\\+|C)$", step->source, G_REGEX_RAW, 0);
    subject->has_fortran |= g_regex_match_simple("\\.(f|for|ftn|f\\d\\d)$", step->source,
                                                 G_REGEX_RAW | G_REGEX_CASELESS, 0);
    tally->all += weight;
    tally->without_level += *level == '\0' ? weight : 0;
    tally->fast_math += *math != '\0' && !g_str_has_prefix(math, "-fno-") ? weight : 0;
    if (g_str_equal(level, "-O0"))
        tally->unoptimised = step->source;
    subject->has_debug_info &= g_regex_match_simple("^-g(gdb)?[23]?$|dwarf(-\\d)?$", debug, 0, 0)
        && !is_split && !is_mapped;
    subject->splits_debug_info |= is_split;
    subject->maps_paths |= is_mapped;
    subject->may_fuse |= *last_option(arguments, "-m(fma|arch=|avx512)") != '\0';
    if (*target != '\0' && !g_strv_contains(tn_words_argv(subject->target_flags), target))
        tn_words_add(subject->target_flags, target, NULL);
}

static void note_flags(TnSubject *subject, char **arguments)
{
    for (; *arguments != NULL; arguments++) {
        g_autofree char *spaced = g_strconcat(" ", *arguments, " ", NULL);

        if (g_regex_match_simple("^-([fmO]|static$)", *arguments, G_REGEX_RAW, 0)
            && strstr(subject->flags->str, spaced) == NULL)
            g_string_append(subject->flags, spaced + 1);
    }
}

static void read_commands(TnSubject *subject, TnEvents *events)
{
    const GPtrArray *steps = subject->baseline->result->steps;
    CompileTally tally = {0};

    for (guint i = 0; i < steps->len; i++) {
        const TnBuildStep *step = steps->pdata[i];
        g_auto(GStrv) arguments = NULL;

        if (!g_shell_parse_argv(step->command, NULL, &arguments, NULL))
            continue;
        note_flags(subject, arguments);
        if ((step->kind & TN_STEP_COMPILE) && step->source != NULL
            && !g_regex_match_simple("\\.([sS]|sx)$|/conftest\\.", step->source, G_REGEX_RAW, 0))
            read_command(subject, step, arguments, &tally);
    }
    subject->lacks_level =
        (double)tally.without_level > least_share_without_level * (double)tally.all;
    subject->has_fast_math = tally.all > 0 && tally.fast_math == tally.all;
    if (tally.unoptimised != NULL)
        tn_emit_warning(events,
                        "%s is compiled with -O0, where a profile does nothing\n"
                        "Use the project's release flags.",
                        tally.unoptimised);
    if (subject->lacks_level)
        tn_emit_note(events,
                     "The project names no optimisation level. The baseline stays so, and every "
                     "candidate adds -O2.");
}

static bool read_binaries(TnSubject *subject, GError **error)
{
    const GPtrArray *outputs = subject->baseline->result->outputs;
    g_autoptr(TnWords) binaries = tn_build_binaries(subject->baseline);

    for (const char *const *path = tn_words_argv(binaries); *path != NULL; path++) {
        g_autoptr(TnElf) elf = tn_elf_open(*path, NULL);

        subject->may_fuse |= elf != NULL && tn_elf_machine(elf) != EM_X86_64;
        subject->is_stripped |= elf != NULL
            && (!tn_elf_has_section(elf, ".symtab")
                || (subject->has_debug_info && !tn_elf_has_section(elf, ".debug_info")));
    }
    for (guint i = 0; i < outputs->len; i++)
        subject->has_shared_library |=
            ((const TnOutput *)outputs->pdata[i])->kind == TN_OUTPUT_SHARED;
    subject->has_debug_info &= !subject->is_stripped;
    return binaries->len > 0
        || tn_fail(error,
                   "the build linked no program or shared library\n"
                   "Name a command that builds one with --build.");
}

TnSubject *tn_subject_new(TnWorkload *workload, TnEvents *events, GError **error)
{
    TnLab *lab = workload->lab;
    g_autoptr(TnSubject) subject = g_new(TnSubject, 1);

    *subject = (TnSubject){lab, tn_lab_build_baseline(lab, error), .flags = g_string_new(" "),
                           .target_flags = tn_words_new(NULL), .has_debug_info = true};
    if (subject->baseline == NULL) {
        tn_lab_doubt(lab, *error);
        if (!tn_lab_is_broken(lab) || tn_lab_must_move(lab))
            tn_error_hint(error,
                          "Get `tunan build` to work first, or name the command that builds the "
                          "project with --build.");
        return NULL;
    }
    /* No candidate configures again. */
    subject->build_seconds =
        subject->baseline->result->seconds - subject->baseline->result->setup_seconds;
    if (!find_compilers(subject, error))
        return NULL;
    if (subject->compilers[0] == NULL)
        return find_jvm(subject, workload, error) ? g_steal_pointer(&subject) : NULL;
    read_commands(subject, events);
    return read_binaries(subject, error) ? g_steal_pointer(&subject) : NULL;
}

void tn_subject_free(TnSubject *subject)
{
    g_clear_pointer(&subject->jvm, tn_jvm_free);
    g_string_free(subject->flags, true);
    g_array_unref(subject->target_flags);
    g_free(subject);
}

TnVariant *tn_subject_variant(const TnSubject *subject, const char *name)
{
    TnVariant *variant = tn_lab_variant(subject->lab, name);

    if (subject->toolchain != NULL) {
        g_free(variant->toolchain);
        variant->toolchain = g_strdup(subject->toolchain);
    }
    if (subject->lacks_level)
        tn_variant_add(variant, tn_subject_families(subject), TN_FLAGS_DEFAULT, "-O2", NULL);
    return variant;
}

TnFamilies tn_subject_families(const TnSubject *subject)
{
    return subject->compilers[1] != NULL ? TN_FOR_ALL : tn_family_of(subject->compilers[0])->flags;
}

void tn_subject_keep_debug_info(const TnSubject *subject, TnVariant *variant)
{
    g_autofree char *real_paths =
        g_strdup_printf("-fdebug-prefix-map=%1$s=%1$s", tn_lab_project(subject->lab));

    variant->keep_symbols = true;
    for (const TnCompiler *const *compiler = subject->compilers; *compiler != NULL; compiler++) {
        if (subject->splits_debug_info)
            tn_add_flag_if_known(variant, *compiler, "-gno-split-dwarf");
        if (subject->maps_paths)
            tn_add_flag(variant, *compiler, real_paths);
    }
}
