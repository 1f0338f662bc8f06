/* GCC's AutoFDO format: 32-bit words in the machine's byte order, and 64-bit counts as two.
 *
 *     0x67636461, version, 0
 *     0xa8000000, summary                                        from version 3
 *     0xaa000000, length, [count, file...], count, { name, [file index] }...
 *     0xac000000, length, count, { u64 entries, [u64 timestamp], body }...
 *     0xae000000, 0, 0
 *     0xaf000000, length, 128 x { lines, u64 lowest count }      read up to GCC 8
 *
 *     body     = name index, P, C, P x line, C x { position, body }
 *     line     = position, T, u64 count, T x { 7, u64 name index, u64 count }
 *     position = offset from the declaration << 16 | discriminator
 *
 * What is in brackets came with version 3. A string is its length and its bytes with a NUL:
 * version 1 counts and pads in words, and later ones count bytes. */
#pragma once

#include "fdo/profile/dialect.h"
#include "fdo/profile/profile.h"

/* Every count is multiplied by this: GCC takes 1 for "never ran", and rounds small counts away. */
enum {
    TN_GCC_COUNT_SCALE = 16
};

/* Returns NULL if no function is left to write. */
GBytes *tn_gcc_encode(const TnProfile *profile, const TnProfileFormat *format, TnEvents *events);
