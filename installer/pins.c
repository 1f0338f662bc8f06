#include "installer/pins.h"

#include "base/file.h"
#include "installer/version.h"

#include <stdlib.h>
#include <string.h>

#define FORMAT 1
#define EMPTY_LOCK_FILE                                                                            \
    "# Written by `tunan install`, and meant for version control.\n\n"                             \
    "[lock]\nformat = " G_STRINGIFY(FORMAT) "\n"

static void free_locked(void *data)
{
    TnLocked *locked = data;

    g_free(locked->pin);
    tn_release_free(locked->release);
    g_free(locked);
}

static void add_locked(TnPins *pins, const char *pin, const TnRelease *release, bool saved)
{
    TnLocked *locked = g_new(TnLocked, 1);

    *locked = (TnLocked){g_strdup(pin), g_new0(TnRelease, 1), saved};
    *locked->release = (TnRelease){.name = g_strdup(release->name),
                                   .version = g_strdup(release->version),
                                   .architecture = g_strdup(release->architecture),
                                   .sha256 = g_strdup(release->sha256),
                                   .exact = g_strdupv(release->exact)};
    g_ptr_array_add(pins->locked, locked);
}

static bool are_packages(char **packages)
{
    for (char **package = packages; *package != NULL; package++)
        if (!g_regex_match_simple("^(https?|file)://\\S+#[0-9a-f]{64}$", *package, 0, 0))
            return false;
    return packages[0] != NULL;
}

static bool read_entry(TnPins *pins, const TnIni *ini, const char *section, GError **error)
{
    static const char *const keys[] = {"version", "sha256", "package.*", NULL};
    g_auto(GStrv) words = g_strsplit(section, " ", 0);
    g_auto(GStrv) packages = tn_ini_get_all(ini, section, "package");
    g_autofree char *digest = tn_release_parse_digest(tn_ini_get(ini, section, "sha256") ?: "");
    const char *version = tn_ini_get(ini, section, "version");

    if (!tn_ini_check_keys(ini, section, keys, error))
        return false;
    if (g_strv_length(words) != 5 || !g_str_equal(words[0], "pin") || !tn_version_is_word(words[2])
        || version == NULL || !tn_version_is_word(version)
        || (digest == NULL && !are_packages(packages)))
        return tn_ini_fail(ini, section, NULL, error, "this entry lacks a version or a digest");
    if (g_strv_contains((const char *const *)pins->pins, words[1]))
        add_locked(pins, words[1],
                   &(TnRelease){.name = words[2],
                                .version = (char *)version,
                                .architecture = words[4],
                                .sha256 = digest,
                                .exact = digest == NULL ? packages : NULL},
                   true);
    return true;
}

static bool read_lock(TnPins *pins, GError **error)
{
    g_autoptr(TnIni) ini = tn_ini_load(pins->lock_path, error);
    int format = 0;

    if (ini == NULL || !tn_ini_get_int(ini, "lock", "format", &format, error))
        return false;
    if (format != FORMAT)
        return tn_fail(error, "%s is not a lock file that this tunan knows", pins->lock_path);
    for (const char *const *section = tn_ini_sections(ini); *section != NULL; section++)
        if (!g_str_equal(*section, "lock") && !read_entry(pins, ini, *section, error))
            return false;
    return true;
}

static char **read_pins(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return g_new0(char *, 1);

    g_autoptr(TnIni) ini = tn_ini_load(path, error);
    if (ini == NULL)
        return NULL;

    g_auto(GStrv) values = tn_ini_get_all(ini, "install", "toolchains");
    for (char **value = values; *value != NULL; value++)
        *strchrnul(*value, '#') = '\0';

    g_autofree char *line = g_strjoinv(" ", values);
    g_auto(GStrv) words = g_strsplit_set(line, " \t,\"'", 0);
    g_autoptr(GPtrArray) pins = g_ptr_array_new_with_free_func(g_free);
    for (char **word = words; *word != NULL; word++) {
        g_autofree char *name = NULL, *version = NULL;

        if (**word == '\0')
            continue;
        if (!tn_version_split(*word, &name, &version, NULL)) {
            tn_ini_fail(ini, "install", "toolchains", error, "'%s' is not NAME or NAME@VERSION",
                        *word);
            return NULL;
        }
        g_ptr_array_add(pins, g_strdup(*word));
    }
    g_ptr_array_add(pins, NULL);
    return (char **)g_ptr_array_free(g_steal_pointer(&pins), false);
}

TnPins *tn_pins_load(const char *folder, GError **error)
{
    g_autoptr(TnPins) pins = g_new0(TnPins, 1);
    g_autofree char *path = g_build_filename(folder ?: ".", "tunan.ini", NULL);

    pins->lock_path = g_build_filename(folder ?: ".", TN_PINS_LOCK_FILE, NULL);
    pins->locked = g_ptr_array_new_with_free_func(free_locked);
    pins->pins = read_pins(path, error);
    if (pins->pins == NULL)
        return NULL;
    if (g_file_test(pins->lock_path, G_FILE_TEST_EXISTS) && !read_lock(pins, error)) {
        tn_error_hint(error,
                      "Restore it, or delete it and run `tunan install` to write a new one.");
        return NULL;
    }
    return g_steal_pointer(&pins);
}

void tn_pins_free(TnPins *pins)
{
    g_strfreev(pins->pins);
    g_ptr_array_unref(pins->locked);
    g_free(pins->lock_path);
    g_free(pins);
}

const TnRelease *tn_pins_find(const TnPins *pins, const char *pin, const char *name,
                              const char *prefix, const char *architecture)
{
    const TnRelease *elsewhere = NULL;

    for (guint i = 0; i < pins->locked->len; i++) {
        const TnLocked *locked = pins->locked->pdata[i];

        if ((pin != NULL && !g_str_equal(locked->pin, pin))
            || !g_str_equal(locked->release->name, name)
            || !tn_version_matches(locked->release->version, prefix))
            continue;
        if (g_str_equal(locked->release->architecture, architecture))
            return locked->release;
        elsewhere = elsewhere ?: locked->release;
    }
    return elsewhere;
}

char **tn_pins_specs(const TnPins *pins, const char *architecture)
{
    GPtrArray *specs = g_ptr_array_new();

    for (char **pin = pins->pins; *pin != NULL; pin++) {
        guint before = specs->len;

        for (guint i = 0; i < pins->locked->len; i++) {
            const TnLocked *locked = pins->locked->pdata[i];

            if (g_str_equal(locked->pin, *pin)
                && g_str_equal(locked->release->architecture, architecture))
                g_ptr_array_add(
                    specs, g_strjoin("@", locked->release->name, locked->release->version, NULL));
        }
        if (specs->len == before)
            g_ptr_array_add(specs, g_strdup(*pin));
    }
    g_ptr_array_add(specs, NULL);
    return (char **)g_ptr_array_free(specs, false);
}

void tn_pins_lock(TnPins *pins, const char *pin, const TnRelease *release)
{
    for (guint i = 0; i < pins->locked->len; i++) {
        const TnLocked *locked = pins->locked->pdata[i];
        const TnRelease *old = locked->release;

        if (!g_str_equal(locked->pin, pin) || !g_str_equal(old->name, release->name)
            || !g_str_equal(old->architecture, release->architecture))
            continue;
        /* The same packages from another mirror are no change. */
        if (!g_str_equal(old->version, release->version) || tn_release_differs(old, release)) {
            add_locked(pins, pin, release, false);
            g_ptr_array_remove_index_fast(pins->locked, i);
        }
        return;
    }
    add_locked(pins, pin, release, false);
}

static char *section_of(const TnLocked *locked)
{
    return g_strdup_printf("pin %s %s for %s", locked->pin, locked->release->name,
                           locked->release->architecture);
}

static const TnLocked *find_section(const TnPins *pins, const char *section)
{
    for (guint i = 0; i < pins->locked->len; i++) {
        g_autofree char *name = section_of(pins->locked->pdata[i]);

        if (g_str_equal(name, section))
            return pins->locked->pdata[i];
    }
    return NULL;
}

static char *print_entry(const TnLocked *locked, const char *newline)
{
    const TnRelease *release = locked->release;
    g_autofree char *section = section_of(locked);
    GString *text = g_string_new(NULL);

    g_string_printf(text, "[%s]%sversion = %s%s", section, newline, release->version, newline);
    if (release->sha256 != NULL)
        g_string_append_printf(text, "sha256 = %s%s", release->sha256, newline);
    for (guint i = 0; release->exact != NULL && release->exact[i] != NULL; i++)
        g_string_append_printf(text, "package.%u = %s%s", i + 1, release->exact[i], newline);
    return g_string_free(text, false);
}

/* Each keeps its line end. */
static char **split_lines(const char *text)
{
    char **lines = g_strsplit(text, "\n", -1);

    for (char **line = lines; line[0] != NULL && line[1] != NULL; line++) {
        g_autofree char *bare = *line;

        *line = g_strconcat(bare, "\n", NULL);
    }
    return lines;
}

/* Takes over TEXT. */
static void replace_line(char **lines, unsigned number, char *text)
{
    g_free(lines[number - 1]);
    lines[number - 1] = text;
}

/* Puts LOCKED, or with NULL nothing, in the section's place. Comments stay. */
static void replace_section(char **lines, const TnIni *ini, const char *section,
                            const TnLocked *locked, const char *newline)
{
    unsigned heading = tn_ini_line(ini, section, NULL);

    for (const char *const *key = tn_ini_keys(ini, section); *key != NULL; key++)
        replace_line(lines, tn_ini_line(ini, section, *key), g_strdup(""));
    replace_line(lines, heading, locked != NULL ? print_entry(locked, newline) : g_strdup(""));
    if (locked == NULL && heading > 1 && g_str_equal(lines[heading - 2], newline))
        replace_line(lines, heading - 1, g_strdup(""));
}

/* BEFORE, which INI was parsed from, with only the entries that differ touched. */
static char *revise(const TnPins *pins, const char *before, const TnIni *ini)
{
    const char *newline = strstr(before, "\r\n") != NULL ? "\r\n" : "\n";
    g_auto(GStrv) lines = split_lines(before);

    for (const char *const *section = tn_ini_sections(ini); *section != NULL; section++) {
        const TnLocked *locked = find_section(pins, *section);

        if (!g_str_equal(*section, "lock") && (locked == NULL || !locked->saved))
            replace_section(lines, ini, *section, locked, newline);
    }

    g_autofree char *revised = g_strjoinv("", lines);
    GString *text = g_string_new(revised);
    for (guint i = 0; i < pins->locked->len; i++) {
        g_autofree char *section = section_of(pins->locked->pdata[i]);
        g_autofree char *entry = print_entry(pins->locked->pdata[i], newline);

        if (tn_ini_line(ini, section, NULL) == 0)
            g_string_append_printf(text, "%s%s%s", g_str_has_suffix(text->str, "\n") ? "" : newline,
                                   newline, entry);
    }
    return g_string_free(text, false);
}

bool tn_pins_save(const TnPins *pins, bool *changed, GError **error)
{
    /* A link stays a link. */
    g_autofree char *real = realpath(pins->lock_path, NULL);
    g_autofree char *before =
        real != NULL ? tn_read_file(real, TN_INI_LIMIT, NULL, error) : g_strdup(EMPTY_LOCK_FILE);
    g_autoptr(TnIni) ini =
        before != NULL ? tn_ini_parse(pins->lock_path, before, strlen(before), error) : NULL;

    if (ini == NULL)
        return false;

    g_autofree char *text = revise(pins, before, ini);
    *changed = !g_str_equal(before, text);
    return !*changed || tn_rewrite_file(real ?: pins->lock_path, text, strlen(text), error);
}
