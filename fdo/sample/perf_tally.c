#include "fdo/sample/perf_tally.h"

#include "fdo/sample/address_space.h"

#include <elf.h>

/* Two entries further apart than this are a gap in the branch stack, not straight code. */
enum {
    LONGEST_RANGE = 1 << 20
};

typedef struct {
    char *path;
    char *build_id;
} MappedFile;

typedef struct {
    TnSamples *samples;
    GHashTable *binaries; /* MappedFile -> TnSampledBinary */
    const MappedFile *last_file;
    TnSampledBinary *last_binary;
} EventTally;

typedef struct {
    uint64_t time;
    uint32_t tid;
} Switch;

struct TnPerfTally {
    bool keep_stacks;
    bool late_samples;
    TnAddressSpaces *spaces;
    GHashTable *files;    /* "build id path" -> MappedFile */
    GHashTable *events;   /* TnPerfEvent -> EventTally */
    GHashTable *switches; /* CPU -> GQueue of Switch, oldest first */
};

/* One sample's view: whose addresses, when, and where they are counted. */
typedef struct {
    EventTally *tally;
    TnAddressSpace *space;
    uint64_t time;
} Scene;

typedef struct {
    TnSampledBinary *binary;
    uint64_t offset;
} SampledOffset;

static void mapped_file_free(void *pointer)
{
    MappedFile *file = pointer;

    g_free(file->path);
    g_free(file->build_id);
    g_free(file);
}

static void event_tally_free(void *pointer)
{
    EventTally *tally = pointer;

    tn_samples_free(tally->samples);
    g_hash_table_unref(tally->binaries);
    g_free(tally);
}

static void switches_free(void *queue)
{
    g_queue_free_full(queue, g_free);
}

TnPerfTally *tn_perf_tally_new(bool keep_stacks)
{
    TnPerfTally *tally = g_new0(TnPerfTally, 1);

    tally->keep_stacks = keep_stacks;
    tally->spaces = tn_address_spaces_new();
    tally->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, mapped_file_free);
    tally->events = g_hash_table_new_full(NULL, NULL, NULL, event_tally_free);
    tally->switches = g_hash_table_new_full(NULL, NULL, NULL, switches_free);
    return tally;
}

void tn_perf_tally_free(TnPerfTally *tally)
{
    tn_address_spaces_free(tally->spaces);
    g_hash_table_unref(tally->files);
    g_hash_table_unref(tally->events);
    g_hash_table_unref(tally->switches);
    g_free(tally);
}

void tn_perf_tally_expect_late_samples(TnPerfTally *tally)
{
    tally->late_samples = true;
    tn_address_spaces_keep_history(tally->spaces);
}

TnSamples *tn_perf_tally_samples(const TnPerfTally *tally, const TnPerfEvent *event)
{
    const EventTally *found = g_hash_table_lookup(tally->events, event);

    return found != NULL ? found->samples : NULL;
}

bool tn_perf_event_filters_branches(const TnPerfEvent *event)
{
    uint64_t filters = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN
        | PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_CALL_STACK
        | PERF_SAMPLE_BRANCH_IND_JUMP | PERF_SAMPLE_BRANCH_CALL;

    return (event->sample_type & PERF_SAMPLE_BRANCH_STACK) != 0
        && (event->branch_type & PERF_SAMPLE_BRANCH_ANY) == 0
        && (event->branch_type & filters) != 0;
}

static bool names_a_file(const char *path)
{
    static const char *const memory[] = {"//", "/anon_hugepage", "/dev/zero", "/memfd:", "/SYSV"};

    for (size_t i = 0; i < G_N_ELEMENTS(memory); i++)
        if (g_str_has_prefix(path, memory[i]))
            return false;
    return path[0] == '/';
}

static MappedFile *intern_file(TnPerfTally *tally, const TnPerfRecord *record)
{
    const char *path = (const char *)record->words;

    if (!names_a_file(path))
        return NULL;

    g_autofree char *build_id = tn_build_id_text(record->map.build_id, record->map.build_id_size);
    g_autofree char *key = g_strconcat(build_id != NULL ? build_id : "", " ", path, NULL);
    MappedFile *file = g_hash_table_lookup(tally->files, key);

    if (file == NULL) {
        file = g_new(MappedFile, 1);
        *file = (MappedFile){g_strdup(path), g_steal_pointer(&build_id)};
        g_hash_table_insert(tally->files, g_steal_pointer(&key), file);
    }
    return file;
}

static EventTally *open_event(TnPerfTally *tally, const TnPerfEvent *event)
{
    EventTally *found = g_hash_table_lookup(tally->events, event);

    if (found == NULL) {
        found = g_new0(EventTally, 1);
        found->samples = tn_samples_new();
        found->samples->kind = event != NULL ? TN_SAMPLE_KIND_IP : TN_SAMPLE_KIND_SPE;
        found->binaries = g_hash_table_new(NULL, NULL);
        if (tally->keep_stacks)
            tn_samples_keep_stacks(found->samples);
        g_hash_table_insert(tally->events, (void *)event, found);
    }
    return found;
}

static TnSampledBinary *binary_of(EventTally *tally, MappedFile *file)
{
    if (file != tally->last_file) {
        tally->last_file = file;
        tally->last_binary = g_hash_table_lookup(tally->binaries, file);
    }
    if (tally->last_binary == NULL) {
        tally->last_binary =
            tn_samples_add_binary(tally->samples, file->path, file->build_id, EM_NONE);
        g_hash_table_insert(tally->binaries, file, tally->last_binary);
    }
    return tally->last_binary;
}

static SampledOffset locate(const Scene *scene, uint64_t address)
{
    const TnMapping *mapping = tn_address_space_find(scene->space, address, scene->time);

    if (mapping == NULL || mapping->file == NULL)
        return (SampledOffset){0};
    return (SampledOffset){binary_of(scene->tally, mapping->file),
                           address - mapping->start + mapping->offset};
}

static SampledOffset count_ip(const Scene *scene, uint64_t ip)
{
    SampledOffset place = locate(scene, ip);

    scene->tally->samples->records++;
    if (place.binary != NULL)
        tn_counts_add(&place.binary->ips, place.offset, place.offset, 1);
    else
        scene->tally->samples->unmapped++;
    return place;
}

static void count_branches(const Scene *scene, const uint64_t *words, size_t count)
{
    SampledOffset next_from = {0};
    uint64_t next_address = 0;

    for (size_t i = 0; i < count; i++, words += 2) {
        SampledOffset from = locate(scene, words[0]);
        SampledOffset to = locate(scene, words[1]);
        uint64_t length = next_address - words[1];

        tn_samples_add_branch(from.binary, from.offset, to.binary, to.offset, 1);
        if (to.binary != NULL && to.binary == next_from.binary && length < LONGEST_RANGE
            && next_from.offset - to.offset == length)
            tn_counts_add(&to.binary->ranges, to.offset, next_from.offset, 1);
        next_from = from;
        next_address = words[0];
    }
}

/* A run of frames with no file becomes one, or the kernel's many paths would each be a stack. */
static size_t push_frame(TnStackFrame *frames, size_t depth, SampledOffset place)
{
    if (place.binary == NULL && depth > 0 && frames[depth - 1].binary == NULL)
        return depth;
    frames[depth] = (TnStackFrame){place.binary, place.offset};
    return depth + 1;
}

static void count_stack(const Scene *scene, const TnPerfRecord *record, SampledOffset ip)
{
    const uint64_t *branches = record->words + record->sample.chain_depth;
    bool from_branches = (record->sample.event->branch_type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0;
    g_autofree TnStackFrame *frames =
        g_new(TnStackFrame, 1 + record->sample.chain_depth + record->sample.branch_count);
    size_t depth = push_frame(frames, 0, ip);
    size_t seen = 0;

    /* The chain's first address is the sample's own, and the highest values are marks. */
    for (size_t i = 0; i < record->sample.chain_depth && !from_branches; i++)
        if (record->words[i] < (uint64_t)PERF_CONTEXT_MAX && seen++ > 0)
            depth = push_frame(frames, depth, locate(scene, record->words[i]));
    /* These name the call itself, where a return address would lie beyond its first byte. */
    for (size_t i = 0; i < record->sample.branch_count && from_branches; i++)
        depth = push_frame(frames, depth, locate(scene, branches[2 * i] + 1));
    tn_samples_add_stack(scene->tally->samples, frames, depth, 1);
}

static void count_sample(TnPerfTally *tally, const TnPerfRecord *record)
{
    const TnPerfEvent *event = record->sample.event;
    Scene scene = {open_event(tally, event),
                   tn_address_space_of_process(tally->spaces, record->pid),
                   record->time != 0 ? record->time : UINT64_MAX};
    SampledOffset ip = count_ip(&scene, record->sample.ip);

    if (tally->keep_stacks)
        count_stack(&scene, record, ip);
    if (record->sample.branch_count == 0 || tn_perf_event_filters_branches(event))
        return;
    count_branches(&scene, record->words + record->sample.chain_depth, record->sample.branch_count);
    /* The kernel gives no clock a branch stack, so such a file came from tn_perf_export(). */
    scene.tally->samples->kind =
        event->type == PERF_TYPE_SOFTWARE ? TN_SAMPLE_KIND_SOFTWARE : TN_SAMPLE_KIND_HARDWARE;
}

static void note_switch(TnPerfTally *tally, const TnPerfRecord *record)
{
    GQueue *switches = g_hash_table_lookup(tally->switches, GUINT_TO_POINTER(record->cpu));
    Switch *entry = g_new(Switch, 1);

    if (switches == NULL) {
        switches = g_queue_new();
        g_hash_table_insert(tally->switches, GUINT_TO_POINTER(record->cpu), switches);
    }
    *entry = (Switch){record->time, record->tid};
    g_queue_push_tail(switches, entry);
}

/* One CPU's operations come in order, so older switches can go. */
static uint32_t thread_of_operation(TnPerfTally *tally, const TnPerfRecord *record)
{
    GQueue *switches = g_hash_table_lookup(tally->switches, GUINT_TO_POINTER(record->cpu));
    const Switch *running = NULL;

    if (switches != NULL) {
        while (switches->length > 1
               && ((const Switch *)g_queue_peek_nth(switches, 1))->time <= record->time)
            g_free(g_queue_pop_head(switches));
        running = g_queue_peek_head(switches);
    }
    if (record->tid != TN_PERF_UNKNOWN)
        return record->tid;
    if (running != NULL && record->operation.timed && record->cpu != TN_PERF_UNKNOWN
        && running->time <= record->time)
        return running->tid;
    return record->operation.traced_task;
}

static void count_operation(TnPerfTally *tally, const TnPerfRecord *record)
{
    Scene scene = {open_event(tally, NULL),
                   tn_address_space_of_thread(tally->spaces, thread_of_operation(tally, record)),
                   record->operation.timed ? record->time : UINT64_MAX};
    SampledOffset ip = count_ip(&scene, record->operation.ip);

    tn_samples_add_stack(scene.tally->samples, &(TnStackFrame){ip.binary, ip.offset}, 1, 1);
    if (record->operation.target != 0) {
        SampledOffset target = locate(&scene, record->operation.target);

        tn_samples_add_branch(ip.binary, ip.offset, target.binary, target.offset, 1);
    }
}

static void follow_task(TnPerfTally *tally, const TnPerfRecord *record)
{
    tn_address_spaces_add_thread(tally->spaces, record->pid, record->tid);
    if (record->kind == TN_PERF_FORK)
        tn_address_spaces_fork(tally->spaces, record->pid, record->parent, record->time);
    else if (record->kind == TN_PERF_EXEC)
        tn_address_spaces_exec(tally->spaces, record->pid, record->time);
    else if (record->kind == TN_PERF_SWITCH)
        note_switch(tally, record);
    else if (record->kind == TN_PERF_MAP)
        tn_address_spaces_map(tally->spaces, record->pid,
                              &(TnMapping){.start = record->map.start,
                                           .end = record->map.end,
                                           .offset = record->map.offset,
                                           .file = intern_file(tally, record),
                                           .born = record->time});
}

void tn_perf_tally_add(const TnPerfRecord *record, void *data)
{
    TnPerfTally *tally = data;

    if (record->kind == TN_PERF_SAMPLE)
        count_sample(tally, record);
    else if (record->kind == TN_PERF_OPERATION)
        count_operation(tally, record);
    else if (record->kind == TN_PERF_EXIT)
        tn_address_spaces_exit(tally->spaces, record->tid);
    else if (record->kind != TN_PERF_SWITCH || tally->late_samples)
        follow_task(tally, record);
}
