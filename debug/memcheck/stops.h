/* A sanitizer's report as a stop under a debugger. Every runtime, static or shared, passes each
 * report's last line to one function, with the faulting code still on the stack. A breakpoint there
 * changes nothing of what the sanitizer does next. */
#pragma once

#include "debug/launch/target.h"
#include "debug/session.h"

#define TN_SANITIZER_HOOK "__sanitizer_report_error_summary"

/* Gives a target that has a sanitizer that breakpoint, and its options on this machine. */
void tn_sanitizer_set_up(TnTarget *target);

/* Adds the words, if any are needed, that run those which follow with the same options elsewhere.
 */
void tn_sanitizer_add_launcher(TnWords *words, const TnTarget *target);

/* Adds what has gdb's own prompt show the program's frame at such a stop. */
bool tn_sanitizer_add_prompt_script(TnWords *argv, const TnTarget *target, GError **error);

/* Whether the user has asked ASan or MSan to go on after an error. */
bool tn_sanitizer_is_told_to_recover(const TnDebugRequest *request);

/* Completes a stop at that breakpoint, once, and leaves any other as it is: says what was found,
 * adds the finding, and makes it a crash if the program would not go on. */
void tn_sanitizer_explain_stop(TnSession *session, TnStop *stop);

/* Of the runtime's frames at such a stop, leaves only the one that was called from outside. */
void tn_sanitizer_tidy_stack(GPtrArray *frames);
