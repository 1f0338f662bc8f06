#include "debug/mpi/cores.h"

#include "debug/channel.h"
#include "debug/launch/core.h"
#include "debug/launch/debugger.h"
#include "debug/launch/drive.h"
#include "debug/launch/prepare.h"

#include <unistd.h>

typedef struct {
    char *path, *program;
    int rank, size; /* 0 if it was no rank */
    char *connect;
} Dump;

typedef struct {
    TnLauncher launcher;
    TnTarget *target;
} Cores;

static void destroy(TnLauncher *launcher)
{
    tn_target_free(((Cores *)launcher)->target);
    g_free(launcher);
}

static void free_dump(Dump *dump)
{
    g_free(dump->path);
    g_free(dump->program);
    g_free(dump->connect);
    g_free(dump);
}

/* The command may name several programs, with `:` between them. */
static char *find_program(const TnTarget *target, const TnCore *core, GError **error)
{
    for (const char *const *word = target->request->command + 1; *word != NULL; word++) {
        g_autofree char *other =
            g_str_equal(word[-1], ":") ? tn_target_find_program(target, *word, NULL) : NULL;

        if (other != NULL && tn_core_check_program(core, other, NULL))
            return g_steal_pointer(&other);
    }
    return tn_core_check_program(core, target->program, error) ? g_strdup(target->program) : NULL;
}

static bool add_dump(const TnTarget *target, const char *name, GPtrArray *dumps, GError **error)
{
    Dump *dump = g_new0(Dump, 1);
    g_autofree char *short_name = g_strdup_printf("core-%u", dumps->len);
    g_autofree char *link = tn_scratch_path(target->scratch, short_name);

    g_ptr_array_add(dumps, dump);
    dump->path = g_canonicalize_filename(name, target->request->folder);
    /* gdb's versions differ in how this command's argument is quoted, and the link needs none. */
    dump->connect = g_strconcat("core-file ", link, NULL);

    g_autoptr(TnCore) core = tn_core_open(dump->path, error);

    dump->program = core != NULL ? find_program(target, core, error) : NULL;
    if (dump->program == NULL)
        return false;
    tn_core_rank(core, &dump->rank, &dump->size);
    return symlink(dump->path, link) == 0 || tn_fail_errno(error, "cannot link to %s", dump->path);
}

static int by_rank(const void *left, const void *right)
{
    return (*(const Dump *const *)left)->rank - (*(const Dump *const *)right)->rank;
}

static bool number_dumps(TnSession *session, GPtrArray *dumps, GError **error)
{
    const Dump *first = dumps->pdata[0];

    for (guint i = 0; i < dumps->len; i++) {
        Dump *dump = dumps->pdata[i];

        if (dump->size != first->size)
            return tn_fail(error, "%s and %s are from different jobs\nGive the dumps of one run.",
                           first->path, dump->path);
        if (first->size == 0) {
            dump->rank = (int)i;
            tn_emit_note(session->events, "%s is not from an MPI rank, and is shown as rank %u.",
                         dump->path, i);
        }
    }
    g_ptr_array_sort(dumps, by_rank);
    for (guint i = 1; i < dumps->len; i++) {
        const Dump *before = dumps->pdata[i - 1];
        const Dump *dump = dumps->pdata[i];

        if (before->rank == dump->rank)
            return tn_fail(error, "%s and %s are both from rank %d\nGive the dumps of one run.",
                           before->path, dump->path, dump->rank);
    }
    tn_session_set_size(session, first->size ?: (int)dumps->len);
    return true;
}

static bool start_debuggers(TnSession *session, const TnTarget *target, const GPtrArray *dumps,
                            GError **error)
{
    guint share = (guint)tn_debugger_capacity(target);
    g_autofree TnGdbTarget *ranks = g_new0(TnGdbTarget, dumps->len);

    for (guint i = 0; i < dumps->len; i++) {
        const Dump *dump = dumps->pdata[i];

        ranks[i] = (TnGdbTarget){dump->rank, dump->connect, dump->program, .is_core = true};
    }
    for (guint first = 0; first < dumps->len; first += share) {
        if (!tn_session_start_gdb(session, target, NULL, ranks + first,
                                  (int)MIN(share, dumps->len - first), error))
            return false;
    }
    for (int rank = 0; rank < tn_session_size(session); rank++) {
        if (tn_session_debuggee(session, rank)->backend == NULL)
            tn_session_debuggee(session, rank)->state = TN_DEBUGGEE_ABSENT;
    }
    return tn_session_wait_still(session, NULL, TN_NO_DEADLINE, error);
}

bool tn_cores_open(TnSession *session, const TnDebugRequest *request, GError **error)
{
    g_autoptr(GPtrArray) dumps = TN_ARRAY_OF(free_dump);
    TnTarget *target = tn_target_new(request, NULL, session->events, error);

    if (target == NULL)
        return false;

    Cores *cores = g_new(Cores, 1);

    *cores = (Cores){{.destroy = destroy}, target};
    session->launcher = &cores->launcher;
    session->is_job = true;
    session->program = g_strdup(target->program);
    /* cuda-gdb holds one process, and these dumps are of the host's side. */
    if (target->kind == TN_DEBUGGER_CUDA_GDB && !tn_debugger_choose_for_host_side(target, error))
        return false;
    if (!add_dump(target, request->core, dumps, error))
        return false;
    for (const char *const *name = request->more_cores; *name != NULL; name++) {
        if (!add_dump(target, *name, dumps, error))
            return false;
    }
    return number_dumps(session, dumps, error) && start_debuggers(session, target, dumps, error);
}
