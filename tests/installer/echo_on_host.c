/* echo_on_host SSH-CONFIG HOST: sends seeded awkward text through base/host.h to a test's sshd,
 * whose files are on this machine, and aborts unless it comes back the same. */
#include "base/file.h"
#include "base/host.h"
#include "base/process.h"
#include "installer/compiler.h"
#include "installer/toolchain.h"

#include <string.h>

static char *awkward_text(GRand *random)
{
    static const char *const pieces[] = {"'", "\"", "\\", "\n",  " ", "!",    "$(false)", "`", "*",
                                         "~", "#",  "%s", "\\c", "é", "\xff", "-n",       "7", ";"};
    GString *text = g_string_new(NULL);

    for (int count = g_rand_int_range(random, 0, 12); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, false);
}

static char *output_of(char **argv)
{
    g_autoptr(GError) error = NULL;
    char *output = tn_run_for_output(&(TnSpawn){.argv = (const char *const *)argv}, &error);

    g_assert_no_error(error);
    return output;
}

static void check_text(const TnHost *host, const char *text)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *folder = g_strconcat(here, "/in", text, NULL);
    g_autofree char *variable = g_strconcat("TEXT=", text, NULL);
    g_autofree char *expected = g_strjoin("|", text, text, folder, NULL);
    const char *const argv[] = {"sh", "-c", "printf '%s|%s|%s' \"$1\" \"$TEXT\" \"$PWD\"",
                                "sh", text, NULL};
    g_auto(GStrv) command =
        tn_host_command(host, argv, folder, (const char *[]){variable, NULL}, TN_HOST_STREAMS);

    g_assert_true(tn_make_folders(folder, NULL));

    g_autofree char *output = output_of(command);
    g_assert_cmpstr(output, ==, expected);
}

static void check_terminal(const TnHost *host)
{
    const char *const argv[] = {"sh", "-c", "test -t 0 && printf yes || printf no", NULL};
    g_auto(GStrv) with = tn_host_command(host, argv, NULL, NULL, TN_HOST_TERMINAL);
    g_auto(GStrv) without = tn_host_command(host, argv, NULL, NULL, TN_HOST_STREAMS);
    g_autofree char *first = output_of(with), *second = output_of(without);

    g_assert_true(g_str_has_suffix(first, "yes"));
    g_assert_cmpstr(second, ==, "no");
}

static void check_rsync(const TnHost *host, const char *file)
{
    g_autofree char *copy = g_strconcat(file, " $copy on ", host->name, NULL);
    g_autoptr(TnWords) argv = tn_host_rsync(host);
    g_autofree char *target = tn_host_rsync_path(host, copy);

    tn_words_add(argv, file, target, NULL);
    g_free(output_of((char **)tn_words_argv(argv)));
    g_assert_true(g_file_test(copy, G_FILE_TEST_EXISTS));
}

static void check_compilers(const TnHost *host)
{
    g_autoptr(TnToolchain) toolchain = NULL, absent = NULL;

    g_assert_true(tn_toolchain_resolve_on_host(host, "gcc", NULL, &toolchain, NULL));
    g_assert_true(g_str_has_suffix(toolchain->cxx, "/g++"));
    g_assert_false(tn_toolchain_resolve_on_host(host, "gcc-0", NULL, &absent, NULL));

    const TnCompiler *gcc = tn_compiler_probe_on(host, toolchain->cc, NULL);
    g_autofree char *tool = tn_compiler_find_tool(gcc, "gcc-ar");
    g_assert_true(gcc->host != NULL && gcc->family == TN_COMPILER_GCC && tool != NULL);
    g_assert_true(tn_compiler_accepts(gcc, NULL) && tn_compiler_links(gcc, NULL, NULL));
    g_assert_false(tn_compiler_accepts(gcc, (const char *[]){"-fno-such-flag", NULL}));

    g_assert_true(tn_make_folders("copied", NULL)
                  && tn_write_file("copied/a.c", "__STDC__", 8, NULL));
    g_autofree char *output = tn_compiler_output(
        gcc, (const char *[]){gcc->path, "-E", "-P", "a.c", NULL}, "copied", NULL);
    g_assert_cmpstr(output, ==, "1\n");
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 3);

    g_autoptr(TnHost) host =
        tn_host_new(argv[2], argv[2], (const char *[]){"-F", argv[1], NULL}, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 15; i++) {
        g_autofree char *text = awkward_text(random);

        check_text(host, text);
    }
    check_terminal(host);
    check_rsync(host, argv[1]);
    check_compilers(host);
    return 0;
}
