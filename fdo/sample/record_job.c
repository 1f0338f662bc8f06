#include "fdo/sample/record_job.h"

#include "base/file.h"
#include "base/ranks.h"
#include "fdo/agent_text.h"
#include "fdo/sample/samples.h"

#include <errno.h>
#include <stdlib.h>

/* It lies beside the output, since the nodes are sure to share no other folder. */
static char *make_folder(const char *output, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(output, NULL);
    g_autofree char *folder = g_strconcat(absolute, ".ranks-XXXXXX", NULL);

    if (g_file_test(output, G_FILE_TEST_EXISTS) && !g_file_test(output, G_FILE_TEST_IS_REGULAR))
        tn_fail(error, "cannot write the recording %s: it is not a regular file", output);
    else if (g_mkdtemp(folder) == NULL)
        tn_fail(error, "cannot write the recording %s: %s", output, g_strerror(errno));
    else
        return g_steal_pointer(&folder);
    return NULL;
}

static bool launch(const TnRecordRequest *request, const char *folder, TnExit *exit, GError **error)
{
    g_autofree char *prefix = g_strconcat(folder, "/", NULL);
    g_autoptr(TnWords) agent = tn_record_agent(request, prefix, NULL, NULL);
    g_autoptr(TnWords) argv = tn_words_new(NULL);
    TnSpawn spawn = *request->command;

    tn_words_add_launcher(argv, request->mpi);
    tn_words_extend(argv, tn_words_argv(agent));
    spawn.argv = tn_words_argv(argv);
    return tn_record_run(request, &spawn, exit, error);
}

/* A whole file's name is RANK-of-RANKS. */
static bool parse_name(const char *name, int *rank, int *count)
{
    char *rest = NULL;

    *rank = (int)strtol(name, &rest, 10);
    if (!g_str_has_prefix(rest, "-of-"))
        return false;

    long ranks = strtol(rest + strlen("-of-"), &rest, 10);
    *count = (int)MAX(*count, MIN(ranks, TN_RANK_MAX));
    return *rest == '\0' && *rank >= 0 && *rank < *count;
}

static bool load_ranks(TnSamples *samples, const char *folder, TnRecordResult *result,
                       GError **error)
{
    g_autoptr(GPtrArray) names = tn_list_folder(folder, error);
    g_autoptr(TnRanks) found = tn_ranks_new();
    g_autoptr(TnRanks) missing = tn_ranks_new();

    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        int rank;

        if (!parse_name(names->pdata[i], &rank, &result->ranks))
            continue;
        if (!tn_samples_load(samples, path, 1, NULL, error))
            return false;
        tn_ranks_add(found, rank);
    }
    for (int rank = 0; rank < result->ranks; rank++)
        if (!tn_ranks_contains(found, rank))
            tn_ranks_add(missing, rank);
    result->missing = tn_ranks_count(missing) > 0 ? tn_ranks_format(missing) : NULL;
    return names != NULL;
}

static bool join(const TnRecordRequest *request, const char *folder, const TnExit *exit,
                 TnRecordResult *result, GError **error)
{
    g_autoptr(TnSamples) samples = tn_samples_new();
    g_autofree char *how = tn_exit_describe(exit);

    tn_samples_keep_stacks(samples);
    if (!load_ranks(samples, folder, result, error))
        return false;
    if (samples->kind == TN_SAMPLE_KIND_NONE)
        return tn_fail(error,
                       "the launcher %s, and no rank wrote a recording\n"
                       "Check that `%s` runs the program, and that every node sees tunan and the "
                       "folder of %s at the same paths.",
                       how, request->mpi, request->output);
    result->status = exit->status;
    result->sampler = TN_SAMPLER_IP;
    result->reason = tn_agent_text_translate(samples->reason ?: "");
    result->samples = samples->records;
    return tn_samples_save(samples, request->output, error);
}

bool tn_record_job(const TnRecordRequest *request, TnRecordResult *result, GError **error)
{
    g_autofree char *folder = make_folder(request->output, error);
    TnExit exit;

    if (folder == NULL)
        return false;

    bool recorded =
        launch(request, folder, &exit, error) && join(request, folder, &exit, result, error);
    tn_remove_tree(folder, NULL);
    return recorded;
}
