#include "fdo/winner/launcher.h"

#include "base/file.h"
#include "build/variant/plan.h"
#include "build/variant/preset.h"
#include "fdo/family/family.h"

#define NAMES_FOLDER TN_KEPT_FOLDER "/bin"
#define TOP "\1" /* stands for the project's folder, until the text is quoted */

static const char stub[] = "#!/bin/sh\nexec \"${0%/*}/../launch\" \"${0##*/}\" \"$@\"\n";
static const char *const family_names[] = {"gcc", "clang"};

static const struct {
    const char *role, *alias, *usual[2];
} tools[] = {
    {"c", "cc", {"gcc", "clang"}},
    {"c++", "c++", {"g++", "clang++"}},
    {"fortran", NULL, {"gfortran", "flang"}},
    {"archiver", "ar", {"gcc-ar", "llvm-ar"}},
};

static const char *recorded_tool(const json_t *inventory, const char *role)
{
    const char *name =
        json_string_value(json_object_get(json_object_get(inventory, "compilers"), role));

    return name != NULL && g_regex_match_simple("^\\w[\\w.+-]*\\z", name, 0, 0) ? name : NULL;
}

const char *tn_launcher_tool(const TnVariant *variant, const json_t *inventory, const char *role)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        if (g_str_equal(role, tools[i].role))
            return recorded_tool(inventory, role)
                ?: tools[i].usual[!tn_family_has_flags(&variant->gcc)];
    return NULL;
}

/* For within double quotes. */
static void append_escaped(GString *script, const char *text)
{
    for (; *text != '\0'; text++)
        if (*text == TOP[0])
            g_string_append(script, "${top}");
        else
            g_string_append_printf(script, "%s%c", strchr("\"$`\\", *text) != NULL ? "\\" : "",
                                   *text);
}

static void append_setting(GString *script, const char *indent, const char *name, const char *value)
{
    g_string_append_printf(script, "%s%s=\"", indent, name);
    append_escaped(script, value);
    g_string_append(script, "\"\n");
}

/* The launcher's lists have a word on each line. */
static void append_list(GString *script, const char *name, const GPtrArray *items)
{
    g_autoptr(GString) lines = g_string_new(NULL);

    for (guint i = 0; i < items->len; i++)
        g_string_append_printf(lines, "%s%s", i > 0 ? "\n" : "", (const char *)items->pdata[i]);
    if (items->len > 0)
        append_setting(script, "        ", name, lines->str);
}

static void append_identity(GString *script, const char *name, int family, const char *identity)
{
    g_string_append_printf(script, "        %s=%s-%s\n", name, family_names[family], identity);
}

/* SOURCE is NULL for the rest of the family. */
static void append_compile(GString *script, int family, const char *source,
                           const TnFamilyFlags *flags, const TnCompilePlan *plan)
{
    g_autofree char *quoted = source != NULL ? g_shell_quote(source) : NULL;

    g_string_append_printf(script, "    if [ \"$1\" = %s ]%s%s; then\n", family_names[family],
                           source != NULL ? " && is_unit " : "", quoted ?: "");
    if (*plan->whole.identity != '\0')
        append_identity(script, "identity", family, plan->ordinary.identity);
    append_list(script, "before", flags->flags[TN_FLAGS_DEFAULT]);
    append_list(script, "after", flags->flags[TN_FLAGS_COMPILE]);
    append_list(script, "intermediate", flags->flags[TN_FLAGS_INTERMEDIATE]);
    g_string_append(script, "        return\n    fi\n");
}

static void append_link(GString *script, int family, const TnFamilyFlags *flags,
                        const TnStepPlan *plan)
{
    g_autoptr(GPtrArray) fallbacks = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < flags->fallbacks->len; i++)
        g_ptr_array_add(fallbacks, g_strjoinv(" ", flags->fallbacks->pdata[i]));
    g_string_append_printf(script, "    if [ \"$1\" = %s ]; then\n", family_names[family]);
    if (*plan->identity != '\0')
        append_identity(script, "link_identity", family, plan->identity);
    append_list(script, "link", flags->flags[TN_FLAGS_LINK]);
    append_list(script, "fallbacks", fallbacks);
    g_string_append(script, "        return\n    fi\n");
}

static void append_flags(GString *script, const TnVariant *anywhere, const TnPlan *plan,
                         const char *project)
{
    const TnFamilyFlags *families[] = {&anywhere->gcc, &anywhere->clang};

    g_string_append(script, "compile_flags() {\n    :\n");
    for (guint i = 0; i < anywhere->units->len; i++) {
        const TnUnitFlags *unit = anywhere->units->pdata[i];
        const TnUnitPlan *planned = &g_array_index(plan->units, TnUnitPlan, i);
        g_autofree char *way = tn_relative_path(project, planned->source);

        append_compile(script, unit->family == TN_FOR_CLANG, way, &unit->flags, &planned->compile);
    }
    for (int family = 0; family < 2; family++)
        if (tn_family_has_flags(families[family]))
            append_compile(script, family, NULL, families[family], &plan->compile[family]);
    g_string_append(script, "}\nlink_flags() {\n    :\n");
    for (int family = 0; family < 2; family++)
        if (tn_family_has_flags(families[family]))
            append_link(script, family, families[family], &plan->link[family]);
    g_string_append(script, "}\n");
}

/* Its paths are in single quotes. */
static void append_post_link(GString *script, const char *line)
{
    g_auto(GStrv) pieces = g_strsplit(line, TOP, -1);
    g_autofree char *joined = g_strjoinv("'\"$top\"'", pieces);

    g_string_append_printf(script, "post_link() {\n    %s\n}\n", joined);
}

/* Other compilers take the place of the build's only if the winner was made that way. */
static void append_names(GString *script, const TnVariant *variant, const json_t *inventory)
{
    static const char *const variables[] = {"c_compiler", "cxx_compiler", "fortran_compiler"};
    g_autofree char *families =
        g_strconcat(tn_family_has_flags(&variant->gcc) ? "gcc " : "",
                    tn_family_has_flags(&variant->clang) ? "clang" : "", NULL);
    const char *made_with =
        recorded_tool(inventory, "c++") ?: tn_launcher_tool(variant, inventory, "c");

    append_setting(script, "", "winner", variant->name);
    append_setting(script, "", "families", g_strstrip(families));
    append_setting(script, "", "made_with", made_with);
    append_setting(script, "", "archiver",
                   tn_variant_has_lto(variant) ? tn_launcher_tool(variant, inventory, "archiver")
                                               : "");
    append_setting(script, "", "has_post_link", variant->post_link != NULL ? "yes" : "");
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        append_setting(script, "", variables[i],
                       variant->toolchain != NULL ? recorded_tool(inventory, tools[i].role) ?: ""
                                                  : "");
}

static char *write_launch(const TnVariant *variant, const char *project, const json_t *inventory,
                          GError **error)
{
    g_autoptr(TnVariant) whole = tn_preset_under(variant, project, error);
    g_autofree char *body = whole != NULL ? tn_read_recipe_script("launch", error) : NULL;
    g_autoptr(TnPlan) plan = body != NULL ? tn_plan_new(whole, project, NULL, error) : NULL;

    if (plan == NULL)
        return NULL;

    g_autoptr(TnVariant) kept = tn_variant_as_kept(whole, TOP);
    g_autoptr(TnVariant) anywhere = tn_variant_move_input(kept, project, TOP);
    const char *start = strstr(body, "# @RECIPE@\n"),
               *rest = strstr(body, "# @END@\n") + strlen("# @END@\n");
    GString *script = g_string_new_len(body, start - body);
    append_names(script, variant, inventory);
    append_flags(script, anywhere, plan, project);
    if (kept->post_link != NULL)
        append_post_link(script, kept->post_link);
    return g_string_free(g_string_append(script, rest), false);
}

/* As tn_variant_settings() has it, from the last to the first. */
static char *write_run(const TnVariant *variant, const char *project)
{
    GString *script = g_string_new(
        "#!/bin/sh\n# Runs a command with the settings that this project's winner needs.\n"
        "top=$(CDPATH='' cd -- \"$(dirname -- \"$0\")/..\" && pwd -P)\n");

    for (guint i = variant->environment->len; i-- > 0;) {
        g_autofree char *setting = tn_replace_path(variant->environment->pdata[i], project, TOP);
        g_auto(GStrv) parts = g_strsplit(setting, "=", 2);

        if (!g_regex_match_simple("^[A-Za-z_]\\w*=", setting, G_REGEX_RAW, 0))
            continue;

        const char *separator = tn_variable_separator(parts[0]);
        const char *quote = g_strcmp0(separator, " ") == 0 ? "\\\"" : "";
        if (separator == NULL)
            g_string_append_printf(script, "[ -n \"${%s+set}\" ] || ", parts[0]);
        g_string_append_printf(script, "export %s=\"%s", parts[0], quote);
        append_escaped(script, parts[1]);
        if (separator != NULL)
            g_string_append_printf(script, "%1$s${%2$s:+%3$s$%2$s}", quote, parts[0], separator);
        g_string_append(script, "\"\n");
    }
    return g_string_free(g_string_append(script, "exec \"$@\"\n"), false);
}

static void add_name(TnWords *scripts, const char *name)
{
    g_autofree char *path = g_build_filename(NAMES_FOLDER, name, NULL);

    if (name != NULL && !g_strv_contains(tn_words_argv(scripts), path))
        tn_words_add(scripts, path, stub, NULL);
}

/* A name for a compiler that the machine lacks would mislead a configure script. */
static void add_names(TnWords *scripts, const TnVariant *variant, const json_t *inventory)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
        bool is_archiver = g_str_equal(tools[i].role, "archiver");

        if (inventory != NULL && recorded_tool(inventory, tools[i].role) == NULL && !is_archiver)
            continue;
        add_name(scripts, tools[i].alias);
        if (is_archiver || (inventory == NULL && tools[i].alias == NULL))
            continue;
        add_name(scripts, tn_launcher_tool(variant, inventory, tools[i].role));
        if (variant->toolchain != NULL || tn_family_has_flags(&variant->gcc))
            add_name(scripts, tools[i].usual[0]);
    }
}

TnWords *tn_launcher_scripts(const TnVariant *variant, const char *project, const json_t *inventory,
                             GError **error)
{
    g_autoptr(TnWords) scripts = tn_words_new(NULL);

    if (variant->environment->len > 0) {
        g_autofree char *run = write_run(variant, project);

        tn_words_add(scripts, TN_KEPT_FOLDER "/run", run, NULL);
    }
    if (!tn_variant_has_flags(variant))
        return g_steal_pointer(&scripts);

    g_autofree char *launch = write_launch(variant, project, inventory, error);
    g_autofree char *fit = launch != NULL ? tn_read_recipe_script("fit", error) : NULL;
    if (fit == NULL)
        return NULL;
    tn_words_add(scripts, TN_LAUNCHER_FILE, launch, TN_KEPT_FOLDER "/fit", fit, NULL);
    add_names(scripts, variant, inventory);
    return g_steal_pointer(&scripts);
}

TnWords *tn_launcher_list(const char *folder)
{
    g_autofree char *names_folder = g_build_filename(folder, NAMES_FOLDER, NULL);
    g_autoptr(GPtrArray) names = tn_list_folder(names_folder, NULL);
    TnWords *paths =
        tn_words_new(TN_LAUNCHER_FILE, TN_KEPT_FOLDER "/fit", TN_KEPT_FOLDER "/run", NULL);

    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *path = g_build_filename(names_folder, names->pdata[i], NULL);
        g_autofree char *text = tn_read_file(path, sizeof stub, NULL, NULL);

        if (g_strcmp0(text, stub) == 0)
            tn_words_printf(paths, NAMES_FOLDER "/%s", (const char *)names->pdata[i]);
    }
    if (names != NULL)
        tn_words_add(paths, NAMES_FOLDER, NULL);
    return paths;
}
