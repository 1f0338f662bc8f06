/* Threads, stacks, registers, memory and code. */
#include "debug/gdb/private.h"

#include <string.h>

static char *thread_name(const TnMiRecord *reply, int id)
{
    TN_MI_FOREACH(thread, reply != NULL ? tn_mi_get(reply->results, "threads") : NULL) {
        if (tn_mi_number(thread, "id", 0) == id)
            return g_strdup(tn_mi_text(thread, "name"));
    }
    return NULL;
}

GPtrArray *tn_gdb_threads(TnBackend *base, int rank, GError **error)
{
    TnInferior *inferior = tn_gdb_inferior(tn_gdb_backend(base), rank);
    GPtrArray *threads = TN_ARRAY_OF(tn_thread_free);
    /* For their names gdb asks every stub that it has, which is too dear for each of many. */
    g_autoptr(TnMiRecord) names = !inferior->backend->non_stop && !inferior->running
        ? tn_gdb_call(inferior->backend->gdb, NULL, "-thread-info")
        : NULL;

    for (guint i = 0; i < inferior->threads->len; i++) {
        const TnGdbThread *known = inferior->threads->pdata[i];
        TnThread *thread = g_new(TnThread, 1);

        *thread = (TnThread){known->id, known->number, thread_name(names, known->id)};
        g_ptr_array_add(threads, thread);
    }
    return threads;
}

static TnFrame *read_frame(const TnMiValue *value)
{
    const char *function = tn_mi_text(value, "func");
    TnFrame *frame = g_new(TnFrame, 1);

    *frame = (TnFrame){
        .level = (int)tn_mi_number(value, "level", 0),
        .function = g_strdup(function != NULL ? function : "??"),
        .file = g_strdup(tn_mi_text(value, "file")),
        .path = g_strdup(tn_mi_text(value, "fullname")),
        .line = (int)tn_mi_number(value, "line", 0),
        .library = g_strdup(tn_mi_text(value, "from")),
        .address = (guint64)tn_mi_number(value, "addr", 0),
    };
    return frame;
}

GPtrArray *tn_gdb_read_frames(const TnMiRecord *reply)
{
    GPtrArray *frames = TN_ARRAY_OF(tn_frame_free);

    TN_MI_FOREACH(frame, reply != NULL ? tn_mi_get(reply->results, "stack") : NULL)
        g_ptr_array_add(frames, read_frame(frame));
    return frames;
}

static GPtrArray *list_frames(TnBackend *base, TnPlace place, int count, GError **error)
{
    g_autofree char *range = g_strdup_printf("%d %d", tn_native_frame(place.frame),
                                             tn_native_frame(place.frame) + count - 1);
    g_autoptr(TnMiRecord) reply =
        tn_gdb_ask_thread(base, place, error, "-stack-list-frames", range);

    return reply != NULL ? tn_gdb_read_frames(reply) : NULL;
}

static bool has_unknown_code(const GPtrArray *frames)
{
    for (guint i = 0; i < frames->len; i++) {
        const TnFrame *frame = frames->pdata[i];

        if (frame->library == NULL && strcmp(frame->function, "??") == 0)
            return true;
    }
    return false;
}

GPtrArray *tn_gdb_stack(TnBackend *base, TnPlace place, int count, bool thorough, GError **error)
{
    g_autoptr(GPtrArray) frames = list_frames(base, place, count, error);

    if (thorough && frames != NULL && has_unknown_code(frames)
        && tn_gdb_refresh_libraries(base, place))
        return list_frames(base, place, count, error);
    return g_steal_pointer(&frames);
}

GPtrArray *tn_gdb_registers(TnBackend *base, TnPlace place, GError **error)
{
    g_autoptr(TnMiRecord) names = tn_gdb_ask(base, place, error, "-data-list-register-names", " ");
    g_autoptr(TnMiRecord) values = names != NULL
        ? tn_gdb_ask(base, place, error, "-data-list-register-values", "--skip-unavailable N")
        : NULL;

    if (values == NULL)
        return NULL;

    GPtrArray *registers = TN_ARRAY_OF(tn_variable_free);
    const TnMiValue *name = tn_mi_members(tn_mi_get(names->results, "register-names"));
    gint64 number = 0;

    TN_MI_FOREACH(value, tn_mi_get(values->results, "register-values")) {
        for (; name != NULL && number < tn_mi_number(value, "number", 0); number++)
            name = name->next;
        if (name == NULL)
            break;

        TnVariable *variable = g_new0(TnVariable, 1);

        variable->name = g_strdup(name->text);
        variable->value = g_strdup(tn_mi_text(value, "value"));
        g_ptr_array_add(registers, variable);
    }
    return registers;
}

GByteArray *tn_gdb_read_memory(TnBackend *base, TnPlace place, const char *address, size_t count,
                               GError **error)
{
    g_autofree char *quoted = tn_mi_quote(address);
    g_autoptr(TnMiRecord) reply = tn_gdb_ask(base, place, error, "-data-read-memory-bytes",
                                             "--language c -- %s %zu", quoted, count);

    if (reply == NULL)
        return NULL;

    const TnMiValue *block = tn_mi_members(tn_mi_get(reply->results, "memory"));
    const char *hex = tn_mi_number(block, "offset", 0) == 0 ? tn_mi_text(block, "contents") : NULL;
    GByteArray *bytes = g_byte_array_new();

    for (; hex != NULL && g_ascii_isxdigit(hex[0]) && g_ascii_isxdigit(hex[1]); hex += 2) {
        guint8 byte = (guint8)(g_ascii_xdigit_value(hex[0]) * 16 + g_ascii_xdigit_value(hex[1]));

        g_byte_array_append(bytes, &byte, 1);
    }
    return bytes;
}

GPtrArray *tn_gdb_disassemble(TnBackend *base, TnPlace place, guint64 start, guint64 end,
                              GError **error)
{
    g_autoptr(TnMiRecord) reply =
        tn_gdb_ask(base, place, error, "-data-disassemble",
                   "-s %" G_GUINT64_FORMAT " -e %" G_GUINT64_FORMAT " -- 2", start, end);

    if (reply == NULL)
        return NULL;

    GPtrArray *instructions = TN_ARRAY_OF(tn_instruction_free);

    TN_MI_FOREACH(value, tn_mi_get(reply->results, "asm_insns")) {
        TnDisassembled *instruction = g_new(TnDisassembled, 1);

        *instruction = (TnDisassembled){
            .address = (guint64)tn_mi_number(value, "address", 0),
            .bytes = g_strdup(tn_mi_text(value, "opcodes")),
            .text = g_strdup(tn_mi_text(value, "inst")),
            .function = g_strdup(tn_mi_text(value, "func-name")),
        };
        g_ptr_array_add(instructions, instruction);
    }
    return instructions;
}

char *tn_gdb_command(TnBackend *base, TnPlace place, const char *line, GError **error)
{
    TnGdb *gdb = tn_gdb_backend(base)->gdb;
    g_autofree char *quoted = tn_mi_quote(line);

    tn_gdb_refresh_libraries(base, place);

    g_autoptr(TnMiRecord) reply =
        tn_gdb_ask(base, place, error, "-interpreter-exec", "console %s", quoted);
    char *printed = reply != NULL ? g_strdup(tn_gdb_console(gdb)) : NULL;

    if (reply != NULL && strcmp(reply->text, "running") == 0)
        tn_gdb_catch_up(tn_gdb_backend(base));
    if (reply != NULL && g_regex_match_simple("^[thr]+break .* if\\b", line, G_REGEX_RAW, 0))
        tn_gdb_bind_conditions(tn_gdb_backend(base));
    return printed;
}
