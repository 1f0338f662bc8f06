/* Messages in the user's language, through gettext and the catalogues in po/.
 *
 * The functions in po/keywords translate their own format. Any other text for people is marked:
 * _("…"), ngettext(), or N_("…") in a table and _() where it is used. A message is a whole sentence
 * or clause in one literal, with no macro in it. What a program reads is never translated: JSON
 * fields and their fixed values, event names, and the contents of files. */
#pragma once

#include <glib/gi18n.h>
#include <stdio.h>

#define TN_TEXT_DOMAIN "tunan"

/* Takes the character set and the language from the environment, and nothing else of the locale:
 * numbers in files and JSON must not follow it. Each program calls this first. */
void tn_language_init(void);

/* The language that messages come out in: "zh_CN", or "en". */
const char *tn_language(void);

/* Makes that LANGUAGE, for a helper on another machine. gettext needs some locale for it, so LOCALE
 * is tried and then the common ones. With none of them, the language is "en". */
void tn_language_adopt(const char *language, const char *locale);

/* What follows a label, and what parts clauses: ": " and ", " in English. */
static inline const char *tn_colon(void)
{
    return C_("after a label", ": ");
}

static inline const char *tn_comma(void)
{
    return C_("between clauses", ", ");
}

/* The columns that TEXT takes on a terminal. */
int tn_text_width(const char *text);

/* As "%*s" does, but by columns: a negative WIDTH pads on the right. */
void tn_append_padded(GString *line, const char *text, int width);

/* A line of a table: the cells up to a NULL, two spaces apart. Each but the last has a width. */
void tn_append_row(GString *text, const int *widths, ...) G_GNUC_NULL_TERMINATED;

/* How many bytes of TEXT fit in that many COLUMNS, with no character cut. */
size_t tn_text_fit(const char *text, int columns);

/* Writes TEXT in the locale's character set. A line that is not UTF-8, or that the set can't hold,
 * is written as it is. */
void tn_print(FILE *stream, const char *text);
