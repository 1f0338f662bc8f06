/* The counts of one function, or of one call that was inlined into it, by line. Names are
 * interned. Every array is kept in order, so that equal profiles are written alike. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int32_t offset; /* from the line where the function is declared */
    uint16_t discriminator;
    uint16_t copy; /* 0 once the body has been added to another */
} TnPosition;

typedef struct {
    const char *name;
    uint64_t count;
    bool indirect;
} TnCallTarget;

typedef struct {
    TnPosition position;
    uint64_t count;
    GArray *targets; /* of TnCallTarget, by name; NULL if it calls nothing */
} TnLineCount;

typedef struct {
    const char *name;
    TnPosition call_site; /* in the caller, if it was inlined */
    uint64_t weight;      /* bytes of code run, here and in what was inlined */
    GArray *lines;        /* of TnLineCount, by position; a count of 0 says "never ran" */
    GPtrArray *inlined;   /* of TnBody, by call site and name */
} TnBody;

TnBody *tn_body_new(const char *name);
void tn_body_free(TnBody *body);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnBody, tn_body_free)

/* Both make the entry if need be. The line is valid until the body gains another. */
TnLineCount *tn_body_line(TnBody *body, TnPosition position);
TnBody *tn_body_inlined(TnBody *body, TnPosition call_site, const char *name);

void tn_line_add_target(TnLineCount *line, const TnCallTarget *target);

/* Adds the counts of `other`, in which the copies of a block become one. */
void tn_body_add(TnBody *body, const TnBody *other);

/* A new body for a compiler that tells less apart. Call sites lose their discriminators, and so
 * do lines unless `keep_line_discriminators`; a line then counts as its hottest block. */
TnBody *tn_body_coarsen(const TnBody *body, bool keep_line_discriminators);

/* Gives each line that has no count under discriminator 0 that of its hottest block. */
void tn_body_add_whole_lines(TnBody *body);

/* The highest count of any line, here or in what was inlined. */
uint64_t tn_body_highest_count(const TnBody *body);

/* Counts stop at this, which leaves room for compilers to add them up. */
#define TN_COUNT_LIMIT (UINT64_C(1) << 56)

static inline uint64_t tn_count_sum(uint64_t a, uint64_t b)
{
    return MIN(MIN(a, TN_COUNT_LIMIT) + MIN(b, TN_COUNT_LIMIT), TN_COUNT_LIMIT);
}

static inline uint64_t tn_count_product(uint64_t a, uint64_t b)
{
    uint64_t product;

    return __builtin_mul_overflow(a, b, &product) ? TN_COUNT_LIMIT : MIN(product, TN_COUNT_LIMIT);
}
