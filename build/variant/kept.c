/* The kept variant's file:
 *
 *   [variant]       format = 2, name, toolchain, toolchain-id, host, build-command, post-link,
 *                   keep-symbols, inputs, environment, allow
 *   [gcc], [clang]  default, compile, intermediate, link, fallback.N
 *   [unit N]        source, family, held, default, compile, intermediate
 *
 * Format 1 is the same without toolchain-id, environment, allow, intermediate and units.
 *
 * No path of one machine is written. A toolchain that was given by its path is written as its
 * file's name, with a digest of the path as toolchain-id; tunan's home has the path under that.
 *
 * No secret is written: build-command refers to a variable in its place (base/secret/reference.h).
 *
 * Lists are words in a shell's quoting. `inputs` names files beside this one, of which a JVM's
 * archives may be missing. @PROJECT@ stands for the project's folder. The other values have C's
 * backslash escapes. */

#include "build/variant/variant.h"

#include <glib/gstdio.h>
#include <string.h>

#include "base/file.h"
#include "base/home.h"
#include "base/ini.h"
#include "base/process.h"
#include "base/secret/reference.h"

#define FORMAT 2
#define PLACEHOLDER "@PROJECT@"

static const char *const kind_keys[TN_FLAGS_KINDS] = {"default", "compile", "intermediate", "link"};

static void write_text(GString *file, const char *key, const char *text, const char *folder)
{
    g_autofree char *relative = text != NULL ? tn_replace_path(text, folder, PLACEHOLDER) : NULL;
    g_autofree char *escaped = text != NULL ? g_strescape(relative, "\"") : NULL;

    if (escaped != NULL)
        g_string_append_printf(file, "%s = %s\n", key, escaped);
}

static void write_words(GString *file, const char *key, char *const *words, guint count,
                        const char *folder)
{
    g_auto(GStrv) relative = g_new0(char *, count + 1);
    g_autofree char *line = NULL;

    if (count == 0)
        return;
    for (guint i = 0; i < count; i++)
        relative[i] = tn_replace_path(words[i], folder, PLACEHOLDER);
    line = tn_shell_join((const char *const *)relative);
    g_string_append_printf(file, "%s = %s\n", key, line);
}

static void write_flags(GString *file, const TnFamilyFlags *family, const char *folder)
{
    for (int kind = 0; kind < TN_FLAGS_KINDS; kind++)
        write_words(file, kind_keys[kind], (char **)family->flags[kind]->pdata,
                    family->flags[kind]->len, folder);
    for (guint i = 0; i < family->fallbacks->len; i++) {
        g_autofree char *key = g_strdup_printf("fallback.%u", i + 1);
        char **flags = family->fallbacks->pdata[i];

        write_words(file, key, flags, g_strv_length(flags), folder);
    }
}

/* NULL where the toolchain is no path of this machine alone. */
static char *toolchain_id(const char *toolchain, const char *folder)
{
    if (toolchain == NULL || !g_path_is_absolute(toolchain)
        || tn_path_within(folder, toolchain) != toolchain)
        return NULL;

    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, toolchain, -1);
    return g_strndup(digest, 16);
}

static char *toolchain_note(const char *id)
{
    g_autofree char *name = g_strconcat("compiler-paths/", id, NULL);

    return tn_home_path(TN_HOME_DATA, name);
}

static bool note_toolchain(const char *toolchain, const char *project, GError **error)
{
    g_autofree char *id = toolchain_id(toolchain, project);
    g_autofree char *path = id != NULL ? toolchain_note(id) : NULL;
    g_autofree char *parent = id != NULL ? g_path_get_dirname(path) : NULL;

    return id == NULL
        || (tn_make_folders(parent, error)
            && tn_write_file(path, toolchain, strlen(toolchain), error));
}

static char *format_variant(const TnVariant *variant, GPtrArray *names, const char *folder)
{
    GString *file = g_string_new(
        "# What `tunan build` adds to this project's commands. Commit it with the files beside "
        "it;\n"
        "# `tunan fdo --reset` removes them.\n[variant]\nformat = " G_STRINGIFY(FORMAT) "\n");
    g_autofree char *id = toolchain_id(variant->toolchain, folder);
    g_autofree char *command =
        variant->build_command != NULL ? tn_references_put(variant->build_command) : NULL;

    write_text(file, "name", variant->name, folder);
    write_text(file, "toolchain",
               id != NULL ? strrchr(variant->toolchain, '/') + 1 : variant->toolchain, folder);
    write_text(file, "toolchain-id", id, folder);
    write_text(file, "host", variant->host, folder);
    write_text(file, "build-command", command, folder);
    write_text(file, "post-link", variant->post_link, PLACEHOLDER);
    write_text(file, "keep-symbols", variant->keep_symbols ? "yes" : NULL, folder);
    write_words(file, "inputs", (char **)names->pdata, names->len, folder);
    write_words(file, "environment", (char **)variant->environment->pdata,
                variant->environment->len, folder);
    write_text(file, "allow", variant->allowed, folder);
    write_flags(g_string_append(file, "\n[gcc]\n"), &variant->gcc, folder);
    write_flags(g_string_append(file, "\n[clang]\n"), &variant->clang, folder);
    for (guint i = 0; i < variant->units->len; i++) {
        const TnUnitFlags *unit = variant->units->pdata[i];
        g_autofree char *way = tn_relative_path(folder, unit->source);

        g_string_append_printf(file, "\n[unit %u]\n", i + 1);
        write_text(file, "source", way, folder);
        write_text(file, "family", unit->family == TN_FOR_GCC ? "gcc" : "clang", folder);
        write_text(file, "held", unit->is_held ? "yes" : NULL, folder);
        write_flags(file, &unit->flags, folder);
    }
    return g_string_free(file, FALSE);
}

static GPtrArray *name_inputs(const TnVariant *variant)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < variant->inputs->len; i++) {
        g_autofree char *name = g_path_get_basename(variant->inputs->pdata[i]);
        bool taken = g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL)
            || strcmp(name, "variant.ini") == 0;

        g_ptr_array_add(names, taken ? g_strdup_printf("%u-%s", i, name) : g_strdup(name));
    }
    return names;
}

/* The inputs may be the old kept variant's own, so they are copied aside before that goes. */
static bool stage_inputs(const TnVariant *variant, GPtrArray *names, char *staging, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(staging);

    if (!tn_make_folders(parent, error))
        return false;
    if (g_mkdtemp(staging) == NULL)
        return tn_fail_errno(error, "cannot make %s", staging);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *copy = g_build_filename(staging, names->pdata[i], NULL);

        if (!tn_clone_tree(variant->inputs->pdata[i], copy, error))
            return false;
    }
    return true;
}

static bool place_input(const char *staging, const char *folder, const char *name, GError **error)
{
    g_autofree char *from = g_build_filename(staging, name, NULL);
    g_autofree char *to = g_build_filename(folder, TN_KEPT_FOLDER, name, NULL);

    return tn_remove_tree(to, error)
        && (g_rename(from, to) == 0 || tn_fail_errno(error, "cannot make %s", to));
}

static void move_input(TnVariant **variant, const char *from, const char *to)
{
    g_autoptr(TnVariant) old = *variant;

    *variant = tn_variant_move_input(old, from, to);
}

TnVariant *tn_variant_as_kept(const TnVariant *variant, const char *project)
{
    TnVariant *moved = tn_variant_copy(variant, variant->name);
    g_autoptr(GPtrArray) names = name_inputs(variant);

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *to = g_build_filename(project, TN_KEPT_FOLDER, names->pdata[i], NULL);

        move_input(&moved, variant->inputs->pdata[i], to);
    }
    return moved;
}

char *tn_variant_text(const TnVariant *variant, const char *project)
{
    g_autoptr(TnVariant) relative = tn_variant_as_kept(variant, PLACEHOLDER);
    g_autoptr(GPtrArray) names = name_inputs(variant);

    return format_variant(relative, names, project);
}

bool tn_variant_save_kept(const TnVariant *variant, const char *project, const char *folder,
                          GError **error)
{
    g_autofree char *staging = g_build_filename(folder, TN_KEPT_FOLDER, ".XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, TN_KEPT_FILE, NULL);
    g_autofree char *text = tn_variant_text(variant, project);
    g_autoptr(GPtrArray) names = name_inputs(variant);

    if (!note_toolchain(variant->toolchain, project, error)
        || !stage_inputs(variant, names, staging, error) || !tn_variant_remove_kept(folder, error))
        return false;
    for (guint i = 0; i < names->len; i++)
        if (!place_input(staging, folder, names->pdata[i], error))
            return false;
    return tn_remove_tree(staging, error) && tn_write_file(path, text, strlen(text), error);
}

static char *read_text(const TnIni *ini, const char *section, const char *key)
{
    const char *text = tn_ini_get(ini, section, key);

    return text != NULL && *text != '\0' ? g_strcompress(text) : NULL;
}

static char *read_setting(const TnIni *ini, const char *key, const char *folder)
{
    g_autofree char *text = read_text(ini, "variant", key);

    return text != NULL ? tn_replace_path(text, PLACEHOLDER, folder) : NULL;
}

/* In another home, the name is looked for on PATH. */
static char *read_toolchain(const TnIni *ini, const char *folder)
{
    const char *id = tn_ini_get(ini, "variant", "toolchain-id");
    g_autofree char *note = id != NULL && strchr(id, '/') == NULL ? toolchain_note(id) : NULL;

    return (note != NULL ? tn_read_file(note, PATH_MAX, NULL, NULL) : NULL)
        ?: read_setting(ini, "toolchain", folder);
}

static char **read_flags(const TnIni *ini, const char *section, const char *key, const char *folder,
                         GError **error)
{
    char **flags = tn_ini_get_words(ini, section, key, error);

    for (char **flag = flags; flag != NULL && *flag != NULL; flag++) {
        g_autofree char *relative = *flag;

        *flag = tn_replace_path(relative, PLACEHOLDER, folder);
    }
    return flags;
}

static bool read_family(const TnIni *ini, const char *section, TnFamilyFlags *family,
                        const char *folder, GError **error)
{
    static const char *const known[] = {"default", "compile", "intermediate", "link", "fallback.*",
                                        "source",  "family",  "held",         NULL};

    if (!tn_ini_check_keys(ini, section, known, error))
        return false;
    for (const char *const *key = tn_ini_keys(ini, section); *key != NULL; key++) {
        if (g_str_equal(*key, "source"))
            continue;

        g_auto(GStrv) flags = read_flags(ini, section, *key, folder, error);
        if (flags == NULL)
            return false;
        if (g_str_has_prefix(*key, "fallback"))
            g_ptr_array_add(family->fallbacks, g_strdupv(flags));
        for (int kind = 0; kind < TN_FLAGS_KINDS; kind++)
            for (char **flag = flags; *flag != NULL && strcmp(*key, kind_keys[kind]) == 0; flag++)
                g_ptr_array_add(family->flags[kind], g_strdup(*flag));
    }
    return true;
}

/* Before the families, whose flags a new unit would start with. */
static bool read_units(const TnIni *ini, TnVariant *variant, const char *folder, GError **error)
{
    for (const char *const *section = tn_ini_sections(ini); *section != NULL; section++) {
        if (!g_str_has_prefix(*section, "unit "))
            continue;

        g_autofree char *source = read_text(ini, *section, "source");
        if (source == NULL)
            return tn_ini_fail(ini, *section, NULL, error, "[%s] has no source", *section);

        g_autofree char *path = g_canonicalize_filename(source, folder);
        bool is_clang = g_strcmp0(tn_ini_get(ini, *section, "family"), "clang") == 0;
        TnUnitFlags *unit = tn_variant_unit(variant, is_clang ? TN_FOR_CLANG : TN_FOR_GCC, path);
        if (!tn_ini_get_bool(ini, *section, "held", &unit->is_held, error)
            || !read_family(ini, *section, &unit->flags, folder, error))
            return false;
    }
    return true;
}

/* Removing the kept variant removes these, so they must not lead out of its folder. */
static char **read_input_names(const TnIni *ini, GError **error)
{
    g_auto(GStrv) names = tn_ini_get_words(ini, "variant", "inputs", error);

    for (char **name = names; name != NULL && *name != NULL; name++) {
        if (strchr(*name, '/') != NULL || strspn(*name, ".") == strlen(*name)) {
            tn_ini_fail(ini, "variant", "inputs", error, "%s is not a file beside this one", *name);
            return NULL;
        }
    }
    return g_steal_pointer(&names);
}

static bool read_inputs(const TnIni *ini, TnVariant **variant, const char *folder, GError **error)
{
    g_auto(GStrv) names = read_input_names(ini, error);

    for (char **name = names; name != NULL && *name != NULL; name++) {
        g_autofree char *relative = g_build_filename(PLACEHOLDER, TN_KEPT_FOLDER, *name, NULL);
        g_autofree char *path = g_build_filename(folder, TN_KEPT_FOLDER, *name, NULL);
        bool is_missing = !g_file_test(path, G_FILE_TEST_EXISTS);

        if (is_missing && (g_str_has_suffix(path, ".jsa") || g_str_has_suffix(path, ".aot")))
            continue;
        if (is_missing)
            return tn_ini_fail(ini, "variant", "inputs", error, "%s is missing", path);
        move_input(variant, relative, path);
        tn_variant_add_input(*variant, path);
    }
    return names != NULL;
}

static bool read_environment(const TnIni *ini, TnVariant *variant, const char *folder,
                             GError **error)
{
    g_auto(GStrv) settings = read_flags(ini, "variant", "environment", folder, error);

    for (char **setting = settings; setting != NULL && *setting != NULL; setting++)
        g_ptr_array_add(variant->environment, g_strdup(*setting));
    return settings != NULL;
}

static bool read_variant(const TnIni *ini, TnVariant **variant, const char *folder, GError **error)
{
    static const char *const known[] = {"format",        "name",        "toolchain",    "host",
                                        "build-command", "post-link",   "keep-symbols", "inputs",
                                        "toolchain-id",  "environment", "allow",        NULL};
    int format = 0;

    if (!tn_ini_get_int(ini, "variant", "format", &format, error))
        return false;
    if (format < 1 || format > FORMAT)
        return tn_ini_fail(ini, "variant", "format", error,
                           "the format is %d, and this tunan reads up to format %d", format,
                           FORMAT);
    (*variant)->name = read_text(ini, "variant", "name") ?: g_strdup("kept");
    (*variant)->toolchain = read_toolchain(ini, folder);
    (*variant)->allowed = read_text(ini, "variant", "allow");
    (*variant)->host = read_text(ini, "variant", "host");
    (*variant)->build_command = read_setting(ini, "build-command", folder);
    (*variant)->post_link = read_text(ini, "variant", "post-link");
    return tn_ini_check_keys(ini, "variant", known, error)
        && tn_ini_get_bool(ini, "variant", "keep-symbols", &(*variant)->keep_symbols, error)
        && read_environment(ini, *variant, folder, error)
        && read_units(ini, *variant, folder, error)
        && read_family(ini, "gcc", &(*variant)->gcc, folder, error)
        && read_family(ini, "clang", &(*variant)->clang, folder, error)
        && read_inputs(ini, variant, folder, error);
}

bool tn_variant_load_kept(const char *folder, TnVariant **variant, GError **error)
{
    g_autofree char *path = g_build_filename(folder, TN_KEPT_FILE, NULL);
    g_autoptr(TnVariant) loaded = tn_variant_new(NULL);
    g_autoptr(TnIni) ini = NULL;

    *variant = NULL;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    ini = tn_ini_load(path, error);
    if (ini == NULL || !read_variant(ini, &loaded, folder, error))
        return tn_error_hint(error, "Run `tunan fdo` again, or go without by `tunan fdo --reset`.");
    loaded->is_kept = true;
    *variant = g_steal_pointer(&loaded);
    return true;
}

bool tn_variant_remove_kept(const char *folder, GError **error)
{
    g_autofree char *kept_folder = g_build_filename(folder, TN_KEPT_FOLDER, NULL);
    g_autofree char *path = g_build_filename(folder, TN_KEPT_FILE, NULL);

    /* A damaged file must be removable too; its inputs then stay. */
    g_autoptr(TnIni) ini = tn_ini_load(path, NULL);
    g_auto(GStrv) names = ini != NULL ? read_input_names(ini, NULL) : NULL;

    if (!tn_remove_tree(path, error))
        return false;
    for (char **name = names; name != NULL && *name != NULL; name++) {
        g_autofree char *input = g_build_filename(kept_folder, *name, NULL);

        if (!tn_remove_tree(input, error))
            return false;
    }
    g_rmdir(kept_folder);
    return true;
}

char *tn_read_recipe_script(const char *name, GError **error)
{
    g_autofree char *folder = tn_share_path("agent/recipe");
    g_autofree char *path = g_build_filename(folder, name, NULL);

    return tn_read_file(path, G_MAXUINT16, NULL, error);
}

void tn_variant_warn_of_secrets(const char *folder, TnEvents *events)
{
    g_autofree char *path = g_build_filename(folder, TN_KEPT_FILE, NULL);
    g_autoptr(TnIni) ini = tn_ini_load(path, NULL);
    g_autofree char *command = ini != NULL ? read_text(ini, "variant", "build-command") : NULL;
    g_autofree char *safe = command != NULL ? tn_references_put(command) : NULL;

    if (g_strcmp0(command, safe) != 0)
        tn_emit_warning(events,
                        "%s holds a secret, and may be in version control: rotate it\n"
                        "Then take the new one from the environment, by this line:\n"
                        "build-command = %s",
                        TN_KEPT_FILE, safe);
}
