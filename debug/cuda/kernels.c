/* Kernels, their blocks and threads, and the one in focus. */
#include "debug/cuda/private.h"

#include <string.h>

static void read_coordinates(const TnMiValue *parent, const char *name, int coordinates[3])
{
    const char *text = tn_mi_text(parent, name);

    if (text == NULL || !tn_coordinates_parse(text, coordinates, NULL))
        memset(coordinates, 0, 3 * sizeof *coordinates);
}

void tn_cuda_read_focus(const TnMiValue *focus, TnKernel *kernel)
{
    kernel->id = (int)tn_mi_number(focus, "kernel", -1);
    read_coordinates(focus, "blockIdx", kernel->group);
    read_coordinates(focus, "threadIdx", kernel->item);
}

static const TnMiValue *rows_of(const TnMiRecord *reply)
{
    return reply != NULL ? tn_mi_get(reply->results->first, "body") : NULL;
}

/* From "scale(,args=[...])", or "scale()". */
static char *name_of(const char *invocation)
{
    const char *end = strstr(invocation, "(,args=") ?: g_strrstr(invocation, "(");

    return end != NULL ? g_strndup(invocation, (size_t)(end - invocation)) : g_strdup(invocation);
}

GPtrArray *tn_cuda_read_kernels(const TnMiRecord *reply, const TnKernel *focus)
{
    GPtrArray *kernels = TN_ARRAY_OF(tn_kernel_free);

    TN_MI_FOREACH(row, rows_of(reply)) {
        TnKernel *kernel = g_new0(TnKernel, 1);

        kernel->api = TN_DEVICE_CUDA;
        kernel->id = (int)tn_mi_number(row, "kernel", 0);
        kernel->name = name_of(tn_mi_text(row, "invocation") ?: "??");
        read_coordinates(row, "gridDim", kernel->groups);
        read_coordinates(row, "blockDim", kernel->group_size);
        kernel->focused = focus != NULL && focus->id == kernel->id;
        if (kernel->focused) {
            memcpy(kernel->group, focus->group, sizeof kernel->group);
            memcpy(kernel->item, focus->item, sizeof kernel->item);
        }
        g_ptr_array_add(kernels, kernel);
    }
    return kernels;
}

GPtrArray *tn_cuda_kernels(TnBackend *base, TnPlace place, GError **error)
{
    TnCuda *cuda = tn_cuda(base);
    bool focused = cuda->has_focus && tn_cuda_is_on_device(place);
    g_autoptr(TnMiRecord) query =
        focused ? tn_gdb_call(cuda->gdb, NULL, "-cuda-focus-query kernel block thread") : NULL;
    g_autoptr(TnMiRecord) reply = tn_gdb_call(cuda->gdb, error, "-cuda-info-kernels");
    TnKernel focus = {0};

    tn_cuda_read_focus(query != NULL ? tn_mi_get(query->results, "CudaFocus") : NULL, &focus);
    return reply != NULL ? tn_cuda_read_kernels(reply, &focus) : NULL;
}

static bool switch_to(TnCuda *cuda, const char *coordinates, GError **error)
{
    g_autoptr(TnMiRecord) reply =
        tn_gdb_call(cuda->gdb, error, "-cuda-focus-switch %s", coordinates);

    if (reply == NULL)
        return false;
    cuda->has_focus = true;
    cuda->selected_frame = -1;
    return true;
}

/* After a stop on the host, the device's thread is any one of its first kernel. */
static bool take_focus(TnCuda *cuda, TnPlace place, GError **error)
{
    g_autoptr(GPtrArray) kernels = tn_cuda_kernels(cuda->base, place, error);

    if (kernels == NULL)
        return false;
    if (kernels->len == 0)
        return tn_fail(error, "no kernel is running");

    g_autofree char *first = g_strdup_printf("kernel %d", ((TnKernel *)kernels->pdata[0])->id);

    return switch_to(cuda, first, error);
}

bool tn_cuda_select(TnGdbExtension *extension, TnPlace place, GError **error)
{
    TnCuda *cuda = (TnCuda *)extension;

    if (!cuda->has_focus && !take_focus(cuda, place, error))
        return false;
    if (place.frame == 0 && cuda->selected_frame == 0)
        return true;

    g_autoptr(TnMiRecord) reply =
        tn_gdb_call(cuda->gdb, error, "-stack-select-frame %d", place.frame);

    cuda->selected_frame = reply != NULL ? place.frame : -1;
    return reply != NULL;
}

bool tn_cuda_focus(TnBackend *base, TnPlace place, const TnKernel *kernel, int *thread,
                   GError **error)
{
    const int *block = kernel->group;
    const int *item = kernel->item;
    g_autofree char *coordinates =
        g_strdup_printf("kernel %d block %d,%d,%d thread %d,%d,%d", kernel->id, block[0], block[1],
                        block[2], item[0], item[1], item[2]);

    if (!switch_to(tn_cuda(base), coordinates, error))
        return tn_error_hint(
            error,
            "That thread has ended, or its block has yet to start. `blocks` lists "
            "those on the GPU now,\nand `break LINE if blockIdx.x == %d` waits for "
            "one that is to come.",
            block[0]);
    *thread = TN_GDB_OWN_THREAD;
    return true;
}

GPtrArray *tn_cuda_items(TnBackend *base, TnPlace place, GError **error)
{
    TnPlace device = {place.rank, TN_GDB_OWN_THREAD, 0};
    g_autoptr(TnMiRecord) reply = tn_gdb_ask(base, device, error, "-cuda-info-threads", "%s", "");

    if (reply == NULL)
        return NULL;

    GPtrArray *ranges = TN_ARRAY_OF(tn_item_range_free);

    TN_MI_FOREACH(row, rows_of(reply)) {
        TnItemRange *range = g_new0(TnItemRange, 1);

        read_coordinates(row, "from_blockIdx", range->first_group);
        read_coordinates(row, "from_threadIdx", range->first_item);
        read_coordinates(row, "to_blockIdx", range->last_group);
        read_coordinates(row, "to_threadIdx", range->last_item);
        range->count = (int)tn_mi_number(row, "count", 0);
        range->line = (int)tn_mi_number(row, "line", 0);
        range->file = range->line > 0 ? g_strdup(tn_mi_text(row, "filename")) : NULL;
        g_ptr_array_add(ranges, range);
    }
    return ranges;
}

static char *name_device_thread(const GPtrArray *kernels)
{
    for (guint i = 0; i < kernels->len; i++) {
        if (((const TnKernel *)kernels->pdata[i])->focused)
            return tn_kernel_describe_focus(kernels->pdata[i]);
    }
    return g_strdup_printf(_("kernel %s"), ((const TnKernel *)kernels->pdata[0])->name);
}

GPtrArray *tn_cuda_threads(TnBackend *base, int rank, GError **error)
{
    const TnInferior *inferior = tn_gdb_inferior(tn_gdb_backend(base), rank);
    GPtrArray *threads = tn_gdb_threads(base, rank, error);
    g_autoptr(GPtrArray) kernels = threads != NULL && !inferior->running
        ? tn_cuda_kernels(base, (TnPlace){rank, TN_GDB_OWN_THREAD, 0}, NULL)
        : NULL;

    if (kernels != NULL && kernels->len > 0) {
        TnThread *device = g_new(TnThread, 1);

        *device =
            (TnThread){TN_GDB_OWN_THREAD, inferior->threads_born + 1, name_device_thread(kernels)};
        g_ptr_array_add(threads, device);
    }
    return threads;
}
