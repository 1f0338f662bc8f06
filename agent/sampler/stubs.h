/* Room for the snippets of machine code that run one of the program's instructions on our copy of
 * its registers, and a guard against the faults that those may raise. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TN_LONGEST_STUB 1024

/* The argument stands for the instruction's memory operand, if it has one. */
typedef void (*TnInstructionStub)(void *operand);

typedef struct {
    void *data; /* zeroed, and near enough for stubs to address it relative to themselves */
    uint8_t *code;
    uint8_t *begun; /* the stub being written */
    uint8_t *at;
} TnStubs;

/* Fails, with a clause in tn_failure(), if the system forbids executable memory. */
bool tn_stubs_open(TnStubs *stubs);
void tn_stubs_close(TnStubs *stubs);

bool tn_stubs_full(const TnStubs *stubs);

/* Makes every stub invalid. */
void tn_stubs_discard(TnStubs *stubs);

void tn_stubs_put(TnStubs *stubs, const void *bytes, size_t size);

/* Returns what was put since the last call, ready to run. */
TnInstructionStub tn_stubs_finish(TnStubs *stubs);

/* Calls `work`, and returns false if a fault cut it short. */
bool tn_stubs_guard(void (*work)(void *), void *data);
