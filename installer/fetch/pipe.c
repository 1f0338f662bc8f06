#include "installer/fetch/pipe.h"

#include <string.h>

#define BLOCK_COUNT 16

typedef struct {
    size_t size;
    char data[TN_PIPE_BLOCK_SIZE];
} PipeBlock;

/* A ring. The counts only grow: released <= taken <= written <= released + BLOCK_COUNT. */
struct TnPipe {
    GMutex mutex;
    GCond changed;
    guint64 written, taken, released;
    size_t filling; /* bytes in the block after the last one written; the writer's alone */
    bool finished, closed;
    PipeBlock blocks[BLOCK_COUNT];
};

TnPipe *tn_pipe_new(void)
{
    TnPipe *pipe = g_new0(TnPipe, 1);

    g_mutex_init(&pipe->mutex);
    g_cond_init(&pipe->changed);
    return pipe;
}

void tn_pipe_free(TnPipe *pipe)
{
    g_mutex_clear(&pipe->mutex);
    g_cond_clear(&pipe->changed);
    g_free(pipe);
}

static bool wait_for_room(TnPipe *pipe)
{
    g_mutex_lock(&pipe->mutex);
    while (!pipe->closed && pipe->written - pipe->released == BLOCK_COUNT)
        g_cond_wait(&pipe->changed, &pipe->mutex);
    bool open = !pipe->closed;
    g_mutex_unlock(&pipe->mutex);
    return open;
}

static void hand_over(TnPipe *pipe, bool last)
{
    g_mutex_lock(&pipe->mutex);
    if (pipe->filling > 0)
        pipe->blocks[pipe->written++ % BLOCK_COUNT].size = pipe->filling;
    pipe->filling = 0;
    pipe->finished = last;
    g_cond_broadcast(&pipe->changed);
    g_mutex_unlock(&pipe->mutex);
}

bool tn_pipe_write(TnPipe *pipe, const void *data, size_t size)
{
    const char *next = data;

    while (size > 0) {
        if (pipe->filling == 0 && !wait_for_room(pipe))
            return false;

        size_t part = MIN(size, TN_PIPE_BLOCK_SIZE - pipe->filling);
        memcpy(pipe->blocks[pipe->written % BLOCK_COUNT].data + pipe->filling, next, part);
        pipe->filling += part;
        next += part;
        size -= part;
        if (pipe->filling == TN_PIPE_BLOCK_SIZE)
            hand_over(pipe, false);
    }
    return true;
}

void tn_pipe_finish(TnPipe *pipe)
{
    hand_over(pipe, true);
}

size_t tn_pipe_read(TnPipe *pipe, const void **data)
{
    size_t size = 0;

    g_mutex_lock(&pipe->mutex);
    pipe->released = pipe->taken;
    g_cond_broadcast(&pipe->changed);
    while (!pipe->finished && pipe->taken == pipe->written)
        g_cond_wait(&pipe->changed, &pipe->mutex);

    const PipeBlock *block = &pipe->blocks[pipe->taken % BLOCK_COUNT];
    *data = block->data;
    if (pipe->taken < pipe->written) {
        size = block->size;
        pipe->taken++;
    }
    g_mutex_unlock(&pipe->mutex);
    return size;
}

void tn_pipe_close(TnPipe *pipe)
{
    g_mutex_lock(&pipe->mutex);
    pipe->closed = true;
    g_cond_broadcast(&pipe->changed);
    g_mutex_unlock(&pipe->mutex);
}
