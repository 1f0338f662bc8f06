/* An open lab, for the files of this folder alone. */
#pragma once

#include "fdo/lab/guardian.h"
#include "fdo/lab/lab.h"
#include "fdo/lab/workspace.h"

struct TnLab {
    TnLabOptions options;
    TnLabNeeds *needs;
    TnEvents *events;
    char *state, *folder, *images_folder; /* the project's state folder, and ours in it */
    TnGuard *guard;
    bool broken, must_move, is_published;

    TnLabWay way;
    bool can_trace;
    bool has_build, compiles_nothing, builds_elsewhere;
    bool builds_afresh; /* from the snapshot, since a build from the baseline passed something over
                         */
    TnFileSet *scope;
    TnWords *repositories; /* version control's folders, which the scope leaves out */
    TnWords *borrowed;     /* what workspaces see of the real folders: the shared, and history */
    TnListing *outside;    /* very large files and sources that are not copied, as they were */
    guint64 size;          /* of the snapshot */
    TnImage *snapshot;
    GPtrArray *images;     /* all the others; a parent comes before its children */
    GPtrArray *builds;     /* of TnBuild, the baseline first */
    GPtrArray *workspaces; /* commands run in the first */
    unsigned places, width;
    double load; /* the share of this machine's cores that a build keeps busy */

    TnTree *tree; /* in place, it keeps other builds out */
    TnUndo *undo;
    TnMirror *mirror;

    char *toolchain_spec;
    TnToolchain *toolchain;
    char **environment;
    TnAccesses *build_inputs, *run_inputs; /* of the baseline; NULL where they are not known */
};

/* open.c. The first two return false. */
bool tn_lab_break(TnLab *lab);
bool tn_lab_move(TnLab *lab, TnLabWay way, GError **error, const char *why_format, ...)
    G_GNUC_PRINTF(4, 5);
TnTree *tn_lab_lock_tree(const TnLab *lab, GError **error);
const char *tn_lab_show(const TnLab *lab, const char *path);

/* snapshot.c */
bool tn_lab_take_snapshot(TnLab *lab, GError **error);
/* The one at INDEX, which is made if it is the next. */
TnWorkspace *tn_lab_workspace(TnLab *lab, unsigned index, GError **error);
/* The project's folder, as commands see it there; and as tunan does. */
char *tn_lab_view(const TnLab *lab, const TnWorkspace *workspace);
char *tn_workspace_project(const TnLab *lab, const TnWorkspace *workspace);
guint64 tn_free_bytes(const char *folder);

/* inputs.c: whether a change to a file changes what the build makes, or with RUNS what they do. */
bool tn_lab_is_input(const TnLab *lab, const char *path, bool runs);
void tn_lab_note_outside_sources(TnLab *lab);
/* A file that is not copied and has changed, or NULL. */
const char *tn_lab_changed_outside(const TnLab *lab);
/* Fails if an input has changed that the workspaces are not kept from. */
bool tn_lab_check_edits(TnLab *lab, GError **error);

/* relocation.c: whether the project can do with a copy at another path. These move the lab if not.
 */
bool tn_relocation_surround(const TnLab *lab, const TnWorkspace *workspace, GError **error);
bool tn_relocation_check_snapshot(TnLab *lab, GError **error);
bool tn_relocation_check_baseline(TnLab *lab, const TnBuild *baseline, GError **error);
bool tn_relocation_check_surroundings(TnLab *lab, const TnWorkspace *workspace, GError **error);

/* runner.c: one command under tunan-run. */
typedef struct {
    TnLab *lab;
    TnWorkspace *workspace;
    bool is_build;
    const char *const *options; /* further ones of tunan-run; or NULL */
    unsigned place;
    bool traces_all;
    char *report, *log;
    off_t log_start;
    TnWords *argv;
} TnRunner;

void tn_runner_clear(TnRunner *runner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnRunner, tn_runner_clear)

/* Fills in all that follows `options`. */
bool tn_runner_begin(TnRunner *runner, const TnLabRun *run, GError **error);
/* Reads its report. ENDING is how the runner itself ended. */
bool tn_runner_finish(TnRunner *runner, const TnExit *ending, TnOutcome *outcome, GError **error);
/* Finds out whether the kernel allows namespaces, and tracing. */
bool tn_runner_probe(const TnLab *lab, char **namespace_refusal, bool *can_trace, GError **error);

/* elsewhere.c. The first checks the machines, once the baseline is built, and sets the width.
 * CAN_OVERLAP says that two builds would not write the same file. The second gives the command that
 * runs ARGV where the workspace at PLACE is built. */
bool tn_lab_use_machines(TnLab *lab, bool can_overlap, GError **error);
char **tn_lab_build_command(const TnLab *lab, unsigned place, const TnWords *argv,
                            char **environment);

/* host.c: the workspace is the project's mirror there, and what that held waits aside. */
bool tn_host_lab_open(TnLab *lab, GError **error);
void tn_host_lab_close(TnLab *lab);
bool tn_host_lab_activate(const TnLab *lab, const TnImage *image, GError **error);
bool tn_host_lab_capture(const TnLab *lab, const TnImage *image, GError **error);
GHashTable *tn_host_lab_changes(const TnLab *lab, const TnImage *image, GError **error);
bool tn_host_lab_run(const TnLab *lab, const TnSpawn *spawn, TnExit *exit, GError **error);
/* The content of a file there. */
GString *tn_host_lab_read(const TnLab *lab, const char *path, GError **error);
bool tn_host_lab_publish(const TnLab *lab, const TnImage *image, GError **error);
