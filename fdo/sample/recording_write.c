#include "base/file.h"
#include "base/secret/secrets.h"
#include "fdo/sample/bytes.h"
#include "fdo/sample/recording.h"
#include "fdo/sample/stack_sections.h"

typedef struct {
    GString *file;
    GString *body; /* of the section being built */
} RecordingWriter;

static void end_section(RecordingWriter *writer, uint32_t type, uint32_t binary)
{
    tn_put_section(writer->file, type, binary, writer->body->str, writer->body->len);
    g_string_truncate(writer->body, 0);
}

static void write_note(RecordingWriter *writer, const char *key, const char *value)
{
    if (value == NULL)
        return;
    tn_put_string(writer->body, key);
    tn_put_string(writer->body, value);
    end_section(writer, TN_SECTION_NOTE, 0);
}

static void write_summary(RecordingWriter *writer, const TnSamples *samples)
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

static void write_binary(RecordingWriter *writer, const TnSampledBinary *binary)
{
    size_t id_size = binary->build_id != NULL ? strlen(binary->build_id) / 2 : 0;

    tn_put(writer->body, binary->machine, 4);
    tn_put(writer->body, MIN(id_size, TN_BUILD_ID_MAX), 4);
    tn_put_hex(writer->body, binary->build_id, TN_BUILD_ID_MAX);
    tn_put_string(writer->body, binary->path);
    end_section(writer, TN_SECTION_BINARY, 0);
}

static void write_counts(RecordingWriter *writer, uint32_t type, uint32_t binary,
                         const TnCounts *counts)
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

bool tn_samples_save(const TnSamples *samples, const char *path, GError **error)
{
    g_autoptr(GString) file = g_string_new(NULL);
    g_autoptr(GString) body = g_string_new(NULL);
    g_autofree uint32_t *numbers = g_new(uint32_t, samples->binaries->len);
    g_autoptr(GPtrArray) binaries = tn_samples_hottest(samples);
    RecordingWriter writer = {file, body};

    write_summary(&writer, samples);
    for (guint i = 0; i < binaries->len; i++) {
        numbers[((const TnSampledBinary *)binaries->pdata[i])->index] = i;
        write_binary(&writer, binaries->pdata[i]);
    }
    for (guint i = 0; i < binaries->len; i++) {
        const TnSampledBinary *binary = binaries->pdata[i];

        write_counts(&writer, TN_SECTION_IPS, i, &binary->ips);
        write_counts(&writer, TN_SECTION_RANGES, i, &binary->ranges);
        write_counts(&writer, TN_SECTION_BRANCHES, i, &binary->branches);
    }
    if (samples->stacks != NULL && !tn_stack_set_is_flat(samples->stacks))
        tn_stack_write(file, samples->stacks, numbers);
    G_STATIC_ASSERT(TN_SECTION_END == 0);
    tn_put_zeros(file, sizeof(TnSectionHeader));
    return tn_write_file(path, file->str, file->len, error);
}
