#include "debug/dpu/views.h"

#include "binary/variables.h"

#include <string.h>

#define ALL_THREADS "all-threads"

enum {
    MEMBERS_MAX = 1000,
    WORDS_MAX = 16384 /* gdb holds no value of more than 64 KiB */
};

/* One reading of one scope. */
typedef struct {
    TnBackend *backend;
    TnPlace place;
    bool whole;
    GPtrArray *variables;
} ScopeReading;

static const TnDpuViews *views_of(const TnBackend *backend)
{
    return (const TnDpuViews *)backend->ops;
}

static void add_text(ScopeReading *reading, const char *name, char *value)
{
    TnVariable *variable = g_new(TnVariable, 1);

    *variable = (TnVariable){.name = g_strdup(name), .value = value};
    g_ptr_array_add(reading->variables, variable);
}

/* One that can't be read does not hide the others. */
static void add_value(ScopeReading *reading, const char *name, const char *expression)
{
    const TnBackendOps *ops = reading->backend->ops;
    g_autoptr(GError) refusal = NULL;
    char *text = reading->whole
        ? ops->evaluate(reading->backend, reading->place, expression, &refusal)
        : NULL;
    TnVariable *tree = reading->whole
        ? NULL
        : ops->inspect(reading->backend, reading->place, expression, &refusal);

    if (tree == NULL) {
        add_text(reading, name, text != NULL ? text : g_strdup_printf("<%s>", refusal->message));
        return;
    }
    g_free(tree->name);
    tree->name = g_strdup(name);
    g_ptr_array_add(reading->variables, tree);
}

/* A structure stands for its members. */
static bool add_members(ScopeReading *reading, const char *name, const char *expression,
                        GError **error)
{
    TnBackend *backend = reading->backend;
    g_autoptr(TnVariable) object =
        backend->ops->inspect(backend, reading->place, expression, error);

    if (object == NULL)
        return false;
    if (*object->value != '{' || object->children == 0) {
        add_value(reading, name, expression);
        return true;
    }

    g_autoptr(GPtrArray) members =
        backend->ops->children(backend, reading->place, object->handle, 0, MEMBERS_MAX, error);

    for (guint i = 0; members != NULL && i < members->len; i++) {
        const TnVariable *member = members->pdata[i];
        g_autofree char *path = g_strdup_printf("(%s).%s", expression, member->name);

        /* An anonymous union has no expression. */
        if (reading->whole && *member->name != '<')
            add_value(reading, member->name, path);
        else
            g_ptr_array_add(reading->variables, g_steal_pointer(&members->pdata[i]));
    }
    return members != NULL;
}

static char *locate(const TnDpuView *view, const char *type, int thread_number)
{
    g_autofree char *index = g_strdup_printf("%d", thread_number - 1);
    g_autofree char *address =
        tn_dpu_expand(view->address, (const char *[]){"{thread}", index, NULL});

    return type != NULL ? g_strdup_printf("{%s} (%s)", type, address)
                        : g_strdup_printf("(unsigned long long) (%s)", address);
}

static bool add_region(ScopeReading *reading, const TnDpuView *view, int thread_number,
                       GError **error)
{
    const GArray *variables = views_of(reading->backend)->variables;
    g_autofree char *expression = locate(view, NULL, thread_number);
    g_autofree char *value =
        reading->backend->ops->evaluate(reading->backend, reading->place, expression, error);

    if (value == NULL)
        return false;

    guint64 start = g_ascii_strtoull(value, NULL, 0);
    g_autofree char *words =
        g_strdup_printf("{unsigned int[%d]} %s", (int)CLAMP(view->size / 4, 1, WORDS_MAX), value);

    for (guint i = 0; i < variables->len; i++) {
        const TnElfVariable *variable = &g_array_index(variables, TnElfVariable, i);
        g_autofree char *global = g_strconcat("::", variable->name, NULL);

        if (variable->address - start < view->size)
            add_value(reading, variable->name, global);
    }
    if (reading->variables->len == 0)
        add_value(reading, "words", words);
    return true;
}

/* On bare metal address 0 can be read, and would give plausible nonsense. */
static bool is_unset(const ScopeReading *reading, const TnDpuView *view, int thread_number)
{
    g_autofree char *expression = locate(view, NULL, thread_number);
    g_autofree char *value = *view->address == '$'
        ? reading->backend->ops->evaluate(reading->backend, reading->place, expression, NULL)
        : NULL;

    return g_strcmp0(value, "0") == 0;
}

static bool add_memory(ScopeReading *reading, const TnDpuView *view, bool all_threads,
                       GError **error)
{
    g_autoptr(GPtrArray) threads =
        reading->backend->ops->threads(reading->backend, reading->place.rank, error);

    for (guint i = 0; threads != NULL && i < threads->len; i++) {
        const TnThread *thread = threads->pdata[i];
        g_autofree char *expression = locate(view, view->type, thread->number);
        g_autofree char *name = g_strdup_printf(_("thread %d"), thread->number);

        if (all_threads)
            reading->place = (TnPlace){reading->place.rank, thread->id, 0};
        if (thread->id != reading->place.thread)
            continue;
        if (is_unset(reading, view, thread->number)) {
            add_text(reading, name, g_strdup_printf(_("<not set up: %s is 0>"), view->address));
        } else if (all_threads) {
            add_value(reading, name, expression);
        } else {
            return view->type != NULL ? add_members(reading, view->name, expression, error)
                                      : add_region(reading, view, thread->number, error);
        }
    }
    return threads != NULL;
}

static char *in_hexadecimal(const ScopeReading *reading, const TnVariable *known)
{
    g_autofree char *command = g_strconcat("output/x $", known->name, NULL);
    bool decimal = g_regex_match_simple("^-?[0-9]+$", known->value, 0, 0);
    char *value = decimal
        ? reading->backend->ops->command(reading->backend, reading->place, command, NULL)
        : NULL;

    return value != NULL ? value : g_strdup(known->value);
}

static bool add_registers(ScopeReading *reading, const TnDpuView *view, GError **error)
{
    g_autoptr(GPtrArray) all =
        reading->backend->ops->registers(reading->backend, reading->place, error);

    for (char **pattern = view->patterns; all != NULL && *pattern != NULL; pattern++) {
        g_autofree char *lower = g_ascii_strdown(*pattern + (**pattern == '$'), -1);
        guint before = reading->variables->len;

        for (guint i = 0; i < all->len; i++) {
            const TnVariable *known = all->pdata[i];
            g_autofree char *name = g_ascii_strdown(known->name, -1);

            if (g_pattern_match_simple(lower, name))
                add_text(reading, known->name, in_hexadecimal(reading, known));
        }
        if (reading->variables->len == before)
            add_text(reading, *pattern, g_strdup(_("<the target has no such register>")));
    }
    return all != NULL;
}

static GPtrArray *read_scope(TnBackend *backend, TnPlace place, const char *name, bool whole,
                             GError **error)
{
    const GPtrArray *views = views_of(backend)->profile->views;
    g_autoptr(GPtrArray) variables = TN_ARRAY_OF(tn_variable_free);
    ScopeReading reading = {backend, place, whole, variables};

    for (guint i = 0; i < views->len; i++) {
        const TnDpuView *view = views->pdata[i];
        bool all_threads = view->kind == TN_VIEW_THREAD && strcmp(name, ALL_THREADS) == 0;

        if ((all_threads || strcmp(name, view->name) == 0)
            && !(view->kind == TN_VIEW_REGISTERS
                     ? add_registers(&reading, view, error)
                     : add_memory(&reading, view, all_threads, error))) {
            tn_error_prefix(error, "cannot show %s as the profile describes it", view->name);
            return NULL;
        }
    }
    return g_steal_pointer(&variables);
}

static GPtrArray *list_scopes(TnBackend *backend, TnPlace place, GError **error)
{
    static const TnViewKind order[] = {TN_VIEW_THREAD, TN_VIEW_REGION, TN_VIEW_REGISTERS};
    const GPtrArray *views = views_of(backend)->profile->views;
    GPtrArray *scopes = TN_ARRAY_OF(tn_scope_free);

    for (guint i = 0; i < views->len * G_N_ELEMENTS(order); i++) {
        const TnDpuView *view = views->pdata[i % views->len];

        if (view->kind != order[i / views->len])
            continue;
        g_ptr_array_add(scopes, tn_scope_new(view->name, view->title, !view->in_report));
        if (view->kind == TN_VIEW_THREAD)
            g_ptr_array_add(scopes, tn_scope_new(ALL_THREADS, _("Every thread's variables"), true));
    }
    return scopes;
}

void tn_dpu_add_views(TnBackend *backend, TnDpuViews *views)
{
    views->ops = *backend->ops;
    views->ops.scopes = list_scopes;
    views->ops.scope = read_scope;
    backend->ops = &views->ops;
}
