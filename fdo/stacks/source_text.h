/* A source file, by line. */
#pragma once

#include "base/events.h"

typedef struct {
    char *content;
    GPtrArray *lines;
} TnSourceText;

/* One that can't be read has no lines. That gets a warning, as does one that has changed since
 * `binary` was built from it, once. */
TnSourceText *tn_source_text_read(const char *file, const char *binary, TnEvents *events);
void tn_source_text_free(TnSourceText *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnSourceText, tn_source_text_free)

/* Counted from 1; "" for one that it lacks. */
const char *tn_source_text_line(const TnSourceText *text, uint64_t number);
