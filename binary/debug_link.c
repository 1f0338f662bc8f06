#include "binary/debug_link.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <string.h>

#define DEBUG_ROOT "/usr/lib/debug"

static GSList *offered;

void tn_debug_link_offer(const char *path)
{
    offered = g_slist_prepend(offered, (void *)g_intern_string(path));
}

bool tn_elf_holds_dwarf(const TnElf *elf)
{
    return tn_elf_has_section(elf, ".debug_info") || tn_elf_has_section(elf, ".zdebug_info");
}

static uint32_t crc32_of(const uint8_t *bytes, size_t size)
{
    uint32_t table[256], crc = UINT32_MAX;

    for (uint32_t i = 0; i < G_N_ELEMENTS(table); i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = (table[i] >> 1) ^ ((table[i] & 1) != 0 ? 0xedb88320 : 0);
    }
    for (size_t i = 0; i < size; i++)
        crc = table[(crc ^ bytes[i]) & 0xff] ^ (crc >> 8);
    return ~crc;
}

static bool is_same_build(const TnElf *elf, const TnElf *candidate, GElf_Word checksum)
{
    if (tn_elf_build_id(elf) != NULL)
        return g_strcmp0(tn_elf_build_id(elf), tn_elf_build_id(candidate)) == 0;

    size_t size = 0;
    const char *bytes = elf_rawfile(tn_elf_descriptor(candidate), &size);
    return bytes != NULL && crc32_of((const uint8_t *)bytes, size) == checksum;
}

static void add_linked_paths(GPtrArray *paths, const TnElf *elf, const char *link)
{
    char *real = realpath(tn_elf_path(elf), NULL);
    g_autofree char *folder = g_path_get_dirname(real != NULL ? real : tn_elf_path(elf));

    free(real);
    g_ptr_array_add(paths, g_build_filename(folder, link, NULL));
    g_ptr_array_add(paths, g_build_filename(folder, ".debug", link, NULL));
    g_ptr_array_add(paths, g_build_filename(DEBUG_ROOT, folder, link, NULL));
}

TnElf *tn_debug_link_open(const TnElf *elf)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    const char *id = tn_elf_build_id(elf);
    GElf_Word checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(tn_elf_descriptor(elf), &checksum);

    if (id != NULL)
        g_ptr_array_add(paths, g_strdup_printf(DEBUG_ROOT "/.build-id/%.2s/%s.debug", id, id + 2));
    if (link != NULL)
        add_linked_paths(paths, elf, link);
    for (const GSList *path = offered; path != NULL; path = path->next)
        g_ptr_array_add(paths, g_strdup(path->data));

    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(TnElf) candidate = tn_elf_open(paths->pdata[i], NULL);

        if (candidate != NULL && tn_elf_holds_dwarf(candidate)
            && is_same_build(elf, candidate, checksum))
            return g_steal_pointer(&candidate);
    }
    return NULL;
}
