#include "agent/graph/past.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/shim/files.h"

static const char header[] = "tunan graph log 1";
static const char *log_path;
static int log_descriptor = -1;

static const char *next_string(const char *string)
{
    return string + strlen(string) + 1;
}

/* Returns the end of the entry, or NULL if it is cut short. */
static const char *read_entry(const char *output, const char *end)
{
    const char *numbers = next_string(output), *path;
    Job *job = file_at(output)->maker;
    Past past;
    char *next;

    if (numbers >= end)
        return NULL;
    past.discovered = next_string(numbers);
    for (path = past.discovered; path < end && *path != '\0';)
        path = next_string(path);
    if (path >= end)
        return NULL;
    past.command = strtoull(numbers, &next, 16);
    past.outputs = strtoull(next, &next, 16);
    past.inputs = strtoull(next, &next, 16);
    past.microseconds = strtoull(next, &next, 16);
    if (job != NULL)
        job->past = past;
    return path + 1;
}

static void append(const void *bytes, size_t size)
{
    if (!write_all(log_descriptor, bytes, size))
        die("cannot write to %s: %s", log_path, strerror(errno));
}

static void write_entry(const Job *job)
{
    const Past *past = &job->past;
    const char *output = job->outputs.items[0]->path, *path = past->discovered;
    const char *numbers = format_text("%" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64, past->command,
                                      past->outputs, past->inputs, past->microseconds);
    size_t discovered_size;
    char *bytes, *end;

    while (*path != '\0')
        path = next_string(path);
    discovered_size = (size_t)(path + 1 - past->discovered);
    bytes = allocate(strlen(output) + strlen(numbers) + 2 + discovered_size);
    end =
        mempcpy(stpcpy(stpcpy(bytes, output) + 1, numbers) + 1, past->discovered, discovered_size);
    append(bytes, (size_t)(end - bytes));
}

static void open_for_writing(const char *path, int flags)
{
    make_parents(path);
    log_descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | flags, 0666);
    if (log_descriptor < 0)
        die("cannot write to %s: %s", path, strerror(errno));
}

/* A log that this is cut off in writing only has fewer entries. */
static void rewrite_log(const Jobs *jobs)
{
    open_for_writing(log_path, O_TRUNC);
    append(header, sizeof header);
    for (size_t i = 0; i < jobs->length; i++)
        if (jobs->items[i].past.command != 0)
            write_entry(&jobs->items[i]);
}

void open_log(const char *path, const Jobs *jobs, bool read_only)
{
    /* Entries of other manifests stay for a while: `tunan build a.c`, then b.c, then a.c again. */
    enum {
        SPARE_ENTRIES = 1000
    };
    size_t size = 0, entries = 0;
    const char *bytes = read_file(path, &size), *next = NULL;

    log_path = path;
    if (bytes != NULL && size >= sizeof header && equal(bytes, header))
        for (next = bytes + sizeof header; next != NULL && next < bytes + size; entries++)
            next = read_entry(next, bytes + size);
    if (read_only)
        return;
    if (next == NULL || entries > 2 * jobs->length + SPARE_ENTRIES)
        rewrite_log(jobs);
    else
        open_for_writing(path, 0);
}

static uint64_t add_to_digest(uint64_t digest, File *file)
{
    uint64_t stamp = examine(file)->stamp + file->pretended;

    return digest_bytes(digest ^ file->digest, &stamp, sizeof stamp);
}

static uint64_t digest_files(const Files *files)
{
    uint64_t digest = 0;

    for (size_t i = 0; i < files->length; i++)
        digest = add_to_digest(digest, files->items[i]);
    return digest;
}

static uint64_t digest_inputs(const Job *job)
{
    uint64_t digest = digest_files(&job->inputs);

    for (const char *path = job->past.discovered ?: ""; *path != '\0'; path = next_string(path))
        digest = add_to_digest(digest, file_at(path));
    return digest;
}

static bool is_newer(const File *input, const Job *job)
{
    return input->pretended || input->stamp == 0 || input->changed > job->outputs.items[0]->changed;
}

static const char *name_changed_input(const Job *job)
{
    for (size_t i = 0; i < job->inputs.length; i++)
        if (is_newer(job->inputs.items[i], job))
            return job->inputs.items[i]->path;
    for (const char *path = job->past.discovered ?: ""; *path != '\0'; path = next_string(path))
        if (is_newer(file_at(path), job))
            return path;
    return "one of its inputs";
}

const char *why_job_must_run(Job *job)
{
    /* Also the look at each input from before the job, which is what the log must hold. */
    uint64_t inputs = digest_inputs(job);

    if (job->always)
        return "it has no outputs";
    if (examine(job->outputs.items[0])->stamp == 0)
        return "it is missing";
    if (job->past.command == 0)
        return "no finished job is known to have made it";
    if (job->past.command != job->command)
        return "its command changed";
    if (job->past.inputs != inputs)
        return format_text("%s changed", name_changed_input(job));
    if (job->past.outputs != digest_files(&job->outputs))
        return "it is not as its job left it";
    return NULL;
}

static bool is_input(const Job *job, const File *file)
{
    for (size_t i = 0; i < job->inputs.length; i++)
        if (job->inputs.items[i] == file)
            return true;
    return false;
}

/* Returns false if a header that was first seen now may have changed while it was being read. */
static bool discover_inputs(Job *job, long long started)
{
    const char *text = job->depfile != NULL ? read_file(job->depfile, NULL) : NULL;
    List paths = parse_depfile(text ?: "");
    char *end = allocate(strlen(text ?: "") + 2);
    bool settled = true;

    job->past.discovered = end;
    for (size_t i = 0; i < paths.length; i++) {
        File *file = file_at(paths.items[i]);

        settled &= file->seen || examine(file)->changed <= started;
        if (!is_input(job, file))
            end = stpcpy(end, file->path) + 1;
    }
    if (text != NULL)
        unlink(job->depfile);
    return settled;
}

void log_job(Job *job, long long started, long long ended)
{
    bool settled = discover_inputs(job, started);

    job->past.command = job->command;
    job->past.outputs = digest_files(&job->outputs);
    job->past.inputs = settled ? digest_inputs(job) : 0;
    job->past.microseconds = ended > started ? (uint64_t)(ended - started) / 1000 : 0;
    write_entry(job);
}
