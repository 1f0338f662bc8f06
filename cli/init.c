#include <string.h>

#include "base/file.h"
#include "build/init.h"
#include "cli/command.h"
#include "tee/pack/init.h"

static char *tee_language, *key;

static const GOptionEntry options[] = {
    {"tee", 0, 0, G_OPTION_ARG_STRING, &tee_language,
     "Make a security application, in java or python", "LANGUAGE"},
    {"key", 0, 0, G_OPTION_ARG_FILENAME, &key, "With --tee: sign it with this private key", "FILE"},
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
    text = g_strdup_printf("Wrote %s. Look it over, then run `tunan build`%s.\n", path,
                           tee_language != NULL ? " and `tunan debug --tee`" : "");
    tn_emit_result(context->events, json_pack("{so}", "path", tn_json_text(path)), text);
    return true;
}

const TnCommand tn_command_init = {
    .name = "init",
    .usage = "[--tee java|python]",
    .summary = "Write a commented tunan.ini from what is in the project's folder",
    .flags = TN_COMMAND_PROJECT,
    .options = options,
    .run = run_init,
};
