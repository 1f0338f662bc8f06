#include "cli/command.h"
#include "fdo/sample/samples.h"

#include <math.h>

static const double heaviest = 1e6;

static char *output;
static char *weight_list;
static gboolean normalize;

static const TnOption options[] = {
    {"output", TN_VALUE_TEXT, &output, N_("Write the merged recording to FILE"), "FILE",
     .letter = 'o', .complete = TN_COMPLETE_FILES},
    {"weights", TN_VALUE_TEXT, &weight_list,
     N_("Multiply the counts of each file by these, in order"), "N,N...", .letter = 'w'},
    {"normalize", TN_VALUE_BOOLEAN, &normalize,
     N_("First scale every file to the size of the largest")},
    {NULL},
};

static bool parse_weight(char *word, double *weight, GError **error)
{
    char *end = NULL;

    *weight = g_ascii_strtod(g_strstrip(word), &end);
    if (*end != '\0' || !(*weight > 0 && *weight <= heaviest))
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--weights: '%s' is not a number above 0 and up to %.0f", word, heaviest);
    return true;
}

static bool parse_weights(double *weights, guint count, GError **error)
{
    g_auto(GStrv) words = weight_list != NULL ? g_strsplit(weight_list, ",", -1) : NULL;

    if (words != NULL && g_strv_length(words) != count)
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--weights needs one number for each file: it has %u, for %u\n"
                          "Write them as in --weights 2,0.5,1.",
                          g_strv_length(words), count);
    for (guint i = 0; i < count; i++) {
        weights[i] = 1;
        if (words != NULL && !parse_weight(words[i], &weights[i], error))
            return false;
    }
    return true;
}

/* In the unit that a profile is made of: ranges where there are any. */
static bool measure(const char *path, double *size, GError **error)
{
    g_autoptr(TnSamples) samples = tn_samples_new();

    if (g_str_equal(path, "-")
        || (g_file_test(path, G_FILE_TEST_EXISTS)
            && !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR)))
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--normalize reads each file twice, and %s is a pipe", path);
    if (!tn_samples_load(samples, path, 1, NULL, error))
        return false;
    for (guint i = 0; i < samples->binaries->len; i++) {
        const TnSampledBinary *binary = samples->binaries->pdata[i];

        *size += (double)(tn_samples_have_ranges(samples) ? binary->ranges : binary->ips).total;
    }
    return true;
}

/* Measuring first keeps one file in memory at a time, however many there are. */
static bool equalize(char **paths, double *weights, guint count, GError **error)
{
    g_autofree double *sizes = g_new0(double, count);
    double largest = 0;

    for (guint i = 0; i < count; i++) {
        if (!measure(paths[i], &sizes[i], error))
            return false;
        largest = fmax(largest, sizes[i]);
    }
    for (guint i = 0; i < count; i++)
        if (sizes[i] > 0)
            weights[i] *= largest / sizes[i];
    return true;
}

static void warn_of_builds(const TnSamples *samples, TnEvents *events)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < samples->binaries->len; i++) {
        TnSampledBinary *binary = samples->binaries->pdata[i];
        guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(seen, binary->path));

        if (earlier == 1)
            tn_emit_warning(
                events,
                "the files do not agree on the build id of %s\n"
                "Each build keeps its own samples, and a profile is made of one build's.",
                binary->path);
        g_hash_table_insert(seen, binary->path, GUINT_TO_POINTER(earlier + 1));
    }
}

static bool load_all(TnSamples *samples, char **paths, const double *weights, guint count,
                     TnEvents *events, GError **error)
{
    tn_samples_keep_stacks(samples);
    for (guint i = 0; i < count; i++)
        if (!tn_samples_load(samples, paths[i], weights[i], events, error))
            return false;
    warn_of_builds(samples, events);
    return true;
}

static bool run_merge(TnContext *context, GError **error)
{
    char **paths = context->arguments;
    guint count = g_strv_length(paths);

    if (count == 0 || output == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "name the files to merge, and with -o the file to write");

    g_autofree double *weights = g_new0(double, count);
    g_autoptr(TnSamples) samples = tn_samples_new();
    if (!parse_weights(weights, count, error)
        || (normalize && !equalize(paths, weights, count, error))
        || !load_all(samples, paths, weights, count, context->events, error)
        || !tn_samples_save(samples, output, error))
        return false;

    g_autofree char *text =
        g_strdup_printf(ngettext("Merged %u file with %ju samples into %s\n",
                                 "Merged %u files with %ju samples into %s\n", count),
                        count, (uintmax_t)samples->records, output);
    tn_emit_result(context->events,
                   json_pack("{so si sI}", "output", tn_json_text(output), "files", (int)count,
                             "samples", (json_int_t)MIN(samples->records, G_MAXINT64)),
                   text);
    return true;
}

const TnCommand tn_command_profile_merge = {
    .name = "profile merge",
    .usage = "FILE... -o FILE",
    .summary = N_("Add recordings and perf.data files up, each with a weight"),
    .description =
        N_("Binaries are matched by build id, so the files may come from many machines.\n"
           "The output may be one of the inputs. A weight below 1 lets older samples fade."),
    .examples = "  tunan profile merge all.rec today.rec --weights 0.9,1 -o all.rec\n",
    .flags = TN_COMMAND_ARGUMENTS,
    .complete = TN_COMPLETE_FILES,
    .options = options,
    .run = run_merge,
};
