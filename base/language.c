#include "base/language.h"

#include "base/home.h"

#include <locale.h>

void tn_language_init(void)
{
    g_autofree char *catalogues = tn_installed_path("share/locale");

    (void)setlocale(LC_CTYPE, "");
    (void)setlocale(LC_MESSAGES, "");
    bindtextdomain(TN_TEXT_DOMAIN, catalogues);
    /* Messages go into JSON and the database too. */
    bind_textdomain_codeset(TN_TEXT_DOMAIN, "UTF-8");
    textdomain(TN_TEXT_DOMAIN);
}

int tn_text_width(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    int width = 0;

    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);

        width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    return width;
}

void tn_append_padded(GString *line, const char *text, int width)
{
    int gap = MAX(ABS(width) - tn_text_width(text), 0);

    g_string_append_printf(line, "%*s%s%*s", width > 0 ? gap : 0, "", text, width < 0 ? gap : 0,
                           "");
}
