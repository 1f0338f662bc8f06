#pragma once

/* Building a project, in any variant, with its own build system.
 *
 * Each compile and link passes through a shim that adds the variant's flags and records it.
 * Before a build, the outputs that another variant made are given an old time stamp, so that the
 * build system remakes them itself (build/variant/ageing.h). Where a variant made an output before
 * from the same inputs, the shim puts that back in place of compiling. */

#include <glib.h>
#include <stdbool.h>

#include "base/events.h"
#include "base/host.h"
#include "build/remote/mirror.h"
#include "build/result.h"
#include "build/state.h"
#include "build/variant/variant.h"
#include "installer/toolchain.h"

/* Zero means "as tunan.ini's [build] says, else the default". Everything is copied. */
typedef struct {
    const char *folder;           /* NULL: the current one */
    const char *command;          /* a shell command line, in place of the build system */
    const char *const *argv;      /* the same, with no shell */
    const char *const *arguments; /* targets, VAR=VALUE, or source files */
    const char *toolchain;
    const char *preset; /* its flags come before each variant's */
    const TnHost *host; /* build there, and bring the products home; must outlive the tree */
    int jobs;           /* negative: no limit */
    bool keep_going, dry_run;
    bool explain;     /* say why each output is remade */
    bool colour;      /* have the compilers colour their messages */
    bool brief;       /* a result's `outputs` need only have what was remade, which is quicker */
    bool ignore_kept; /* don't default to the kept variant's toolchain and command */
    bool lock_only;   /* open it just to keep other builds out, and to mend a killed one */
    bool remake_all;  /* even what is up to date, so that all of it is recorded */

    /* For a build in a copy of a project, which has a state of its own (build/transfer.h). */
    const char *state_folder;
    const char *const *other_folders; /* outside it, where its build keeps outputs too */
    const char *store;                /* the project's own folder of stored outputs */
    const char *seen_as;   /* the project's path, for debug information, if the copy has another */
    bool was_trained_here; /* the variant's profile is of these very commands and sources */
    TnMirror *mirror;      /* open, for `host`; it stays the caller's */
} TnBuildOptions;

typedef struct TnTree TnTree;

/* Names the tree that an ancestor process holds, which this one would wait for in vain. */
#define TN_HOLDER_VARIABLE "TUNAN_HOLDS_TREE"

/* Reads tunan.ini, finds the build system and the toolchain, and takes the tree's lock, waiting
 * with a message while another tunan holds it. `events` must outlive the tree. */
TnTree *tn_tree_open(const TnBuildOptions *options, TnEvents *events, GError **error);
void tn_tree_close(TnTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnTree, tn_tree_close)

/* The project's folder: absolute, with no symbolic links. */
const char *tn_tree_folder(const TnTree *tree);

/* An existing folder outside the tree that belongs to this project and lasts between runs. Its
 * subfolder "build" is the engine's; keep files of your own in another. */
const char *tn_tree_state_folder(const TnTree *tree);

/* Where the build system runs: absolute. It may not exist yet, and may be outside the project. */
char *tn_tree_build_folder(const TnTree *tree);

/* NULL where the project's own compilers serve; so is its name as it was spelled. */
const TnToolchain *tn_tree_toolchain(const TnTree *tree);
const char *tn_tree_toolchain_spec(const TnTree *tree);

/* The project's copy on the host of the options, or NULL. The outputs of a build there have the
 * paths that they have here, to which all but objects are copied; compilers have the host's. A
 * variant's inputs are sent along. */
const TnMirror *tn_tree_mirror(const TnTree *tree);

/* The kept variant; NULL if there is none, or if the options ask for a preset, another
 * toolchain or another host, which it was not made for. */
const TnVariant *tn_tree_kept(const TnTree *tree);

/* "make", "autotools", "cmake", "meson", "ninja", "maven", "targets" or "command". */
const char *tn_tree_system(const TnTree *tree);

/* Brings the tree up to date in `variant` (NULL: the project as it is). Fails, with the cause and
 * the last lines of output, if the build does or if compiles got past the shim. Whatever state a
 * failure, a signal or kill -9 leaves, the next build mends it. */
TnBuildResult *tn_tree_build(TnTree *tree, const TnVariant *variant, GError **error);

/* After tn_tree_build() failed: the steps that it ran, with no outputs. Belongs to the tree. */
const TnBuildResult *tn_tree_failed_build(const TnTree *tree);

/* Whether tunan saw the file at `path` made, as it is in `copy`. */
bool tn_tree_has_record(const TnTree *tree, const char *path, const char *copy);

/* Writes compile_commands.json in the project's folder, unless another program's is there. */
bool tn_tree_write_compile_commands(TnTree *tree, GError **error);
