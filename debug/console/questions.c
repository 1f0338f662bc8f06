/* The commands that look at stopped ranks. */
#include "debug/console/private.h"
#include "debug/mpi/hang.h"
#include "debug/stacks.h"

#include <string.h>

enum {
    LIST_CONTEXT = 5
};

bool tn_console_ask_all(const TnCall *call, TnQuestion question, GError **error)
{
    g_autoptr(TnRanks) stopped =
        tn_session_ranks(call->session, call->console->focus, TN_DEBUGGEE_STOPPED);
    g_autoptr(TnRanks) running =
        tn_session_ranks(call->session, call->console->focus, TN_DEBUGGEE_RUNNING);
    g_autoptr(TnFold) fold = tn_fold_new();

    if (tn_ranks_first(stopped) < 0 && tn_ranks_first(running) < 0)
        return tn_fail(error, "every rank in focus has exited");
    TN_RANKS_FOREACH(rank, running)
        tn_fold_add(fold, rank, "still running: `interrupt` stops it");
    TN_RANKS_FOREACH(rank, stopped) {
        g_autoptr(GError) refusal = NULL;
        g_autofree char *text =
            question(call, &tn_session_debuggee(call->session, rank)->place, &refusal);

        if (!tn_session_check(call->session, error))
            return false;
        tn_fold_add(fold, rank, refusal != NULL ? refusal->message : text);
    }
    tn_console_append_fold(call->session, fold, call->answer);
    return true;
}

static char *ask_value(const TnCall *call, TnPlace *place, GError **error)
{
    g_autofree char *formatted = g_strconcat("output", call->argument, NULL);
    bool has_format = *call->argument == '/';
    const char *expression =
        has_format ? call->argument + strcspn(call->argument, " \t") : call->argument;
    g_autofree char *value = has_format
        ? TN_ASK(call->session, command, *place, formatted, error)
        : TN_ASK(call->session, evaluate, *place, expression, error);

    return value != NULL ? g_strdup_printf("%s = %s", expression + strspn(expression, " \t"), value)
                         : NULL;
}

bool tn_console_print(const TnCall *call, GError **error)
{
    if (*call->argument == '\0')
        return tn_fail(error, "print what? Give an expression.");
    return tn_console_ask_all(call, ask_value, error);
}

bool tn_console_locals(const TnCall *call, GError **error)
{
    g_autoptr(TnRanks) stopped =
        tn_session_ranks(call->session, call->console->focus, TN_DEBUGGEE_STOPPED);
    g_autoptr(GPtrArray) folds = TN_ARRAY_OF(tn_fold_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    TN_RANKS_FOREACH(rank, stopped) {
        g_autoptr(GPtrArray) locals =
            TN_ASK(call->session, locals, tn_session_debuggee(call->session, rank)->place, error);

        if (locals == NULL)
            return false;
        for (guint i = 0; i < locals->len; i++) {
            const TnVariable *local = locals->pdata[i];
            g_autofree char *text = g_strdup_printf("%s = %s", local->name, local->value);

            if (!g_hash_table_contains(by_name, local->name)) {
                g_ptr_array_add(folds, tn_fold_new());
                g_hash_table_insert(by_name, g_strdup(local->name), folds->pdata[folds->len - 1]);
            }
            tn_fold_add(g_hash_table_lookup(by_name, local->name), rank, text);
        }
    }
    for (guint i = 0; i < folds->len; i++)
        tn_console_append_fold(call->session, folds->pdata[i], call->answer);
    if (folds->len == 0)
        g_string_append(call->answer, "No locals.\n");
    return true;
}

bool tn_console_stacks(const TnCall *call, GError **error)
{
    bool all = strcmp(call->argument, "all") == 0;

    if (*call->argument != '\0' && !all)
        return tn_console_pass_on(call, error);
    if (!tn_session_halt(call->session, call->console->focus, error))
        return false;

    g_autoptr(TnStackTree) tree =
        tn_session_merge_stacks(call->session, call->console->focus, all, error);

    if (tree != NULL)
        tn_stack_tree_format(tree, call->session->is_job, call->answer);
    return tree != NULL;
}

bool tn_console_waits(const TnCall *call, GError **error)
{
    if (!call->session->is_job)
        return tn_fail(error, "this is not an MPI job");

    g_autoptr(GPtrArray) waits = tn_session_halt(call->session, call->console->focus, error)
        ? tn_hang_gather(call->session, error)
        : NULL;
    g_autoptr(json_t) hang = waits != NULL ? tn_hang_analyse(waits) : NULL;

    tn_hang_format(hang, call->answer);
    return hang != NULL;
}

static guint index_of(const GPtrArray *frames, int level)
{
    guint index = 0;

    while (index + 1 < frames->len && ((const TnFrame *)frames->pdata[index])->level < level)
        index++;
    return index;
}

static char *show_indexed(const GPtrArray *frames, gint64 index, TnPlace *place, GError **error)
{
    if (index < 0 || index >= frames->len) {
        tn_fail(error, "there is no such frame");
        return NULL;
    }

    const TnFrame *frame = frames->pdata[index];
    g_autofree char *where = tn_frame_describe(frame);
    g_autofree char *heading = g_strdup_printf("#%d %s", (int)index, where);

    place->frame = frame->level;
    return tn_console_show_frame(frame, heading);
}

static char *choose_frame(const TnCall *call, TnPlace *place, GError **error)
{
    g_autoptr(GPtrArray) frames =
        tn_session_stack(call->session, place->rank, place->thread, error);
    gint64 number = 1;

    if (frames == NULL)
        return NULL;
    if (*call->argument != '\0'
        && !g_ascii_string_to_signed(call->argument, 10, 0, G_MAXINT, &number, NULL)) {
        tn_fail(error, "'%s' is not a whole number from 0", call->argument);
        return NULL;
    }
    if (call->variant == 0 && *call->argument != '\0')
        return show_indexed(frames, number, place, error);
    return show_indexed(frames, index_of(frames, place->frame) + call->variant * number, place,
                        error);
}

bool tn_console_frame(const TnCall *call, GError **error)
{
    return tn_console_ask_all(call, choose_frame, error);
}

static char *choose_thread(const TnCall *call, TnPlace *place, GError **error)
{
    g_autoptr(GPtrArray) threads = tn_session_threads(call->session, place->rank, error);
    g_autoptr(GString) list = g_string_new(NULL);
    bool listing = *call->argument == '\0';

    for (guint i = 0; threads != NULL && i < threads->len; i++) {
        const TnThread *thread = threads->pdata[i];
        bool chosen = !listing && thread->number == g_ascii_strtoll(call->argument, NULL, 10);
        g_autoptr(GPtrArray) frames = listing || chosen
            ? tn_session_stack(call->session, place->rank, thread->id, NULL)
            : NULL;

        if (frames == NULL || frames->len == 0)
            continue;
        if (chosen) {
            place->thread = thread->id;
            return show_indexed(frames, tn_frames_find_own(frames), place, error);
        }

        g_autofree char *where = tn_frame_describe(frames->pdata[tn_frames_find_own(frames)]);

        g_string_append_printf(list, "%c %d  %s", thread->id == place->thread ? '*' : ' ',
                               thread->number, where);
        g_string_append_printf(list, thread->name != NULL ? " (%s)\n" : "\n", thread->name);
    }
    if (threads != NULL && !listing)
        tn_fail(error, "there is no thread %s", call->argument);
    return threads != NULL && listing ? g_strdup(list->str) : NULL;
}

bool tn_console_thread(const TnCall *call, GError **error)
{
    if (g_str_has_prefix(call->argument, "apply"))
        return tn_fail(error,
                       "`thread apply` would mix the ranks' threads\n`backtrace all` shows every "
                       "thread's stack.");
    if (strchr(call->argument, ',') != NULL)
        return tn_console_device_focus(call, error);
    return tn_console_ask_all(call, choose_thread, error);
}

static char *list_source(const TnCall *call, TnPlace *place, GError **error)
{
    g_autoptr(GPtrArray) frames = TN_ASK(call->session, stack, *place, 1, true, error);

    if (frames == NULL)
        return NULL;

    const TnFrame *frame = frames->len > 0 ? frames->pdata[0] : &(TnFrame){0};
    int first = MAX(1, frame->line - LIST_CONTEXT);
    g_auto(GStrv) lines = tn_frame_source(frame, first, 2 * LIST_CONTEXT + 1);
    GString *text = g_string_new(lines == NULL ? "there is no source for this frame" : "");

    for (int i = 0; lines != NULL && lines[i] != NULL; i++)
        g_string_append_printf(text, "%c %4d  %s\n", first + i == frame->line ? '>' : ' ',
                               first + i, lines[i]);
    return g_string_free(text, FALSE);
}

bool tn_console_list(const TnCall *call, GError **error)
{
    return *call->argument != '\0' ? tn_console_pass_on(call, error)
                                   : tn_console_ask_all(call, list_source, error);
}

static char *ask_debugger(const TnCall *call, TnPlace *place, GError **error)
{
    return TN_ASK(call->session, command, *place, call->line, error);
}

/* One gdb holds many ranks, and would set a catchpoint again for each. */
static char *ask_each_debugger_once(const TnCall *call, TnPlace *place, GError **error)
{
    const TnBackend *backend = tn_session_debuggee(call->session, place->rank)->backend;

    for (int rank = 0; rank < place->rank; rank++) {
        const TnDebuggee *earlier = tn_session_debuggee(call->session, rank);

        if (earlier->backend == backend && earlier->state == TN_DEBUGGEE_STOPPED
            && (call->console->focus == NULL || tn_ranks_contains(call->console->focus, rank)))
            return g_strdup("");
    }
    return ask_debugger(call, place, error);
}

bool tn_console_pass_on(const TnCall *call, GError **error)
{
    g_autofree char *word = g_strndup(call->line, strcspn(call->line, " \t"));
    static const char *const for_debugger[] = {"catch",   "tcatch", "tbreak", "hbreak", "rbreak",
                                               "dprintf", "source", "shell",  NULL};
    /* These would read the lines that follow from the driver's own channel. */
    static const char *const blocks[] = {"commands", "define", "document",           "if", "while",
                                         "python",   "pi",     "python-interactive", NULL};
    static const char *const by_number[] = {"enable", "disable", "condition", "ignore", NULL};

    if (g_strv_contains(blocks, word)
        && (strcmp(word, "python") != 0 || strcmp(word, call->line) == 0))
        return tn_fail(error,
                       "`%s` takes further lines, which this prompt cannot pass on\nPut them in a "
                       "file, and `source` it.",
                       word);
    if (g_strv_contains(by_number, word) && call->session->is_job)
        return tn_fail(error,
                       "each gdb of the job numbers its breakpoints differently\n`delete` the "
                       "breakpoint, and set it again.");
    return tn_console_ask_all(
        call, g_strv_contains(for_debugger, word) ? ask_each_debugger_once : ask_debugger, error);
}
