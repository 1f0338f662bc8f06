#include "installer/fetch/trust.h"

#include "base/file.h"
#include "installer/cache.h"
#include "installer/fetch/http.h"
#include "installer/fetch/sha256.h"

#include <string.h>

static const char *how_to_give_one(void)
{
    return _("Get the archive's SHA-256 from a source you trust, and pass it with --sha256.");
}

static char *entry_name(const TnRelease *release, const char *digest)
{
    return g_strjoin("@", release->name, release->version, release->architecture, digest, NULL);
}

char *tn_trust_cache_entry(const TnRelease *release)
{
    g_autofree char *name = entry_name(release, release->sha256);

    return tn_cache_path(name);
}

char *tn_trust_cached_signature(const TnRelease *release)
{
    g_autofree char *entry = tn_trust_cache_entry(release);

    return g_strconcat(entry, "~signature", NULL);
}

/* A suffix belongs to the path, in front of any query. */
static char *beside(const char *url, const char *suffix)
{
    int length = (int)strcspn(url, "?#");

    return g_strdup_printf("%.*s%s%s", length, url, suffix, url + length);
}

static bool take_cached_digest(TnRelease *release, GError **error)
{
    g_autofree char *folder = tn_cache_path(NULL);
    g_autofree char *start = entry_name(release, "");
    g_autoptr(GPtrArray) names = tn_list_folder(folder, NULL);

    for (guint i = 0; names != NULL && i < names->len; i++) {
        const char *name = names->pdata[i];
        char *digest =
            g_str_has_prefix(name, start) ? tn_release_parse_digest(name + strlen(start)) : NULL;

        if (digest != NULL && release->sha256 != NULL) {
            g_free(digest);
            return tn_fail(error, "the cache has two archives of it\nChoose one with --sha256.");
        }
        release->sha256 = digest ?: release->sha256;
    }
    tn_release_set(&release->digest_source, N_("an earlier download"));
    return release->sha256 != NULL || tn_trust_fail_uncached(error);
}

bool tn_trust_fail_uncached(GError **error)
{
    return tn_fail(error,
                   "it is not in the cache, and --offline forbids downloading it\n"
                   "Get it elsewhere with `tunan install --download DIR`, and pass --from.");
}

static bool take_published_digest(TnRelease *release, TnEvents *events, GError **error)
{
    g_autofree char *url = beside(release->url, ".sha256");
    g_autofree char *shown = tn_release_public_url(url);
    g_autoptr(GBytes) bytes = tn_http_get_small(url, events, error);

    if (g_error_matches(*error, TN_ERROR, TN_ERROR_NOT_FOUND)) {
        g_clear_error(error);
        return tn_fail(
            error,
            "there is no digest to check it by: no lock file or recipe has one, and the server "
            "has no %s\nNothing was downloaded. %s"
            "\nOr take a version that `tunan list --available --json` gives with a sha256.",
            shown, how_to_give_one());
    }
    if (bytes != NULL) {
        g_autofree char *text =
            g_strndup(g_bytes_get_data(bytes, NULL) ?: "", g_bytes_get_size(bytes));

        release->sha256 = tn_release_parse_digest(text);
        tn_release_set(&release->digest_source, N_("the server's .sha256 file, over HTTPS"));
        if (release->sha256 != NULL)
            return true;
        tn_fail(error,
                tn_http_is_page(text, strlen(text))
                    ? N_("the server sent an HTML page, not a digest")
                    : N_("the server sent something else, not a digest"));
    }
    tn_error_prefix(error, "cannot get its digest");
    return tn_error_hint(error, "from %s\nCheck --mirror. Or: %s", shown, how_to_give_one());
}

static bool settle_digest(const TnTask *task, GError **error)
{
    bool is_local = g_str_has_prefix(task->release->url, "file:");

    if (task->release->sha256 != NULL)
        return true;
    if (task->offline && !is_local)
        return take_cached_digest(task->release, error);
    if (tn_http_is_secure(task->release->url))
        return take_published_digest(task->release, task->events, error);
    return tn_fail(error,
                   "refusing an archive with no digest to check it by\n"
                   "No lock file or recipe has one, and a .sha256 file counts only over "
                   "HTTPS.\n%s",
                   how_to_give_one());
}

static bool keep_signature(const TnRelease *release, GBytes *signature, GError **error)
{
    g_autofree char *entry = tn_trust_cache_entry(release);
    g_autofree char *path = tn_trust_cached_signature(release);
    g_autoptr(TnClaim) claim = tn_cache_claim(entry, release->name, NULL, error);

    return claim != NULL
        && tn_write_file(path, g_bytes_get_data(signature, NULL), g_bytes_get_size(signature),
                         error);
}

static bool check_signature(const TnTask *task, GError **error)
{
    const TnRelease *release = task->release;
    g_autofree char *key = g_filename_from_uri(release->signature_key, NULL, NULL);
    g_autofree char *cached = tn_trust_cached_signature(release);
    g_autofree char *url = task->offline && !g_str_has_prefix(release->url, "file:")
        ? g_filename_to_uri(cached, NULL, NULL)
        : beside(release->url, TN_TRUST_SIGNATURE_SUFFIX);
    g_autofree char *shown = tn_release_public_url(url);

    if (key == NULL)
        return tn_fail(error, "the recipe's signature-key must be a file on this machine");

    g_autoptr(GBytes) signature = tn_http_get_small(url, task->events, error);
    if (signature == NULL) {
        tn_error_prefix(error, "cannot get the signature that its recipe demands");
        return tn_error_hint(error, "from %s", shown);
    }
    if (!tn_sha256_check_signature(release->sha256, signature, key, error))
        return false;
    tn_emit_note(task->events, "%s %s: its digest is signed by %s.", release->name,
                 release->version, key);
    return keep_signature(release, signature, error);
}

bool tn_trust_establish(TnTask *task, GError **error)
{
    return settle_digest(task, error)
        && (task->release->signature_key == NULL || check_signature(task, error));
}
