#include "agent/shim/flags.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/shim/files.h"
#include "agent/shim/session.h"

/* A source that the build makes may be in another build folder now. */
static bool is_unit(const char *source, const char *unit)
{
    return equal(base_name(source), base_name(unit))
        && (equal(unit, absolute_path(source)) || access(unit, F_OK) != 0);
}

void job_classify(ShimJob *job)
{
    const List *sources = &job->command.sources;
    const char *source;

    job->scope = job->family = compiler_family(&job->compiler);
    for (int n = 0; (source = plan_value(format_text("unit.%d.source", n))) != NULL; n++)
        for (size_t i = 0; i < sources->length; i++)
            if (is_unit(sources->items[i], source)
                && equal(job->family, plan_value(format_text("unit.%d.family", n)))) {
                job->scope = format_text("unit.%d", n);
                return;
            }
}

List job_flags(const ShimJob *job, const char *kind)
{
    return plan_list(format_text("%s.%s", job->scope, kind));
}

static List family_list(const ShimJob *job, const char *key)
{
    return plan_list(format_text("%s.%s", job->family, key));
}

static bool reads_profile(const ShimJob *job)
{
    return (job->command.compiles && job_flags(job, "compile.reads").length > 0)
        || (job->command.links && family_list(job, "link.reads").length > 0);
}

static bool is_preprocessor_flag(const char *flag)
{
    return starts_with(flag, "-D") || starts_with(flag, "-U") || starts_with(flag, "-I");
}

static bool is_machine_flag(const char *flag)
{
    return starts_with(flag, "-march=") || starts_with(flag, "-mcpu=")
        || starts_with(flag, "-mtune=");
}

/* LLVM's Fortran compiler refuses most of Clang's flags outright. */
static bool is_flang(const ShimJob *job)
{
    return job->compiler.tool == TOOL_FORTRAN && equal(job->family, "clang");
}

static bool suits_flang(const char *flag)
{
    return is_preprocessor_flag(flag) || is_machine_flag(flag) || starts_with(flag, "-O")
        || equal(flag, "-g") || starts_with(flag, "-flto") || starts_with(flag, "-Wl,")
        || starts_with(flag, "-fuse-ld=") || starts_with(flag, "-l") || starts_with(flag, "-L");
}

/* nvcc splits the value of -Xcompiler at commas, and then hands it to a shell. */
static const char *for_host_compiler(const char *flag)
{
    char *wrapped = allocate(sizeof "-Xcompiler=" + 4 * strlen(flag));
    char *end = stpcpy(wrapped, "-Xcompiler=");

    for (; *flag != '\0'; flag++) {
        if (*flag == ',')
            end = stpcpy(end, "\\");
        else if (strchr(" $&;()'<>|*?#", *flag) != NULL)
            end = stpcpy(end, "\\\\");
        *end++ = *flag;
    }
    return wrapped;
}

static void add_cuda_flag(List *argv, const char *flag)
{
    /* Link-time optimisation of host code clashes with the symbols that hold device code. */
    if (starts_with(flag, "-flto"))
        return;
    list_add(argv,
             is_preprocessor_flag(flag) || starts_with(flag, "-l") || starts_with(flag, "-L")
                 ? flag
                 : for_host_compiler(flag));
}

/* Device code can be debugged only with -G, which also turns its optimisation off. */
static bool debugs_device_code(const ShimJob *job)
{
    List flags = job_flags(job, "compile");
    bool described = false;
    bool optimised = true;

    for (size_t i = 0; i < flags.length; i++) {
        if (starts_with(flags.items[i], "-O"))
            optimised = !equal(flags.items[i], "-O0");
        else if (is_among(flags.items[i], "-g -g0 -g3"))
            described = !equal(flags.items[i], "-g0");
    }
    return job->compiler.tool == TOOL_CUDA && job->command.compiles && described && !optimised;
}

/* nvcc lets its own -O win over the host compiler's, and complains of -lineinfo beside -G. */
static bool hinders_debugging(const List *arguments, size_t index)
{
    return is_among(arguments->items[index], "-O1 -O2 -O3 -lineinfo --generate-line-info")
        && (index == 0 || !starts_with(arguments->items[index - 1], "-X")
            || strchr(arguments->items[index - 1], '=') != NULL);
}

static void add_flags(List *argv, const ShimJob *job, List flags, bool for_link)
{
    for (size_t i = 0; i < flags.length; i++) {
        const char *flag = flags.items[i];

        if (job->compiler.tool == TOOL_CUDA)
            add_cuda_flag(argv, flag);
        else if (is_flang(job) ? suits_flang(flag)
                               : for_link || !job->command.assembles_only
                         || is_preprocessor_flag(flag) || is_machine_flag(flag))
            list_add(argv, flag);
    }
}

/* Takes the linker's options that strip out of `arguments`. Returns strip's equivalent, or NULL. */
static const char *take_strip_options(List *arguments)
{
    const char *option = NULL;
    List rest = {0};

    for (size_t i = 0; i < arguments->length; i++) {
        const char *argument = arguments->items[i];
        bool is_list = starts_with(argument, "-Wl,");
        List pieces = is_list ? split_text(argument, ",") : LIST(argument), kept = {0};

        for (size_t j = 0; j < pieces.length; j++) {
            if (is_among(pieces.items[j], "-s --strip-all"))
                option = "--strip-all";
            else if (is_among(pieces.items[j], "-S --strip-debug"))
                option = option ?: "--strip-debug";
            else
                list_add(&kept, pieces.items[j]);
        }
        if (kept.length == pieces.length)
            list_add(&rest, argument);
        else if (kept.length > 1)
            list_add(&rest, list_join(&kept, ","));
        else if (rest.length > 0 && equal(rest.items[rest.length - 1], "-Xlinker"))
            rest.items[--rest.length] = NULL;
    }
    *arguments = rest;
    return option;
}

const char *job_deferred_strip(const ShimJob *job)
{
    List arguments = job->command.arguments;

    return plan_value("keep-symbols") == NULL ? take_strip_options(&arguments) : NULL;
}

/* The arguments of response files may be too long for a command line. */
static List fit_on_a_line(List arguments)
{
    enum {
        LONGEST_LINE = 64 << 10
    };
    const char *text = format_response_file(&arguments);
    const char *path = format_text("%s/arguments-%d", session_folder(), (int)getpid());

    return strlen(text) > LONGEST_LINE && write_file(path, text, strlen(text))
        ? LIST(format_text("@%s", path))
        : arguments;
}

/* A step after the link needs the symbols too. */
static List own_arguments(const ShimJob *job)
{
    List arguments = job->substituted != 0 ? job->arguments : job->command.arguments;
    bool keeps_symbols = job->command.links
        && (plan_value("keep-symbols") != NULL || plan_value("post-link") != NULL);

    return (keeps_symbols && take_strip_options(&arguments) != NULL) || job->substituted != 0
        ? fit_on_a_line(arguments)
        : job->compiler.arguments;
}

static void add_own_arguments(List *argv, const ShimJob *job, const List *arguments)
{
    bool for_device = debugs_device_code(job);

    for (size_t i = 0; i < arguments->length; i++)
        if (!for_device || !hinders_debugging(arguments, i))
            list_add(argv, arguments->items[i]);
    if (for_device) {
        list_add(argv, "-g");
        list_add(argv, "-G");
    }
}

/* The project's -Werror is about its own flags and code, not about what a variant brings. */
static void add_warning_flags(List *argv, const ShimJob *job)
{
    if (job->compiler.tool == TOOL_CUDA || is_flang(job))
        return;
    if (equal(job->family, "clang"))
        list_add(argv, "-Qunused-arguments");
    if (reads_profile(job))
        list_add(argv, "-Wno-error");
}

/* Else make would stop for want of a variant's header, once that variant is gone. */
static bool needs_rules_for_headers(const ShimJob *job)
{
    List added = job_flags(job, "compile");

    for (size_t i = 0; job->command.depfile != NULL && i < added.length; i++)
        if (equal(added.items[i], "-isystem"))
            return getenv("MAKELEVEL") != NULL && job->compiler.tool != TOOL_CUDA;
    return false;
}

List job_argv(const ShimJob *job, const List *last)
{
    List argv = {0}, arguments = own_arguments(job);
    size_t own;

    list_add(&argv, job->compiler.path);
    if (plan_value("colour") != NULL && !equal(job->family, "other")
        && job->compiler.tool != TOOL_CUDA && !is_flang(job))
        list_add(&argv, "-fdiagnostics-color=always");
    own = argv.length + arguments.length;
    if (job->command.compiles)
        add_flags(&argv, job, job_flags(job, "default"), false);
    add_own_arguments(&argv, job, &arguments);
    if (job->command.compiles)
        add_flags(&argv, job, job_flags(job, "compile"), false);
    if (job->command.compiles && needs_rules_for_headers(job))
        add_flags(&argv, job, LIST("-MP"), false);
    if (job->intermediate)
        add_flags(&argv, job, job_flags(job, "intermediate"), false);
    if (job->command.links)
        add_flags(&argv, job, family_list(job, "link"), true);
    if (plan_value("seen-as") != NULL && !equal(job->family, "other"))
        add_flags(&argv, job,
                  LIST(format_text("-fdebug-prefix-map=%s=%s", plan_value("project"),
                                   plan_value("seen-as"))),
                  true);
    add_flags(&argv, job, *last, job->command.links);
    if (argv.length != own)
        add_warning_flags(&argv, job);
    return argv;
}

static bool mentions_profile(const List *flags)
{
    for (size_t i = 0; i < flags->length; i++)
        if (starts_with(flags->items[i], "-fprofile-")
            || starts_with(flags->items[i], "-fauto-profile")
            || starts_with(flags->items[i], "-fcs-profile-")
            || starts_with(flags->items[i], "-fbranch-probabilities"))
            return true;
    return false;
}

/* sccache's daemon would compile in the project's own folder, and not in a workspace. */
static bool has_daemon(const List *launchers)
{
    for (size_t i = 0; i < launchers->length; i++)
        if (equal(base_name(launchers->items[i]), "sccache"))
            return plan_value("in-workspace") != NULL;
    return false;
}

/* A cache may not look into the profile, and another machine doesn't have it. An instrumented
 * object, for its part, holds the path that it was compiled to. */
List job_launchers(const ShimJob *job)
{
    List added = job_flags(job, "compile"), none = {0};

    if (reads_profile(job) || mentions_profile(&added) || mentions_profile(&job->command.arguments)
        || has_daemon(&job->compiler.launchers))
        return none;
    if (job->compiler.launchers.length > 0)
        return job->compiler.launchers;
    return job->command.compiles && !job->command.links
            && (job->compiler.tool == TOOL_C || job->compiler.tool == TOOL_CXX)
        ? plan_list("launcher")
        : none;
}

List job_fallback(const ShimJob *job, int attempt)
{
    return family_list(job, format_text("fallback.%d", attempt));
}

const char *job_identity(const ShimJob *job)
{
    List parts = {0};

    list_add(&parts, job->family);
    if (job->command.compiles)
        list_add(&parts, plan_value(format_text("%s.compile.identity", job->scope)) ?: "");
    if (job->command.links)
        list_add(&parts, plan_value(format_text("%s.link.identity", job->family)) ?: "");
    return list_join(&parts, "-");
}

/* The ordinary objects of a variant with LTO are those of one without. */
const char *job_variant(const ShimJob *job)
{
    const char *step = job->intermediate ? "compile" : "ordinary";

    return format_text(
        "%s-%s%s%s", job->family, plan_value(format_text("%s.%s.identity", job->scope, step)) ?: "",
        job->intermediate ? "-lto" : "", plan_value("marks") != NULL ? "-marked" : "");
}
