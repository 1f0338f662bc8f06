/* One line of a candidate's against the same line in each run of the baseline (compare.h). */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *const *runs;
    guint count;
    const char *fast; /* under a fast clock; or NULL */
    double tolerance;
} TnKnownLine;

bool tn_line_matches(const TnKnownLine *known, const char *line);

/* Whether a wrong result could show in it. */
bool tn_line_has_result(const TnKnownLine *known);

/* The number of words in which two lines differ. */
guint tn_line_distance(const char *one, const char *other);
