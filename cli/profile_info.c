#include "base/columns.h"
#include "cli/command.h"
#include "fdo/agent_text.h"
#include "fdo/sample/samples.h"

enum {
    BINARIES_ON_A_SCREEN = 20
};

static gboolean all;

static const TnOption options[] = {
    {"all", TN_VALUE_BOOLEAN, &all, N_("List every binary, not only the 20 most sampled"),
     .letter = 'a'},
    {NULL},
};

static json_t *count_to_json(uint64_t count)
{
    return json_integer((json_int_t)MIN(count, G_MAXINT64));
}

static json_t *binary_to_json(const TnSampledBinary *binary)
{
    return json_pack("{so so so so so so}", "path", tn_json_text(binary->path), "build_id",
                     tn_json_text(binary->build_id), "architecture",
                     tn_json_text(tn_machine_name(binary->machine)), "samples",
                     count_to_json(binary->ips.total), "ranges",
                     count_to_json(binary->ranges.total), "branches",
                     count_to_json(binary->branches.total));
}

static json_t *to_json(const TnSamples *samples, const GPtrArray *binaries)
{
    json_t *list = json_array();

    for (guint i = 0; i < binaries->len; i++)
        json_array_append_new(list, binary_to_json(binaries->pdata[i]));
    return json_pack(
        "{so so so sb ss so so so so so}", "samples", count_to_json(samples->records), "lost",
        count_to_json(samples->lost), "unmapped", count_to_json(samples->unmapped), "truncated",
        samples->truncated, "sampler", tn_sample_kind_name(samples->kind), "reason",
        tn_json_text(samples->reason), "event", tn_json_text(samples->event), "command",
        tn_json_text(samples->command), "host", tn_json_text(samples->host), "binaries", list);
}

static void describe_field(GString *text, const char *label, const char *value)
{
    if (value != NULL && *value != '\0')
        tn_append_row(text, (int[]){-8}, label, value, NULL);
}

static void describe_summary(GString *text, const TnSamples *samples, const GPtrArray *binaries)
{
    const TnSampledBinary *hottest = binaries->len > 0 ? binaries->pdata[0] : NULL;
    g_autoptr(GString) count = g_string_new(NULL);
    g_autoptr(GString) sampler = g_string_new(tn_sample_kind_name(samples->kind));
    g_autofree char *reason = tn_agent_text_translate(samples->reason ?: "");

    g_string_printf(count, "%ju", (uintmax_t)samples->records);
    if (samples->unmapped > 0)
        g_string_append_printf(count, _(", of which %ju in the kernel or in no file"),
                               (uintmax_t)samples->unmapped);
    if (samples->lost > 0)
        g_string_append_printf(count, _("; %ju more were lost"), (uintmax_t)samples->lost);
    if (*reason != '\0')
        g_string_append_printf(sampler, " (%s)", reason);
    describe_field(text, _("Samples:"), count->str);
    describe_field(text, _("Sampler:"), sampler->str);
    describe_field(text, _("Event:"), samples->event);
    describe_field(text, _("Command:"), samples->command);
    describe_field(text, _("Host:"), samples->host);
    describe_field(text, _("Machine:"), hottest != NULL ? tn_machine_name(hottest->machine) : NULL);
}

static void describe_binaries(GString *text, const GPtrArray *binaries)
{
    guint shown = all ? binaries->len : MIN(binaries->len, BINARIES_ON_A_SCREEN);

    if (shown > 0)
        tn_append_row(g_string_append_c(text, '\n'), (int[]){10, 12, -16}, _("SAMPLES"),
                      _("BRANCHES"), _("BUILD ID"), _("BINARY"), NULL);
    for (guint i = 0; i < shown; i++) {
        const TnSampledBinary *binary = binaries->pdata[i];

        g_string_append_printf(text,
                               "%10" G_GUINT64_FORMAT "  %12" G_GUINT64_FORMAT "  %-16.16s  %s\n",
                               binary->ips.total, binary->branches.total,
                               binary->build_id != NULL ? binary->build_id : "-", binary->path);
    }
    if (shown < binaries->len)
        g_string_append_printf(text, _("... and %u more, which --all lists\n"),
                               binaries->len - shown);
}

static bool run_info(TnContext *context, GError **error)
{
    if (g_strv_length(context->arguments) != 1)
        return tn_fail_as(error, TN_ERROR_USAGE, "name one recording or perf.data file");

    g_autoptr(TnSamples) samples = tn_samples_new();
    if (!tn_samples_load(samples, context->arguments[0], 1, context->events, error))
        return false;

    g_autoptr(GPtrArray) binaries = tn_samples_hottest(samples);
    g_autoptr(GString) text = g_string_new(NULL);
    describe_summary(text, samples, binaries);
    describe_binaries(text, binaries);
    tn_emit_result(context->events, to_json(samples, binaries), text->str);
    return true;
}

const TnCommand tn_command_profile_info = {
    .name = "profile info",
    .usage = "FILE",
    .summary = N_("Say what a recording or a perf.data file holds"),
    .description = N_("FILE may be - for standard input."),
    .examples = "  perf record -o - ./app | tunan profile info -\n",
    .flags = TN_COMMAND_ARGUMENTS,
    .complete = TN_COMPLETE_FILES,
    .options = options,
    .run = run_info,
};
