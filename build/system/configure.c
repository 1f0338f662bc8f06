#include "build/system/system.h"

#include <glib/gstdio.h>
#include <string.h>

#include "base/file.h"
#include "build/site.h"

/* The file that a system writes only once configuring has succeeded. */
static const char *witness_of(TnSystem system)
{
    switch (system) {
    case TN_SYSTEM_AUTOTOOLS:
        return "config.status";
    case TN_SYSTEM_CMAKE:
        return "cmake_install.cmake";
    case TN_SYSTEM_MESON:
        return "build.ninja";
    default:
        return NULL;
    }
}

/* Changes when the user configures, and not when the build system only regenerates its rules. */
static char *configuration_digest(const TnTree *tree)
{
    const char *name = tree->system == TN_SYSTEM_CMAKE ? "CMakeCache.txt"
        : tree->system == TN_SYSTEM_MESON              ? "meson-private/cmd_line.txt"
                                                       : "config.status";
    g_autofree char *directory = tn_tree_path(tree, tree->directory);
    g_autofree char *path = g_build_filename(directory, name, NULL);

    return tn_file_digest(path, NULL) ?: g_strdup("none");
}

static TnWords *compiler_settings(const TnTree *tree)
{
    const TnToolchain *toolchain = tree->toolchain;
    TnWords *settings = tn_words_new(NULL);

    if (toolchain != NULL && toolchain->cc != NULL)
        tn_words_printf(settings, "CC=%s", toolchain->cc);
    if (toolchain != NULL && toolchain->cxx != NULL)
        tn_words_printf(settings, "CXX=%s", toolchain->cxx);
    if (toolchain != NULL && toolchain->fc != NULL)
        tn_words_printf(settings, "FC=%s", toolchain->fc);
    return settings;
}

/* A digest of what tunan would configure with now, which may hold a secret. */
static char *describe_request(const TnTree *tree)
{
    g_auto(GStrv) options = tn_project_words(tree->project, "build", "configure");
    g_autoptr(TnWords) words = compiler_settings(tree);

    tn_words_extend(words, TN_STRV(options));

    g_autofree char *text = g_strjoinv("\n", (char **)tn_words_argv(words));
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

static bool run_step(const TnTree *tree, TnWords *argv, const char *directory, GError **error)
{
    g_autoptr(TnWords) owned = argv;
    g_autoptr(TnWords) compilers = compiler_settings(tree);

    return tn_site_run(tree, &(TnSiteCommand){_("configuring"), owned, directory, compilers},
                       error);
}

static bool run_with_options(const TnTree *tree, TnWords *argv, GError **error)
{
    g_auto(GStrv) options = tn_project_words(tree->project, "build", "configure");

    tn_words_extend(argv, TN_STRV(options));
    return run_step(tree, argv, tree->directory, error);
}

static bool configure_autotools(const TnTree *tree, GError **error)
{
    g_autofree char *script = g_build_filename(
        strcmp(tree->directory, ".") == 0 ? "." : tn_site_folder(tree), "configure", NULL);
    TnWords *argv;

    if (!tn_site_has(tree, ".", "configure")
        && !run_step(tree,
                     tn_tree_has(tree, "autogen.sh")
                         ? tn_words_new("env", "NOCONFIGURE=1", "sh", "./autogen.sh", NULL)
                         : tn_words_new("autoreconf", "--install", NULL),
                     ".", error))
        return false;
    argv = tn_words_new(script, NULL);
    if (tree->target != NULL)
        tn_words_printf(argv, "--host=%s", tree->target);
    return run_with_options(tree, argv, error);
}

static char *target_architecture(const TnTree *tree)
{
    return g_strndup(tree->target, strcspn(tree->target, "-"));
}

static bool configure_cmake(const TnTree *tree, bool anew, GError **error)
{
    g_autofree char *make = g_find_program_in_path("make");
    TnWords *argv;

    if (anew && !run_step(tree, tn_words_new("rm", "CMakeCache.txt", NULL), tree->directory, error))
        return false;

    /* A folder whose configuring failed already knows its sources, and may be the project's. */
    argv = tn_words_new("cmake", tn_tree_has(tree, "CMakeLists.txt") ? tn_site_folder(tree) : ".",
                        NULL);
    if (make == NULL && tree->remote == NULL)
        tn_words_add(argv, "-GNinja", NULL);
    if (tree->target != NULL) {
        g_autofree char *architecture = target_architecture(tree);

        tn_words_add(argv, "-DCMAKE_SYSTEM_NAME=Linux", NULL);
        tn_words_printf(argv, "-DCMAKE_SYSTEM_PROCESSOR=%s", architecture);
    }
    return run_with_options(tree, argv, error);
}

static bool write_cross_file(const TnTree *tree, const char *path, GError **error)
{
    const char *const names[] = {"c", "cpp", "fortran"};
    const char *compilers[] = {tree->toolchain->cc, tree->toolchain->cxx, tree->toolchain->fc};
    g_autofree char *architecture = target_architecture(tree);
    g_autoptr(GString) text = g_string_new("[binaries]\n");

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (compilers[i] != NULL)
            g_string_append_printf(text, "%s = '''%s'''\n", names[i], compilers[i]);
    g_string_append_printf(text,
                           "[host_machine]\nsystem = 'linux'\ncpu_family = '%s'\ncpu = '%s'\n"
                           "endian = 'little'\n",
                           architecture, architecture);
    return tn_write_file(path, text->str, text->len, error);
}

static bool configure_meson(const TnTree *tree, bool anew, GError **error)
{
    g_autofree char *cross_file = tn_tree_own_path(tree, "meson-cross.ini");
    TnWords *argv;

    /* Meson can't change the compiler of a folder that it has set up. */
    if (anew
        && !run_step(tree, tn_words_new("rm", "-r", "meson-private", "build.ninja", NULL),
                     tree->directory, error))
        return false;
    if (tree->target != NULL && !write_cross_file(tree, cross_file, error))
        return false;
    argv = tree->target != NULL ? tn_words_new("env", "-u", "CC", "-u", "CXX", "-u", "FC", NULL)
                                : tn_words_new(NULL);
    tn_words_add(argv, "meson", "setup", ".", tn_site_folder(tree), NULL);
    if (tree->target != NULL)
        tn_words_add(argv, "--cross-file", cross_file, NULL);
    return run_with_options(tree, argv, error);
}

static void distrust_outputs(TnLedger *ledger)
{
    for (guint i = 0; i < ledger->entries->len; i++)
        ((TnEntry *)ledger->entries->pdata[i])->mark = N_("the tree was configured anew");
    tn_ledger_set_state(ledger, TN_LEDGER_MIXED);
    ledger->changed = true;
}

/* The note holds the digest of the configuration that tunan made, and what it asked for. */
static bool configure(TnTree *tree, bool anew, const char *note_path, GError **error)
{
    g_autoptr(TnStep) step =
        tn_step_begin(tree->events, "configure", "Configuring with %s", tn_system_name(tree));
    g_autofree char *request = describe_request(tree);
    g_autofree char *digest = NULL, *note = NULL;

    if (anew)
        distrust_outputs(tree->ledger);
    if (!tn_ledger_save(tree->ledger, error)
        || !(tree->system == TN_SYSTEM_CMAKE       ? configure_cmake(tree, anew, error)
                 : tree->system == TN_SYSTEM_MESON ? configure_meson(tree, anew, error)
                                                   : configure_autotools(tree, error)))
        return false;
    digest = configuration_digest(tree);
    note = g_strconcat(digest, "\n", request, NULL);
    return (tree->remote != NULL || tn_write_file(note_path, note, strlen(note), error))
        && tn_step_done(step);
}

/* What tunan asked for, if the configuration is still the one that it made; else NULL. */
static char *last_request(const TnTree *tree, const char *note_path)
{
    g_autofree char *note = NULL, *digest = NULL;

    if (tree->remote != NULL || !g_file_get_contents(note_path, &note, NULL, NULL))
        return NULL;
    digest = configuration_digest(tree);
    return g_str_has_prefix(note, digest) && note[strlen(digest)] == '\n'
        ? g_strdup(note + strlen(digest) + 1)
        : NULL;
}

bool tn_system_configure(TnTree *tree, TnConfigured *configured, GError **error)
{
    g_autofree char *note_path = tn_tree_own_path(tree, "configured");
    g_autofree char *request = NULL, *last = NULL;
    const char *witness = witness_of(tree->system);
    bool ready;

    *configured = TN_CONFIGURED_BY_USER;
    if (witness == NULL)
        return true;
    last = last_request(tree, note_path);
    ready = tn_site_has(tree, tree->directory, witness);
    if (ready && last == NULL)
        return true;
    request = describe_request(tree);
    *configured = TN_CONFIGURED_FOR_TOOLCHAIN;
    if (ready && strcmp(last, request) == 0)
        return true;
    if (tree->dry_run) {
        *configured = TN_CONFIGURED_NOT_YET;
        return true;
    }
    return configure(tree, ready, note_path, error);
}
