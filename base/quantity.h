/* Durations and sizes as people type them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* For a message: "--budget must be " TN_DURATION_FORMS. */
#define TN_DURATION_FORMS "a duration such as 90, 90s, 3m or 1h30m"
#define TN_SIZE_FORMS "a size such as 0, 512M or 1.5G"

/* A number with no unit counts in UNIT seconds. The units are ms, s, m or min, h and d. */
bool tn_parse_duration(const char *text, double unit, double *seconds);

/* K, M, G and T are powers of 1000, and Ki, Mi, Gi and Ti of 1024. A B may follow. */
bool tn_parse_size(const char *text, guint64 *bytes);
