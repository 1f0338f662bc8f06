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

/* Writes TEXT in the locale's character set. A line that is not UTF-8, or that the set can't hold,
 * is written as it is. */
void tn_print(FILE *stream, const char *text);
