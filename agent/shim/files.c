#include "agent/shim/files.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/shim/protocol.h"
#include "agent/shim/tools.h"

char *read_descriptor(int descriptor, size_t *size)
{
    struct stat status;
    size_t used = 0;
    char *text;

    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    text = allocate((size_t)status.st_size + 1);
    while (used < (size_t)status.st_size) {
        ssize_t got = pread(descriptor, text + used, (size_t)status.st_size - used, (off_t)used);

        if (got <= 0)
            return NULL;
        used += (size_t)got;
    }
    if (size != NULL)
        *size = used;
    return text;
}

char *read_file(const char *path, size_t *size)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char *text;

    if (descriptor < 0)
        return NULL;
    text = read_descriptor(descriptor, size);
    close(descriptor);
    return text;
}

Mapping map_file(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const char *bytes = MAP_FAILED;
    struct stat status;

    if (descriptor < 0)
        return (Mapping){0};
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        bytes = status.st_size == 0
            ? ""
            : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    return bytes != MAP_FAILED ? (Mapping){bytes, (size_t)status.st_size} : (Mapping){0};
}

void unmap_file(Mapping file)
{
    if (file.size > 0)
        munmap((void *)file.bytes, file.size);
}

uint64_t digest_file(const char *path)
{
    Mapping file = map_file(path);
    uint64_t digest = digest_bytes(0, file.bytes ?: "", file.size);

    unmap_file(file);
    return digest;
}

bool write_all(int descriptor, const void *bytes, size_t size)
{
    const char *next = bytes;

    while (size > 0) {
        ssize_t written = write(descriptor, next, size);

        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return false;
        next += written;
        size -= (size_t)written;
    }
    return true;
}

/* The name may be taken, by a file that is not ours. */
static int open_aside(const char *path, mode_t mode, char **aside)
{
    for (unsigned attempt = 0;; attempt++) {
        *aside = format_text("%s.tunan-%d-%u", path, (int)getpid(), attempt);

        int descriptor = open(*aside, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
}

static bool finish_aside(int descriptor, bool written, const char *aside, const char *path)
{
    if (close(descriptor) == 0 && written && rename(aside, path) == 0)
        return true;
    unlink(aside);
    return false;
}

bool write_file(const char *path, const void *bytes, size_t size)
{
    char *aside;
    int descriptor = open_aside(path, 0666, &aside);

    return descriptor >= 0
        && finish_aside(descriptor, write_all(descriptor, bytes, size), aside, path);
}

bool copy_file(const char *from, const char *to)
{
    int source = open(from, O_RDONLY | O_CLOEXEC), target = -1;
    struct stat status;
    char *aside = NULL;
    ssize_t sent = 1;

    if (source < 0)
        return false;
    if (fstat(source, &status) == 0)
        target = open_aside(to, status.st_mode & 0777, &aside);
    while (target >= 0 && sent > 0)
        sent = sendfile(target, source, NULL, 1 << 30);
    close(source);
    return target >= 0 && finish_aside(target, sent == 0, aside, to);
}

void make_parents(const char *path)
{
    char *folder = copy_text(path, (size_t)(base_name(path) - path));

    if (*folder == '\0' || access(folder, F_OK) == 0)
        return;
    for (char *slash = strchr(folder + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(folder, 0777);
        *slash = '/';
    }
}

const char *current_folder(void)
{
    static char folder[PATH_MAX];

    if (folder[0] == '\0' && getcwd(folder, sizeof folder) == NULL)
        die("cannot find the current folder: %s", strerror(errno));
    return folder;
}

const char *absolute_path(const char *path)
{
    const char *name = base_name(path);
    char resolved[PATH_MAX];

    if (name == path)
        return format_text("%s/%s", current_folder(), name);
    if (realpath(copy_text(path, (size_t)(name - path)), resolved) != NULL)
        return format_text("%s/%s", equal(resolved, "/") ? "" : resolved, name);
    return path[0] == '/' ? path : format_text("%s/%s", current_folder(), path);
}

const char *stamp_of(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return "";
    return format_text(TN_SHIM_STAMP_FORMAT, TN_SHIM_STAMP_FIELDS(status));
}

static bool ends_targets(const char *text)
{
    return text[0] == ':' && (text[1] == '\0' || isspace((unsigned char)text[1]));
}

/* Copies one name to `word` with make's escapes undone, and returns where it ends. */
static const char *read_depfile_word(const char *text, char *word)
{
    while (*text != '\0' && !isspace((unsigned char)*text) && !ends_targets(text)
           && !starts_with(text, "\\\n")) {
        if (starts_with(text, "\\ ") || starts_with(text, "\\#") || starts_with(text, "\\:")
            || starts_with(text, "$$"))
            text++;
        *word++ = *text++;
    }
    *word = '\0';
    return text;
}

List parse_depfile(const char *text)
{
    char *word = allocate(strlen(text) + 1);
    bool in_prerequisites = false;
    List prerequisites = {0};

    while (*text != '\0') {
        if (starts_with(text, "\\\n")) {
            text += 2;
        } else if (*text == '\n' || ends_targets(text)) {
            in_prerequisites = *text++ == ':';
        } else if (isspace((unsigned char)*text)) {
            text++;
        } else {
            text = read_depfile_word(text, word);
            if (in_prerequisites) {
                list_add(&prerequisites, word);
                word += strlen(word) + 1;
            }
        }
    }
    return prerequisites;
}

static const char *read_response_word(const char *text, char *word)
{
    char quote = '\0';

    for (; *text != '\0' && (quote != '\0' || !isspace((unsigned char)*text)); text++) {
        if (*text == '\\' && text[1] != '\0')
            *word++ = *++text;
        else if (quote == '\0' && (*text == '"' || *text == '\''))
            quote = *text;
        else if (*text == quote)
            quote = '\0';
        else
            *word++ = *text;
    }
    *word = '\0';
    return text;
}

List parse_response_file(const char *text)
{
    char *word = allocate(strlen(text) + 1);
    List arguments = {0};

    while (*text != '\0') {
        if (isspace((unsigned char)*text)) {
            text++;
            continue;
        }
        text = read_response_word(text, word);
        list_add(&arguments, word);
        word += strlen(word) + 1;
    }
    return arguments;
}

char *format_response_file(const List *arguments)
{
    List lines = {0};

    for (size_t i = 0; i < arguments->length; i++) {
        const char *next = arguments->items[i];
        char *line = allocate(2 * strlen(next) + sizeof "\"\""), *end = stpcpy(line, "\"");

        for (; *next != '\0'; *end++ = *next++)
            if (*next == '"' || *next == '\\')
                *end++ = '\\';
        *end = '"';
        list_add(&lines, line);
    }
    return list_join(&lines, "\n");
}
