/* The files that sampled processes ran, numbered as the recording numbers them. */
#pragma once

#include "agent/sampler/recording_format.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

typedef struct {
    char *path;
    uint64_t inode;
    bool is_deleted;
    TnRecordedBinary identity;
} TnBinary;

typedef struct {
    TnBinary *items;
    size_t count;
} TnBinaries;

/* The number of the file that process `pid` has mapped, by the name and inode that the kernel
 * gives it. A new file's build id is read at once, since the file may soon be replaced. */
uint32_t tn_binaries_intern(TnBinaries *binaries, pid_t pid, const char *name, uint64_t inode);

/* A descriptor for the file as process `pid` has it mapped, or -1. */
int tn_binary_open(const TnBinary *binary, pid_t pid);

void tn_binaries_clear(TnBinaries *binaries);
