#include "cli/command.h"
#include "installer/defaults.h"
#include "installer/toolchain.h"

static gboolean none;

static const TnOption options[] = {
    {"none", TN_VALUE_BOOLEAN, &none, N_("Forget the defaults")},
    {NULL},
};

/* Puts the toolchain among the defaults, in the place of its rivals and of any that are gone. */
static bool add_default(char ***defaults, const char *spec, GError **error)
{
    g_autoptr(TnToolchain) chosen = NULL;

    if (!tn_toolchain_resolve(spec, NULL, &chosen, error))
        return false;

    GPtrArray *kept = g_ptr_array_new();
    for (char **other = *defaults; *other != NULL; other++) {
        g_autoptr(TnToolchain) toolchain = NULL;

        if (tn_toolchain_resolve(*other, NULL, &toolchain, NULL)
            && !tn_toolchain_rivals(toolchain, chosen))
            g_ptr_array_add(kept, g_strdup(*other));
    }
    g_ptr_array_add(kept, tn_toolchain_spec(chosen));
    g_ptr_array_add(kept, NULL);
    g_strfreev(*defaults);
    *defaults = (char **)g_ptr_array_free(kept, false);
    return true;
}

static void report(TnContext *context, char **defaults)
{
    g_autoptr(GString) text = g_string_new(
        defaults[0] == NULL ? _("No default: each project's own compiler serves\n") : "");
    json_t *specs = json_array();

    for (char **spec = defaults; *spec != NULL; spec++) {
        g_string_append_printf(text, _("Using %s\n"), *spec);
        json_array_append_new(specs, tn_json_text(*spec));
    }
    tn_emit_result(context->events, json_pack("{so}", "defaults", specs), text->str);
    if (context->arguments[0] != NULL)
        tn_emit_note(context->events, "For this shell too: eval \"$(tunan env)\"");
}

static bool run_use(TnContext *context, GError **error)
{
    g_auto(GStrv) defaults = none ? g_new0(char *, 1) : tn_defaults_load(error);

    if (defaults == NULL)
        return false;
    for (char **spec = context->arguments; *spec != NULL; spec++)
        if (!add_default(&defaults, *spec, error))
            return false;
    if ((none || context->arguments[0] != NULL)
        && !tn_defaults_save((const char *const *)defaults, error))
        return false;
    report(context, defaults);
    return true;
}

const TnCommand tn_command_use = {
    .name = "use",
    .usage = "[NAME[@VERSION]...]",
    .summary = N_("Choose the default toolchain, or show it"),
    .description =
        N_("There is one default compiler and one default JDK. A project's pins win over them.\n"
           "The name or path of a compiler on this machine will do too."),
    .flags = TN_COMMAND_ARGUMENTS,
    .complete = TN_COMPLETE_TOOLCHAINS,
    .options = options,
    .run = run_use,
};
