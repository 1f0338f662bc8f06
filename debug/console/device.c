/* The commands for kernels, buffers, and scopes other than a frame's own. */
#include "base/columns.h"
#include "debug/console/private.h"
#include "debug/findings.h"
#include "debug/stacks.h"

#include <string.h>

static char *finish(GString *text, const char *if_empty)
{
    return g_string_free(g_string_append(text, text->len == 0 ? if_empty : ""), FALSE);
}

static char *list_kernels(const TnCall *call, TnPlace *place, GError **error)
{
    g_autoptr(GPtrArray) kernels = TN_ASK(call->session, kernels, *place, error);

    if (kernels == NULL)
        return NULL;

    GString *text = g_string_new(NULL);

    for (guint i = 0; i < kernels->len; i++) {
        const TnKernel *kernel = kernels->pdata[i];
        g_autofree char *groups = tn_coordinates_format(kernel->groups);
        g_autofree char *size = tn_coordinates_format(kernel->group_size);

        g_string_append_printf(text,
                               kernel->api == TN_DEVICE_CUDA
                                   ? _("%c %d  %s: %s blocks of %s\n")
                                   : _("%c %d  %s: %s work-groups of %s\n"),
                               kernel->focused ? '*' : ' ', kernel->id, kernel->name, groups, size);
    }
    return finish(text, _("No kernel is running."));
}

bool tn_console_kernels(const TnCall *call, GError **error)
{
    return tn_console_ask_all(call, list_kernels, error);
}

static char *describe_item(const TnKernel *kernel, const int *group, const int *item)
{
    TnKernel aimed = *kernel;

    memcpy(aimed.group, group, sizeof aimed.group);
    memcpy(aimed.item, item, sizeof aimed.item);
    return tn_kernel_describe_item(&aimed);
}

static void append_range(GString *text, const TnKernel *kernel, const TnItemRange *range)
{
    g_autofree char *first = describe_item(kernel, range->first_group, range->first_item);
    g_autofree char *last = describe_item(kernel, range->last_group, range->last_item);

    if (range->count > 1)
        g_string_append_printf(text, C_("a kernel's threads", "%s to %s: %d"), first, last,
                               range->count);
    else
        g_string_append_printf(text, "%s%s%d", first, tn_colon(), range->count);
    if (range->file != NULL)
        g_string_append_printf(text, _(" at %s:%d"), range->file, range->line);
    if (range->state != NULL)
        g_string_append_printf(text, "%s%s", tn_comma(), _(range->state));
    g_string_append_c(text, '\n');
}

static char *list_items(const TnCall *call, TnPlace *place, GError **error)
{
    g_autoptr(TnKernel) kernel = tn_session_kernel(call->session, *place, -1, error);
    g_autoptr(GPtrArray) ranges =
        kernel != NULL ? TN_ASK(call->session, items, *place, error) : NULL;

    if (ranges == NULL)
        return NULL;

    GString *text = g_string_new(NULL);

    for (guint i = 0; i < ranges->len; i++)
        append_range(text, kernel, ranges->pdata[i]);
    return finish(text, _("None is running."));
}

bool tn_console_items(const TnCall *call, GError **error)
{
    return tn_console_ask_all(call, list_items, error);
}

/* Sets POSITION from what follows one of WORDS in the line, and leaves it if none is there. */
static bool read_position(const TnCall *call, const char *words, int position[3], GError **error)
{
    g_autofree char *pattern = g_strdup_printf("(?:^|\\s)(?:%s)\\s+([^a-z]*)", words);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, call->line, 0, 0);

    return parts[1] == NULL || tn_coordinates_parse(g_strstrip(parts[1]), position, error);
}

static TnKernel *read_focus(const TnCall *call, TnPlace place, GError **error)
{
    int id[3] = {-1};
    int global[3] = {-1};
    g_autoptr(TnKernel) kernel = read_position(call, "kernel", id, error)
        ? tn_session_kernel(call->session, place, id[0], error)
        : NULL;

    if (kernel == NULL || !read_position(call, "block|group|work-group", kernel->group, error)
        || !read_position(call, "thread|item", kernel->item, error)
        || !read_position(call, "work-item|workitem|wi", global, error))
        return NULL;
    if (global[0] >= 0)
        tn_kernel_aim(kernel, global);
    return g_steal_pointer(&kernel);
}

static char *move_focus(const TnCall *call, TnPlace *place, GError **error)
{
    g_autoptr(TnKernel) kernel = read_focus(call, *place, error);

    if (kernel == NULL || !tn_session_focus(call->session, place->rank, kernel, error))
        return NULL;
    if (tn_session_debuggee(call->session, place->rank)->state != TN_DEBUGGEE_STOPPED)
        return g_strdup("");

    g_autoptr(GPtrArray) frames = TN_ASK(call->session, stack, *place, 1, true, NULL);
    g_autofree char *focus = tn_kernel_describe_focus(kernel);

    if (frames == NULL || frames->len == 0)
        return g_steal_pointer(&focus);

    g_autofree char *where = tn_frame_describe(frames->pdata[0]);
    g_autofree char *heading = g_strjoin(tn_colon(), focus, where, NULL);

    return tn_console_show_frame(frames->pdata[0], heading);
}

bool tn_console_device_focus(const TnCall *call, GError **error)
{
    return tn_console_ask_all(call, move_focus, error);
}

static char *show_buffers(const TnCall *call, TnPlace *place, GError **error)
{
    g_auto(GStrv) words = g_regex_split_simple("\\s+", call->argument, 0, 0);
    guint64 range[] = {0, (guint64)call->session->array_length};
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 1; i < MIN(3, g_strv_length(words)); i++) {
        if (!g_ascii_string_to_unsigned(words[i], 10, 0, G_MAXINT, &range[i - 1], NULL)) {
            tn_fail(error, "'%s' is not a whole number from 0", words[i]);
            return NULL;
        }
    }

    g_autoptr(GPtrArray) buffers =
        tn_session_buffers(call->session, *place, range[0] + range[1], error);

    for (guint i = 0; buffers != NULL && i < buffers->len; i++) {
        const TnBuffer *buffer = buffers->pdata[i];

        if (words[0] != NULL && g_strcmp0(words[0], buffer->name) != 0)
            continue;

        g_autoptr(json_t) shown = words[0] != NULL
            ? tn_buffer_to_json(buffer, range[0], range[1], false)
            : tn_buffer_summarize(buffer, range[1]);

        tn_buffer_format(shown, "", text);
    }
    if (buffers != NULL && words[0] != NULL && text->len == 0)
        tn_fail(error, "there is no buffer %s\n`buffers` lists them.", words[0]);
    else if (buffers != NULL)
        return finish(g_steal_pointer(&text), _("No kernel with a buffer has been seen yet."));
    return NULL;
}

bool tn_console_buffers(const TnCall *call, GError **error)
{
    return tn_console_ask_all(call, show_buffers, error);
}

static char *format_variables(GPtrArray *taken)
{
    g_autoptr(GPtrArray) variables = taken;

    if (variables == NULL)
        return NULL;

    GString *text = g_string_new(NULL);

    for (guint i = 0; i < variables->len; i++) {
        const TnVariable *variable = variables->pdata[i];

        g_string_append_printf(text, "%s = %s\n", variable->name, variable->value);
    }
    return finish(text, _("Nothing is there."));
}

static char *show_scope(const TnCall *call, TnPlace *place, GError **error)
{
    g_autoptr(GPtrArray) scopes = tn_session_scopes(call->session, *place);
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < scopes->len; i++) {
        const TnScope *scope = scopes->pdata[i];

        if (g_ascii_strcasecmp(scope->name, call->argument) == 0) {
            g_string_free(text, TRUE);
            return format_variables(TN_ASK(call->session, scope, *place, scope->name, true, error));
        }
        tn_append_padded(g_string_append(text, "  "), scope->name, -16);
        g_string_append_printf(text, " %s\n", scope->title);
    }
    if (*call->argument != '\0')
        g_string_prepend(text, _("There is no such scope here.\n"));
    return finish(text, _("There are only locals and registers here."));
}

bool tn_console_scope(const TnCall *call, GError **error)
{
    return tn_console_ask_all(call, show_scope, error);
}

static char *show_registers(const TnCall *call, TnPlace *place, GError **error)
{
    return format_variables(TN_ASK(call->session, registers, *place, error));
}

bool tn_console_registers(const TnCall *call, GError **error)
{
    return tn_console_ask_all(call, *call->argument != '\0' ? show_scope : show_registers, error);
}

bool tn_console_findings(const TnCall *call, GError **error)
{
    tn_findings_format(call->session->findings, call->session->is_job, call->answer);
    if (json_array_size(call->session->findings) == 0)
        g_string_append(call->answer, _("No findings.\n"));
    return true;
}

bool tn_console_array_length(const TnCall *call, GError **error)
{
    guint64 length = 0;

    if (!g_ascii_string_to_unsigned(call->argument, 10, 1, TN_ARRAY_LENGTH_MAX, &length, NULL))
        return tn_fail(error, "the array length is a number from 1 to %d", TN_ARRAY_LENGTH_MAX);
    call->session->array_length = (int)length;

    /* A device's backend goes by the session's length. */
    g_autofree char *line = g_strdup_printf("set print elements %d", (int)length);
    TnCall setting = {call->console, call->session, line, "", .answer = call->answer};

    return TN_CAN(call->session, kernels, 0) || !TN_CAN(call->session, array, 0)
        || tn_console_pass_on(&setting, error);
}
