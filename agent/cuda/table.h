/* What libtunan-cuda.so, which is preloaded into a CUDA program, keeps for the debugger to read.
 *
 * cuda-gdb does not know where an allocation ends. The driver cannot be asked at a stop, since a
 * call lets every thread run. Nor can breakpoints watch it: each takes tens of milliseconds, and
 * cuda-gdb 13.0 misses a kernel's own breakpoint while it passes one on the host. */
#pragma once

#include <stdint.h>

#define TN_CUDA_TABLE tunan_cuda_allocations

enum {
    TN_CUDA_ALLOCATIONS_MAX = 1 << 16
};

typedef struct {
    uint64_t number; /* from 1; 0 for an entry that is free, or half written */
    uint64_t start, end;
} TnAllocation;

typedef struct {
    uint64_t count; /* of entries, the free among them too */
    TnAllocation entries[TN_CUDA_ALLOCATIONS_MAX];
} TnAllocationTable;
