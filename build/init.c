#include "build/init.h"

#include <string.h>

#include "base/file.h"
#include "base/process.h"
#include "build/parallelism.h"
#include "build/scan.h"
#include "build/system/system.h"

static const char other_settings[] =
    "# jobs = 8\n"
    "# debug, release, profile, asan, ubsan, tsan, or a [preset NAME] of this file.\n"
    "# preset = release\n"
    "# ccache = yes\n"
    "# A host from `tunan host add`.\n"
    "# host = board\n"
    "\n"
    "# [preset kunpeng]\n"
    "# inherits = release\n"
    "# cpu = tsv110\n"
    "# lto = yes\n"
    "\n"
    "# What a bare `tunan install` installs.\n"
    "# [install]\n"
    "# toolchains = gcc-openeuler\n"
    "\n"
    "# What a bare `tunan fdo` trains on.\n"
    "# [fdo]\n"
    "# train = ./app typical-input\n";

typedef struct {
    const char *folder;
    TnWords *native, *java, *header_folders; /* relative to the folder */
    TnParallelism parallelism;
} Findings;

static void add_once(TnWords *words, const char *word)
{
    if (!g_strv_contains(tn_words_argv(words), word))
        tn_words_add(words, word, NULL);
}

static bool take_file(const char *path, const char *name, bool is_folder, void *data)
{
    Findings *findings = data;
    const char *relative = tn_path_within(findings->folder, path),
               *language = tn_source_language(name);
    g_autofree char *folder = g_path_get_dirname(relative);

    if (is_folder || name[0] == '.' || strchr(relative, '\n') != NULL)
        return name[0] != '.';
    if (language != NULL)
        tn_words_add(strcmp(language, "java") == 0 ? findings->java : findings->native, relative,
                     NULL);
    else if (tn_is_header(name))
        add_once(findings->header_folders,
                 g_str_has_prefix(folder, "include/") ? "include" : folder);
    return true;
}

static bool has_main(const char *folder, const char *source)
{
    bool fortran = strcmp(tn_source_language(source), "fortran") == 0;
    g_autofree char *path = g_build_filename(folder, source, NULL);
    g_autofree char *text = NULL;

    return g_file_get_contents(path, &text, NULL, NULL)
        && g_regex_match_simple(fortran ? "(?i)^\\s*program\\s+\\w" : "^[\\w \\t]*\\bmain\\s*\\(",
                                text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static TnWords *find_mains(const char *folder, const TnWords *sources)
{
    TnWords *mains = tn_words_new(NULL);

    for (const char *const *source = tn_words_argv(sources); *source != NULL; source++)
        if (has_main(folder, *source))
            tn_words_add(mains, *source, NULL);
    return mains;
}

/* Patterns stay bare, which a shell would expand but tunan.ini does not. */
static void put_words(GString *text, const char *key, const TnWords *words)
{
    if (words->len == 0)
        return;
    g_string_append_printf(text, "%s =", key);
    for (const char *const *word = tn_words_argv(words); *word != NULL; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        bool plain = strpbrk(*word, " \t'\"\\#") == NULL && g_str_is_ascii(*word);

        g_string_append_printf(text, " %s", plain ? *word : quoted);
    }
    g_string_append_c(text, '\n');
}

static TnWords *patterns_for(const TnWords *sources)
{
    TnWords *patterns = tn_words_new(NULL);

    for (const char *const *source = tn_words_argv(sources); *source != NULL; source++) {
        const char *slash = strrchr(*source, '/');
        g_autofree char *pattern =
            g_strdup_printf("%.*s*%s", slash != NULL ? (int)(slash + 1 - *source) : 0, *source,
                            strrchr(*source, '.'));

        add_once(patterns, pattern);
    }
    return patterns;
}

char *tn_propose_name(const char *path)
{
    char *name = g_path_get_basename(path);

    if (tn_source_language(name) != NULL)
        *strrchr(name, '.') = '\0';
    return g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.+", '_');
}

static void put_program_head(GString *text, const char *folder, const char *name)
{
    g_autofree char *output = g_build_filename(folder, name, NULL);

    g_string_append_printf(text, "[program %s]\n", name);
    if (g_file_test(output, G_FILE_TEST_IS_DIR))
        g_string_append_printf(text, "output = bin/%s\n", name);
}

static void put_flags(GString *text, const Findings *findings)
{
    put_words(text, "include", findings->header_folders);
    if (findings->parallelism.openmp)
        g_string_append(text, "flags = -fopenmp\n");
    if (findings->parallelism.mpif_h)
        g_string_append(
            text,
            "# With mpif.h, one routine takes buffers of any type, which gfortran refuses.\n"
            "fortran-flags = -std=legacy\n");
}

static void put_each_program(GString *text, const Findings *findings, const TnWords *mains,
                             const char *library)
{
    g_autoptr(TnWords) taken = tn_words_new(NULL);

    for (guint i = 0; i < mains->len; i++) {
        g_autofree char *stem = tn_propose_name(tn_words_argv(mains)[i]);
        g_autofree char *name = g_strv_contains(tn_words_argv(taken), stem)
            ? g_strdup_printf("%s-%u", stem, i + 1)
            : g_strdup(stem);
        g_autoptr(TnWords) source = tn_words_new(tn_words_argv(mains)[i], NULL);

        tn_words_add(taken, name, NULL);
        put_program_head(text, findings->folder, name);
        put_words(text, "sources", source);
        put_flags(text, findings);
        g_string_append_printf(text, "libraries = %s%sm pthread\n\n", library ?: "",
                               library ? " " : "");
    }
}

/* With several programs, all other sources make a library that each of them uses. */
static void put_native_targets(GString *text, const Findings *findings, const char *name)
{
    g_autoptr(TnWords) mains = find_mains(findings->folder, findings->native);
    g_autoptr(TnWords) patterns = patterns_for(findings->native);
    bool has_library = mains->len != 1 && findings->native->len > mains->len;

    if (mains->len == 1)
        put_program_head(text, findings->folder, name);
    else if (has_library)
        g_string_append_printf(text, "[library %s]\n", name);
    if (mains->len == 1 || has_library) {
        put_words(text, "sources", patterns);
        if (has_library)
            put_words(text, "exclude", mains);
        put_flags(text, findings);
        g_string_append(text, has_library ? "\n" : "libraries = m pthread\n\n");
    }
    if (mains->len > 1)
        put_each_program(text, findings, mains, has_library ? name : NULL);
}

static void put_jar(GString *text, const Findings *findings, const char *name)
{
    g_autoptr(TnWords) mains = find_mains(findings->folder, findings->java);

    g_string_append_printf(text, "[jar %s]\nsources = **/*.java\n", name);
    if (mains->len > 0) {
        g_autofree char *path = g_build_filename(findings->folder, tn_words_argv(mains)[0], NULL);
        g_autofree char *class = tn_java_class_of(path);

        g_string_append_printf(text, "main-class = %s\n", class);
    }
    g_string_append_c(text, '\n');
}

static void put_targets(GString *text, const char *folder, TnParallelism parallelism)
{
    g_autoptr(TnWords) native = tn_words_new(NULL);
    g_autoptr(TnWords) java = tn_words_new(NULL);
    g_autoptr(TnWords) header_folders = tn_words_new(NULL);
    Findings findings = {folder, native, java, header_folders, parallelism};
    g_autofree char *name = tn_propose_name(folder);

    tn_walk(folder, take_file, &findings);
    tn_words_sort(native);
    tn_words_sort(java);
    tn_words_sort(header_folders);
    if (native->len > 0)
        put_native_targets(text, &findings, name);
    if (java->len > 0)
        put_jar(text, &findings, name);
    if (native->len == 0 && java->len == 0)
        g_string_append_printf(text, "# [program %s]\n# sources = src/*.c\n\n", name);
}

void tn_propose_targets(GString *text, const char *folder)
{
    put_targets(text, folder, (TnParallelism){0});
}

/* A build system of the project's own finds MPI by itself. */
static void put_toolchain(GString *text, TnMpiUse mpi, bool has_system)
{
    g_string_append(text, "# An installed toolchain, or any compiler's name or path.\n");
    if (mpi == TN_MPI_USED && !has_system)
        g_string_append(text,
                        "# The sources use MPI, and one of its wrappers stands for them all.\n"
                        "toolchain = mpicc\n");
    else
        g_string_append_printf(text, "# toolchain = %s\n",
                               mpi == TN_MPI_UNUSED ? "clang" : "mpicc");
}

static void put_launcher(GString *text, TnMpiUse mpi)
{
    if (mpi == TN_MPI_USED)
        g_string_append(text,
                        "\n[debug]\n# How `tunan debug` starts the job.\nmpi = mpirun -n 2\n");
    if (mpi == TN_MPI_OPTIONAL)
        g_string_append(text,
                        "\n# For a build that turns MPI on.\n# [debug]\n# mpi = mpirun -n 2\n");
}

char *tn_propose_settings(const char *folder)
{
    GString *text =
        g_string_new("# Settings for tunan. A flag on the command line wins over them.\n\n");
    g_autofree char *system = tn_system_of_folder(folder);
    TnParallelism parallelism = tn_find_parallelism(folder);

    if (system == NULL)
        put_targets(text, folder, parallelism);
    g_string_append(text, "[build]\n");
    if (system != NULL)
        g_string_append_printf(text, "# What tunan finds here by itself.\n# system = %s\n", system);
    put_toolchain(text, parallelism.mpi, system != NULL);
    g_string_append(text, other_settings);
    put_launcher(text, parallelism.mpi);
    return g_string_free(text, FALSE);
}
