#pragma once

#include <glib.h>

/* A quicker way to a process's memory than gdb's. It gives as many of COUNT bytes as it can. */
typedef struct {
    GBytes *(*read)(void *data, int pid, guint64 address, size_t count);
    void *data;
} TnMemoryReader;
