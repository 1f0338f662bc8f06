#include "agent/shim/note.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "agent/shim/files.h"

static const char owner[8] = "tunan";

static size_t rounded(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static bool lies_within(Mapping file, uint64_t offset, uint64_t size)
{
    return offset <= file.size && size <= file.size - offset;
}

/* A copy of the section headers, with room for one more; or NULL. */
static Elf64_Shdr *read_headers(Mapping file, Elf64_Ehdr *header)
{
    if (file.size < sizeof *header)
        return NULL;
    memcpy(header, file.bytes, sizeof *header);

    size_t size = header->e_shnum * sizeof(Elf64_Shdr);
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64
        || header->e_ident[EI_DATA] != ELFDATA2LSB || header->e_shstrndx >= header->e_shnum
        || header->e_shnum >= SHN_LORESERVE - 1 || !lies_within(file, header->e_shoff, size))
        return NULL;

    Elf64_Shdr *sections =
        memcpy(allocate(size + sizeof *sections), file.bytes + header->e_shoff, size);
    const Elf64_Shdr *names = &sections[header->e_shstrndx];
    return lies_within(file, names->sh_offset, names->sh_size) ? sections : NULL;
}

/* The note, the sections' names and their headers follow the old end. The file's header is changed
 * last, so a full disk does no harm. */
void add_note(const char *path, const char *section, const char *text)
{
    Mapping file = map_file(path);
    Elf64_Ehdr header;
    Elf64_Shdr *sections = read_headers(file, &header);

    if (sections == NULL)
        return;

    Elf64_Shdr *names = &sections[header.e_shstrndx];
    const Elf64_Nhdr note = {sizeof "tunan", (Elf64_Word)rounded(strlen(text), 4), 1};
    size_t start = rounded(file.size, 8), names_at = sizeof note + sizeof owner + note.n_descsz;
    size_t headers_at = rounded(names_at + names->sh_size + strlen(section) + 1, 8);
    size_t size = headers_at + (header.e_shnum + 1U) * sizeof *sections;
    char *added = allocate(size);

    memcpy(added, &note, sizeof note);
    memcpy(added + sizeof note, owner, sizeof owner);
    stpcpy(added + sizeof note + sizeof owner, text);
    memcpy(added + names_at, file.bytes + names->sh_offset, names->sh_size);
    stpcpy(added + names_at + names->sh_size, section);
    sections[header.e_shnum++] = (Elf64_Shdr){(Elf64_Word)names->sh_size, SHT_NOTE,
                                              .sh_offset = start, names_at, .sh_addralign = 4};
    names->sh_offset = start + names_at;
    names->sh_size += strlen(section) + 1;
    memcpy(added + headers_at, sections, size - headers_at);
    header.e_shoff = start + headers_at;
    unmap_file(file);

    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (pwrite(descriptor, added, size, (off_t)start) == (ssize_t)size)
        write_all(descriptor, &header, sizeof header);
    close(descriptor);
}
