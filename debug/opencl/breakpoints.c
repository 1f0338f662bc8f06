/* Breakpoints in kernels, and which of the others are gdb's. A kernel's code is known only once
 * its program is first launched, so until then its breakpoints are pending. */
#include "debug/opencl/expression.h"
#include "debug/opencl/private.h"
#include "debug/stacks.h"

#include <string.h>

typedef struct {
    TnBreakpoint *breakpoint;
    char *file;     /* may be NULL */
    char *function; /* NULL for a line */
    int line;
} Wish;

typedef struct {
    guint32 instruction;
    int id;
} BreakpointSite;

static void free_wish(Wish *wish)
{
    g_free(wish->file);
    g_free(wish->function);
    g_free(wish);
}

GPtrArray *tn_cl_breakpoints_new(void)
{
    return TN_ARRAY_OF(free_wish);
}

GArray *tn_cl_sites_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(BreakpointSite));
}

static Wish *read_wish(TnBreakpoint *breakpoint)
{
    const char *location = breakpoint->location;
    const char *colon = strstr(location, "::") == NULL ? strrchr(location, ':') : NULL;
    Wish *wish = g_new(Wish, 1);
    guint64 line = 0;

    *wish = (Wish){breakpoint, NULL, g_strstrip(g_strdup(colon != NULL ? colon + 1 : location))};
    if (colon != NULL) {
        size_t quotes = colon - location >= 2 && strchr("\"'", *location) != NULL;

        wish->file = g_strndup(location + quotes, (size_t)(colon - location) - 2 * quotes);
    }
    if (colon != NULL && g_ascii_string_to_unsigned(wish->function, 10, 1, G_MAXINT, &line, NULL))
        g_clear_pointer(&wish->function, g_free);
    wish->line = (int)line;
    return wish;
}

static bool is_in_file(const TnClBackend *backend, const Wish *wish, const char *path)
{
    if (wish->file == NULL || path == NULL)
        return wish->file == NULL;

    g_autofree char *whole = g_canonicalize_filename(wish->file, backend->folder);
    g_autofree char *ending = g_strconcat("/", wish->file, NULL);

    return strcmp(path, whole) == 0 || (*wish->file != '/' && g_str_has_suffix(path, ending));
}

/* The first instruction of FUNCTION on the lowest line that suits, or TN_CL_NONE. */
static guint32 find_in(const TnClBackend *backend, TnClProgram *program, const Wish *wish,
                       const TnClFunction *function, int *lowest)
{
    guint32 found = TN_CL_NONE;

    if (wish->function != NULL && strcmp(wish->function, function->name) != 0)
        return found;
    for (guint32 at = function->entry; at < function->end; at++) {
        int line = 0;
        const char *path = tn_cl_locate(program, at, &line);

        if (line < MAX(1, wish->line)
            || (found != TN_CL_NONE && (wish->function != NULL || line >= *lowest))
            || !is_in_file(backend, wish, path))
            continue;
        found = at;
        *lowest = line;
    }
    return found;
}

/* A line with no code stands for the next that has some. Returns whether it first landed now. */
static bool place_wish(const TnClBackend *backend, TnClProgram *program, const Wish *wish)
{
    const GPtrArray *functions = program->module->functions;
    TnBreakpoint *breakpoint = wish->breakpoint;
    guint first = program->sites->len;
    int best = G_MAXINT;

    for (guint i = 0; i < functions->len; i++) {
        int line = 0;
        BreakpointSite site = {find_in(backend, program, wish, functions->pdata[i], &line),
                               breakpoint->id};

        if (site.instruction == TN_CL_NONE || (wish->function == NULL && line > best))
            continue;
        if (wish->function == NULL && line < best)
            g_array_set_size(program->sites, first);
        best = line;
        g_array_append_val(program->sites, site);
    }
    if (program->sites->len == first || !breakpoint->pending)
        return false;
    breakpoint->pending = false;
    g_free(breakpoint->path);
    breakpoint->path = g_strdup(
        tn_cl_locate(program, g_array_index(program->sites, BreakpointSite, first).instruction,
                     &breakpoint->line));
    return true;
}

static void place_all(TnClBackend *backend, TnClProgram *program, const Wish *newest)
{
    if (program->sites_as_of == backend->changes)
        return;
    program->sites_as_of = backend->changes;
    g_array_set_size(program->sites, 0);
    for (guint i = 0; i < backend->breakpoints->len; i++) {
        const Wish *wish = backend->breakpoints->pdata[i];

        if (place_wish(backend, program, wish) && wish != newest)
            backend->listener.breakpoint_changed(backend->listener.data, wish->breakpoint);
    }
}

void tn_cl_send_marks(TnClBackend *backend)
{
    TnClProgram *program = backend->running->program;
    const GArray *spots = program->module->spots;

    if (program->marks_as_of == backend->changes)
        return;

    g_autofree TnClMark *marks = g_new0(TnClMark, spots->len);

    place_all(backend, program, NULL);
    for (guint i = 0; i < spots->len; i++) {
        const TnClSpot *spot = tn_cl_spot(program->module, i);

        if (spot->file != NULL)
            marks[i].line = g_str_hash(spot->file) << 20 | (guint32)spot->line;
    }
    for (guint i = 0; i < program->sites->len; i++)
        marks[g_array_index(program->sites, BreakpointSite, i).instruction].has_breakpoint = true;
    tn_cl_link_tell(backend->link, TN_CL_MARK, marks, spots->len * sizeof *marks);
    program->marks_as_of = backend->changes;
}

/* As in gdb, a condition that cannot be worked out stops. */
static bool holds(TnClView *view, const char *condition, char **detail)
{
    g_autoptr(GError) error = NULL;
    TnClValue value;

    if (condition == NULL)
        return true;
    if (tn_cl_evaluate(&view->base, condition, &value, &error)
        && tn_cl_value_load(&view->base, &value, &error))
        return tn_cl_value_is_true(value);
    *detail = g_strdup_printf(_("its condition failed: %.*s"), (int)strcspn(error->message, "\n"),
                              error->message);
    return true;
}

int tn_cl_find_hit(TnClBackend *backend, guint64 item, char **detail)
{
    TnClProgram *program = backend->running->program;
    TnClPosition position = tn_cl_position(backend, item);

    if (position.depth == 0)
        return 0;

    TnClView view =
        tn_cl_view(backend, backend->running, item, position.frames[position.depth - 1]);

    for (guint i = 0; i < program->sites->len; i++) {
        const BreakpointSite *site = &g_array_index(program->sites, BreakpointSite, i);
        const TnBreakpoint *breakpoint = tn_session_breakpoint(backend->session, site->id);

        if (site->instruction == view.instruction && breakpoint != NULL
            && holds(&view, breakpoint->condition, detail))
            return site->id;
    }
    return 0;
}

/* Kernels have names like `add`, which gdb would find all over Oclgrind and LLVM. So it gets a name
 * only along with the program's own file that has it, or if it is `main` or a call of OpenCL's. */
static char *locate_in_host(TnBackend *host, const Wish *wish, TnPlace place)
{
    TnBreakpoint trial = {.location = wish->breakpoint->location};

    if (wish->file != NULL && tn_cl_is_source_name(wish->file))
        return NULL;
    if (wish->file != NULL || wish->breakpoint->kind != TN_BREAK_CODE
        || !g_regex_match_simple("^(?!main$|cl[A-Z])[A-Za-z_]\\w*$", wish->function, 0, 0))
        return g_strdup(trial.location);
    if (host->ops->add_breakpoint(host, &trial, place, NULL))
        host->ops->remove_breakpoint(host, &trial, NULL);

    g_autofree char *path = trial.path;

    return tn_frame_is_own(&(TnFrame){.path = path})
        ? g_strdup_printf("\"%s\":%s", path, wish->function)
        : NULL;
}

static bool add_to_host(TnClBackend *backend, const Wish *wish, TnPlace place, bool *kept,
                        GError **error)
{
    TnBreakpoint *breakpoint = wish->breakpoint;
    char *as_typed = breakpoint->location;

    if (place.thread == TN_CL_THREAD)
        place = (TnPlace){place.rank};

    g_autofree char *location = locate_in_host(backend->host, wish, place);

    *kept = location != NULL;
    if (location == NULL)
        return true;
    breakpoint->location = location;

    bool added = backend->host->ops->add_breakpoint(backend->host, breakpoint, place, error);

    breakpoint->location = as_typed;
    return added;
}

static void name_file(TnClBackend *backend, const char *file)
{
    g_autofree char *path = g_canonicalize_filename(file, backend->folder);

    if (!tn_cl_files_name(backend->files, path))
        return;
    for (guint i = 0; i < backend->programs->len; i++)
        tn_cl_source_match(((TnClProgram *)backend->programs->pdata[i])->source, backend->files);
}

bool tn_cl_add_breakpoint(TnBackend *base, TnBreakpoint *breakpoint, TnPlace place, GError **error)
{
    TnClBackend *backend = tn_cl_backend(base);
    Wish *wish = read_wish(breakpoint);
    bool in_host = false;
    TnClValue unused;

    g_ptr_array_add(backend->breakpoints, wish);
    if (breakpoint->kind != TN_BREAK_CODE && place.thread == TN_CL_THREAD)
        return tn_fail(error,
                       "a kernel on Oclgrind has no watchpoints\nGive a breakpoint a condition.");
    if (!add_to_host(backend, wish, place, &in_host, error)
        || (!in_host && breakpoint->condition != NULL
            && !tn_cl_evaluate(NULL, breakpoint->condition, &unused, error)))
        return false;
    if (breakpoint->kind != TN_BREAK_CODE)
        return g_ptr_array_remove(backend->breakpoints, wish);
    breakpoint->pending = !in_host || breakpoint->pending;
    if (wish->file != NULL && breakpoint->pending)
        name_file(backend, wish->file);
    backend->changes++;
    for (guint i = 0; i < backend->programs->len; i++)
        place_all(backend, backend->programs->pdata[i], wish);
    return true;
}

bool tn_cl_remove_breakpoint(TnBackend *base, const TnBreakpoint *breakpoint, GError **error)
{
    TnClBackend *backend = tn_cl_backend(base);

    for (guint i = backend->breakpoints->len; i-- > 0;) {
        if (((const Wish *)backend->breakpoints->pdata[i])->breakpoint == breakpoint)
            g_ptr_array_remove_index(backend->breakpoints, i);
    }
    backend->changes++;
    return backend->host->ops->remove_breakpoint(backend->host, breakpoint, error);
}
