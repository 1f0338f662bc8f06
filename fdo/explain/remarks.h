/* What GCC (-fopt-info) and Clang (-Rpass) say of vectorising and inlining. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef enum {
    TN_REMARK_VECTORISED,     /* at a loop's first line */
    TN_REMARK_NOT_VECTORISED, /* likewise */
    TN_REMARK_NOT_INLINED,    /* at a call */
} TnRemarkKind;

/* Its strings are interned. */
typedef struct {
    const char *file; /* as the compiler was given it */
    uint32_t line;
    TnRemarkKind kind;
    const char *text; /* the compiler's own words; NULL where it gives no reason */
} TnRemark;

/* A new array of those in a build's output. Other lines are passed over. */
GArray *tn_remarks_parse(const char *output);
