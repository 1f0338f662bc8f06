#include "agent/sampler/maps.h"

#include "agent/sampler/failure.h"
#include "agent/sampler/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A library may be unloaded and another loaded in its place, which nothing tells us. */
#define LIFETIME (200 * TN_MILLISECOND)

TnMaps *tn_maps_of(TnMapsTable *table, pid_t pid)
{
    for (size_t i = table->count; i-- > 0;)
        if (table->items[i]->pid == pid)
            return table->items[i];

    TnMaps *maps = tn_allocate(1, sizeof *maps);
    maps->pid = pid;
    table->items = tn_make_room(table->items, table->count, sizeof(TnMaps *));
    table->items[table->count++] = maps;
    return maps;
}

void tn_maps_forget(TnMapsTable *table, pid_t pid)
{
    for (size_t i = table->count; i-- > 0;) {
        if (table->items[i]->pid == pid) {
            free(table->items[i]->mappings);
            free(table->items[i]);
            table->items[i] = table->items[--table->count];
            return;
        }
    }
}

void tn_maps_table_clear(TnMapsTable *table)
{
    while (table->count > 0)
        tn_maps_forget(table, table->items[table->count - 1]->pid);
    free(table->items);
    table->items = NULL;
}

static void append(TnMaps *maps, TnLiveMapping mapping)
{
    maps->mappings = tn_make_room(maps->mappings, maps->count, sizeof mapping);
    maps->mappings[maps->count++] = mapping;
}

/* Without this, a JIT that keeps remapping its pages would grow the list for ever. */
static void drop_covered(TnMaps *maps, const TnLiveMapping *cover)
{
    size_t kept = 0;

    for (size_t i = 0; i < maps->count; i++)
        if (maps->mappings[i].start < cover->start || maps->mappings[i].end > cover->end)
            maps->mappings[kept++] = maps->mappings[i];
    maps->count = kept;
}

void tn_maps_add(TnMaps *maps, TnBinaries *binaries, TnLiveMapping mapping, const char *name,
                 uint64_t inode)
{
    bool is_file = name[0] == '/' && inode != 0;

    mapping.binary = is_file ? tn_binaries_intern(binaries, maps->pid, name, inode) : TN_NO_BINARY;
    if (strcmp(name, "[vdso]") == 0)
        maps->vdso = mapping.start;
    drop_covered(maps, &mapping);
    append(maps, mapping);
}

void tn_maps_copy(TnMaps *maps, const TnMaps *parent)
{
    maps->count = 0;
    for (size_t i = 0; i < parent->count; i++)
        append(maps, parent->mappings[i]);
}

/* START-END PERMISSIONS OFFSET MAJOR:MINOR INODE   NAME */
static void add_line(TnMaps *maps, TnBinaries *binaries, char *at)
{
    TnLiveMapping mapping = {0};

    at[strcspn(at, "\n")] = '\0';
    mapping.start = strtoull(at, &at, 16);
    mapping.end = strtoull(at + 1, &at, 16);
    if (at[3] != 'x')
        return;
    mapping.offset = strtoull(at + 5, &at, 16);
    at += 1 + strcspn(at + 1, " ");
    uint64_t inode = strtoull(at, &at, 10);
    tn_maps_add(maps, binaries, mapping, at + strspn(at, " "), inode);
}

void tn_maps_read(TnMaps *maps, TnBinaries *binaries, pid_t tid)
{
    char path[64];
    char *line = NULL;
    size_t size = 0;

    snprintf(path, sizeof path, "/proc/%d/maps", tid);
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return;
    for (bool first = true; getline(&line, &size, file) > 0; first = false) {
        if (first)
            maps->count = 0;
        add_line(maps, binaries, line);
    }
    free(line);
    fclose(file);
}

TnMaps *tn_maps_current(TnMapsTable *table, TnBinaries *binaries, const TnWatchedThread *thread,
                        uint64_t pc)
{
    TnMaps *maps = tn_maps_of(table, thread->pid);

    if (maps->layout != thread->layout || tn_now() - maps->read_at > LIFETIME
        || tn_maps_find(maps, pc) == NULL) {
        tn_maps_read(maps, binaries, thread->tid);
        maps->read_at = tn_now();
        maps->layout = thread->layout;
    }
    return maps;
}

void tn_maps_prune(TnMapsTable *table, const TnThreads *threads)
{
    for (size_t i = table->count; i-- > 0;)
        if (tn_threads_find(threads, table->items[i]->pid) == NULL)
            tn_maps_forget(table, table->items[i]->pid);
}

const TnLiveMapping *tn_maps_find(const TnMaps *maps, uint64_t address)
{
    for (size_t i = maps->count; i-- > 0;)
        if (address >= maps->mappings[i].start && address < maps->mappings[i].end)
            return &maps->mappings[i];
    return NULL;
}
