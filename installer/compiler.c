#include "installer/compiler.h"

#include "base/interrupt.h"
#include "base/process.h"
#include "installer/driver.h"
#include "installer/remote.h"

#include <stdlib.h>
#include <string.h>

static GHashTable *compilers; /* by key_of() their paths */
static GHashTable *verdicts;  /* by key_of() a command line: what it said, or NULL if content */

static char *key_of(const TnHost *host, const char *text)
{
    return g_strconcat(host != NULL ? host->name : "", " ", text, NULL);
}

static char *ask(const TnHost *host, const char *const *argv)
{
    char *answer = tn_host_capture(host, argv, NULL);

    return answer != NULL ? g_strstrip(answer) : NULL;
}

static int macro(const char *definitions, const char *name)
{
    g_autofree char *start = g_strdup_printf("#define %s ", name);
    const char *found = strstr(definitions, start);

    return found != NULL ? (int)strtol(found + strlen(start), NULL, 10) : 0;
}

static void read_macros(TnCompiler *compiler, const char *definitions)
{
    if (macro(definitions, "__clang__")) {
        compiler->family = TN_COMPILER_CLANG;
        compiler->major = macro(definitions, "__clang_major__");
        compiler->minor = macro(definitions, "__clang_minor__");
        compiler->patch = macro(definitions, "__clang_patchlevel__");
    } else if (macro(definitions, "__GNUC__") && !macro(definitions, "__INTEL_COMPILER")
               && !macro(definitions, "__NVCOMPILER") && !macro(definitions, "__PGI")) {
        compiler->family = TN_COMPILER_GCC;
        compiler->major = macro(definitions, "__GNUC__");
        compiler->minor = macro(definitions, "__GNUC_MINOR__");
        compiler->patch = macro(definitions, "__GNUC_PATCHLEVEL__");
    }
}

static char *stated_version(const TnHost *host, const char *path)
{
    g_autofree char *text = ask(host, (const char *[]){path, "--version", NULL});
    g_autoptr(GRegex) number = g_regex_new("[0-9]+(\\.[0-9]+)+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (text == NULL || !g_regex_match(number, text, 0, &match))
        return g_strdup("unknown");
    return g_match_info_fetch(match, 0);
}

static TnCompiler *examine(const TnHost *host, const char *path)
{
    TnCompiler *compiler = g_new0(TnCompiler, 1);
    g_autofree char *definitions =
        ask(host, (const char *[]){path, "-E", "-dM", "-x", "c", "/dev/null", NULL});

    compiler->path = g_strdup(path);
    if (host != NULL)
        compiler->host = tn_host_new(host->name, host->destination,
                                     (const char *const *)host->ssh_options, host->store);
    read_macros(compiler, definitions != NULL ? definitions : "");
    compiler->version = compiler->family == TN_COMPILER_OTHER
        ? stated_version(host, path)
        : g_strdup_printf("%d.%d.%d", compiler->major, compiler->minor, compiler->patch);
    compiler->target = ask(host, (const char *[]){path, "-dumpmachine", NULL}) ?: g_strdup("");
    return compiler;
}

const TnCompiler *tn_compiler_probe(const char *program, GError **error)
{
    return tn_compiler_probe_on(NULL, program, error);
}

const TnCompiler *tn_compiler_probe_on(const TnHost *host, const char *program, GError **error)
{
    g_autofree char *found = tn_remote_find_program(host, program, error);

    if (found == NULL) {
        if (error == NULL || *error != NULL)
            return NULL;
        if (host != NULL)
            tn_fail_as(error, TN_ERROR_NOT_FOUND, "cannot find the compiler %s on %s", program,
                       host->name);
        else
            tn_fail_as(error, TN_ERROR_NOT_FOUND, "cannot find the compiler %s", program);
        return NULL;
    }

    g_autofree char *path = host != NULL ? g_strdup(found) : g_canonicalize_filename(found, NULL);
    g_autofree char *key = key_of(host, path);
    if (compilers == NULL)
        compilers = g_hash_table_new(g_str_hash, g_str_equal);

    TnCompiler *compiler = g_hash_table_lookup(compilers, key);
    if (compiler == NULL) {
        compiler = examine(host, path);
        g_hash_table_insert(compilers, g_steal_pointer(&key), compiler);
    }
    /* An interrupted compiler gives no answers, which must not pass for "another family". */
    return tn_check_interrupt(error) ? compiler : NULL;
}

const char *tn_compiler_family_name(TnCompilerFamily family)
{
    static const char *const names[] = {
        [TN_COMPILER_OTHER] = "other", [TN_COMPILER_GCC] = "gcc", [TN_COMPILER_CLANG] = "clang"};

    return names[family];
}

char *tn_compiler_output(const TnCompiler *compiler, const char *const *argv, const char *folder,
                         GError **error)
{
    return tn_host_capture_in_copy(compiler->host, argv, folder, error);
}

#define SUCCESS "\036"

/* Prints the compiler's messages, and then SUCCESS if it made its output. */
static const char trial_script[] =
    "folder=$(mktemp -d) && trap 'rm -rf \"$folder\"' EXIT && cd \"$folder\" || exit\n"
    "printf 'int main(void);\\nint main(void) { return 0; }\\n' >probe.c\n"
    "! \"$@\" probe.c -o probe.out 2>&1 >/dev/null || [ ! -e probe.out ] || printf '" SUCCESS "'";

/* Both families merely warn of a flag that they ignore, so any message counts against it. */
static char *complaints(const TnHost *host, const char *const *argv, bool linking)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *said = tn_host_capture(host, argv, &error);

    if (error != NULL)
        return g_strdup(error->message);
    if (linking ? g_str_has_suffix(said, SUCCESS) : g_str_equal(said, SUCCESS))
        return NULL;
    return g_strchomp(g_strndup(said, strcspn(said, SUCCESS)));
}

static const char *verdict(const TnCompiler *compiler, const char *const *flags, bool linking)
{
    const char *const start[] = {"sh", "-c", trial_script, "sh", compiler->path};
    g_autoptr(GPtrArray) argv = g_ptr_array_new();

    for (size_t i = 0; i < G_N_ELEMENTS(start); i++)
        g_ptr_array_add(argv, (char *)start[i]);
    for (; flags != NULL && *flags != NULL; flags++)
        g_ptr_array_add(argv, (char *)*flags);
    if (!linking)
        g_ptr_array_add(argv, "-c");
    g_ptr_array_add(argv, NULL);

    g_autofree char *line = tn_shell_join((const char *const *)argv->pdata);
    g_autofree char *key = key_of(compiler->host, line);
    if (verdicts == NULL)
        verdicts = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(verdicts, key))
        g_hash_table_insert(verdicts, g_strdup(key),
                            complaints(compiler->host, (const char *const *)argv->pdata, linking));
    return g_hash_table_lookup(verdicts, key);
}

bool tn_compiler_accepts(const TnCompiler *compiler, const char *const *flags)
{
    return verdict(compiler, flags, false) == NULL;
}

bool tn_compiler_links(const TnCompiler *compiler, const char *const *flags, char **messages)
{
    const char *said = verdict(compiler, flags, true);

    if (messages != NULL)
        *messages = g_strdup(said);
    return said == NULL;
}

/* The path of a program that the compiler knows by -print-prog-name, or NULL. */
static char *ask_for_program(const TnCompiler *compiler, const char *name)
{
    g_autofree char *option = g_strconcat("-print-prog-name=", name, NULL);
    g_autofree char *path = ask(compiler->host, (const char *[]){compiler->path, option, NULL});

    /* One that it does not know comes back as it was asked. */
    return path != NULL && path[0] == '/' ? tn_remote_find_program(compiler->host, path, NULL)
                                          : NULL;
}

static char *beside(const TnHost *host, const TnDriver *driver, const char *name, bool with_suffix)
{
    g_autofree char *path =
        driver != NULL ? tn_driver_sibling_path(driver, name, with_suffix) : NULL;

    return path != NULL ? tn_remote_find_program(host, path, NULL) : NULL;
}

char *tn_compiler_find_tool(const TnCompiler *compiler, const char *name)
{
    const TnHost *host = compiler->host;
    g_autofree char *real_path = host != NULL
        ? ask(host, (const char *[]){"readlink", "-f", compiler->path, NULL})
        : realpath(compiler->path, NULL);
    g_autoptr(TnDriver) called = tn_driver_parse(compiler->path);
    g_autoptr(TnDriver) real = tn_driver_parse(real_path != NULL ? real_path : compiler->path);
    g_autofree char *prefixed = g_strconcat(called != NULL ? called->prefix : "", name, NULL);
    g_autofree char *numbered = g_strdup_printf("%s-%d", prefixed, compiler->major);
    char *found = beside(host, real, name, true);

    found = found ?: beside(host, called, name, true);
    found = found ?: beside(host, real, name, false);
    found = found ?: ask_for_program(compiler, name);
    found = found ?: tn_remote_find_program(host, numbered, NULL);
    found = found ?: beside(host, called, name, false);
    found = found ?: tn_remote_find_program(host, prefixed, NULL);
    return found ?: tn_remote_find_program(host, name, NULL);
}
