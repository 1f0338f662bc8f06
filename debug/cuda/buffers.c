/* A kernel's pointer arguments, as they were at the first stop in its launch and as they are now.
 * Only as many elements are read as the user has asked to see. */
#include "debug/cuda/private.h"

#include <string.h>

enum {
    DEEPEST_CALL = 1024,
    BYTES_MAX = 1 << 20
};

typedef struct {
    TnBuffer *buffer; /* with no `after` */
    guint64 address;
    guint64 allocation; /* its number, or 0 if it is unknown */
} Argument;

struct TnCudaLaunch {
    int id;
    bool has_run; /* since it was first seen */
    GPtrArray *arguments;
};

static void free_argument(Argument *argument)
{
    tn_buffer_free(argument->buffer);
    g_free(argument);
}

void tn_cuda_launch_free(TnCudaLaunch *launch)
{
    g_ptr_array_unref(launch->arguments);
    g_free(launch);
}

/* DEFINITION is what `ptype` says of an element, so it has no typedefs. */
static void choose_format(TnBuffer *buffer, const char *definition, int size)
{
    g_auto(GStrv) vector = g_regex_split_simple(TN_CUDA_VECTOR_TYPE, definition, 0, 0);
    bool is_vector = g_strv_length(vector) > 2;
    const char *scalar = is_vector ? vector[1] : definition;

    buffer->lanes = is_vector ? MAX(1, g_ascii_digit_value(*vector[2])) : 1;
    buffer->scalar_size = size / buffer->lanes;
    if (strpbrk(scalar, "{[*") != NULL || strstr(scalar, "void") != NULL)
        buffer->kind = TN_ELEMENT_BYTES;
    else if (g_regex_match_simple("float|double|__half", scalar, 0, 0))
        buffer->kind = TN_ELEMENT_FLOAT;
    else
        buffer->kind = g_regex_match_simple("\\bu|bool", scalar, 0, 0) ? TN_ELEMENT_UNSIGNED
                                                                       : TN_ELEMENT_SIGNED;
}

static size_t element_size(const TnBuffer *buffer)
{
    return MAX(1, (size_t)buffer->scalar_size * (size_t)buffer->lanes);
}

static void measure(TnCuda *cuda, Argument *argument)
{
    gint64 bytes = tn_cuda_bytes_from(cuda, argument->address);

    if (bytes < 0)
        return;
    argument->allocation = tn_cuda_allocation_at(cuda, argument->address)->number;
    argument->buffer->has_total = true;
    argument->buffer->total = (size_t)bytes / element_size(argument->buffer);
}

/* NULL unless it points to data. */
static Argument *read_argument(TnCuda *cuda, TnPlace place, const TnMiValue *listed)
{
    const char *name = tn_mi_text(listed, "name");
    const char *value = tn_mi_text(listed, "value") ?: "";
    guint64 address = g_str_has_prefix(value, "0x") ? g_ascii_strtoull(value, NULL, 16) : 0;

    if (name == NULL || address == 0)
        return NULL;

    g_autofree char *element = g_strdup_printf("*(%s)", name);
    g_autofree char *sizing = g_strdup_printf("sizeof(%s)", element);
    g_autofree char *define = g_strconcat("ptype/rmt ", element, NULL);
    g_autofree char *type = tn_cuda_type_of(cuda, place, element);
    g_autofree char *size = tn_gdb_evaluate(cuda->base, place, sizing, NULL);
    g_autofree char *said = tn_gdb_command(cuda->base, place, define, NULL);

    if (type == NULL || size == NULL || said == NULL || !g_str_has_prefix(said, "type = ")
        || g_str_has_suffix(type, ")"))
        return NULL;

    g_autofree char *definition = tn_cuda_plain_type(said + strlen("type = "));
    Argument *argument = g_new(Argument, 1);

    *argument = (Argument){g_new0(TnBuffer, 1), address};
    argument->buffer->name = g_strdup(name);
    argument->buffer->type = g_steal_pointer(&type);
    argument->buffer->sampled = true;
    choose_format(argument->buffer, definition,
                  (int)CLAMP(g_ascii_strtoll(size, NULL, 10), 1, BYTES_MAX));
    measure(cuda, argument);
    return argument;
}

/* They are in the outermost frame, whatever the kernel has called. */
static GPtrArray *read_arguments(TnCuda *cuda, TnPlace place)
{
    g_autoptr(GPtrArray) frames = tn_gdb_stack(cuda->base, place, DEEPEST_CALL, false, NULL);
    GPtrArray *arguments = TN_ARRAY_OF(free_argument);

    if (frames == NULL || frames->len == 0)
        return arguments;
    place.frame = ((const TnFrame *)frames->pdata[frames->len - 1])->level;

    g_autoptr(TnMiRecord) reply = tn_gdb_ask(cuda->base, place, NULL, "-stack-list-arguments",
                                             "--simple-values %d %d", place.frame, place.frame);
    const TnMiValue *frame = reply != NULL ? tn_mi_members(reply->results->first) : NULL;

    TN_MI_FOREACH(listed, tn_mi_get(frame, "args")) {
        Argument *argument = read_argument(cuda, place, listed);

        if (argument != NULL)
            g_ptr_array_add(arguments, argument);
    }
    return arguments;
}

static TnCudaLaunch *find_launch(const TnCuda *cuda, int id)
{
    for (guint i = 0; i < cuda->launches->len; i++) {
        if (((const TnCudaLaunch *)cuda->launches->pdata[i])->id == id)
            return cuda->launches->pdata[i];
    }
    return NULL;
}

/* Makes the kernel in focus `cuda->launch`, and forgets those that have ended. */
static void follow_focus(TnCuda *cuda, TnPlace device)
{
    g_autoptr(GPtrArray) kernels = tn_cuda_kernels(cuda->base, device, NULL);
    const TnKernel *focused = NULL;

    for (guint i = 0; kernels != NULL && i < kernels->len; i++) {
        if (((const TnKernel *)kernels->pdata[i])->focused)
            focused = kernels->pdata[i];
    }
    if (focused == NULL)
        return;
    for (guint i = cuda->launches->len; i-- > 0;) {
        bool alive = false;

        for (guint k = 0; k < kernels->len; k++)
            alive |= find_launch(cuda, ((const TnKernel *)kernels->pdata[k])->id)
                == cuda->launches->pdata[i];
        if (!alive)
            g_ptr_array_remove_index(cuda->launches, i);
    }
    cuda->launch = find_launch(cuda, focused->id);
    if (cuda->launch != NULL)
        return;
    cuda->launch = g_new(TnCudaLaunch, 1);
    *cuda->launch = (TnCudaLaunch){focused->id, false, read_arguments(cuda, device)};
    g_ptr_array_add(cuda->launches, cuda->launch);
}

static bool is_gone(TnCuda *cuda, const Argument *argument)
{
    const TnAllocation *now = tn_cuda_allocation_at(cuda, argument->address);

    return argument->allocation != 0 && (now == NULL || now->number != argument->allocation);
}

/* Takes fewer where the memory ends sooner, and gives NULL if it has been freed. */
static GBytes *read_elements(TnCuda *cuda, TnPlace place, const Argument *argument, size_t length)
{
    size_t size = element_size(argument->buffer);
    size_t most = argument->buffer->has_total ? MIN(length, argument->buffer->total) : length;

    if (is_gone(cuda, argument))
        return NULL;
    for (size_t count = MIN(most, BYTES_MAX / size); count > 0; count /= 2) {
        GBytes *bytes =
            tn_cuda_read_array(cuda->base, place, argument->address, count * size, NULL);

        if (bytes != NULL)
            return bytes;
    }
    return NULL;
}

/* NULL for numbers, and for what has no type. */
static char **print_elements(TnCuda *cuda, TnPlace place, const Argument *argument, GBytes *bytes)
{
    const TnBuffer *buffer = argument->buffer;

    if (bytes == NULL || buffer->kind != TN_ELEMENT_BYTES || g_str_has_suffix(buffer->type, "void"))
        return NULL;
    return tn_cuda_print_each(cuda, place, buffer->type, argument->address,
                              g_bytes_get_size(bytes) / element_size(buffer));
}

static TnBuffer *read_buffer(TnCuda *cuda, TnPlace place, const Argument *argument, size_t length)
{
    TnBuffer *buffer = g_new(TnBuffer, 1);
    bool has_run = cuda->launch->has_run;

    *buffer = *argument->buffer;
    buffer->name = g_strdup(buffer->name);
    buffer->type = g_strdup(buffer->type);
    buffer->after = read_elements(cuda, place, argument, length);
    buffer->after_texts = print_elements(cuda, place, argument, buffer->after);
    buffer->before_texts = g_strdupv(has_run ? buffer->before_texts : buffer->after_texts);

    GBytes *before = has_run ? buffer->before : buffer->after;

    buffer->before = before != NULL ? g_bytes_ref(before) : NULL;
    return buffer;
}

static void keep_before(TnCuda *cuda, TnPlace place, const Argument *argument, size_t length)
{
    TnBuffer *buffer = argument->buffer;

    g_bytes_unref(buffer->before);
    g_strfreev(buffer->before_texts);
    buffer->before = read_elements(cuda, place, argument, length);
    buffer->before_texts = print_elements(cuda, place, argument, buffer->before);
}

GPtrArray *tn_cuda_buffers(TnBackend *base, TnPlace place, size_t length, GError **error)
{
    TnCuda *cuda = tn_cuda(base);
    GPtrArray *buffers = TN_ARRAY_OF(tn_buffer_free);

    place.frame = 0;
    if (tn_cuda_is_on_device(place) && !tn_cuda_select(&cuda->extension, place, NULL))
        return buffers;
    if (tn_cuda_is_on_device(place))
        follow_focus(cuda, place);
    cuda->longest_asked = MAX(cuda->longest_asked, length);
    for (guint i = 0; cuda->launch != NULL && i < cuda->launch->arguments->len; i++)
        g_ptr_array_add(buffers,
                        read_buffer(cuda, place, cuda->launch->arguments->pdata[i], length));
    return buffers;
}

void tn_cuda_keep_buffers(TnCuda *cuda)
{
    TnPlace device = {cuda->rank, TN_GDB_OWN_THREAD, 0};
    size_t length = MAX(cuda->longest_asked, (size_t)*cuda->array_length);

    if (!cuda->has_focus)
        return;
    if (cuda->launch == NULL || cuda->launch->id != cuda->arrival.id)
        follow_focus(cuda, device);
    for (guint i = 0; i < cuda->launches->len; i++) {
        const TnCudaLaunch *launch = cuda->launches->pdata[i];

        for (guint k = 0; !launch->has_run && k < launch->arguments->len; k++)
            keep_before(cuda, device, launch->arguments->pdata[k], length);
    }
}

void tn_cuda_age_buffers(TnCuda *cuda)
{
    for (guint i = 0; i < cuda->launches->len; i++)
        ((TnCudaLaunch *)cuda->launches->pdata[i])->has_run = true;
}
