#include "base/columns.h"
#include "cli/command.h"
#include "fdo/sample/drift.h"

#include <math.h>

enum {
    ROWS = 10,
    FEW_SAMPLES = 1000
};

/* A change that would print as 0.0. */
static const double imperceptible = 0.0005;

static char **files;
static double most_drift = 100;

static const TnOption options[] = {
    {"binary", TN_VALUE_REPEATED, &files,
     N_("A binary that is no longer where it was recorded; may repeat"), "ELF",
     .complete = TN_COMPLETE_FILES},
    {"max-drift", TN_VALUE_NUMBER, &most_drift, N_("Exit with 1 if the drift is above this"),
     "PERCENT"},
    {NULL},
};

static json_t *known(double value)
{
    return isnan(value) ? json_null() : json_real(value);
}

static const char *path_of(const TnBinaryDrift *pair)
{
    const TnSampledBinary *either = pair->new != NULL ? pair->new : pair->old;

    g_assert(either != NULL);
    return either->path;
}

static json_t *to_json(const TnDrift *drift)
{
    json_t *binaries = json_array();
    json_t *functions = json_array();

    for (guint i = 0; i < drift->binaries->len; i++) {
        const TnBinaryDrift *pair = &g_array_index(drift->binaries, TnBinaryDrift, i);

        json_array_append_new(binaries,
                              json_pack("{so sf sf sb so so}", "path", tn_json_text(path_of(pair)),
                                        "old", pair->old_share, "new", pair->new_share,
                                        "same_build", pair->same_build, "drift_by_address",
                                        known(pair->by_address), "drift_by_function",
                                        known(pair->by_function)));
    }
    for (guint i = 0; i < drift->shifts->len; i++) {
        const TnShift *shift = &g_array_index(drift->shifts, TnShift, i);

        json_array_append_new(functions,
                              json_pack("{so so sf sf}", "function", tn_json_text(shift->function),
                                        "binary", tn_json_text(shift->binary), "old",
                                        shift->old_share, "new", shift->new_share));
    }
    return json_pack("{sf so so}", "drift", drift->total, "binaries", binaries, "functions",
                     functions);
}

static void describe_share(GString *text, int width, double share)
{
    if (isnan(share))
        g_string_append_printf(text, "%*s  ", width, "-");
    else
        g_string_append_printf(text, "%*.1f%%  ", width - 1, 100 * share);
}

static void describe_binaries(GString *text, const GArray *pairs)
{
    g_string_append_c(text, '\n');
    tn_append_row(text, (int[]){6, 6, 11, 10}, _("OLD"), _("NEW"), _("BY FUNCTION"),
                  _("BY ADDRESS"), _("BINARY"), NULL);
    for (guint i = 0; i < MIN(pairs->len, ROWS); i++) {
        const TnBinaryDrift *pair = &g_array_index(pairs, TnBinaryDrift, i);
        bool rebuilt = pair->old != NULL && pair->new != NULL && !pair->same_build;

        describe_share(text, 6, pair->old_share);
        describe_share(text, 6, pair->new_share);
        describe_share(text, 11, pair->by_function);
        describe_share(text, 10, pair->by_address);
        g_string_append_printf(text, "%s%s\n", path_of(pair), rebuilt ? _(" (two builds)") : "");
    }
}

static void describe_shifts(GString *text, const GArray *shifts)
{
    for (guint i = 0; i < MIN(shifts->len, ROWS); i++) {
        const TnShift *shift = &g_array_index(shifts, TnShift, i);
        double change = shift->new_share - shift->old_share;
        g_autofree char *binary = g_path_get_basename(shift->binary);

        if (fabs(change) < imperceptible)
            return;
        if (i == 0)
            tn_append_row(g_string_append_c(text, '\n'), (int[]){6, 6, 6}, _("OLD"), _("NEW"),
                          _("CHANGE"), _("FUNCTION"), NULL);
        describe_share(text, 6, shift->old_share);
        describe_share(text, 6, shift->new_share);
        g_string_append_printf(text, "%+6.1f  %s (%s)\n", 100 * change, shift->function, binary);
    }
}

static void warn_of_noise(const TnSamples *old, const TnSamples *new, TnEvents *events)
{
    uint64_t fewest = MIN(old->records, new->records);

    if (fewest < FEW_SAMPLES)
        tn_emit_warning(events, "with only %ju samples, much of a drift is chance",
                        (uintmax_t)fewest);
    if (old->kind != new->kind)
        tn_emit_warning(events, "the samplers differ (%s and %s), which alone causes some drift",
                        tn_sample_kind_name(old->kind), tn_sample_kind_name(new->kind));
}

static bool run_diff(TnContext *context, GError **error)
{
    if (g_strv_length(context->arguments) != 2)
        return tn_fail_as(error, TN_ERROR_USAGE, "name two recordings or perf.data files");
    if (!(most_drift >= 0 && most_drift <= 100))
        return tn_fail_as(error, TN_ERROR_USAGE, "--max-drift is a percentage, from 0 to 100");

    g_autoptr(TnSamples) old = tn_samples_new();
    g_autoptr(TnSamples) new = tn_samples_new();
    if (!tn_samples_load(old, context->arguments[0], 1, context->events, error)
        || !tn_samples_load(new, context->arguments[1], 1, context->events, error))
        return false;

    g_autoptr(TnDrift) drift =
        tn_drift_measure(old, new, (const char *const *)files, context->events, error);
    if (drift == NULL)
        return false;

    g_autoptr(GString) text = g_string_new(NULL);
    warn_of_noise(old, new, context->events);
    context->exit_status = 100 * drift->total >= most_drift + 100 * imperceptible;
    if (context->exit_status != 0)
        g_string_printf(
            text, _("Drift: %.1f%% of the weight has moved, which is above the limit of %g%%.\n"),
            100 * drift->total, most_drift);
    else
        g_string_printf(text, _("Drift: %.1f%% of the weight has moved.\n"), 100 * drift->total);
    describe_binaries(text, drift->binaries);
    describe_shifts(text, drift->shifts);
    tn_emit_result(context->events, to_json(drift), text->str);
    return true;
}

const TnCommand tn_command_profile_diff = {
    .name = "profile diff",
    .usage = "OLD NEW",
    .summary = N_("Say how far two recordings have drifted apart"),
    .description =
        /* xgettext:no-c-format */
    N_("0% is the same profile, and 100% is nothing in common. Recordings of one build\n"
       "are compared address by address, and those of two builds function by function."),
    .examples = "  tunan profile diff old.rec new.rec --binary v1/app --binary v2/app\n",
    .flags = TN_COMMAND_ARGUMENTS,
    .complete = TN_COMPLETE_FILES,
    .options = options,
    .run = run_diff,
};
