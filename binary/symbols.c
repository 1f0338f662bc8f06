#include "binary/symbols.h"

#include "binary/address.h"

#include <dlfcn.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

struct TnSymbols {
    GArray *functions; /* of TnSymbol, by address; aliases by name */
};

static Elf_Scn *find_table(Elf *descriptor, GElf_Word type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(descriptor, section)) != NULL;)
        if (gelf_getshdr(section, header) != NULL && header->sh_type == type)
            return section;
    return NULL;
}

static bool read_table(GArray *functions, const TnElf *elf, GElf_Word type)
{
    Elf *descriptor = elf != NULL ? tn_elf_descriptor(elf) : NULL;
    GElf_Shdr header = {0};
    Elf_Data *table = elf_getdata(find_table(descriptor, type, &header), NULL);
    GElf_Sym entry;

    for (int i = 0; table != NULL && gelf_getsym(table, i, &entry) != NULL; i++) {
        int kind = GELF_ST_TYPE(entry.st_info);

        if ((kind != STT_FUNC && kind != STT_GNU_IFUNC) || entry.st_shndx == SHN_UNDEF
            || entry.st_size == 0)
            continue;
        TnSymbol symbol = {entry.st_value, entry.st_size,
                           elf_strptr(descriptor, header.sh_link, entry.st_name)};
        if (symbol.name != NULL)
            g_array_append_val(functions, symbol);
    }
    return functions->len > 0;
}

/* Among aliases the last one serves. That is the base constructor (C2) and not the complete one
 * (C1), which is as compilers name the code that the two share. */
static int compare_symbols(const void *left, const void *right)
{
    const TnSymbol *a = left, *b = right;

    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return strcmp(a->name, b->name);
}

TnSymbols *tn_symbols_read(TnElf *elf)
{
    TnSymbols *symbols = g_new0(TnSymbols, 1);

    symbols->functions = g_array_new(FALSE, FALSE, sizeof(TnSymbol));
    if (!read_table(symbols->functions, elf, SHT_SYMTAB)
        && !read_table(symbols->functions, tn_elf_debug_file(elf), SHT_SYMTAB))
        read_table(symbols->functions, elf, SHT_DYNSYM);
    g_array_sort(symbols->functions, compare_symbols);
    return symbols;
}

void tn_symbols_free(TnSymbols *symbols)
{
    if (symbols != NULL)
        g_array_unref(symbols->functions);
    g_free(symbols);
}

GArray *tn_symbols_addresses(const TnSymbols *symbols)
{
    GArray *addresses = g_array_new(false, false, sizeof(uint64_t));

    for (guint i = 0; i < symbols->functions->len; i++)
        g_array_append_val(addresses, g_array_index(symbols->functions, TnSymbol, i).address);
    return addresses;
}

const TnSymbol *tn_symbols_at(const TnSymbols *symbols, uint64_t address)
{
    size_t above = tn_address_search(symbols->functions, address + 1);

    if (above == 0)
        return NULL;
    const TnSymbol *symbol = &g_array_index(symbols->functions, TnSymbol, above - 1);
    return address - symbol->address < symbol->size ? symbol : NULL;
}

const TnSymbol *tn_symbols_find(const TnSymbols *symbols, const char *name)
{
    for (guint i = 0; i < symbols->functions->len; i++) {
        const TnSymbol *symbol = &g_array_index(symbols->functions, TnSymbol, i);

        if (strcmp(symbol->name, name) == 0)
            return symbol;
    }
    return NULL;
}

static bool is_clone_suffix(const char *suffix)
{
    static const char *const kinds[] = {"part",     "cold",       "isra", "constprop",
                                        "lto_priv", "localalias", "llvm", "specialized"};
    size_t length = strcspn(suffix, ".");

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (strlen(kinds[i]) == length && strncmp(suffix, kinds[i], length) == 0)
            return true;
    return false;
}

static size_t origin_length(const char *name)
{
    for (const char *dot = strchr(name, '.'); dot != NULL; dot = strchr(dot + 1, '.'))
        if (dot != name && is_clone_suffix(dot + 1))
            return (size_t)(dot - name);
    return strlen(name);
}

static TnCursor value_of(Elf *elf, const GElf_Sym *symbol)
{
    Elf_Scn *section = elf_getscn(elf, symbol->st_shndx);
    Elf_Data *data = elf_rawdata(section, NULL);
    GElf_Shdr header;

    if (data == NULL || data->d_buf == NULL || gelf_getshdr(section, &header) == NULL)
        return (TnCursor){.overrun = true};

    TnCursor content = tn_cursor(data->d_buf, data->d_size);
    tn_cursor_take(&content, symbol->st_value - header.sh_addr);
    return tn_cursor_slice(&content, symbol->st_size);
}

bool tn_symbols_mention(const TnElf *elf, const char *prefix)
{
    static const GElf_Word types[] = {SHT_DYNSYM, SHT_SYMTAB};
    Elf *file = tn_elf_descriptor(elf);

    for (size_t type = 0; type < G_N_ELEMENTS(types); type++) {
        GElf_Shdr header = {0};
        Elf_Data *table = elf_getdata(find_table(file, types[type], &header), NULL);
        GElf_Sym symbol;

        for (int i = 0; table != NULL && gelf_getsym(table, i, &symbol) != NULL; i++)
            if (g_str_has_prefix(elf_strptr(file, header.sh_link, symbol.st_name) ?: "", prefix))
                return true;
    }
    return false;
}

void tn_variables_visit(const TnElf *elf, const char *prefix,
                        void (*visit)(const char *name, TnCursor value, size_t pointer_size,
                                      void *data),
                        void *data)
{
    Elf *file = tn_elf_descriptor(elf);
    Elf_Scn *table = tn_elf_section(elf, ".symtab");
    Elf_Data *symbols = elf_getdata(table, NULL);
    GElf_Shdr header;
    GElf_Sym symbol;

    if (gelf_getshdr(table, &header) == NULL)
        return;
    for (int i = 0; gelf_getsym(symbols, i, &symbol) != NULL; i++) {
        const char *name = elf_strptr(file, header.sh_link, symbol.st_name);

        if (name == NULL || !g_str_has_prefix(name, prefix))
            continue;

        TnCursor value = value_of(file, &symbol);
        if (!value.overrun)
            visit(name, value, gelf_getclass(file) == ELFCLASS32 ? 4 : 8, data);
    }
}

const char *tn_symbol_origin(const char *name)
{
    size_t length = origin_length(name);

    if (name[length] == '\0')
        return g_intern_string(name);
    g_autofree char *origin = g_strndup(name, length);
    return g_intern_string(origin);
}

const char *tn_symbol_routine(const char *name)
{
    const char *mark = strstr(name, "._omp_") ?: strstr(name, "..omp_") ?: strstr(name, ".omp_");
    g_autofree char *routine = mark != NULL ? g_strndup(name, (size_t)(mark - name)) : NULL;

    return g_intern_string(routine);
}

typedef char *(*Demangler)(const char *name, char *buffer, size_t *length, int *status);

/* Loaded when first needed, so that other commands don't pay for the C++ library. */
static void *load_demangler(G_GNUC_UNUSED void *unused)
{
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

    return library != NULL ? dlsym(library, "__cxa_demangle") : NULL;
}

/* gfortran has "__module_MOD_name", and flang "_QMmodulePname". */
static char *module_procedure(const char *name)
{
    const char *mark = g_str_has_prefix(name, "__") ? "_MOD_" : "P";
    const char *module = name
        + (g_str_has_prefix(name, "__")        ? 2
               : g_str_has_prefix(name, "_QM") ? 3
                                               : 0);
    const char *end = module != name ? strstr(module, mark) : NULL;

    return end != NULL
        ? g_strdup_printf("%.*s::%s", (int)(end - module), module, end + strlen(mark))
        : NULL;
}

char *tn_symbol_display_name(const char *name)
{
    static GOnce once = G_ONCE_INIT;
    char *plain = g_strndup(name, MIN(origin_length(name), strcspn(name, "@")));
    char *unique = strstr(plain, TN_UNIQUE_SUFFIX);

    if (unique != NULL)
        *unique = '\0';

    char *procedure = module_procedure(plain);
    if (procedure != NULL) {
        g_free(plain);
        return procedure;
    }

    Demangler demangle =
        g_str_has_prefix(plain, "_Z") ? (Demangler)g_once(&once, load_demangler, NULL) : NULL;
    char *demangled = demangle != NULL ? demangle(plain, NULL, NULL, NULL) : NULL;
    if (demangled == NULL)
        return plain;
    g_free(plain);
    plain = g_strdup(demangled);
    free(demangled);
    return plain;
}
