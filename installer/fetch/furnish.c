#include "installer/fetch/furnish.h"

#include "base/cursor.h"
#include "base/file.h"
#include "base/words.h"
#include "installer/fetch/manifest.h"
#include "installer/store.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define JAVA_HOME "${java_home}"

static bool has(const char *root, const char *path)
{
    g_autofree char *full = g_build_filename(root, path, NULL);

    return g_file_test(full, G_FILE_TEST_EXISTS);
}

static char *first_of(const char *root, const char *const *paths)
{
    while (*paths != NULL && !has(root, *paths))
        paths++;
    return g_strdup(*paths);
}

static char **find_runtime_folders(const char *root)
{
    static const char *const runtimes[] = {"libstdc++.so.6", "libc++.so.1",    "libgomp.so.1",
                                           "libomp.so",      "libgfortran.so", NULL};
    g_autoptr(TnWords) found = tn_words_new(NULL);

    for (const char *const *name = (const char *[]){"lib64", "lib", NULL}; *name != NULL; name++) {
        g_autofree char *folder = g_build_filename(root, *name, NULL);
        g_autofree char *runtime = first_of(folder, runtimes);

        tn_words_add(found, runtime != NULL ? *name : NULL, NULL);
    }
    return found->len > 0 ? tn_words_steal(g_steal_pointer(&found)) : NULL;
}

static void discover(TnRelease *release, const char *root)
{
    release->cc = first_of(root, (const char *[]){"bin/clang", "bin/gcc", "bin/cc", NULL});
    release->cxx = first_of(root, (const char *[]){"bin/clang++", "bin/g++", "bin/c++", NULL});
    release->fc = first_of(root, (const char *[]){"bin/flang", "bin/gfortran", NULL});
    release->libraries = release->libraries ?: find_runtime_folders(root);
    if (has(root, "bin/javac")) {
        release->java = g_strdup("bin/java");
        release->variables = g_environ_setenv(release->variables, "JAVA_HOME", JAVA_HOME, false);
    }
}

/* NULL for a script, or anything else that is not ELF. */
static const char *architecture_of(const char *path)
{
    static const struct {
        unsigned machine;
        const char *name;
    } machines[] = {{EM_AARCH64, "aarch64"},
                    {EM_X86_64, "x86_64"},
                    {EM_RISCV, "riscv64"},
                    {EM_PPC64, "ppc64le"}};
    tn_autofd int fd = open(path, O_RDONLY | O_CLOEXEC);
    unsigned char header[sizeof(Elf32_Ehdr)];

    if (fd < 0 || read(fd, header, sizeof header) != sizeof header
        || memcmp(header, ELFMAG, SELFMAG) != 0)
        return NULL;

    TnCursor cursor = tn_cursor(header, sizeof header);
    tn_cursor_take(&cursor, offsetof(Elf32_Ehdr, e_machine));
    unsigned machine = tn_cursor_u16(&cursor);
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
        if (machines[i].machine == machine)
            return machines[i].name;
    return NULL;
}

static bool check_program(const TnRelease *release, const char *root, const char *program,
                          GError **error)
{
    if (program == NULL)
        return true;

    g_autofree char *path = g_build_filename(root, program, NULL);
    const char *architecture = architecture_of(path);
    if (!has(root, program))
        return tn_fail(error, "it has no %s\nIs this the right archive for the recipe?", program);
    if (architecture != NULL && !g_str_equal(architecture, release->architecture))
        return tn_fail(error,
                       "it cannot run: it is built for another architecture, %s, not %s\n"
                       "Get the archive for %s, or deploy this one with --host.",
                       architecture, release->architecture, release->architecture);
    return true;
}

static void keep_existing(char ***folders, const char *root)
{
    size_t kept = 0;

    for (char **folder = *folders; folder != NULL && *folder != NULL; folder++) {
        char *name = g_steal_pointer(folder);

        if (has(root, name))
            (*folders)[kept++] = name;
        else
            g_free(name);
    }
    if (kept == 0)
        g_clear_pointer(folders, g_free);
}

/* conda links bin/java to a JDK further down. */
static void place_java_home(TnRelease *release, const char *root)
{
    g_autofree char *java = g_build_filename(root, release->java, NULL);
    g_autofree char *real_java = realpath(java, NULL);
    g_autofree char *real_root = realpath(root, NULL);
    const char *within = real_java != NULL ? tn_path_within(real_root, real_java) : "";
    int length = g_str_has_suffix(within, "/bin/java") && within != real_java
        ? (int)(strlen(within) - strlen("/bin/java"))
        : 0;
    g_autofree char *home = g_strdup_printf("${root}%s%.*s", length > 0 ? "/" : "", length, within);

    for (char **variable = release->variables; variable != NULL && *variable != NULL; variable++) {
        g_auto(GStrv) pieces = g_strsplit(*variable, JAVA_HOME, 0);

        g_free(*variable);
        *variable = g_strjoinv(home, pieces);
    }
}

static void append_in_root(GString *script, const char *before, const char *path)
{
    g_autofree char *quoted = g_shell_quote(path);

    g_string_append_printf(script, "%s\"$root\"/%s", before, quoted);
}

/* lld and mold ignore LD_RUN_PATH, and GNU ld does beside an -rpath. But a driver takes a linker's
 * option for an input, so it may get one only where it has something to link. A static PIE with a
 * run path crashes as it starts. */
static const char add_run_path[] =
    "links=\n"
    "for word; do\n"
    "  case $word in\n"
    "  -c | -S | -E | -M | -MM | -fsyntax-only | --precompile | --analyze | *-header | -r | "
    "-static |"
    " --) links= && break ;;\n"
    "  -static-pie) unset LD_RUN_PATH links && break ;;\n"
    "  @*) ! grep -qsE '(^|[ \"])-(c|S|E|r|static|static-pie)($|[ \"])' \"${word#@}\" ||"
    " { links= && break; }\n"
    "    links=yes ;;\n"
    "  - | -l*) links=yes ;;\n"
    "  -*) ;;\n"
    "  *.[oacCsSifF] | *.so | *.so.* | *.obj | *.lo | *.cc | *.c[px+][px+] | *.ii | *.cu | *.bc | "
    "*.ll |"
    " *.[fF][0-9][0-9] | *.for | *.FOR) links=yes ;;\n"
    "  esac\n"
    "done\n"
    "case $links:$LD_RUN_PATH in\n"
    "yes:*,*) set -- \"$@\" -Xlinker -rpath -Xlinker \"$LD_RUN_PATH\" ;;\n"
    "yes:*) set -- \"$@\" \"-Wl,-rpath,$LD_RUN_PATH\" ;;\n"
    "esac\n";

static bool is_driver(const TnRelease *release, const char *program)
{
    return !g_strcmp0(program, release->cc) || !g_strcmp0(program, release->cxx)
        || !g_strcmp0(program, release->fc)
        || g_regex_match_simple(
            "[-/](g?cc|[gc]\\+\\+|gfortran|clang(\\+\\+)?|flang(-new)?)(-[0-9.]+)?$", program,
            G_REGEX_RAW, 0);
}

/* It finds the root from its own path, so the tree can move. */
static bool write_wrapper(const TnRelease *release, const char *root, const char *program,
                          GError **error)
{
    g_autofree char *name = g_path_get_basename(program);
    g_autofree char *path = g_build_filename(root, TN_STORE_WRAPPERS, name, NULL);
    g_autoptr(GString) script = g_string_new(
        "#!/bin/sh\n"
        "case $0 in /*/" TN_STORE_WRAPPERS "/*) root=$0 ;; *) root=$(readlink -f \"$0\") ;; esac\n"
        "root=${root%/" TN_STORE_WRAPPERS "/*}\n");

    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    for (char **folder = release->libraries; folder != NULL && *folder != NULL; folder++)
        append_in_root(script, folder == release->libraries ? "own=" : ":", *folder);
    if (release->libraries != NULL)
        g_string_append(script,
                        "\nexport LD_LIBRARY_PATH=\"$own${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"\n"
                        "export LD_RUN_PATH=\"$own${LD_RUN_PATH:+:$LD_RUN_PATH}\"\n");
    if (release->libraries != NULL && is_driver(release, program))
        g_string_append(script, add_run_path);
    append_in_root(script, "exec ", program);
    g_string_append(script, " \"$@\"\n");

    tn_autofd int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0777);
    return fd >= 0 ? tn_write_all(fd, script->str, script->len, path, error)
                   : tn_fail_errno(error, "cannot write %s", path);
}

static bool is_wanted(const TnRelease *release, const char *name)
{
    for (char **pattern = release->programs; pattern != NULL && *pattern != NULL; pattern++)
        if (g_pattern_match_simple(*pattern, name))
            return true;
    return release->programs == NULL;
}

static bool wrap_folder(const TnRelease *release, const char *root, const char *folder,
                        GError **error)
{
    g_autofree char *full = g_build_filename(root, folder, NULL);
    g_autoptr(GPtrArray) names = tn_list_folder(full, NULL);

    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *program = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *path = g_build_filename(root, program, NULL);
        struct stat status;

        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & S_IXUSR)
            && is_wanted(release, names->pdata[i]) && !write_wrapper(release, root, program, error))
            return false;
    }
    return true;
}

static bool write_wrappers(const TnRelease *release, const char *root, GError **error)
{
    g_autofree char *wrappers = g_build_filename(root, TN_STORE_WRAPPERS, NULL);
    const char *const named[] = {release->cc, release->cxx, release->fc, release->java};

    if (!tn_make_folders(wrappers, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        if (named[i] != NULL && !write_wrapper(release, root, named[i], error))
            return false;
    for (char **folder = release->path; *folder != NULL; folder++)
        if (!wrap_folder(release, root, *folder, error))
            return false;
    return tn_manifest_record(root, TN_STORE_WRAPPERS, error);
}

bool tn_furnish(TnRelease *release, const char *root, GError **error)
{
    if (release->cc == NULL && release->cxx == NULL && release->fc == NULL && release->java == NULL
        && release->smoke == NULL)
        discover(release, root);
    if (release->path == NULL)
        release->path = g_strsplit("bin", " ", 0);
    if (release->fc != NULL && !has(root, release->fc))
        g_clear_pointer(&release->fc, g_free);
    if (release->java != NULL)
        place_java_home(release, root);
    keep_existing(&release->libraries, root);
    return check_program(release, root, release->cc, error)
        && check_program(release, root, release->cxx, error)
        && check_program(release, root, release->java, error)
        && ((release->libraries == NULL && release->programs == NULL)
            || write_wrappers(release, root, error));
}
