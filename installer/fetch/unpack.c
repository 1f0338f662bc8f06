#include "installer/fetch/unpack.h"

#include "base/error.h"
#include "config.h"
#include "installer/fetch/extract.h"
#include "installer/fetch/gunzip.h"
#include "installer/fetch/pipe.h"

#include <string.h>

typedef struct archive ArchiveReader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveReader, archive_read_free)

struct TnUnpacker {
    char *folder, *journal;
    bool begun;
    bool (*decompress)(TnPipe *from, TnPipe *to, GError **error);
    TnPipe *compressed, *plain;
    GThread *decompressor, *extractor;
    /* Each belongs to its thread until that is joined. */
    GError *decompress_error, *extract_error;
    bool corrupt;
    int hopeless; /* atomic: the extractor has failed for a reason other than corruption */
};

TnUnpacker *tn_unpacker_new(const char *folder, const char *journal)
{
    TnUnpacker *unpacker = g_new0(TnUnpacker, 1);

    unpacker->folder = g_strdup(folder);
    unpacker->journal = g_strdup(journal);
    unpacker->compressed = tn_pipe_new();
    unpacker->plain = tn_pipe_new();
    return unpacker;
}

static void join(TnUnpacker *unpacker)
{
    if (unpacker->extractor == NULL)
        return;
    tn_pipe_finish(unpacker->compressed);
    g_thread_join(g_steal_pointer(&unpacker->decompressor));
    g_thread_join(g_steal_pointer(&unpacker->extractor));
}

void tn_unpacker_free(TnUnpacker *unpacker)
{
    tn_pipe_close(unpacker->plain);
    join(unpacker);
    tn_pipe_free(unpacker->compressed);
    tn_pipe_free(unpacker->plain);
    g_clear_error(&unpacker->decompress_error);
    g_clear_error(&unpacker->extract_error);
    g_free(unpacker->folder);
    g_free(unpacker->journal);
    g_free(unpacker);
}

static la_ssize_t read_pipe(ArchiveReader *reader G_GNUC_UNUSED, void *pipe, const void **data)
{
    return (la_ssize_t)tn_pipe_read(pipe, data);
}

static ArchiveReader *new_decompressing_reader(void)
{
    ArchiveReader *reader = archive_read_new();

    archive_read_support_filter_gzip(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_zstd(reader);
    archive_read_support_filter_bzip2(reader);
    return reader;
}

static bool fail_as(ArchiveReader *reader, GError **error)
{
    const char *cause = archive_error_string(reader);

    return tn_fail(error, "%s", cause != NULL ? cause : _("Damaged archive"));
}

static bool decompress(TnPipe *from, TnPipe *to, GError **error)
{
    g_autoptr(ArchiveReader) reader = new_decompressing_reader();
    struct archive_entry *header;
    const void *data;
    size_t size;
    la_int64_t offset;

    archive_read_support_format_raw(reader);
    int status = archive_read_open(reader, from, NULL, read_pipe, NULL);
    if (status == ARCHIVE_OK)
        status = archive_read_next_header(reader, &header);
    while (status == ARCHIVE_OK) {
        status = archive_read_data_block(reader, &data, &size, &offset);
        if (status == ARCHIVE_OK && !tn_pipe_write(to, data, size))
            return true;
    }
    return status == ARCHIVE_EOF || fail_as(reader, error);
}

static void *run_decompressor(void *context)
{
    TnUnpacker *unpacker = context;

    unpacker->decompress(unpacker->compressed, unpacker->plain, &unpacker->decompress_error);
    tn_pipe_close(unpacker->compressed);
    tn_pipe_finish(unpacker->plain);
    return NULL;
}

static void extract(TnUnpacker *unpacker, ArchiveReader *reader, int opened)
{
    unpacker->corrupt = opened != ARCHIVE_OK;
    if (opened != ARCHIVE_OK)
        fail_as(reader, &unpacker->extract_error);
    else if (!tn_extract(reader, unpacker->folder, unpacker->journal, &unpacker->corrupt,
                         &unpacker->extract_error))
        g_atomic_int_set(&unpacker->hopeless, !unpacker->corrupt);
}

static void *run_extractor(void *context)
{
    TnUnpacker *unpacker = context;
    g_autoptr(ArchiveReader) reader = archive_read_new();

    archive_read_support_format_tar(reader);
    extract(unpacker, reader, archive_read_open(reader, unpacker->plain, NULL, read_pipe, NULL));
    tn_pipe_close(unpacker->plain);
    return NULL;
}

static bool report(TnUnpacker *unpacker, GError **error)
{
    const GError *cause = unpacker->decompress_error ?: unpacker->extract_error;

    if (unpacker->extract_error != NULL && !unpacker->corrupt) {
        g_propagate_error(error, g_steal_pointer(&unpacker->extract_error));
        return false;
    }
    return cause == NULL
        || tn_fail(error,
                   "the archive is truncated, damaged or of an unknown kind: %s\n"
                   "tunan reads zip, and tar with gzip, xz, zstd, bzip2 or no compression.",
                   cause->message);
}

bool tn_unpacker_feed(TnUnpacker *unpacker, const void *data, size_t size, GError **error)
{
    if (!unpacker->begun && memcmp(data, "PK", MIN(size, 2)) != 0) {
        unpacker->decompress = decompress;
#ifdef HAVE_ISAL
        if (size >= 2 && memcmp(data, "\x1f\x8b", 2) == 0)
            unpacker->decompress = tn_gunzip;
#endif
        unpacker->decompressor = g_thread_new("decompress", run_decompressor, unpacker);
        unpacker->extractor = g_thread_new("extract", run_extractor, unpacker);
    }
    unpacker->begun = true;
    if (g_atomic_int_get(&unpacker->hopeless)) {
        join(unpacker);
        return report(unpacker, error);
    }
    if (unpacker->extractor != NULL)
        tn_pipe_write(unpacker->compressed, data, size);
    return true;
}

bool tn_unpacker_finish(TnUnpacker *unpacker, const char *path, GError **error)
{
    if (unpacker->extractor == NULL) {
        g_autoptr(ArchiveReader) reader = archive_read_new();

        archive_read_support_format_zip_seekable(reader);
        archive_read_support_format_tar(reader);
        extract(unpacker, reader, archive_read_open_filename(reader, path, TN_PIPE_BLOCK_SIZE));
    }
    join(unpacker);
    return report(unpacker, error);
}
