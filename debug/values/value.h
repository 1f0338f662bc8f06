/* Values as ranks report them, so that two reports are equal only if the whole values are:
 *
 *     text     the value as it prints
 *     cut      true if that leaves something out
 *     shape    where it may: the type and bounds, for an array of numbers
 *     digests  likewise: those of its consecutive parts, or one of its unabridged text
 *     alone    the rank, if the value could not be read in full; it is then equal to no other
 */
#pragma once

#include "debug/array/array.h"
#include "debug/survey.h"

/* Takes {expression, format}, where a format such as "/x" may be null. Answers with a value. */
extern const TnQuestion tn_question_value;

/* Answers with an array of values, each with its `name`. */
extern const TnQuestion tn_question_locals;

/* How many elements each of an array's digests is of. */
guint64 tn_value_part_length(const TnArray *array);
