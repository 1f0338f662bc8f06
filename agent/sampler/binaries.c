#include "agent/sampler/binaries.h"

#include "agent/sampler/failure.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DELETED " (deleted)"
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK)

static bool read_at(int fd, void *buffer, size_t size, uint64_t offset)
{
    return pread(fd, buffer, size, (off_t)offset) == (ssize_t)size;
}

static uint64_t round_up(uint64_t size, uint64_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

static void find_build_id(int fd, const Elf64_Phdr *segment, TnRecordedBinary *identity)
{
    uint64_t alignment = segment->p_align == 8 ? 8 : 4;
    struct {
        Elf64_Nhdr header;
        char name[4];
    } note;

    for (uint64_t at = 0;
         at < segment->p_filesz && read_at(fd, &note, sizeof note, segment->p_offset + at);) {
        uint32_t size = note.header.n_descsz;

        at = round_up(at + sizeof note.header + note.header.n_namesz, alignment);
        if (note.header.n_type == NT_GNU_BUILD_ID && memcmp(note.name, "GNU", 4) == 0
            && size <= TN_BUILD_ID_MAX
            && read_at(fd, identity->build_id, size, segment->p_offset + at))
            identity->build_id_size = size;
        at = round_up(at + size, alignment);
    }
}

static void identify(int fd, TnRecordedBinary *identity)
{
    Elf64_Ehdr header;
    Elf64_Phdr segment;

    if (!read_at(fd, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return;
    identity->machine = header.e_machine;
    if (header.e_ident[EI_CLASS] != ELFCLASS64)
        return;
    for (size_t i = 0; i < header.e_phnum; i++)
        if (read_at(fd, &segment, sizeof segment, header.e_phoff + i * sizeof segment)
            && segment.p_type == PT_NOTE)
            find_build_id(fd, &segment, identity);
}

/* A service's program may have been upgraded since it started, or lie in a container. */
static int open_mapped_file(pid_t pid, const char *name)
{
    char path[PATH_MAX + 32];
    char program[PATH_MAX] = "";

    snprintf(path, sizeof path, "/proc/%d/exe", pid);
    if (readlink(path, program, sizeof program - 1) < 0)
        return open(name, OPEN_FLAGS);
    if (strcmp(program, name) != 0)
        snprintf(path, sizeof path, "/proc/%d/root%s", pid, name);
    int fd = open(path, OPEN_FLAGS);
    return fd >= 0 ? fd : open(name, OPEN_FLAGS);
}

int tn_binary_open(const TnBinary *binary, pid_t pid)
{
    char name[PATH_MAX + sizeof DELETED];

    snprintf(name, sizeof name, "%s%s", binary->path, binary->is_deleted ? DELETED : "");
    return open_mapped_file(pid, name);
}

static size_t path_length(const char *name)
{
    size_t length = strlen(name);
    size_t suffix = strlen(DELETED);

    return length > suffix && strcmp(name + length - suffix, DELETED) == 0 ? length - suffix
                                                                           : length;
}

uint32_t tn_binaries_intern(TnBinaries *binaries, pid_t pid, const char *name, uint64_t inode)
{
    size_t length = path_length(name);

    for (size_t i = 0; i < binaries->count; i++) {
        const TnBinary *known = &binaries->items[i];

        if (known->inode == inode && strncmp(known->path, name, length) == 0
            && known->path[length] == '\0')
            return (uint32_t)i;
    }

    TnBinary binary = {.path = memcpy(tn_allocate(length + 1, 1), name, length),
                       .inode = inode,
                       .is_deleted = name[length] != '\0'};
    int fd = open_mapped_file(pid, name);
    if (fd >= 0) {
        identify(fd, &binary.identity);
        close(fd);
    }
    binaries->items = tn_make_room(binaries->items, binaries->count, sizeof binary);
    binaries->items[binaries->count] = binary;
    return (uint32_t)binaries->count++;
}

void tn_binaries_clear(TnBinaries *binaries)
{
    for (size_t i = 0; i < binaries->count; i++)
        free(binaries->items[i].path);
    free(binaries->items);
    *binaries = (TnBinaries){0};
}
