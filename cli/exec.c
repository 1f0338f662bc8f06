#include "cli/command.h"
#include "installer/activation.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_RUN = 126, /* as shells have them */
    EXIT_NOT_FOUND = 127,
};

static gboolean libraries;

static const TnOption options[] = {
    {"libraries", TN_VALUE_BOOLEAN, &libraries,
     N_("Set LD_LIBRARY_PATH too, which may break other programs")},
    {NULL},
};

static bool run_exec(TnContext *context, GError **error)
{
    char **command = context->after_dashes;

    if (command == NULL || command[0] == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "give the command after --");

    g_autoptr(GPtrArray) settings = tn_activation_new(context->arguments, libraries, error);
    if (settings == NULL)
        return false;
    for (guint i = 0; i < settings->len; i++) {
        const TnSetting *setting = settings->pdata[i];
        g_autofree char *value = tn_setting_apply(setting);

        g_setenv(setting->name, value, true);
    }

    /* An ignored signal would stay ignored in the command. */
    (void)signal(SIGPIPE, SIG_DFL);
    execvp(command[0], command);
    context->exit_status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    return tn_fail_errno(error, "cannot run %s", command[0]);
}

const TnCommand tn_command_exec = {
    .name = "exec",
    .usage = "[NAME[@VERSION]...] -- COMMAND...",
    .summary = N_("Run a command with toolchains activated"),
    .description = N_("With no NAME: the project's pins, and the defaults from `tunan use`."),
    .examples = "  tunan exec bisheng-jdk@17 -- javac Main.java\n",
    .flags = TN_COMMAND_ARGUMENTS | TN_COMMAND_DASHES,
    .complete = TN_COMPLETE_TOOLCHAINS,
    .options = options,
    .run = run_exec,
};
