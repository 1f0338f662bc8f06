/* What it takes to put the user's folder back, kept on disk before the folder is touched. So
 * whoever comes next can do it: tunan, its guardian or a later command.
 *
 * In the lab's folder:
 *   undo       a record {root…, shared…, originals, complete}: the scope, the prefix of the copies
 * of what it held, and whether those are of all its files. There is something to undo for as long
 * as this exists undo.log   the runner's records of accesses (agent/run/protocol.h), of which the
 * writes count; `fPATH` for a whole folder; and `mW`, where W is the TnWatch from there on
 *
 * Only what the log accounts for is put back. Any other change is the user's, and stays. */
#pragma once

#include "fdo/lab/file_set.h"

/* How a change is known for a command's, from the surest way to the least. Where it is a guess, a
 * copy of the file is kept (TN_REPLACED_FOLDER). */
typedef enum {
    TN_WATCH_TRACED = '0', /* the log has it */
    TN_WATCH_REPEAT = '1', /* or it is a compiled file, or is new and named like one in the log */
    TN_WATCH_NEW = '2',    /* or it is new, and no source */
    TN_WATCH_ANY = '3',    /* or it is new, or is no source */
} TnWatch;

typedef struct TnUndo TnUndo;

/* ORIGINALS is the prefix of the copies. They are synced to disk first. */
TnUndo *tn_undo_begin(const char *lab, const TnFileSet *scope, const char *originals, bool complete,
                      GError **error);
void tn_undo_free(TnUndo *undo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnUndo, tn_undo_free)

const char *tn_undo_log_path(const TnUndo *undo);

/* Call it before changing the files at PATHS. */
bool tn_undo_note(TnUndo *undo, const GPtrArray *paths, GError **error);

/* The same for a folder and all that is or will be in it. */
bool tn_undo_note_folder(TnUndo *undo, const char *path, GError **error);

/* Call it before a command. */
bool tn_undo_watch(TnUndo *undo, TnWatch watch, GError **error);

/* Whether the change to the file at PATH is tunan's, or one of its commands'. */
bool tn_undo_claims(TnUndo *undo, const char *path);

/* Lets the changes stand. */
bool tn_undo_forget(const char *lab, GError **error);

bool tn_undo_is_pending(const char *lab);

/* Undoes what is pending. If it comes LATE, the log may have lost its end with the machine, and the
 * user may have been at work since, so copies are kept of what it replaces. */
bool tn_undo_roll_back(const char *lab, bool late, GError **error);
