#include "base/file.h"

#include "base/interrupt.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 1 << 16,
    LOCK_RETRY_MICROSECONDS = 20000,
};

void tn_close(int *fd)
{
    int cause = errno;

    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = cause;
}

int tn_steal_fd(int *fd)
{
    int stolen = *fd;

    *fd = -1;
    return stolen;
}

bool tn_make_folders(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0777) == 0
        || tn_fail_errno(error, "cannot create the folder %s", path);
}

bool tn_make_private_folder(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);

    return tn_make_folders(parent, error)
        && (mkdir(path, 0700) == 0 || errno == EEXIST
            || tn_fail_errno(error, "cannot create the folder %s", path));
}

static char *temporary_path(const char *name)
{
    g_autofree char *path = g_strdup_printf("%s/%s-XXXXXX", g_get_tmp_dir(), name);

    return g_canonicalize_filename(path, NULL);
}

static bool fail_temporary(GError **error)
{
    return tn_fail(error, "cannot write in the temporary folder %s: %s\nSet TMPDIR to another.",
                   g_get_tmp_dir(), g_strerror(errno));
}

char *tn_make_temporary_folder(const char *name, GError **error)
{
    g_autofree char *path = temporary_path(name);

    return g_mkdtemp(path) != NULL || fail_temporary(error) ? g_steal_pointer(&path) : NULL;
}

char *tn_make_temporary_file(const char *name, GError **error)
{
    g_autofree char *path = temporary_path(name);
    tn_autofd int fd = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0600);

    return fd >= 0 || fail_temporary(error) ? g_steal_pointer(&path) : NULL;
}

bool tn_open_pipe(int ends[2], GError **error)
{
    return pipe2(ends, O_CLOEXEC) == 0 || tn_fail_errno(error, "cannot make a pipe");
}

bool tn_write_all(int fd, const void *data, size_t size, const char *name, GError **error)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));

        if (written < 0)
            return tn_fail_errno(error, "cannot write %s", name);
        done += (size_t)written;
    }
    return true;
}

char *tn_read_file(const char *path, size_t limit, size_t *size, GError **error)
{
    tn_autofd int fd = open(path, O_RDONLY | O_CLOEXEC);
    g_autoptr(GString) content = g_string_new(NULL);
    char chunk[CHUNK_SIZE];
    ssize_t got = -1;
    struct stat status;

    /* A file of one chunk goes by what is read: those of /sys claim a page, whatever they hold. */
    size_t claimed = fd >= 0 && fstat(fd, &status) == 0 && status.st_size > CHUNK_SIZE
        ? (size_t)status.st_size
        : 0;

    while (fd >= 0 && (got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk))) > 0) {
        g_string_append_len(content, chunk, got);
        if (MAX(content->len, claimed) > limit) {
            g_autofree char *most = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);

            tn_fail(error, "%s is larger than the limit of %s", path, most);
            return NULL;
        }
    }
    if (got < 0) {
        tn_fail_errno(error, "cannot read %s", path);
        return NULL;
    }
    if (size != NULL)
        *size = content->len;
    return g_string_free(g_steal_pointer(&content), false);
}

static bool replace_file(const char *path, const void *data, size_t size, mode_t mode,
                         GError **error)
{
    g_autofree char *aside = g_strconcat(path, ".XXXXXX", NULL);
    tn_autofd int fd = g_mkstemp_full(aside, O_WRONLY | O_CLOEXEC, (int)mode);

    if (fd < 0)
        return tn_fail_errno(error, "cannot write %s", path);

    /* NFS reports a full disk only at close. */
    bool replaced = tn_write_all(fd, data, size, path, error)
        && ((close(tn_steal_fd(&fd)) == 0 && rename(aside, path) == 0)
            || tn_fail_errno(error, "cannot write %s", path));
    if (!replaced)
        unlink(aside);
    return replaced;
}

bool tn_write_file(const char *path, const void *data, size_t size, GError **error)
{
    return replace_file(path, data, size, 0666, error);
}

bool tn_write_private_file(const char *path, const void *data, size_t size, GError **error)
{
    return replace_file(path, data, size, 0600, error);
}

bool tn_rewrite_file(const char *path, const void *data, size_t size, GError **error)
{
    struct stat old;

    if (stat(path, &old) != 0)
        return tn_write_file(path, data, size, error);
    /* The umask may have taken some away. */
    return replace_file(path, data, size, old.st_mode & 0777, error)
        && (chmod(path, old.st_mode & 0777) == 0
            || tn_fail_errno(error, "cannot keep the permissions of %s", path));
}

static GMappedFile *map_file(const char *path, mode_t *mode, GError **error)
{
    tn_autofd int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (fd < 0 || fstat(fd, &status) != 0) {
        tn_fail_errno(error, "cannot read %s", path);
        return NULL;
    }
    *mode = status.st_mode & 0777;

    GMappedFile *file = g_mapped_file_new_from_fd(fd, false, NULL);
    if (file == NULL)
        tn_fail(error, "cannot read %s: it is not a plain file, or too large for memory", path);
    return file;
}

GMappedFile *tn_map_file(const char *path, GError **error)
{
    mode_t mode = 0;

    return map_file(path, &mode, error);
}

bool tn_copy_file(const char *from, const char *to, GError **error)
{
    mode_t mode = 0;
    g_autoptr(GMappedFile) file = map_file(from, &mode, error);

    return file != NULL
        && replace_file(to, g_mapped_file_get_contents(file), g_mapped_file_get_length(file), mode,
                        error);
}

static bool make_parent(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);

    return access(parent, F_OK) == 0 || tn_make_folders(parent, error);
}

/* Leaves errno set, and no file at TO unless one was there. */
static bool clone_content(const char *from, const char *to, mode_t mode)
{
    tn_autofd int source = open(from, O_RDONLY | O_CLOEXEC);
    tn_autofd int target =
        source >= 0 ? open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;

    if (target < 0)
        return false;

    ssize_t sent = ioctl(target, FICLONE, source) != 0;
    while (sent > 0)
        sent = sendfile(target, source, NULL, 1 << 30);
    if (sent == 0 && fchmod(target, mode & 07777) == 0 && close(tn_steal_fd(&target)) == 0)
        return true;

    int cause = errno;
    unlink(to);
    errno = cause;
    return false;
}

bool tn_clone_file(const char *from, const char *to, GError **error)
{
    struct stat status;

    if (lstat(from, &status) != 0)
        return tn_fail_errno(error, "cannot read %s", from);
    if (!make_parent(to, error))
        return false;

    g_autofree char *target = S_ISLNK(status.st_mode) ? g_file_read_link(from, NULL) : NULL;
    bool made = target != NULL     ? symlink(target, to) == 0
        : S_ISFIFO(status.st_mode) ? mkfifo(to, status.st_mode & 0777) == 0
                                   : clone_content(from, to, status.st_mode);
    /* root may be working in another user's tree. */
    if (made && geteuid() == 0 && status.st_uid != 0)
        (void)!lchown(to, status.st_uid, status.st_gid);
    return (made
            && utimensat(AT_FDCWD, to, (struct timespec[]){status.st_atim, status.st_mtim},
                         AT_SYMLINK_NOFOLLOW)
                == 0)
        || tn_fail_errno(error, "cannot copy %s to %s", from, to);
}

bool tn_clone_tree(const char *from, const char *to, GError **error)
{
    struct stat status;

    if (lstat(from, &status) != 0 || !S_ISDIR(status.st_mode))
        return tn_clone_file(from, to, error);

    g_autoptr(GPtrArray) names = tn_make_folders(to, error) ? tn_list_folder(from, error) : NULL;
    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *inner_from = g_build_filename(from, names->pdata[i], NULL);
        g_autofree char *inner_to = g_build_filename(to, names->pdata[i], NULL);

        if (!tn_clone_tree(inner_from, inner_to, error))
            return false;
    }
    return names != NULL;
}

bool tn_move_file(const char *from, const char *to, GError **error)
{
    g_autofree char *aside = g_strdup_printf("%s.%08x", to, g_random_int());

    if (!make_parent(to, error))
        return false;
    if (rename(from, to) == 0)
        return true;

    bool crosses = errno == EXDEV;
    if (crosses && !tn_clone_file(from, aside, error))
        return false;
    return (crosses && rename(aside, to) == 0 && unlink(from) == 0)
        || tn_fail_errno(error, "cannot move %s to %s", from, to);
}

/* Some file systems can't sync a folder, and need not. */
static bool sync_by(int (*call)(int fd), const char *path, GError **error)
{
    tn_autofd int fd = open(path, O_RDONLY | O_CLOEXEC);

    return (fd >= 0 && (call(fd) == 0 || errno == EINVAL))
        || tn_fail_errno(error, "cannot write %s to disk", path);
}

bool tn_sync(const char *path, GError **error)
{
    return sync_by(fsync, path, error);
}

bool tn_sync_file_system(const char *path, GError **error)
{
    return sync_by(syncfs, path, error);
}

char *tn_file_digest(const char *path, GError **error)
{
    mode_t mode = 0;
    g_autoptr(GMappedFile) file = map_file(path, &mode, error);

    if (file == NULL)
        return NULL;
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256,
                                       (const guchar *)g_mapped_file_get_contents(file),
                                       g_mapped_file_get_length(file));
}

int tn_compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

GPtrArray *tn_list_folder(const char *path, GError **error)
{
    DIR *folder = opendir(path);

    if (folder == NULL) {
        tn_fail_errno(error, "cannot read the folder %s", path);
        return NULL;
    }

    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;)
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            g_ptr_array_add(names, g_strdup(entry->d_name));
    closedir(folder);
    g_ptr_array_sort(names, tn_compare_strings);
    return names;
}

bool tn_remove_tree(const char *path, GError **error)
{
    struct stat status;

    if (lstat(path, &status) != 0)
        return errno == ENOENT || tn_fail_errno(error, "cannot remove %s", path);
    if (S_ISDIR(status.st_mode)) {
        chmod(path, status.st_mode | S_IRWXU);

        g_autoptr(GPtrArray) names = tn_list_folder(path, error);
        if (names == NULL)
            return false;
        for (guint i = 0; i < names->len; i++) {
            g_autofree char *entry = g_build_filename(path, names->pdata[i], NULL);

            if (!tn_remove_tree(entry, error))
                return false;
        }
    }
    return remove(path) == 0 || errno == ENOENT || tn_fail_errno(error, "cannot remove %s", path);
}

bool tn_locks_are_refused(int cause)
{
    return cause == ENOSYS || cause == ENOLCK || cause == EOPNOTSUPP;
}

bool tn_fail_lock(const char *path, GError **error)
{
    if (!tn_locks_are_refused(errno))
        return tn_fail_errno(error, "cannot lock %s", path);
    return tn_fail(
        error,
        "cannot lock %s: its file system refuses locks\n"
        "Lustre needs the mount option `flock`, and NFS needs lockd or `local_lock=all`.\n"
        "Ask its keeper for that, or set TUNAN_HOME to a folder on another file system.",
        path);
}

int tn_lock_file(const char *path, void (*waiting)(void *data), void *data, GError **error)
{
    tn_autofd int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

    while (fd < 0 || fcntl(fd, F_OFD_SETLK, &lock) != 0) {
        if (fd < 0 || (errno != EAGAIN && errno != EACCES)) {
            tn_fail_lock(path, error);
            return -1;
        }
        if (!tn_check_interrupt(error))
            return -1;
        if (waiting != NULL)
            waiting(data);
        waiting = NULL;
        g_usleep(LOCK_RETRY_MICROSECONDS);
    }
    return tn_steal_fd(&fd);
}

const char *tn_path_within(const char *folder, const char *path)
{
    size_t length = strlen(folder);

    return g_str_has_prefix(path, folder) && path[length] == '/' ? path + length + 1 : path;
}

char *tn_relative_path(const char *folder, const char *path)
{
    g_autofree char *from = g_build_filename(folder, "/", NULL);
    GString *way = g_string_new(NULL);
    size_t common = 0;

    for (size_t i = 0; from[i] == path[i] && from[i] != '\0'; i++)
        if (from[i] == '/')
            common = i + 1;
    for (const char *next = from + common; *next != '\0'; next++)
        if (*next == '/')
            g_string_append(way, "../");
    return g_string_free(g_string_append(way, path + common), false);
}

bool tn_remove_tree_whole(const char *path, GError **error)
{
    g_autofree char *aside = g_strconcat(path, ".old", NULL);

    return tn_remove_tree(aside, error)
        && (rename(path, aside) == 0 || errno == ENOENT
            || tn_fail_errno(error, "cannot remove %s", path))
        && tn_remove_tree(aside, error);
}

bool tn_file_is_newer(const char *one, const char *other)
{
    struct stat first, second;

    return stat(one, &first) == 0
        && (stat(other, &second) != 0 || first.st_mtim.tv_sec > second.st_mtim.tv_sec
            || (first.st_mtim.tv_sec == second.st_mtim.tv_sec
                && first.st_mtim.tv_nsec > second.st_mtim.tv_nsec));
}

bool tn_file_is_same(const char *one, const char *other)
{
    struct stat first, second;

    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev
        && first.st_ino == second.st_ino;
}

bool tn_make_executable(const char *path, GError **error)
{
    struct stat status;

    return (stat(path, &status) == 0
            && chmod(path, status.st_mode | (status.st_mode & 0444) >> 2) == 0)
        || tn_fail_errno(error, "cannot make %s executable", path);
}
