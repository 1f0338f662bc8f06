#include "build/scan.h"

#include <dirent.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

static const char *const unwalked[] = {".", "..", ".git", ".hg", ".svn", NULL};

const char *tn_source_language(const char *path)
{
    static const struct {
        const char *language, *suffixes;
    } languages[] = {
        {"c", " .c "},
        {"c++", " .cc .cpp .cxx .c++ .C "},
        {"fortran", " .f90 .F90 .f .F .f95 .F95 .f03 .F03 .f08 .F08 .for .FOR .f77 "},
        {"cuda", " .cu "},
        {"assembler", " .s .S "},
        {"java", " .java "},
    };
    const char *dot = strrchr(path, '.');
    char word[10] = " ";

    if (dot == NULL || g_strlcat(word, dot, sizeof word) + 1 >= sizeof word)
        return NULL;
    g_strlcat(word, " ", sizeof word);
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
        if (strstr(languages[i].suffixes, word) != NULL)
            return languages[i].language;
    return NULL;
}

bool tn_is_header(const char *path)
{
    static const char *const suffixes[] = {".h",   ".hh",  ".hpp", ".hxx", ".cuh",
                                           ".inc", ".inl", ".def", NULL};
    const char *dot = strrchr(path, '.');

    return dot != NULL && g_strv_contains(suffixes, dot);
}

static bool is_folder(DIR *folder, const struct dirent *item)
{
    struct stat status;

    if (item->d_type != DT_UNKNOWN)
        return item->d_type == DT_DIR;
    return fstatat(dirfd(folder), item->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0
        && S_ISDIR(status.st_mode);
}

static void walk(GString *path, TnWalkFunc visit, void *data)
{
    DIR *folder = opendir(path->str);
    size_t length = path->len;
    const struct dirent *item;

    if (folder == NULL)
        return;
    while ((item = readdir(folder)) != NULL) {
        bool descends = is_folder(folder, item);

        if (g_strv_contains(unwalked, item->d_name))
            continue;
        g_string_append(g_string_append_c(path, '/'), item->d_name);
        if (visit(path->str, item->d_name, descends, data) && descends)
            walk(path, visit, data);
        g_string_truncate(path, length);
    }
    closedir(folder);
}

void tn_walk(const char *folder, TnWalkFunc visit, void *data)
{
    g_autoptr(GString) path = g_string_new(folder);

    walk(path, visit, data);
}

static bool holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);

    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool may_hold_products(const char *path, const char *name)
{
    static const char *const foreign[] = {"node_modules", "meson-private", "site-packages", NULL};
    const char *inside_cmake = strstr(path, "/CMakeFiles/");

    if (inside_cmake != NULL && strstr(inside_cmake, ".dir") == NULL)
        return false;

    /* tunan's own state may lie inside the project. */
    return !g_strv_contains(foreign, name) && !holds(path, "conda-meta")
        && !holds(path, "tunan.db");
}

static bool may_be_product(const char *path, const char *name)
{
    static const char *const suffixes[] = {".o", ".a", ".so", ".obj", ".os", ".lo", ".ao", NULL};
    const char *dot = strrchr(name, '.');
    struct stat status;

    if (tn_source_language(name) != NULL || tn_is_header(name) || lstat(path, &status) != 0
        || !S_ISREG(status.st_mode))
        return false;
    return (status.st_mode & S_IXUSR) != 0 || (dot != NULL && g_strv_contains(suffixes, dot))
        || strstr(name, ".so.") != NULL || g_str_has_suffix(name, ".gch")
        || g_str_has_suffix(name, ".pch");
}

static bool collect_product(const char *path, const char *name, bool is_folder, void *paths)
{
    if (is_folder)
        return may_hold_products(path, name);
    if (may_be_product(path, name))
        g_ptr_array_add(paths, g_strdup(path));
    return true;
}

GPtrArray *tn_scan_for_products(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

    tn_walk(folder, collect_product, paths);
    return paths;
}

static Elf *open_elf(int descriptor)
{
    elf_version(EV_CURRENT);
    return descriptor >= 0 ? elf_begin(descriptor, ELF_C_READ, NULL) : NULL;
}

static bool has_interpreter(Elf *elf)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment) != NULL; i++)
        if (segment.p_type == PT_INTERP)
            return true;
    return false;
}

static bool sniff_elf(int descriptor, TnOutputKind *kind)
{
    g_autoptr(Elf) elf = open_elf(descriptor);
    GElf_Ehdr header;

    if (elf == NULL || gelf_getehdr(elf, &header) == NULL || header.e_type == ET_CORE)
        return false;
    if (header.e_type != ET_REL)
        *kind =
            header.e_type == ET_EXEC || has_interpreter(elf) ? TN_OUTPUT_PROGRAM : TN_OUTPUT_SHARED;
    return true;
}

bool tn_sniff_product(const char *path, TnOutputKind *kind)
{
    tn_autofd int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    char magic[8] = "";

    *kind = TN_OUTPUT_OBJECT;
    if (descriptor < 0 || pread(descriptor, magic, sizeof magic - 1, 0) <= 0)
        return false;
    if (strcmp(magic, "!<arch>") == 0 || strcmp(magic, "!<thin>") == 0) {
        *kind = TN_OUTPUT_ARCHIVE;
        return true;
    }

    /* LLVM's bitcode, and the precompiled headers of GCC and Clang. */
    return g_str_has_prefix(magic, "BC\xc0\xde") || g_str_has_prefix(magic, "gpch")
        || g_str_has_prefix(magic, "CPCH") || sniff_elf(descriptor, kind);
}

static bool is_start_up_or_lto(const char *name)
{
    static const char *const names[] = {"",       "<artificial>", "crtstuff.c",     "elf-init.c",
                                        "init.c", "abi-note.c",   "static-reloc.c", NULL};

    return g_strv_contains(names, name) || g_str_has_suffix(name, ".o")
        || g_str_has_suffix(name, ".oS");
}

static void collect_sources(Elf *elf, Elf_Scn *table, size_t strings, TnMarks *marks)
{
    Elf_Data *symbols = elf_getdata(table, NULL);
    GElf_Sym symbol;

    for (int i = 0; symbols != NULL && gelf_getsym(symbols, i, &symbol) != NULL; i++) {
        const char *name = GELF_ST_TYPE(symbol.st_info) == STT_FILE
            ? elf_strptr(elf, strings, symbol.st_name)
            : NULL;
        const char *language = name != NULL ? tn_source_language(name) : NULL;

        if (language != NULL && strcmp(language, "assembler") != 0)
            g_ptr_array_add(marks->sources, g_path_get_basename(name));
        marks->names_units |= name != NULL && !is_start_up_or_lto(name);
    }
}

static void collect_marks(Elf *elf, TnMarks *marks, GString *compilers)
{
    Elf_Scn *section = NULL;
    GElf_Shdr header;
    size_t names = 0;

    elf_getshdrstrndx(elf, &names);
    while ((section = elf_nextscn(elf, section)) != NULL
           && gelf_getshdr(section, &header) != NULL) {
        bool is_comment = g_strcmp0(elf_strptr(elf, names, header.sh_name), ".comment") == 0;
        const Elf_Data *text = is_comment ? elf_getdata(section, NULL) : NULL;

        if (header.sh_type == SHT_SYMTAB)
            collect_sources(elf, section, header.sh_link, marks);
        for (size_t i = 0; text != NULL && text->d_buf != NULL && i < text->d_size; i++)
            g_string_append_c(compilers, ((const char *)text->d_buf)[i] ?: '\n');
    }
}

TnMarks tn_read_marks(const char *path)
{
    tn_autofd int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    TnMarks marks = {.sources = g_ptr_array_new_with_free_func(g_free)};
    GString *compilers = g_string_new(NULL);
    g_autoptr(Elf) elf = open_elf(descriptor);

    if (elf_kind(elf) == ELF_K_ELF)
        collect_marks(elf, &marks, compilers);
    for (Elf_Cmd next = ELF_C_READ; elf_kind(elf) == ELF_K_AR && next != ELF_C_NULL;) {
        g_autoptr(Elf) member = elf_begin(descriptor, next, elf);

        if (elf_kind(member) == ELF_K_ELF)
            collect_marks(member, &marks, compilers);
        next = elf_next(member);
    }
    marks.is_elf = elf_kind(elf) == ELF_K_ELF;
    marks.compilers = g_string_free(compilers, FALSE);
    return marks;
}

void tn_marks_clear(TnMarks *marks)
{
    g_ptr_array_unref(marks->sources);
    g_free(marks->compilers);
}

char *tn_java_class_of(const char *path)
{
    g_autoptr(GRegex) pattern = g_regex_new("^(?:\\xef\\xbb\\xbf)?\\s*package\\s+([^\\s;]+)\\s*;",
                                            G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *text = NULL, *package = NULL;
    g_autoptr(GMatchInfo) match = NULL;

    name[strcspn(name, ".")] = '\0';
    if (!g_file_get_contents(path, &text, NULL, NULL) || !g_regex_match(pattern, text, 0, &match))
        return g_steal_pointer(&name);
    package = g_match_info_fetch(match, 1);
    return g_strjoin(".", package, name, NULL);
}
