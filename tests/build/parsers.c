/* The readers of the build engine and its helpers, on examples and on seeded random input. */

#include <string.h>
#include <unistd.h>

#include "agent/shim/files.h"
#include "agent/shim/tools.h"
#include "base/file.h"
#include "build/output.h"
#include "build/targets/fortran.h"
#include "build/targets/glob.h"
#include "build/variant/ledger.h"

enum {
    ROUNDS = 500,
};

static char *random_word(GRand *random, const char *alphabet)
{
    int length = g_rand_int_range(random, 1, 12);
    char *word = g_malloc0((size_t)length + 1);

    for (int i = 0; i < length; i++)
        word[i] = alphabet[g_rand_int_range(random, 0, (int)strlen(alphabet))];
    return word;
}

static void append_escaped(GString *text, const char *word, const char *special)
{
    for (; *word != '\0'; word++) {
        if (strchr(special, *word) != NULL)
            g_string_append_c(text, *word == '$' ? '$' : '\\');
        g_string_append_c(text, *word);
    }
}

static void depfiles_give_back_their_names(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *first = random_word(random, "ab/. $#'"),
                        *second = random_word(random, "ab/. $#'");
        g_autoptr(GString) text = g_string_new("a\\ b.o: ");
        List names;

        append_escaped(text, first, " $#");
        g_string_append(text, " \\\n  ");
        append_escaped(text, second, " $#");
        g_string_append(text, "\n\nphony.h:\n");
        names = parse_depfile(text->str);
        g_assert_cmpuint(names.length, ==, 2);
        g_assert_cmpstr(names.items[0], ==, first);
        g_assert_cmpstr(names.items[1], ==, second);
    }
}

static void response_files_give_back_their_words(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);

    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *word = random_word(random, "ab \n\\'\"@");
        g_autoptr(GString) text = g_string_new("\"");
        List words;

        append_escaped(text, word, "\\\"");
        g_string_append(text, "\"\r\n");
        append_escaped(text, word, " \n\\'\"");
        words = parse_response_file(text->str);
        g_assert_cmpuint(words.length, ==, 2);
        g_assert_cmpstr(words.items[0], ==, word);
        g_assert_cmpstr(words.items[1], ==, word);
    }
}

static void a_cut_ledger_is_never_taken_for_a_whole_one(void)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "ledger", NULL);
    g_autoptr(TnLedger) ledger = tn_ledger_load(path);
    g_autofree char *bytes = NULL;
    gsize size = 0;

    tn_ledger_add_unseen(ledger, "/a", TN_OUTPUT_SHARED, TN_ORIGIN_DERIVED, "x", "1.0:1:1");
    tn_ledger_set_state(ledger, "whole");
    g_assert_true(tn_ledger_save(ledger, NULL) && g_file_get_contents(path, &bytes, &size, NULL));
    for (gsize length = size + 1; length-- > 0;) {
        g_autoptr(TnLedger) cut = NULL;

        g_assert_cmpint(truncate(path, (off_t)length), ==, 0);
        cut = tn_ledger_load(path);
        g_assert_cmpstr(cut->state, ==, length == size ? "whole" : TN_LEDGER_MIXED);
    }
    tn_remove_tree(folder, NULL);
}

static void patterns_match_as_documented(void)
{
    static const struct {
        const char *pattern, *path;
        bool matches;
    } cases[] = {
        {"*.c", "a.c", true},
        {"*.c", "src/a.c", false},
        {"*.c", ".a.c", false},
        {"src/**/*.c", "src/a.c", true},
        {"src/**/*.c", "src/x/y/a.c", true},
        {"src/**/*.c", "src/.git/a.c", false},
        {"src/**/*.c", "lib/a.c", false},
        {"**/test/*", "a/test/b", true},
        {"data/**", "data/x/y", true},
        {"**.java", "a/B.java", true},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpint(tn_pattern_matches(cases[i].pattern, cases[i].path), ==, cases[i].matches);
}

static void tools_are_known_by_their_names(void)
{
    g_assert_cmpint(tool_of("/usr/bin/aarch64-linux-gnu-g++-12"), ==, TOOL_CXX);
    g_assert_cmpint(tool_of("clang-19.1"), ==, TOOL_C);
    g_assert_cmpint(tool_of("flang-new-19"), ==, TOOL_FORTRAN);
    g_assert_cmpint(tool_of("llvm-ar-14"), ==, TOOL_ARCHIVER);
    for (const char *const *name =
             (const char *[]){"./test-cc", "tar", "clang-tidy", "mpicc", "", NULL};
         *name != NULL; name++)
        g_assert_cmpint(tool_of(*name), ==, TOOL_NONE);
}

static void assert_words(const TnWords *words, const char *wanted)
{
    g_autofree char *joined = g_strjoinv(" ", (char **)tn_words_argv(words));

    g_assert_cmpstr(joined, ==, wanted);
}

static void fortran_statements_are_told_from_their_lookalikes(void)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "a.f90", NULL);
    g_autoptr(TnFortranUnit) unit = NULL;

    g_assert_true(
        g_file_set_contents(path,
                            "\xef\xbb\xbfMODULE One\r\n use two, only: x; use :: Three\r\n"
                            " use, intrinsic :: iso_c_binding\r\n ! use comment\r\n"
                            " useful = 1\r\n module procedure p\r\n us&\r\n &e four\r\n"
                            "submodule (one:part) piece\r\n",
                            -1, NULL));
    unit = tn_fortran_scan(folder, "a.f90", (const char *[]){NULL});
    assert_words(unit->provides, "one one@piece");
    assert_words(unit->uses, "two three four one@part");
    tn_remove_tree(folder, NULL);
}

static void note_diagnostic(const TnEvent *event, void *seen)
{
    if (event->kind == TN_EVENT_DIAGNOSTIC)
        g_string_append_printf(seen, "%s:%u:%u:%s ", event->diagnostic->file,
                               event->diagnostic->line, event->diagnostic->column,
                               event->diagnostic->severity);
}

static void diagnostics_are_found_in_each_form(void)
{
    static const char *const lines[] = {
        "\033[01m\033[Ka b.c:1:2:\033[m\033[K \033[01;31m\033[Kfatal error: \033[m\033[Kno",
        "A.java:3: warning: no",
        "k.cu(4): warning #177-D: no",
        "[ERROR] /B.java:[5,6] no",
        "m.f90:7:8:",
        "    7 | x",
        "Error: no",
        "make: *** [Makefile:2: all] Error 1",
        "\033[",
    };
    g_autoptr(TnEvents) events = tn_events_new();
    g_autoptr(TnOutputReader) reader = tn_output_reader_new(events, "/nowhere");
    g_autoptr(GString) seen = g_string_new(NULL);

    tn_events_subscribe(events, note_diagnostic, seen);
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        tn_output_reader_line(lines[i], 2, reader);
    g_assert_cmpstr(
        seen->str, ==,
        "a b.c:1:2:error A.java:3:0:warning k.cu:4:0:warning /B.java:5:6:error m.f90:7:8:error ");
}

#define ADD(name) g_test_add_func("/parsers/" #name, name)

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD(depfiles_give_back_their_names);
    ADD(response_files_give_back_their_words);
    ADD(a_cut_ledger_is_never_taken_for_a_whole_one);
    ADD(patterns_match_as_documented);
    ADD(tools_are_known_by_their_names);
    ADD(fortran_statements_are_told_from_their_lookalikes);
    ADD(diagnostics_are_found_in_each_form);
    return g_test_run();
}
