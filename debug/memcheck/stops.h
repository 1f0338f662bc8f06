/* A sanitizer's report as a stop under a debugger. Every runtime, static or shared, passes each
 * report's last line to one function, with the faulting code still on the stack. A breakpoint there
 * changes nothing of what the sanitizer does next. */
#pragma once

#include "debug/session.h"

/* Completes a stop at that breakpoint, once, and leaves any other as it is: says what was found,
 * adds the finding, and makes it a crash if the program would not go on. */
void tn_sanitizer_explain_stop(TnSession *session, TnStop *stop);
