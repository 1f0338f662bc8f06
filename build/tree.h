#pragma once

/* An open tree, for the files of build/ alone. */

#include "base/project.h"
#include "base/words.h"
#include "build/remote/mirror.h"
#include "build/result.h"
#include "build/state.h"
#include "build/variant/ledger.h"
#include "build/variant/variant.h"
#include "installer/toolchain.h"

typedef enum {
    TN_SYSTEM_MAKE,
    TN_SYSTEM_AUTOTOOLS,
    TN_SYSTEM_CMAKE,
    TN_SYSTEM_MESON,
    TN_SYSTEM_NINJA,
    TN_SYSTEM_MAVEN,
    TN_SYSTEM_TARGETS,
    TN_SYSTEM_COMMAND,
} TnSystem;

typedef struct TnTree TnTree;

struct TnTree {
    TnProject *project;
    const char *folder;
    TnEvents *events;
    char *state_folder;
    char *own_folder; /* the engine's part of it */
    int folder_lock, state_lock;

    /* From the options and tunan.ini. */
    TnSystem system;
    char *directory;  /* where the build system runs; relative to `folder` unless absolute */
    TnWords *command; /* of TN_SYSTEM_COMMAND */
    TnWords *targets, *variables;
    TnWords *launcher;    /* ccache, distcc or icecc */
    TnWords *environment; /* NAME=VALUE for the launcher */
    int jobs;
    bool keep_going, dry_run, explain, colour, lock_only, remake_all;
    bool in_workspace, was_trained_here;
    char *seen_as;
    TnWords *other_folders;
    char *store; /* the folder of stored outputs */

    char *toolchain_spec;
    TnToolchain *toolchain;
    char *machine; /* the architecture that builds, as uname has it */
    char *target;  /* the toolchain's, if that is another architecture; else NULL */
    TnVariant *preset;
    TnVariant *kept;

    const TnHost *host; /* both NULL on this machine */
    TnMirror *remote;
    char *program;         /* the one that the goals name, where that is known */
    TnWords *declared;     /* the outputs of the targets in tunan.ini */
    TnLedger *ledger;      /* of the place that builds */
    TnLedger *ledger_here; /* with a host, that of this machine; else NULL */
    bool commands_differ; /* from those of the last build, as far as a brief ledger needs to know */
    TnBuildResult *failed;
};

/* A path below the engine's state folder. */
char *tn_tree_own_path(const TnTree *tree, const char *name);

/* A path in the project, unless `name` is absolute; and whether something is there. */
char *tn_tree_path(const TnTree *tree, const char *name);
bool tn_tree_has(const TnTree *tree, const char *name);

/* `path` as messages show it: relative to the project where it lies inside. */
const char *tn_tree_show(const TnTree *tree, const char *path);

/* The compiler that stands for the project's in a check: the toolchain's, else the one that
 * compiled last, else $CC or cc. NULL if there is none. */
const TnCompiler *tn_tree_usual_compiler(const TnTree *tree);

/* Adds to an error how to give a build command. Returns false. */
bool tn_hint_build_command(GError **error);
