/* Durations and sizes as people type them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A number with no unit counts in UNIT seconds. The units are ms, s, m or min, h and d. */
bool tn_parse_duration(const char *text, double unit, double *seconds);

/* K, M, G and T are powers of 1000, and Ki, Mi, Gi and Ti of 1024. A B may follow. */
bool tn_parse_size(const char *text, guint64 *bytes);
