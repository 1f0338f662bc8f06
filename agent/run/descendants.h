#pragma once

/* Signals every process below this one. As a subreaper, it is also the parent of any that a
 * daemon's double fork has orphaned. */
void signal_descendants(int number);
