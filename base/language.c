#include "base/language.h"

#include "base/home.h"

#include <locale.h>
#include <stdbool.h>
#include <string.h>

void tn_language_init(void)
{
    g_autofree char *catalogues = tn_installed_path("share/locale");

    (void)setlocale(LC_CTYPE, "");
    (void)setlocale(LC_MESSAGES, "");
    bindtextdomain(TN_TEXT_DOMAIN, catalogues);
    /* Messages go into JSON and the database too. */
    bind_textdomain_codeset(TN_TEXT_DOMAIN, "UTF-8");
    /* GLib does this for itself, but not before g_format_size(). */
    bind_textdomain_codeset("glib20", "UTF-8");
    textdomain(TN_TEXT_DOMAIN);
}

const char *tn_language(void)
{
    /* Translators: the name of this catalogue, such as zh_CN. */
    return _("en");
}

void tn_language_adopt(const char *language, const char *locale)
{
    const char *locales[] = {locale, "C.UTF-8", "en_US.UTF-8", "C"};

    g_setenv("LANGUAGE", language, TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(locales); i++) {
        (void)setlocale(LC_CTYPE, locales[i]);
        if (setlocale(LC_MESSAGES, locales[i]) != NULL && g_str_equal(tn_language(), language))
            return;
    }
}

/* GLib puts a no-break space in each size, and GBK has none. */
static char *convert_line(const char *text, size_t length)
{
    g_autofree char *line = g_strndup(text, length);
    g_auto(GStrv) pieces = g_strsplit(line, "\u00a0", 0);
    g_autofree char *plain = g_strjoinv(" ", pieces);

    return g_locale_from_utf8(plain, -1, NULL, NULL, NULL) ?: g_steal_pointer(&line);
}

void tn_print(FILE *stream, const char *text)
{
    bool is_utf8 = g_get_charset(NULL);

    while (!is_utf8 && *text != '\0') {
        const char *end = strchrnul(text, '\n');
        size_t length = (size_t)(end - text) + (*end == '\n');
        g_autofree char *line = convert_line(text, length);

        (void)fputs(line, stream);
        text += length;
    }
    (void)fputs(text, stream);
}
