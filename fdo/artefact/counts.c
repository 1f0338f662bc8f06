#include "fdo/artefact/counts.h"

#include "base/file.h"
#include "base/home.h"
#include "fdo/artefact/samples.h"
#include "fdo/family/family.h"

enum {
    HOT_FUNCTIONS = 200,
    FEWEST_SAMPLES_OF_A_FUNCTION = 10,
};

static const double most_uncounted_share = 0.1;

static bool compile_flush(TnArtefact *artefact, const TnBuild *build, const char *folder,
                          GError **error)
{
    const TnSubject *subject = artefact->set->subject;
    const TnCompiler *compiler = subject->compilers[0];
    g_autofree char *original = tn_share_path("agent/link/flush.c");
    g_autofree char *source = tn_lab_exchange_path(subject->lab, "flush/flush.c");
    g_autofree char *object = tn_lab_exchange_path(subject->lab, "flush/flush.o");
    g_autofree char *there = tn_lab_exchange_path_there(subject->lab, "flush");
    g_autofree char *path = g_build_filename(folder, strrchr(artefact->path, '/'), NULL);
    g_autoptr(TnWords) argv = tn_words_new("/bin/sh", "-c", "cd \"$0\" && \"$@\"", there,
                                           compiler->path, "-c", "-fPIC", "-w", NULL);
    g_auto(TnOutcome) outcome = {0};

    tn_words_extend(argv, tn_words_argv(subject->target_flags));
    tn_words_printf(argv, "-DDUMP_COUNTS=%s", tn_family_of(compiler)->dump_function);
    tn_words_add(argv, "-x", "c", "flush.c", NULL);

    const TnLabRun run = {tn_words_argv(argv), .time_limit = artefact->set->training->time_limit,
                          .tracing = TN_TRACE_IF_NEEDED};
    if (!tn_lab_exchange_empty(subject->lab, "flush", error)
        || !tn_copy_file(original, source, error)
        || !tn_lab_exchange_send(subject->lab, "flush", error)
        || !tn_lab_run(subject->lab, &run, &outcome, error))
        return false;

    g_autofree char *said = tn_outcome_ending(&outcome);
    return (outcome.exit.status == 0 || tn_fail(error, "cannot compile %s\n%s", original, said))
        && tn_lab_exchange_fetch(subject->lab, "flush", error) && tn_copy_file(object, path, error);
}

typedef struct {
    GHashTable *totals;
    guint64 sum;
} CountTotals;

static void add_total(const char *symbol, void *data)
{
    CountTotals *tally = data;
    guint64 total = 0;

    tn_totals_find(tally->totals, symbol, &total);
    tally->sum += total;
}

/* A function that ran for long enough to be sampled has counted to far more than its samples. Its
 * samples are also those of what was inlined into it, which may have counted for itself. */
static bool lacks_counts(const TnProfile *profile, const TnHotFunction *function,
                         GHashTable *totals)
{
    CountTotals tally = {totals};

    if (!tn_totals_find(totals, function->symbol, &tally.sum))
        return false;
    tn_profile_visit_inlined(profile, function->symbol, add_total, &tally);
    return tally.sum < function->samples / FEWEST_SAMPLES_OF_A_FUNCTION;
}

static bool check_against_samples(const TnArtefacts *set, GHashTable *totals, GError **error)
{
    const TnSampled *sampled = tn_artefacts_sampled(set);
    const char *hottest = NULL;
    double uncounted = 0;

    if (sampled == NULL || set->training->workload->options->profiles != NULL)
        return true;

    g_autoptr(GArray) functions = tn_profile_hottest(sampled->profile, HOT_FUNCTIONS);
    for (guint i = 0; i < functions->len; i++) {
        const TnHotFunction *function = &g_array_index(functions, TnHotFunction, i);

        if (lacks_counts(sampled->profile, function, totals)) {
            hottest = hottest ?: function->name;
            uncounted += function->share;
        }
    }
    return uncounted < most_uncounted_share
        || tn_fail(error,
                   "the counts miss %.0f%% of the training's time, which %s and the like take\n"
                   "A process can't write its counts if it is killed by SIGKILL, or crashes.",
                   100 * uncounted, hottest);
}

static bool train(TnArtefact *artefact, const TnBuild *build, const char *folder, GError **error)
{
    const TnArtefacts *set = artefact->set;
    const TnArtefact *earlier = artefact->data;
    const TnRawCounts raw = {set->subject->lab, set->subject->compilers[0], build,
                             artefact->kind->name, earlier != NULL ? earlier->path : NULL};
    g_autoptr(TnStep) step =
        tn_step_begin(set->training->events, "train", "Training the instrumented build");
    g_autofree char *written = tn_lab_exchange_path(raw.lab, raw.exchange);
    g_autofree char *path = g_build_filename(folder, strrchr(artefact->path, '/'), NULL);

    /* Programs that the build itself ran have left counts, which are no training. */
    if (!tn_lab_exchange_empty(raw.lab, raw.exchange, error)
        || !tn_training_run(set->training, build, NULL, error)
        || !tn_lab_exchange_fetch(raw.lab, raw.exchange, error))
        return false;

    g_autoptr(GPtrArray) files = tn_list_folder(written, error);
    if (files != NULL && files->len == 0)
        return tn_fail(error,
                       "the instrumented program wrote no counts\n"
                       "A process can't write them if it is killed by SIGKILL, or crashes.");

    g_autoptr(GHashTable) totals =
        files != NULL ? tn_family_of(raw.compiler)->collect_counts(&raw, path, error) : NULL;
    return totals != NULL && check_against_samples(set, totals, error) && tn_step_done(step);
}

static TnArtefact *want(TnArtefacts *set, const TnArtefactKind *kind, const TnVariant *base,
                        const char *option, TnArtefact *earlier)
{
    static const TnArtefactKind flush_kind = {"flush", 0, false, compile_flush};
    const TnCompiler *compiler = set->subject->compilers[0];
    const TnFamily *family = tn_family_of(compiler);
    TnArtefact *flush =
        tn_artefacts_want(set, &(TnArtefactRequest){&flush_kind, "flush.o", .key = ""});
    g_autoptr(TnVariant) variant = tn_variant_copy(base, N_("with instrumentation"));
    g_autofree char *there = tn_lab_exchange_path_there(set->subject->lab, kind->name);
    g_autofree char *generate = g_strconcat(option, there, NULL);
    g_autoptr(GPtrArray) needs = g_ptr_array_new();

    tn_add_flag(variant, compiler, generate);
    variant->keep_symbols = true;
    tn_variant_add_input(variant, flush->path);
    tn_variant_add(variant, family->flags, TN_FLAGS_LINK, "-x", "none", flush->path,
                   "-Wl,--wrap=_exit,--wrap=_Exit", family->runtime_flag, NULL);
    tn_variant_add(variant, family->flags, TN_FLAGS_LINK, "-lc", NULL);
    g_ptr_array_add(needs, flush);
    if (earlier != NULL)
        g_ptr_array_add(needs, earlier);

    TnArtefact *artefact =
        tn_artefacts_want(set, &(TnArtefactRequest){kind, family->counts_profile, variant, needs});
    artefact->data = earlier;
    return artefact;
}

static const TnArtefactKind counts_kind = {"counts", 2, true, train};

TnArtefact *tn_want_counts(TnArtefacts *set, const TnVariant *base)
{
    return want(set, &counts_kind, base, "-fprofile-generate=", NULL);
}

TnArtefact *tn_want_counts_in_context(TnArtefacts *set, const TnVariant *base, TnArtefact *counts)
{
    static const TnArtefactKind kind = {"context-counts", 1, true, train};
    const char *option = tn_family_of(set->subject->compilers[0])->context_option;

    return option != NULL && counts->kind == &counts_kind ? want(set, &kind, base, option, counts)
                                                          : NULL;
}
