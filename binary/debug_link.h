/* Finds the separate debug file of a stripped binary, in the places where gdb looks. */
#pragma once

#include "binary/elf.h"

/* Whether it needs none. */
bool tn_elf_holds_dwarf(const TnElf *elf);

/* Has this process look at that file too. */
void tn_debug_link_offer(const char *path);

/* Returns NULL if there is none of this very build. */
TnElf *tn_debug_link_open(const TnElf *elf);
