/* Where each sampled process has its code: from run-time addresses to offsets in binaries. */
#pragma once

#include "agent/sampler/binaries.h"
#include "agent/sampler/threads.h"

typedef struct {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    uint32_t binary; /* or TN_NO_BINARY */
} TnLiveMapping;

typedef struct {
    pid_t pid;
    TnLiveMapping *mappings; /* where two overlap, the later one holds */
    size_t count;
    uint64_t vdso;

    /* For a sampler that is told of every fork and exit. */
    int threads;

    /* For a sampler that is not told of changes: when /proc was read, and the layout then. */
    uint64_t read_at;
    uint64_t layout;
} TnMaps;

typedef struct {
    TnMaps **items;
    size_t count;
} TnMapsTable;

/* Never NULL: a process not seen before gets empty maps. */
TnMaps *tn_maps_of(TnMapsTable *table, pid_t pid);
void tn_maps_forget(TnMapsTable *table, pid_t pid);
void tn_maps_table_clear(TnMapsTable *table);

/* `name` is the kernel's for the mapping, and decides its binary. */
void tn_maps_add(TnMaps *maps, TnBinaries *binaries, TnLiveMapping mapping, const char *name,
                 uint64_t inode);
void tn_maps_copy(TnMaps *maps, const TnMaps *parent);

/* Replaces the mappings by those that /proc lists for `tid`, unless that thread is gone. */
void tn_maps_read(TnMaps *maps, TnBinaries *binaries, pid_t tid);

/* For a sampler that is not told of changes: the maps of a thread that is at `pc`, which are read
 * again if they may be stale; and forgetting those of processes that have ended. */
TnMaps *tn_maps_current(TnMapsTable *table, TnBinaries *binaries, const TnWatchedThread *thread,
                        uint64_t pc);
void tn_maps_prune(TnMapsTable *table, const TnThreads *threads);

const TnLiveMapping *tn_maps_find(const TnMaps *maps, uint64_t address);
