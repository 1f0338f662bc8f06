#include "cli/command.h"
#include "installer/activation.h"

static char *format;
static gboolean libraries;

static const TnOption options[] = {
    {"format", TN_VALUE_TEXT, &format, N_("sh (the default), fish, lmod or modulefile"), "F",
     .offers = "sh fish lmod modulefile"},
    {"libraries", TN_VALUE_BOOLEAN, &libraries,
     N_("Set LD_LIBRARY_PATH too, which may break other programs")},
    {NULL},
};

static bool run_env(TnContext *context, GError **error)
{
    if (format != NULL && !g_strv_contains(tn_activation_formats, format))
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--format is sh, fish, lmod or modulefile, not '%s'", format);

    g_autoptr(GPtrArray) settings = tn_activation_new(context->arguments, libraries, error);
    if (settings == NULL)
        return false;

    g_autofree char *text = tn_activation_print(settings, format ?: "sh");
    json_t *variables = json_object();
    for (guint i = 0; i < settings->len; i++) {
        const TnSetting *setting = settings->pdata[i];
        g_autofree char *value = tn_setting_apply(setting);

        json_object_set_new(variables, setting->name, tn_json_text(value));
    }
    tn_emit_result(context->events, variables, text);
    return true;
}

const TnCommand tn_command_env = {
    .name = "env",
    .usage = "[NAME[@VERSION]...]",
    .summary = N_("Print the settings that activate toolchains in a shell"),
    .description = N_("With no NAME: the project's pins, and the defaults from `tunan use`."),
    .examples = "  eval \"$(tunan env gcc-openeuler)\"\n"
                "  tunan env --format fish | source\n"
                "  tunan env bisheng-compiler --format lmod > modules/bisheng/5.2.0.lua\n",
    .flags = TN_COMMAND_ARGUMENTS | TN_COMMAND_GIVES_SECRET,
    .complete = TN_COMPLETE_TOOLCHAINS,
    .options = options,
    .run = run_env,
};
