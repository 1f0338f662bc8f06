/* Stacks as the user wrote them, without what nvcc and the driver put in between. */
#include "debug/cuda/frames.h"

#include "agent/rank/protocol.h"
#include "debug/cuda/private.h"

#include <string.h>

bool tn_cuda_is_toolkit_header(const char *path)
{
    return g_regex_match_simple("/targets/[^/]+-linux/include/|/include/(crt/|cuda_runtime\\.h)",
                                path, G_REGEX_RAW, 0);
}

static bool is_driver_internal(const TnFrame *frame)
{
    return g_str_has_prefix(frame->function, "libcudart_static_")
        || g_str_has_prefix(frame->function, "cudbg")
        || (frame->library != NULL && g_str_has_suffix(frame->library, "/" TN_CUDA_LIBRARY))
        || (strcmp(frame->function, "??") == 0 && frame->library != NULL
            && strstr(frame->library, "/libcuda") != NULL);
}

static bool is_stub(const TnFrame *frame)
{
    return strstr(frame->function, "__device_stub_") != NULL;
}

/* `kernel<<<...>>>()` calls a host function of the kernel's name, which calls stubs of nvcc's. */
static bool is_launch_glue(const TnFrame *frame, const TnFrame *callee)
{
    return is_stub(frame) || g_str_has_prefix(frame->function, "__cudaLaunchKernel")
        || (callee != NULL && is_stub(callee));
}

void tn_cuda_tidy_frames(GPtrArray *frames)
{
    for (guint i = frames->len; i-- > 0 && frames->len > 1;) {
        TnFrame *frame = frames->pdata[i];

        if (is_driver_internal(frame) || is_launch_glue(frame, i > 0 ? frames->pdata[i - 1] : NULL))
            g_ptr_array_remove_index(frames, i);
        else if (frame->path != NULL && tn_cuda_is_toolkit_header(frame->path))
            g_clear_pointer(&frame->path, g_free); /* so that it does not count as the user's */
    }
}

static bool is_in_function(const TnFrame *frame, const char *signature)
{
    g_autofree char *name = g_strconcat(frame->function, "(", NULL);

    return strstr(signature, name) != NULL || strcmp(signature, frame->function) == 0;
}

/* A warp runs on for a few instructions after a fault, perhaps out of the function. */
static void show_fault(const TnFrame *fault, GPtrArray *frames)
{
    TnFrame *top = frames->pdata[0];
    g_autofree char *name = g_path_get_basename(fault->file);
    bool same_file = top->file != NULL && g_str_has_suffix(top->file, name);

    if (same_file && is_in_function(top, fault->function)) {
        top->line = fault->line;
        return;
    }

    TnFrame *left = tn_frame_copy(fault);

    left->path = same_file ? g_strdup(top->path) : NULL;
    g_ptr_array_insert(frames, 0, left);
}

static bool is_at_fault(TnCuda *cuda, TnPlace place)
{
    bool possible = cuda->fault != NULL && tn_cuda_is_on_device(place) && place.frame == 0;
    g_autoptr(TnMiRecord) reply =
        possible ? tn_gdb_call(cuda->gdb, NULL, "-cuda-focus-query kernel block thread") : NULL;
    TnKernel focus = {0};

    tn_cuda_read_focus(reply != NULL ? tn_mi_get(reply->results, "CudaFocus") : NULL, &focus);
    return possible && focus.id == cuda->arrival.id
        && memcmp(focus.group, cuda->arrival.group, sizeof focus.group) == 0
        && memcmp(focus.item, cuda->arrival.item, sizeof focus.item) == 0;
}

GPtrArray *tn_cuda_stack(TnBackend *base, TnPlace place, int count, bool thorough, GError **error)
{
    GPtrArray *frames = tn_gdb_stack(base, place, count, thorough, error);

    if (frames == NULL || frames->len == 0)
        return frames;
    if (is_at_fault(tn_cuda(base), place))
        show_fault(tn_cuda(base)->fault, frames);
    tn_cuda_tidy_frames(frames);
    return frames;
}
