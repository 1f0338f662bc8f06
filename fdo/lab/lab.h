/* The lab is where the optimiser builds and runs, so that the user's folder only ever holds what it
 * held, or a proved winner.
 *
 * It begins with a snapshot of the folder. Each build starts from that, in a workspace, and is kept
 * as an image; each run starts from an image. Paths here are always the ones that the files have in
 * the user's folder. */
#pragma once

#include "build/build.h"
#include "fdo/lab/accesses.h"
#include "fdo/lab/image.h"

/* From the best to the last resort. */
typedef enum {
    TN_LAB_NAMESPACE, /* a copy, mounted at the project's own path */
    TN_LAB_COPY,      /* a copy at another path */
    TN_LAB_IN_PLACE,
} TnLabWay;

/* What a project turned out to need. A lab that finds one more fails, and the next is given these.
 */
typedef struct {
    TnLabWay way;
    char *why;            /* not the way before it, as a clause */
    TnWords *roots;       /* folders outside the project that its build writes in */
    bool copies_all;      /* a command writes in a very large file, so none is shared */
    bool untraced_builds; /* tracing changes what they do */
    bool untraced_runs;
} TnLabNeeds;

void tn_lab_needs_clear(TnLabNeeds *needs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnLabNeeds, tn_lab_needs_clear)

/* Another machine, which shares this one's files. */
typedef struct {
    const char *name; /* of the host; or else a launcher line, such as srun's */
    TnHost *host;
} TnBuildMachine;

typedef struct {
    const char *folder; /* absolute, with no links */
    const char *command, *toolchain;
    int jobs;
    const TnHost *host;
    const char *const *lines; /* the commands that will run, which may name the folder */
    const GArray *machines;   /* of TnBuildMachine, where all but the baseline is built; or NULL */
    const char *preset;       /* or NULL */
    const char *name;         /* of the first build, if not "the baseline" */
} TnLabOptions;

typedef struct TnLab TnLab;

enum {
    TN_LAB_MOST_PLACES = 8,
};

/* Opens a lab, and returns what WORK makes in it, or NULL. A lab that finds that the project needs
 * more of it is followed by one that has that, in which WORK begins again. */
void *tn_lab_use(const TnLabOptions *options, TnEvents *events,
                 void *(*work)(TnLab *lab, const void *data, GError **error), const void *data,
                 GError **error);

/* After any failure: whether it was the lab's own, or an interrupt, so that nothing can go on; and
 * whether a lab that is opened with the new needs may do better. */
bool tn_lab_is_broken(const TnLab *lab);
bool tn_lab_must_move(const TnLab *lab);

/* For a baseline that failed: has the next lab do without what this one may have caused that by. */
void tn_lab_doubt(TnLab *lab, const GError *failure);

/* For builds that work only at the project's own path. If they don't have it, fails, and has the
 * next lab work in place. */
bool tn_lab_require_own_path(TnLab *lab, const char *why, GError **error);

/* The project's folder or the lab's, if its disk is all but full; else NULL. A command then fails
 * for what looks like a reason of its own. */
const char *tn_lab_full_folder(const TnLab *lab);

/* "namespace", "copy", "in-place" or "host". */
const char *tn_lab_way_name(const TnLab *lab);

const TnHost *tn_lab_host(const TnLab *lab);
const TnToolchain *tn_lab_toolchain(const TnLab *lab);

/* A variant that adds nothing, and names the lab's toolchain, command and host. */
TnVariant *tn_lab_variant(const TnLab *lab, const char *name);

/* The project's folder; its path in debug information; and the snapshot's copy of it. */
const char *tn_lab_project(const TnLab *lab);
const char *tn_lab_compiled_in(const TnLab *lab);
char *tn_lab_sources(const TnLab *lab);

/* It belongs to the lab. */
typedef struct {
    TnImage *image;
    TnBuildResult *result;
    char *state; /* the engine's, for this image */
} TnBuild;

/* The paths of its programs and shared libraries, sorted; and of the image's copies of those. */
TnWords *tn_build_linked(const TnBuild *build);
TnWords *tn_build_binaries(const TnBuild *build);

/* A digest of their machine code, or of all that is loaded; and the size of that code. */
char *tn_build_code_digest(const TnBuild *build, bool with_data);
uint64_t tn_build_code_size(const TnBuild *build);

/* Whether their machine code is the same, to the byte. */
bool tn_builds_have_same_code(const TnBuild *one, const TnBuild *other);

/* Whether the project says how to build anything. */
bool tn_lab_has_build(const TnLab *lab);

/* The project as it is, all of it remade if it has a build. It comes first, and the other builds
 * start from it. */
const TnBuild *tn_lab_build_baseline(TnLab *lab, GError **error);

/* From now on, a build is only the baseline with the variant's recipe beside it. */
void tn_lab_stop_compiling(TnLab *lab);

typedef struct {
    const TnVariant *variant;
    const TnBuild *build;   /* the outcome is this... */
    GError *failure;        /* ...or this; or neither, if it was not begun */
    const char *preset;     /* in place of the lab's; or NULL */
    const TnImage *sources; /* to build all of, in place of the baseline's; or NULL */
    GString *output;        /* gets what the build prints, in place of the log; or NULL */
} TnBuildJob;

/* Makes each variant the kept one of a workspace, or has none kept for a plain one, and builds it,
 * several at once. MAY_BEGIN, unless
 * it is NULL, is asked before each. Fails only if the lab breaks. */
bool tn_lab_build_all(TnLab *lab, TnBuildJob *jobs, size_t count,
                      bool (*may_begin)(size_t index, void *data), void *data, GError **error);

const TnBuild *tn_lab_build(TnLab *lab, const TnVariant *variant, GError **error);

/* A digest of the baseline, and of all that it was made from and that commands with these accesses
 * read. NULL if some of that could not be seen. */
char *tn_lab_fingerprint(const TnLab *lab, const TnAccesses *accesses);

/* The snapshot, with the files at PATHS as the copy at PREFIX has them. One that is not there goes
 * only if the build reads it. It belongs to the lab. */
const TnImage *tn_lab_other_sources(TnLab *lab, const char *prefix, const TnWords *paths,
                                    GError **error);

/* Frees the room of a build that nothing is made from. */
void tn_lab_discard(TnLab *lab, const TnBuild *build);

/* How many builds run at once. */
unsigned tn_lab_width(const TnLab *lab);

/* How long that many builds take, side by side, where one alone takes 1. */
double tn_lab_time_for(const TnLab *lab, unsigned builds);

/* How many workspaces there is room for, in which commands can run at once. */
unsigned tn_lab_places(const TnLab *lab);

/* Has the next commands start from IMAGE. Each then goes on from what the one before it left. The
 * first is for place 0, where all that runs alone does. */
bool tn_lab_activate(TnLab *lab, const TnImage *image, GError **error);
bool tn_lab_activate_at(TnLab *lab, unsigned place, const TnImage *image, GError **error);

typedef enum {
    TN_TRACE_NEVER, /* it is under a tracer of its own */
    TN_TRACE_IF_NEEDED,
    TN_TRACE_ALL, /* to learn which files it uses */
} TnTracing;

/* It is started for one command, and stopped after it. */
typedef struct {
    const char *const *argv;
    const char *ready;   /* a shell line that succeeds once it answers */
    bool checks_absence; /* that line must fail before */
    bool is_warmed;      /* by one more run of the command */
} TnServer;

typedef struct {
    const char *const *argv;
    const char *prepare;         /* a shell line to run first, untimed; or NULL */
    const char *const *settings; /* NAME=VALUE; or NULL */
    double time_limit;
    TnTracing tracing;
    bool fast_clock; /* see agent/run/clock.c */
    TnServer server; /* with no `argv` for none */
} TnLabRun;

/* What a command and all that it started took; or its server, if it has one. */
typedef struct {
    double cpu_seconds, system_seconds; /* the second are part of the first */
    double memory;                      /* bytes, of its largest process */
    double preemptions;
} TnUsage;

typedef struct {
    TnExit exit;
    TnUsage usage;
    bool prepare_failed;  /* the rest is then of that */
    char *server_failure; /* as in "ended before it was ready"; the status is then not 0 */
    GBytes *output, *errors;
    TnAccesses *accesses; /* NULL unless all were asked for, and could be seen */
    bool ignored_build; /* they were asked for, and it was seen to open none of the build's outputs
                         */
} TnOutcome;

void tn_outcome_clear(TnOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnOutcome, tn_outcome_clear)

/* The last lines that it printed, for an error to quote. */
char *tn_outcome_ending(const TnOutcome *outcome);

/* Runs it in the project's folder, and ends all that it started. Any exit status is success. */
bool tn_lab_run(TnLab *lab, const TnLabRun *run, TnOutcome *outcome, GError **error);

typedef enum {
    TN_SHARING_NONE,
    TN_SHARING_TURNS, /* each has the machine in its turn, and is stopped in the others' */
    TN_SHARING_CORE,  /* a group is kept on one core */
} TnSharing;

/* Commands that run at once: one in each of the first COUNT places. */
typedef struct {
    TnSharing sharing;
    unsigned count;
    unsigned group; /* so many neighbours share a core; with turns, all */
} TnCompany;

/* The same for a company. The seconds of an outcome are then those of its turns, or its processor
 * time. */
bool tn_lab_run_together(TnLab *lab, TnCompany company, const TnLabRun *runs, TnOutcome *outcomes,
                         GError **error);

/* The files that commands have made, changed or removed since the last activation. It maps the path
 * of each to one at which it can be read until the next command, or to NULL if it is gone. */
GHashTable *tn_lab_changes(TnLab *lab, unsigned place, GError **error);

/* An image of the workspace as it is now, which belongs to the lab. */
const TnImage *tn_lab_capture(TnLab *lab, GError **error);

/* Whether the file at PATH is private to a workspace. For one that is not, the second takes its
 * path as the user gave it, and gives one here with its content and time, which lasts until the
 * next call; or NULL. */
bool tn_lab_holds(const TnLab *lab, const char *path);
char *tn_lab_fetch_outside(TnLab *lab, const char *path);

/* The exchange is for files that tunan and the commands hand each other. These give the path of
 * NAME in it, here and as commands see it; make it an empty folder on both sides; and copy it over.
 */
char *tn_lab_exchange_path(const TnLab *lab, const char *name);
char *tn_lab_exchange_path_there(const TnLab *lab, const char *name);
bool tn_lab_exchange_empty(TnLab *lab, const char *name, GError **error);
bool tn_lab_exchange_send(TnLab *lab, const char *name, GError **error);
bool tn_lab_exchange_fetch(TnLab *lab, const char *name, GError **error);

/* The path of one of tunan's agents, as commands see it. */
char *tn_lab_agent(const TnLab *lab, const char *name);

/* Puts WINNER in the user's folder, all of it or nothing. If a file that went into it has changed
 * since the snapshot, puts only its recipe there, and sets *MOVED to that file's path. Nothing may
 * be built or run afterwards. */
bool tn_lab_publish(TnLab *lab, const TnBuild *winner, char **moved, GError **error);
