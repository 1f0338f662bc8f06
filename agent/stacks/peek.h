/* Reads a thread's memory a page at a time, as it is needed. So a stack may be of any size. */
#pragma once

#include "agent/sampler/memory.h"

#define TN_PEEKED_PAGES 64

typedef struct {
    pid_t tid;
    uint64_t starts[TN_PEEKED_PAGES];
    uint8_t pages[TN_PEEKED_PAGES][TN_PAGE_SIZE];
} TnPeek;

/* Drops every copy; from now on they come from `tid`. */
void tn_peek_reset(TnPeek *peek, pid_t tid);

bool tn_peek(TnPeek *peek, uint64_t address, void *bytes, size_t size);

/* 0 where it can't be read. */
uint64_t tn_peek_word(TnPeek *peek, uint64_t address);
