/* Text by the columns that it takes on a terminal, where a Chinese character takes two. */
#pragma once

#include <glib.h>

/* The columns that TEXT takes on a terminal. */
int tn_text_width(const char *text);

/* As "%*s" does, but by columns: a negative WIDTH pads on the right. */
void tn_append_padded(GString *line, const char *text, int width);

/* A line of a table: the cells up to a NULL, two spaces apart. Each but the last has a width. */
void tn_append_row(GString *text, const int *widths, ...) G_GNUC_NULL_TERMINATED;

/* How many bytes of TEXT fit in that many COLUMNS, with no character cut. */
size_t tn_text_fit(const char *text, int columns);
