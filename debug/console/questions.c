/* The commands that look at stopped ranks. */
#include "debug/console/console.h"
#include "debug/console/private.h"
#include "debug/mpi/hang.h"
#include "debug/stacks.h"
#include "debug/stale.h"
#include "debug/values/printed.h"

#include <string.h>

enum {
    LIST_CONTEXT = 5
};

bool tn_console_check_focus(const TnCall *call, GError **error)
{
    g_autoptr(TnRanks) running =
        tn_session_ranks(call->session, call->console->focus, TN_DEBUGGEE_RUNNING);
    g_autoptr(TnFold) fold = tn_fold_new();

    if (tn_ranks_first(running) < 0)
        return tn_session_any(call->session, call->console->focus, TN_DEBUGGEE_STOPPED)
            || tn_fail(error, "every rank in focus has exited");
    tn_fold_add_all(fold, running, _("still running: `interrupt` stops it"));
    tn_console_append_fold(call->session, fold, call->answer);
    return true;
}

bool tn_console_ask_all(const TnCall *call, TnConsoleQuestion question, GError **error)
{
    g_autoptr(TnRanks) stopped =
        tn_session_ranks(call->session, call->console->focus, TN_DEBUGGEE_STOPPED);
    g_autoptr(TnFold) fold = tn_fold_new();

    if (!tn_console_check_focus(call, error))
        return false;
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
    g_autoptr(json_t) hang = waits != NULL && tn_hang_confirm(call->session, waits, error)
        ? tn_hang_analyse(waits)
        : NULL;

    tn_hang_format(hang, call->answer);
    return hang != NULL;
}

static guint index_of(const GPtrArray *frames, int level)
{
    guint index = 0;

    for (; index + 1 < frames->len; index++) {
        int its = ((const TnFrame *)frames->pdata[index])->level;

        if (its >= level && tn_native_frame(its) >= tn_native_frame(level))
            break;
    }
    return index;
}

static char *show_indexed(TnSession *session, const GPtrArray *frames, gint64 index, TnPlace *place,
                          GError **error)
{
    if (index < 0 || index >= frames->len) {
        tn_fail(error, "there is no such frame\n`backtrace` lists them.");
        return NULL;
    }

    const TnFrame *frame = frames->pdata[index];
    g_autofree char *where = tn_frame_describe(frame);
    g_autofree char *heading = g_strdup_printf("#%d %s", (int)index, where);

    place->frame = frame->level;
    tn_session_flag_stale(session, *place, frame);
    return tn_console_show_frame(frame, heading);
}

static char *choose_frame(const TnCall *call, TnPlace *place, GError **error)
{
    gint64 number = 1;

    if (*call->argument != '\0'
        && !g_ascii_string_to_signed(call->argument, 10, 0, TN_STACK_DEPTH_MAX, &number, NULL)) {
        tn_fail(error, "'%s' is not a whole number from 0 to %d", call->argument,
                TN_STACK_DEPTH_MAX);
        return NULL;
    }

    g_autoptr(GPtrArray) frames = tn_session_stack_to(
        call->session, place->rank, place->thread,
        MAX(TN_STACK_DEPTH, 2 * (tn_native_frame(place->frame) + (int)number)), error);

    if (frames == NULL)
        return NULL;
    if (call->variant == 0 && *call->argument != '\0')
        return show_indexed(call->session, frames, number, place, error);
    return show_indexed(call->session, frames,
                        index_of(frames, place->frame) + call->variant * number, place, error);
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
            return show_indexed(call->session, frames, tn_frames_find_own(frames), place, error);
        }

        g_autofree char *where = tn_frame_describe(frames->pdata[tn_frames_find_own(frames)]);

        g_string_append_printf(list, "%c %d  %s", thread->id == place->thread ? '*' : ' ',
                               thread->number, where);
        g_string_append_printf(list, thread->name != NULL ? " (%s)\n" : "\n", thread->name);
    }
    if (threads != NULL && !listing)
        tn_fail(error, "there is no thread %s\n`thread` lists them.", call->argument);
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
    GString *text = g_string_new(lines == NULL ? _("there is no source for this frame") : "");

    tn_session_flag_stale(call->session, *place, frame);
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

/* gcore would write every rank's dump to the one file. */
static char *line_for_rank(const TnSession *session, const char *line, int rank)
{
    g_auto(GStrv) dump =
        g_regex_split_simple("^(?:gcore|generate-core-file)(?:\\s+(.+))?$", line, 0, 0);
    guint count = g_strv_length(dump);

    if (count < 2 || !session->is_job)
        return g_strdup(line);
    return g_strdup_printf("gcore %s.%d", count > 2 ? dump[1] : "core", rank);
}

/* Answers with [TEXT], or [TEXT, RANK] if others' may only begin alike. */
static json_t *ask_debugger(TnSession *session, TnPlace *place, const json_t *arguments,
                            GError **error)
{
    g_autofree char *line =
        line_for_rank(session, json_string_value(json_object_get(arguments, "line")), place->rank);
    g_autofree char *text = TN_ASK(session, command, *place, line, error);

    return text != NULL
        ? json_pack(tn_printed_is_cut(text) ? "[oi]" : "[o]", tn_json_text(text), place->rank)
        : NULL;
}

const TnQuestion tn_question_command = {"command", ask_debugger};

/* One gdb holds many ranks, and would set a catchpoint again for each. */
static TnRanks *one_for_each_debugger(const TnCall *call)
{
    g_autoptr(TnRanks) stopped =
        tn_session_ranks(call->session, call->console->focus, TN_DEBUGGEE_STOPPED);
    g_autoptr(GHashTable) backends = g_hash_table_new(NULL, NULL);
    TnRanks *chosen = tn_ranks_new();

    TN_RANKS_FOREACH(rank, stopped) {
        if (g_hash_table_add(backends, tn_session_debuggee(call->session, rank)->backend))
            tn_ranks_add(chosen, rank);
    }
    return chosen;
}

static bool relay_line(const TnCall *call, const TnRanks *ranks, GError **error)
{
    g_autoptr(GPtrArray) replies = tn_console_check_focus(call, error)
        ? tn_survey(call->session, ranks, &tn_question_command,
                    json_pack("{so}", "line", tn_json_text(call->line)), error)
        : NULL;

    for (guint i = 0; replies != NULL && i < replies->len; i++) {
        const TnReply *reply = replies->pdata[i];
        g_autoptr(TnFold) fold = tn_fold_new();

        tn_fold_add_all(fold, reply->ranks,
                        reply->refusal ?: json_string_value(json_array_get(reply->answer, 0)));
        tn_console_append_fold(call->session, fold, call->answer);
    }
    return replies != NULL;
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

    g_autoptr(TnRanks) few =
        g_strv_contains(for_debugger, word) ? one_for_each_debugger(call) : NULL;

    return relay_line(call, few ?: call->console->focus, error);
}
