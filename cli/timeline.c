#include "cli/timeline.h"

#include "base/columns.h"
#include "base/events.h"
#include "base/file.h"

enum {
    SLOWEST_SHOWN = 10,
};

static const char *text_of(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static double number_of(const json_t *object, const char *name)
{
    return json_number_value(json_object_get(object, name));
}

static const char *subject_of(const json_t *run, const json_t *command)
{
    bool only_compiles = g_str_equal(text_of(command, "kind"), "compile");

    return tn_path_within(text_of(json_object_get(run, "build"), "folder"),
                          text_of(command, only_compiles ? "source" : "output") ?: "");
}

static const char *kind_of(const json_t *command)
{
    static const char *const known[] = {N_("compile"), N_("compile+link"), N_("link"),
                                        N_("archive"), NULL};
    const char *kind = text_of(command, "kind");

    return g_strv_contains(known, kind) ? _(kind) : kind;
}

static int slowest_first(const void *left, const void *right)
{
    double a = number_of(*(json_t *const *)left, "seconds"),
           b = number_of(*(json_t *const *)right, "seconds");

    return (a < b) - (a > b);
}

static void describe_slowest(GString *text, const json_t *run, const json_t *commands)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    json_t *command;
    size_t i;

    json_array_foreach(commands, i, command)
        g_ptr_array_add(sorted, command);
    g_ptr_array_sort(sorted, slowest_first);
    if (sorted->len > 0)
        g_string_append_printf(text, _("\nSlowest of %u compiles and links:\n"), sorted->len);
    for (i = 0; i < MIN(sorted->len, SLOWEST_SHOWN); i++) {
        g_autofree char *took = tn_format_duration(number_of(sorted->pdata[i], "seconds"));
        g_autofree char *subject = g_strdup_printf(
            json_is_true(json_object_get(sorted->pdata[i], "ok")) ? "%s" : _("%s (failed)"),
            subject_of(run, sorted->pdata[i]));

        tn_append_row(text, (int[]){0, 11, -12}, "", took, kind_of(sorted->pdata[i]), subject,
                      NULL);
    }
}

void tn_describe_build(GString *text, const json_t *run)
{
    static const char *const rows[][2] = {
        {"system", N_("System:")},   {"host", N_("Built on:")}, {"toolchain", N_("Toolchain:")},
        {"variant", N_("Variant:")}, {"flags", N_("Flags:")},
    };
    const json_t *build = json_object_get(run, "build");

    if (!json_is_object(build))
        return;
    g_string_append(text, _("\nBuild:\n"));
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (*(text_of(build, rows[i][0]) ?: "") != '\0')
            tn_append_row(text, (int[]){0, -10}, "", _(rows[i][1]), text_of(build, rows[i][0]),
                          NULL);
    describe_slowest(text, run, json_object_get(build, "commands"));
}

/* Slices on one track must not overlap, so each command takes the first that is free by then. */
static guint take_track(GArray *ends, json_int_t start, json_int_t end)
{
    guint track = 0;

    while (track < ends->len && g_array_index(ends, json_int_t, track) > start)
        track++;
    if (track == ends->len)
        g_array_set_size(ends, track + 1);
    g_array_index(ends, json_int_t, track) = end;
    return track + 1;
}

json_t *tn_timeline(const json_t *run)
{
    const json_t *commands = json_object_get(json_object_get(run, "build"), "commands");
    double origin = number_of(json_array_get(commands, 0), "started");
    g_autoptr(GArray) ends = g_array_new(FALSE, TRUE, sizeof(json_int_t));
    json_t *events = json_pack("[{ss ss si s{sO}}]", "name", "process_name", "ph", "M", "pid", 1,
                               "args", "name", json_object_get(run, "command_line"));
    json_t *command;
    size_t i;

    json_array_foreach(commands, i, command) {
        json_int_t start = (json_int_t)((number_of(command, "started") - origin) * G_USEC_PER_SEC);
        json_int_t duration = (json_int_t)(number_of(command, "seconds") * G_USEC_PER_SEC);

        json_array_append_new(
            events,
            json_pack("{ss ss ss sI sI si si s{sO sO}}", "name", subject_of(run, command), "cat",
                      text_of(command, "kind"), "ph", "X", "ts", start, "dur", duration, "pid", 1,
                      "tid", (int)take_track(ends, start, start + duration), "args", "command",
                      json_object_get(command, "command"), "ok", json_object_get(command, "ok")));
    }
    return json_pack("{so ss}", "traceEvents", events, "displayTimeUnit", "ms");
}
