#include "tee/profile.h"

#include "base/home.h"
#include "base/ini.h"

#include <string.h>

#define SECTION "profile"

static const char *const known_keys[] = {
    "description", "tee",          "sign.*", "check.*", "install.*",    "run.*", "log.*",
    "remove.*",    "log-interval", "status", "crash",   "bad-argument", NULL};

static char *find(const char *spec, const char *folder, GError **error)
{
    if (strchr(spec, '/') != NULL || g_str_has_suffix(spec, ".ini"))
        return g_canonicalize_filename(spec, folder);

    g_autofree char *lower = g_ascii_strdown(spec, -1);
    g_autofree char *name = g_strdup_printf("tee/profiles/%s.ini", lower);
    g_autofree char *own = tn_home_path(TN_HOME_CONFIG, name);
    g_autofree char *shipped = tn_share_path(name);

    if (g_file_test(own, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&own);
    if (g_file_test(shipped, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&shipped);
    tn_fail(error,
            "there is no TEE profile \"%s\"\ntunan ships itrustee and stand-in. Your own would be "
            "%s, or give its path.",
            spec, own);
    return NULL;
}

static char *read_script(const TnIni *ini, const char *key)
{
    g_auto(GStrv) lines = tn_ini_get_all(ini, SECTION, key);
    g_autofree char *script = g_strstrip(g_strjoinv("\n", lines));

    return *script != '\0' ? g_steal_pointer(&script) : NULL;
}

static bool read_pattern(const TnIni *ini, const char *key, GRegex **pattern, GError **error)
{
    const char *text = tn_ini_get(ini, SECTION, key) ?: "";
    g_autoptr(GError) cause = NULL;

    *pattern = *text != '\0' ? tn_compile_pattern(text, 0, &cause) : NULL;
    return cause == NULL || tn_ini_fail(ini, SECTION, key, error, "%s", cause->message);
}

static bool read_keys(const TnIni *ini, TnTeeProfile *profile, GError **error)
{
    profile->description = g_strdup(tn_ini_get(ini, SECTION, "description") ?: profile->name);
    profile->sign = read_script(ini, "sign");
    profile->check = read_script(ini, "check");
    profile->install = read_script(ini, "install");
    profile->run = read_script(ini, "run");
    profile->log = read_script(ini, "log");
    profile->remove = read_script(ini, "remove");
    return tn_ini_check_keys(ini, SECTION, known_keys, error)
        && tn_ini_get_bool(ini, SECTION, "tee", &profile->is_tee, error)
        && tn_ini_get_duration(ini, SECTION, "log-interval", &profile->log_interval, error)
        && read_pattern(ini, "status", &profile->status, error)
        && read_pattern(ini, "crash", &profile->crash, error)
        && read_pattern(ini, "bad-argument", &profile->bad_argument, error);
}

static bool check(const TnIni *ini, const TnTeeProfile *profile, GError **error)
{
    for (const char *const *section = tn_ini_sections(ini); *section != NULL; section++)
        if (strcmp(*section, SECTION) != 0)
            return tn_ini_fail(ini, *section, NULL, error, "a profile's only section is [profile]");
    if (profile->run == NULL)
        return tn_ini_fail(ini, SECTION, NULL, error, "[profile] has no `run`");
    if (profile->log_interval < 0 || profile->log_interval > 3600)
        return tn_ini_fail(ini, SECTION, "log-interval", error,
                           "log-interval must be from 0 to 3600 seconds");
    return profile->status == NULL || g_regex_get_capture_count(profile->status) > 0
        || tn_ini_fail(ini, SECTION, "status", error,
                       "status needs a group around the number, as in: returns (\\d+)");
}

TnTeeProfile *tn_tee_profile_load(const char *spec, const char *folder, GError **error)
{
    g_autofree char *path = find(spec, folder, error);
    g_autoptr(TnIni) ini = path != NULL ? tn_ini_load(path, error) : NULL;
    g_autoptr(TnTeeProfile) profile = g_new0(TnTeeProfile, 1);

    if (ini == NULL)
        return NULL;
    profile->name = g_path_get_basename(path);
    if (g_str_has_suffix(profile->name, ".ini"))
        *strrchr(profile->name, '.') = '\0';
    return read_keys(ini, profile, error) && check(ini, profile, error) ? g_steal_pointer(&profile)
                                                                        : NULL;
}

void tn_tee_profile_free(TnTeeProfile *profile)
{
    g_free(profile->name);
    g_free(profile->description);
    g_free(profile->sign);
    g_free(profile->check);
    g_free(profile->install);
    g_free(profile->run);
    g_free(profile->log);
    g_free(profile->remove);
    g_clear_pointer(&profile->status, g_regex_unref);
    g_clear_pointer(&profile->crash, g_regex_unref);
    g_clear_pointer(&profile->bad_argument, g_regex_unref);
    g_free(profile);
}
