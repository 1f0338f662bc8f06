/* Takes samples through -fprofile-use for the project in the current folder:
 *
 *     tool build COUNTS RECORDING SAMPLED GCC      both builds, by the project's build system
 *     tool fit COUNTS RECORDING SAMPLED FILE...    the counts alone, for instrumented objects
 *
 * SAMPLED is a copy of the program that was recorded. */
#include "base/file.h"
#include "fdo/gcda/gcda.h"
#include "fdo/gcda/stages.h"

static bool fit(const char *counts, const TnSamples *samples, const char *const *binaries,
                char **paths, GError **error)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();
    g_autofree TnOutput *files = g_new0(TnOutput, g_strv_length(paths));
    g_autofree char *project = g_get_current_dir();

    for (guint i = 0; paths[i] != NULL; i++) {
        files[i] = (TnOutput){.kind = TN_OUTPUT_OBJECT, .path = paths[i], .compiler = "gcc"};
        g_ptr_array_add(outputs, &files[i]);
    }

    g_autoptr(GPtrArray) units =
        tn_units_collect(&(TnBuildResult){.outputs = outputs}, "", project, counts, counts, error);

    return units != NULL && tn_gcda_write(units, samples, binaries, NULL, error);
}

static void print_output(const TnEvent *event, void *data)
{
    if (event->kind == TN_EVENT_OUTPUT || event->kind == TN_EVENT_WARNING)
        g_printerr("%s\n", event->text);
}

static bool build(const char *counts, const TnSamples *samples, const char *const *binaries,
                  const char *gcc, GError **error)
{
    g_autoptr(TnEvents) events = tn_events_new();
    g_autoptr(TnVariant) variant = tn_variant_new("fitted");
    const TnCompiler *compiler = tn_compiler_probe(gcc, error);
    g_autoptr(TnTree) tree =
        compiler != NULL ? tn_tree_open(&(TnBuildOptions){0}, events, error) : NULL;

    tn_events_subscribe(events, print_output, NULL);
    if (tree == NULL)
        return false;

    const char *project = tn_tree_folder(tree);
    g_autoptr(TnVariant) with_notes = tn_variant_new("flow graphs");
    tn_gcda_add_notes_flags(with_notes, project, compiler, counts);

    g_autoptr(TnBuildResult) notes = tn_tree_build(tree, with_notes, error);
    g_autoptr(GPtrArray) units =
        notes != NULL ? tn_units_collect(notes, "", project, counts, counts, error) : NULL;
    if (units == NULL || !tn_remove_tree(counts, error)
        || !tn_gcda_write(units, samples, binaries, events, error))
        return false;
    tn_gcda_add_use_flags(variant, project, compiler, counts);
    tn_variant_add(variant, TN_FOR_GCC, TN_FLAGS_COMPILE, "-Wcoverage-mismatch",
                   "-fdump-ipa-profile", NULL);

    g_autoptr(TnBuildResult) result = tn_tree_build(tree, variant, error);

    return result != NULL;
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, >, 5);

    g_autoptr(GError) error = NULL;
    g_autoptr(TnSamples) samples = tn_samples_new();
    const char *const binaries[] = {argv[4], NULL};

    if (tn_samples_load(samples, argv[3], 1, NULL, &error)
        && (g_str_equal(argv[1], "fit") ? fit(argv[2], samples, binaries, argv + 5, &error)
                                        : build(argv[2], samples, binaries, argv[5], &error)))
        return 0;
    g_printerr("%s\n", error->message);
    return 1;
}
