/* What --allow lets a winner be, beyond the same program made faster. A set of them is a word of
 * these bits. */
#pragma once

#include "base/error.h"

enum {
    TN_ALLOW_COMPILER = 1 << 0,
    TN_ALLOW_ALLOCATOR = 1 << 1,
    TN_ALLOW_ENVIRONMENT = 1 << 2,
    TN_ALLOW_BINDING = 1 << 3,
    TN_ALLOW_CPU = 1 << 4,
    TN_ALLOW_LAYOUT = 1 << 5,

    TN_ALLOWS_ROUNDING = TN_ALLOW_COMPILER | TN_ALLOW_CPU,
    TN_ALLOWS_LIBRARIES = TN_ALLOWS_ROUNDING | TN_ALLOW_ALLOCATOR,
};

/* LIST is that of --allow, or NULL for none. */
bool tn_permissions_parse(const char *list, unsigned *permissions, GError **error);

/* Such a list; NULL for none. */
char *tn_permissions_name(unsigned permissions);
