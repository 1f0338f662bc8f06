/* Writes a tally as recording_format.h describes. */
#include "agent/sampler/failure.h"
#include "agent/sampler/tally.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "structures are written as they are");

static void begin_section(FILE *file, uint32_t type, uint32_t binary, size_t size)
{
    TnSectionHeader header = {type, binary, size};

    fwrite(&header, sizeof header, 1, file);
}

void tn_write_section(FILE *file, uint32_t type, const void *head, size_t head_size,
                      const void *rest, size_t rest_size)
{
    static const char zeros[8];

    begin_section(file, type, 0, head_size + rest_size);
    fwrite(head, head_size, 1, file);
    if (rest != NULL)
        fwrite(rest, rest_size, 1, file);
    fwrite(zeros, -(head_size + rest_size) % 8, 1, file);
}

static void write_with_text(FILE *file, uint32_t type, const void *head, size_t head_size,
                            const char *text)
{
    tn_write_section(file, type, head, head_size, text, strlen(text) + 1);
}

static uint64_t section_of(const TnTallied *count)
{
    return (uint64_t)count->binary << 32 | count->section;
}

static int by_section(const void *left, const void *right)
{
    return (section_of(left) > section_of(right)) - (section_of(left) < section_of(right));
}

static void write_section(FILE *file, const TnTallied *counts, size_t length)
{
    uint32_t type = counts[0].section;
    size_t size = type == TN_SECTION_IPS ? sizeof(TnRecordedIp)
        : type == TN_SECTION_RANGES      ? sizeof(TnRecordedRange)
                                         : sizeof(TnRecordedBranch);

    begin_section(file, type, counts[0].binary, length * size);
    /* An IP's and a range's fields are the last ones of a branch's. */
    for (size_t i = 0; i < length; i++)
        fwrite((const char *)(&counts[i].value + 1) - size, size, 1, file);
}

static void write_counts(FILE *file, TnTally *tally)
{
    TnTallied *counts = tally->slots;
    size_t length = 0;

    for (size_t i = 0; i < tally->capacity; i++)
        if (counts[i].section != 0)
            counts[length++] = counts[i];
    if (length > 0)
        qsort(counts, length, sizeof *counts, by_section);
    for (size_t first = 0, i = 1; i <= length; i++) {
        if (i == length || section_of(&counts[i]) != section_of(&counts[first])) {
            write_section(file, &counts[first], i - first);
            first = i;
        }
    }
}

static void write_recording(FILE *file, TnTally *tally, const TnNote *notes)
{
    memcpy(tally->header.magic, TN_RECORDING_MAGIC, TN_RECORDING_MAGIC_SIZE);
    tally->header.version = TN_RECORDING_VERSION;
    fwrite(&tally->header, sizeof tally->header, 1, file);
    for (const TnNote *note = notes; note->key != NULL; note++)
        if (note->value[0] != '\0')
            write_with_text(file, TN_SECTION_NOTE, note->key, strlen(note->key) + 1, note->value);
    for (size_t i = 0; i < tally->binaries.count; i++) {
        const TnBinary *binary = &tally->binaries.items[i];

        write_with_text(file, TN_SECTION_BINARY, &binary->identity, sizeof binary->identity,
                        binary->path);
    }
    write_counts(file, tally);
    if (tally->write_more != NULL)
        tally->write_more(file, tally->data);
    begin_section(file, TN_SECTION_END, 0, 0);
}

static bool cannot_write(const char *path)
{
    return tn_fail("cannot write the recording %s: %s", path, strerror(errno));
}

static FILE *open_aside(const char *path, char aside[PATH_MAX])
{
    mode_t mask = umask(0);

    umask(mask);
    snprintf(aside, PATH_MAX, "%s.XXXXXX", path);
    int fd = mkstemp(aside);
    if (fd < 0)
        return NULL;
    fchmod(fd, 0666 & ~mask);
    return fdopen(fd, "w");
}

bool tn_tally_can_write(const char *path)
{
    char aside[PATH_MAX];
    struct stat existing;

    /* Renaming over a device such as /dev/null would replace it. */
    if (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
        return tn_fail("cannot write the recording %s: it is not a regular file", path);

    FILE *file = open_aside(path, aside);
    if (file == NULL)
        return cannot_write(path);
    fclose(file);
    unlink(aside);
    return true;
}

bool tn_tally_write(TnTally *tally, const TnNote *notes, const char *path)
{
    char aside[PATH_MAX];
    FILE *file = open_aside(path, aside);

    if (file == NULL)
        return cannot_write(path);
    write_recording(file, tally, notes);

    bool failed = ferror(file) != 0;
    if (fclose(file) == 0 && !failed && rename(aside, path) == 0)
        return true;
    cannot_write(path);
    unlink(aside);
    return false;
}
