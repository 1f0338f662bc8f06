#include "fdo/sample/stack_sections.h"

#include "base/ranks.h"
#include "fdo/sample/bytes.h"

/* These keep times, and sums of weights, far from overflow. */
#define WIDEST_SLOT_SHIFT 50
#define HEAVIEST (UINT64_C(1) << 56)

size_t tn_stack_entry_size(uint32_t type)
{
    return type == TN_SECTION_FRAMES  ? sizeof(TnRecordedFrame)
        : type == TN_SECTION_WEIGHTS  ? sizeof(TnRecordedWeight)
        : type == TN_SECTION_TIMELINE ? sizeof(uint32_t)
                                      : 0;
}

static void add_number(GArray **numbers, uint32_t number)
{
    if (*numbers == NULL)
        *numbers = g_array_new(false, false, sizeof number);
    g_array_append_val(*numbers, number);
}

/* TN_NO_FRAME for a number that the file has not given out. */
static uint32_t ours(const GArray *numbers, uint64_t number)
{
    return numbers != NULL && number < numbers->len ? g_array_index(numbers, uint32_t, number)
                                                    : TN_NO_FRAME;
}

static bool read_label(TnStackReader *reader, TnCursor *body)
{
    TnSampledLabel label = {.line = tn_cursor_u32(body)};

    label.name = tn_cursor_string(body);
    label.library = tn_cursor_string(body);
    label.file = tn_cursor_string(body);
    add_number(&reader->labels, tn_stack_set_label(reader->set, label));
    return true;
}

static bool read_frame(TnStackReader *reader, TnCursor *body)
{
    uint32_t caller = tn_cursor_u32(body), binary = tn_cursor_u32(body);
    TnRecordedFrame frame = {ours(reader->frames, caller), binary, tn_cursor_u64(body)};

    if (binary == TN_LABELLED)
        frame.offset = ours(reader->labels, frame.offset);
    else
        frame.binary = reader->binary(reader->data, binary);
    if ((caller != TN_NO_FRAME && frame.caller == TN_NO_FRAME)
        || (binary != TN_NO_BINARY && frame.binary == TN_NO_BINARY)
        || (binary == TN_LABELLED && frame.offset == TN_NO_FRAME))
        return false;
    add_number(&reader->frames, tn_stack_set_frame(reader->set, frame));
    return true;
}

static bool read_thread(TnStackReader *reader, TnCursor *body)
{
    TnRecordedThread id = {(int32_t)tn_cursor_u32(body)};

    id.pid = tn_cursor_u32(body);
    id.tid = tn_cursor_u32(body);
    id.flags = tn_cursor_u32(body);
    id.first_slot = tn_cursor_u64(body);
    id.slot_shift = tn_cursor_u64(body);
    reader->thread = tn_stack_set_add_thread(reader->set, id, tn_cursor_string(body));
    return id.rank >= TN_NO_RANK && id.rank <= TN_RANK_MAX && id.slot_shift <= WIDEST_SLOT_SHIFT
        && id.first_slot <= (uint64_t)INT64_MAX >> id.slot_shift;
}

static bool read_weight(TnStackReader *reader, TnCursor *body)
{
    TnRecordedWeight entry = {ours(reader->frames, tn_cursor_u64(body))};
    uint64_t weight = tn_cursor_u64(body);

    entry.weight = MIN(weight, HEAVIEST);
    if (reader->thread == NULL || entry.frame == TN_NO_FRAME)
        return false;
    g_array_append_val(reader->thread->weights, entry);
    return true;
}

static bool read_slot(TnStackReader *reader, TnCursor *body)
{
    uint32_t number = tn_cursor_u32(body), frame = ours(reader->frames, number);

    if (reader->thread == NULL || (frame == TN_NO_FRAME && number != TN_NO_FRAME))
        return false;
    g_array_append_val(reader->thread->timeline, frame);
    return true;
}

bool tn_stack_read(TnStackReader *reader, uint32_t type, TnCursor *body)
{
    static bool (*const readers[])(TnStackReader *, TnCursor *) = {
        [TN_SECTION_LABEL] = read_label,   [TN_SECTION_FRAMES] = read_frame,
        [TN_SECTION_THREAD] = read_thread, [TN_SECTION_WEIGHTS] = read_weight,
        [TN_SECTION_TIMELINE] = read_slot,
    };

    return readers[type](reader, body) && !body->overrun;
}

void tn_stack_reader_clear(TnStackReader *reader)
{
    g_clear_pointer(&reader->labels, g_array_unref);
    g_clear_pointer(&reader->frames, g_array_unref);
}

static void write_label(GString *file, const TnSampledLabel *label)
{
    g_autoptr(GString) body = g_string_new(NULL);

    tn_put(body, label->line, 4);
    tn_put_string(body, label->name);
    tn_put_string(body, label->library);
    tn_put_string(body, label->file);
    tn_put_section(file, TN_SECTION_LABEL, 0, body->str, body->len);
}

static void write_frames(GString *file, const TnStackSet *set, const uint32_t *binaries)
{
    g_autofree TnRecordedFrame *frames = g_new(TnRecordedFrame, set->frames->len);

    for (guint i = 0; i < set->frames->len; i++) {
        frames[i] = *tn_stack_set_at(set, i);
        if (frames[i].binary < TN_LABELLED)
            frames[i].binary = binaries[frames[i].binary];
    }
    tn_put_section(file, TN_SECTION_FRAMES, 0, frames, set->frames->len * sizeof *frames);
}

static void write_thread(GString *file, const TnSampledThread *thread)
{
    g_autoptr(GString) body = g_string_new_len((const char *)&thread->id, sizeof thread->id);

    G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);
    tn_put_string(body, thread->name);
    tn_put_section(file, TN_SECTION_THREAD, 0, body->str, body->len);
    tn_put_section(file, TN_SECTION_WEIGHTS, 0, thread->weights->data,
                   thread->weights->len * sizeof(TnRecordedWeight));
    tn_put_section(file, TN_SECTION_TIMELINE, 0, thread->timeline->data,
                   thread->timeline->len * sizeof(uint32_t));
}

void tn_stack_write(GString *file, const TnStackSet *set, const uint32_t *binaries)
{
    for (guint i = 0; i < set->labels->len; i++)
        write_label(file, set->labels->pdata[i]);
    write_frames(file, set, binaries);
    for (guint i = 0; i < set->threads->len; i++)
        write_thread(file, set->threads->pdata[i]);
}
