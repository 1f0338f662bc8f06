/* Reads CPython's tables from bytecode to source lines. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* How many lines below its function's first the instruction at byte `offset` is, in Python
 * 3.`minor`. */
int tn_python_line(unsigned minor, const uint8_t *table, size_t size, uint64_t offset);
