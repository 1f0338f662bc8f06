#include "base/project_edit.h"

#include "base/file.h"
#include "base/ini.h"
#include "base/project.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    GString *text;
    const char *newline;
} IniDraft;

/* Where line NUMBER (from 1) begins, or the end of the text. */
static size_t line_start(const GString *text, unsigned number)
{
    size_t at = 0;

    while (--number > 0 && at < text->len)
        at += strcspn(text->str + at, "\n") + 1;
    return MIN(at, text->len);
}

static void change_line(IniDraft *draft, unsigned line, const char *value)
{
    GString *text = draft->text;
    size_t start = line_start(text, line);

    if (value == NULL) {
        g_string_erase(text, (gssize)start, (gssize)(line_start(text, line + 1) - start));
        return;
    }
    start += strcspn(text->str + start, "=") + 1;
    start += strspn(text->str + start, " \t");
    g_string_erase(text, (gssize)start, (gssize)strcspn(text->str + start, "\r\n"));
    g_string_insert(text, (gssize)start, value);
}

static void add_key(IniDraft *draft, const TnIni *ini, const TnProjectEdit *edit)
{
    GString *text = draft->text;
    unsigned last = tn_ini_line(ini, edit->section, NULL);
    g_autofree char *line = g_strconcat(edit->key, " = ", edit->value, draft->newline, NULL);

    for (const char *const *key = tn_ini_keys(ini, edit->section); *key != NULL; key++)
        last = tn_ini_line(ini, edit->section, *key);
    if (text->len > 0 && text->str[text->len - 1] != '\n')
        g_string_append(text, draft->newline);
    if (last > 0)
        g_string_insert(text, (gssize)line_start(text, last + 1), line);
    else
        g_string_append_printf(text, "%s[%s]%s%s", text->len > 0 ? draft->newline : "",
                               edit->section, draft->newline, line);
}

static bool apply(IniDraft *draft, const TnProjectEdit *edit, GError **error)
{
    g_autoptr(TnIni) ini = tn_ini_parse(draft->path, draft->text->str, draft->text->len, error);

    if (ini == NULL)
        return false;
    if (!g_regex_match_simple("\\A[a-z][a-z0-9.-]*\\z", edit->key, 0, 0)
        || strpbrk(edit->section, "[]\r\n") != NULL)
        return tn_fail(error, "%s cannot hold a key \"%s\" in [%s]", draft->path, edit->key,
                       edit->section);
    if (edit->value != NULL && strpbrk(edit->value, "\r\n") != NULL)
        return tn_fail(error, "the value of %s must be one line", edit->key);

    unsigned line = tn_ini_line(ini, edit->section, edit->key);

    if (line > 0)
        change_line(draft, line, edit->value);
    else if (edit->value != NULL)
        add_key(draft, ini, edit);
    return true;
}

static bool commit(const IniDraft *draft, GError **error)
{
    g_autoptr(TnIni) ini = tn_ini_parse(draft->path, draft->text->str, draft->text->len, error);

    return ini != NULL && tn_project_check(ini, error)
        && tn_rewrite_file(draft->path, draft->text->str, draft->text->len, error);
}

bool tn_project_save(const char *folder, const TnProjectEdit *edits, size_t count, GError **error)
{
    g_autofree char *named = g_build_filename(folder, TN_PROJECT_FILE, NULL);
    /* A link stays a link. */
    g_autofree char *real = realpath(named, NULL);
    size_t size = 0;
    g_autofree char *old = real != NULL ? tn_read_file(real, TN_INI_LIMIT, &size, error) : NULL;
    g_autoptr(GString) text = g_string_new_len(old, (gssize)size);
    IniDraft draft = {real ?: named, text, strstr(text->str, "\r\n") != NULL ? "\r\n" : "\n"};

    if (real != NULL && old == NULL)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!apply(&draft, &edits[i], error))
            return false;
    return commit(&draft, error);
}
