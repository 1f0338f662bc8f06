#include "base/project.h"

#include "base/project_keys.h"
#include "base/secret/secrets.h"

#include <stdlib.h>
#include <string.h>

struct TnProject {
    char *folder;
    TnIni *ini;
};

static bool check_choice(const TnIni *ini, const char *section, const TnOption *key, GError **error)
{
    g_auto(GStrv) choices = g_strsplit(key->choices, " ", -1);
    g_autofree char *listed = g_strjoinv(", ", choices);
    const char *value = tn_ini_get(ini, section, key->name), *nearest;

    if (*value == '\0' || g_strv_contains((const char *const *)choices, value))
        return true;
    tn_ini_fail(ini, section, key->name, error, "%s is \"%s\", but must be one of: %s", key->name,
                value, listed);
    nearest = tn_nearest_spelling(value, (const char *const *)choices);
    return nearest != NULL && tn_error_hint(error, "Did you mean \"%s\"?", nearest);
}

/* `name` is the key's own, or that of one of its repeats. */
static bool check_value(const TnIni *ini, const char *section, const TnOption *key,
                        const char *name, GError **error)
{
    g_auto(GStrv) words = NULL;
    double number;
    bool truth;
    int count = 1;

    if (*tn_ini_get(ini, section, name) == '\0')
        return true;
    switch (key->type) {
    case TN_VALUE_WORDS:
        words = tn_ini_get_words(ini, section, name, error);
        return words != NULL;
    case TN_VALUE_BOOLEAN:
        return tn_ini_get_bool(ini, section, name, &truth, error);
    case TN_VALUE_COUNT:
    case TN_VALUE_LIMIT:
        return tn_ini_get_int(ini, section, name, &count, error)
            && (count > 0 || tn_ini_fail(ini, section, name, error, "%s must be 1 or more", name));
    case TN_VALUE_NUMBER:
        return tn_ini_get_double(ini, section, name, &number, error);
    case TN_VALUE_DURATION:
        return tn_ini_get_duration(ini, section, name, &number, error);
    default:
        return key->choices == NULL || check_choice(ini, section, key, error);
    }
}

static bool is_key_or_repeat(const char *name, const char *key)
{
    return g_str_has_prefix(name, key) && (name[strlen(key)] == '\0' || name[strlen(key)] == '.');
}

static const TnOption *find_key(const GPtrArray *keys, const char *name)
{
    for (guint i = 0; i < keys->len; i++)
        if (is_key_or_repeat(name, ((const TnOption *)keys->pdata[i])->name))
            return keys->pdata[i];
    g_assert_not_reached();
}

static bool check_keys(const TnIni *ini, const char *section, const TnSectionKind *kind,
                       GError **error)
{
    g_autoptr(GPtrArray) keys = tn_section_keys(kind);
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < keys->len; i++) {
        const TnOption *key = keys->pdata[i];
        bool repeats = key->type == TN_VALUE_REPEATED || key->type == TN_VALUE_WORDS;

        g_ptr_array_add(known, g_strconcat(key->name, repeats ? ".*" : "", NULL));
    }
    g_ptr_array_add(known, NULL);
    if (!tn_ini_check_keys(ini, section, (const char *const *)known->pdata, error))
        return false;
    for (const char *const *name = tn_ini_keys(ini, section); *name != NULL; name++)
        if (!check_value(ini, section, find_key(keys, *name), *name, error))
            return false;
    return true;
}

static bool refuse_section(const TnIni *ini, const char *section, GError **error)
{
    g_autofree char *kind = g_strndup(section, strcspn(section, " "));
    g_autoptr(GPtrArray) kinds = g_ptr_array_new();
    const char *nearest;

    for (const TnSectionKind *known = tn_section_kinds; known->kind != NULL; known++)
        g_ptr_array_add(kinds, (char *)known->kind);
    g_ptr_array_add(kinds, NULL);
    nearest = tn_nearest_spelling(kind, (const char *const *)kinds->pdata);
    tn_ini_fail(ini, section, NULL, error, "unknown section [%s]", section);
    if (nearest != NULL)
        return tn_error_hint(error, "Did you mean [%s%s]?", nearest, section + strlen(kind));

    g_autofree char *listed = g_strjoinv(", ", (char **)kinds->pdata);
    return tn_error_hint(error, "The sections are: %s.", listed);
}

static const TnSectionKind *find_kind(const char *section)
{
    g_autofree char *kind = g_strndup(section, strcspn(section, " "));

    for (const TnSectionKind *known = tn_section_kinds; known->kind != NULL; known++)
        if (g_str_equal(known->kind, kind))
            return known;
    return NULL;
}

static bool check_section(const TnIni *ini, const char *section, GError **error)
{
    const TnSectionKind *known = find_kind(section);

    if (known == NULL)
        return refuse_section(ini, section, error);
    if (known->named != (strchr(section, ' ') != NULL))
        return tn_ini_fail(ini, section, NULL, error, "[%s] must be written [%s%s]", section,
                           known->kind, known->named ? " NAME" : "");
    return check_keys(ini, section, known, error);
}

bool tn_project_check(const TnIni *ini, GError **error)
{
    for (const char *const *section = tn_ini_sections(ini); *section != NULL; section++)
        if (!check_section(ini, *section, error))
            return false;
    return true;
}

static void learn_secrets(const TnIni *ini)
{
    for (const char *const *section = tn_ini_sections(ini); *section != NULL; section++)
        for (const char *const *key = tn_ini_keys(ini, *section); *key != NULL; key++)
            tn_secrets_learn_line(tn_secrets(), tn_ini_get(ini, *section, *key));
}

TnProject *tn_project_load(const char *folder, GError **error)
{
    g_autoptr(TnProject) project = g_new0(TnProject, 1);
    g_autofree char *named = g_build_filename(folder != NULL ? folder : ".", ".", NULL);

    project->folder = realpath(named, NULL);
    if (project->folder == NULL) {
        tn_fail_errno(error, "cannot open the project folder %s", folder != NULL ? folder : ".");
        return NULL;
    }

    g_autofree char *path = g_build_filename(project->folder, TN_PROJECT_FILE, NULL);
    project->ini = g_file_test(path, G_FILE_TEST_EXISTS) ? tn_ini_load(path, error)
                                                         : tn_ini_parse(path, "", 0, error);
    if (project->ini == NULL)
        return NULL;
    learn_secrets(project->ini);
    return tn_project_check(project->ini, error) ? g_steal_pointer(&project) : NULL;
}

void tn_project_free(TnProject *project)
{
    g_clear_pointer(&project->ini, tn_ini_free);
    g_free(project->folder);
    g_free(project);
}

static char *describe_comment(const char *name, const char *value, const char *pattern)
{
    if (!g_regex_match_simple(pattern, value, 0, 0))
        return NULL;
    return g_strdup_printf(_("%s takes what looks like a comment as part of its value\n"
                             "Put the comment on a line of its own."),
                           name);
}

/* A warning, or NULL. `name` is the key's own, or that of one of its repeats. */
static char *describe_slip(const TnOption *key, const char *name, const char *value)
{
    if (key->type == TN_VALUE_WORDS)
        return describe_comment(name, value, "^[^'\"#]*\\s;\\s");
    if (key->text == TN_TEXT_FREE)
        return NULL;
    if (key->text == TN_TEXT_SHELL)
        return g_regex_match_simple("^(\"[^\"]* [^\"]*\"|'[^']* [^']*')$", value, 0, 0)
            ? g_strdup_printf(
                _("%s is all in quotes, so the shell takes it for one program's name\n"
                  "Remove them, unless that is meant."),
                name)
            : tn_ini_describe_lookalike(name, value);
    if (g_regex_match_simple("^[\"'“‘].*[\"'”’]$", value, 0, 0))
        return g_strdup_printf(
            _("%s takes its quotes as part of its value\nRemove them: spaces need none."), name);
    return describe_comment(name, value, "\\s[#;](\\s|\\pL)");
}

static void warn_of_section(const TnIni *ini, const char *section, TnEvents *events)
{
    g_autoptr(GPtrArray) keys = tn_section_keys(find_kind(section));

    if (strchr(section, '"') != NULL)
        tn_emit_warning(events, "%s:%u: [%s] takes its quotes as part of its name\nRemove them.",
                        tn_ini_path(ini), tn_ini_line(ini, section, NULL), section);
    for (const char *const *name = tn_ini_keys(ini, section); *name != NULL; name++) {
        g_autofree char *slip =
            describe_slip(find_key(keys, *name), *name, tn_ini_get(ini, section, *name));

        if (slip != NULL)
            tn_emit_warning(events, "%s:%u: %s", tn_ini_path(ini), tn_ini_line(ini, section, *name),
                            slip);
    }
}

void tn_project_warn(const TnProject *project, TnEvents *events)
{
    for (const char *const *section = tn_ini_sections(project->ini); *section != NULL; section++)
        warn_of_section(project->ini, *section, events);
}

const char *tn_project_folder(const TnProject *project)
{
    return project->folder;
}

const char *tn_project_text(const TnProject *project, const char *section, const char *key)
{
    const char *text = tn_ini_get(project->ini, section, key);

    return text != NULL && *text != '\0' ? text : NULL;
}

bool tn_project_boolean(const TnProject *project, const char *section, const char *key,
                        bool fallback)
{
    tn_ini_get_bool(project->ini, section, key, &fallback, NULL);
    return fallback;
}

double tn_project_number(const TnProject *project, const char *section, const char *key,
                         double fallback)
{
    if (!tn_ini_get_double(project->ini, section, key, &fallback, NULL))
        tn_ini_get_duration(project->ini, section, key, &fallback, NULL);
    return fallback;
}

char **tn_project_values(const TnProject *project, const char *section, const char *key)
{
    return tn_ini_get_all(project->ini, section, key);
}

char **tn_project_words(const TnProject *project, const char *section, const char *key)
{
    GPtrArray *all = g_ptr_array_new();

    for (const char *const *name = tn_ini_keys(project->ini, section); *name != NULL; name++) {
        g_autofree char **words = is_key_or_repeat(*name, key)
            ? tn_ini_get_words(project->ini, section, *name, NULL)
            : NULL;

        for (char **word = words; word != NULL && *word != NULL; word++)
            g_ptr_array_add(all, *word);
    }
    g_ptr_array_add(all, NULL);
    return (char **)g_ptr_array_free(all, FALSE);
}

bool tn_project_has(const TnProject *project, const char *section)
{
    return tn_ini_line(project->ini, section, NULL) > 0;
}

char **tn_project_names(const TnProject *project, const char *kind)
{
    GPtrArray *names = g_ptr_array_new();

    for (const char *const *section = tn_ini_sections(project->ini); *section != NULL; section++)
        if (g_str_has_prefix(*section, kind) && (*section)[strlen(kind)] == ' ')
            g_ptr_array_add(names, g_strdup(*section + strlen(kind) + 1));
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}

char *tn_project_path(const TnProject *project, const char *section, const char *key)
{
    const char *path = tn_project_text(project, section, key);

    if (path != NULL && g_str_has_prefix(path, "~/"))
        return g_canonicalize_filename(path + 2, g_get_home_dir());
    return path != NULL ? g_canonicalize_filename(path, tn_project_folder(project)) : NULL;
}

bool tn_project_fail(const TnProject *project, const char *section, const char *key, GError **error,
                     const char *format, ...)
{
    g_autofree char *message = NULL;
    va_list arguments;

    va_start(arguments, format);
    message = g_strdup_vprintf(_(format), arguments);
    va_end(arguments);
    if (key != NULL && tn_ini_get(project->ini, section, key) == NULL)
        key = NULL;
    return tn_ini_fail(project->ini, section, key, error, "%s", message);
}
