#include "debug/python.h"

#include "agent/stacks/python_state.h"
#include "debug/frame.h"
#include "debug/raw_memory.h"

#include <string.h>

enum {
    BLOCK_SIZE = 1024,
    /* As many as have a number of their own in one run of the interpreter. */
    MOST_NUMBERED = G_MAXINT / TN_INTERPRETED_FRAME - 1
};

typedef struct {
    TnSession *session;
    TnPlace place;
    GHashTable *blocks; /* by address; NULL for one that cannot be read */
} MemoryCache;

static const guint8 *block_at(MemoryCache *memory, guint64 start)
{
    void *block = NULL;

    if (!g_hash_table_lookup_extended(memory->blocks, GSIZE_TO_POINTER(start), NULL, &block)) {
        block = tn_read_address(memory->session, memory->place, start, BLOCK_SIZE);
        g_hash_table_insert(memory->blocks, GSIZE_TO_POINTER(start), block);
    }
    return block;
}

static bool read_memory(void *data, uint64_t address, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t skipped = (address + done) % BLOCK_SIZE;
        size_t length = MIN(size - done, BLOCK_SIZE - skipped);
        const guint8 *block = block_at(data, address + done - skipped);

        if (block == NULL)
            return false;
        memcpy((char *)bytes + done, block + skipped, length);
        done += length;
    }
    return true;
}

static char *ask_in_c(const MemoryCache *memory, const char *command)
{
    g_autofree char *line = g_strconcat("with language c -- ", command, NULL);

    return TN_ASK(memory->session, command, memory->place, line, NULL) ?: g_strdup("");
}

/* gdb says "_PyRuntime in section .data of FILE". A copy in a virtual environment has no version in
 * its name, but from 3.11 there is one in memory. */
static const TnPythonLayout *find_layout(const MemoryCache *memory)
{
    g_autofree char *where = ask_in_c(memory, "info symbol &_PyRuntime");

    if (strstr(strrchr(where, '/') ?: "", "python3.") != NULL)
        return tn_python_layout_of(where);

    g_autofree guint32 *version =
        tn_read_at(memory->session, memory->place, "&Py_Version", sizeof *version);

    return version != NULL ? tn_python_layout(*version >> 16 & 0xff) : NULL;
}

static bool is_first_thread(const MemoryCache *memory)
{
    g_autoptr(GPtrArray) threads = tn_session_threads(memory->session, memory->place.rank, NULL);

    return threads != NULL && threads->len > 0
        && ((const TnThread *)threads->pdata[0])->id == memory->place.thread;
}

static guint64 find_innermost(const TnPythonReader *reader, const MemoryCache *memory)
{
    g_autofree char *runtime = ask_in_c(memory, "output/x (long)&_PyRuntime");
    guint64 thread = tn_python_find_thread(reader, g_ascii_strtoull(runtime, NULL, 16), 0,
                                           is_first_thread(memory),
                                           tn_read_stack_pointer(memory->session, memory->place));

    return tn_python_innermost_frame(reader, thread);
}

static TnFrame *read_frame(const TnPythonReader *reader, guint64 address)
{
    TnPythonSite site = tn_python_site(reader, address);
    TnFrame *frame = g_new(TnFrame, 1);
    char name[PATH_MAX], file[PATH_MAX];

    tn_python_read_string(reader, site.name, name);
    tn_python_read_string(reader, site.file, file);
    *frame = (TnFrame){
        .function = g_strdup(*name != '\0' ? name : "??"),
        .file = g_strdup(file),
        .path =
            g_file_test(file, G_FILE_TEST_IS_REGULAR) ? g_canonicalize_filename(file, NULL) : NULL,
        .line = (int)tn_python_site_line(reader, &site),
    };
    return frame;
}

/* A GPtrArray of TnFrames for each run of the interpreter, all innermost first. */
static GPtrArray *read_runs(TnSession *session, TnPlace place, int depth)
{
    g_autoptr(GHashTable) blocks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    MemoryCache memory = {session, place, blocks};
    TnPythonReader reader = {find_layout(&memory), read_memory, &memory};
    GPtrArray *runs = TN_ARRAY_OF(g_ptr_array_unref);
    guint64 frame = reader.layout != NULL ? find_innermost(&reader, &memory) : 0;
    bool is_new_run = true;

    /* Up to every other one is a marker. */
    for (int left = 2 * depth; frame != 0 && left > 0;
         frame = tn_python_caller(&reader, frame), left--) {
        if (tn_python_is_marker(&reader, frame))
            continue;
        if (is_new_run)
            g_ptr_array_add(runs, TN_ARRAY_OF(tn_frame_free));
        g_ptr_array_add(runs->pdata[runs->len - 1], read_frame(&reader, frame));
        is_new_run = tn_python_is_entry(&reader, frame);
    }
    return runs;
}

static bool is_loop(const TnFrame *frame)
{
    return g_str_has_prefix(frame->function, "_PyEval_EvalFrameDefault");
}

/* The innermost frame that runs Python code. The loop's cold parts have no symbol, and are known
 * only by their callers. */
static const TnFrame *find_anchor(const GPtrArray *frames)
{
    for (guint i = 0; i < frames->len; i++) {
        const TnFrame *frame = frames->pdata[i];

        if (is_loop(frame) || strcmp(frame->function, "PyEval_EvalCode") == 0
            || strcmp(frame->function, "_PyFunction_Vectorcall") == 0)
            return frame;
    }
    return NULL;
}

static bool is_interpreter(const TnFrame *frame, const TnFrame *anchor)
{
    if (frame->file == NULL)
        return anchor->file == NULL && g_strcmp0(frame->library, anchor->library) == 0;
    return anchor->file != NULL
        && g_regex_match_simple("(^|/)(Include|Modules|Objects|Programs|Python)/", frame->file,
                                G_REGEX_RAW, 0);
}

/* Modules that pip has built name sources in a folder that is gone. */
static void add_native(GPtrArray *spliced, const TnFrame *frame)
{
    TnFrame *copy = tn_frame_copy(frame);

    if (copy->path != NULL && !g_file_test(copy->path, G_FILE_TEST_EXISTS))
        g_clear_pointer(&copy->path, g_free);
    g_ptr_array_add(spliced, copy);
}

/* Adds COUNT runs from FIRST on, as run by the native frame HOST. */
static void add_runs(GPtrArray *spliced, const GPtrArray *runs, guint first, guint count,
                     const TnFrame *host)
{
    int number = 0;

    for (guint i = first; i < first + count; i++) {
        const GPtrArray *run = runs->pdata[i];

        for (guint j = 0; j < run->len; j++) {
            TnFrame *frame = tn_frame_copy(run->pdata[j]);

            number = MIN(number + 1, MOST_NUMBERED);
            frame->level = host->level + number * TN_INTERPRETED_FRAME;
            frame->address = host->address;
            g_ptr_array_add(spliced, frame);
        }
    }
}

/* Unless each run has a loop of its own on the stack, it is not known where the native frames
 * between them belong, so those are left out. So is what only started the interpreter. */
static GPtrArray *splice(const GPtrArray *frames, const GPtrArray *runs, const TnFrame *anchor)
{
    GPtrArray *spliced = g_ptr_array_new();
    guint loops = 0, added = 0;

    for (guint i = 0; i < frames->len; i++)
        loops += is_loop(frames->pdata[i]);

    bool is_paired = loops == runs->len && is_loop(anchor);

    for (guint i = 0; i < frames->len; i++) {
        const TnFrame *frame = frames->pdata[i];
        guint count = is_paired ? is_loop(frame) : frame == anchor ? runs->len : 0;
        bool is_wanted = added < runs->len || (is_paired && tn_frame_is_own(frame));

        add_runs(spliced, runs, added, count, frame);
        added += count;
        if (count == 0 && is_wanted && (i == 0 || !is_interpreter(frame, anchor)))
            add_native(spliced, frame);
    }
    return spliced;
}

void tn_python_splice_stack(TnSession *session, TnPlace place, int depth, GPtrArray *frames)
{
    const TnFrame *anchor = find_anchor(frames);
    g_autoptr(GPtrArray) runs = anchor != NULL ? read_runs(session, place, depth) : NULL;

    if (runs == NULL || runs->len == 0)
        return;

    GPtrArray *spliced = splice(frames, runs, anchor);

    g_ptr_array_set_size(frames, 0);
    g_ptr_array_extend_and_steal(frames, spliced);
}
