#pragma once

/* Adds a note section with `text` to a 64-bit little-endian ELF file, at the file's end. It is not
 * loaded. Any other file is left as it is. */
void add_note(const char *path, const char *section, const char *text);
