#pragma once

/* The records of agent/shim/protocol.h. One is held as a pointer to its first field. */

#include <glib.h>
#include <stdbool.h>

/* Takes the next record from the bytes between `*next` and `end`. NULL if no whole one is left. */
const char *tn_record_take(const char **next, const char *end);

/* With its closing NUL. */
size_t tn_record_size(const char *record);

/* The first value of `key`, or "". */
const char *tn_record_value(const char *record, const char *key);
bool tn_record_is(const char *record, const char *key, const char *value);

/* Goes through the values of `key`, moving `*cursor`, which starts as the record. */
const char *tn_record_next(const char **cursor, const char *key);

/* Copies of the values of `key`. */
char **tn_record_values(const char *record, const char *key);

/* A NULL value adds nothing. */
void tn_record_put(GString *bytes, const char *key, const char *value);
void tn_record_put_all(GString *bytes, const char *key, const char *const *values);
void tn_record_close(GString *bytes);

/* A copy of whole records, with the path `from` changed to `to` in every field. */
GString *tn_records_replace_path(const char *bytes, size_t size, const char *from, const char *to);
