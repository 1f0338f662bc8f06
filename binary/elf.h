/* An ELF program or shared library, opened for reading.
 *
 * An address is one of the file's own, as its symbols and DWARF give them: no load bias is added.
 * What a function returns belongs to the TnElf. Only the functions on segments and code may be
 * called from several threads at once. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct TnElf TnElf;

/* Fails with a message that names the file if it is not ELF, or is cut short. */
TnElf *tn_elf_open(const char *path, GError **error);
void tn_elf_free(TnElf *elf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnElf, tn_elf_free)

const char *tn_elf_path(const TnElf *elf);

/* e_machine, such as EM_AARCH64. */
uint16_t tn_elf_machine(const TnElf *elf);

/* As uname has it: "x86_64" or "aarch64". Any other is "unknown". */
const char *tn_elf_architecture(const TnElf *elf);

/* Lower-case hex of any length, or NULL if it has none. */
const char *tn_elf_build_id(const TnElf *elf);

/* The dynamic loader that it asks for; NULL for a static program and for most libraries. */
const char *tn_elf_interpreter(const TnElf *elf);

bool tn_elf_has_section(const TnElf *elf, const char *name);
bool tn_elf_section_holds(const TnElf *elf, const char *name, uint64_t address);

/* The file that holds its DWARF, or NULL: `elf` itself, or a separate debug file of the same
 * build, found by build id under /usr/lib/debug or through .gnu_debuglink. */
const TnElf *tn_elf_debug_file(TnElf *elf);

bool tn_elf_has_debug_info(TnElf *elf);

/* The size of its executable sections. */
uint64_t tn_elf_code_size(const TnElf *elf);

/* Adds their content to the checksum, and WITH_DATA that of all else that is loaded but notes. */
void tn_elf_digest_code(const TnElf *elf, bool with_data, GChecksum *checksum);

/* Both fail for a byte that is in no executable segment. */
bool tn_elf_offset_to_address(const TnElf *elf, uint64_t offset, uint64_t *address);
bool tn_elf_address_to_offset(const TnElf *elf, uint64_t address, uint64_t *offset);

/* The bytes from `address` to the end of its executable segment, or NULL. */
const uint8_t *tn_elf_code(const TnElf *elf, uint64_t address, size_t *size);

/* Gives back the memory that reading the file has taken. Nothing becomes invalid: pages that are
 * touched again come back from the page cache. Any thread may call it. */
void tn_elf_release_pages(const TnElf *elf);

/* A copy of the string at `text`. One that lies in the file is read without touching its page, for
 * which the kernel would map many more around it. Any thread may call it. */
char *tn_elf_copy_string(const TnElf *elf, const char *text);

/* libelf's descriptors, for the other readers in this folder. A missing section is NULL. */
struct Elf_Scn *tn_elf_section(const TnElf *elf, const char *name);
struct Elf *tn_elf_descriptor(const TnElf *elf);
