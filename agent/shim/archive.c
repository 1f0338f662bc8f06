#include "agent/shim/archive.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "agent/shim/tools.h"

enum {
    MAGIC_SIZE = 8,
    HEADER_SIZE = 60,
    SIZE_OFFSET = 48,
    SIZE_DIGITS = 10,
    NAME_WIDTH = 16,
};

static bool has_magic(Mapping file, const char *magic)
{
    return file.size >= MAGIC_SIZE && memcmp(file.bytes, magic, MAGIC_SIZE) == 0;
}

bool is_archive(Mapping file)
{
    return has_magic(file, "!<arch>\n") || has_magic(file, "!<thin>\n");
}

static Mapping map_thin_member(const char *archive, const char *name, Mapping long_names)
{
    size_t offset = strtoul(name + 1, NULL, 10);
    const char *end = name[0] == '/' && offset < long_names.size
        ? memmem(long_names.bytes + offset, long_names.size - offset, "/\n", 2)
        : NULL;

    if (end == NULL)
        return (Mapping){0};

    const char *path =
        copy_text(long_names.bytes + offset, (size_t)(end - long_names.bytes) - offset);
    int folder_length = path[0] == '/' ? 0 : (int)(base_name(archive) - archive);
    return map_file(format_text("%.*s%s", folder_length, archive, path));
}

Members read_archive(const char *path, Mapping file)
{
    Members members = {allocate((file.size / HEADER_SIZE + 1) * sizeof(Mapping))};
    Mapping long_names = {0};

    for (size_t at = MAGIC_SIZE; at + HEADER_SIZE <= file.size;) {
        const char *name = copy_text(file.bytes + at, NAME_WIDTH);
        size_t size = strtoul(copy_text(file.bytes + at + SIZE_OFFSET, SIZE_DIGITS), NULL, 10);
        bool is_special = name[0] == '/' && !isdigit((unsigned char)name[1]);
        Mapping content = {file.bytes + at + HEADER_SIZE, size};

        at += HEADER_SIZE;
        if (!is_special && has_magic(file, "!<thin>\n"))
            content = map_thin_member(path, name, long_names);
        else if (size <= file.size - at)
            at += size + size % 2;
        else
            content.bytes = NULL;
        if (content.bytes == NULL)
            return (Members){0};
        if (starts_with(name, "//"))
            long_names = content;
        else if (!is_special)
            members.items[members.count++] = content;
    }
    return members;
}
