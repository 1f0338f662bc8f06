#pragma once

/* Where a tree's commands run: on this machine, or in its copy on another host. */

#include "build/tree.h"

typedef struct {
    const char *what; /* for an error: "the build", "configuring" */
    const TnWords *argv;
    const char *directory;      /* relative to the project's folder; made if need be */
    const TnWords *environment; /* NAME=VALUE, beyond the toolchain's; may be NULL */
    const TnWords *prefix;      /* on a host, a wrapper that errors don't name; may be NULL */
} TnSiteCommand;

/* The project's folder there. */
const char *tn_site_folder(const TnTree *tree);

/* Whether `directory`/`name` exists there. */
bool tn_site_has(const TnTree *tree, const char *directory, const char *name);

/* The path there of one of tunan's helper programs. */
char *tn_site_helper(const TnTree *tree, const char *name);

/* Writes a file of the engine's own there, and returns its path. */
char *tn_site_put(const TnTree *tree, const char *name, const GString *bytes, GError **error);

/* Removes each such file that holds a secret, since the commands in it have run. */
void tn_site_remove_secrets(const TnTree *tree);

/* Runs it with live output. Any status but 0 is an error that quotes the last lines. */
bool tn_site_run(const TnTree *tree, const TnSiteCommand *command, GError **error);

/* What a toolchain (or NULL) adds to the environment, as tn_mirror_run() takes it. */
TnWords *tn_toolchain_settings(const TnToolchain *toolchain);
