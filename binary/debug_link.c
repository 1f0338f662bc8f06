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

bool tn_debug_link_matches(Elf *binary, Elf *candidate)
{
    GElf_Word checksum = 0;
    size_t size = 0;
    const char *bytes = elf_rawfile(candidate, &size);

    return dwelf_elf_gnu_debuglink(binary, &checksum) != NULL && bytes != NULL
        && crc32_of((const uint8_t *)bytes, size) == checksum;
}

static void add_linked_paths(GPtrArray *paths, const char *path, const char *link)
{
    char *real = realpath(path, NULL);
    g_autofree char *folder = g_path_get_dirname(real != NULL ? real : path);

    free(real);
    g_ptr_array_add(paths, g_build_filename(folder, link, NULL));
    g_ptr_array_add(paths, g_build_filename(folder, ".debug", link, NULL));
    g_ptr_array_add(paths, g_build_filename(DEBUG_ROOT, folder, link, NULL));
}

GPtrArray *tn_debug_link_paths(Elf *binary, const char *path, const char *id)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    GElf_Word checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(binary, &checksum);

    if (id != NULL)
        g_ptr_array_add(paths, g_strdup_printf(DEBUG_ROOT "/.build-id/%.2s/%s.debug", id, id + 2));
    if (link != NULL)
        add_linked_paths(paths, path, link);
    for (const GSList *other = offered; other != NULL; other = other->next)
        g_ptr_array_add(paths, g_strdup(other->data));
    return paths;
}
