/* Where each allocation ends, from the table of agent/cuda/table.h. */
#include "debug/cuda/backend.h"
#include "debug/cuda/private.h"

enum {
    ALIGNMENT = 256 /* of whatever CUDA allocates */
};

/* $0 is the library. The loader's complaints about it would be the program's, so it is tried. */
static const char preload_script[] =
    "if said=$(LD_PRELOAD=$0 /bin/sh -c : 2>&1) && [ -z \"$said\" ]; then "
    "export LD_PRELOAD=\"${LD_PRELOAD:+$LD_PRELOAD:}$0\" "
    "ASAN_OPTIONS=\"verify_asan_link_order=0${ASAN_OPTIONS:+:$ASAN_OPTIONS}\"; fi; exec \"$@\"";

char *tn_cuda_preload_command(const char *library)
{
    g_autofree char *script = g_shell_quote(preload_script);
    g_autofree char *path = g_shell_quote(library);

    return g_strdup_printf("set exec-wrapper /bin/sh -c %s %s", script, path);
}

static guint64 ask(TnCuda *cuda, TnPlace host, const char *expression)
{
    g_autoptr(TnMiRecord) reply = tn_gdb_ask(cuda->base, host, NULL, "-data-evaluate-expression",
                                             "--language c \"%s\"", expression);

    return reply != NULL ? (guint64)tn_mi_number(reply->results, "value", 0) : 0;
}

/* Empty if the process does not have the library. */
static GBytes *read_table(TnCuda *cuda)
{
    TnPlace host = tn_cuda_host_place(cuda);
    guint64 count =
        host.thread != 0 ? ask(cuda, host, "*(unsigned long *)&" G_STRINGIFY(TN_CUDA_TABLE)) : 0;
    guint64 table = count > 0 ? ask(cuda, host, "(unsigned long)&" G_STRINGIFY(TN_CUDA_TABLE)) : 0;
    GBytes *entries = table != 0 && count <= TN_CUDA_ALLOCATIONS_MAX
        ? tn_gdb_read_array(cuda->base, host, table + offsetof(TnAllocationTable, entries),
                            count * sizeof(TnAllocation), NULL)
        : NULL;

    return entries != NULL ? entries : g_bytes_new(NULL, 0);
}

const TnAllocation *tn_cuda_allocation_at(TnCuda *cuda, guint64 address)
{
    if (cuda->allocations == NULL)
        cuda->allocations = read_table(cuda);

    gsize size = 0;
    const TnAllocation *entries = g_bytes_get_data(cuda->allocations, &size);
    const TnAllocation *before = NULL;

    for (gsize i = 0; i < size / sizeof *entries; i++) {
        if (entries[i].number == 0 || address < entries[i].start)
            continue;
        if (address < entries[i].end)
            return &entries[i];
        if (address / ALIGNMENT == (entries[i].end - 1) / ALIGNMENT)
            before = &entries[i];
    }
    return before;
}

gint64 tn_cuda_bytes_from(TnCuda *cuda, guint64 address)
{
    const TnAllocation *allocation = tn_cuda_allocation_at(cuda, address);

    return allocation != NULL ? (gint64)(allocation->end - MIN(address, allocation->end)) : -1;
}
