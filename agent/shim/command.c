#include "agent/shim/command.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/shim/files.h"
#include "agent/shim/protocol.h"
#include "agent/shim/tools.h"

/* Of GCC, Clang, gfortran and nvcc. */
static const char options_with_value[] =
    "-o -x -I -L -l -D -U -A -B -T -J -u -e -z -MF -MT -MQ -MJ -include -imacros -isystem -iquote "
    "-idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot -imultilib -include-pch "
    "-Xlinker -Xassembler -Xpreprocessor -Xclang -Xflang -mllvm -target -arch --param --sysroot "
    "-specs -aux-info -dumpbase -dumpbase-ext -dumpdir -wrapper -rpath -soname -module-dir "
    "-fintrinsic-modules-path --serialize-diagnostics --config --output --output-file -ccbin "
    "--compiler-bindir -Xcompiler --compiler-options -Xptxas -Xnvlink -Xcudafe -Xfatbin -gencode "
    "--generate-code -code --gpu-architecture --gpu-code -rdc -cudart --cudart -std --std "
    "-maxrregcount -odir --options-file -optf --default-stream";

static const char query_options[] = "-E -M -MM -fsyntax-only -### --version --help -cc1 --dryrun";
static const char compile_only_options[] =
    "-c -S --compile --precompile -dc -dw --device-c -ptx --ptx -cubin --cubin -fatbin --fatbin";
static const char gathering_options[] = "-r -Wl,-r -dlink --device-link -lib --lib";

static const char source_suffixes[] =
    "c cc cp cpp cxx c++ C CPP i ii m mm M "
    "f for ftn fpp f77 f90 f95 f03 f08 F FOR FTN FPP F77 F90 F95 F03 F08 cu cppm ixx";
static const char header_suffixes[] = "h hh hpp hxx H";
static const char assembler_suffixes[] = "s S sx";

/* What the options say, before it is known what they add up to. */
typedef struct {
    const char *output, *language;
    const char *suffix; /* of an output that is not named */
    bool query, compile_only, shared, writes_depfile;
    size_t headers, assembler_sources;
} Options;

/* What one command's response files have come to so far. */
typedef struct {
    size_t files, bytes;
} Responses;

/* A file that names itself twice would otherwise double the command at each level. */
static const char *read_response_file(const char *path, int depth, Responses *total)
{
    enum {
        MAXIMUM_DEPTH = 16,
        MAXIMUM_FILES = 2000, /* as in GCC */
        MAXIMUM_MEBIBYTES = 64,
    };
    struct stat status;

    total->bytes += stat(path, &status) == 0 ? (size_t)status.st_size : 0;
    if (total->bytes > (size_t)MAXIMUM_MEBIBYTES << 20)
        die("@%s: a command's response files are larger than the limit of %d MiB", path,
            MAXIMUM_MEBIBYTES);

    const char *text = read_file(path, NULL);

    if (text != NULL && depth == MAXIMUM_DEPTH)
        die("@%s: response files are nested more than %d deep\n  Does one of them name itself?",
            path, MAXIMUM_DEPTH);
    if (text != NULL && ++total->files > MAXIMUM_FILES)
        die("@%s: a command has more than %d response files", path, MAXIMUM_FILES);
    return text;
}

static void open_response_files(List *opened, const List *arguments, int depth, Responses *total)
{
    for (size_t i = 0; i < arguments->length; i++) {
        const char *argument = arguments->items[i];
        const char *text =
            argument[0] == '@' ? read_response_file(argument + 1, depth, total) : NULL;

        if (text != NULL) {
            List inner = parse_response_file(text);

            open_response_files(opened, &inner, depth + 1, total);
        } else {
            list_add(opened, argument);
        }
    }
}

static const char *suffix_of(const char *path)
{
    const char *dot = strrchr(base_name(path), '.');

    return dot != NULL ? dot + 1 : "";
}

static const char *with_suffix(const char *path, const char *suffix)
{
    size_t own = strlen(suffix_of(path));

    return format_text("%.*s.%s", (int)(strlen(path) - (own > 0 ? own + 1 : 0)), path, suffix);
}

static void take_file(Command *command, Options *options, const char *path)
{
    const char *suffix = suffix_of(path), *language = options->language;
    bool header = language ? ends_with(language, "-header") : is_among(suffix, header_suffixes);
    bool assembler =
        language ? starts_with(language, "assembler") : is_among(suffix, assembler_suffixes);

    if (language == NULL && !header && !assembler && !is_among(suffix, source_suffixes)) {
        list_add(&command->inputs, path);
        return;
    }
    list_add(&command->sources, path);
    options->headers += header;
    options->assembler_sources += assembler;
    command->precompiles |= header;
    command->reads_input_stream |= equal(path, "-");
}

static void take_option_with_value(Command *command, Options *options, const char *option,
                                   const char *value)
{
    if (is_among(option, "-o --output --output-file"))
        options->output = value;
    else if (equal(option, "-x"))
        options->language = equal(value, "none") ? NULL : value;
    else if (equal(option, "-MF"))
        command->depfile = value;
}

static void take_option(Command *command, Options *options, const char *option)
{
    if (starts_with(option, "-o") || starts_with(option, "-x"))
        take_option_with_value(command, options, copy_text(option, 2), option + 2);
    else if (starts_with(option, "-MF"))
        command->depfile = option + strlen("-MF");
    else if (starts_with(option, "-Wp,-MD,") || starts_with(option, "-Wp,-MMD,"))
        command->depfile = strchr(option + strlen("-Wp,"), ',') + 1;
    else if (equal(option, "-S"))
        options->suffix = "s";
    options->query |= is_among(option, query_options) || starts_with(option, "-print-");
    options->compile_only |= is_among(option, compile_only_options);
    options->shared |= is_among(option, "-shared --shared");
    options->writes_depfile |= is_among(option, "-MD -MMD");
    command->gathers |= is_among(option, gathering_options);
    command->precompiles |= equal(option, "--precompile");
}

static void take_arguments(Command *command, Options *options)
{
    const List *arguments = &command->arguments;

    for (size_t i = 0; i < arguments->length; i++) {
        const char *argument = arguments->items[i];

        if (argument[0] != '-' || argument[1] == '\0') {
            take_file(command, options, argument);
            continue;
        }
        if (i + 1 < arguments->length && is_among(argument, options_with_value))
            take_option_with_value(command, options, argument, arguments->items[++i]);
        else
            take_option(command, options, argument);
    }
}

static bool is_probe_file(const char *path)
{
    return starts_with(base_name(path), "conftest.") || equal(base_name(path), "conftest")
        || strstr(path, "/meson-private/") != NULL || starts_with(path, "/dev/std")
        || equal(path, "/dev/null");
}

static bool is_probe(const Command *command, const Options *options)
{
    if (options->output != NULL && (is_probe_file(options->output) || equal(options->output, "-")))
        return true;
    for (size_t i = 0; i < command->sources.length; i++)
        if (is_probe_file(command->sources.items[i]))
            return true;

    /* CMake runs its probes, and nothing else, inside CMakeFiles. */
    return getenv(TN_SHIM_PROBING_VARIABLE) != NULL
        || strstr(current_folder(), "/CMakeFiles/") != NULL
        || strstr(current_folder(), "/meson-private") != NULL;
}

static void name_outputs(Command *command, const Options *options)
{
    if (options->output != NULL) {
        list_add(&command->outputs, options->output);
    } else if (!options->compile_only) {
        list_add(&command->outputs, "a.out");
    } else {
        for (size_t i = 0; i < command->sources.length; i++) {
            const char *source = command->sources.items[i];

            list_add(&command->outputs,
                     options->headers > 0 ? format_text("%s.gch", source)
                                          : with_suffix(base_name(source), options->suffix));
        }
    }
}

Command parse_compiler_command(const List *arguments)
{
    Options options = {.suffix = "o"};
    Command command = {.kind = "object"};

    open_response_files(&command.arguments, arguments, 0, &(Responses){0});
    take_arguments(&command, &options);
    options.compile_only |= options.headers > 0 && options.headers == command.sources.length
        && command.inputs.length == 0;

    /* A library is often linked from -Wl,--whole-archive options alone. */
    bool has_work = command.sources.length > 0
        || (!options.compile_only && (command.inputs.length > 0 || options.output != NULL));
    if (options.query || !has_work || is_probe(&command, &options))
        return (Command){0};

    command.compiles = command.sources.length > 0;
    command.gathers &= !options.compile_only;
    command.links = !options.compile_only && !command.gathers;
    command.assembles_only =
        command.compiles && options.assembler_sources == command.sources.length;
    if (command.links)
        command.kind = options.shared ? "shared" : "program";
    name_outputs(&command, &options);

    /* Where the compiler chooses the dependency file's name, only this case has one answer. */
    if (options.writes_depfile && command.depfile == NULL && command.compiles
        && command.outputs.length > 0) {
        command.depfile = with_suffix(command.outputs.items[0], "d");
        command.opaque |= options.output == NULL && !options.compile_only;
    }
    command.opaque |= command.reads_input_stream || command.outputs.length > 1
        || (command.depfile != NULL && command.sources.length > 1);
    return command;
}

bool has_own_lto(const Command *command)
{
    for (size_t i = 0; i < command->arguments.length; i++)
        if (starts_with(command->arguments.items[i], "-flto"))
            return true;
    return false;
}

size_t archiver_operation(const List *arguments)
{
    size_t i = 0;

    while (i < arguments->length && starts_with(arguments->items[i], "--"))
        i += is_among(arguments->items[i], "--plugin --target --output") ? 2 : 1;
    return i < arguments->length ? i : arguments->length;
}

Command parse_archiver_command(const List *arguments)
{
    Command command = {.kind = "archive", .gathers = true, .opaque = true};
    const List *opened = &command.arguments;
    const Options no_options = {0};
    size_t operation;

    open_response_files(&command.arguments, arguments, 0, &(Responses){0});
    operation = archiver_operation(opened);
    if (opened->items == NULL || operation == opened->length
        || strpbrk(opened->items[operation], "rq") == NULL
        || strpbrk(opened->items[operation], "abi") != NULL)
        return (Command){0};
    for (size_t i = operation + 1; i < opened->length; i++) {
        if (equal(opened->items[i], "--plugin"))
            i++;
        else if (opened->items[i][0] != '-')
            list_add(command.outputs.length == 0 ? &command.outputs : &command.inputs,
                     opened->items[i]);
    }
    return command.outputs.length == 0 || is_probe(&command, &no_options) ? (Command){0} : command;
}
