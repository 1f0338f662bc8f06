/* One launch: its shape, its buffers, and where its work-items are. */
#include "debug/opencl/private.h"

#include <string.h>

static int narrow(guint64 number)
{
    return (int)MIN(number, G_MAXINT);
}

static void unflatten(guint64 number, const int size[3], int position[3])
{
    for (int i = 0; i < 3; i++) {
        position[i] = (int)(number % (guint64)size[i]);
        number /= (guint64)size[i];
    }
}

static guint64 flatten(const int position[3], const int size[3])
{
    return (guint64)(position[0] + size[0] * (position[1] + (gint64)size[1] * position[2]));
}

static guint64 group_items(const TnKernel *kernel)
{
    return (guint64)((gint64)kernel->group_size[0] * kernel->group_size[1] * kernel->group_size[2]);
}

TnKernel tn_cl_kernel_at(const TnClKernel *running, guint64 item)
{
    TnKernel kernel = *running->kernel;

    kernel.focused = true;
    unflatten(item / group_items(&kernel), kernel.groups, kernel.group);
    unflatten(item % group_items(&kernel), kernel.group_size, kernel.item);
    return kernel;
}

guint64 tn_cl_item_number(const TnKernel *kernel)
{
    return flatten(kernel->group, kernel->groups) * group_items(kernel)
        + flatten(kernel->item, kernel->group_size);
}

char *tn_cl_item_name(const TnClKernel *running, guint64 item)
{
    TnKernel kernel = tn_cl_kernel_at(running, item);

    return tn_kernel_describe_item(&kernel);
}

static void add_argument(TnClKernel *running, TnClView *view, const TnClFunction *function,
                         const TnClVariable *variable)
{
    TnClBlock block = {variable->name, {variable->type}};
    const TnClType *type = variable->type;

    if (variable->argument == 0 || type->kind != TN_CL_ADDRESS
        || !tn_cl_view_pointer(view, function->first_parameter + (guint32)variable->argument - 1,
                               &block.value.bits))
        return;
    if (strcmp(type->element->name, "void") == 0)
        block.value.type =
            tn_cl_type_pointer(view->base.types, tn_cl_type_named("uchar"), type->space);
    if (!tn_cl_value_spread(&view->base, &block.value))
        return;
    if (block.value.space != TN_CL_LOCAL)
        block.before = tn_cl_view_bytes(view, block.value);
    g_array_append_val(running->blocks, block);
}

static void add_blocks(TnClBackend *backend, TnClKernel *running, const TnClFunction *function)
{
    TnClView view = tn_cl_view(backend, running, running->shape.first_item, function->entry);
    g_autoptr(GPtrArray) statics = tn_cl_module_visible(running->program->module, function->entry);

    for (guint i = 0; i < function->variables->len; i++)
        add_argument(running, &view, function, function->variables->pdata[i]);
    for (guint i = 0; i < statics->len; i++) {
        const TnClVariable *variable = statics->pdata[i];
        TnClBlock block = {variable->name};

        if (variable->space != TN_CL_PRIVATE && tn_cl_view_variable(&view, variable, &block.value))
            g_array_append_val(running->blocks, block);
    }
}

TnClKernel *tn_cl_kernel_new(TnClBackend *backend, const TnClLaunch *shape)
{
    TnClProgram *program = backend->programs->pdata[backend->first_program + shape->program];
    const TnClFunction *function = tn_cl_spot(program->module, shape->entry)->function;
    TnKernel kernel = {TN_DEVICE_OPENCL, backend->launches, function->name};
    TnClKernel *running = g_new(TnClKernel, 1);

    for (int i = 0; i < 3; i++) {
        kernel.groups[i] = narrow(shape->groups[i]);
        kernel.group_size[i] = narrow(shape->group_size[i]);
        kernel.offset[i] = narrow(shape->offset[i]);
    }
    *running = (TnClKernel){*shape,
                            program,
                            tn_kernel_copy(&kernel),
                            g_array_new(FALSE, FALSE, sizeof(TnClBlock)),
                            shape->first_item,
                            {TN_CL_NO_ITEM}};
    add_blocks(backend, running, function);
    return running;
}

void tn_cl_kernel_free(TnClKernel *running)
{
    for (guint i = 0; i < running->blocks->len; i++)
        g_bytes_unref(g_array_index(running->blocks, TnClBlock, i).before);
    g_array_unref(running->blocks);
    tn_kernel_free(running->kernel);
    g_free(running);
}

static char *describe_element(const void *element, const void *type)
{
    GString *text = g_string_new(NULL);

    tn_cl_format(type, element, TN_ARRAY_LENGTH_DEFAULT, text);
    return g_string_free(text, FALSE);
}

static TnBuffer *read_buffer(const TnClView *view, const TnClBlock *block)
{
    const TnClType *element = block->value.type->element;
    const TnClType *scalar = element->kind == TN_CL_VECTOR ? element->element : element;
    TnBuffer *buffer = g_new(TnBuffer, 1);

    *buffer = (TnBuffer){g_strdup(block->name),
                         g_strdup(element->name),
                         tn_cl_element_kind(scalar),
                         (int)scalar->size,
                         (int)(element->size / MAX(1, scalar->size)),
                         g_bytes_ref(block->before),
                         tn_cl_view_bytes(view, block->value),
                         describe_element,
                         element};
    return buffer;
}

GPtrArray *tn_cl_read_buffers(TnClBackend *backend)
{
    const TnClKernel *running = backend->running;
    TnClView view = tn_cl_view(backend, running, running->focus, running->shape.entry);
    GPtrArray *buffers = TN_ARRAY_OF(tn_buffer_free);

    for (guint i = 0; i < running->blocks->len; i++) {
        const TnClBlock *block = &g_array_index(running->blocks, TnClBlock, i);

        if (block->before != NULL)
            g_ptr_array_add(buffers, read_buffer(&view, block));
    }
    return buffers;
}

TnClPosition tn_cl_position(TnClBackend *backend, guint64 item)
{
    g_autoptr(GBytes) reply = tn_cl_link_ask(backend->link, TN_CL_WHERE, (TnClQuery){item}, NULL);

    return g_bytes_get_size(reply) == sizeof(TnClPosition)
        ? *(const TnClPosition *)g_bytes_get_data(reply, NULL)
        : (TnClPosition){TN_CL_GONE};
}

const char *tn_cl_locate(TnClProgram *program, guint32 value, int *line)
{
    const TnClSpot *spot = tn_cl_spot(program->module, value);

    *line = spot->line;
    return g_strcmp0(spot->file, TN_CL_INPUT) == 0 ? tn_cl_source_locate(program->source, line)
                                                   : spot->file;
}

static char *name_file(const char *path)
{
    return path != NULL ? g_path_get_basename(path) : NULL;
}

GPtrArray *tn_cl_stack(TnClBackend *backend, int first, int count, GError **error)
{
    if (!tn_cl_check_paused(backend, error))
        return NULL;

    TnClProgram *program = backend->running->program;
    TnClPosition position = tn_cl_position(backend, backend->running->focus);
    GPtrArray *frames = TN_ARRAY_OF(tn_frame_free);

    for (int level = first; level < (int)position.depth && level - first < count; level++) {
        guint32 instruction = position.frames[position.depth - 1 - (guint32)level];
        TnFrame *frame = g_new0(TnFrame, 1);

        frame->level = level;
        frame->function = g_strdup(tn_cl_spot(program->module, instruction)->function->name);
        frame->path = g_strdup(tn_cl_locate(program, instruction, &frame->line));
        frame->file = name_file(frame->path);
        g_ptr_array_add(frames, frame);
    }
    return frames;
}

static TnItemRange *describe_run(const TnClKernel *running, const TnClRun *run)
{
    static const char *const states[] = {
        [TN_CL_AT_BARRIER] = N_("at a barrier"),
        [TN_CL_FINISHED] = N_("finished"),
        [TN_CL_NOT_BEGUN] = N_("not begun"),
        [TN_CL_GONE] = N_("finished with their work-group"),
    };
    TnKernel first = tn_cl_kernel_at(running, run->first);
    TnKernel last = tn_cl_kernel_at(running, run->first + run->count - 1);
    TnItemRange *range = g_new(TnItemRange, 1);

    *range = (TnItemRange){.count = narrow(run->count), .state = g_strdup(states[run->state])};
    memcpy(range->first_group, first.group, sizeof first.group);
    memcpy(range->first_item, first.item, sizeof first.item);
    memcpy(range->last_group, last.group, sizeof last.group);
    memcpy(range->last_item, last.item, sizeof last.item);
    /* What follows a barrier may be an instruction of no line. */
    for (guint32 at = run->instruction;
         range->file == NULL && at < running->program->module->spots->len; at++)
        range->file = name_file(tn_cl_locate(running->program, at, &range->line));
    return range;
}

GPtrArray *tn_cl_items(TnBackend *base, TnPlace place, GError **error)
{
    TnClBackend *backend = tn_cl_backend(base);

    if (!tn_cl_check_paused(backend, error))
        return NULL;

    g_autoptr(GBytes) reply = tn_cl_link_ask(backend->link, TN_CL_RUNS, (TnClQuery){0}, NULL);
    const TnClRun *runs = g_bytes_get_data(reply, NULL);
    GPtrArray *ranges = TN_ARRAY_OF(tn_item_range_free);

    for (size_t i = 0; i < g_bytes_get_size(reply) / sizeof *runs; i++)
        g_ptr_array_add(ranges, describe_run(backend->running, &runs[i]));
    return ranges;
}
