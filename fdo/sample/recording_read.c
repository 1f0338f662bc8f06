#include "fdo/sample/recording.h"

#include "fdo/sample/stack_sections.h"

typedef struct {
    char *path;
    char *build_id;
    uint16_t machine;
    TnSampledBinary *hit; /* NULL until something is counted there */
} ListedBinary;

typedef struct {
    TnInput *input;
    TnSamples *samples;
    GArray *binaries; /* of ListedBinary */
    TnStackReader stacks;
    bool has_totals;
    bool has_stacks;
    bool dangling; /* some count named a binary that is not listed */
} RecordingReader;

static void listed_binary_clear(void *pointer)
{
    ListedBinary *binary = pointer;

    g_free(binary->path);
    g_free(binary->build_id);
}

static TnSampledBinary *binary_at(RecordingReader *reader, uint64_t index)
{
    if (index >= reader->binaries->len) {
        reader->dangling |= index != TN_NO_BINARY;
        return NULL;
    }

    ListedBinary *listed = &g_array_index(reader->binaries, ListedBinary, index);

    if (listed->hit == NULL)
        listed->hit =
            tn_samples_add_binary(reader->samples, listed->path, listed->build_id, listed->machine);
    return listed->hit;
}

static uint32_t index_of_binary(void *reader, uint32_t number)
{
    const TnSampledBinary *binary = binary_at(reader, number);

    return binary != NULL ? binary->index : TN_NO_BINARY;
}

static bool read_header(RecordingReader *reader, GError **error)
{
    static const TnSampleKind kinds[] = {
        [TN_SAMPLER_HARDWARE] = TN_SAMPLE_KIND_HARDWARE,
        [TN_SAMPLER_SOFTWARE] = TN_SAMPLE_KIND_SOFTWARE,
        [TN_SAMPLER_IP] = TN_SAMPLE_KIND_IP,
    };
    TnCursor header = tn_input_read(reader->input, sizeof(TnRecordingHeader));
    bool whole = tn_cursor_left(&header) == sizeof(TnRecordingHeader);

    tn_cursor_take(&header, TN_RECORDING_MAGIC_SIZE);

    uint32_t version = tn_cursor_u32(&header);
    uint32_t sampler = tn_cursor_u32(&header);

    if (!whole)
        return tn_fail(error, "the file is truncated inside its header\nCopy or record it again.");
    if (version != TN_RECORDING_VERSION)
        return tn_fail(error,
                       "the recording has format version %u, and this tunan reads version %d\n"
                       "Use the tunan that recorded it, or a newer one.",
                       version, TN_RECORDING_VERSION);
    if (sampler >= G_N_ELEMENTS(kinds) || kinds[sampler] == TN_SAMPLE_KIND_NONE)
        return tn_input_damaged(error, 0, "the header names no known sampler");
    reader->samples->kind = kinds[sampler];
    reader->samples->records = tn_cursor_u64(&header);
    reader->samples->lost = tn_cursor_u64(&header);
    return true;
}

static void read_note(RecordingReader *reader, TnCursor *body)
{
    TnSamples *samples = reader->samples;
    const char *key = tn_cursor_string(body);
    const char *value = tn_cursor_string(body);
    const struct {
        const char *key;
        char **value;
    } notes[] = {{TN_NOTE_EVENT, &samples->event},
                 {TN_NOTE_COMMAND, &samples->command},
                 {TN_NOTE_HOST, &samples->host},
                 {TN_NOTE_REASON, &samples->reason}};

    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
        if (g_str_equal(key, notes[i].key) && *notes[i].value == NULL)
            *notes[i].value = g_strdup(value);
}

static void read_binary(RecordingReader *reader, TnCursor *body)
{
    uint16_t machine = (uint16_t)tn_cursor_u32(body);
    uint32_t size = tn_cursor_u32(body);
    TnCursor room = tn_cursor_slice(body, TN_BUILD_ID_MAX);
    const uint8_t *build_id = tn_cursor_take(&room, size);
    const char *path = tn_cursor_string(body);

    body->overrun |= room.overrun;
    if (body->overrun)
        return;

    ListedBinary listed = {g_strdup(path), tn_build_id_text(build_id, size), machine, NULL};

    g_array_append_val(reader->binaries, listed);
}

static void read_totals(RecordingReader *reader, TnCursor *body)
{
    reader->has_totals = true;
    reader->samples->unmapped = tn_cursor_u64(body);
    if ((tn_cursor_u64(body) & TN_TOTALS_FROM_SPE) != 0)
        reader->samples->kind = TN_SAMPLE_KIND_SPE;
}

static void read_stack(RecordingReader *reader, TnCursor *body)
{
    uint64_t count = tn_cursor_u64(body);
    size_t depth = tn_cursor_left(body) / (2 * sizeof(uint64_t));
    g_autofree TnStackFrame *frames = g_new(TnStackFrame, depth);

    for (size_t i = 0; i < depth; i++) {
        frames[i].binary = binary_at(reader, tn_cursor_u64(body));
        frames[i].offset = tn_cursor_u64(body);
    }
    reader->has_stacks = true;
    tn_samples_add_stack(reader->samples, frames, depth, count);
}

static void read_ip(RecordingReader *reader, uint32_t index, TnCursor *entry)
{
    TnSampledBinary *binary = binary_at(reader, index);
    uint64_t offset = tn_cursor_u64(entry);

    if (binary != NULL)
        tn_counts_add(&binary->ips, offset, offset, tn_cursor_u64(entry));
}

static void read_range(RecordingReader *reader, uint32_t index, TnCursor *entry)
{
    TnSampledBinary *binary = binary_at(reader, index);
    uint64_t first = tn_cursor_u64(entry);
    uint64_t last = tn_cursor_u64(entry);

    if (binary != NULL && first <= last)
        tn_counts_add(&binary->ranges, first, last, tn_cursor_u64(entry));
}

static void read_branch(RecordingReader *reader, uint32_t index G_GNUC_UNUSED, TnCursor *entry)
{
    TnSampledBinary *source = binary_at(reader, tn_cursor_u32(entry));
    TnSampledBinary *target = binary_at(reader, tn_cursor_u32(entry));
    uint64_t from = tn_cursor_u64(entry);
    uint64_t to = tn_cursor_u64(entry);

    tn_samples_add_branch(source, from, target, to, tn_cursor_u64(entry));
}

/* A section is either one item, or any number of entries of one size. */
static const struct SectionKind {
    uint32_t type;
    void (*read_item)(RecordingReader *reader, TnCursor *body);
    void (*read_entry)(RecordingReader *reader, uint32_t binary, TnCursor *entry);
    size_t entry_size;
} section_kinds[] = {
    {TN_SECTION_NOTE, read_note, NULL, 1},
    {TN_SECTION_BINARY, read_binary, NULL, 1},
    {TN_SECTION_TOTALS, read_totals, NULL, 1},
    {TN_SECTION_STACK, read_stack, NULL, 1},
    {TN_SECTION_IPS, NULL, read_ip, sizeof(TnRecordedIp)},
    {TN_SECTION_RANGES, NULL, read_range, sizeof(TnRecordedRange)},
    {TN_SECTION_BRANCHES, NULL, read_branch, sizeof(TnRecordedBranch)},
};

/* Reads as much of a section as the file holds. Returns false if it is malformed. */
static bool read_body(RecordingReader *reader, const struct SectionKind *kind,
                      const TnSectionHeader *header)
{
    if (kind->read_item != NULL) {
        TnCursor body = tn_input_read(reader->input, header->size);

        /* What does not fit the window is a very long command line, and only for people. */
        if (tn_cursor_left(&body) == header->size)
            kind->read_item(reader, &body);
        return !body.overrun;
    }
    if (header->size % kind->entry_size != 0)
        return false;
    for (uint64_t done = 0; done < header->size; done += kind->entry_size) {
        TnCursor entry = tn_input_read(reader->input, kind->entry_size);

        if (tn_cursor_left(&entry) < kind->entry_size)
            break;
        kind->read_entry(reader, header->binary, &entry);
    }
    return true;
}

/* Entries are many, so they are taken a window at a time. */
static bool read_stacks(RecordingReader *reader, const TnSectionHeader *header)
{
    size_t size = tn_stack_entry_size(header->type) ?: header->size;

    if (size == 0 || size > TN_INPUT_WINDOW || header->size % size != 0)
        return false;
    reader->has_stacks |= header->type == TN_SECTION_WEIGHTS;
    for (uint64_t left = header->size; left > 0;) {
        size_t wanted = MIN(left, TN_INPUT_WINDOW / size * size);
        TnCursor entries = tn_input_read(reader->input, wanted);

        left = tn_cursor_left(&entries) == wanted ? left - wanted : 0;
        while (tn_cursor_left(&entries) >= size) {
            TnCursor entry = tn_cursor_slice(&entries, size);

            if (!tn_stack_read(&reader->stacks, header->type, &entry))
                return false;
        }
    }
    return true;
}

static bool read_section(RecordingReader *reader, const TnSectionHeader *header, GError **error)
{
    uint64_t start = tn_input_offset(reader->input);

    for (size_t i = 0; i < G_N_ELEMENTS(section_kinds); i++)
        if (section_kinds[i].type == header->type && !read_body(reader, &section_kinds[i], header))
            return tn_input_damaged(error, start, "a section does not fit its size");
    if (header->type >= TN_SECTION_LABEL && header->type <= TN_SECTION_TIMELINE
        && reader->stacks.set != NULL && !read_stacks(reader, header))
        return tn_input_damaged(error, start, "a section of call stacks makes no sense");
    if (reader->dangling)
        return tn_input_damaged(error, start, "counts belong to a binary that is not listed");
    tn_input_skip(reader->input, header->size - (tn_input_offset(reader->input) - start));
    tn_input_skip(reader->input, -header->size % 8);
    return true;
}

static bool read_end(RecordingReader *reader, GError **error)
{
    TnCursor rest = tn_input_peek(reader->input, TN_RECORDING_MAGIC_SIZE);
    const char *magic = tn_cursor_take(&rest, TN_RECORDING_MAGIC_SIZE);

    if (magic != NULL && memcmp(magic, TN_RECORDING_MAGIC, TN_RECORDING_MAGIC_SIZE) == 0)
        return tn_fail(error,
                       "the file holds several recordings, one after the other\n"
                       "Combine recordings with `tunan profile merge`.");
    return magic == NULL
        || tn_input_damaged(error, tn_input_offset(reader->input), "data follows the end mark");
}

static bool read_sections(RecordingReader *reader, GError **error)
{
    for (;;) {
        TnCursor cursor = tn_input_read(reader->input, sizeof(TnSectionHeader));
        TnSectionHeader header;

        header.type = tn_cursor_u32(&cursor);
        header.binary = tn_cursor_u32(&cursor);
        header.size = tn_cursor_u64(&cursor);
        if (cursor.overrun) {
            reader->samples->truncated = true;
            return true;
        }
        if (header.type == TN_SECTION_END)
            return read_end(reader, error);
        if (!read_section(reader, &header, error))
            return false;
    }
}

static void add_single_frames(TnSamples *samples, const TnSampledBinary *binary)
{
    g_autoptr(GArray) ips = tn_counts_sorted(&binary->ips);

    for (guint i = 0; i < ips->len; i++) {
        const TnCount *ip = &g_array_index(ips, TnCount, i);

        tn_samples_add_stack(samples, &(TnStackFrame){binary, ip->from}, 1, ip->count);
    }
}

/* Works out what a sampler's own file leaves implied. */
static void complete(const RecordingReader *reader)
{
    TnSamples *samples = reader->samples;
    uint64_t left = samples->records;

    for (guint i = 0; i < samples->binaries->len; i++) {
        const TnSampledBinary *binary = samples->binaries->pdata[i];

        left -= MIN(left, binary->ips.total);
        if (samples->stacks != NULL && !reader->has_stacks)
            add_single_frames(samples, binary);
    }
    if (samples->truncated)
        samples->records -= left;
    else if (!reader->has_totals)
        samples->unmapped = left;
    if (!reader->has_stacks)
        tn_samples_add_stack(samples, &(TnStackFrame){NULL}, 1, samples->unmapped);
}

bool tn_recording_read(TnInput *input, TnSamples *samples, GError **error)
{
    g_assert(samples->binaries->len == 0);

    g_autoptr(GArray) binaries = g_array_new(FALSE, FALSE, sizeof(ListedBinary));
    RecordingReader reader = {.input = input, .samples = samples, .binaries = binaries};

    g_array_set_clear_func(binaries, listed_binary_clear);
    reader.stacks = (TnStackReader){samples->stacks, index_of_binary, &reader};

    bool is_read = read_header(&reader, error) && read_sections(&reader, error);
    tn_stack_reader_clear(&reader.stacks);
    if (is_read)
        complete(&reader);
    return is_read;
}
