/* A lab's folder is used by one tunan at a time, and is cleared away whatever becomes of that
 * tunan: by itself, by a guardian process if it is killed, or by the next command if both are.
 *
 * In the project's state folder:
 *   lab.lock      held by that tunan and its guardian together
 *   lab/owner     held by that tunan alone
 *   lab/commands  each runner holds a shared lock on it */
#pragma once

#include "base/events.h"

typedef struct TnGuard TnGuard;

/* Takes the lock, waiting with a message, mends what a dead lab left, starts the guardian, and
 * makes the empty folder LAB. */
TnGuard *tn_guard_begin(const char *lab, TnEvents *events, GError **error);

/* Undoes what is pending (fdo/lab/undo.h), removes the folder, and dismisses the guardian. A
 * failure to undo is a warning, and leaves the folder for the next command. */
void tn_guard_end(TnGuard *guard);

/* The guardian's own work. Its standard input is a pipe from tunan. */
bool tn_guard_watch(const char *lab, GError **error);

/* Puts back the project in FOLDER if a lab has died in it. Quick if none has. */
bool tn_guard_mend(const char *folder, TnEvents *events, GError **error);

char *tn_lab_folder(const char *project);
