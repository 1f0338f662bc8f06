#include "base/file.h"
#include "installer/compiler.h"
#include "installer/driver.h"
#include "installer/pins.h"
#include "installer/recipe.h"
#include "installer/version.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static void test_versions_are_ordered_by_their_numbers(void)
{
    static const char *const ordered[] = {"8u432",          "8u472-b11",      "10.3.1-2023.12",
                                          "11.0.9",         "11.0.17",        "12.3.1",
                                          "12.3.1-2024.09", "12.3.1-2024.12", "21.0.9-b11"};

    for (size_t i = 0; i < G_N_ELEMENTS(ordered); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(ordered); j++)
            g_assert_cmpint(CLAMP(tn_version_compare(ordered[i], ordered[j]), -1, 1), ==,
                            (i > j) - (i < j));
}

static void test_a_prefix_ends_where_a_number_does(void)
{
    g_assert_true(tn_version_matches("17.0.10", "17"));
    g_assert_true(tn_version_matches("8u432", "8"));
    g_assert_true(tn_version_matches("21.0.9-b11", "21.0.9"));
    g_assert_false(tn_version_matches("17.0.10", "1"));
    g_assert_false(tn_version_matches("17.0.10", "17.0.1"));
    g_assert_false(tn_version_matches("17", "17.0"));
}

static char *mutate(GRand *random, const char *text)
{
    static const char awkward[] = "[]=@#'\" \n\\/.-0a\xff";
    GString *copy = g_string_new(text);

    for (int count = g_rand_int_range(random, 1, 4); count > 0; count--) {
        int place = g_rand_int_range(random, 0, (int)copy->len - 8);

        g_string_erase(copy, place, g_rand_int_range(random, 0, 8));
        g_string_insert_c(copy, place, awkward[g_rand_int_range(random, 0, sizeof awkward - 1)]);
    }
    return g_string_free(copy, false);
}

static void write_text(const char *folder, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    FILE *file = fopen(path, "we");

    g_assert_nonnull(file);
    fputs(text, file);
    g_assert_cmpint(fclose(file), ==, 0);
}

#define DIGEST "17e2b9b3858a8a2f0591f6f54e0b2bbc1ccbbcb86e4938fb0a10bd3b473a4455"

static void test_a_mutated_receipt_is_refused_or_prints_as_it_reads(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned accepted = 0;

    for (int i = 0; i < 3000; i++) {
        g_autofree char *text =
            mutate(random,
                   "[toolchain]\nformat = 1\nname = jdk\nversion = 8u1\n"
                   "architecture = aarch64\nsha256 = " DIGEST "\npath = bin 'a b'\n"
                   "environment = 'A=${root} #1' B=\\'\n");
        g_autoptr(TnRelease) release = tn_release_parse(text);

        if (release == NULL)
            continue;

        g_autofree char *printed = tn_release_print(release);
        g_autoptr(TnRelease) again = tn_release_parse(printed);
        g_autofree char *printed_again = tn_release_print(again);
        g_assert_cmpstr(printed, ==, printed_again);
        g_assert_null(strchr(release->name, '/'));
        accepted++;
    }
    g_assert_cmpuint(accepted, >, 100);
}

static void test_a_mutated_recipe_or_lock_file_is_refused_or_safe(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);

    g_setenv("TUNAN_RECIPES", folder, true);
    write_text(folder, "tunan.ini", "[install]\ntoolchains = it@1\n");
    for (int i = 0; i < 1000; i++) {
        g_autofree char *recipe_text =
            mutate(random,
                   "[recipe]\nmirror = https://mirror.invalid\nenvironment = A=b\n"
                   "[version 1.0]\naarch64 = a.tar\naarch64-sha256 = " DIGEST "\n");
        g_autofree char *lock_text = mutate(
            random,
            "[lock]\nformat = 1\n[pin it@1 it for aarch64]\nversion = 1.0\nsha256 = " DIGEST "\n");
        g_autoptr(GError) recipe_error = NULL, lock_error = NULL;

        write_text(folder, "it.ini", recipe_text);
        write_text(folder, TN_PINS_LOCK_FILE, lock_text);

        g_autoptr(TnRecipe) recipe = tn_recipe_load("it", &recipe_error);
        g_autoptr(TnPins) pins = tn_pins_load(folder, &lock_error);
        const TnRecipeBuild *build = recipe != NULL ? tn_recipe_choose(recipe, NULL, NULL) : NULL;
        const TnRelease *locked =
            pins != NULL ? tn_pins_find(pins, NULL, "it", NULL, "aarch64") : NULL;
        g_autofree char *url = build != NULL ? tn_recipe_url(recipe, build, NULL) : NULL;
        g_assert_true((recipe == NULL) != (recipe_error == NULL)
                      && (pins == NULL) != (lock_error == NULL));
        g_assert_true(build == NULL || (url != NULL && tn_version_is_word(build->version)));
        g_assert_true(locked == NULL
                      || (tn_version_is_word(locked->version) && strlen(locked->sha256) == 64));
    }
    g_assert_true(tn_remove_tree(folder, NULL));
}

static void test_a_compiler_is_known_by_its_answers(void)
{
    const TnCompiler *gcc = tn_compiler_probe("gcc", NULL);
    g_autofree char *messages = NULL;

    g_assert_true(gcc != NULL && gcc->family == TN_COMPILER_GCC && gcc->major >= 7);
    g_assert_true(g_str_has_prefix(gcc->target, tn_architecture()));
    g_assert_true(tn_compiler_probe("gcc", NULL) == gcc);
    g_assert_null(tn_compiler_probe("no-such-compiler", NULL));

    g_assert_true(tn_compiler_accepts(gcc, (const char *[]){"-fipa-pta", NULL}));
    g_assert_true(tn_compiler_links(gcc, NULL, NULL));
    g_assert_false(tn_compiler_links(gcc, (const char *[]){"-lno-such-library", NULL}, &messages));
    g_assert_nonnull(strstr(messages, "no-such-library"));
}

static void test_clang_is_known_and_its_warnings_count_as_refusals(void)
{
    const TnCompiler *clang = tn_compiler_probe("clang", NULL);

    g_assert_true(clang != NULL && clang->family == TN_COMPILER_CLANG);
    g_assert_false(tn_compiler_accepts(clang, (const char *[]){"-fno-inline-limit-at-all", NULL}));
    g_assert_false(tn_compiler_accepts(clang, (const char *[]){"-Wno-such-warning", NULL}));
}

static void test_a_tool_is_found_with_the_compilers_prefix_and_suffix(void)
{
    static const char *const names[] = {"m-os-gcc-12", "m-os-gcc-ar-12", "m-os-gcc-ar",
                                        "gcc-ar-12",   "m-os-ar",        "ar"};
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, names[0], NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *program = g_build_filename(folder, names[i], NULL);

        write_text(folder, names[i], "#!/bin/sh\n");
        g_assert_cmpint(chmod(program, 0755), ==, 0);
    }

    const TnCompiler *compiler = tn_compiler_probe(path, NULL);
    g_autofree char *gcc_ar = tn_compiler_find_tool(compiler, "gcc-ar");
    g_autofree char *ar = tn_compiler_find_tool(compiler, "ar");
    g_assert_true(g_str_has_suffix(gcc_ar, "/m-os-gcc-ar-12"));
    g_assert_true(g_str_has_suffix(ar, "/m-os-ar"));
    g_assert_null(tn_compiler_find_tool(compiler, "no-such-tool"));
    g_assert_null(tn_driver_parse("/usr/bin/clang-format-19"));
    g_assert_true(tn_remove_tree(folder, NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/version/ordered-by-numbers", test_versions_are_ordered_by_their_numbers);
    g_test_add_func("/version/prefix", test_a_prefix_ends_where_a_number_does);
    g_test_add_func("/release/mutated", test_a_mutated_receipt_is_refused_or_prints_as_it_reads);
    g_test_add_func("/recipe/mutated", test_a_mutated_recipe_or_lock_file_is_refused_or_safe);
    g_test_add_func("/compiler/answers", test_a_compiler_is_known_by_its_answers);
    g_test_add_func("/compiler/clang", test_clang_is_known_and_its_warnings_count_as_refusals);
    g_test_add_func("/compiler/tools", test_a_tool_is_found_with_the_compilers_prefix_and_suffix);
    return g_test_run();
}
