#include "debug/launch/core.h"

#include "agent/rank/protocol.h"
#include "base/file.h"
#include "base/ranks.h"
#include "base/words.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

enum {
    ENVIRONMENT_BYTES = 2 << 20,
    LONGEST_PATH = 4096,
    LARGEST_HEADER = 1 << 16,
    SMALLEST_PAGE = 4096
};

typedef struct {
    int fd;
    Elf *elf;
} CoreFile;

struct TnCore {
    char *path;
    CoreFile file;
    /* From its auxiliary vector. */
    guint64 headers, header_count, entry, name;
};

static void close_file(CoreFile *file)
{
    elf_end(file->elf);
    tn_close(&file->fd);
}

static bool open_file(const char *path, CoreFile *file, GError **error)
{
    elf_version(EV_CURRENT);
    *file = (CoreFile){open(path, O_RDONLY | O_CLOEXEC)};
    if (file->fd < 0)
        return tn_fail_errno(error, "%s", path);
    file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
    return true;
}

static GBytes *read_at(const CoreFile *file, guint64 offset, guint64 size)
{
    char *bytes = g_malloc(size);
    ssize_t length = pread(file->fd, bytes, size, (off_t)offset);

    return g_bytes_new_take(bytes, (gsize)MAX(length, 0));
}

/* What was dumped of the SIZE bytes from ADDRESS on or, with IS_END, of those before it. */
static GBytes *read_memory(const TnCore *core, guint64 address, guint64 size, bool is_end)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(core->file.elf, i, &segment) != NULL; i++) {
        guint64 within = address - segment.p_vaddr;

        if (segment.p_type != PT_LOAD || within >= segment.p_filesz)
            continue;
        size = MIN(size, is_end ? within : segment.p_filesz - within);
        return read_at(&core->file, segment.p_offset + within - (is_end ? size : 0), size);
    }
    return g_bytes_new(NULL, 0);
}

static void read_vector(TnCore *core, guint64 offset, size_t size)
{
    Elf_Data *vector = elf_getdata_rawchunk(core->file.elf, (int64_t)offset, size, ELF_T_AUXV);
    GElf_auxv_t entry;

    for (int i = 0; vector != NULL && gelf_getauxv(vector, i, &entry) != NULL; i++) {
        core->headers = entry.a_type == AT_PHDR ? entry.a_un.a_val : core->headers;
        core->header_count = entry.a_type == AT_PHNUM ? entry.a_un.a_val : core->header_count;
        core->entry = entry.a_type == AT_ENTRY ? entry.a_un.a_val : core->entry;
        core->name = entry.a_type == AT_EXECFN ? entry.a_un.a_val : core->name;
    }
}

static void read_notes(TnCore *core, const GElf_Phdr *notes)
{
    Elf_Data *data =
        elf_getdata_rawchunk(core->file.elf, (int64_t)notes->p_offset, notes->p_filesz, ELF_T_NHDR);
    GElf_Nhdr note;
    size_t name = 0;
    size_t content = 0;

    for (size_t at = 0;
         data != NULL && (at = gelf_getnote(data, at, &note, &name, &content)) > 0;) {
        if (note.n_type == NT_AUXV)
            read_vector(core, notes->p_offset + content, note.n_descsz);
    }
}

TnCore *tn_core_open(const char *path, GError **error)
{
    g_autoptr(TnCore) core = g_new0(TnCore, 1);
    GElf_Ehdr header;
    GElf_Phdr segment;

    core->path = g_strdup(path);
    if (!open_file(path, &core->file, error))
        return NULL;
    if (gelf_getehdr(core->file.elf, &header) == NULL || header.e_type != ET_CORE) {
        tn_fail(error,
                "%s is not a core dump\n"
                "If it is compressed, unpack it; `coredumpctl dump -o FILE` gets one from systemd.",
                path);
        return NULL;
    }
    for (int i = 0; gelf_getphdr(core->file.elf, i, &segment) != NULL; i++) {
        if (segment.p_type == PT_NOTE)
            read_notes(core, &segment);
    }
    return g_steal_pointer(&core);
}

void tn_core_free(TnCore *core)
{
    close_file(&core->file);
    g_free(core->path);
    g_free(core);
}

/* A part that was not dumped is no sign either way. */
static bool agrees(const TnCore *core, guint64 address, const CoreFile *program, guint64 offset,
                   guint64 size)
{
    g_autoptr(GBytes) dumped = read_memory(core, address, MIN(size, LARGEST_HEADER), false);
    g_autoptr(GBytes) own = read_at(program, offset, g_bytes_get_size(dumped));

    return g_bytes_get_size(dumped) == 0 || g_bytes_equal(dumped, own);
}

static bool is_dump_of(const TnCore *core, const CoreFile *program)
{
    GElf_Ehdr header;
    GElf_Phdr segment;

    if (gelf_getehdr(program->elf, &header) == NULL || core->entry == 0)
        return true;

    guint64 bias = core->entry - header.e_entry;
    bool same = header.e_phnum == core->header_count && bias % SMALLEST_PAGE == 0
        && agrees(core, core->headers, program, header.e_phoff,
                  (guint64)header.e_phnum * header.e_phentsize);

    for (int i = 0; same && gelf_getphdr(program->elf, i, &segment) != NULL; i++)
        same = segment.p_type != PT_NOTE
            || agrees(core, segment.p_vaddr + bias, program, segment.p_offset, segment.p_filesz);
    return same;
}

static char *read_text(const TnCore *core, guint64 address)
{
    g_autoptr(GBytes) bytes = read_memory(core, address, LONGEST_PATH, false);

    return g_strndup(g_bytes_get_data(bytes, NULL) ?: "", g_bytes_get_size(bytes));
}

bool tn_core_check_program(const TnCore *core, const char *program, GError **error)
{
    CoreFile file;
    bool opened = open_file(program, &file, error);
    bool same = opened && is_dump_of(core, &file);
    g_autofree char *name = read_text(core, core->name);

    close_file(&file);
    if (same || !opened)
        return same;
    tn_fail(error, "%s is not a dump of this build of %s, and its stacks would be wrong",
            core->path, program);
    return *name != '\0'
        ? tn_error_hint(error, "Give the exact build that made it, which was run as %s", name)
        : tn_error_hint(error, "Give the exact build that made it.");
}

/* The variables lie just below the program's name, at the top of the stack. */
static char **read_environment(const TnCore *core)
{
    g_autoptr(GBytes) bytes = read_memory(core, core->name, ENVIRONMENT_BYTES, true);
    const char *start = g_bytes_get_data(bytes, NULL);
    TnWords *variables = tn_words_new(NULL);

    for (size_t end = g_bytes_get_size(bytes); end > 1 && start[end - 1] == '\0';) {
        const char *before = memrchr(start, '\0', end - 1);

        if (before == NULL || strchr(before + 1, '=') == NULL)
            break;
        tn_words_add(variables, before + 1, NULL);
        end = (size_t)(before + 1 - start);
    }
    return tn_words_steal(variables);
}

bool tn_core_rank(const TnCore *core, int *rank, int *size)
{
    static const char *const launchers[][2] = TN_RANK_VARIABLES;
    g_auto(GStrv) environment = read_environment(core);

    for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++) {
        guint64 its_rank = 0;
        guint64 its_size = 0;

        if (g_ascii_string_to_unsigned(g_environ_getenv(environment, launchers[i][1]) ?: "", 10, 1,
                                       TN_RANK_MAX, &its_size, NULL)
            && g_ascii_string_to_unsigned(g_environ_getenv(environment, launchers[i][0]) ?: "", 10,
                                          0, its_size - 1, &its_rank, NULL)) {
            *rank = (int)its_rank;
            *size = (int)its_size;
            return true;
        }
    }
    return false;
}
