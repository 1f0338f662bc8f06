/* The sections of a recording that hold call stacks. */
#pragma once

#include "base/cursor.h"
#include "fdo/sample/stack_set.h"

typedef struct {
    TnStackSet *set;
    /* Our index of the file's binary with that number, or TN_NO_BINARY if it lists none such. */
    uint32_t (*binary)(void *data, uint32_t number);
    void *data;

    /* Zeros at first. */
    GArray *labels, *frames; /* of uint32_t: our number for each of the file's */
    TnSampledThread *thread;
} TnStackReader;

/* The size of each entry in a section of that type; 0 if it is one item, or not of stacks. */
size_t tn_stack_entry_size(uint32_t type);

/* Reads an entry, or a section that is one item. Fails if it refers to what the file lacks. */
bool tn_stack_read(TnStackReader *reader, uint32_t type, TnCursor *body);

void tn_stack_reader_clear(TnStackReader *reader);

/* Appends the sections. Our binary N has the number `binaries[N]` in the file. */
void tn_stack_write(GString *file, const TnStackSet *set, const uint32_t *binaries);
