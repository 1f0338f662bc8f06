/* A rank's memory in bulk, which gdb's remote protocol would carry as hexadecimal in small parts.
 */
#pragma once

#include <stdint.h>

/* Answers a TN_PACKET_READ. The wrapper is the rank's ancestor, as Yama demands of a reader. */
void tn_memory_send(int relay, uint32_t rank, const char *request);
