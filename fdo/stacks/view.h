/* Tables of a call tree, as text and as JSON at once. docs/json.md has the fields. */
#pragma once

#include "base/json.h"
#include "fdo/stacks/rows.h"

typedef struct {
    const TnCallTree *tree;
    size_t limit; /* of rows in a table */
    GString *text;
    json_t *json; /* an object, which starts with the totals */
} TnTimeView;

TnTimeView tn_view_new(const TnCallTree *tree, size_t limit);
void tn_view_clear(TnTimeView *view);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnTimeView, tn_view_clear)

/* Each adds one table. */
void tn_view_functions(TnTimeView *view, TnGrouping grouping, bool lists_callers);
void tn_view_lines(TnTimeView *view);
void tn_view_libraries(TnTimeView *view);
void tn_view_threads(TnTimeView *view);

/* For other tables. */

/* Parts the text from the last table. */
void tn_view_begin(TnTimeView *view);

/* A new object for a row of functions. With `text`, its callers are listed there too. */
json_t *tn_view_function(const TnCallTree *tree, const TnTimeRow *row, GString *text);

/* Adds the members for a row's time to `object`, and returns that. */
json_t *tn_view_time(const TnCallTree *tree, const TnTimeRow *row, json_t *object);

/* A new string, such as "solver.c:42 (sweep)", with the file's path from the current folder. */
char *tn_view_place(const TnCallTree *tree, uint32_t node);

json_int_t tn_view_count(double samples);
