#include "base/columns.h"
#include "base/interrupt.h"
#include "cli/command.h"
#include "installer/recipe.h"
#include "installer/remote.h"
#include "installer/system.h"
#include "installer/version.h"

#include <string.h>

static gboolean available;
static char *host_name;

static const TnOption options[] = {
    {"available", TN_VALUE_BOOLEAN, &available, N_("List what can be installed")},
    {"host", TN_VALUE_TEXT, &host_name, N_("List for this host, not for here"), "H",
     .complete = TN_COMPLETE_HOSTS},
    {NULL},
};

static const char *field(const json_t *row, const char *name)
{
    return json_string_value(json_object_get(row, name)) ?: "";
}

/* The toolchains as a table, with a star on those that are active. */
static char *tabulate(const json_t *rows)
{
    GString *text = g_string_new(NULL);
    int name = 0, version = 0, source = 0;
    const json_t *row;
    size_t i;

    json_array_foreach(rows, i, row) {
        name = MAX(name, tn_text_width(field(row, "name")));
        version = MAX(version, tn_text_width(field(row, "version")));
        source = MAX(source, tn_text_width(_(field(row, "source"))));
    }
    json_array_foreach(rows, i, row) {
        g_string_append(text, json_is_true(json_object_get(row, "active")) ? "* " : "  ");
        tn_append_row(text, (int[]){-name, -version, -source}, field(row, "name"),
                      field(row, "version"), _(field(row, "source")), field(row, "path"), NULL);
    }
    return g_string_free(text, false);
}

static void add_toolchain(json_t *rows, const TnToolchain *toolchain, const char *source,
                          const GPtrArray *active)
{
    g_autofree char *spec = tn_toolchain_spec(toolchain);
    bool is_active = false;

    for (guint i = 0; active != NULL && i < active->len; i++) {
        g_autofree char *other = tn_toolchain_spec(active->pdata[i]);

        is_active |= g_str_equal(spec, other);
    }
    json_array_append_new(
        rows,
        json_pack("{so so so ss sb so}", "name", tn_json_text(toolchain->name), "version",
                  tn_json_text(toolchain->version), "path",
                  tn_json_text(toolchain->installed ? toolchain->root : toolchain->cc), "source",
                  source, "active", is_active, "cc", tn_json_text(toolchain->cc)));
}

static void list_present(TnContext *context)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) active = tn_toolchain_list_active(NULL, &error);
    g_autoptr(GPtrArray) installed = tn_store_list(NULL);
    g_autoptr(GPtrArray) system = tn_system_list();
    g_auto(GStrv) shelves = tn_store_shelves();
    json_t *rows = json_array();

    if (error != NULL)
        tn_emit_warning(context->events, "%s", error->message);
    for (guint i = 0; i < installed->len; i++) {
        const TnInstalled *one = installed->pdata[i];
        g_autoptr(TnToolchain) toolchain = tn_toolchain_from_store(one);

        add_toolchain(rows, toolchain,
                      g_str_equal(one->shelf, shelves[0]) ? N_("installed") : N_("site"), active);
    }
    for (guint i = 0; i < system->len; i++)
        add_toolchain(rows, system->pdata[i], N_("system"), active);
    if (json_array_size(rows) == 0)
        tn_emit_note(
            context->events,
            "There is no compiler here; `tunan list --available` shows what can be installed.");

    g_autofree char *text = tabulate(rows);
    tn_emit_result(context->events, rows, text);
}

static void list_on_host(TnContext *context, const TnSurvey *survey)
{
    json_t *rows = json_array();

    for (guint i = 0; i < survey->installed->len; i++) {
        const TnInstalled *one = survey->installed->pdata[i];

        json_array_append_new(
            rows,
            json_pack("{so so so ss sb}", "name", tn_json_text(one->release->name), "version",
                      tn_json_text(one->release->version), "path", tn_json_text(one->root),
                      "source", "installed", "active", false));
    }
    if (survey->installed->len == 0)
        tn_emit_note(context->events, "tunan has installed nothing on %s.", host_name);

    g_autofree char *text = tabulate(rows);
    tn_emit_result(context->events, rows, text);
}

static json_t *recipe_row(const TnRecipe *recipe, const char *version, const char *architecture,
                          const char *source, const TnSurvey *machine)
{
    bool fits = architecture == NULL
        || g_str_equal(architecture, tn_architecture_canonical(machine->architecture));
    const TnInstalled *here =
        fits ? tn_store_choose(machine->installed, recipe->common->name, version) : NULL;

    return json_pack("{ss ss? ss? ss ss sb sb so}", "name", recipe->common->name, "version",
                     version, "architecture", architecture, "source", source, "description",
                     recipe->description, "fits", fits, "installed", here != NULL, "path",
                     tn_json_text(here != NULL ? here->root : NULL));
}

static void add_recipe(json_t *rows, GString *text, const TnRecipe *recipe, const TnSurvey *machine)
{
    g_autofree char *builds = tn_recipe_describe_builds(recipe);
    g_auto(GStrv) lines = g_strsplit(builds, "; ", 0);

    g_string_append_printf(text, "%-18s %s\n", recipe->common->name, tn_recipe_summary(recipe));
    for (char **line = lines; *line != NULL; line++)
        g_string_append_printf(text, "%-18s   %s\n", "", *line);
    if (recipe->common->packages != NULL)
        g_string_append_printf(text, _("%-18s   any version in %s\n"), "", recipe->common->channel);
    if (recipe->builds->len == 0)
        json_array_append_new(
            rows, recipe_row(recipe, NULL, NULL, recipe->bundle ? "bundle" : "conda", machine));
    for (guint i = 0; i < recipe->builds->len; i++) {
        const TnRecipeBuild *build = recipe->builds->pdata[i];
        json_t *row = recipe_row(recipe, build->version, build->architecture, "archive", machine);
        g_autofree char *url = tn_recipe_url(recipe, build, NULL);
        g_autofree char *shown = tn_release_public_url(url);

        json_object_set_new(row, "url", tn_json_text(shown));
        json_object_set_new(row, "sha256", tn_json_text(build->sha256));
        json_array_append_new(rows, row);
    }
}

static void list_available(TnContext *context, const TnSurvey *machine)
{
    g_auto(GStrv) names = tn_recipe_names();
    g_autoptr(GString) text = g_string_new(NULL);
    json_t *rows = json_array();

    for (char **name = names; *name != NULL; name++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(TnRecipe) recipe = tn_recipe_load(*name, &error);

        if (recipe != NULL)
            add_recipe(rows, text, recipe, machine);
        else
            tn_emit_warning(context->events, "%s", error->message);
    }
    tn_emit_result(context->events, rows, text->str);
}

static bool run_list(TnContext *context, GError **error)
{
    if (host_name != NULL) {
        g_autoptr(TnHost) host = tn_context_host(context, host_name, error);
        g_autoptr(TnSurvey) survey = host != NULL ? tn_survey_take(host, error) : NULL;

        if (survey == NULL)
            return false;
        (available ? list_available : list_on_host)(context, survey);
    } else if (available) {
        g_autoptr(GPtrArray) installed = tn_store_list(NULL);

        list_available(context, &(TnSurvey){(char *)tn_architecture(), .installed = installed});
    } else {
        list_present(context);
    }
    return tn_check_interrupt(error);
}

const TnCommand tn_command_list = {
    .name = "list",
    .usage = "",
    .summary = N_("List installed toolchains and the machine's own compilers"),
    .description = N_("A star marks those in force here, by the project's pins or by `tunan use`."),
    .options = options,
    .run = run_list,
};
