#include "installer/fetch/download.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "installer/cache.h"
#include "installer/fetch/extract.h"
#include "installer/fetch/http.h"
#include "installer/fetch/pipe.h"
#include "installer/fetch/sha256.h"
#include "installer/fetch/tree.h"
#include "installer/fetch/trust.h"
#include "installer/fetch/unpack.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const TnTask *task;
    const char *whole; /* the archive: the user's own file, or its place in the cache */
    bool is_cached;
    TnUnpacker *unpacker; /* or NULL */
    TnStep *step;
    TnSha256 *hash;
    const char *partial;
    int partial_fd;
    guint64 size;
    bool replayed; /* bytes from an earlier run went into this attempt */
    bool spoilt;   /* the bytes so far are not worth keeping */
} Flow;

static bool pass_on(Flow *flow, const void *data, size_t size, guint64 total, GError **error)
{
    if (flow->size == 0 && tn_http_is_page(data, size))
        return tn_fail(error,
                       flow->is_cached ? N_("the server sent an HTML page, not an archive")
                                       : N_("the file is an HTML page, not an archive"));
    flow->size += size;
    if (MAX(flow->size, total) > TN_EXTRACT_MOST_BYTES)
        return tn_fail(error, "the archive is larger than the limit of %d GiB",
                       (int)(TN_EXTRACT_MOST_BYTES >> 30));
    if (flow->unpacker != NULL && !tn_unpacker_feed(flow->unpacker, data, size, error))
        return false;
    tn_sha256_add(flow->hash, data, size);
    return true;
}

static bool on_download(void *context, const void *data, size_t size, guint64 total, GError **error)
{
    Flow *flow = context;

    flow->spoilt = !tn_write_all(flow->partial_fd, data, size, flow->partial, error)
        || !pass_on(flow, data, size, total, error);
    tn_step_progress(flow->step, flow->size, total, TN_UNIT_BYTES);
    return !flow->spoilt;
}

static bool replay(Flow *flow, int fd, const char *path, GError **error)
{
    g_autofree char *block = g_malloc(TN_PIPE_BLOCK_SIZE);
    struct stat status;
    ssize_t size;

    if (fd < 0 || fstat(fd, &status) != 0)
        return tn_fail_errno(error, "cannot read %s", path);
    if (!S_ISREG(status.st_mode))
        return tn_fail(error, "%s is not a plain file", path);
    while ((size = read(fd, block, TN_PIPE_BLOCK_SIZE)) > 0) {
        flow->replayed = true;
        flow->spoilt = !pass_on(flow, block, size, status.st_size, error);
        if (flow->spoilt || !tn_check_interrupt(error))
            return false;
        if (path == flow->whole)
            tn_step_progress(flow->step, flow->size, status.st_size, TN_UNIT_BYTES);
    }
    return size == 0 || tn_fail_errno(error, "cannot read %s", path);
}

static bool check_digest(Flow *flow, bool *matches, GError **error)
{
    const TnRelease *release = flow->task->release;
    g_autofree char *digest = tn_sha256_finish(flow->hash);

    *matches = g_str_equal(digest, release->sha256);
    flow->spoilt = !*matches;
    return *matches
        || tn_fail(error,
                   "the archive's SHA-256 digest does not match: it is truncated, altered or "
                   "another file\n"
                   "expected %s, from %s\ngot      %s, over %ju bytes",
                   release->sha256, tn_release_digest_source(release), digest,
                   (uintmax_t)flow->size);
}

static bool read_whole(Flow *flow, bool *matches, GError **error)
{
    tn_autofd int fd = open(flow->whole, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (replay(flow, fd, flow->whole, error) && check_digest(flow, matches, error))
        return true;
    if (flow->is_cached && !*matches)
        unlink(flow->whole);
    return false;
}

static bool download_rest(Flow *flow, bool *matches, GError **error)
{
    g_autofree char *partial = g_strconcat(flow->whole, "~partial", NULL);
    tn_autofd int fd = open(partial, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);

    flow->partial = partial;
    flow->partial_fd = fd;
    if (replay(flow, fd, partial, error)
        && tn_http_get(flow->task->release->url, flow->size, on_download, flow, flow->task->events,
                       error)
        && check_digest(flow, matches, error))
        return rename(partial, flow->whole) == 0
            || tn_fail_errno(error, "cannot keep %s", flow->whole);
    if ((flow->spoilt && tn_interrupt_signal() == 0) || flow->size == 0)
        unlink(partial);
    return false;
}

/* Sets `*stale` if the failure may be due to what an earlier run left, which is gone now. */
static bool attempt(const TnTask *task, const char *whole, bool is_cached, const char *staging,
                    bool *stale, GError **error)
{
    bool is_here = !is_cached || g_file_test(whole, G_FILE_TEST_EXISTS);

    if (!is_here && task->offline)
        return tn_trust_fail_uncached(error);

    g_autofree char *folder = staging ? g_build_filename(staging, "unpacked", NULL) : NULL;
    g_autofree char *journal = staging ? g_build_filename(staging, "journal", NULL) : NULL;
    if (staging != NULL && !(tn_remove_tree(folder, error) && tn_remove_tree(journal, error)))
        return false;

    g_autoptr(TnStep) step =
        tn_step_begin(task->events, "download", "%s %s %s", is_here ? "Reading" : "Downloading",
                      task->release->name, task->release->version);
    g_autoptr(TnUnpacker) unpacker = staging != NULL ? tn_unpacker_new(folder, journal) : NULL;
    g_autoptr(TnSha256) hash = tn_sha256_new();
    Flow flow = {.task = task,
                 .whole = whole,
                 .is_cached = is_cached,
                 .unpacker = unpacker,
                 .step = step,
                 .hash = hash};
    bool matches = true;
    bool done = (is_here ? read_whole : download_rest)(&flow, &matches, error);

    *stale = !matches && is_cached && flow.replayed && !task->offline;
    return done && (unpacker == NULL || tn_unpacker_finish(unpacker, whole, error))
        && tn_step_done(step);
}

static bool fetch(const TnTask *task, const char *whole, bool is_cached, const char *staging,
                  GError **error)
{
    g_autofree char *shown = tn_release_public_url(task->release->url);
    g_autoptr(GError) cause = NULL;
    bool stale = false;

    if (attempt(task, whole, is_cached, staging, &stale, &cause))
        return true;
    if (stale) {
        tn_emit_note(task->events, "%s %s: what was cached is damaged; starting afresh.",
                     task->release->name, task->release->version);
        g_clear_error(&cause);
        if (attempt(task, whole, is_cached, staging, &stale, &cause))
            return true;
    }

    bool is_the_disk = g_error_matches(cause, TN_ERROR, TN_ERROR_NO_ROOM);
    g_propagate_error(error, g_steal_pointer(&cause));
    if (is_the_disk)
        return tn_error_hint(
            error,
            "Make room, with `tunan gc` for one, or set TUNAN_HOME to a folder on another disk.");
    if (!is_cached)
        return tn_error_hint(error, "from %s", whole);
    return tn_error_hint(
        error, "from %s\nCheck --mirror, or download the file yourself and pass it with --from.",
        shown);
}

/* Returns the path of the verified archive, which stays in place while `*claim` is held. */
static char *get_archive(TnTask *task, const char *staging, TnClaim **claim, GError **error)
{
    if (!tn_trust_establish(task, error))
        return NULL;

    g_autofree char *label = tn_release_label(task->release);
    g_autofree char *whole = g_filename_from_uri(task->release->url, NULL, NULL);
    bool is_cached = whole == NULL;
    if (is_cached) {
        whole = tn_trust_cache_entry(task->release);
        *claim = tn_cache_claim(whole, label, task->events, error);
        if (*claim == NULL)
            return NULL;
    }
    return fetch(task, whole, is_cached, staging, error) ? g_steal_pointer(&whole) : NULL;
}

char *tn_download_tree(TnTask *task, const char *staging, GError **error)
{
    g_autoptr(TnClaim) claim = NULL;
    g_autofree char *archive = get_archive(task, staging, &claim, error);
    g_autofree char *folder = g_build_filename(staging, "unpacked", NULL);
    g_autofree char *journal = g_build_filename(staging, "journal", NULL);

    return archive != NULL
        ? tn_tree_settle(folder, journal, task->release->keep_outside_links, error)
        : NULL;
}

static bool copy_out(const char *from, const char *to, GError **error)
{
    mode_t mask = umask(0);

    umask(mask);
    return tn_copy_file(from, to, error)
        && (chmod(to, 0666 & ~mask) == 0 || tn_fail_errno(error, "cannot write %s", to));
}

bool tn_task_download(TnTask *task, GError **error)
{
    if (task->release->packages != NULL)
        return tn_fail(error,
                       "it is made by conda for the path where it runs, so there is no archive\n"
                       "Deploy it with --host, or give the other machine a conda mirror.");

    g_autoptr(TnClaim) claim = NULL;
    g_autofree char *archive = get_archive(task, NULL, &claim, error);
    g_autofree char *name = tn_release_file_name(task->release->url);
    g_autofree char *signature = tn_trust_cached_signature(task->release);

    task->status = "downloaded";
    task->path = g_build_filename(task->place, name, NULL);

    g_autofree char *signature_copy = g_strconcat(task->path, TN_TRUST_SIGNATURE_SUFFIX, NULL);
    return archive != NULL && tn_make_folders(task->place, error)
        && copy_out(archive, task->path, error)
        && (task->release->signature_key == NULL || copy_out(signature, signature_copy, error));
}
