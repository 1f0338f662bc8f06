#pragma once

/* The targets that tunan.ini declares, or the one that source files on the command line make. */

#include "build/tree.h"

/* Where their objects go, in the project's folder. */
#define TN_TARGETS_FOLDER ".tunan"

typedef enum {
    TN_TARGET_PROGRAM,
    TN_TARGET_STATIC,
    TN_TARGET_SHARED,
    TN_TARGET_JAR,
    TN_TARGET_COMMAND,
} TnBuildTargetKind;

/* Paths are relative to the project where they lie in it. */
typedef struct {
    TnBuildTargetKind kind;
    char *name;
    char *section;    /* in tunan.ini; "" if it is not from there */
    TnWords *sources; /* for a command, its inputs */
    TnWords *outputs; /* never empty */
    GPtrArray
        *libraries;   /* of TnBuildTarget: all of the project's that it uses, each before its own */
    GPtrArray *needs; /* of TnBuildTarget: to be made before any of it is compiled */
    bool always;      /* a command with no outputs of its own */
} TnBuildTarget;

bool tn_targets_are_declared(const TnProject *project);

/* Whether the tree was given targets, and each has the suffix of a source file. */
bool tn_goals_are_sources(const TnTree *tree);

/* Of TnBuildTarget, with patterns expanded and names resolved. */
GPtrArray *tn_targets_read(const TnTree *tree, GError **error);

/* Sets their `libraries` and `needs`. Refuses unknown names and cycles of libraries. */
bool tn_targets_connect(const TnTree *tree, const GPtrArray *targets, GError **error);

/* Adds to `error` the target that `name` may misspell, or else all of them. Returns false. */
bool tn_targets_suggest(const GPtrArray *targets, const char *name, GError **error);

/* The first with that name or output, or NULL. */
TnBuildTarget *tn_targets_find(const GPtrArray *targets, const char *name);

/* The words of one of the target's keys. */
char **tn_target_words(const TnTree *tree, const TnBuildTarget *target, const char *key);

/* What to add to the folder of the file `from` to get that of the file `to`, as in "/../lib". */
char *tn_way_between(const TnTree *tree, const char *from, const char *to);

/* The graph runner's manifest (agent/graph/graph.h), and two kinds of its records. */
void tn_put_command_job(const TnTree *tree, const TnBuildTarget *target, GString *bytes);
void tn_put_jar_job(const TnTree *tree, const TnBuildTarget *target, GString *bytes);
GString *tn_targets_manifest(const TnTree *tree, const GPtrArray *targets);

/* The command that makes the tree's goals. Sets the tree's `program` if one of them can be run. */
TnWords *tn_targets_command(TnTree *tree, GError **error);
