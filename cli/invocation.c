#include "cli/invocation.h"

#include "base/home.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "base/secret/secrets.h"
#include "build/variant/variant.h"
#include "cli/help.h"
#include "cli/options.h"
#include "cli/render.h"
#include "db/runs.h"
#include "fdo/lab/guardian.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>

enum {
    EXIT_USAGE = 2,
};

static void clear_context(TnContext *context)
{
    g_strfreev(context->arguments);
    g_strfreev(context->after_dashes);
    g_clear_pointer(&context->project, tn_project_free);
    g_clear_pointer(&context->database, tn_database_close);
    tn_events_free(context->events);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnContext, clear_context)

/* A history that can't be written is no reason to refuse the work. */
static TnRecorder *start_recording(const TnCommand *command, char **argv, TnContext *context)
{
    g_auto(GStrv) redacted = tn_secrets_redact_words(tn_secrets(), (const char *const *)argv + 1);
    g_autofree char *words = tn_shell_join((const char *const *)redacted);
    g_autofree char *line = g_strchomp(g_strdup_printf("tunan %s %s", command->name, words));
    g_autofree char *here = g_get_current_dir();
    g_autoptr(GError) error = NULL;
    TnRecorder *recorder = NULL;

    if (tn_context_database(context, &error) != NULL)
        recorder = tn_recorder_start(
            context->database, context->events, command->name, line,
            context->project != NULL ? tn_project_folder(context->project) : here, &error);
    if (recorder != NULL)
        context->run = tn_recorder_run(recorder);
    else
        tn_emit_warning(context->events, "this run won't be in the history: %s", error->message);
    return recorder;
}

static void finish_recording(TnRecorder *recorder, const TnContext *context, bool interrupted)
{
    const char *status = context->exit_status == 0 ? "done" : "failed";
    g_autoptr(GError) error = NULL;

    if (!tn_recorder_finish(recorder, interrupted ? "interrupted" : status, context->exit_status,
                            &error))
        tn_emit_warning(context->events, "this run's outcome is not in the history: %s",
                        error->message);
}

static bool names_home(const char *message)
{
    for (TnHomeKind kind = TN_HOME_DATA; kind <= TN_HOME_CONFIG; kind++) {
        g_autofree char *home = tn_home_path(kind, NULL);

        if (strstr(message, home) != NULL)
            return true;
    }
    return false;
}

static bool home_is_full(void)
{
    g_autofree char *home = tn_home_path(TN_HOME_DATA, NULL);
    struct statvfs disk;

    return statvfs(home, &disk) == 0 && (guint64)disk.f_bavail * disk.f_frsize < 1 << 20;
}

/* Some programs are run in the user's language, and some in the C locale. */
static bool names_cause(const char *message, int cause)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    bool named = strstr(message, g_strerror(cause)) || strstr(message, strerror_l(cause, plain));

    freelocale(plain);
    return named;
}

/* Any engine, or a compiler under it, may fail to write in the home; the way out is the same. */
static void hint_at_home(GError **error)
{
    const char *message = (*error)->message;
    bool no_room = names_cause(message, ENOSPC) || names_cause(message, EDQUOT);
    bool no_right = names_cause(message, EROFS) || names_cause(message, EACCES);

    if (strstr(message, "TUNAN_HOME") != NULL)
        return;
    if (no_room && (names_home(message) || home_is_full()))
        tn_error_hint(error, "tunan's home is full: run `tunan gc`, or set TUNAN_HOME.");
    else if (no_right && names_home(message))
        tn_error_hint(error, "If tunan's home can't be written, set TUNAN_HOME to another folder.");
}

/* The project is the current folder, where other tools would look further up. */
static void hint_at_project_above(const TnProject *project, GError **error)
{
    g_autofree char *folder = g_strdup(tn_project_folder(project));

    for (bool above = false; !g_str_equal(folder, "/"); above = true) {
        g_autofree char *path = g_build_filename(folder, TN_PROJECT_FILE, NULL);
        g_autofree char *child = folder;

        folder = g_path_get_dirname(child);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        if (above)
            tn_error_hint(error, "If you meant the project in %s, pass that to -C.", child);
        return;
    }
}

static void report_failure(const TnCommand *command, TnContext *context, GError **error)
{
    if (context->project != NULL && tn_interrupt_signal() == 0)
        hint_at_project_above(context->project, error);
    if (g_error_matches(*error, TN_ERROR, TN_ERROR_USAGE)) {
        tn_error_hint(error, "See `tunan %s --help`.", command->name);
        context->exit_status = EXIT_USAGE;
    } else if (context->exit_status == 0) {
        context->exit_status = EXIT_FAILURE;
    }
    hint_at_home(error);
    tn_emit_error(context->events, *error);
}

static int finish_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    if (errno != EPIPE)
        tn_render_error(_("cannot write to standard output"));
    return MAX(status, EXIT_FAILURE);
}

int tn_command_main(const TnCommand *command, char **argv)
{
    g_assert(!(command->flags & TN_COMMAND_GIVES_SECRET)
             || !(command->flags & TN_COMMAND_RECORDED));

    g_auto(TnContext) context = {.events = tn_events_new()};
    g_autoptr(TnRecorder) recorder = NULL;
    g_autoptr(GError) error = NULL;
    bool parsed = tn_options_parse(command, argv, &context, &error);

    if (parsed && context.wants_help) {
        tn_help_print(command);
        return finish_output(EXIT_SUCCESS);
    }

    g_autoptr(TnRenderer) renderer =
        tn_renderer_new(&context, context.verbose || (command->flags & TN_COMMAND_SHOWS_OUTPUT));

    tn_secrets_learn_own_words(tn_secrets(), (const char *const *)argv);
    tn_events_redact(context.events,
                     command->flags & TN_COMMAND_GIVES_SECRET ? TN_REDACT_ALL_BUT_RESULT
                                                              : TN_REDACT_ALL);
    tn_catch_interrupts();
    if (parsed && (command->flags & TN_COMMAND_RECORDED)
        && (command->only_asks == NULL || !command->only_asks()))
        recorder = start_recording(command, argv, &context);
    if (context.project != NULL) {
        tn_project_warn(context.project, context.events);
        tn_variant_warn_of_secrets(tn_project_folder(context.project), context.events);
    }
    if (parsed && context.project != NULL)
        parsed = tn_guard_mend(tn_project_folder(context.project), context.events, &error);
    if (!parsed || !command->run(&context, &error))
        report_failure(command, &context, &error);

    int interrupt = error != NULL ? tn_interrupt_signal() : 0;
    if (interrupt != 0)
        context.exit_status = 128 + interrupt;
    if (recorder != NULL)
        finish_recording(recorder, &context, interrupt != 0);
    tn_renderer_finish(renderer);
    return finish_output(context.exit_status);
}
