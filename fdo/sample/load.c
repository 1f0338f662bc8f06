/* Tells the kinds of file apart, and says what a reader of any of them should know. */
#include "fdo/sample/perf_data.h"
#include "fdo/sample/perf_format.h"
#include "fdo/sample/recording.h"

static bool starts_with(TnInput *input, const char *magic)
{
    TnCursor start = tn_input_peek(input, strlen(magic));
    const void *bytes = tn_cursor_take(&start, strlen(magic));

    return bytes != NULL && memcmp(bytes, magic, strlen(magic)) == 0;
}

static bool refuse(TnInput *input, GError **error)
{
    static const struct {
        const char *magic;
        const char *message;
    } mistakes[] = {
        {"\177ELF",
         N_("this is a program, not a recording\n"
            "Record it with `tunan profile record -- PROGRAM`.")},
        {"\x1f\x8b", N_("the file is compressed with gzip\nUnpack it first.")},
        {"\xfd\x37zXZ", N_("the file is compressed with xz\nUnpack it first.")},
        {"\x28\xb5\x2f\xfd", N_("the file is compressed with zstd\nUnpack it first.")},
        {"BZh", N_("the file is compressed with bzip2\nUnpack it first.")},
        {"PK\3\4", N_("this is a zip archive\nUnpack it first.")},
        {"adcg",
         N_("this is a profile for GCC, not a recording\n"
            "Name the recording that it was made from.")},
        {"PERFFILE", N_("this perf.data is from before Linux 3.4\nRecord it with a newer perf.")},
    };
    TnCursor start = tn_input_peek(input, 1);

    if (tn_cursor_left(&start) == 0)
        return tn_fail(error, "the file is empty\nRecord it again.");
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
        if (starts_with(input, mistakes[i].magic))
            return tn_fail(error, "%s", _(mistakes[i].message));
    return tn_fail(error,
                   "this is neither a recording nor a perf.data file\n"
                   "Make one with `tunan profile record` or `perf record`.");
}

static bool read_any(TnInput *input, const char *folder, TnSamples *samples, TnEvents *events,
                     GError **error)
{
    if (starts_with(input, TN_RECORDING_MAGIC))
        return tn_recording_read(input, samples, error);
    if (starts_with(input, TN_PERF_MAGIC) || starts_with(input, TN_PERF_MAGIC_BIG_ENDIAN))
        return tn_perf_data_read(input, folder, samples, events, error);
    return refuse(input, error);
}

static void warn_of_mixing(bool has_branches, const char *name, TnEvents *events)
{
    if (has_branches)
        tn_emit_warning(events,
                        "%s has branch records, unlike what came before it\n"
                        "A binary that has any is profiled from those alone.",
                        name);
    else
        tn_emit_warning(events,
                        "%s has no branch records, unlike what came before it\n"
                        "A binary that has any is profiled from those alone.",
                        name);
}

static void warn_about(const TnSamples *loaded, const TnSamples *earlier, const char *name,
                       TnEvents *events)
{
    if (loaded->truncated)
        tn_emit_warning(events, "%s: the file is truncated; using the %ju samples that it holds",
                        name, (uintmax_t)loaded->records);
    /* Losses come in the busiest moments, so many of them skew a profile. */
    if (loaded->lost > loaded->records / 20)
        tn_emit_warning(events,
                        "%s: %ju samples were lost while recording, beside %ju that were "
                        "kept\nSample less often, or use larger buffers.",
                        name, (uintmax_t)loaded->lost, (uintmax_t)loaded->records);
    if (earlier->records > 0 && loaded->records > 0
        && tn_samples_have_ranges(earlier) != tn_samples_have_ranges(loaded))
        warn_of_mixing(tn_samples_have_ranges(loaded), name, events);
}

bool tn_samples_load(TnSamples *samples, const char *path, double weight, TnEvents *events,
                     GError **error)
{
    g_autofree char *inner = g_build_filename(path, "data", NULL);
    const char *folder = g_file_test(inner, G_FILE_TEST_IS_REGULAR) ? path : NULL;
    g_autoptr(TnInput) input = tn_input_open(folder != NULL ? inner : path, error);
    g_autoptr(TnSamples) loaded = tn_samples_new();

    if (input == NULL)
        return false;
    if (samples->stacks != NULL)
        tn_samples_keep_stacks(loaded);

    const char *name = folder != NULL ? folder : tn_input_name(input);
    bool ok = read_any(input, folder, loaded, events, error) || tn_error_prefix(error, "%s", name);

    if (!tn_input_check(input, error) || !ok)
        return false;
    warn_about(loaded, samples, name, events);
    tn_samples_merge(samples, loaded, weight);
    return true;
}
