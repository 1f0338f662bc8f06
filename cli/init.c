#include <string.h>

#include "base/file.h"
#include "build/init.h"
#include "cli/command.h"
#include "tee/pack/init.h"

static char *tee_language, *key;

static const TnOption options[] = {
    {"tee", TN_VALUE_TEXT, &tee_language, N_("Make a security application, in java or python"),
     "LANGUAGE", .offers = "java python"},
    {"key", TN_VALUE_TEXT, &key, N_("With --tee: sign it with this private key"), "FILE",
     .complete = TN_COMPLETE_FILES},
    {NULL},
};

static bool check_options(GError **error)
{
    if (tee_language == NULL)
        return key == NULL || tn_fail_as(error, TN_ERROR_USAGE, "--key is for --tee");
    if (g_ascii_strcasecmp(tee_language, "java") != 0
        && g_ascii_strcasecmp(tee_language, "python") != 0)
        return tn_fail_as(error, TN_ERROR_USAGE, "--tee takes java or python, not \"%s\"",
                          tee_language);
    return key == NULL || (g_file_test(key, G_FILE_TEST_IS_REGULAR) && strchr(key, '\n') == NULL)
        || tn_fail_as(error, TN_ERROR_USAGE, "what --key names is not a file");
}

static char *propose(const char *folder, GError **error)
{
    if (tee_language == NULL)
        return tn_propose_settings(folder);

    g_autofree char *language = g_ascii_strdown(tee_language, -1);
    g_autofree char *path = key != NULL ? g_canonicalize_filename(key, NULL) : NULL;

    return tn_propose_tee(folder, language, path != NULL ? tn_path_within(folder, path) : NULL,
                          error);
}

static bool run_init(TnContext *context, GError **error)
{
    const char *folder = tn_project_folder(context->project);
    g_autofree char *path = g_build_filename(folder, TN_PROJECT_FILE, NULL);
    g_autofree char *settings = NULL, *text = NULL;

    if (!check_options(error))
        return false;
    if (g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
        return tn_fail(error, "%s is already there\nEdit it, or remove it to start anew.", path);
    settings = propose(folder, error);
    if (settings == NULL || !tn_write_file(path, settings, strlen(settings), error))
        return false;
    text = g_strdup_printf(
        tee_language != NULL
            ? _("Wrote %s. Look it over, then run `tunan build` and `tunan debug --tee`.\n")
            : _("Wrote %s. Look it over, then run `tunan build`.\n"),
        path);
    tn_emit_result(context->events, json_pack("{so}", "path", tn_json_text(path)), text);
    return true;
}

const TnCommand tn_command_init = {
    .name = "init",
    .usage = "[--tee java|python]",
    .summary = N_("Write a commented tunan.ini from what is in the project's folder"),
    .flags = TN_COMMAND_PROJECT,
    .options = options,
    .run = run_init,
};
