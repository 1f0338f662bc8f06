#include "agent/shim/marks.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "agent/shim/archive.h"
#include "agent/shim/checksum.h"
#include "agent/shim/inputs.h"
#include "agent/shim/note.h"
#include "agent/shim/protocol.h"
#include "agent/shim/session.h"

const char *marks_report_path(void)
{
    return format_text("%s/misfits-%d", session_folder(), (int)getpid());
}

static const char *take_misfits(const ShimJob *job, const List *fallback)
{
    List names = split_text(read_file(marks_report_path(), NULL) ?: "", "\n"), sums = {0};

    unlink(marks_report_path());
    for (size_t i = 0; i < job->command.sources.length; i++)
        if (strstr(list_join(fallback, " "), "profile") != NULL)
            list_add(&names, format_text("*%s", base_name(job->command.sources.items[i])));
    for (size_t i = 0; i < names.length; i++) {
        const char *name = names.items[i];
        size_t length = name[0] == '*' ? strlen(name) : strcspn(name, ".");

        list_add(&sums, format_text(" %" PRIu32, posix_checksum(name, length)));
    }
    return list_join(&sums, "");
}

static const char *identity_of(const char *scope, const char *step)
{
    return plan_value(format_text("%s.%s.identity", scope, step)) ?: "";
}

void mark_compiles(const ShimJob *job, const List *fallback)
{
    const Command *command = &job->command;
    const char *misfits = take_misfits(job, fallback);
    List marks = {0};

    if (plan_value("marks") == NULL || *identity_of(job->scope, "compile") == '\0'
        || command->assembles_only || (job->intermediate && !command->links))
        return;
    for (size_t i = 0; i < command->sources.length; i++) {
        const char *name = base_name(command->sources.items[i]);

        list_add(&marks,
                 format_text(TN_COMPILE_MARK "%s-%s %" PRIu32 "%s>", job->family,
                             identity_of(job->scope, "ordinary"),
                             posix_checksum(name, strlen(name)), misfits));
    }
    for (size_t i = 0; marks.length > 0 && i < command->outputs.length; i++)
        add_note(command->outputs.items[i], ".note.tunan",
                 command->outputs.length > 1 ? marks.items[i] : list_join(&marks, ""));
}

static void gather_from_object(Mapping object, List *marks)
{
    const char *end = object.bytes + object.size, *mark, *close;

    for (const char *next = object.bytes; next < end; next = close + 1) {
        mark = memmem(next, (size_t)(end - next), TN_COMPILE_MARK, strlen(TN_COMPILE_MARK));
        close = mark != NULL ? memchr(mark, '>', (size_t)(end - mark)) : NULL;
        if (close == NULL)
            return;
        list_add(marks, copy_text(mark, (size_t)(close + 1 - mark)));
    }
}

static const char *gather(const char *path, void *marks)
{
    Mapping file = map_file(path);
    Members members = is_archive(file) ? read_archive(path, file) : (Members){&file, 1};

    for (size_t i = 0; strstr(base_name(path), ".so") == NULL && i < members.count; i++)
        gather_from_object(members.items[i], marks);
    unmap_file(file);
    return NULL;
}

void mark_link(const ShimJob *job)
{
    const char *identity = identity_of(job->family, "link");
    List marks = {0};

    if (plan_value("marks") == NULL || !job->command.links || *identity == '\0')
        return;
    list_add(&marks, format_text(TN_LINK_MARK "%s-%s>", job->family, identity));
    if (job->substituted != 0 || has_own_lto(&job->command))
        map_link_inputs(&job->command.arguments, gather, &marks);
    add_note(job->command.outputs.items[0], ".note.tunan.link", list_join(&marks, ""));
}
