#include "fdo/sample/perf_header.h"

#include "fdo/sample/samples.h"

typedef struct {
    uint64_t offset;
    uint64_t size;
} PerfSection;

static void event_free(void *pointer)
{
    TnPerfEvent *event = pointer;

    g_free(event->name);
    g_free(event);
}

void tn_perf_header_free(TnPerfHeader *header)
{
    g_ptr_array_unref(header->events);
    g_hash_table_unref(header->ids);
    g_hash_table_unref(header->build_ids);
    g_free(header->host);
    g_free(header->command);
    g_free(header);
}

static TnCursor take(const TnPerfHeader *header, TnInput *input, uint64_t size)
{
    TnCursor cursor = tn_input_read(input, size);

    cursor.big_endian = header->big_endian;
    return cursor;
}

static PerfSection read_section(TnCursor *cursor)
{
    uint64_t offset = tn_cursor_u64(cursor);

    return (PerfSection){offset, tn_cursor_u64(cursor)};
}

static bool lies_within(PerfSection section, const TnInput *input)
{
    return section.offset <= tn_input_size(input)
        && section.size <= tn_input_size(input) - section.offset;
}

static void replace_text(char **text, char *value)
{
    g_free(*text);
    *text = value;
}

/* For files that were cut before the names that perf gave. */
static char *default_name(const TnPerfEvent *event)
{
    uint32_t config = (uint32_t)event->config;

    if (event->type == PERF_TYPE_HARDWARE && config <= PERF_COUNT_HW_INSTRUCTIONS)
        return g_strdup(config == PERF_COUNT_HW_CPU_CYCLES ? "cycles" : "instructions");
    if (event->type == PERF_TYPE_SOFTWARE && config <= PERF_COUNT_SW_TASK_CLOCK)
        return g_strdup(config == PERF_COUNT_SW_CPU_CLOCK ? "cpu-clock" : "task-clock");
    return g_strdup_printf("type %u config %#" G_GINT64_MODIFIER "x", event->type, event->config);
}

/* An attribute of any age: fields that it lacks read as 0, and newer ones are not needed. */
static TnPerfEvent *add_event(TnPerfHeader *header, TnCursor attribute)
{
    TnPerfEvent *event = g_new0(TnPerfEvent, 1);

    event->index = header->events->len;
    event->type = tn_cursor_u32(&attribute);
    tn_cursor_u32(&attribute);
    event->config = tn_cursor_u64(&attribute);
    tn_cursor_u64(&attribute);
    event->sample_type = tn_cursor_u64(&attribute);
    event->read_format = tn_cursor_u64(&attribute);

    /* Big-endian compilers lay bit fields out from the top. */
    int place = header->big_endian ? 63 - TN_PERF_FLAG_SAMPLE_ID_ALL : TN_PERF_FLAG_SAMPLE_ID_ALL;

    event->sample_id_all = (tn_cursor_u64(&attribute) >> place & 1) != 0;
    tn_cursor_take(&attribute,
                   offsetof(struct perf_event_attr, branch_sample_type)
                       - offsetof(struct perf_event_attr, wakeup_events));
    event->branch_type = tn_cursor_u64(&attribute);
    event->name = default_name(event);
    g_ptr_array_add(header->events, event);
    return event;
}

static void add_ids(TnPerfHeader *header, TnPerfEvent *event, TnCursor *ids)
{
    while (tn_cursor_left(ids) >= sizeof(uint64_t)) {
        uint64_t *id = g_new(uint64_t, 1);

        *id = tn_cursor_u64(ids);
        g_hash_table_insert(header->ids, id, event);
    }
}

static void read_build_id(TnPerfHeader *header, uint16_t misc, TnCursor *body)
{
    tn_cursor_u32(body);

    const uint8_t *bytes = tn_cursor_take(body, TN_PERF_BUILD_ID_SIZE);
    size_t size = tn_cursor_u8(body);

    tn_cursor_take(body, 3);

    const char *path = tn_cursor_string(body);

    if ((misc & TN_PERF_MISC_BUILD_ID_SIZE) == 0 || size > TN_PERF_BUILD_ID_SIZE)
        size = TN_PERF_BUILD_ID_SIZE;
    if (!body->overrun && (misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_GUEST_USER)
        g_hash_table_insert(header->build_ids, g_strdup(path), tn_build_id_text(bytes, size));
}

/* A whole system's build ids can outgrow the input's window, so they are read one by one. */
static bool read_build_ids(TnPerfHeader *header, TnInput *input, uint64_t size)
{
    while (size > 0) {
        TnCursor start = take(header, input, TN_PERF_RECORD_HEADER_SIZE);

        tn_cursor_u32(&start);

        uint16_t misc = tn_cursor_u16(&start);
        uint16_t record_size = tn_cursor_u16(&start);

        if (record_size < TN_PERF_RECORD_HEADER_SIZE || record_size > size)
            return false;

        TnCursor body = take(header, input, record_size - TN_PERF_RECORD_HEADER_SIZE);

        read_build_id(header, misc, &body);
        if (body.overrun)
            return false;
        size -= record_size;
    }
    return true;
}

static const char *read_text(TnCursor *cursor)
{
    TnCursor room = tn_cursor_slice(cursor, tn_cursor_u32(cursor));

    return tn_cursor_string(&room);
}

static char *read_command(TnCursor *body)
{
    GString *command = g_string_new(NULL);

    for (uint32_t left = tn_cursor_u32(body); left > 0 && !body->overrun; left--)
        g_string_append_printf(command, left > 1 ? "%s " : "%s", read_text(body));
    return g_string_free(command, FALSE);
}

static void name_event(TnPerfEvent *event, const char *name)
{
    if (event != NULL && *name != '\0')
        replace_text(&event->name, g_strdup(name));
}

static void read_event_names(TnPerfHeader *header, TnCursor *body)
{
    uint32_t count = tn_cursor_u32(body);
    uint32_t attribute_size = tn_cursor_u32(body);

    for (guint i = 0; i < MIN(count, header->events->len) && !body->overrun; i++) {
        tn_cursor_take(body, attribute_size);

        uint64_t ids = tn_cursor_u32(body);

        name_event(header->events->pdata[i], read_text(body));
        tn_cursor_take(body, ids * sizeof(uint64_t));
    }
}

/* These only describe the recording, so a malformed one is no reason to refuse it. */
static void read_description(TnPerfHeader *header, uint64_t feature, TnCursor body)
{
    if (feature == TN_PERF_FEATURE_HOST)
        replace_text(&header->host, g_strdup(read_text(&body)));
    else if (feature == TN_PERF_FEATURE_ARCHITECTURE)
        header->machine = tn_machine_named(read_text(&body));
    else if (feature == TN_PERF_FEATURE_COMMAND)
        replace_text(&header->command, read_command(&body));
    else if (feature == TN_PERF_FEATURE_EVENT_NAMES)
        read_event_names(header, &body);
}

void tn_perf_header_update(TnPerfHeader *header, uint32_t type, uint16_t misc, TnCursor *body)
{
    if (type == TN_PERF_RECORD_ATTRIBUTE) {
        TnCursor start = *body;

        tn_cursor_u32(&start);

        uint32_t size = tn_cursor_u32(&start);
        TnCursor attribute = tn_cursor_slice(body, MAX(size, PERF_ATTR_SIZE_VER0));

        add_ids(header, add_event(header, attribute), body);
    } else if (type == TN_PERF_RECORD_BUILD_ID) {
        read_build_id(header, misc, body);
    } else if (type == TN_PERF_RECORD_FEATURE) {
        uint64_t feature = tn_cursor_u64(body);

        read_description(header, feature, *body);
    } else if (type == TN_PERF_RECORD_EVENT_UPDATE && tn_cursor_u64(body) == TN_PERF_UPDATE_NAME) {
        uint64_t id = tn_cursor_u64(body);

        name_event(g_hash_table_lookup(header->ids, &id), tn_cursor_string(body));
    }
}

static bool fail_cut_early(GError **error)
{
    return tn_fail(error,
                   "the file is truncated or damaged before its first sample\n"
                   "Copy it again, or record it again.");
}

static bool read_events(TnPerfHeader *header, TnInput *input, PerfSection table,
                        uint64_t entry_size, GError **error)
{
    uint64_t id_bytes = 0;

    if (entry_size < PERF_ATTR_SIZE_VER0 + TN_PERF_SECTION_SIZE || entry_size > TN_INPUT_WINDOW
        || table.size == 0 || table.size % entry_size != 0)
        return tn_input_damaged(error, 0, "the header's list of events has an impossible size");
    if (!lies_within(table, input))
        return fail_cut_early(error);
    for (uint64_t done = 0; done < table.size; done += entry_size) {
        tn_input_seek(input, table.offset + done);

        TnCursor entry = take(header, input, entry_size);
        TnPerfEvent *event =
            add_event(header, tn_cursor_slice(&entry, entry_size - TN_PERF_SECTION_SIZE));
        PerfSection ids = read_section(&entry);

        id_bytes += ids.size;
        if (!lies_within(ids, input) || id_bytes > tn_input_size(input))
            return fail_cut_early(error);
        tn_input_seek(input, ids.offset);
        for (uint64_t taken = 0; taken < ids.size; taken += TN_INPUT_WINDOW) {
            TnCursor some = take(header, input, ids.size - taken);

            add_ids(header, event, &some);
        }
    }
    return true;
}

static bool read_features(TnPerfHeader *header, TnInput *input, uint64_t present, GError **error)
{
    uint64_t place = header->records_end;

    /* A 32-bit big-endian perf writes two words here, and every perf names its host. */
    if (header->big_endian && (present >> TN_PERF_FEATURE_HOST & 1) == 0
        && (present >> (32 + TN_PERF_FEATURE_HOST) & 1) != 0)
        present = present >> 32 | present << 32;
    header->in_folder = (present >> TN_PERF_FEATURE_FOLDER & 1) != 0;
    for (unsigned feature = 0; feature < 64 && !header->truncated; feature++) {
        if ((present >> feature & 1) == 0)
            continue;
        tn_input_seek(input, place);
        place += TN_PERF_SECTION_SIZE;

        TnCursor entry = take(header, input, TN_PERF_SECTION_SIZE);
        PerfSection section = read_section(&entry);

        header->truncated = entry.overrun || !lies_within(section, input);
        if (header->truncated)
            break;
        tn_input_seek(input, section.offset);
        if (feature != TN_PERF_FEATURE_BUILD_ID)
            read_description(header, feature, take(header, input, section.size));
        else if (!read_build_ids(header, input, section.size))
            return tn_input_damaged(error, section.offset, "the list of build ids is malformed");
    }
    return true;
}

static bool read_file_header(TnPerfHeader *header, TnInput *input, GError **error)
{
    TnCursor cursor = take(header, input, TN_PERF_FILE_HEADER_SIZE - TN_PERF_PIPE_HEADER_SIZE);
    uint64_t entry_size = tn_cursor_u64(&cursor);
    PerfSection events = read_section(&cursor);
    PerfSection records = read_section(&cursor);

    read_section(&cursor);

    uint64_t features = tn_cursor_u64(&cursor);

    if (cursor.overrun)
        return fail_cut_early(error);
    if (!tn_input_can_seek(input))
        return tn_fail(error,
                       "this perf.data was written as a file, and can't be read from a pipe\n"
                       "Name the file itself, or record with `perf record -o -`.");
    if (records.offset < TN_PERF_FILE_HEADER_SIZE || records.size >= UINT64_MAX - records.offset)
        return tn_input_damaged(error, 0, "the header puts the samples at an impossible place");

    /* perf fills in the size last, so one that was killed leaves 0. */
    header->truncated = records.size == 0;
    if (!header->truncated)
        header->records_end = records.offset + records.size;
    if (!read_events(header, input, events, entry_size, error)
        || !read_features(header, input, features, error))
        return false;
    tn_input_seek(input, records.offset);
    return true;
}

TnPerfHeader *tn_perf_header_read(TnInput *input, GError **error)
{
    g_autoptr(TnPerfHeader) header = g_new0(TnPerfHeader, 1);
    TnCursor start = tn_input_read(input, TN_PERF_PIPE_HEADER_SIZE);
    const char *magic = tn_cursor_take(&start, TN_PERF_MAGIC_SIZE);

    header->events = g_ptr_array_new_with_free_func(event_free);
    header->ids = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    header->build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    header->records_end = UINT64_MAX;
    header->big_endian =
        magic != NULL && memcmp(magic, TN_PERF_MAGIC_BIG_ENDIAN, TN_PERF_MAGIC_SIZE) == 0;
    start.big_endian = header->big_endian;

    uint64_t size = tn_cursor_u64(&start);
    bool ok = size == TN_PERF_PIPE_HEADER_SIZE;

    if (start.overrun)
        fail_cut_early(error);
    else if (size >= TN_PERF_FILE_HEADER_SIZE)
        ok = read_file_header(header, input, error);
    else if (!ok)
        tn_input_damaged(error, TN_PERF_MAGIC_SIZE, "the header has an impossible size");
    return ok ? g_steal_pointer(&header) : NULL;
}
