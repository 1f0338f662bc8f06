/* The limits of docs/limits.md that limits.sh can't reach through a command. */
#include "base/file.h"
#include "build/output.h"
#include "debug/gdb/driver.h"
#include "fdo/gcda/notes.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static void notes_past_their_size_are_refused_unread(void)
{
    g_autofree char *path = NULL;
    tn_autofd int fd = g_file_open_tmp(NULL, &path, NULL);
    g_autoptr(GError) error = NULL;
    struct rusage usage;

    g_assert_cmpint(ftruncate(fd, (1 << 30) + 1), ==, 0);
    g_assert_null(tn_notes_read(path, &error));
    g_assert_nonnull(strstr(error->message, "larger than the limit of 1"));
    getrusage(RUSAGE_SELF, &usage);
    g_assert_cmpint(usage.ru_maxrss, <, 512 << 10);
    unlink(path);
}

static bool mi_may_nest(size_t depth)
{
    g_autofree char *opening = g_strnfill(depth, '['), *closing = g_strnfill(depth, ']');
    g_autofree char *line = g_strconcat("^done,a=", opening, "\"b\"", closing, NULL);
    g_autoptr(TnMiRecord) record = tn_mi_parse(line);

    return record != NULL;
}

static void mi_is_held_to_its_depth(void)
{
    g_assert_true(mi_may_nest(64));
    g_assert_false(mi_may_nest(65));
}

static void a_debugger_whose_line_never_ends_has_failed(void)
{
    const char *argv[] = {"head", "-c", "257M", "/dev/zero", NULL};
    TnGdb *gdb = tn_gdb_start(&(TnGdbOptions){.argv = argv, .timeout = 600}, NULL);
    g_autoptr(GError) error = NULL;

    g_assert_null(tn_gdb_call(gdb, &error, "-gdb-version"));
    g_assert_nonnull(strstr(error->message, "a line of more than 256 MiB"));
    tn_gdb_free(gdb);
}

static void note_diagnostic(const TnEvent *event, void *last)
{
    if (event->kind == TN_EVENT_DIAGNOSTIC)
        g_string_printf(last, "%s %zu", event->diagnostic->file, strlen(event->text));
}

static void diagnostics_are_held_to_their_length_and_to_recent_folders(void)
{
    g_autoptr(TnEvents) events = tn_events_new();
    g_autoptr(TnOutputReader) reader = tn_output_reader_new(events, "/dev");
    g_autoptr(GString) last = g_string_new(NULL);
    g_autofree char *line = g_strdup_printf("null:1: error: %100000s", "");

    tn_events_subscribe(events, note_diagnostic, last);
    tn_output_reader_line("make: Entering directory '/proc'", STDOUT_FILENO, reader);
    for (int later = 0; later <= 256; later++) {
        tn_output_reader_line("self:1: error: a", STDERR_FILENO, reader);
        g_assert_cmpstr(last->str, ==, later < 256 ? "/proc/self 1" : "self 1");
        tn_output_reader_line("make: Entering directory '/nowhere'", STDOUT_FILENO, reader);
    }
    tn_output_reader_line(line, STDERR_FILENO, reader);
    g_assert_cmpstr(last->str, ==, "/dev/null 16369");
}

#define ADD(test) g_test_add_func("/limits/" #test, test)

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
    ADD(notes_past_their_size_are_refused_unread);
    ADD(mi_is_held_to_its_depth);
    ADD(a_debugger_whose_line_never_ends_has_failed);
    ADD(diagnostics_are_held_to_their_length_and_to_recent_folders);
    return g_test_run();
}
