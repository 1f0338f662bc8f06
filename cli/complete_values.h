/* What may follow each option, and stand as each command's arguments. */
#pragma once

#include "base/option.h"

typedef struct {
    const char *word;   /* what has been typed of it */
    size_t settled;     /* how many of its bytes stay, as "--host=" does */
    const char *folder; /* that of -C, or NULL */
    const char *kind;   /* the answer's first line */
    GString *lines;
} TnOffers;

/* Adds VALUE if it fits the word. MEANING may be NULL. */
void tn_offer(TnOffers *offers, const char *value, const char *meaning);

/* What SOURCE has, and the WORDS of an option's row, which may be NULL. It creates nothing, and
 * keeps errors to itself. */
void tn_offer_values(TnOffers *offers, TnCompletionSource source, const char *words);
