/* Has a debugger stop at each report of a sanitizer's, with a breakpoint at TN_SANITIZER_HOOK. */
#pragma once

#include "debug/launch/target.h"

/* Gives a target that has a sanitizer that breakpoint, and its options on this machine. */
void tn_sanitizer_set_up(TnTarget *target);

/* Adds the words, if any are needed, that run those which follow with the same options elsewhere.
 */
void tn_sanitizer_add_launcher(TnWords *words, const TnTarget *target);

/* Adds what has gdb's own prompt show the program's frame at such a stop. */
bool tn_sanitizer_add_prompt_script(TnWords *argv, const TnTarget *target, GError **error);

/* Whether the user has asked ASan or MSan to go on after an error. */
bool tn_sanitizer_is_told_to_recover(const TnDebugRequest *request);
