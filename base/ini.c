#include "base/ini.h"

#include "base/file.h"
#include "base/quantity.h"

#include <math.h>
#include <string.h>

enum {
    QUOTED_CHARACTERS = 80,
    CONFLICT_MARKER_LENGTH = 7,
};

typedef struct {
    unsigned line;
    char value[];
} IniEntry;

typedef struct {
    unsigned line;
    GPtrArray *keys; /* NULL-terminated */
    GHashTable *entries;
} IniSection;

struct TnIni {
    char *path;
    GPtrArray *names; /* NULL-terminated */
    GHashTable *sections;
};

static GPtrArray *new_name_list(void)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_add(names, NULL);
    return names;
}

/* Takes over NAME. */
static char *append_name(GPtrArray *names, char *name)
{
    g_ptr_array_insert(names, (int)names->len - 1, name);
    return name;
}

static void free_section(void *data)
{
    IniSection *section = data;

    g_hash_table_unref(section->entries);
    g_ptr_array_unref(section->keys);
    g_free(section);
}

void tn_ini_free(TnIni *ini)
{
    g_hash_table_unref(ini->sections);
    g_ptr_array_unref(ini->names);
    g_free(ini->path);
    g_free(ini);
}

static char *normal_word(const char *word, gssize length)
{
    return g_strdelimit(g_ascii_strdown(word, length), "_", '-');
}

static IniSection *enter_section(TnIni *ini, char *written, unsigned line)
{
    size_t length = strcspn(g_strstrip(written), " ");
    g_autofree char *kind = normal_word(written, (gssize)length);
    const char *label = g_strchug(written + length);
    g_autofree char *name = g_strconcat(kind, *label != '\0' ? " " : "", label, NULL);
    IniSection *section = g_hash_table_lookup(ini->sections, name);

    if (section == NULL) {
        section = g_new(IniSection, 1);
        *section = (IniSection){line, new_name_list(),
                                g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
        g_hash_table_insert(ini->sections, append_name(ini->names, g_steal_pointer(&name)),
                            section);
    }
    return section;
}

static bool add_entry(IniSection *section, const char *written, char *value, unsigned line,
                      GError **error)
{
    g_autofree char *key = normal_word(written, -1);
    const IniEntry *first = g_hash_table_lookup(section->entries, key);
    size_t size = strlen(g_strstrip(value)) + 1;

    if (first != NULL)
        return tn_fail(error,
                       "%s is already set on line %u\nKeep one or, if the key may repeat, "
                       "call the others %s.2, %s.3 and so on.",
                       key, first->line, key, key);

    IniEntry *entry = g_malloc(sizeof *entry + size);
    entry->line = line;
    memcpy(entry->value, value, size);
    g_hash_table_insert(section->entries, append_name(section->keys, g_steal_pointer(&key)), entry);
    return true;
}

/* Such as the no-break space that comes with a line copied from a web page. */
static bool is_false_space(gunichar character)
{
    return character > 0x7f && (g_unichar_isspace(character) || g_unichar_iszerowidth(character))
        && !g_unichar_ismark(character);
}

/* Inside a value one may be meant, but not in a name or at a value's ends. */
static bool check_spaces(const char *text, GError **error)
{
    const char *value = strchrnul(text, '=');

    value += *value != '\0' ? 1 + strspn(value + 1, " \t") : 0;
    for (const char *next = text; *next != '\0'; next = g_utf8_next_char(next))
        if (is_false_space(g_utf8_get_char(next))
            && (next <= value || *g_utf8_next_char(next) == '\0'))
            return tn_fail(error,
                           "this line holds the invisible character U+%04X\n"
                           "Type it again, with plain spaces.",
                           g_utf8_get_char(next));
    return true;
}

static bool check_line(const char *text, GError **error)
{
    /* The next line's error would quote the key. */
    if (strstr(text, "PRIVATE KEY-----") != NULL)
        return tn_fail(error, "a private key does not belong in this file\nGive its path instead.");
    if (strspn(text, "<=>|") >= CONFLICT_MARKER_LENGTH)
        return tn_fail(error,
                       "this line marks a merge conflict\n"
                       "Keep one side of it, and remove the markers.");
    if (g_str_has_suffix(text, " \\"))
        return tn_fail(error,
                       "a backslash does not continue a value on the next line\n"
                       "Join the lines or, if the key may repeat, call the next one KEY.2.");
    return check_spaces(text, error);
}

/* GKeyFile tells neither line numbers nor repeated keys, so it gets a line at a time. */
static bool parse_line(TnIni *ini, IniSection **section, const char *text, unsigned line,
                       GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    bool heading = *text == '[';
    g_autofree char *data = g_strconcat(heading ? "" : "[section]\n", text, NULL);
    bool parsed = g_key_file_load_from_data(file, data, -1, G_KEY_FILE_KEEP_TRANSLATIONS, NULL);
    g_autofree char *group = g_key_file_get_start_group(file);
    g_auto(GStrv) keys = parsed ? g_key_file_get_keys(file, group, NULL, NULL) : NULL;

    if (!check_line(text, error))
        return false;
    if (!parsed || (!heading && keys[0] == NULL)) {
        char start[QUOTED_CHARACTERS * 4 + 1];

        return tn_fail(error, "expected [section], key = value or a # comment, not: %s",
                       g_utf8_strncpy(start, text, QUOTED_CHARACTERS));
    }
    if (heading) {
        *section = enter_section(ini, group, line);
        return true;
    }
    if (*section == NULL)
        return tn_fail(error, "%s comes before any [section]", keys[0]);

    g_autofree char *value = g_key_file_get_value(file, group, keys[0], error);
    return value != NULL && add_entry(*section, keys[0], value, line, error);
}

TnIni *tn_ini_parse(const char *path, const char *text, size_t size, GError **error)
{
    g_autoptr(TnIni) ini = g_new(TnIni, 1);
    IniSection *section = NULL;

    *ini = (TnIni){g_strdup(path), new_name_list(),
                   g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_section)};
    if (!g_utf8_validate(text, (gssize)size, NULL)) {
        tn_fail(error, "%s is not UTF-8 text\nSave it again as UTF-8.", path);
        return NULL;
    }

    g_autofree char *copy = g_strndup(text, size);
    char *rest = g_str_has_prefix(copy, "\uFEFF") ? copy + strlen("\uFEFF") : copy;
    for (unsigned number = 1; rest != NULL; number++) {
        const char *line = g_strstrip(strsep(&rest, "\n"));
        /* Else a whole file with such line ends could pass for one comment. */
        bool ok = strchr(line, '\r') == NULL
            || tn_fail(error, "a line ends with CR alone\nSave the file with LF or CRLF.");

        if (!ok
            || (strchr("#;", *line) == NULL && !parse_line(ini, &section, line, number, error))) {
            tn_error_prefix(error, "%s:%u", path, number);
            return NULL;
        }
    }
    return g_steal_pointer(&ini);
}

TnIni *tn_ini_load(const char *path, GError **error)
{
    size_t size = 0;
    g_autofree char *text = tn_read_file(path, TN_INI_LIMIT, &size, error);

    return text != NULL ? tn_ini_parse(path, text, size, error) : NULL;
}

const char *tn_ini_path(const TnIni *ini)
{
    return ini->path;
}

const char *const *tn_ini_sections(const TnIni *ini)
{
    return (const char *const *)ini->names->pdata;
}

const char *const *tn_ini_keys(const TnIni *ini, const char *section)
{
    static const char *const none[] = {NULL};
    const IniSection *found = g_hash_table_lookup(ini->sections, section);

    return found != NULL ? (const char *const *)found->keys->pdata : none;
}

static const IniEntry *find_entry(const TnIni *ini, const char *section, const char *key)
{
    const IniSection *found = g_hash_table_lookup(ini->sections, section);

    return found != NULL && key != NULL ? g_hash_table_lookup(found->entries, key) : NULL;
}

const char *tn_ini_get(const TnIni *ini, const char *section, const char *key)
{
    const IniEntry *entry = find_entry(ini, section, key);

    return entry != NULL ? entry->value : NULL;
}

unsigned tn_ini_line(const TnIni *ini, const char *section, const char *key)
{
    const IniSection *heading = g_hash_table_lookup(ini->sections, section);
    const IniEntry *entry = find_entry(ini, section, key);

    if (key == NULL)
        return heading != NULL ? heading->line : 0;
    return entry != NULL ? entry->line : 0;
}

static bool is_key_or_repeat(const char *name, const char *key)
{
    size_t length = strlen(key);

    return strncmp(name, key, length) == 0 && (name[length] == '\0' || name[length] == '.');
}

char **tn_ini_get_all(const TnIni *ini, const char *section, const char *key)
{
    GPtrArray *values = new_name_list();

    for (const char *const *name = tn_ini_keys(ini, section); *name != NULL; name++)
        if (is_key_or_repeat(*name, key))
            append_name(values, g_strdup(tn_ini_get(ini, section, *name)));
    return (char **)g_ptr_array_free(values, false);
}

bool tn_ini_get_bool(const TnIni *ini, const char *section, const char *key, bool *value,
                     GError **error)
{
    static const char *const spellings[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    const char *text = tn_ini_get(ini, section, key);

    for (size_t i = 0; text != NULL && i < G_N_ELEMENTS(spellings); i++)
        if (g_ascii_strcasecmp(text, spellings[i]) == 0) {
            *value = i % 2 == 1;
            return true;
        }
    return text == NULL
        || tn_ini_fail(ini, section, key, error, "%s must be yes or no, not \"%s\"", key, text);
}

bool tn_ini_get_int(const TnIni *ini, const char *section, const char *key, int *value,
                    GError **error)
{
    const char *text = tn_ini_get(ini, section, key);
    gint64 number = *value;

    if (text != NULL && !g_ascii_string_to_signed(text, 10, G_MININT, G_MAXINT, &number, NULL))
        return tn_ini_fail(ini, section, key, error, "%s must be a whole number, not \"%s\"", key,
                           text);
    *value = (int)number;
    return true;
}

bool tn_ini_get_double(const TnIni *ini, const char *section, const char *key, double *value,
                       GError **error)
{
    const char *text = tn_ini_get(ini, section, key);
    char *end = NULL;

    if (text == NULL)
        return true;

    double number = g_ascii_strtod(text, &end);
    if (end == text || *end != '\0' || !isfinite(number))
        return tn_ini_fail(ini, section, key, error, "%s must be a number such as 2.5, not \"%s\"",
                           key, text);
    *value = number;
    return true;
}

bool tn_ini_get_duration(const TnIni *ini, const char *section, const char *key, double *seconds,
                         GError **error)
{
    const char *text = tn_ini_get(ini, section, key);

    return text == NULL || tn_parse_duration(text, 1, seconds)
        || tn_ini_fail(ini, section, key, error,
                       "%s must be a duration such as 90, 90s, 3m or 1h30m, not \"%s\"", key, text);
}

/* The first character outside quotes that looks as if it joined or parted words, or 0. */
static gunichar find_lookalike(const char *text)
{
    gunichar quote = 0;

    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);

        if (quote == 0 && (is_false_space(character) || g_utf8_strchr("“”‘„＂", -1, character)))
            return character;
        if (character == '\\' && quote != '\'' && text[1] != '\0')
            text++;
        else if (quote == 0 && (character == '"' || character == '\''))
            quote = character;
        else if (character == quote)
            quote = 0;
    }
    return 0;
}

char *tn_ini_describe_lookalike(const char *key, const char *text)
{
    gunichar lookalike = find_lookalike(text);

    if (lookalike == 0)
        return NULL;
    return g_strdup_printf(
        is_false_space(lookalike)
            ? _("%s holds U+%04X, which only looks like a space\n"
                "Type a plain one or, if it is meant, put the word in plain quotes.")
            : _("%s holds U+%04X, which only looks like a quote\n"
                "Type a plain one or, if it is meant, put the word in plain quotes."),
        key, lookalike);
}

char **tn_ini_get_words(const TnIni *ini, const char *section, const char *key, GError **error)
{
    const char *text = tn_ini_get(ini, section, key);
    g_autoptr(GError) cause = NULL;
    g_autofree char *lookalike = tn_ini_describe_lookalike(key, text != NULL ? text : "");
    char **words = NULL;

    if (lookalike != NULL) {
        tn_ini_fail(ini, section, key, error, "%s", lookalike);
        return NULL;
    }
    if (g_shell_parse_argv(text != NULL ? text : "", NULL, &words, &cause))
        return words;
    if (cause->code == G_SHELL_ERROR_EMPTY_STRING)
        return g_new0(char *, 1);
    tn_ini_fail(ini, section, key, error, "%s has a quote that is never closed", key);
    return NULL;
}

bool tn_ini_check_keys(const TnIni *ini, const char *section, const char *const *known,
                       GError **error)
{
    g_auto(GStrv) names = g_strdupv((char **)known);

    for (size_t i = 0; names[i] != NULL; i++)
        if (g_str_has_suffix(names[i], ".*"))
            *strrchr(names[i], '.') = '\0';
    for (const char *const *key = tn_ini_keys(ini, section); *key != NULL; key++) {
        bool found = false;

        for (size_t i = 0; names[i] != NULL && !found; i++)
            found = g_str_has_suffix(known[i], ".*") ? is_key_or_repeat(*key, names[i])
                                                     : g_str_equal(*key, names[i]);
        if (found)
            continue;

        const char *nearest = tn_nearest_spelling(*key, (const char *const *)names);
        g_autofree char *all = g_strjoinv(", ", names);
        tn_ini_fail(ini, section, *key, error, "[%s] has no key \"%s\"", section, *key);
        return nearest != NULL ? tn_error_hint(error, "Did you mean \"%s\"?", nearest)
                               : tn_error_hint(error, "Its keys are %s.", all);
    }
    return true;
}

bool tn_ini_fail(const TnIni *ini, const char *section, const char *key, GError **error,
                 const char *format, ...)
{
    unsigned line = tn_ini_line(ini, section, key) ?: tn_ini_line(ini, section, NULL);
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(_(format), arguments);
    va_end(arguments);
    if (line == 0)
        return tn_fail(error, "%s: %s", ini->path, message);
    return tn_fail(error, "%s:%u: %s", ini->path, line, message);
}
