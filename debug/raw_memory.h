/* Raw memory of a stopped process. What is read may be garbage, so trust nothing in it. */
#pragma once

#include "debug/session.h"

/* SIZE bytes and a zero, to be freed, from where an expression in C or an address points. NULL
 * unless they can all be read. */
void *tn_read_at(TnSession *session, TnPlace place, const char *expression, size_t size);
void *tn_read_address(TnSession *session, TnPlace place, guint64 address, size_t size);

/* That of PLACE's thread, or 0. */
guint64 tn_read_stack_pointer(TnSession *session, TnPlace place);
