#include "debug/dpu/profile.h"

#include "base/file.h"
#include "base/home.h"
#include "debug/model.h"

#include <string.h>

static const char *const target_keys[] = {"description", "debugger", "start",   "connect",
                                          "port",        "setup.*",  "fault.*", "after-connect.*",
                                          NULL};

static const struct {
    const char *kind;
    bool named;
    const char *keys[6];
} view_kinds[] = {
    [TN_VIEW_REGISTERS] = {"registers", true, {"title", "report", "names"}},
    [TN_VIEW_REGION] = {"region", true, {"title", "report", "address", "size", "type"}},
    [TN_VIEW_THREAD] = {"thread-variables", false, {"title", "report", "address", "type"}},
};

char *tn_dpu_expand(const char *text, const char *const *pairs)
{
    GString *expanded = g_string_new(NULL);

    while (*text != '\0') {
        const char *const *pair = pairs;

        while (*pair != NULL && !g_str_has_prefix(text, *pair))
            pair += 2;
        if (*pair != NULL)
            g_string_append(expanded, pair[1]);
        else
            g_string_append_c(expanded, *text);
        text += *pair != NULL ? strlen(*pair) : 1;
    }
    return g_string_free(expanded, FALSE);
}

static bool require(const TnIni *ini, const char *section, const char *key, const char **value,
                    GError **error)
{
    *value = tn_ini_get(ini, section, key);
    return (*value != NULL && **value != '\0')
        || tn_ini_fail(ini, section, NULL, error, "[%s] needs `%s`", section, key);
}

static bool check_placeholders(const TnIni *ini, const char *section, const char *key,
                               const char *const *known, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple("(?<!\\$)(\\{[A-Za-z-]+\\})",
                                               tn_ini_get(ini, section, key) ?: "", 0, 0);
    g_autofree char *list = g_strjoinv(", ", (char **)known);

    for (guint i = 1; i < g_strv_length(parts); i += 2) {
        if (!g_strv_contains(known, parts[i]))
            return tn_ini_fail(ini, section, key, error, "%s means nothing here\nThere is %s.",
                               parts[i], list);
    }
    return true;
}

static bool check_connection(const TnDpuProfile *profile, GError **error)
{
    static const char *const known[] = {"{program}", "{socket}", "{folder}", NULL};
    const char *start = tn_ini_get(profile->ini, "target", "start") ?: "";
    const char *fault = NULL;

    if ((profile->connect != NULL) == (tn_ini_get(profile->ini, "target", "port") != NULL))
        fault = _("[target] needs either `connect` or `port`");
    else if (profile->connect == NULL && (profile->port < 1 || profile->port > 65535))
        fault = _("`port` is a number from 1 to 65535");
    else if (profile->connect == NULL && *start == '\0')
        fault =
            _("`port` is for a simulator that `start` runs\nReach a stub that is already running "
              "with `connect`.");
    else if ((strstr(start, "{socket}") != NULL)
             != (strstr(profile->connect ?: "", "{socket}") != NULL))
        fault = _("{socket} goes in both `start` and `connect`, or in neither");
    if (fault != NULL)
        return tn_ini_fail(profile->ini, "target", NULL, error, "%s", fault);
    return check_placeholders(profile->ini, "target", "start", known, error)
        && check_placeholders(profile->ini, "target", "connect", known, error);
}

static bool read_target(TnDpuProfile *profile, GError **error)
{
    const TnIni *ini = profile->ini;

    if (!g_strv_contains(tn_ini_sections(ini), "target"))
        return tn_fail(error, "%s: a profile needs a section [target]", tn_ini_path(ini));
    profile->connect = tn_ini_get(ini, "target", "connect");
    profile->setup = tn_ini_get_all(ini, "target", "setup");
    profile->after_connect = tn_ini_get_all(ini, "target", "after-connect");
    profile->faults = tn_ini_get_all(ini, "target", "fault");
    profile->start = tn_ini_get_words(ini, "target", "start", error);
    return profile->start != NULL && tn_ini_check_keys(ini, "target", target_keys, error)
        && require(ini, "target", "description", &profile->description, error)
        && require(ini, "target", "debugger", &profile->debugger, error)
        && tn_ini_get_int(ini, "target", "port", &profile->port, error)
        && check_connection(profile, error);
}

static bool read_size(const TnIni *ini, const char *section, guint64 *size, GError **error)
{
    const char *text = NULL;
    char *unit = NULL;

    if (!require(ini, section, "size", &text, error))
        return false;
    *size = g_ascii_strtoull(text, &unit, g_ascii_strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (*size == 0 || *size > G_MAXUINT32
        || !g_regex_match_simple("^\\s*([km]i?)?b?$", unit, G_REGEX_CASELESS, 0))
        return tn_ini_fail(ini, section, "size", error,
                           "\"%s\" is not a size\nWrite it as 4096, 0x1000, 64K or 1M.", text);
    *size <<= strpbrk(unit, "kK") != NULL ? 10 : strpbrk(unit, "mM") != NULL ? 20 : 0;
    return true;
}

static bool read_contents(const TnIni *ini, const char *section, TnDpuView *view, GError **error)
{
    const char *value = NULL;

    if (view->kind == TN_VIEW_REGISTERS) {
        if (!require(ini, section, "names", &value, error))
            return false;
        view->patterns = g_regex_split_simple("[\\s,]+", value, 0, 0);
        return true;
    }
    view->address = g_strdup(tn_ini_get(ini, section, "address"));
    view->type = g_strdup(tn_ini_get(ini, section, "type"));
    return require(ini, section, "address", &value, error)
        && check_placeholders(ini, section, "address", (const char *[]){"{thread}", NULL}, error)
        && (view->type != NULL || view->kind == TN_VIEW_THREAD
                ? require(ini, section, "type", &value, error)
                : read_size(ini, section, &view->size, error));
}

static bool is_taken(const TnDpuProfile *profile, const char *name)
{
    for (guint i = 0; i < profile->views->len; i++) {
        if (g_ascii_strcasecmp(((const TnDpuView *)profile->views->pdata[i])->name, name) == 0)
            return true;
    }
    return false;
}

static bool read_view(TnDpuProfile *profile, const char *section, GError **error)
{
    const TnIni *ini = profile->ini;
    g_auto(GStrv) words = g_strsplit(section, " ", 2);
    const char *name = words[words[1] != NULL];
    size_t kind = 0;

    while (kind < G_N_ELEMENTS(view_kinds)
           && (strcmp(view_kinds[kind].kind, words[0]) != 0
               || view_kinds[kind].named != (words[1] != NULL)))
        kind++;
    if (kind == G_N_ELEMENTS(view_kinds))
        return tn_ini_fail(ini, section, NULL, error,
                           "[%s] is not a section of a profile\nThey are [target], [registers "
                           "NAME], [region NAME] and [thread-variables].",
                           section);
    if (is_taken(profile, name))
        return tn_ini_fail(ini, section, NULL, error, "two sections are named %s", name);

    TnDpuView *view = g_new(TnDpuView, 1);
    const char *title = kind == TN_VIEW_THREAD ? _("Thread variables") : name;

    *view = (TnDpuView){(TnViewKind)kind, g_strdup(name),
                        g_strdup(tn_ini_get(ini, section, "title") ?: title),
                        .in_report = kind != TN_VIEW_REGISTERS};
    g_ptr_array_add(profile->views, view);
    return tn_ini_check_keys(ini, section, view_kinds[kind].keys, error)
        && tn_ini_get_bool(ini, section, "report", &view->in_report, error)
        && read_contents(ini, section, view, error);
}

static void list_profiles(const char *folder, GString *names)
{
    g_autoptr(GPtrArray) files = tn_list_folder(folder, NULL);

    for (guint i = 0; files != NULL && i < files->len; i++) {
        const char *file = files->pdata[i];

        if (g_str_has_suffix(file, ".ini"))
            g_string_append_printf(names, " %.*s", (int)(strlen(file) - strlen(".ini")), file);
    }
}

static char *find_profile(const char *name, const char *folder, GError **error)
{
    g_autofree char *own = tn_home_path(TN_HOME_CONFIG, "dpu");
    g_autofree char *shipped = tn_share_path("dpu");
    const char *folders[] = {own, shipped};
    g_autoptr(GString) names = g_string_new(NULL);

    if (strchr(name, '/') != NULL || g_str_has_suffix(name, ".ini"))
        return g_canonicalize_filename(name, folder);
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_strdup_printf("%s/%s.ini", folders[i], name);

        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
        list_profiles(folders[i], names);
    }
    tn_fail_as(
        error, TN_ERROR_NOT_FOUND,
        "there is no DPU profile \"%s\"\nThere is:%s\nGive a file's path, or put yours in %s.",
        name, names->str, own);
    return NULL;
}

static void free_view(TnDpuView *view)
{
    g_free(view->name);
    g_free(view->title);
    g_strfreev(view->patterns);
    g_free(view->address);
    g_free(view->type);
    g_free(view);
}

TnDpuProfile *tn_dpu_profile_load(const char *name, const char *folder, GError **error)
{
    g_autofree char *path = find_profile(name, folder, error);
    g_autoptr(TnDpuProfile) profile = g_new0(TnDpuProfile, 1);

    profile->views = TN_ARRAY_OF(free_view);
    profile->ini = path != NULL ? tn_ini_load(path, error) : NULL;
    if (profile->ini == NULL || !read_target(profile, error))
        return NULL;
    for (const char *const *section = tn_ini_sections(profile->ini); *section != NULL; section++) {
        if (strcmp(*section, "target") != 0 && !read_view(profile, *section, error))
            return NULL;
    }
    return g_steal_pointer(&profile);
}

void tn_dpu_profile_free(TnDpuProfile *profile)
{
    if (profile == NULL)
        return;
    g_clear_pointer(&profile->ini, tn_ini_free);
    g_strfreev(profile->start);
    g_strfreev(profile->setup);
    g_strfreev(profile->after_connect);
    g_strfreev(profile->faults);
    g_ptr_array_unref(profile->views);
    g_free(profile);
}
