#pragma once

#include <sys/types.h>

/* Signals every process below this one but `spared`. As a subreaper, it is also the parent of any
 * that a daemon's double fork has orphaned. */
void signal_descendants(int number, pid_t spared);
