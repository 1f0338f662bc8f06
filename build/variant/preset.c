#include "build/variant/preset.h"

#include <string.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/process.h"

enum {
    MAXIMUM_INHERITANCE = 16,
};

typedef struct {
    const char *name;
    const char *compile, *link;
} BuiltInPreset;

static const BuiltInPreset built_in[] = {
    {"debug", "-O0 -g", ""},
    {"release", "-O2 -DNDEBUG", ""},
    {"profile", "-O2 -g -fno-omit-frame-pointer -DNDEBUG", ""},
    {"asan", "-O1 -g -fno-omit-frame-pointer -fsanitize=address", "-fsanitize=address"},
    {"ubsan", "-O1 -g -fno-omit-frame-pointer -fsanitize=undefined", "-fsanitize=undefined"},
    {"tsan", "-O1 -g -fno-omit-frame-pointer -fsanitize=thread", "-fsanitize=thread"},
};

static bool add_built_in(TnVariant *preset, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++) {
        g_auto(GStrv) compile = g_strsplit(built_in[i].compile, " ", -1);
        g_auto(GStrv) link = g_strsplit(built_in[i].link, " ", -1);

        if (strcmp(built_in[i].name, name) == 0) {
            tn_variant_addv(preset, TN_FOR_ALL, TN_FLAGS_COMPILE, TN_STRV(compile));
            tn_variant_addv(preset, TN_FOR_ALL, TN_FLAGS_LINK, TN_STRV(link));
            return true;
        }
    }
    return false;
}

static void add_flag(TnVariant *preset, const char *prefix, const char *value, bool links_too)
{
    g_autofree char *flag = value != NULL ? g_strconcat(prefix, value, NULL) : NULL;

    tn_variant_add(preset, TN_FOR_ALL, TN_FLAGS_COMPILE, flag, NULL);
    if (links_too)
        tn_variant_add(preset, TN_FOR_ALL, TN_FLAGS_LINK, flag, NULL);
}

static void add_flags(TnVariant *preset, const TnTree *tree, const char *section, const char *key,
                      const char *prefix, bool links_too)
{
    g_auto(GStrv) values = tn_project_words(tree->project, section, key);

    for (char **value = values; *value != NULL; value++)
        add_flag(preset, prefix, *value, links_too);
}

static void add_switch(TnVariant *preset, const TnTree *tree, const char *section, const char *key,
                       const char *on, const char *off, bool links_too)
{
    if (tn_project_text(tree->project, section, key) != NULL)
        add_flag(preset, "", tn_project_boolean(tree->project, section, key, false) ? on : off,
                 links_too);
}

/* On x86, -mcpu only tunes; on Arm and POWER it also chooses the instructions. */
static const char *cpu_option(const TnTree *tree)
{
    const char *architecture = tree->target ?: tree->machine;

    return g_str_has_prefix(architecture, "x86") || g_pattern_match_simple("i?86*", architecture)
        ? "-march="
        : "-mcpu=";
}

static void add_section(TnVariant *preset, const TnTree *tree, const char *section)
{
    g_auto(GStrv) link_flags = tn_project_words(tree->project, section, "link-flags");

    add_flag(preset, "-O", tn_project_text(tree->project, section, "optimize"), false);
    add_switch(preset, tree, section, "debug", "-g", "-g0", false);
    add_flag(preset, cpu_option(tree), tn_project_text(tree->project, section, "cpu"), true);
    add_switch(preset, tree, section, "lto", "-flto", "-fno-lto", true);
    add_flags(preset, tree, section, "sanitize", "-fsanitize=", true);
    add_flags(preset, tree, section, "defines", "-D", false);
    add_flags(preset, tree, section, "flags", "", false);
    tn_variant_addv(preset, TN_FOR_ALL, TN_FLAGS_LINK, TN_STRV(link_flags));
}

/* `section` and `key` say where tunan.ini names it; NULL for the command line. */
static bool refuse_name(const TnTree *tree, const char *name, const char *section, const char *key,
                        GError **error)
{
    g_auto(GStrv) own = tn_project_names(tree->project, "preset");
    g_autoptr(TnWords) names = tn_words_new(NULL);
    g_autofree char *listed = NULL;
    const char *nearest;

    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
        tn_words_add(names, built_in[i].name, NULL);
    tn_words_extend(names, TN_STRV(own));
    if (section != NULL)
        tn_project_fail(tree->project, section, key, error, "there is no preset \"%s\"", name);
    else
        tn_fail_as(error, TN_ERROR_USAGE, "there is no preset \"%s\"", name);
    nearest = tn_nearest_spelling(name, tn_words_argv(names));
    listed = g_strjoinv(", ", (char **)tn_words_argv(names));
    return nearest != NULL ? tn_error_hint(error, "Did you mean \"%s\"?", nearest)
                           : tn_error_hint(error, "The presets are: %s.", listed);
}

/* A section with a built-in preset's name adds to it. */
static bool add_preset(TnVariant *preset, const TnTree *tree, const char *name, const char *heir,
                       int depth, GError **error)
{
    g_auto(GStrv) own = tn_project_names(tree->project, "preset");
    g_autofree char *section = g_strconcat("preset ", name, NULL);
    const char *parent = tn_project_text(tree->project, section, "inherits");

    if (depth > MAXIMUM_INHERITANCE)
        return tn_project_fail(tree->project, section, "inherits", error,
                               "the preset \"%s\" inherits from itself", name);
    if (parent != NULL && !add_preset(preset, tree, parent, section, depth + 1, error))
        return false;
    if (!add_built_in(preset, name) && !g_strv_contains(TN_STRV(own), name))
        return refuse_name(tree, name, heir, depth > 0 ? "inherits" : "preset", error);
    add_section(preset, tree, section);
    return true;
}

/* The project's own libraries are not built yet, so no check can link with them. */
static TnWords *flags_to_check(const TnVariant *preset)
{
    TnWords *flags = tn_words_new(NULL);

    for (int kind = TN_FLAGS_COMPILE; kind <= TN_FLAGS_LINK; kind++) {
        const GPtrArray *list = preset->gcc.flags[kind];

        for (guint i = 0; i < list->len; i++) {
            const char *flag = list->pdata[i];

            if (strcmp(flag, "-include") == 0)
                i++;
            else if (!g_str_has_prefix(flag, "-l") && !g_str_has_prefix(flag, "-std="))
                tn_words_add(flags, flag, NULL);
        }
    }
    return flags;
}

static bool check_flags(const TnTree *tree, GError **error)
{
    const TnCompiler *compiler = tn_tree_usual_compiler(tree);
    g_autoptr(TnWords) flags = flags_to_check(tree->preset);
    g_autofree char *line = tn_shell_join(tn_words_argv(flags));
    g_autofree char *path = tn_tree_own_path(tree, "checked-flags");
    g_autofree char *checked = NULL, *subject = NULL, *check = NULL, *messages = NULL;

    if (compiler == NULL)
        return true;
    subject = g_strjoin("\n", tree->host != NULL ? tree->host->name : "", compiler->version,
                        compiler->path, tn_stamp(compiler->path).text, line, NULL);
    check = g_compute_checksum_for_string(G_CHECKSUM_SHA256, subject, -1);
    if (g_file_get_contents(path, &checked, NULL, NULL) && strcmp(checked, check) == 0)
        return true;
    if (tn_compiler_links(compiler, tn_words_argv(flags), &messages))
        return tn_write_file(path, check, strlen(check), error);

    g_autofree char *last = tn_last_lines(messages ?: "", 6);
    return tn_fail(error,
                   "%s %s does not take the flags of the preset \"%s\": %s\n%s\n"
                   "Change the preset in tunan.ini, or choose a compiler with --toolchain.",
                   compiler->path, compiler->version, tree->preset->name, line, last);
}

bool tn_preset_load(TnTree *tree, const char *name, GError **error)
{
    g_auto(GStrv) own = tn_project_names(tree->project, "preset");
    bool is_none = g_strcmp0(name, "none") == 0 && !g_strv_contains(TN_STRV(own), name);
    const char *chosen = is_none ? NULL : name ?: tn_project_text(tree->project, "build", "preset");

    tree->preset = tn_variant_new(chosen);
    return chosen == NULL
        || (add_preset(tree->preset, tree, chosen, name == NULL ? "build" : NULL, 0, error)
            && check_flags(tree, error));
}

TnVariant *tn_preset_under(const TnVariant *variant, const char *folder, GError **error)
{
    g_autoptr(TnProject) project = tn_project_load(folder, error);
    const char *name = project != NULL ? tn_project_text(project, "build", "preset") : NULL;
    g_autoptr(TnVariant) whole = tn_variant_new(variant->name);
    struct utsname machine;

    uname(&machine);
    if (project == NULL
        || (name != NULL
            && !add_preset(whole, &(TnTree){project, .machine = machine.machine}, name, "build", 0,
                           error)))
        return NULL;
    tn_variant_merge(whole, variant);
    return g_steal_pointer(&whole);
}
