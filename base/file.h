/* Files and folders. Every error names the path. */
#pragma once

#include "base/error.h"

/* `tn_autofd int fd = open(...)` closes the descriptor at the end of its scope. */
#define tn_autofd __attribute__((cleanup(tn_close)))

/* Closes *FD unless it is negative, and sets it to -1. */
void tn_close(int *fd);

/* Takes the descriptor out of a tn_autofd variable. */
int tn_steal_fd(int *fd);

bool tn_make_folders(const char *path, GError **error);

/* Likewise, but only its owner may enter the last. */
bool tn_make_private_folder(const char *path, GError **error);

/* The absolute path of a new, private one in TMPDIR, whose name begins with NAME. */
char *tn_make_temporary_folder(const char *name, GError **error);
char *tn_make_temporary_file(const char *name, GError **error);

/* Both ends close on exec. */
bool tn_open_pipe(int ends[2], GError **error);

GMappedFile *tn_map_file(const char *path, GError **error);

/* Writes all of DATA, through short writes and signals. NAME is for the error. */
bool tn_write_all(int fd, const void *data, size_t size, const char *name, GError **error);

/* Reads a whole file or pipe, and adds a NUL. One of more than LIMIT bytes is
 * refused. SIZE may be NULL. */
char *tn_read_file(const char *path, size_t limit, size_t *size, GError **error);

/* For all who can read it. */
bool tn_make_executable(const char *path, GError **error);

/* Whether ONE is there, and was changed after OTHER or OTHER is not there. */
bool tn_file_is_newer(const char *one, const char *other);

/* Whether both are there and are one file, by whatever links. */
bool tn_file_is_same(const char *one, const char *other);

/* Writes aside and renames, so PATH holds its old content or all of the new. */
bool tn_write_file(const char *path, const void *data, size_t size, GError **error);

/* Likewise for one that only its owner may read. */
bool tn_write_private_file(const char *path, const void *data, size_t size, GError **error);

/* Likewise for a file of the user's, which keeps its permissions if it exists. */
bool tn_rewrite_file(const char *path, const void *data, size_t size, GError **error);

/* Likewise for a copy of FROM, which keeps its permissions but not its times. */
bool tn_copy_file(const char *from, const char *to, GError **error);

/* Makes TO, which must not exist, a copy of the file, link or FIFO at FROM, with its permissions
 * and times. Where the file system can, the two share their blocks. Folders above TO are made. */
bool tn_clone_file(const char *from, const char *to, GError **error);

/* The same for a file, or a folder with all below it. */
bool tn_clone_tree(const char *from, const char *to, GError **error);

/* Renames FROM over TO, making the folders above that, and across file systems too. */
bool tn_move_file(const char *from, const char *to, GError **error);

/* Has a file or a folder, or all that waits for its file system, written to disk. */
bool tn_sync(const char *path, GError **error);
bool tn_sync_file_system(const char *path, GError **error);

/* The SHA-256 of a file's content, in hexadecimal. */
char *tn_file_digest(const char *path, GError **error);

/* Removes a file or a folder with all below it, read-only folders too, following
 * no link. A path that does not exist is no error. */
bool tn_remove_tree(const char *path, GError **error);

/* Likewise, but first renames it to PATH.old, so that a part of it is never found at PATH. */
bool tn_remove_tree_whole(const char *path, GError **error);

/* For qsort() and g_ptr_array_sort(), of an array of strings. */
int tn_compare_strings(const void *left, const void *right);

/* The names in a folder, sorted. */
GPtrArray *tn_list_folder(const char *path, GError **error);

/* Creates PATH if need be and takes an exclusive lock on it, which holds across
 * hosts on NFS, and until the returned descriptor is closed or the process dies.
 * If another process holds it, WAITING (which may be NULL) is called once, and
 * the wait goes on until the lock is free or tunan is interrupted. Returns -1 on
 * failure. */
int tn_lock_file(const char *path, void (*waiting)(void *data), void *data, GError **error);

/* Whether that errno of fcntl() says that the file system has no locks. */
bool tn_locks_are_refused(int cause);

/* Fails from errno, with the cure for that case. */
bool tn_fail_lock(const char *path, GError **error);

/* PATH relative to FOLDER if it lies below it, else PATH itself. Both are absolute. */
const char *tn_path_within(const char *folder, const char *path);

/* The way from FOLDER to PATH, through ".." where need be. Both are absolute and canonical. */
char *tn_relative_path(const char *folder, const char *path);
