/* Finds the objects that a C or C++ expression reads or writes, so that each can be put in another
 * way. It knows no types, and takes any text: what it does not understand it leaves as it is. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Deeper brackets and longer runs of `*` are left as they are. */
#define TN_EXPRESSION_DEPTH_MAX 64

typedef struct {
    /* What stands for OBJECT, which is a name, `a[i]`, `p->m`, `s.m` or `*p`, and whose own parts
     * have been replaced already. NULL keeps it. */
    char *(*replace)(const char *object, void *data);
    /* Tells `(T)*p` from `(a)*b`. */
    bool (*is_type)(const char *text, void *data);
    void *data;
    /* What stands for `WHOLE[INDEX]`, before that is an object. It may be NULL, or give NULL. */
    char *(*subscript)(const char *whole, const char *index, void *data);
} TnRewriter;

char *tn_expression_rewrite(const char *expression, const TnRewriter *rewriter);

/* Whether evaluating it twice could differ from evaluating it once. It may err towards yes. */
bool tn_expression_has_effects(const char *expression);

/* The elements of "{1, {x = 2, y = 3}}", which has no repeats. */
char **tn_expression_split_elements(const char *array);
