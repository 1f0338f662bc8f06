/* A private copy of a stopped thread's memory, made a page at a time as it is first touched.
 * Stores change the copy alone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define TN_PAGE_SIZE 4096
#define TN_LARGEST_WINDOW 256

typedef struct TnTraceeMemory TnTraceeMemory;

TnTraceeMemory *tn_memory_new(void);
void tn_memory_free(TnTraceeMemory *memory);

/* Drops every copy; from now on they come from `tid`, whose vDSO is at `vdso`. */
void tn_memory_reset(TnTraceeMemory *memory, pid_t tid, uint64_t vdso);

/* These fail at an address that cannot be read, and when too many pages have been copied. */
bool tn_memory_read(TnTraceeMemory *memory, uint64_t address, void *bytes, size_t size);
bool tn_memory_write(TnTraceeMemory *memory, uint64_t address, const void *bytes, size_t size);

/* Reads up to `size` bytes of code, and returns how many there were. */
size_t tn_memory_read_code(TnTraceeMemory *memory, uint64_t address, void *bytes, size_t size);

/* `size` bytes that stand for those at `address` and are aligned like them, for an instruction
 * that uses some or all of them; NULL if the first cannot be read. One window is open at a time. */
void *tn_memory_open_window(TnTraceeMemory *memory, uint64_t address, size_t size);
void tn_memory_close_window(TnTraceeMemory *memory);

/* Reads straight from the thread, or fails with errno set. */
bool tn_memory_fetch(pid_t tid, uint64_t address, void *bytes, size_t size);

/* Writes straight to it. */
bool tn_memory_store(pid_t tid, uint64_t address, const void *bytes, size_t size);
