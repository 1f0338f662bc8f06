/* The files that a traced command used, from the runner's log (agent/run/protocol.h). */
#pragma once

#include "agent/trace/trace.h"
#include "base/error.h"

typedef struct {
    GHashTable *paths; /* the kinds of access to each, as bits; its folder's links are resolved */
    bool has_unseen;   /* it had input with no path too */
    guint habits;      /* as bits */
} TnAccesses;

TnAccesses *tn_accesses_new(void);
void tn_accesses_free(TnAccesses *accesses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnAccesses, tn_accesses_free)

/* Where a log's paths are: VIEW is what the command saw in the place of the folder PROJECT, and
 * here that folder's files are below PREFIX. */
typedef struct {
    const char *project, *view, *prefix;
} TnLogPlace;

/* Adds the whole records among the bytes, and returns their size. */
size_t tn_accesses_read(TnAccesses *accesses, const char *bytes, size_t size, TnLogPlace place);

void tn_accesses_merge(TnAccesses *accesses, const TnAccesses *more);

/* KINDS is a string of the letters of Access. */
bool tn_accesses_have(const TnAccesses *accesses, const char *path, const char *kinds);

/* One such path that ends in SUFFIX, or NULL. */
const char *tn_accesses_find(const TnAccesses *accesses, const char *suffix, const char *kinds);

bool tn_accesses_show(const TnAccesses *accesses, Habit habit);

/* Those by which a file's content, or its being there, can change what a command does. */
#define TN_ACCESS_INPUT "prx"
