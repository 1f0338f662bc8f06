#include "debug/cuda/backend.h"
#include "debug/cuda/private.h"

#include <string.h>

static void free_cuda(TnGdbExtension *extension)
{
    TnCuda *cuda = (TnCuda *)extension;

    g_clear_pointer(&cuda->held, tn_stop_free);
    g_clear_pointer(&cuda->fault, tn_frame_free);
    g_clear_pointer(&cuda->regions, g_array_unref);
    g_clear_pointer(&cuda->allocations, g_bytes_unref);
    g_ptr_array_unref(cuda->launches);
    g_string_free(cuda->remarks, TRUE);
    g_hash_table_unref(cuda->device_handles);
    g_free(cuda);
}

static bool add_breakpoint(TnBackend *base, TnBreakpoint *breakpoint, TnPlace place, GError **error)
{
    bool watches = breakpoint->kind != TN_BREAK_CODE;
    g_autofree char *translated =
        watches ? tn_cuda_translate(tn_cuda(base), place, breakpoint->location, NULL) : NULL;

    /* cuda-gdb would accept it, and never stop. */
    if (watches
        && (tn_cuda_is_on_device(place) || translated == NULL
            || strstr(translated, "@global") != NULL))
        return tn_fail(error,
                       "a GPU has no watchpoints\n"
                       "Stop at the line that writes it, with a condition, or use --memcheck.");
    if (tn_cuda_is_on_device(place))
        place.thread = 0;
    return tn_gdb_add_breakpoint(base, breakpoint, place, error);
}

static bool resume(TnBackend *base, TnPlace place, TnResume how, GError **error)
{
    tn_cuda_keep_buffers(tn_cuda(base));
    tn_cuda(base)->stepping = how != TN_RESUME_CONTINUE;
    return tn_gdb_resume(base, place, how, error);
}

static void interrupt(TnBackend *base, int rank)
{
    tn_cuda(base)->wants_stop = true;
    tn_gdb_interrupt(base, rank);
}

/* `cuda block 2` and its kin move the focus, which a command aimed at a host thread would undo. */
static char *switch_focus(TnCuda *cuda, const char *line, GError **error)
{
    TnPlace device = {cuda->rank, TN_GDB_OWN_THREAD, 0};

    return tn_gdb_command(cuda->base, device, line, error);
}

static char *command(TnBackend *base, TnPlace place, const char *line, GError **error)
{
    TnCuda *cuda = tn_cuda(base);
    g_autofree char *translated = tn_cuda_translate_command(cuda, place, line, error);

    if (translated == NULL)
        return NULL;
    tn_cuda_keep_buffers(cuda); /* the line may be one that resumes */
    cuda->stepping = true;
    return g_str_has_prefix(line, "cuda ") ? switch_focus(cuda, line, error)
                                           : tn_gdb_command(base, place, translated, error);
}

static void take_over(TnBackendOps *ops)
{
    ops->add_breakpoint = add_breakpoint;
    ops->resume = resume;
    ops->interrupt = interrupt;
    ops->threads = tn_cuda_threads;
    ops->stack = tn_cuda_stack;
    ops->locals = tn_cuda_locals;
    ops->evaluate = tn_cuda_evaluate;
    ops->inspect_locals = tn_cuda_inspect_locals;
    ops->inspect = tn_cuda_inspect;
    ops->children = tn_cuda_children;
    ops->read_memory = tn_cuda_read_memory;
    ops->array = tn_cuda_array;
    ops->read_array = tn_cuda_read_array;
    ops->evaluate_whole = tn_cuda_evaluate_whole;
    ops->command = command;
    ops->scopes = tn_cuda_scopes;
    ops->scope = tn_cuda_scope;
    ops->kernels = tn_cuda_kernels;
    ops->items = tn_cuda_items;
    ops->focus = tn_cuda_focus;
    ops->buffers = tn_cuda_buffers;
}

TnBackend *tn_cuda_backend_new(const TnGdbOptions *options, const TnGdbTarget *target,
                               const TnCudaOptions *cuda_options, const TnBackendListener *listener,
                               GError **error)
{
    TnCuda *cuda = g_new(TnCuda, 1);

    *cuda = (TnCuda){
        .extension = {tn_cuda_on_record, tn_cuda_select, free_cuda, tn_cuda_find_row},
        .listener = *listener,
        .rank = target->rank,
        .array_length = cuda_options->array_length,
        .launches = TN_ARRAY_OF(tn_cuda_launch_free),
        .remarks = g_string_new(NULL),
        .device_handles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };

    TnBackendListener ours = tn_cuda_listener(cuda);

    cuda->base = tn_gdb_backend_new(options, target, 1, &ours, error);
    if (cuda->base == NULL) {
        free_cuda(&cuda->extension);
        return NULL;
    }
    cuda->gdb = tn_gdb_backend(cuda->base)->gdb;
    cuda->ops = *cuda->base->ops;
    take_over(&cuda->ops);
    cuda->base->ops = &cuda->ops;
    tn_gdb_backend(cuda->base)->extension = &cuda->extension;
    /* A kernel that is not loaded is at address 0, and would lend its name to null pointers. */
    tn_gdb_send(cuda->gdb, NULL, NULL, "-gdb-set print symbol off");
    tn_cuda_load_printers(cuda, cuda_options->toolchain_root);
    return cuda->base;
}

/* cuda-gdb and the driver meet in TMPDIR, so it has to be that of the process. */
static const char attach_script[] =
    "TMPDIR=$(tr '\\0' '\\n' <\"/proc/$0/environ\" | sed -n 's/^TMPDIR=//p')\n"
    "export TMPDIR; [ -n \"$TMPDIR\" ] || unset TMPDIR\n"
    "exec \"$@\" -ex \"attach $0\"";

void tn_cuda_argv_attach(TnWords *argv, int pid)
{
    char *const first[] = {g_strdup("/bin/sh"), g_strdup("-c"), g_strdup(attach_script),
                           g_strdup_printf("%d", pid)};

    g_array_prepend_vals(argv, first, G_N_ELEMENTS(first));
}
