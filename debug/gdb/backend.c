#include "debug/gdb/backend.h"
#include "base/home.h"
#include "debug/gdb/private.h"

static void free_inferior(TnInferior *inferior)
{
    g_ptr_array_unref(inferior->threads);
    g_ptr_array_unref(inferior->stops);
    g_ptr_array_unref(inferior->handles);
    g_free(inferior->signal);
    g_free(inferior);
}

static void destroy(TnBackend *base)
{
    TnGdbBackend *backend = tn_gdb_backend(base);

    g_clear_pointer(&backend->gdb, tn_gdb_free);
    if (backend->extension != NULL)
        backend->extension->destroy(backend->extension);
    g_hash_table_unref(backend->threads);
    g_hash_table_unref(backend->breakpoints);
    g_ptr_array_unref(backend->inferiors);
    g_string_free(backend->condition_error, TRUE);
    g_free(backend);
}

static const TnBackendOps gdb_ops = {
    .destroy = destroy,
    .add_breakpoint = tn_gdb_add_breakpoint,
    .remove_breakpoint = tn_gdb_remove_breakpoint,
    .resume = tn_gdb_resume,
    .interrupt = tn_gdb_interrupt,
    .threads = tn_gdb_threads,
    .stack = tn_gdb_stack,
    .locals = tn_gdb_locals,
    .evaluate = tn_gdb_evaluate,
    .inspect_locals = tn_gdb_summarised_locals,
    .inspect = tn_gdb_summarised,
    .children = tn_gdb_summarised_children,
    .observe = tn_gdb_observe,
    .assign = tn_gdb_assign,
    .registers = tn_gdb_registers,
    .read_memory = tn_gdb_read_memory,
    .array = tn_gdb_array,
    .read_array = tn_gdb_read_array,
    .evaluate_whole = tn_gdb_evaluate_whole,
    .disassemble = tn_gdb_disassemble,
    .command = tn_gdb_command,
};

TnInferior *tn_gdb_inferior(const TnGdbBackend *backend, int rank)
{
    for (guint i = 0; i < backend->inferiors->len; i++) {
        TnInferior *inferior = backend->inferiors->pdata[i];

        if (inferior->rank == rank)
            return inferior;
    }
    g_assert_not_reached();
}

TnMiRecord *tn_gdb_ask_thread(TnBackend *backend, TnPlace place, GError **error,
                              const char *command, const char *arguments)
{
    TnGdb *gdb = tn_gdb_backend(backend)->gdb;
    TnGdbExtension *extension = tn_gdb_backend(backend)->extension;

    if (place.thread != TN_GDB_OWN_THREAD)
        return tn_gdb_call(gdb, error, "%s --thread %d %s", command, place.thread, arguments);
    return extension->select(extension, place, error)
        ? tn_gdb_call(gdb, error, "%s %s", command, arguments)
        : NULL;
}

static TnMiRecord *ask_frame(TnBackend *backend, TnPlace place, GError **error, const char *command,
                             const char *arguments)
{
    g_autofree char *framed =
        g_strdup_printf("--frame %d %s", tn_native_frame(place.frame), arguments);

    return tn_gdb_ask_thread(backend, place, error, command,
                             place.thread != TN_GDB_OWN_THREAD ? framed : arguments);
}

TnMiRecord *tn_gdb_ask(TnBackend *backend, TnPlace place, GError **error, const char *command,
                       const char *format, ...)
{
    g_autoptr(GError) cause = NULL;
    va_list list;

    va_start(list, format);
    g_autofree char *arguments = g_strdup_vprintf(format, list);
    va_end(list);
    TnMiRecord *reply = ask_frame(backend, place, &cause, command, arguments);

    if (cause == NULL)
        return reply;
    /* An unknown name may be in a library that has not been read yet. */
    if (g_str_has_prefix(cause->message, "No symbol") && tn_gdb_refresh_libraries(backend, place))
        return ask_frame(backend, place, error, command, arguments);

    g_autofree char *respelt =
        g_regex_match_simple("syntax error|unable to create variable", cause->message, 0, 0)
        ? tn_gdb_respell(backend, place, arguments)
        : NULL;

    reply = respelt != NULL ? ask_frame(backend, place, NULL, command, respelt) : NULL;
    if (reply == NULL)
        g_propagate_error(error, g_steal_pointer(&cause));
    return reply;
}

static void on_failure(const GError *error, void *data)
{
    TnGdbBackend *backend = data;

    backend->listener.failed(backend->listener.data, &backend->base, error);
}

static void on_required(const TnMiRecord *reply, const GError *error, void *backend)
{
    if (error != NULL)
        on_failure(error, backend);
}

static TnInferior *add_inferior(TnGdbBackend *backend, const TnGdbTarget *target)
{
    TnInferior *inferior = g_new(TnInferior, 1);

    /* Among several, gdb's first inferior stays empty, for libraries.c. */
    *inferior = (TnInferior){
        .backend = backend,
        .rank = target->rank,
        .number = (int)backend->inferiors->len + (backend->non_stop ? 2 : 1),
        .interrupt_by_signal = target->interrupt_by_signal,
        .memory = target->memory,
        .threads = g_ptr_array_new(),
        .stops = TN_ARRAY_OF(tn_stop_free),
        .handles = TN_ARRAY_OF(g_free),
        .connecting = true,
        .follows_libraries = !backend->non_stop || !target->just_launched,
    };
    g_ptr_array_add(backend->inferiors, inferior);
    return inferior;
}

static void connect_target(TnInferior *inferior, const TnGdbTarget *target)
{
    TnGdbBackend *backend = inferior->backend;
    g_autofree char *program = target->program != NULL ? tn_mi_quote(target->program) : NULL;
    g_autofree char *command = target->connect != NULL ? tn_mi_quote(target->connect) : NULL;

    if (backend->non_stop) {
        tn_gdb_send(backend->gdb, on_required, backend, "add-inferior -no-connection");
        tn_gdb_send(backend->gdb, on_required, backend, "inferior %d", inferior->number);
    }
    if (program != NULL)
        tn_gdb_send(backend->gdb, on_required, backend, "-file-exec-and-symbols %s", program);
    if (command != NULL)
        tn_gdb_send(backend->gdb, tn_gdb_on_connected, inferior, "-interpreter-exec console %s",
                    command);
    if (target->attached)
        tn_gdb_send(backend->gdb, tn_gdb_on_attached, inferior, "-gdb-show confirm");
    else if (command == NULL || target->is_core)
        tn_gdb_send(backend->gdb, tn_gdb_on_core_signal, inferior,
                    "-data-evaluate-expression --language c $_siginfo.si_signo");
}

static void connect_all(TnGdbBackend *backend, const TnGdbTarget *targets, int count)
{
    static const char *const settings[] = {
        "-gdb-set mi-async on",        "-gdb-set confirm off",    "-gdb-set remotetimeout 120",
        "-gdb-set print null-stop on", "-enable-pretty-printing",
    };
    bool hidden = backend->non_stop && targets->just_launched;

    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        tn_gdb_send(backend->gdb, NULL, NULL, "%s", settings[i]);
    if (backend->non_stop && !targets->is_core)
        tn_gdb_send(backend->gdb, on_required, backend, "-gdb-set non-stop on");
    if (hidden)
        tn_gdb_hide_loader(backend);
    for (int i = 0; i < count; i++)
        connect_target(add_inferior(backend, &targets[i]), &targets[i]);
    if (hidden)
        tn_gdb_reveal_loader(backend);
}

void tn_gdb_argv_add_bounds(TnWords *argv)
{
    g_autofree char *script = tn_share_path("gdb/tunan_load.py");

    /* Or a call that is cancelled, or crashes, would leave its frames on the program's stack. */
    tn_words_add(argv, "-iex", "set unwindonsignal on", "-iex", NULL);
    tn_words_printf(argv, "source %s", script);
}

TnBackend *tn_gdb_backend_new(const TnGdbOptions *options, const TnGdbTarget *targets, int count,
                              const TnBackendListener *listener, GError **error)
{
    TnGdbBackend *backend = g_new(TnGdbBackend, 1);
    TnGdbOptions ours = *options;

    *backend = (TnGdbBackend){
        .base = {&gdb_ops},
        .listener = *listener,
        .non_stop = count > 1,
        .is_here = options->socket == NULL && !options->is_elsewhere,
        .condition_error = g_string_new(NULL),
        .inferiors = TN_ARRAY_OF(free_inferior),
        .threads = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .breakpoints = g_hash_table_new(NULL, NULL),
    };
    ours.on_record = tn_gdb_on_record;
    ours.on_failure = on_failure;
    ours.data = backend;
    backend->gdb = tn_gdb_start(&ours, error);
    if (backend->gdb == NULL) {
        destroy(&backend->base);
        return NULL;
    }
    connect_all(backend, targets, count);
    return &backend->base;
}
