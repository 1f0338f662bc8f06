#include "debug/model.h"
#include "base/language.h"

#include <signal.h>
#include <string.h>

static const struct {
    const char *name;
    int number;
    bool crash;
} signals[] = {
    {"SIGSEGV", SIGSEGV, true},  {"SIGBUS", SIGBUS, true},    {"SIGFPE", SIGFPE, true},
    {"SIGILL", SIGILL, true},    {"SIGABRT", SIGABRT, true},  {"SIGTRAP", SIGTRAP, true},
    {"SIGSYS", SIGSYS, true},    {"SIGHUP", SIGHUP, false},   {"SIGINT", SIGINT, false},
    {"SIGQUIT", SIGQUIT, false}, {"SIGKILL", SIGKILL, false}, {"SIGTERM", SIGTERM, false},
    {"SIGPIPE", SIGPIPE, false}, {"SIGALRM", SIGALRM, false}, {"SIGUSR1", SIGUSR1, false},
    {"SIGUSR2", SIGUSR2, false}, {"SIGXCPU", SIGXCPU, false}, {"SIGXFSZ", SIGXFSZ, false},
};

int tn_signal_number(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        if (g_strcmp0(signals[i].name, name) == 0)
            return signals[i].number;
    }
    return 0;
}

const char *tn_signal_name(int number)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        if (signals[i].number == number)
            return signals[i].name;
    }
    return NULL;
}

bool tn_signal_is_crash(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        if (g_strcmp0(signals[i].name, name) == 0)
            return signals[i].crash;
    }
    return name != NULL && g_str_has_prefix(name, "CUDA_EXCEPTION");
}

const char *tn_stop_reason_name(TnStopReason reason)
{
    static const char *const names[] = {
        [TN_STOP_ENTRY] = NC_("stop", "entry"),
        [TN_STOP_BREAKPOINT] = NC_("stop", "breakpoint"),
        [TN_STOP_WATCHPOINT] = NC_("stop", "watchpoint"),
        [TN_STOP_STEP] = NC_("stop", "step"),
        [TN_STOP_INTERRUPT] = NC_("stop", "interrupt"),
        [TN_STOP_SIGNAL] = NC_("stop", "signal"),
        [TN_STOP_CRASH] = NC_("stop", "crash"),
        [TN_STOP_FINDING] = NC_("stop", "finding"),
    };

    return names[reason];
}

const char *tn_stop_reason_translate(const char *name)
{
    return g_dpgettext2(NULL, "stop", name);
}

TnScope *tn_scope_new(const char *name, const char *title, bool expensive)
{
    TnScope *scope = g_new(TnScope, 1);

    *scope = (TnScope){g_strdup(name), g_strdup(title), expensive};
    return scope;
}

TnFrame *tn_frame_copy(const TnFrame *frame)
{
    TnFrame *copy = g_new(TnFrame, 1);

    *copy = *frame;
    copy->function = g_strdup(frame->function);
    copy->file = g_strdup(frame->file);
    copy->path = g_strdup(frame->path);
    copy->library = g_strdup(frame->library);
    return copy;
}

TnStop *tn_stop_copy(const TnStop *stop)
{
    TnStop *copy = g_new(TnStop, 1);

    *copy = *stop;
    copy->signal = g_strdup(stop->signal);
    copy->detail = g_strdup(stop->detail);
    copy->kernel = tn_kernel_copy(stop->kernel);
    return copy;
}

char *tn_frame_describe(const TnFrame *frame)
{
    g_autofree char *library = frame->library != NULL ? g_path_get_basename(frame->library) : NULL;

    if (frame->file != NULL)
        return g_strdup_printf(C_("a frame", "%s at %s:%d"), frame->function, frame->file,
                               frame->line);
    if (library != NULL)
        return g_strdup_printf(C_("a frame", "%s in %s"), frame->function, library);
    return g_strdup(frame->function);
}

const char *tn_path_language(const char *path)
{
    static const char *const suffixes[][2] = {{"\\.c$", "c"},
                                              {"\\.(C|cc|cpp|cxx|hh|hpp)$", "c++"},
                                              {"(?i)\\.f(or|tn|pp|\\d\\d)?$", "fortran"}};

    for (size_t i = 0; path != NULL && i < G_N_ELEMENTS(suffixes); i++) {
        if (g_regex_match_simple(suffixes[i][0], path, G_REGEX_RAW, 0))
            return suffixes[i][1];
    }
    return NULL;
}

TnBreakpoint *tn_breakpoint_parse(TnBreakKind kind, const char *text)
{
    g_auto(GStrv) parts = g_regex_split_simple("\\s+if(?=[\\s(])", text, 0, 0);
    TnBreakpoint *breakpoint = g_new0(TnBreakpoint, 1);

    breakpoint->kind = kind;
    breakpoint->location = g_strstrip(g_strdup(parts[0] != NULL ? parts[0] : ""));
    if (parts[0] != NULL && parts[1] != NULL)
        breakpoint->condition = g_strstrip(g_strjoinv(" if", parts + 1));
    return breakpoint;
}

char *tn_breakpoint_format(const TnBreakpoint *breakpoint)
{
    return g_strjoin(" if ", breakpoint->location, breakpoint->condition, NULL);
}

void tn_frame_free(TnFrame *frame)
{
    if (frame == NULL)
        return;
    g_free(frame->function);
    g_free(frame->file);
    g_free(frame->path);
    g_free(frame->library);
    g_free(frame);
}

void tn_thread_free(TnThread *thread)
{
    g_free(thread->name);
    g_free(thread);
}

void tn_variable_free(TnVariable *variable)
{
    if (variable == NULL)
        return;
    g_free(variable->name);
    g_free(variable->value);
    g_free(variable->type);
    g_free(variable->handle);
    g_free(variable);
}

guint64 tn_array_reversed_bytes(const TnArray *array)
{
    guint64 distance = 0;

    for (int i = 0; i < array->dimensions; i++)
        distance += (array->dimension[i].count - 1) * (guint64)MAX(0, -array->dimension[i].stride);
    return distance;
}

void tn_array_free(TnArray *array)
{
    if (array == NULL)
        return;
    g_clear_pointer(&array->contents, g_bytes_unref);
    g_free(array->type);
    g_free(array);
}

void tn_scope_free(TnScope *scope)
{
    g_free(scope->name);
    g_free(scope->title);
    g_free(scope);
}

void tn_instruction_free(TnDisassembled *instruction)
{
    g_free(instruction->bytes);
    g_free(instruction->text);
    g_free(instruction->function);
    g_free(instruction);
}

void tn_breakpoint_free(TnBreakpoint *breakpoint)
{
    g_free(breakpoint->location);
    g_free(breakpoint->condition);
    tn_ranks_free(breakpoint->ranks);
    g_free(breakpoint->path);
    g_free(breakpoint);
}

void tn_stop_free(TnStop *stop)
{
    if (stop == NULL)
        return;
    g_free(stop->signal);
    g_free(stop->detail);
    tn_kernel_free(stop->kernel);
    g_free(stop);
}
