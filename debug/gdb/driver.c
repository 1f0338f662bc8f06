#include "debug/gdb/driver.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/words.h"
#include "debug/channel.h"

#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

enum {
    LONGEST_LINE = 256 << 20,
    MESSAGES_KEPT = 4096,
    EXIT_SECONDS = 10
};

typedef struct {
    guint token;
    char *text;
    TnGdbReplyFunc on_reply;
    void *data;
    bool awaited; /* by tn_gdb_call() */
} MiCommand;

struct TnGdb {
    TnGdbOptions options;
    char *name;
    TnChannel *channel;
    GString *line;
    GQueue commands; /* gdb answers them in order */
    guint last_token;
    gint64 last_heard;
    guint watchdog;
    GString *console;  /* since the last reply */
    GString *messages; /* the end of its log and standard error, to explain its death */
    char *verdict;     /* why one of our scripts has cut the present command short */
    GError *failure;
    struct {
        TnMiRecord *record;
        char *console;
    } awaited;
};

static void finish_command(MiCommand *command, const TnMiRecord *reply, const GError *error)
{
    g_assert(reply != NULL || error != NULL);
    if (command->on_reply != NULL)
        command->on_reply(error == NULL ? reply : NULL, error, command->data);
    g_free(command->text);
    g_free(command);
}

/* CURE may be NULL. */
G_GNUC_PRINTF(3, 4)
static void fail(TnGdb *gdb, const char *cure, const char *format, ...)
{
    g_autofree char *said = tn_gdb_last_messages(gdb);
    va_list arguments;

    if (gdb->failure != NULL)
        return;
    va_start(arguments, format);
    gdb->failure = g_error_new_valist(TN_ERROR, TN_ERROR_FAILED, format, arguments);
    va_end(arguments);
    if (*said != '\0')
        tn_error_hint(&gdb->failure, "%s", said);
    if (cure != NULL)
        tn_error_hint(&gdb->failure, "%s", cure);
    if (gdb->options.on_failure != NULL)
        gdb->options.on_failure(gdb->failure, gdb->options.data);
    while (!g_queue_is_empty(&gdb->commands))
        finish_command(g_queue_pop_head(&gdb->commands), NULL, gdb->failure);
}

static void keep_message(TnGdb *gdb, const char *text)
{
    g_string_append(gdb->messages, text);
    if (gdb->messages->len > MESSAGES_KEPT)
        g_string_erase(gdb->messages, 0, (gssize)(gdb->messages->len - MESSAGES_KEPT));
}

static void on_stray_line(const char *line, int stream, void *data)
{
    keep_message(data, line);
    keep_message(data, "\n");
}

G_DEFINE_QUARK(tn_gdb_cancelled, tn_gdb_cancelled)

static bool check_reply(const TnMiRecord *reply, GError **error)
{
    const char *message = tn_mi_text(reply->results, "msg");

    if (strcmp(reply->text, "error") != 0)
        return true;
    if (g_strcmp0(tn_mi_text(reply->results, "code"), "cancelled") != 0)
        return tn_fail(error, "%s", message ?: _("the debugger gave no reason"));
    g_set_error_literal(error, TN_GDB_CANCELLED, 0, message ?: "");
    return false;
}

/* Some commands, such as -var-create, succeed whatever has become of their expression. */
static void overrule(TnMiRecord **reply, const char *verdict)
{
    g_autofree char *quoted = tn_mi_quote(verdict);
    g_autofree char *line = g_strconcat("^error,code=\"cancelled\",msg=", quoted, NULL);

    tn_mi_record_free(*reply);
    *reply = tn_mi_parse(line);
}

static void take_reply(TnGdb *gdb, TnMiRecord **reply)
{
    MiCommand *command = g_queue_peek_head(&gdb->commands);
    g_autoptr(GError) error = NULL;

    /* A command that fails after `^running` is answered twice. */
    if (command == NULL || command->token != (*reply)->token)
        return;
    g_queue_pop_head(&gdb->commands);
    if (gdb->verdict != NULL)
        overrule(reply, gdb->verdict);
    g_clear_pointer(&gdb->verdict, g_free);
    check_reply(*reply, &error);

    bool awaited = command->awaited;

    finish_command(command, *reply, error);
    if (awaited) {
        gdb->awaited.record = g_steal_pointer(reply);
        gdb->awaited.console = g_strdup(gdb->console->str);
    }
    g_string_truncate(gdb->console, 0);
}

static void take_news(TnGdb *gdb, const TnMiRecord *record, bool owed)
{
    if (record->kind == TN_MI_LOG && gdb->verdict == NULL
        && g_str_has_prefix(record->text, TN_GDB_VERDICT))
        gdb->verdict =
            g_strdup_printf(_("the call had not returned after %d s, and was cancelled\nIf it is "
                              "only slow, give the command `set call-timeout SECONDS`."),
                            (int)g_ascii_strtoll(record->text + strlen(TN_GDB_VERDICT), NULL, 10));
    else if (record->kind == TN_MI_CONSOLE && owed)
        g_string_append(gdb->console, record->text);
    else if (record->kind == TN_MI_LOG)
        keep_message(gdb, record->text);
    else if (record->kind == TN_MI_EXEC) /* what it printed was about this, and not the command */
        g_string_truncate(gdb->console, 0);
    if (gdb->options.on_record != NULL)
        gdb->options.on_record(record, gdb->options.data);
}

static void take_line(TnGdb *gdb, const char *line)
{
    g_autoptr(TnMiRecord) record = tn_mi_parse(line);
    bool owed = !g_queue_is_empty(&gdb->commands);

    if (record == NULL) {
        /* gdb's `shell` command writes straight to its standard output. */
        on_stray_line(line, 0, gdb);
        if (owed)
            g_string_append_printf(gdb->console, "%s\n", line);
    } else if (record->kind == TN_MI_RESULT) {
        take_reply(gdb, &record);
    } else if (record->kind != TN_MI_PROMPT && record->kind != TN_MI_STATUS
               && record->kind != TN_MI_TARGET) {
        take_news(gdb, record, owed);
    }
}

static void on_input(const char *bytes, size_t length, void *data)
{
    TnGdb *gdb = data;
    const char *end = bytes + length;

    gdb->last_heard = g_get_monotonic_time();
    if (length == 0)
        fail(gdb, NULL, _("%s ended unexpectedly"), gdb->name);
    for (const char *stop; gdb->failure == NULL && bytes < end; bytes = stop + 1) {
        stop = memchr(bytes, '\n', (size_t)(end - bytes));
        g_string_append_len(gdb->line, bytes, (stop != NULL ? stop : end) - bytes);
        if (gdb->line->len > LONGEST_LINE)
            fail(gdb, NULL, _("%s sent a line of more than 256 MiB"), gdb->name);
        if (stop == NULL)
            break;
        take_line(gdb, g_strchomp(gdb->line->str));
        g_string_truncate(gdb->line, 0);
    }
}

static gboolean check_health(void *data)
{
    TnGdb *gdb = data;
    const MiCommand *command = g_queue_peek_head(&gdb->commands);
    double silence = (double)(g_get_monotonic_time() - gdb->last_heard) / G_USEC_PER_SEC;
    const TnProcess *process = tn_channel_process(gdb->channel);

    /* Its program may outlive it, and hold its output open. */
    if (process != NULL && tn_process_exit(process) != NULL) {
        fail(gdb, NULL, _("%s ended unexpectedly"), gdb->name);
    } else if (command != NULL && silence > gdb->options.timeout) {
        fail(gdb, _("If it is only slow, raise --debugger-timeout."),
             _("%s has not answered `%s` in %g s"), gdb->name, command->text, gdb->options.timeout);
    }
    return G_SOURCE_CONTINUE;
}

static TnChannel *connect_to(TnGdb *gdb, const char *path, GError **error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    tn_autofd int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) != 0) {
        tn_fail_errno(error, "cannot reach %s", gdb->name);
        return NULL;
    }
    return tn_channel_new(tn_steal_fd(&fd), on_input, gdb);
}

static TnChannel *spawn_gdb(TnGdb *gdb, const TnGdbOptions *options, GError **error)
{
    /* Some of gdb's messages are parsed, so they must be in English. ssh would pass this on. */
    const char *script =
        options->is_elsewhere ? "exec \"$@\" 3<&0 <&1" : "export LANGUAGE=C; exec \"$@\" 3<&0 <&1";
    g_autoptr(TnWords) argv = tn_words_new("/bin/sh", "-c", script, "sh", NULL);

    tn_words_extend(argv, options->argv);

    TnSpawn spawn = {.argv = tn_words_argv(argv),
                     .environment = options->environment,
                     .folder = options->folder,
                     .input = {options->pass_input ? TN_STREAM_INHERIT : TN_STREAM_NULL},
                     .errors = {TN_STREAM_LINES},
                     .on_line = on_stray_line,
                     .data = gdb,
                     .own_group = true};

    return tn_channel_spawn(&spawn, on_input, gdb, error);
}

TnGdb *tn_gdb_start(const TnGdbOptions *options, GError **error)
{
    TnGdb *gdb = g_new0(TnGdb, 1);

    gdb->options = *options;
    gdb->name = g_path_get_basename(options->name != NULL ? options->name : options->argv[0]);
    gdb->line = g_string_new(NULL);
    gdb->console = g_string_new(NULL);
    gdb->messages = g_string_new(NULL);
    gdb->channel = options->socket != NULL ? connect_to(gdb, options->socket, error)
                                           : spawn_gdb(gdb, options, error);
    if (gdb->channel == NULL) {
        tn_gdb_free(gdb);
        return NULL;
    }
    gdb->watchdog = g_timeout_add(500, check_health, gdb);
    return gdb;
}

static void drop_callback(void *command, void *data)
{
    ((MiCommand *)command)->on_reply = NULL;
}

/* gdb takes the breakpoints out of a process before it detaches, so it is given time to. */
static void quit(TnGdb *gdb)
{
    gint64 deadline = tn_deadline(EXIT_SECONDS);

    if (gdb->failure != NULL) {
        if (tn_channel_process(gdb->channel) != NULL)
            tn_process_signal(tn_channel_process(gdb->channel), SIGKILL);
        return;
    }
    tn_gdb_send(gdb, NULL, NULL, "-gdb-exit");
    while (gdb->failure == NULL && g_get_monotonic_time() < deadline)
        tn_poll_once();
}

void tn_gdb_free(TnGdb *gdb)
{
    gdb->options.on_record = NULL;
    gdb->options.on_failure = NULL;
    g_queue_foreach(&gdb->commands, drop_callback, NULL);
    if (gdb->channel != NULL)
        quit(gdb);
    fail(gdb, NULL, _("%s was ended"), gdb->name);
    g_clear_handle_id(&gdb->watchdog, g_source_remove);
    tn_channel_free(gdb->channel);
    g_string_free(gdb->line, TRUE);
    g_string_free(gdb->console, TRUE);
    g_string_free(gdb->messages, TRUE);
    g_free(gdb->awaited.console);
    g_free(gdb->verdict);
    g_clear_error(&gdb->failure);
    g_free(gdb->name);
    g_free(gdb);
}

G_GNUC_PRINTF(3, 0)
static void enqueue(TnGdb *gdb, MiCommand *command, const char *format, va_list arguments)
{
    command->token = ++gdb->last_token;
    command->text = g_strdup_vprintf(format, arguments);
    if (gdb->failure != NULL) {
        finish_command(command, NULL, gdb->failure);
        return;
    }

    g_autofree char *line = g_strdup_printf("%u%s\n", command->token, command->text);

    if (g_queue_is_empty(&gdb->commands))
        gdb->last_heard = g_get_monotonic_time();
    g_queue_push_tail(&gdb->commands, command);
    tn_channel_write(gdb->channel, line, strlen(line));
}

void tn_gdb_send(TnGdb *gdb, TnGdbReplyFunc on_reply, void *data, const char *format, ...)
{
    MiCommand *command = g_new(MiCommand, 1);
    va_list arguments;

    *command = (MiCommand){.on_reply = on_reply, .data = data};
    va_start(arguments, format);
    enqueue(gdb, command, format, arguments);
    va_end(arguments);
}

TnMiRecord *tn_gdb_call(TnGdb *gdb, GError **error, const char *format, ...)
{
    MiCommand *command = g_new(MiCommand, 1);
    va_list arguments;

    *command = (MiCommand){.awaited = true};
    g_clear_pointer(&gdb->awaited.console, g_free);
    va_start(arguments, format);
    enqueue(gdb, command, format, arguments);
    va_end(arguments);
    while (gdb->awaited.record == NULL && gdb->failure == NULL && tn_poll_until(TN_NO_DEADLINE))
        continue;

    g_autoptr(TnMiRecord) reply = g_steal_pointer(&gdb->awaited.record);

    if (reply != NULL)
        return check_reply(reply, error) ? g_steal_pointer(&reply) : NULL;
    if (gdb->failure != NULL) {
        g_propagate_error(error, g_error_copy(gdb->failure));
        return NULL;
    }
    command->awaited = false;
    tn_check_interrupt(error);
    return NULL;
}

const char *tn_gdb_console(const TnGdb *gdb)
{
    return gdb->awaited.console != NULL ? gdb->awaited.console : "";
}

char *tn_gdb_take_verdict(TnGdb *gdb)
{
    return g_steal_pointer(&gdb->verdict);
}

char *tn_gdb_last_messages(const TnGdb *gdb)
{
    return tn_last_lines(gdb->messages->str, 6);
}

bool tn_gdb_has_failed(const TnGdb *gdb)
{
    return gdb->failure != NULL;
}
