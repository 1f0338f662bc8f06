#include "tee/key.h"

#include "base/file.h"
#include "base/home.h"
#include "base/process.h"
#include "tee/application.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool run_openssl(const char *const *argv, GError **error)
{
    g_autofree char *output = tn_run_for_output(&(TnSpawn){.argv = argv}, error);

    return output != NULL;
}

/* iTrustee takes only RSA-4096. Of two builds that make one at once, the first to finish wins. */
static bool generate(const char *path, TnEvents *events, GError **error)
{
    g_autoptr(TnStep) step = tn_step_begin(events, "key", "Making a signing key");
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *aside = g_strconcat(path, ".XXXXXX", NULL);

    if (!tn_make_folders(folder, error))
        return false;

    tn_autofd int fd = g_mkstemp(aside);
    bool made = (fd >= 0 || tn_fail_errno(error, "cannot write %s", path))
        && run_openssl((const char *[]){"openssl", "genpkey", "-algorithm", "RSA", "-pkeyopt",
                                        "rsa_keygen_bits:4096", "-out", aside, NULL},
                       error)
        && (link(aside, path) == 0 || errno == EEXIST
            || tn_fail_errno(error, "cannot write %s", path));

    unlink(aside);
    if (made)
        tn_emit_note(events, "Your new signing key is %s. Keep it secret, and keep a copy.", path);
    return made && tn_step_done(step);
}

bool tn_tee_key_prepare(const TnProject *project, TnEvents *events, GError **error)
{
    g_autofree char *path = tn_signing_key_path(project);
    struct stat status;

    if (stat(path, &status) == 0) {
        if ((status.st_mode & (S_IRGRP | S_IROTH)) != 0)
            tn_emit_warning(events, "other users may read the signing key %s: `chmod 600` it",
                            path);
        return true;
    }
    if (tn_project_text(project, TN_TEE_SECTION, "key") == NULL)
        return generate(path, events, error);
    /* What is not a file's name may be the key itself, so it is not repeated. */
    return tn_project_fail(project, TN_TEE_SECTION, "key", error,
                           "cannot open the file that `key` names: %s\nGive the path of a PEM "
                           "private key, or remove the line to have one made.",
                           g_strerror(errno));
}

bool tn_tee_sign(const TnProject *project, const char *file, const char *signature, GError **error)
{
    g_autofree char *key = tn_signing_key_path(project);
    bool typed = g_getenv(TN_TEE_PASSPHRASE) == NULL;
    const char *argv[] = {"openssl", "dgst",    "-sha256",
                          "-sign",   key,       "-out",
                          signature, "-passin", "env:" TN_TEE_PASSPHRASE,
                          file,      NULL};

    if (typed) {
        argv[7] = file;
        argv[8] = NULL;
    }
    return run_openssl(argv, error) || tn_error_prefix(error, "cannot sign with %s", key)
        || tn_error_hint(error,
                         "It must be an RSA or EC private key. With no terminal, its passphrase "
                         "goes in %s.",
                         TN_TEE_PASSPHRASE);
}

static bool export_public_key(const TnProject *project, const char *to, GError **error)
{
    g_autofree char *public = tn_project_path(project, TN_TEE_SECTION, "public-key");
    g_autofree char *key = public != NULL ? g_strdup(public) : tn_signing_key_path(project);
    const char *option = g_getenv(TN_TEE_PASSPHRASE) != NULL ? "-passin" : NULL;

    if (!g_file_test(key, G_FILE_TEST_EXISTS))
        return tn_project_fail(project, TN_TEE_SECTION, public != NULL ? "public-key" : "key",
                               error,
                               "there is no key to check the package with\nSet `public-key` to the "
                               "path of its signer's, or run `tunan build` to sign it yourself.");
    return run_openssl((const char *[]){"openssl", "pkey", "-in", key, "-pubout", "-out", to,
                                        public != NULL ? "-pubin" : option,
                                        public != NULL ? NULL : "env:" TN_TEE_PASSPHRASE, NULL},
                       error)
        || tn_error_prefix(error, "cannot read the key %s", key);
}

bool tn_tee_verify(const TnProject *project, const char *file, const char *signature, bool *genuine,
                   GError **error)
{
    g_autofree char *public = g_strconcat(file, ".public", NULL);
    const char *argv[] = {"openssl",    "dgst",    "-sha256", "-verify", public,
                          "-signature", signature, file,      NULL};
    TnExit exit;

    if (!export_public_key(project, public, error)
        || !tn_run(&(TnSpawn){.argv = argv}, &exit, error))
        return false;
    *genuine = exit.status == 0;
    return true;
}

/* Where the first line such as "-----BEGIN RSA PRIVATE KEY-----" starts; *END gets its end. */
static const char *find_boundary(const char *text, const char *start, const char **end)
{
    static const char tail[] = "PRIVATE KEY-----";

    for (const char *at = text; (at = strstr(at, start)) != NULL; at++) {
        const char *label = at + strlen(start);

        *end = label + strspn(label, G_CSET_A_2_Z G_CSET_DIGITS " ");
        if (g_str_has_prefix(*end, "-----") && *end - label >= (int)strlen("PRIVATE KEY")
            && g_str_has_prefix(*end - strlen("PRIVATE KEY"), tail)) {
            *end += strlen("-----");
            return at;
        }
    }
    return NULL;
}

/* A message may name a key's first line with no key after it, and must not hide the whole log. A
 * logger may put words before each line, and only the last of a body is short. */
static TnKeyScan judge_line(const char *line, TnKeyScan scan)
{
    if (g_regex_match_simple("[A-Za-z0-9+/]{40}", line, G_REGEX_RAW, 0))
        return TN_KEY_SCAN_IN_BODY;
    return scan == TN_KEY_SCAN_IN_BODY
            || g_regex_match_simple("^\\S*\\s*$|Proc-Type:|DEK-Info:|-----END ", line, G_REGEX_RAW,
                                    0)
        ? TN_KEY_SCAN_INSIDE
        : TN_KEY_SCAN_OUTSIDE;
}

char *tn_tee_withhold_keys(const char *text, TnKeyScan *scan)
{
    TnKeyScan before = scan != NULL && *scan != TN_KEY_SCAN_OUTSIDE ? judge_line(text, *scan)
                                                                    : TN_KEY_SCAN_OUTSIDE;
    bool inside = before != TN_KEY_SCAN_OUTSIDE;
    GString *shown = g_string_new(NULL);
    const char *start, *end;

    while ((start = find_boundary(text, inside ? "-----END " : "-----BEGIN ", &end)) != NULL) {
        if (!inside)
            g_string_append(g_string_append_len(shown, text, start - text),
                            _("[private key withheld]"));
        inside = !inside;
        text = end;
    }
    if (!inside)
        g_string_append(shown, text);
    if (scan != NULL)
        *scan = inside ? MAX(before, TN_KEY_SCAN_INSIDE) : TN_KEY_SCAN_OUTSIDE;
    return g_string_free(shown, before != TN_KEY_SCAN_OUTSIDE && shown->len == 0);
}
