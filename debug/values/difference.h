/* Where two ranks' values first differ. */
#pragma once

#include "debug/values/value.h"

/* One rank's value, which is read only when that is needed, and while the rank is at this stop. */
typedef struct TnValueSide TnValueSide;

/* VALUE is the rank's answer (value.h). EXPRESSION is NULL for what cannot be named. */
TnValueSide *tn_side_new(TnSession *session, TnPlace place, const char *expression, json_t *value);
void tn_side_free(TnValueSide *side);

/* Reads it now, for after the rank has moved on, unless it has more than MOST bytes. Returns how
 * many it keeps. */
size_t tn_side_keep(TnValueSide *side, size_t most);

/* Sets the `difference` of some of REPLIES, as compare.h says. SIDES has one for each reply. */
void tn_explain_differences(GPtrArray *replies, const GPtrArray *sides, bool thorough);
