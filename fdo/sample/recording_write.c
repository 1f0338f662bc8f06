#include "base/file.h"
#include "base/secret/secrets.h"
#include "fdo/sample/bytes.h"
#include "fdo/sample/recording.h"

typedef struct {
    GString *file;
    GString *body;       /* of the section being built */
    GHashTable *numbers; /* TnSampledBinary -> its number in the file */
} Writer;

static void end_section(Writer *writer, uint32_t type, uint32_t binary)
{
    if (writer->body->len == 0 && type != TN_SECTION_END)
        return;
    tn_put(writer->file, type, 4);
    tn_put(writer->file, binary, 4);
    tn_put(writer->file, writer->body->len, 8);
    g_string_append_len(writer->file, writer->body->str, (gssize)writer->body->len);
    tn_put_zeros(writer->file, -writer->body->len % 8);
    g_string_truncate(writer->body, 0);
}

static uint32_t number_of(const Writer *writer, const TnSampledBinary *binary)
{
    return binary == NULL ? TN_NO_BINARY
                          : GPOINTER_TO_UINT(g_hash_table_lookup(writer->numbers, binary));
}

static void write_note(Writer *writer, const char *key, const char *value)
{
    if (value == NULL)
        return;
    tn_put_string(writer->body, key);
    tn_put_string(writer->body, value);
    end_section(writer, TN_SECTION_NOTE, 0);
}

static void write_summary(Writer *writer, const TnSamples *samples)
{
    TnSamplerKind sampler = samples->kind == TN_SAMPLE_KIND_HARDWARE ? TN_SAMPLER_HARDWARE
        : samples->kind == TN_SAMPLE_KIND_SOFTWARE                   ? TN_SAMPLER_SOFTWARE
                                                                     : TN_SAMPLER_IP;

    g_string_append(writer->file, TN_RECORDING_MAGIC);
    tn_put(writer->file, TN_RECORDING_VERSION, 4);
    tn_put(writer->file, sampler, 4);
    tn_put(writer->file, samples->records, 8);
    tn_put(writer->file, samples->lost, 8);
    /* A sum has no start and no duration, and so the same inputs give the same file. */
    tn_put_zeros(writer->file, 2 * sizeof(uint64_t));

    tn_put(writer->body, samples->unmapped, 8);
    tn_put(writer->body, samples->kind == TN_SAMPLE_KIND_SPE ? TN_TOTALS_FROM_SPE : 0, 8);
    end_section(writer, TN_SECTION_TOTALS, 0);
    write_note(writer, TN_NOTE_EVENT, samples->event);
    g_autofree char *command = tn_redact(samples->command);

    write_note(writer, TN_NOTE_COMMAND, command);
    write_note(writer, TN_NOTE_HOST, samples->host);
    write_note(writer, TN_NOTE_REASON, samples->reason);
}

static void write_binary(Writer *writer, const TnSampledBinary *binary)
{
    size_t id_size = binary->build_id != NULL ? strlen(binary->build_id) / 2 : 0;

    tn_put(writer->body, binary->machine, 4);
    tn_put(writer->body, MIN(id_size, TN_BUILD_ID_MAX), 4);
    tn_put_hex(writer->body, binary->build_id, TN_BUILD_ID_MAX);
    tn_put_string(writer->body, binary->path);
    end_section(writer, TN_SECTION_BINARY, 0);
}

static void write_counts(Writer *writer, uint32_t type, uint32_t binary, const TnCounts *counts)
{
    g_autoptr(GArray) sorted = tn_counts_sorted(counts);

    for (guint i = 0; i < sorted->len; i++) {
        const TnCount *entry = &g_array_index(sorted, TnCount, i);
        bool enters = type == TN_SECTION_BRANCHES && entry->from == TN_OFFSET_OUTSIDE;
        bool leaves = type == TN_SECTION_BRANCHES && entry->to == TN_OFFSET_OUTSIDE;

        if (type == TN_SECTION_BRANCHES) {
            tn_put(writer->body, enters ? TN_NO_BINARY : binary, 4);
            tn_put(writer->body, leaves ? TN_NO_BINARY : binary, 4);
        }
        tn_put(writer->body, enters ? 0 : entry->from, 8);
        if (type != TN_SECTION_IPS)
            tn_put(writer->body, leaves ? 0 : entry->to, 8);
        tn_put(writer->body, entry->count, 8);
    }
    end_section(writer, type, binary);
}

static gboolean is_call_chain(void *stack, void *value G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    return ((const TnStack *)stack)->depth > 1;
}

static void write_stack(void *key, void *value G_GNUC_UNUSED, void *data)
{
    const TnStack *stack = key;
    Writer *writer = data;

    tn_put(writer->body, stack->count, 8);
    for (size_t i = 0; i < stack->depth; i++) {
        tn_put(writer->body, number_of(writer, stack->frames[i].binary), 8);
        tn_put(writer->body, stack->frames[i].offset, 8);
    }
    end_section(writer, TN_SECTION_STACK, 0);
}

bool tn_samples_save(const TnSamples *samples, const char *path, GError **error)
{
    g_autoptr(GString) file = g_string_new(NULL);
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) binaries = tn_samples_hottest(samples);
    Writer writer = {file, body, numbers};

    write_summary(&writer, samples);
    for (guint i = 0; i < binaries->len; i++) {
        g_hash_table_insert(numbers, binaries->pdata[i], GUINT_TO_POINTER(i));
        write_binary(&writer, binaries->pdata[i]);
    }
    for (guint i = 0; i < binaries->len; i++) {
        const TnSampledBinary *binary = binaries->pdata[i];

        write_counts(&writer, TN_SECTION_IPS, i, &binary->ips);
        write_counts(&writer, TN_SECTION_RANGES, i, &binary->ranges);
        write_counts(&writer, TN_SECTION_BRANCHES, i, &binary->branches);
    }
    /* Stacks of one frame say no more than the IPs do. */
    if (samples->stacks != NULL && g_hash_table_find(samples->stacks, is_call_chain, NULL) != NULL)
        g_hash_table_foreach(samples->stacks, write_stack, &writer);
    end_section(&writer, TN_SECTION_END, 0);
    return tn_write_file(path, file->str, file->len, error);
}
