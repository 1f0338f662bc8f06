/* The engine as the optimiser uses it, with the real gcc and make. */

#include <glib/gstdio.h>
#include <string.h>

#include "base/file.h"
#include "base/process.h"
#include "build/build.h"

typedef struct {
    char *root, *folder;
    TnTree *tree;
} Fixture;

static char *shell(const Fixture *fixture, const char *line)
{
    g_autoptr(GError) error = NULL;
    char *output = tn_run_for_output(
        &(TnSpawn){.argv = (const char *[]){"sh", "-c", line, NULL}, .folder = fixture->folder},
        &error);

    g_assert_no_error(error);
    return g_strchomp(output);
}

static void assert_prints(const Fixture *fixture, const char *line, const char *wanted)
{
    g_autofree char *output = shell(fixture, line);

    g_assert_cmpstr(output, ==, wanted);
}

static void open_tree(Fixture *fixture)
{
    g_autoptr(GError) error = NULL;

    g_clear_pointer(&fixture->tree, tn_tree_close);
    fixture->tree = tn_tree_open(&(TnBuildOptions){.folder = fixture->folder}, NULL, &error);
    g_assert_no_error(error);
}

static void set_up(Fixture *fixture, const void *unused)
{
    g_autofree char *temporary = g_dir_make_tmp(NULL, NULL);
    g_autofree char *home = NULL;

    fixture->root = realpath(temporary, NULL);
    fixture->folder = g_build_filename(fixture->root, "project", NULL);
    home = g_build_filename(fixture->root, "home", NULL);
    g_setenv("TUNAN_HOME", home, TRUE);
    g_mkdir(fixture->folder, 0700);
    assert_prints(fixture,
                  "printf '#include <stdio.h>\\n#ifndef MARK\\n#define MARK 0\\n#endif\\n"
                  "int main(void) { printf(\"%%d\", MARK); }\\n' >main.c;"
                  "printf 'app: main.o; gcc -s -o app main.o\\n"
                  "main.o: main.c; gcc $(CFLAGS) -c main.c\\n' >Makefile",
                  "");
    open_tree(fixture);
}

static void tear_down(Fixture *fixture, const void *unused)
{
    tn_tree_close(fixture->tree);
    tn_remove_tree(fixture->root, NULL);
    g_free(fixture->root);
    g_free(fixture->folder);
}

static TnBuildResult *build(Fixture *fixture, const TnVariant *variant, guint compiled,
                            guint linked)
{
    g_autoptr(GError) error = NULL;
    TnBuildResult *result = tn_tree_build(fixture->tree, variant, &error);

    g_assert_no_error(error);
    g_assert_cmpuint(result->compiled, ==, compiled);
    g_assert_cmpuint(result->linked, ==, linked);
    return result;
}

static void assert_builds(Fixture *fixture, const TnVariant *variant, guint compiled, guint linked)
{
    tn_build_result_free(build(fixture, variant, compiled, linked));
}

static TnVariant *marked(const char *flag)
{
    TnVariant *variant = tn_variant_new("marked");

    tn_variant_add(variant, TN_FOR_ALL, TN_FLAGS_COMPILE, flag, NULL);
    return variant;
}

/* A header stands in for a profile. */
static TnVariant *reading(const Fixture *fixture, const char *content)
{
    g_autofree char *path = g_build_filename(fixture->root, "a profile", NULL);
    TnVariant *variant = marked("-include");

    g_assert_true(g_file_set_contents(path, content, -1, NULL));
    tn_variant_add(variant, TN_FOR_ALL, TN_FLAGS_COMPILE, path, NULL);
    tn_variant_add_input(variant, path);
    return variant;
}

static void test_result_lists_every_live_output(Fixture *fixture, const void *unused)
{
    g_autoptr(TnVariant) variant = marked("-DMARK=1");
    g_autoptr(TnBuildResult) first = build(fixture, variant, 1, 1);
    g_autoptr(TnBuildResult) second = build(fixture, variant, 0, 0);
    const TnOutput *object;

    g_assert_cmpuint(first->steps->len, ==, 2);
    g_assert_cmpuint(second->outputs->len, ==, 2);
    object = second->outputs->pdata[0];
    g_assert_cmpint(object->kind, ==, TN_OUTPUT_OBJECT);
    g_assert_cmpint(object->family, ==, TN_COMPILER_GCC);
    g_assert_true(g_path_is_absolute(object->compiler));
    g_assert_cmpstr(tn_path_within(fixture->folder, object->sources[0]), ==, "main.c");
    g_assert_cmpstr(tn_path_within(fixture->folder, tn_build_result_program(second)), ==, "app");
}

static void test_flags_go_where_they_belong(Fixture *fixture, const void *unused)
{
    g_autoptr(TnVariant) variant = tn_variant_new("placed");
    g_autoptr(TnBuildResult) result = NULL;

    assert_prints(fixture, "sed -i '1i CFLAGS = -O1' Makefile", "");
    tn_variant_add(variant, TN_FOR_ALL, TN_FLAGS_DEFAULT, "-O2", NULL);
    tn_variant_add(variant, TN_FOR_GCC, TN_FLAGS_COMPILE, "-g", NULL);
    result = build(fixture, variant, 1, 1);
    g_assert_true(g_str_has_suffix(((TnBuildStep *)result->steps->pdata[0])->command,
                                   "gcc -O2 -O1 -c main.c -g"));
    tn_variant_add(variant, TN_FOR_CLANG, TN_FLAGS_COMPILE, "-no-such-flag", NULL);
    assert_builds(fixture, variant, 0, 0);
    variant->keep_symbols = true;
    assert_builds(fixture, variant, 0, 1);
    assert_prints(fixture, "nm app | grep -c ' main$'", "1");
}

static void test_changed_input_remakes_its_readers(Fixture *fixture, const void *unused)
{
    g_autoptr(TnVariant) first = reading(fixture, "#define MARK 1\n");
    g_autoptr(TnVariant) second = NULL;

    assert_builds(fixture, first, 1, 1);
    assert_builds(fixture, first, 0, 0);
    second = reading(fixture, "#define MARK 2\n");
    assert_builds(fixture, second, 1, 1);
    assert_prints(fixture, "./app", "2");
}

static void test_going_back_costs_no_compile(Fixture *fixture, const void *unused)
{
    g_autoptr(TnVariant) one = marked("-DMARK=1");
    g_autoptr(TnVariant) two = marked("-DMARK=2");

    assert_builds(fixture, one, 1, 1);
    assert_builds(fixture, two, 1, 1);
    assert_builds(fixture, one, 0, 0);
    assert_prints(fixture, "make -q && ./app", "1");
    assert_builds(fixture, two, 0, 0);
    assert_prints(fixture, "make -q && ./app", "2");
}

/* The wrapper has the real driver meet a cc1 that dies, unless the cure is among its flags. */
static void test_crash_is_retried_with_the_fallback(Fixture *fixture, const void *unused)
{
    g_autoptr(TnVariant) variant = marked("-wrapper");
    g_autoptr(TnBuildResult) result = NULL;

    assert_prints(
        fixture,
        "echo 'case \"$*\" in *MARK=7*) ;; */cc1\\ *) kill -FPE $$ ;; esac; exec \"$@\"' >crash",
        "");
    tn_variant_add(variant, TN_FOR_ALL, TN_FLAGS_COMPILE, "sh,crash", NULL);
    g_assert_null(tn_tree_build(fixture->tree, variant, NULL));
    g_assert_true(((TnBuildStep *)tn_tree_failed_build(fixture->tree)->steps->pdata[0])->failed);
    tn_variant_add_fallback(variant, TN_FOR_GCC, "-DMARK=6", NULL);
    tn_variant_add_fallback(variant, TN_FOR_GCC, "-DMARK=7", NULL);
    result = build(fixture, variant, 1, 1);
    g_assert_cmpuint(result->retried, ==, 1);
    g_assert_nonnull(strstr(((TnBuildStep *)result->steps->pdata[0])->fallback, "-DMARK=7"));
    assert_prints(fixture, "./app", "7");
}

static void test_post_link_runs_on_each_program(Fixture *fixture, const void *unused)
{
    g_autoptr(TnVariant) variant = tn_variant_new("after");
    g_autoptr(GError) error = NULL;

    assert_builds(fixture, NULL, 1, 1);
    variant->post_link = g_strdup("printf %s \"$2\" >\"$1.kind\"");
    assert_builds(fixture, variant, 0, 1);
    assert_prints(fixture, "cat app.kind", "program");
    g_free(variant->post_link);
    variant->post_link = g_strdup("echo broken >&2; false");
    g_assert_null(tn_tree_build(fixture->tree, variant, &error));
    g_assert_nonnull(strstr(error->message, "broken"));
    assert_builds(fixture, NULL, 0, 1);
}

static void test_kept_variant_travels_with_the_project(Fixture *fixture, const void *unused)
{
    g_autoptr(TnVariant) variant = reading(fixture, "#define MARK 5\n");
    g_autofree char *quoted = g_shell_quote(variant->inputs->pdata[0]);
    g_autofree char *first_folder = fixture->folder;

    variant->post_link = g_strdup_printf("test -s %s &&\ntest -x \"$1\"", quoted);
    tn_variant_add_fallback(variant, TN_FOR_GCC, "-O0", "-DQUOTE='\\'", NULL);
    assert_builds(fixture, variant, 1, 1);
    g_assert_true(tn_variant_save_kept(variant, fixture->folder, fixture->folder, NULL));
    open_tree(fixture);
    assert_builds(fixture, tn_tree_kept(fixture->tree), 0, 0);
    g_assert_true(
        tn_variant_save_kept(tn_tree_kept(fixture->tree), fixture->folder, fixture->folder, NULL));

    assert_prints(fixture, "rm app main.o '../a profile' && mv \"$PWD\" \"../it's moved\"", "");
    fixture->folder = g_build_filename(fixture->root, "it's moved", NULL);
    open_tree(fixture);
    g_assert_true(g_strv_equal(tn_tree_kept(fixture->tree)->gcc.fallbacks->pdata[0],
                               variant->gcc.fallbacks->pdata[0]));
    assert_builds(fixture, tn_tree_kept(fixture->tree), 1, 1);
    assert_prints(fixture, "touch " TN_KEPT_FOLDER "/notes; ./app", "5");
    g_assert_true(tn_variant_remove_kept(fixture->folder, NULL));
    assert_prints(fixture, "ls -A " TN_KEPT_FOLDER, "notes");
}

static void test_kept_file_cannot_name_other_files(Fixture *fixture, const void *unused)
{
    g_autoptr(TnVariant) variant = NULL;
    g_autoptr(GError) error = NULL;

    assert_prints(fixture,
                  "mkdir " TN_KEPT_FOLDER
                  "; printf '[variant]\\nformat = 1\\ninputs = ../main.c\\n' >" TN_KEPT_FILE,
                  "");
    g_assert_false(tn_variant_load_kept(fixture->folder, &variant, &error));
    g_assert_nonnull(strstr(error->message, "variant.ini:3"));
    g_assert_true(tn_variant_remove_kept(fixture->folder, NULL));
    assert_prints(fixture, "echo $(LC_ALL=C ls)", "Makefile main.c");
}

#define ADD(name) g_test_add("/variants/" #name, Fixture, NULL, set_up, test_##name, tear_down)

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_unsetenv("CFLAGS");
    ADD(result_lists_every_live_output);
    ADD(flags_go_where_they_belong);
    ADD(changed_input_remakes_its_readers);
    ADD(going_back_costs_no_compile);
    ADD(crash_is_retried_with_the_fallback);
    ADD(post_link_runs_on_each_program);
    ADD(kept_variant_travels_with_the_project);
    ADD(kept_file_cannot_name_other_files);
    return g_test_run();
}
