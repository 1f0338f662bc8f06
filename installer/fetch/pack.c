/* Packs a toolchain for deploy.sh. What goes to a host is our own archive of the verified tree,
 * so its tar meets one format, and none of the entries that we refuse or drop. */
#include "base/file.h"
#include "base/interrupt.h"
#include "installer/fetch/conda.h"
#include "installer/fetch/download.h"
#include "installer/fetch/furnish.h"
#include "installer/fetch/manifest.h"
#include "installer/staging.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct archive ArchiveWriter;
typedef struct archive_entry ArchiveEntry;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveWriter, archive_write_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveEntry, archive_entry_free)

static bool fail_to_pack(ArchiveWriter *writer, GError **error)
{
    return tn_fail(error, "cannot pack it for the hosts: %s (%s)", archive_error_string(writer),
                   g_strerror(archive_errno(writer)));
}

static bool pack_data(ArchiveWriter *writer, const char *path, GError **error)
{
    tn_autofd int fd = open(path, O_RDONLY | O_CLOEXEC);
    char block[1 << 16];
    ssize_t size = -1;

    while (fd >= 0 && (size = read(fd, block, sizeof block)) > 0)
        if (archive_write_data(writer, block, size) != size)
            return fail_to_pack(writer, error);
    return size == 0 || tn_fail_errno(error, "cannot read %s", path);
}

static bool pack_entry(ArchiveWriter *writer, const char *root, const char *path, GError **error)
{
    g_autofree char *full = g_build_filename(root, path, NULL);
    g_autofree char *target = g_file_read_link(full, NULL);
    g_autoptr(ArchiveEntry) header = archive_entry_new();
    struct stat status;

    if (lstat(full, &status) != 0)
        return tn_fail_errno(error, "cannot read %s", full);
    archive_entry_copy_pathname(header, path);
    archive_entry_copy_symlink(header, target);
    /* The host's umask takes away what its store does not allow. */
    archive_entry_set_mode(header,
                           (status.st_mode & S_IFMT) | (status.st_mode & S_IXUSR ? 0777 : 0666));
    archive_entry_set_mtime(header, status.st_mtime, 0);
    archive_entry_set_size(header, S_ISREG(status.st_mode) ? status.st_size : 0);
    if (archive_write_header(writer, header) < ARCHIVE_WARN)
        return fail_to_pack(writer, error);
    return !S_ISREG(status.st_mode) || pack_data(writer, full, error);
}

static bool pack_folder(ArchiveWriter *writer, const char *root, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = tn_manifest_walk(root, folder, error);

    for (guint i = 0; paths != NULL && i < paths->len; i++)
        if (!tn_check_interrupt(error) || !pack_entry(writer, root, paths->pdata[i], error))
            return false;
    return paths != NULL;
}

static bool pack_tree(const TnTask *task, const char *root, GError **error)
{
    g_autoptr(TnStep) step =
        tn_step_begin(task->events, "pack", "Packing %s %s for %s", task->release->name,
                      task->release->version, task->release->architecture);
    g_autoptr(ArchiveWriter) writer = archive_write_new();

    archive_write_set_format_gnutar(writer);
    archive_write_add_filter_gzip(writer);
    archive_write_set_filter_option(writer, "gzip", "compression-level", "1");
    if (archive_write_open_filename(writer, task->path) != ARCHIVE_OK)
        return fail_to_pack(writer, error);
    return pack_folder(writer, root, "", error)
        && pack_folder(writer, root, TN_STORE_RECORDS, error)
        && (archive_write_close(writer) == ARCHIVE_OK || fail_to_pack(writer, error))
        && tn_step_done(step);
}

static char *make_conda_tree(TnTask *task, GError **error)
{
    g_autoptr(TnConda) conda = tn_conda_solve(task, error);

    if (conda == NULL)
        return NULL;

    g_autofree char *root = g_build_filename(task->place, "tree", NULL);
    g_autofree char *final_root =
        g_build_filename(task->host_shelf, task->release->name, task->release->version, NULL);
    return tn_conda_create(conda, root, final_root, task->place, error) ? g_steal_pointer(&root)
                                                                        : NULL;
}

bool tn_task_pack(TnTask *task, GError **error)
{
    if (!tn_make_folders(task->place, error))
        return false;

    g_autofree char *root = task->release->packages != NULL
        ? make_conda_tree(task, error)
        : tn_download_tree(task, task->place, error);
    task->status = "packed";
    task->path = g_build_filename(task->place, "tree.tar.gz", NULL);
    return root != NULL && tn_furnish(task->release, root, error)
        && tn_staging_write_receipt(root, task->release, error) && pack_tree(task, root, error)
        && tn_remove_tree(root, error);
}
