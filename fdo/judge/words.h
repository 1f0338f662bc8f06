/* A line of a program's output as words, and what its wording says of a number in it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* It points into the line. Punctuation is a word of its own, so that "t=1.5," has a number. */
typedef struct {
    const char *start;
    size_t length;
    size_t digits; /* the length of the number that it starts with, or 0; the rest is its unit */
    double value;
} TnWord;

/* Of TnWord. */
GArray *tn_split_words(const char *line);

bool tn_words_are_equal(const TnWord *one, const TnWord *other);
bool tn_units_are_equal(const TnWord *one, const TnWord *other);

/* The weight of a number's last digit. */
double tn_word_resolution(const TnWord *word);

/* The line with "#" for each number, and one space between words. */
char *tn_line_skeleton(const char *line);

typedef enum {
    TN_LABEL_NONE,
    TN_LABEL_MAYBE_CLOCK, /* a duration, a rate or a process id, or else a simulation's own */
    TN_LABEL_CLOCK,       /* such as "took 3 s" */
} TnLabel;

TnLabel tn_word_label(const char *line, const GArray *words, guint index);

/* Such as "ms" or "MB", which a program may choose by the size of the number before it. */
bool tn_word_is_unit(const TnWord *word);

/* The line with "<now>" for each date and time of day between SINCE, in seconds since the epoch,
 * and now; or NULL if it has none. A date that is long past or far off is a result like any other.
 */
char *tn_mask_dates(const char *line, gint64 since);
