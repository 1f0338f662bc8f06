#include "binary/interface.h"

#include "base/cursor.h"
#include "base/file.h"
#include "base/language.h"

#include <fcntl.h>
#include <gelf.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

/* Newer than the oldest headers. */
static const uint32_t property_aarch64_features = 0xc0000000;
static const uint32_t property_x86_features = 0xc0000002;

static const char separation[] = N_("the separation of its code from writable data");

enum {
    NOTE_PROPERTIES = 5,
    VERSION_INDEX = 0x7fff,
};

typedef struct {
    Elf *elf;
    GElf_Ehdr header;
    TnInterface *interface;
    GHashTable *versions; /* the names of those that it defines, by index */
    GHashTable *copied;   /* a set of the addresses that have a copy relocation */
    Elf_Data *symbol_versions;
} InterfaceReader;

static void add(GHashTable *set, const char *text)
{
    if (text != NULL)
        g_hash_table_add(set, g_strdup(text));
}

static void *key_of(size_t index)
{
    return GSIZE_TO_POINTER(index); /* NOLINT(performance-no-int-to-ptr): the keys are numbers */
}

static void read_segments(const InterfaceReader *reader)
{
    GHashTable *protections = reader->interface->protections;
    GElf_Phdr segment;

    add(protections, separation);
    add(protections, reader->header.e_type == ET_DYN ? N_("its position independence") : NULL);
    for (int i = 0; gelf_getphdr(reader->elf, i, &segment) != NULL; i++) {
        if (segment.p_type == PT_GNU_STACK && !(segment.p_flags & PF_X))
            add(protections, N_("its non-executable stack"));
        if (segment.p_type == PT_GNU_RELRO)
            add(protections, N_("its read-only relocations (RELRO)"));
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) && (segment.p_flags & PF_W))
            g_hash_table_remove(protections, separation);
        if (segment.p_type == PT_LOAD)
            reader->interface->stripped_size =
                MAX(reader->interface->stripped_size, segment.p_offset + segment.p_filesz);
    }
}

static void read_dynamic(const InterfaceReader *reader, Elf_Data *data, size_t strings)
{
    TnInterface *interface = reader->interface;
    GElf_Dyn entry;

    for (int i = 0; gelf_getdyn(data, i, &entry) != NULL && entry.d_tag != DT_NULL; i++) {
        uint64_t value = entry.d_un.d_val;

        if (entry.d_tag == DT_NEEDED
            && !g_str_has_prefix(elf_strptr(reader->elf, strings, value) ?: "", "ld-linux"))
            add(interface->needs, elf_strptr(reader->elf, strings, value));
        if (entry.d_tag == DT_SONAME && interface->soname == NULL)
            interface->soname = g_strdup(elf_strptr(reader->elf, strings, value));
        if (entry.d_tag == DT_BIND_NOW || (entry.d_tag == DT_FLAGS && (value & DF_BIND_NOW))
            || (entry.d_tag == DT_FLAGS_1 && (value & DF_1_NOW)))
            add(interface->protections, N_("its immediate binding (full RELRO)"));
        if (entry.d_tag == DT_TEXTREL)
            g_hash_table_remove(interface->protections, separation);
    }
}

static void read_properties(const InterfaceReader *reader, TnCursor cursor)
{
    bool is_arm = reader->header.e_machine == EM_AARCH64;

    while (tn_cursor_left(&cursor) > 0 && !cursor.overrun) {
        uint32_t type = tn_cursor_u32(&cursor), size = tn_cursor_u32(&cursor);
        TnCursor value = tn_cursor_slice(&cursor, ((uint64_t)size + 7) & ~(uint64_t)7);
        uint32_t features = type == (is_arm ? property_aarch64_features : property_x86_features)
            ? tn_cursor_u32(&value)
            : 0;

        if (features & 1)
            add(reader->interface->protections,
                is_arm ? N_("its branch target identification (BTI)")
                       : N_("its indirect branch tracking (CET)"));
        if (features & 2)
            add(reader->interface->protections,
                is_arm ? N_("its pointer authentication (PAC)") : N_("its shadow stack (CET)"));
    }
}

static void read_notes(const InterfaceReader *reader, Elf_Data *data)
{
    GElf_Nhdr note;
    size_t name, content;

    for (size_t next = 0; (next = gelf_getnote(data, next, &note, &name, &content)) > 0;)
        if (note.n_type == NOTE_PROPERTIES && note.n_namesz == sizeof "GNU"
            && memcmp((const char *)data->d_buf + name, "GNU", sizeof "GNU") == 0)
            read_properties(reader, tn_cursor((const char *)data->d_buf + content, note.n_descsz));
}

static void read_versions(const InterfaceReader *reader, Elf_Data *data, size_t strings)
{
    GElf_Verdef version;
    GElf_Verdaux name;

    for (int at = 0; gelf_getverdef(data, at, &version) != NULL; at += (int)version.vd_next) {
        if (!(version.vd_flags & VER_FLG_BASE)
            && gelf_getverdaux(data, at + (int)version.vd_aux, &name) != NULL)
            g_hash_table_insert(reader->versions, key_of(version.vd_ndx),
                                elf_strptr(reader->elf, strings, name.vda_name));
        if ((int)version.vd_next <= 0)
            break;
    }
}

static void read_copies(const InterfaceReader *reader, Elf_Data *data)
{
    GElf_Xword copy = reader->header.e_machine == EM_AARCH64 ? R_AARCH64_COPY : R_X86_64_COPY;
    GElf_Rela relocation;

    for (int i = 0; gelf_getrela(data, i, &relocation) != NULL; i++)
        if (GELF_R_TYPE(relocation.r_info) == copy)
            g_hash_table_add(reader->copied, key_of(relocation.r_offset));
}

/* Each linker has its own habits with these. */
static bool is_linkers(const char *name, const GElf_Sym *symbol)
{
    static const char *const names[] = {"_init", "_fini", "_start", "_IO_stdin_used", NULL};

    return g_strv_contains(names, name) || symbol->st_shndx == SHN_ABS
        || (GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE
            && (name[0] == '_' || g_str_equal(name, "data_start")));
}

static void read_exports(const InterfaceReader *reader, Elf_Data *data, size_t strings)
{
    GElf_Sym symbol;

    for (int i = 0; gelf_getsym(data, i, &symbol) != NULL; i++) {
        const char *name = elf_strptr(reader->elf, strings, symbol.st_name);
        int binding = GELF_ST_BIND(symbol.st_info);
        GElf_Versym index = 0;

        if (name == NULL || symbol.st_shndx == SHN_UNDEF || binding == STB_LOCAL
            || (binding != STB_GLOBAL && g_str_has_prefix(name, "_Z")) || is_linkers(name, &symbol)
            || g_str_has_prefix(name, "DW.ref.")
            || g_hash_table_contains(reader->copied, key_of(symbol.st_value)))
            continue;
        gelf_getversym(reader->symbol_versions, i, &index);
        g_hash_table_add(
            reader->interface->exports,
            g_strjoin("@", name,
                      g_hash_table_lookup(reader->versions, key_of(index & VERSION_INDEX)), NULL));
    }
}

static void read_section(InterfaceReader *reader, Elf_Scn *section, bool exports)
{
    GElf_Shdr header;

    if (gelf_getshdr(section, &header) == NULL)
        return;
    reader->interface->is_stripped &= header.sh_type != SHT_SYMTAB;

    Elf_Data *data = header.sh_flags & SHF_ALLOC ? elf_getdata(section, NULL) : NULL;
    if (data == NULL || exports != (header.sh_type == SHT_DYNSYM))
        return;
    if (header.sh_type == SHT_DYNSYM)
        read_exports(reader, data, header.sh_link);
    else if (header.sh_type == SHT_DYNAMIC)
        read_dynamic(reader, data, header.sh_link);
    else if (header.sh_type == SHT_NOTE)
        read_notes(reader, data);
    else if (header.sh_type == SHT_GNU_verdef)
        read_versions(reader, data, header.sh_link);
    else if (header.sh_type == SHT_GNU_versym)
        reader->symbol_versions = data;
    else if (header.sh_type == SHT_RELA)
        read_copies(reader, data);
}

static Elf *begin(int descriptor)
{
    elf_version(EV_CURRENT);
    return descriptor >= 0 ? elf_begin(descriptor, ELF_C_READ_MMAP, NULL) : NULL;
}

static GHashTable *new_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

TnInterface *tn_interface_read(const char *path)
{
    tn_autofd int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    g_autoptr(Elf) elf = begin(descriptor);
    g_autoptr(GHashTable) versions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) copied = g_hash_table_new(NULL, NULL);
    InterfaceReader reader = {elf, .versions = versions, .copied = copied};

    if (gelf_getehdr(elf, &reader.header) == NULL)
        return NULL;
    reader.interface = g_new(TnInterface, 1);
    *reader.interface = (TnInterface){new_set(), new_set(), new_set(), .is_stripped = true};
    read_segments(&reader);
    for (int exports = 0; exports < 2; exports++)
        for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;)
            read_section(&reader, section, exports);
    return reader.interface;
}

void tn_interface_free(TnInterface *interface)
{
    g_hash_table_unref(interface->exports);
    g_hash_table_unref(interface->needs);
    g_hash_table_unref(interface->protections);
    g_free(interface->soname);
    g_free(interface);
}

static bool is_intermediate(Elf *elf)
{
    size_t size = 0, names = 0;
    const char *bytes = elf_rawfile(elf, &size);
    GElf_Shdr header;

    if (elf_kind(elf) != ELF_K_ELF)
        return bytes != NULL && size >= 4 && memcmp(bytes, "BC\xc0\xde", 4) == 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;)
        if (gelf_getshdr(section, &header) != NULL
            && g_str_has_prefix(elf_strptr(elf, names, header.sh_name) ?: "", ".gnu.lto_"))
            return true;
    return false;
}

bool tn_holds_intermediate_code(const char *path)
{
    tn_autofd int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    g_autoptr(Elf) elf = begin(descriptor);

    for (Elf_Cmd next = ELF_C_READ_MMAP; elf_kind(elf) == ELF_K_AR && next != ELF_C_NULL;) {
        g_autoptr(Elf) member = elf_begin(descriptor, next, elf);

        if (is_intermediate(member))
            return true;
        next = elf_next(member);
    }
    return is_intermediate(elf);
}
