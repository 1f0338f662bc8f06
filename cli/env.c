#include "cli/command.h"
#include "installer/activation.h"

static char *format;
static gboolean libraries;

static const GOptionEntry options[] = {
    {"format", 0, 0, G_OPTION_ARG_STRING, &format, "sh (the default), fish, lmod or modulefile",
     "F"},
    {"libraries", 0, 0, G_OPTION_ARG_NONE, &libraries,
     "Set LD_LIBRARY_PATH too, which may break other programs", NULL},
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
    .summary = "Print the settings that activate toolchains in a shell",
    .description = "With no NAME: the project's pins, and the defaults from `tunan use`.\n\n"
                   "  eval \"$(tunan env gcc-openeuler)\"\n"
                   "  tunan env --format fish | source\n"
                   "  tunan env bisheng-compiler --format lmod > modules/bisheng/5.2.0.lua",
    .flags = TN_COMMAND_ARGUMENTS | TN_COMMAND_GIVES_SECRET,
    .options = options,
    .run = run_env,
};
