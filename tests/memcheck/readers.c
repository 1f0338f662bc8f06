#include "debug/memcheck/fortran.h"
#include "debug/memcheck/log.h"
#include "debug/model.h"

#include <string.h>

enum {
    ROUNDS = 150,
    PIECES = 24
};

typedef TnCheckLog *(*NewLog)(const TnCheckSink *sink);

static GPtrArray *findings;
static GString *passed;

static void collect(void *data, TnFinding *finding)
{
    g_ptr_array_add(findings, finding);
}

static void keep_line(void *data, const char *line)
{
    g_string_append_printf(passed, "%s\n", line);
}

static void read_log(NewLog new_log, const char *text)
{
    TnCheckLog *log = new_log(&(TnCheckSink){collect, keep_line, NULL, "app", true});
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

    g_ptr_array_set_size(findings, 0);
    g_string_truncate(passed, 0);
    for (char **line = lines; *line != NULL; line++)
        log->read(log, *line);
    log->close(log);
}

static const TnFinding *finding_at(guint index)
{
    g_assert_cmpuint(index, <, findings->len);
    return findings->pdata[index];
}

static void test_puts_a_kernels_fault_in_the_users_own_code(void)
{
    read_log(tn_cuda_memcheck_log_new,
             "COMPUTE-SANITIZER\n"
             "Invalid __global__ atomic of size 4 bytes\n"
             "    at add(int *)+0x10 in /cuda/targets/sbsa-linux/include/atomic.h:7\n"
             "    by thread (1,0,0) in block (0,0,0)\n"
             "        Device Frame: void sum<int>(int *)+0x20 in /my work/a:b.cu:12\r\n"
             "Error: process didn't terminate successfully\n"
             "ERROR SUMMARY: 1 error");
    g_assert_cmpuint(findings->len, ==, 2);
    g_assert_cmpstr(finding_at(0)->path, ==, "/my work/a:b.cu");
    g_assert_cmpint(finding_at(0)->line, ==, 12);
    g_assert_cmpstr(finding_at(0)->kernel, ==, "sum<int>");
    g_assert_cmpstr(finding_at(1)->kind, ==, "crash");
}

static void test_names_a_race_that_has_no_lines(void)
{
    read_log(tn_cuda_racecheck_log_new,
             "Error: Race reported between Write access at reverse(int *, bool)+0xf0\n"
             "    and Read access at reverse(int *, bool)+0x110 [1024 hazards]\n"
             "Error: process didn't terminate successfully");
    g_assert_cmpstr(finding_at(0)->message, ==,
                    "Race in shared memory between a write in reverse and a read in reverse");
    g_assert_cmpstr(finding_at(1)->kind, ==, "unchecked");
}

static void test_says_that_records_were_left_out(void)
{
    read_log(tn_cuda_memcheck_log_new,
             "ERROR SUMMARY: 1100 errors\n"
             "ERROR SUMMARY: 100 errors were not printed. Use --print-limit option to adjust");
    g_assert_cmpuint(findings->len, ==, 1);
    g_assert_nonnull(strstr(finding_at(0)->message, "left out 100 further records"));
}

#define LOST "==1== 1,040 (16 direct, 1,024 indirect) bytes in 2 blocks are definitely lost\n"
#define MALLOC "==1==    at 0x1: malloc (/src/valgrind/vg_replace_malloc.c:9)\n"
#define MAIN "==1==    by 0x1: main (/my (own) work/app.c:7)\n==1== \n"

static void test_tells_an_mpi_with_sources_from_the_program(void)
{
    read_log(tn_valgrind_log_new,
             LOST MALLOC "==1==    by 0x1: select (/src/ompi/select.c:3)\n"
                         "==1==    by 0x1: PMPI_Bcast (/src/ompi/bcast.c:3)\n" MAIN LOST MALLOC
                         "==1==    by 0x1: ??? (in /lib/libnl.so)\n==1== \n" LOST MALLOC
                         "==1==    by 0x1: mpi_setup (/src/setup.c:5)\n" MAIN LOST MALLOC
                         "==1==    by 0x1: PMPI_Alloc_mem (in /lib/libmpi.so)\n" MAIN
                         "==1== Invalid read of size 1\n"
                         "==1==    at 0x1: pack (/src/ompi/pack.c:3)\n"
                         "==1==    by 0x1: PMPI_Send (/src/ompi/send.c:3)\n" MAIN);
    g_assert_cmpuint(findings->len, ==, 3);
    g_assert_cmpstr(finding_at(0)->path, ==, "/src/setup.c");
    g_assert_cmpint(finding_at(0)->bytes, ==, 16);
    g_assert_cmpint(finding_at(0)->blocks, ==, 2);
    g_assert_cmpstr(finding_at(1)->path, ==, "/my (own) work/app.c");
    g_assert_cmpstr(finding_at(2)->path, ==, "/my (own) work/app.c");
}

static char *random_text(GRand *random, const char *const *pieces, size_t count)
{
    GString *text = g_string_new(NULL);

    for (int i = 0; i < PIECES; i++)
        g_string_append(text, pieces[g_rand_int_range(random, 0, (int)count)]);
    return g_string_free(g_string_append(text, "end"), FALSE);
}

static void test_loses_none_of_the_programs_own_lines(void)
{
    static const char *const pieces[] = {"\n",
                                         "\n\n",
                                         "text\n",
                                         "\xff\n",
                                         "#0 not a frame\n",
                                         "==================\n",
                                         "x.lua:1:2: runtime error: nil\n"};
    GRand *random = g_rand_new_with_seed(5);

    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *text = random_text(random, pieces, G_N_ELEMENTS(pieces));

        read_log(tn_valgrind_and_sanitizer_log_new, text);
        g_assert_cmpuint(findings->len, ==, 0);
        g_assert_cmpstr(g_strchomp(passed->str), ==, text);
    }
    g_rand_free(random);
}

static void test_reads_any_log(void)
{
    static const NewLog readers[] = {tn_cuda_memcheck_log_new, tn_cuda_racecheck_log_new,
                                     tn_valgrind_and_sanitizer_log_new};
    g_auto(GStrv) pieces = g_strsplit(
        "\n~\n    ~at ~ in /~:~99999999999~by thread~Host Frame: ~\nLeaked~(~\xff~ [0x1]~Error: ~"
        "\nProgram hit~\nError: Race reported~Write access at ~\n==1== ~Invalid read~\n" LOST
        "~\n" MALLOC "~\n" MAIN "~Process terminating~Valgrind: ~\n#0|~|~\n#1|/app|/a.c|3|f\n~"
        "\n==1==ERROR: LeakSanitizer: detected\n~\n==1==ERROR: AddressSanitizer: x\n~"
        "\nDirect leak of 0 byte(s) in 0 ~\nSUMMARY: AddressSanitizer: ~\nREAD of size 1",
        "~", -1);
    GRand *random = g_rand_new_with_seed(8);

    for (size_t round = 0; round < ROUNDS * G_N_ELEMENTS(readers); round++) {
        g_autofree char *text = random_text(random, (const char **)pieces, g_strv_length(pieces));

        read_log(readers[round % G_N_ELEMENTS(readers)], text);
        for (guint i = 0; i < findings->len; i++) {
            const char *message = finding_at(i)->blocks > 0 ? "" : finding_at(i)->message;

            g_assert_nonnull(finding_at(i)->kind);
            g_assert_true(g_utf8_validate(message, -1, NULL));
            g_assert_null(strchr(message, '\n'));
        }
    }
    g_rand_free(random);
}

static void test_tells_allocatables_from_pointers(void)
{
    static const char declarations[] = "real, ALLOCATABLE :: a(:), & ! not a pointer, b\n"
                                       "  & b(:,:), both(:)\n"
                                       "real, pointer :: p(:), both\n";
    static const struct {
        const char *statement;
        bool expected;
    } cases[] = {
        {"if (n > f(1)) Allocate (a(n), grid(i)%b(0:n, size(p)), stat=p)", true},
        {"allocate(a(n), &\n\n b(n, n))", true},
        {"n = 4; allocate(real(8) :: a(n))", true},
        {"a = [1, 2]", true},
        {"allocate(a(n), &\n p(n))", false},
        {"allocate(a(n)); allocate(p(n))", false},
        {"allocate(a(n), stat=s); allocate(p(n))", false},
        {"allocate(both(n))", false},
        {"allocate(elsewhere(n))", false},
        {"p => make(a)", false},
        {"call make(a)", false},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *source = g_strconcat(declarations, cases[i].statement, NULL);

        g_test_message("%s", cases[i].statement);
        g_assert_cmpint(tn_fortran_allocates_no_pointer(source, 4), ==, cases[i].expected);
    }
}

static void test_reads_any_fortran(void)
{
    static const char *const pieces[] = {"\n", "&", "!", "allocate(", "(", ")",    "a",       ",",
                                         "%",  "=", ";", "::",        "{", "\xff", "pointer "};
    GRand *random = g_rand_new_with_seed(3);

    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *text = random_text(random, pieces, G_N_ELEMENTS(pieces));

        g_assert_false(tn_fortran_allocates_no_pointer(text, round % 4));
    }
    g_rand_free(random);
}

int main(int argc, char **argv)
{
    findings = TN_ARRAY_OF(tn_finding_free);
    passed = g_string_new(NULL);
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/compute-sanitizer/puts a kernel's fault in the user's own code",
                    test_puts_a_kernels_fault_in_the_users_own_code);
    g_test_add_func("/compute-sanitizer/names a race that has no lines",
                    test_names_a_race_that_has_no_lines);
    g_test_add_func("/compute-sanitizer/says that records were left out",
                    test_says_that_records_were_left_out);
    g_test_add_func("/valgrind/tells an MPI with sources from the program",
                    test_tells_an_mpi_with_sources_from_the_program);
    g_test_add_func("/any/loses none of the program's own lines",
                    test_loses_none_of_the_programs_own_lines);
    g_test_add_func("/any/reads any log", test_reads_any_log);
    g_test_add_func("/fortran/tells allocatables from pointers",
                    test_tells_allocatables_from_pointers);
    g_test_add_func("/fortran/reads any", test_reads_any_fortran);
    return g_test_run();
}
