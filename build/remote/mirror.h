#pragma once

/* A project's copy on another host, which needs only sshd, sh and rsync for it. */

#include "base/events.h"
#include "base/host.h"
#include "base/process.h"

typedef struct {
    const TnHost *host;
    TnEvents *events;
    char *project;      /* the folder here */
    char *folder;       /* its copy there; absolute */
    char *root;         /* holds that, and any files of tunan's own */
    char *architecture; /* as uname has it */

    char *state; /* a folder here */
    char *token; /* kept on both sides, to notice that one has lost its state */
    int lock;
} TnMirror;

/* Connects, and makes the folders there. Only one process has a mirror open at a time. `project`
 * is absolute. The host and the events must outlive the mirror. */
TnMirror *tn_mirror_open(const TnHost *host, const char *project, TnEvents *events, GError **error);
void tn_mirror_free(TnMirror *mirror);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnMirror, tn_mirror_free)

/* While the optimiser works in the project's copy, `saved` in the root holds what that held. This
 * puts it back. Opening a mirror does too, in case the optimiser was killed. */
#define TN_MIRROR_RESTORE_SCRIPT                                                                   \
    "if [ -d saved ]; then rm -rf tree && mv saved tree; fi; rm -rf images\n"

/* A mirror's `state`, within the state folder of its project. */
char *tn_mirror_state_folder(const TnHost *host, const char *project_state);

/* Lets other processes open it. After this, only tn_mirror_run() may be used. */
void tn_mirror_unlock(TnMirror *mirror);

/* The project's copy on `host`, or NULL if it was never sent there. Uses no network. */
char *tn_mirror_folder(const TnHost *host, const char *project);

/* Sends what has changed here since the last time, and removes there what was removed here. What
 * builds made, on either side, is left out. */
bool tn_mirror_sync(TnMirror *mirror, GError **error);

/* What the last sync took for sources: its keys are their names, relative to the project. */
GHashTable *tn_mirror_sources(const TnMirror *mirror);

/* Copy one file or folder, by absolute paths. The folder above the destination is made. */
bool tn_mirror_send(const TnMirror *mirror, const char *here, const char *there, GError **error);
bool tn_mirror_fetch(const TnMirror *mirror, const char *there, const char *here, GError **error);

/* tn_run() on the host. `spawn->folder` is there, and starts from the project's copy.
 * `spawn->environment` holds only additions; a PATH among them goes in front of the host's. With
 * TN_STREAM_NULL as its input, the command and all it starts end when tunan or the connection
 * does; with another, when tunan is interrupted. An `interactive` one gets a terminal. A lost
 * connection is an error. */
bool tn_mirror_run(const TnMirror *mirror, const TnSpawn *spawn, TnExit *exit, GError **error);

/* Runs a script of any length in `root`. Appends its output to `output`, which may be NULL. Any
 * status but 0 is an error. */
bool tn_mirror_script(const TnMirror *mirror, const char *script, GString *output, GError **error);

/* Appends lines that run `command` on all of `paths`, a few hundred at a time. */
void tn_script_for_each(GString *script, const char *command, const char *const *paths);

/* Gives files the time stamp TN_SHIM_AGED_TIME. */
#define TN_AGE_COMMAND "env TZ=UTC0 touch -c -t 197001010000.01"

/* rsync with `options`, for `names` (NULL: no list) below `from`. */
bool tn_mirror_rsync(const TnMirror *mirror, const char *const *options, const char *const *names,
                     const char *from, const char *to, GString *output, GError **error);

/* The name that rsync printed as `name`. */
char *tn_rsync_unescape(const char *name);
