#include "fdo/stale/releases.h"

#include "base/process.h"
#include "binary/debug_link.h"
#include "fdo/profile/evidence.h"
#include "fdo/stale/edits.h"

static const double least_share_of_samples = 0.01, least_share_carried = 0.2;

static const TnSampledBinary *samples_of(const TnSamples *samples, const char *path)
{
    g_autoptr(TnElf) elf =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? tn_elf_open(path, NULL) : NULL;

    return elf != NULL ? tn_samples_find(samples, path, tn_elf_build_id(elf), NULL) : NULL;
}

static bool has_code(const char *path)
{
    g_autoptr(TnElf) elf = tn_elf_open(path, NULL);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5),
                         nothing = g_checksum_new(G_CHECKSUM_MD5);

    tn_elf_digest_code(elf, false, checksum);
    return !g_str_equal(g_checksum_get_string(checksum), g_checksum_get_string(nothing));
}

static bool has_debug_info(const char *path)
{
    g_autoptr(TnElf) elf = tn_elf_open(path, NULL);

    return tn_elf_has_debug_info(elf);
}

static void add_cached(TnWords *paths, const char *id)
{
    g_autofree char *usual = g_build_filename(g_get_home_dir(), ".debug", NULL);
    const char *perf = g_getenv("PERF_BUILDID_DIR") ?: usual;

    tn_words_printf(paths, "%s/.build-id/%.2s/%s/elf", perf, id, id + 2);
    tn_words_printf(paths, "%s/.build-id/%.2s/%s/debug", perf, id, id + 2);
    tn_words_printf(paths, "/usr/lib/debug/.build-id/%.2s/%s", id, id + 2);
    tn_words_printf(paths, "%s/debuginfod_client/%s/executable", g_get_user_cache_dir(), id);
    tn_words_printf(paths, "%s/debuginfod_client/%s/debuginfo", g_get_user_cache_dir(), id);
}

/* Returns the one that has the code, and lets any other serve for its debug information. */
static char *choose_file(const TnSamples *samples, const TnSampledBinary *binary,
                         const TnWords *paths)
{
    char *chosen = NULL;

    for (const char *const *path = tn_words_argv(paths); *path != NULL; path++)
        if (samples_of(samples, *path) == binary) {
            tn_debug_link_offer(*path);
            chosen = chosen == NULL && has_code(*path) ? g_strdup(*path) : chosen;
        }
    return chosen;
}

static void ask_debuginfod(TnWords *paths, const char *kind, const char *id)
{
    g_autofree char *path =
        tn_run_for_output(&(TnSpawn){(const char *[]){"debuginfod-find", kind, id, NULL}}, NULL);

    if (path != NULL)
        tn_words_add(paths, g_strstrip(path), NULL);
}

static char *find_file(const TnSamples *samples, const TnSampledBinary *binary,
                       const char *const *given)
{
    g_autoptr(TnWords) paths = tn_words_new(NULL);
    const char *id =
        binary->build_id != NULL && strlen(binary->build_id) > 2 ? binary->build_id : NULL;

    tn_words_extend(paths, given);
    if (id != NULL) {
        tn_words_add(paths, binary->path, NULL);
        add_cached(paths, id);
    }

    g_autofree char *path = choose_file(samples, binary, paths);
    if ((path != NULL && has_debug_info(path)) || id == NULL
        || *(g_getenv("DEBUGINFOD_URLS") ?: "") == '\0')
        return g_steal_pointer(&path);
    if (path == NULL)
        ask_debuginfod(paths, "executable", id);
    ask_debuginfod(paths, "debuginfo", id);
    return choose_file(samples, binary, paths);
}

static bool is_among(const TnSamples *samples, const TnSampledBinary *binary,
                     const char *const *paths)
{
    for (; paths != NULL && *paths != NULL; paths++)
        if (samples_of(samples, *paths) == binary)
            return true;
    return false;
}

static bool is_system_library(const TnSampledBinary *binary, const TnWords *today)
{
    g_autofree char *name = g_path_get_basename(binary->path);

    for (const char *const *path = tn_words_argv(today); *path != NULL; path++)
        if (strncmp(strrchr(*path, '/') + 1, name, strcspn(name, ".-") + 1) == 0)
            return false;
    return g_regex_match_simple("^(\\[|(/usr)?/lib.*\\.so)", binary->path, G_REGEX_RAW, 0);
}

typedef struct {
    const TnEvidence *evidence;
    GMutex lock;
    double located; /* samples that have a line */
} LocatedSamples;

static void count_located(const TnSourceFunction *function, void *data)
{
    LocatedSamples *tally = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tally->lock);

    for (guint i = 0; i < function->spans->len; i++) {
        const TnSourceSpan *span = &g_array_index(function->spans, TnSourceSpan, i);

        if (span->location.line != 0)
            tally->located +=
                (double)tn_evidence_samples_in(tally->evidence, span->start, span->end);
    }
}

static double count_samples_with_lines(const TnSamples *samples, const char *path)
{
    g_autoptr(TnEvidence) evidence = tn_evidence_open(samples, path, NULL, NULL);
    g_autoptr(GArray) addresses = evidence != NULL ? tn_evidence_addresses(evidence) : NULL;
    LocatedSamples tally = {evidence};

    g_mutex_init(&tally.lock);
    if (evidence != NULL)
        tn_evidence_symbolize(evidence, addresses, count_located, &tally, NULL);
    g_mutex_clear(&tally.lock);
    return tally.located;
}

typedef struct {
    TnReleases *releases;
    const TnSamples *samples;
    const TnWords *today;
    double before, after; /* samples with lines */
} ReleaseSearch;

static bool adopt(ReleaseSearch *search, TnSampledBinary *binary, const char *path)
{
    TnReleases *releases = search->releases;
    double before = count_samples_with_lines(search->samples, path);

    releases->today = releases->today ?: tn_outline_read(tn_words_argv(search->today));
    binary->edits = tn_edits_new(path, releases->today);

    double after = count_samples_with_lines(search->samples, path);
    if (after == 0 || after < least_share_carried * before) {
        g_clear_pointer(&binary->edits, tn_edits_free);
        return false;
    }
    g_ptr_array_add(releases->edits, binary->edits);
    tn_words_add(releases->binaries, path, NULL);
    search->before += before;
    search->after += after;
    return true;
}

static bool take_given(ReleaseSearch *search, TnSampledBinary *binary, const char *path,
                       GError **error)
{
    if (path == NULL)
        return tn_fail(
            error, "--binary names only the debug information of %s\nName the file that ran too.",
            binary->path);
    if (!has_debug_info(path))
        return tn_fail(error,
                       "%s has no debug information\nName its separate debug file by another "
                       "--binary, or build releases with -g.",
                       path);
    return adopt(search, binary, path)
        || tn_fail(error,
                   "hardly any of the code that was sampled in %s is in this project's sources",
                   path);
}

static bool check_given(const TnSamples *samples, const char *const *given, GError **error)
{
    for (; given != NULL && *given != NULL; given++) {
        g_autoptr(TnElf) elf = tn_elf_open(*given, error);

        if (elf == NULL || tn_samples_find(samples, *given, tn_elf_build_id(elf), error) == NULL)
            return false;
    }
    return true;
}

TnReleases *tn_releases_find(TnSamples *samples, const TnWords *same, const char *const *given,
                             const TnWords *today, GError **error)
{
    g_autoptr(TnReleases) releases = g_new(TnReleases, 1);
    ReleaseSearch search = {releases, samples, today};

    *releases = (TnReleases){
        tn_words_new(NULL), .edits = g_ptr_array_new_with_free_func((GDestroyNotify)tn_edits_free)};
    if (!check_given(samples, given, error))
        return NULL;
    for (guint i = 0; i < samples->binaries->len; i++) {
        TnSampledBinary *binary = samples->binaries->pdata[i];
        bool is_given = is_among(samples, binary, given);

        if (((!is_given || binary->build_id != NULL)
             && is_among(samples, binary, tn_words_argv(same)))
            || (!is_given
                && ((double)binary->ips.total < least_share_of_samples * (double)samples->records
                    || is_system_library(binary, today))))
            continue;

        g_autofree char *path = find_file(samples, binary, given);
        if (is_given && !take_given(&search, binary, path, error))
            return NULL;
        if (!is_given && path != NULL && has_debug_info(path))
            adopt(&search, binary, path);
    }
    releases->carried = search.before > 0 ? search.after / search.before : 0;
    return g_steal_pointer(&releases);
}

void tn_releases_free(TnReleases *releases)
{
    g_ptr_array_unref(releases->edits);
    g_clear_pointer(&releases->today, tn_outline_free);
    g_array_unref(releases->binaries);
    g_free(releases);
}

bool tn_releases_fail_missing(const TnSamples *samples, GError **error)
{
    g_autoptr(GPtrArray) binaries = tn_samples_hottest(samples);
    g_autoptr(TnWords) none = tn_words_new(NULL);

    for (guint i = 0; i < binaries->len; i++) {
        const TnSampledBinary *binary = binaries->pdata[i];

        if (!is_system_library(binary, none))
            return tn_fail(
                error,
                "the recording is of another build, or another program: %s, with the build id %s\n"
                "If that is an older release, name its file, which must have debug information, "
                "with --binary.",
                binary->path, binary->build_id ?: _("missing"));
    }
    return tn_fail(
        error,
        "the recording has no samples in any program\nRecord this project's program, under load.");
}
