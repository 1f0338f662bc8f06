#include "binary/elf.h"

#include "base/error.h"
#include "binary/debug_link.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    uint64_t offset;
    uint64_t address;
    uint64_t size;
} Segment;

struct TnElf {
    char *path;
    int fd; /* stays open: libdw finds dwz and .dwo files from it */
    Elf *descriptor;
    GElf_Ehdr header;
    const uint8_t *bytes;
    size_t size;
    bool mapped; /* where that is not possible, libelf copies the file to the heap */
    char *build_id;
    char *interpreter;
    GArray *segments; /* of Segment: the executable ones */
    bool debug_file_sought;
    TnElf *debug_file;
};

static bool holds(const TnElf *elf, uint64_t offset, uint64_t size)
{
    return offset <= elf->size && size <= elf->size - offset;
}

static bool can_map(int fd, const void *bytes)
{
    void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);

    return page != MAP_FAILED && munmap(page, 1) == 0
        && (uintptr_t)bytes % (uintptr_t)getpagesize() == 0;
}

static bool map_file(TnElf *elf, GError **error)
{
    struct stat status;

    /* Opening a FIFO would otherwise wait for a writer. */
    elf->fd = open(elf->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (elf->fd < 0 || fstat(elf->fd, &status) != 0)
        return tn_fail_errno(error, "cannot open %s", elf->path);
    if (S_ISREG(status.st_mode))
        elf->descriptor = elf_begin(elf->fd, ELF_C_READ_MMAP, NULL);
    if (elf->descriptor == NULL || gelf_getehdr(elf->descriptor, &elf->header) == NULL)
        return tn_fail(error,
                       "%s: not an ELF program or library\n"
                       "Name the compiled binary itself, not a script that starts it.",
                       elf->path);

    elf->bytes = (const uint8_t *)elf_rawfile(elf->descriptor, &elf->size);
    elf->mapped = can_map(elf->fd, elf->bytes);
    const GElf_Ehdr *header = &elf->header;
    if (elf->bytes == NULL
        || !holds(elf, header->e_phoff, (uint64_t)header->e_phnum * header->e_phentsize)
        || !holds(elf, header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize))
        return tn_fail(error, "%s: the file is cut short\nCopy or build it again.", elf->path);
    return true;
}

static void read_segments(TnElf *elf)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf->descriptor, i, &segment) != NULL; i++) {
        /* A separate debug file may keep the headers of segments that it no longer has. */
        if (!holds(elf, segment.p_offset, segment.p_filesz) || segment.p_filesz == 0)
            continue;
        if (segment.p_type == PT_INTERP && elf->interpreter == NULL)
            elf->interpreter =
                g_strndup((const char *)elf->bytes + segment.p_offset, segment.p_filesz);
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) {
            Segment code = {segment.p_offset, segment.p_vaddr, segment.p_filesz};
            g_array_append_val(elf->segments, code);
        }
    }
}

static char *read_build_id(Elf *descriptor)
{
    const void *bytes = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(descriptor, &bytes);

    if (size <= 0)
        return NULL;
    GString *hex = g_string_new(NULL);
    for (ssize_t i = 0; i < size; i++)
        g_string_append_printf(hex, "%02x", ((const uint8_t *)bytes)[i]);
    return g_string_free(hex, FALSE);
}

TnElf *tn_elf_open(const char *path, GError **error)
{
    g_autoptr(TnElf) elf = g_new0(TnElf, 1);

    elf_version(EV_CURRENT);
    elf->path = g_strdup(path);
    elf->segments = g_array_new(FALSE, FALSE, sizeof(Segment));
    if (!map_file(elf, error))
        return NULL;
    read_segments(elf);
    elf->build_id = read_build_id(elf->descriptor);
    return g_steal_pointer(&elf);
}

void tn_elf_free(TnElf *elf)
{
    if (elf == NULL)
        return;
    tn_elf_free(elf->debug_file);
    elf_end(elf->descriptor);
    if (elf->fd >= 0)
        close(elf->fd);
    g_array_unref(elf->segments);
    g_free(elf->interpreter);
    g_free(elf->build_id);
    g_free(elf->path);
    g_free(elf);
}

const char *tn_elf_path(const TnElf *elf)
{
    return elf->path;
}

uint16_t tn_elf_machine(const TnElf *elf)
{
    return elf->header.e_machine;
}

const char *tn_elf_architecture(const TnElf *elf)
{
    switch (elf->header.e_machine) {
    case EM_X86_64:
        return "x86_64";
    case EM_AARCH64:
        return "aarch64";
    default:
        return "unknown";
    }
}

const char *tn_elf_build_id(const TnElf *elf)
{
    return elf->build_id;
}

const char *tn_elf_interpreter(const TnElf *elf)
{
    return elf->interpreter;
}

struct Elf_Scn *tn_elf_section(const TnElf *elf, const char *name)
{
    size_t names = 0;
    GElf_Shdr header;

    if (elf_getshdrstrndx(elf->descriptor, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->descriptor, section)) != NULL;)
        if (gelf_getshdr(section, &header) != NULL
            && g_strcmp0(elf_strptr(elf->descriptor, names, header.sh_name), name) == 0)
            return section;
    return NULL;
}

bool tn_elf_has_section(const TnElf *elf, const char *name)
{
    return tn_elf_section(elf, name) != NULL;
}

bool tn_elf_section_holds(const TnElf *elf, const char *name, uint64_t address)
{
    GElf_Shdr header;

    return gelf_getshdr(tn_elf_section(elf, name), &header) != NULL
        && address - header.sh_addr < header.sh_size;
}

static bool holds_dwarf(const TnElf *elf)
{
    return tn_elf_has_section(elf, ".debug_info") || tn_elf_has_section(elf, ".zdebug_info");
}

static bool is_same_build(const TnElf *elf, const TnElf *candidate)
{
    return elf->build_id != NULL ? g_strcmp0(elf->build_id, candidate->build_id) == 0
                                 : tn_debug_link_matches(elf->descriptor, candidate->descriptor);
}

static TnElf *open_debug_file(const TnElf *elf)
{
    g_autoptr(GPtrArray) paths = tn_debug_link_paths(elf->descriptor, elf->path, elf->build_id);

    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(TnElf) candidate = tn_elf_open(paths->pdata[i], NULL);

        if (candidate != NULL && holds_dwarf(candidate) && is_same_build(elf, candidate))
            return g_steal_pointer(&candidate);
    }
    return NULL;
}

const TnElf *tn_elf_debug_file(TnElf *elf)
{
    if (holds_dwarf(elf))
        return elf;
    if (!elf->debug_file_sought)
        elf->debug_file = open_debug_file(elf);
    elf->debug_file_sought = true;
    return elf->debug_file;
}

bool tn_elf_has_debug_info(TnElf *elf)
{
    return tn_elf_debug_file(elf) != NULL;
}

uint64_t tn_elf_code_size(const TnElf *elf)
{
    uint64_t size = 0;
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->descriptor, section)) != NULL;)
        if (gelf_getshdr(section, &header) != NULL && (header.sh_flags & SHF_EXECINSTR) != 0)
            size += header.sh_size;
    return size;
}

void tn_elf_digest_code(const TnElf *elf, bool with_data, GChecksum *checksum)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->descriptor, section)) != NULL;) {
        bool counts = gelf_getshdr(section, &header) != NULL && header.sh_type != SHT_NOTE
            && (header.sh_flags & (with_data ? SHF_ALLOC : SHF_EXECINSTR)) != 0;
        const Elf_Data *data = counts ? elf_rawdata(section, NULL) : NULL;

        if (data != NULL && data->d_buf != NULL)
            g_checksum_update(checksum, data->d_buf, (gssize)data->d_size);
    }
}

bool tn_elf_offset_to_address(const TnElf *elf, uint64_t offset, uint64_t *address)
{
    for (guint i = 0; i < elf->segments->len; i++) {
        const Segment *segment = &g_array_index(elf->segments, Segment, i);

        if (offset - segment->offset < segment->size) {
            *address = segment->address + (offset - segment->offset);
            return true;
        }
    }
    return false;
}

const uint8_t *tn_elf_code(const TnElf *elf, uint64_t address, size_t *size)
{
    for (guint i = 0; i < elf->segments->len; i++) {
        const Segment *segment = &g_array_index(elf->segments, Segment, i);
        uint64_t skipped = address - segment->address;

        if (skipped < segment->size) {
            *size = segment->size - skipped;
            return elf->bytes + segment->offset + skipped;
        }
    }
    return NULL;
}

bool tn_elf_address_to_offset(const TnElf *elf, uint64_t address, uint64_t *offset)
{
    size_t size = 0;
    const uint8_t *code = tn_elf_code(elf, address, &size);

    if (code != NULL)
        *offset = (uint64_t)(code - elf->bytes);
    return code != NULL;
}

void tn_elf_release_pages(const TnElf *elf)
{
    if (elf->mapped)
        madvise((void *)elf->bytes, elf->size, MADV_DONTNEED);
}

char *tn_elf_copy_string(const TnElf *elf, const char *text)
{
    uintptr_t offset = (uintptr_t)text - (uintptr_t)elf->bytes;
    char start[1024];
    ssize_t size = offset < elf->size ? pread(elf->fd, start, sizeof start, (off_t)offset) : 0;

    return g_strdup(size > 0 && memchr(start, '\0', (size_t)size) != NULL ? start : text);
}

struct Elf *tn_elf_descriptor(const TnElf *elf)
{
    return elf->descriptor;
}
