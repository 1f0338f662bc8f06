/* Reading recipes/tuning. */
#include "fdo/propose/tuning.h"

#include "base/home.h"

static const char *const keys[] = {"use",         "allow",       "flags",   "optional.*", "link",
                                   "environment", "library",     "include", "needs",      "unless",
                                   "time-in",     "least-share", "choice",  "retrain",    "units",
                                   "caveat",      "archive",     "record",  "dump",       NULL};
static const char *const uses[] = {"step", "tune", "opening", "control"};

static void clear_tuning(TnTuning *tuning)
{
    char **const lists[] = {tuning->flags,       tuning->optional_flags, tuning->link_flags,
                            tuning->environment, tuning->libraries,      tuning->record,
                            tuning->dump,        tuning->needs};

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    g_clear_pointer(&tuning->time_in, g_regex_unref);
    g_clear_pointer(&tuning->unless, g_regex_unref);
}

void tn_tunings_free(TnTunings *tunings)
{
    for (unsigned i = 0; i < tunings->count; i++)
        clear_tuning(&tunings->items[i]);
    g_ptr_array_unref(tunings->files);
    g_free(tunings);
}

static bool read_lists(const TnIni *ini, TnTuning *tuning, GError **error)
{
    const struct {
        const char *key;
        char ***words;
    } lists[] = {{"flags", &tuning->flags},       {"link", &tuning->link_flags},
                 {"library", &tuning->libraries}, {"environment", &tuning->environment},
                 {"record", &tuning->record},     {"dump", &tuning->dump},
                 {"needs", &tuning->needs}};
    g_auto(GStrv) lines = tn_ini_get_all(ini, tuning->name, "optional");
    g_autofree char *optional = g_strjoinv(" ", lines);

    tuning->optional_flags = g_regex_split_simple("\\s+", optional, 0, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if ((*lists[i].words = tn_ini_get_words(ini, tuning->name, lists[i].key, error)) == NULL)
            return false;
    return true;
}

static bool read_pattern(const TnIni *ini, const char *section, const char *key, GRegex **regex,
                         GError **error)
{
    const char *pattern = tn_ini_get(ini, section, key);

    return pattern == NULL || (*regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL)) != NULL
        || tn_ini_fail(ini, section, key, error, "%s is not a regular expression", key);
}

static bool read_use(const TnIni *ini, TnTuning *tuning, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++)
        if (g_str_equal(tn_ini_get(ini, tuning->name, "use") ?: "step", uses[i])) {
            tuning->use = (TnTuningUse)i;
            return true;
        }
    return tn_ini_fail(ini, tuning->name, "use", error, "use is step, tune, opening or control");
}

static bool read_tuning(const TnIni *ini, const char *name, TnTuning *tuning, GError **error)
{
    *tuning = (TnTuning){name,
                         tn_ini_get(ini, name, "choice"),
                         tn_ini_get(ini, name, "caveat"),
                         tn_ini_get(ini, name, "include"),
                         tn_ini_get(ini, name, "archive"),
                         .is_for_all_units = g_strcmp0(tn_ini_get(ini, name, "units"), "all") == 0};
    return tn_ini_check_keys(ini, name, keys, error) && read_use(ini, tuning, error)
        && read_lists(ini, tuning, error)
        && tn_permissions_parse(tn_ini_get(ini, name, "allow"), &tuning->permission, error)
        && tn_ini_get_bool(ini, name, "retrain", &tuning->retrains, error)
        && tn_ini_get_double(ini, name, "least-share", &tuning->least_share, error)
        && read_pattern(ini, name, "time-in", &tuning->time_in, error)
        && read_pattern(ini, name, "unless", &tuning->unless, error);
}

static bool read_file(TnTunings *tunings, const char *stem, GError **error)
{
    g_autofree char *name = g_strdup_printf("recipes/tuning/%s.ini", stem);
    g_autofree char *path = tn_share_path(name);
    TnIni *ini = tn_ini_load(path, error);

    if (ini == NULL)
        return false;
    g_ptr_array_add(tunings->files, ini);
    for (const char *const *section = tn_ini_sections(ini); *section != NULL; section++) {
        if (tunings->count == TN_MOST_TUNINGS)
            return tn_ini_fail(ini, *section, NULL, error, "there are more than %d tunings",
                               TN_MOST_TUNINGS);
        if (!read_tuning(ini, *section, &tunings->items[tunings->count++], error))
            return false;
    }
    return true;
}

TnTunings *tn_tunings_load(const TnSubject *subject, GError **error)
{
    g_autoptr(TnTunings) tunings = g_new0(TnTunings, 1);

    tunings->files = g_ptr_array_new_with_free_func((GDestroyNotify)tn_ini_free);

    bool is_read = subject->jvm != NULL ? read_file(tunings, "jvm", error)
                                        : read_file(tunings, "runtime", error)
            && read_file(tunings, tn_compiler_family_name(subject->compilers[0]->family), error);
    return is_read ? g_steal_pointer(&tunings) : NULL;
}
