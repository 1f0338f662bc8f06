/* How much memory this process and its children may still take. */
#pragma once

#include <glib.h>

/* In bytes: what the kernel counts as available, or a control group's limit where that is less. */
guint64 tn_available_memory(void);
