#include "installer/fetch/extract.h"

#include "base/error.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "installer/fetch/manifest.h"
#include "installer/fetch/sha256.h"

#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_FLAGS (O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
#define BLOCK_SIZE ((size_t)128 * 1024)

typedef struct {
    struct archive *archive;
    const char *folder;
    TnManifest *journal;
    TnSha256 *hash;
    char *block;
    int top;
    char *parent_path; /* entries come folder by folder, so the last one is kept open */
    int parent;
    guint64 bytes, entries;
    bool corrupt;
} Extraction;

static bool refuse(const char *path, const char *reason, GError **error)
{
    g_autofree char *start = g_strndup(path, 200);
    g_autofree char *shown = g_strescape(start, NULL);

    return tn_fail(error, "refusing the archive: its entry '%s' %s", shown, reason);
}

static bool fail_to_read(Extraction *extraction, GError **error)
{
    const char *cause = archive_error_string(extraction->archive);

    extraction->corrupt = true;
    return tn_fail(error, "%s", cause != NULL ? cause : _("Damaged archive"));
}

static bool fail_to_write(const Extraction *extraction, const char *path, GError **error)
{
    return tn_fail_errno(error, "cannot write %s/%s", extraction->folder, path);
}

static bool count(Extraction *extraction, guint entries, guint64 bytes, GError **error)
{
    if (bytes > TN_EXTRACT_MOST_BYTES - extraction->bytes)
        return tn_fail(error, "refusing the archive: it unpacks to more than the limit of %d GiB",
                       (int)(TN_EXTRACT_MOST_BYTES >> 30));
    extraction->bytes += bytes;
    extraction->entries += entries;
    return extraction->entries <= TN_EXTRACT_MOST_ENTRIES
        || tn_fail(error, "refusing the archive: it has more than the limit of %d entries",
                   TN_EXTRACT_MOST_ENTRIES);
}

/* `path` without its empty and "." elements. */
static char *clean_path(const char *path, GError **error)
{
    const char *reason = path[0] == '/' ? _("has an absolute path, outside the folder") : NULL;
    g_auto(GStrv) parts = g_strsplit(path, "/", TN_EXTRACT_LONGEST_PATH);
    g_autoptr(GString) clean = g_string_new(NULL);
    g_autofree char *too_long = NULL;

    if (strlen(path) >= TN_EXTRACT_LONGEST_PATH)
        reason = too_long =
            g_strdup_printf(_("has a path past the limit of %d bytes"), TN_EXTRACT_LONGEST_PATH);
    else if (g_strv_contains((const char *const *)parts, ".."))
        reason = _("reaches outside the folder by '..'");
    if (reason != NULL) {
        refuse(path, reason, error);
        return NULL;
    }
    for (char **part = parts; *part != NULL; part++)
        if (**part != '\0' && !g_str_equal(*part, "."))
            g_string_append_printf(clean, "%s%s", clean->len > 0 ? "/" : "", *part);
    return g_strdup(clean->str);
}

static int descend(Extraction *extraction, int parent, const char *name, const char *whole,
                   GError **error)
{
    int folder = openat(parent, name, FOLDER_FLAGS);

    if (folder < 0 && errno == ENOENT) {
        if (!count(extraction, 1, 0, error))
            return -1;
        if (mkdirat(parent, name, 0777) == 0)
            folder = openat(parent, name, FOLDER_FLAGS);
    }
    if (folder < 0 && (errno == ENOTDIR || errno == ELOOP))
        refuse(whole, _("goes through a link or a file, and so could reach outside the folder"),
               error);
    else if (folder < 0)
        fail_to_write(extraction, whole, error);
    return folder;
}

/* Opens the folder that holds `path`, making what is missing on the way. */
static int open_parent(Extraction *extraction, const char *path, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", 0);
    int folder = descend(extraction, extraction->top, ".", path, error);

    for (char **part = parts; folder >= 0 && part[0] != NULL && part[1] != NULL; part++) {
        tn_autofd int above = folder;

        folder = descend(extraction, above, *part, path, error);
    }
    return folder;
}

static bool enter_parent(Extraction *extraction, const char *path, GError **error)
{
    g_autofree char *parent_path = g_path_get_dirname(path);

    if (g_strcmp0(parent_path, extraction->parent_path) == 0)
        return true;
    if (extraction->parent >= 0)
        close(extraction->parent);
    g_free(extraction->parent_path);
    extraction->parent_path = g_steal_pointer(&parent_path);
    extraction->parent = open_parent(extraction, path, error);
    return extraction->parent >= 0;
}

static const char *last_element(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash != NULL ? slash + 1 : path;
}

/* After a failure to create `path`: a later entry replaces an earlier one, as in tar. */
static bool make_way(const Extraction *extraction, const char *path)
{
    return errno == EEXIST && unlinkat(extraction->parent, last_element(path), 0) == 0;
}

static bool copy_data(Extraction *extraction, int file, TnManifestEntry *entry, guint64 declared,
                      GError **error)
{
    la_ssize_t size;

    while ((size = archive_read_data(extraction->archive, extraction->block, BLOCK_SIZE)) > 0) {
        entry->size += size;
        /* A zip file may understate a size. */
        if (entry->size > declared && !count(extraction, 0, size, error))
            return false;
        tn_sha256_add(extraction->hash, extraction->block, size);
        if (!tn_write_all(file, extraction->block, size, entry->path, NULL))
            return fail_to_write(extraction, entry->path, error);
    }
    return size == 0 || fail_to_read(extraction, error);
}

static bool make_file(Extraction *extraction, struct archive_entry *header, TnManifestEntry *entry,
                      GError **error)
{
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {archive_entry_mtime(header), 0}};
    bool is_program = archive_entry_perm(header) & 0111;
    int file;

    do
        file = openat(extraction->parent, last_element(entry->path),
                      O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_program ? 0777 : 0666);
    while (file < 0 && make_way(extraction, entry->path));
    if (file < 0)
        return fail_to_write(extraction, entry->path, error);

    bool copied = copy_data(extraction, file, entry, archive_entry_size(header), error);
    futimens(file, times);
    /* The disk works meanwhile, so that the sync before the commit has little left to do. */
    sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
    /* NFS reports a full disk only now. */
    if (close(file) != 0 && copied)
        return fail_to_write(extraction, entry->path, error);
    entry->kind = is_program ? TN_ENTRY_PROGRAM : TN_ENTRY_FILE;
    entry->detail = tn_sha256_finish(extraction->hash);
    return copied;
}

static bool make_folder(const Extraction *extraction, TnManifestEntry *entry, GError **error)
{
    const char *name = last_element(entry->path);

    entry->kind = TN_ENTRY_FOLDER;
    while (mkdirat(extraction->parent, name, 0777) != 0)
        if (!make_way(extraction, entry->path))
            return errno == EISDIR || fail_to_write(extraction, entry->path, error);
    return true;
}

static bool make_symbolic_link(const Extraction *extraction, const char *target,
                               TnManifestEntry *entry, GError **error)
{
    if (target == NULL || target[0] == '\0')
        return refuse(entry->path, _("is a link to nothing"), error);
    entry->kind = TN_ENTRY_LINK;
    entry->detail = g_strdup(target);
    while (symlinkat(target, extraction->parent, last_element(entry->path)) != 0)
        if (!make_way(extraction, entry->path))
            return fail_to_write(extraction, entry->path, error);
    return true;
}

static bool make_hard_link(Extraction *extraction, const char *written, TnManifestEntry *entry,
                           GError **error)
{
    g_autofree char *target = clean_path(written, error);
    tn_autofd int parent = target != NULL ? open_parent(extraction, target, error) : -1;
    struct stat status;

    if (parent < 0)
        return false;
    if (fstatat(parent, last_element(target), &status, AT_SYMLINK_NOFOLLOW) != 0
        || S_ISDIR(status.st_mode))
        return refuse(entry->path, _("is a hard link to no file of the archive"), error);

    g_autofree char *full = g_build_filename(extraction->folder, target, NULL);
    if (S_ISLNK(status.st_mode)) {
        g_autofree char *text = g_file_read_link(full, NULL);

        return make_symbolic_link(extraction, text, entry, error);
    }

    /* tar writes a file that it is given twice as a link to itself. */
    while (
        !g_str_equal(target, entry->path)
        && linkat(parent, last_element(target), extraction->parent, last_element(entry->path), 0))
        if (!make_way(extraction, entry->path))
            return fail_to_write(extraction, entry->path, error);
    entry->kind = status.st_mode & S_IXUSR ? TN_ENTRY_PROGRAM : TN_ENTRY_FILE;
    entry->size = status.st_size;
    return count(extraction, 0, entry->size, error)
        && (entry->detail = tn_sha256_of_file(full, error)) != NULL;
}

static bool make_entry(Extraction *extraction, struct archive_entry *header, TnManifestEntry *entry,
                       GError **error)
{
    if (archive_entry_hardlink(header) != NULL)
        return make_hard_link(extraction, archive_entry_hardlink(header), entry, error);
    if (archive_entry_filetype(header) == AE_IFDIR)
        return make_folder(extraction, entry, error);
    if (archive_entry_filetype(header) == AE_IFLNK)
        return make_symbolic_link(extraction, archive_entry_symlink(header), entry, error);
    return make_file(extraction, header, entry, error);
}

/* What macOS adds to an archive: attributes as ._NAME, in a zip file below __MACOSX. */
static bool is_mac_metadata(const char *path, mode_t type)
{
    const char *name = last_element(path);

    return g_str_equal(path, "__MACOSX") || g_str_has_prefix(path, "__MACOSX/")
        || (type == AE_IFREG && (g_str_has_prefix(name, "._") || g_str_equal(name, ".DS_Store")));
}

static bool extract_entry(Extraction *extraction, struct archive_entry *header, GError **error)
{
    const char *written = archive_entry_pathname(header);
    mode_t type = archive_entry_filetype(header);

    if (written == NULL)
        return fail_to_read(extraction, error);

    g_autofree char *path = clean_path(written, error);
    if (path == NULL || !count(extraction, 1, archive_entry_size(header), error))
        return false;
    if (path[0] == '\0' || type == AE_IFCHR || type == AE_IFBLK || type == AE_IFIFO
        || type == AE_IFSOCK || is_mac_metadata(path, type))
        return true;

    TnManifestEntry entry = {.path = path};
    bool made =
        enter_parent(extraction, path, error) && make_entry(extraction, header, &entry, error);
    if (made)
        tn_manifest_add(extraction->journal, &entry);
    g_free(entry.detail);
    return made;
}

static bool extract_entries(Extraction *extraction, GError **error)
{
    struct archive_entry *header;
    int status;

    while ((status = archive_read_next_header(extraction->archive, &header)) != ARCHIVE_EOF) {
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return fail_to_read(extraction, error);
        if (!tn_check_interrupt(error) || !extract_entry(extraction, header, error))
            return false;
    }
    return tn_manifest_flush(extraction->journal, error);
}

bool tn_extract(struct archive *archive, const char *folder, const char *journal, bool *corrupt,
                GError **error)
{
    tn_autofd int top = mkdir(folder, 0777) == 0 ? open(folder, FOLDER_FLAGS) : -1;

    if (top < 0)
        return tn_fail_errno(error, "cannot create %s", folder);

    g_autoptr(TnManifest) manifest = tn_manifest_open(journal, error);
    g_autoptr(TnSha256) hash = tn_sha256_new();
    g_autofree char *block = g_malloc(BLOCK_SIZE);
    Extraction extraction = {archive, folder, manifest, hash, block, top, .parent = -1};
    bool done = manifest != NULL && extract_entries(&extraction, error);

    if (extraction.parent >= 0)
        close(extraction.parent);
    g_free(extraction.parent_path);
    *corrupt = extraction.corrupt;
    return done;
}
