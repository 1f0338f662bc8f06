#include "installer/release.h"

#include "base/process.h"
#include "base/secret/secrets.h"
#include "installer/version.h"

#include <string.h>

#define SECTION "toolchain"
#define DIGEST_LENGTH 64

typedef struct {
    const char *key;
    size_t offset;
} Member;

static const Member strings[] = {
    {"name", offsetof(TnRelease, name)},
    {"version", offsetof(TnRelease, version)},
    {"architecture", offsetof(TnRelease, architecture)},
    {"url", offsetof(TnRelease, url)},
    {"sha256", offsetof(TnRelease, sha256)},
    {"digest-source", offsetof(TnRelease, digest_source)},
    {"signature-key", offsetof(TnRelease, signature_key)},
    {"channel", offsetof(TnRelease, channel)},
    {"cc", offsetof(TnRelease, cc)},
    {"cxx", offsetof(TnRelease, cxx)},
    {"fc", offsetof(TnRelease, fc)},
    {"java", offsetof(TnRelease, java)},
    {"smoke", offsetof(TnRelease, smoke)},
};

static const Member lists[] = {
    {"packages", offsetof(TnRelease, packages)},
    {"exact", offsetof(TnRelease, exact)},
    {"path", offsetof(TnRelease, path)},
    {"libraries", offsetof(TnRelease, libraries)},
    {"needs", offsetof(TnRelease, needs)},
    {"programs", offsetof(TnRelease, programs)},
    {"environment", offsetof(TnRelease, variables)},
};

#define STRING(release, i) G_STRUCT_MEMBER(char *, release, strings[i].offset)
#define LIST(release, i) G_STRUCT_MEMBER(char **, release, lists[i].offset)

void tn_release_free(TnRelease *release)
{
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(STRING(release, i));
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(LIST(release, i));
    g_free(release);
}

TnRelease *tn_release_copy(const TnRelease *release)
{
    TnRelease *copy = g_new0(TnRelease, 1);

    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        STRING(copy, i) = g_strdup(STRING(release, i));
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        LIST(copy, i) = g_strdupv(LIST(release, i));
    copy->keep_outside_links = release->keep_outside_links;
    return copy;
}

TnRelease *tn_release_read(const TnIni *ini, const char *section, GError **error)
{
    g_autoptr(TnRelease) release = g_new0(TnRelease, 1);

    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++) {
        const char *value = tn_ini_get(ini, section, strings[i].key);

        STRING(release, i) = value != NULL && *value != '\0' ? g_strdup(value) : NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_auto(GStrv) words = tn_ini_get_words(ini, section, lists[i].key, error);

        if (words == NULL)
            return NULL;
        LIST(release, i) = words[0] != NULL ? g_steal_pointer(&words) : NULL;
    }
    if (!tn_ini_get_bool(ini, section, "keep-outside-links", &release->keep_outside_links, error))
        return NULL;
    return g_steal_pointer(&release);
}

TnRelease *tn_release_parse(const char *text)
{
    g_autoptr(TnIni) ini = tn_ini_parse("receipt", text, strlen(text), NULL);
    g_autoptr(TnRelease) release = ini != NULL ? tn_release_read(ini, SECTION, NULL) : NULL;

    if (release == NULL || g_strcmp0(tn_ini_get(ini, SECTION, "format"), TN_RELEASE_FORMAT) != 0
        || release->architecture == NULL || release->name == NULL
        || !tn_version_is_word(release->name)
        || (release->version != NULL && !tn_version_is_word(release->version)))
        return NULL;
    return g_steal_pointer(&release);
}

char *tn_release_print(const TnRelease *release)
{
    GString *text = g_string_new("[" SECTION "]\nformat = " TN_RELEASE_FORMAT "\n");

    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        if (STRING(release, i) != NULL)
            g_string_append_printf(text, "%s = %s\n", strings[i].key, STRING(release, i));
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (LIST(release, i) != NULL) {
            g_autofree char *words = tn_shell_join((const char *const *)LIST(release, i));

            g_string_append_printf(text, "%s = %s\n", lists[i].key, words);
        }
    if (release->keep_outside_links)
        g_string_append(text, "keep-outside-links = yes\n");
    return g_string_free(text, false);
}

char *tn_release_label(const TnRelease *release)
{
    return g_strjoin(" ", release->name, release->version, NULL);
}

static bool has_package(char **packages, const char *package)
{
    const char *digest = strrchr(package, '#');

    for (; digest != NULL && *packages != NULL; packages++)
        if (g_str_has_suffix(*packages, digest))
            return true;
    return false;
}

bool tn_release_differs(const TnRelease *a, const TnRelease *b)
{
    if (a->exact != NULL && b->exact != NULL) {
        for (char **package = a->exact; *package != NULL; package++)
            if (!has_package(b->exact, *package))
                return true;
        return g_strv_length(a->exact) != g_strv_length(b->exact);
    }
    return (a->sha256 != NULL || a->exact != NULL) && (b->sha256 != NULL || b->exact != NULL)
        && g_strcmp0(a->sha256, b->sha256) != 0;
}

const char *tn_release_digest_source(const TnRelease *release)
{
    const char *source = release->digest_source;

    return source != NULL && *source != '\0' ? _(source) : _("the command");
}

bool tn_release_adopt(TnRelease **wanted, const TnRelease *installed, GError **error)
{
    if (tn_release_differs(*wanted, installed))
        return tn_fail(error,
                       "what is installed under this name is not what %s demands\n"
                       "To replace it, first run `tunan remove %s@%s`.",
                       tn_release_digest_source(*wanted), installed->name, installed->version);

    g_autoptr(TnRelease) before = *wanted;
    *wanted = tn_release_copy(installed);
    if (before->url != NULL && installed->url != NULL)
        tn_release_set(&(*wanted)->url, before->url);
    return true;
}

void tn_release_set(char **member, const char *value)
{
    char *copy = g_strdup(value);

    g_free(*member);
    *member = copy;
}

char *tn_release_parse_digest(const char *text)
{
    if (g_str_has_prefix(text, "\xEF\xBB\xBF"))
        text += 3;
    text += strspn(text, " \t\r\n");
    if (g_ascii_strncasecmp(text, "sha256:", 7) == 0)
        text += 7;
    if (strspn(text, "0123456789abcdefABCDEF") != DIGEST_LENGTH
        || (text[DIGEST_LENGTH] != '\0' && !g_ascii_isspace(text[DIGEST_LENGTH])))
        return NULL;
    return g_ascii_strdown(text, DIGEST_LENGTH);
}

char *tn_release_public_url(const char *url)
{
    const char *separator = strstr(url, "://");
    const char *host = separator != NULL ? separator + 3 : url;
    const char *at = memrchr(host, '@', strcspn(host, "/?#"));
    g_autofree char *bare = g_strdup_printf("%.*s%s", (int)(host - url), url, at ? at + 1 : host);

    return tn_secrets_redact(tn_secrets(), bare, TN_SECRETS_FORMS);
}

char *tn_release_file_name(const char *url)
{
    g_autofree char *path = g_strndup(url, strcspn(url, "?#"));
    g_autofree char *name = g_path_get_basename(path);
    char *decoded = g_uri_unescape_string(name, "/");

    return decoded != NULL ? decoded : g_steal_pointer(&name);
}
