#include <signal.h>

#include "base/words.h"
#include "build/launch.h"
#include "cli/build_host.h"
#include "db/builds.h"

static char *host_name, *toolchain;

static const TnOption options[] = {
#include "base/options/run.h"
    {NULL},
};

static TnWords *choose_command(TnContext *context, GError **error)
{
    g_auto(GStrv) usual = tn_project_words(context->project, "run", "command");
    g_autoptr(TnWords) argv = tn_words_new(NULL);
    char **rest = context->after_dashes;
    bool names_program = rest != NULL && (rest[0] == NULL || rest[0][0] != '-');

    tn_words_extend(argv, TN_STRV(names_program ? rest : usual));
    if (argv->len == 0) {
        TnDatabase *database = tn_context_database(context, error);
        g_autofree char *program = database != NULL
            ? tn_builds_last_program(database, tn_project_folder(context->project), host_name,
                                     error)
            : NULL;

        if (program == NULL)
            return NULL;
        tn_words_add(argv, program, NULL);
    }
    tn_words_extend(argv, TN_STRV(rest != NULL && !names_program ? rest : context->arguments));
    return g_steal_pointer(&argv);
}

static bool run_program(TnContext *context, GError **error)
{
    g_autoptr(TnWords) argv = NULL;
    g_autoptr(TnHost) host = NULL;
    TnExit exit;

    if (context->after_dashes != NULL && context->arguments[0] != NULL)
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "give either arguments, or `--` and a whole command");
    if (!tn_context_build_host(context, &host_name, &host, error))
        return false;
    argv = choose_command(context, error);
    if (argv == NULL
        || !tn_launch(&(TnLaunch){context->project, tn_words_argv(argv), host, toolchain,
                                  .output_as_events = context->mode != TN_RENDER_TEXT},
                      context->events, &exit, error))
        return false;
    if (exit.signal != 0 && exit.signal != SIGINT && exit.signal != SIGPIPE) {
        g_autofree char *how = tn_exit_describe(&exit);

        tn_emit_note(context->events, "%s %s", tn_words_argv(argv)[0], how);
    }
    context->exit_status = exit.status;
    tn_emit_result(context->events,
                   json_pack("{si sf}", "status", exit.status, "seconds", exit.seconds), NULL);
    return true;
}

const TnCommand tn_command_run = {
    .name = "run",
    .usage = "[ARG... | -- PROGRAM ARG...]",
    .summary = N_("Run the program that was built last, here or on another host"),
    .description = N_("A word after `--` that begins with `-` is an option for that program."),
    .examples = "  tunan run\n"
                "  tunan run input.txt\n"
                "  tunan run -- --size 10\n"
                "  tunan run --host board -- ./app --size 10\n",
    .flags = TN_COMMAND_RECORDED | TN_COMMAND_PROJECT | TN_COMMAND_SHOWS_OUTPUT
        | TN_COMMAND_ARGUMENTS | TN_COMMAND_DASHES,
    .complete = TN_COMPLETE_FILES,
    .options = options,
    .section = "run",
    .run = run_program,
};
