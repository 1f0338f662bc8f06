#pragma once

/* The build systems: telling which one a project has, configuring it, and its command line. */

#include "build/tree.h"

/* Sets the tree's `system` and `directory`. */
bool tn_system_detect(TnTree *tree, GError **error);

const char *tn_system_name(const TnTree *tree);

/* The name of the build system in a folder with no tunan.ini, or NULL. */
char *tn_system_of_folder(const char *folder);

/* Whether tunan.ini or the folder says how to build anything. */
bool tn_system_exists(const TnProject *project);

/* Fails with the message for a folder where it does not. */
bool tn_system_refuse(const char *folder, GError **error);

typedef enum {
    TN_CONFIGURED_BY_USER, /* or it needs no configuring */
    TN_CONFIGURED_FOR_TOOLCHAIN,
    TN_CONFIGURED_NOT_YET, /* in a dry run */
} TnConfigured;

/* Configures a tree that is not, and anew one that tunan configured for another toolchain. A tree
 * that the user has configured, or has touched the configuration of, is left as it is. */
bool tn_system_configure(TnTree *tree, TnConfigured *configured, GError **error);

/* The command that builds, in the tree's `directory`. Adds to `environment` what it needs. NULL
 * `*argv` means that there is nothing to run. */
bool tn_system_command(TnTree *tree, TnWords **argv, TnWords *environment, GError **error);
