/* A hash table from two numbers to a third. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t first, second;
    uint64_t value; /* 0 marks a free slot */
} TnTableEntry;

/* All zeros is an empty table. */
typedef struct {
    TnTableEntry *slots;
    size_t capacity, used;
} TnTable;

/* The value under that key, in place until the next call. A new one is 0, and must be changed. */
uint64_t *tn_table_at(TnTable *table, uint64_t first, uint64_t second);

void tn_table_clear(TnTable *table);
