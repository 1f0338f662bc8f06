#include "agent/shim/lto.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/shim/archive.h"
#include "agent/shim/checksum.h"
#include "agent/shim/child.h"
#include "agent/shim/files.h"
#include "agent/shim/inputs.h"
#include "agent/shim/session.h"

static bool uses_lto(const ShimJob *job)
{
    return plan_value(format_text("%s.intermediate", job->family)) != NULL;
}

/* A project that has LTO of its own keeps its kind of object. */
bool lto_applies(const ShimJob *job)
{
    const Command *command = &job->command;

    for (size_t i = 0; i < command->arguments.length; i++)
        if (equal(command->arguments.items[i], "-S"))
            return false;
    return !has_own_lto(command) && command->compiles && !command->links && !command->gathers
        && !command->assembles_only && !command->precompiles && !command->reads_input_stream
        && job->compiler.tool != TOOL_CUDA && job_flags(job, "intermediate").length > 0;
}

static const char *name_of(uint64_t digest)
{
    return format_text("%016" PRIx64 ".o", digest);
}

static const char *filed_path(const char *name)
{
    return format_text("%s/%s", plan_value("intermediates"), name);
}

const char *lto_intermediate_name(const char *object)
{
    return name_of(digest_file(object));
}

List lto_take_intermediates(const ShimJob *job)
{
    List taken = {0};

    for (size_t i = 0; i < job->command.outputs.length; i++) {
        const char *output = job->command.outputs.items[i];
        const char *path = filed_path(format_text("new-%d-%zu", (int)getpid(), i));

        make_parents(path);
        if (!copy_file(output, path) || unlink(output) != 0)
            die("cannot move %s to %s: %s", output, path, strerror(errno));
        list_add(&taken, path);
    }
    return taken;
}

void lto_file_intermediates(const ShimJob *job, const List *taken)
{
    for (size_t i = 0; uses_lto(job) && !job->command.links && i < job->command.outputs.length;
         i++) {
        const char *path = filed_path(lto_intermediate_name(job->command.outputs.items[i]));

        if (taken->length == 0)
            unlink(path);
        else if (rename(taken->items[i], path) != 0)
            die("cannot make %s: %s", path, strerror(errno));
    }
}

/* What a link is given lies in the session's folder, and so is no input for the store: the digest
 * in `substituted` stands for it. */
static const char *session_path(const char *name)
{
    return format_text("%s/link-%s", session_folder(), name);
}

static const char *find_intermediate(Mapping object)
{
    const char *name = name_of(digest_bytes(0, object.bytes, object.size));
    const char *path = session_path(name);

    if (access(filed_path(name), R_OK) != 0)
        return NULL;
    if (symlink(filed_path(name), path) != 0 && errno != EEXIST)
        die("cannot make %s: %s", path, strerror(errno));
    return path;
}

static const char *extract(Mapping member)
{
    const char *path =
        session_path(format_text("member-%s", name_of(digest_bytes(0, member.bytes, member.size))));

    if (!write_file(path, member.bytes, member.size))
        die("cannot write %s: %s", path, strerror(errno));
    return path;
}

/* The index of an archive of intermediate code takes an archiver that can read it. */
static void make_archive(const ShimJob *job, const char *path, const List *members)
{
    const char *unfinished = format_text("%s.%d", path, (int)getpid());
    List argv = {0};

    if (equal(job->family, "gcc")) {
        list_add(&argv, compiler_answer(&job->compiler, "-print-prog-name=ar"));
        list_add(&argv, "--plugin");
        list_add(&argv, compiler_answer(&job->compiler, "-print-file-name=liblto_plugin.so"));
    } else {
        const char *archiver = compiler_answer(&job->compiler, "-print-prog-name=llvm-ar");

        list_add(&argv, archiver[0] == '/' ? archiver : "ar");
    }
    list_add(&argv, "qcs");
    list_add(&argv, unfinished);
    list_extend(&argv, members);
    if (run_child(&argv, STDERR_FILENO, NULL) != 0 || rename(unfinished, path) != 0)
        die("%s could not make an archive of intermediate code", argv.items[0]);
}

static const char *substitute_archive(ShimJob *job, const char *path, Mapping archive)
{
    Members members = read_archive(path, archive);
    const char **found = allocate((members.count + 1) * sizeof *found);
    uint64_t digest = 0;
    bool any = false;

    for (size_t i = 0; i < members.count; i++) {
        found[i] = find_intermediate(members.items[i]);
        any |= found[i] != NULL;
        digest = digest_bytes(digest + (found[i] != NULL ? digest_file(found[i]) : 0),
                              members.items[i].bytes, members.items[i].size);
    }
    if (!any)
        return NULL;

    /* Its name stays, for --exclude-libs and linker scripts. */
    const char *twin = session_path(format_text("%016" PRIx64 "/%s", digest, base_name(path)));
    job->substituted = digest_bytes(job->substituted, &digest, sizeof digest);
    if (access(twin, R_OK) != 0) {
        List files = {0};

        for (size_t i = 0; i < members.count; i++)
            list_add(&files, found[i] ?: extract(members.items[i]));
        make_parents(twin);
        make_archive(job, twin, &files);
    }
    return twin;
}

/* libtool may link a library again when it is installed, through agent/recipe/launch. */
static void keep_for_relink(const ShimJob *job, const char *path, Mapping file,
                            const char *substitute)
{
    if (plan_value("marks") == NULL || !equal(job->command.kind, "shared")
        || !starts_with(job->command.outputs.items[0], ".libs/"))
        return;

    const char *twin =
        format_text(".libs/tunan-lto/%" PRIu32 "-%zu/%s", posix_checksum(file.bytes, file.size),
                    file.size, base_name(path));
    make_parents(twin);
    copy_file(substitute, twin);
}

static const char *substitute_file(const char *path, void *data)
{
    ShimJob *job = data;
    Mapping file = map_file(path);
    const char *substitute = NULL;

    if (is_archive(file)) {
        substitute = substitute_archive(job, path, file);
    } else if (file.bytes != NULL && (substitute = find_intermediate(file)) != NULL) {
        job->substituted =
            digest_bytes(job->substituted + digest_file(substitute), file.bytes, file.size);
    }
    if (substitute != NULL)
        keep_for_relink(job, path, file, substitute);
    unmap_file(file);
    return substitute;
}

void lto_substitute(ShimJob *job)
{
    if (job->command.links && job->compiler.tool != TOOL_CUDA && uses_lto(job))
        job->arguments = map_link_inputs(&job->command.arguments, substitute_file, job);
}
