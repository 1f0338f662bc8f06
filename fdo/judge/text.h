/* A stream or a file as the lines that are compared. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GPtrArray *ignored; /* of GRegex: a line that one matches is left out */
    double tolerance;   /* relative; absolute for numbers below 1 */
    gint64 since;       /* seconds since the epoch: dates from then until now are all alike */
} TnCompareRules;

typedef struct {
    unsigned number;
    const char *text;
    const char *skeleton; /* NULL until tn_text_outline() */
} TnLine;

typedef struct {
    char *storage;
    GStringChunk *strings;
    GArray *lines; /* of TnLine; NULL if it is not text */
} TnText;

/* Anything with a NUL byte, or over 64 MiB, is not. */
bool tn_is_text(GBytes *bytes);

TnText tn_text_read(GBytes *bytes, const TnCompareRules *rules);
void tn_text_clear(TnText *text);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnText, tn_text_clear)

static inline const TnLine *tn_text_line(const TnText *text, guint index)
{
    return &g_array_index(text->lines, TnLine, index);
}

/* Gives each line its skeleton (fdo/judge/words.h), and returns how many lines have each. */
GHashTable *tn_text_outline(TnText *text);

/* By what they say, or back to their own order. */
void tn_text_sort(TnText *text, bool by_content);
