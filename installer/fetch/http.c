#include "installer/fetch/http.h"

#include "base/error.h"
#include "base/file.h"
#include "base/home.h"
#include "base/interrupt.h"
#include "config.h"
#include "installer/release.h"

#include <curl/curl.h>
#include <string.h>
#include <sys/mman.h>

#define MOST_REDIRECTS 10
#define MOST_VAIN_ATTEMPTS 5
#define FIRST_PAUSE (G_USEC_PER_SEC / 10)
#define CONNECT_SECONDS 30L
#define STALL_SECONDS 60L
#define LONGEST_WAIT_SECONDS 900
#define LARGEST_SMALL_FILE 65536

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

typedef struct {
    CURL *curl;
    TnHttpSink sink;
    void *context;
    GError *error;    /* why the transfer was stopped from this side */
    guint64 wanted;   /* the offset of the next byte for the sink */
    guint64 position; /* the offset of the next byte of this response */
    guint64 start;    /* the offset at which this response's body began */
    guint64 total;    /* the size of the file, if this response is a part and says so */
    double wait;      /* the seconds that this response asks for, by Retry-After */
    bool answered;    /* the server has been reached at least once */
    char message[CURL_ERROR_SIZE];
} Download;

bool tn_http_is_secure(const char *url)
{
    return g_ascii_strncasecmp(url, "https://", 8) == 0;
}

bool tn_http_is_page(const char *data, size_t size)
{
    size_t start = 0;

    while (start < size && data[start] != '\0'
           && strchr(" \t\r\n\xEF\xBB\xBF", data[start]) != NULL)
        start++;
    return start < size && data[start] == '<';
}

static long status_of(const Download *transfer)
{
    long status = 0;

    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static size_t on_header(char *data, size_t one, size_t size, void *context)
{
    Download *transfer = context;
    g_autofree char *line = g_ascii_strdown(data, (gssize)size);

    if (status_of(transfer) == 206 && g_str_has_prefix(line, "content-range:")) {
        transfer->start = g_ascii_strtoull(line + strcspn(line, G_CSET_DIGITS), NULL, 10);
        transfer->position = transfer->start;
        transfer->total =
            g_ascii_strtoull(strrchr(line, '/') ? strrchr(line, '/') + 1 : "", NULL, 10);
    } else if (g_str_has_prefix(line, "retry-after:")) {
        const char *value = g_strstrip(line + strlen("retry-after:"));

        transfer->wait = value[strspn(value, G_CSET_DIGITS)] == '\0'
            ? g_ascii_strtod(value, NULL)
            : difftime(curl_getdate(value, NULL), time(NULL));
    }
    return one * size;
}

static size_t on_body(char *data, size_t one, size_t size, void *context)
{
    Download *transfer = context;
    long status = status_of(transfer);
    curl_off_t length = -1;

    if (status != 200 && status != 206)
        return one * size;
    if (transfer->position > transfer->wanted) {
        tn_fail(&transfer->error, "the server sent another part of the file than was asked for");
        return 0;
    }

    /* A server that ignores the range starts over, with bytes that the sink already has. */
    size_t known = MIN(size, transfer->wanted - transfer->position);
    curl_easy_getinfo(transfer->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    if (known < size
        && !transfer->sink(transfer->context, data + known, size - known,
                           transfer->total
                               ?: length < 0 ? 0
                                             : transfer->start + length,
                           &transfer->error))
        return 0;
    transfer->position += size;
    transfer->wanted += size - known;
    return size;
}

/* The libcurl of a self-contained tarball knows only where Debian keeps its authorities. The
 * tarball's own list, whose presence shows that this is one, serves a machine that has none. */
static void find_machine_authorities(CURL *curl)
{
    g_autofree char *carried = tn_share_path("authorities.pem");
    const char *const places[] = {"/etc/pki/tls/certs/ca-bundle.crt",
                                  "/etc/ssl/certs/ca-certificates.crt", "/etc/ssl/ca-bundle.pem",
                                  "/etc/ssl/cert.pem"};
    const char *found = carried;

    if (!g_file_test(carried, G_FILE_TEST_EXISTS))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(places) && found == carried; i++)
        if (g_file_test(places[i], G_FILE_TEST_EXISTS))
            found = places[i];
    curl_easy_setopt(curl, CURLOPT_CAINFO, found);
}

/* libcurl takes one file of authorities and reads neither variable, and sites often set one of
 * the two for everybody while a user sets the other. The descriptor lives as long as we do. */
static bool trust_authorities(CURL *curl, GError **error)
{
    static const char *const variables[] = {"CURL_CA_BUNDLE", "SSL_CERT_FILE"};
    g_autoptr(GString) joined = g_string_new(NULL);
    const char *folder = g_getenv("SSL_CERT_DIR");

    if (folder != NULL && folder[0] != '\0')
        curl_easy_setopt(curl, CURLOPT_CAPATH, folder);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *path = g_getenv(variables[i]);
        g_autofree char *text = NULL;

        if (path == NULL || path[0] == '\0')
            continue;
        if ((text = tn_read_file(path, SIZE_MAX, NULL, error)) == NULL)
            return tn_error_prefix(error, "%s", variables[i]);
        g_string_append_printf(joined, "%s\n", text);
    }
    if (joined->len == 0)
        return true;

    int file = memfd_create("authorities", MFD_CLOEXEC);
    if (file < 0 || !tn_write_all(file, joined->str, joined->len, "memory", NULL))
        return tn_fail_errno(error, "cannot gather the certificate authorities");

    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    curl_easy_setopt(curl, CURLOPT_CAINFO, path);
    return true;
}

static int on_tick(void *context, curl_off_t total, curl_off_t done, curl_off_t upload_total,
                   curl_off_t uploaded)
{
    Download *transfer = context;

    return transfer->error != NULL || !tn_check_interrupt(&transfer->error);
}

static void configure(Download *transfer)
{
    CURL *curl = transfer->curl;

    curl_easy_setopt(curl, CURLOPT_USERAGENT, "tunan/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
    curl_easy_setopt(curl, CURLOPT_PROXYAUTH, CURLAUTH_ANY);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 512L * 1024);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, STALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->message);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_tick);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
}

static bool may_redirect(const char *from, const char *to, int count, GError **error)
{
    g_autofree char *shown = tn_release_public_url(to);

    if (count >= MOST_REDIRECTS)
        return tn_fail(error, "the server redirects in a loop");
    if (tn_http_is_secure(to)
        || (!tn_http_is_secure(from) && g_ascii_strncasecmp(to, "http://", 7) == 0))
        return true;
    return tn_fail(error, "refusing a redirect from %s to %s",
                   tn_http_is_secure(from) ? "HTTPS" : "HTTP", shown);
}

/* Redirects are followed here because libcurl's own rule looks at each target alone, and would
 * let HTTP lead to HTTPS and back. */
static CURLcode request(Download *transfer, const char *first_url)
{
    g_autofree char *url = g_strdup(first_url);
    g_autofree char *range = g_strdup_printf("%" G_GUINT64_FORMAT "-", transfer->wanted);

    curl_easy_setopt(transfer->curl, CURLOPT_RANGE, transfer->wanted > 0 ? range : NULL);
    for (int count = 0;; count++) {
        const char *next = NULL;

        transfer->start = transfer->position = transfer->total = 0;
        transfer->wait = 0;
        curl_easy_setopt(transfer->curl, CURLOPT_URL, url);
        CURLcode code = curl_easy_perform(transfer->curl);
        transfer->answered |= status_of(transfer) != 0;
        curl_easy_getinfo(transfer->curl, CURLINFO_REDIRECT_URL, &next);
        if (code != CURLE_OK || next == NULL || !may_redirect(url, next, count, &transfer->error))
            return code;
        tn_release_set(&url, next);
    }
}

static bool is_worth_repeating(const Download *transfer, CURLcode code)
{
    long status = status_of(transfer);

    if (code == CURLE_OK)
        return status == 206 || status == 408 || status == 429 || status >= 500;
    return transfer->answered || code == CURLE_RECV_ERROR || code == CURLE_GOT_NOTHING;
}

static bool explain(const Download *transfer, CURLcode code, GError **error)
{
    const char *message = transfer->message[0] ? transfer->message : curl_easy_strerror(code);

    if (code == CURLE_OK && status_of(transfer) == 206)
        return tn_fail(error,
                       "the server keeps sending a part of the file that it has sent already");
    if (code == CURLE_OK)
        return tn_fail_as(error, status_of(transfer) == 404 ? TN_ERROR_NOT_FOUND : TN_ERROR_FAILED,
                          "the server answered with HTTP status %ld", status_of(transfer));
    if (code == CURLE_SSL_CACERT || code == CURLE_SSL_CACERT_BADFILE)
        return tn_fail(error,
                       "%s\nIf your network has its own certificate authority, name its PEM file "
                       "in SSL_CERT_FILE or CURL_CA_BUNDLE.",
                       message);
    if (!transfer->answered)
        return tn_fail(error, "%s\nBehind a proxy, check https_proxy and no_proxy.", message);
    return tn_fail(
        error, "the transfer keeps breaking off: %s\nRun the command again to resume it.", message);
}

/* A part may be shorter than the range that was asked for. Where it doesn't give the file's size,
 * only a request past the end tells. */
static bool is_complete(const Download *transfer, guint64 before)
{
    long status = status_of(transfer);

    return status == 200 || (status == 416 && before > 0)
        || (status == 206 && transfer->total > 0 && transfer->wanted >= transfer->total);
}

static bool pause_before_attempt(const Download *transfer, int vain, TnEvents *events,
                                 GError **error)
{
    g_autofree char *asked = tn_format_duration(MIN(transfer->wait, G_MAXINT / 2));

    if (transfer->wait > LONGEST_WAIT_SECONDS)
        return tn_fail(error,
                       "the server is busy, and asks for a wait of %s\nRun the command again then.",
                       asked);
    if (transfer->wait > 0)
        tn_emit_note(events, "The server is busy; waiting %s, as it asks.", asked);

    gint64 end = g_get_monotonic_time()
        + MAX((gint64)(transfer->wait * G_USEC_PER_SEC), FIRST_PAUSE << vain);
    while (g_get_monotonic_time() < end && tn_interrupt_signal() == 0)
        g_usleep(FIRST_PAUSE);
    return tn_check_interrupt(error);
}

bool tn_http_get(const char *url, guint64 offset, TnHttpSink sink, void *context, TnEvents *events,
                 GError **error)
{
    g_autoptr(CURL) curl = curl_easy_init();
    Download transfer = {.curl = curl, .sink = sink, .context = context, .wanted = offset};

    configure(&transfer);
    find_machine_authorities(curl);
    if (!trust_authorities(curl, error))
        return false;
    for (int vain = 0;;) {
        guint64 before = transfer.wanted;
        CURLcode code = request(&transfer, url);

        if (transfer.error != NULL) {
            g_propagate_error(error, transfer.error);
            return false;
        }
        if (code == CURLE_OK && is_complete(&transfer, before))
            return true;
        vain = transfer.wanted > before ? 0 : vain + 1;
        if (vain == MOST_VAIN_ATTEMPTS || !is_worth_repeating(&transfer, code))
            return explain(&transfer, code, error);
        if (vain > 0 && !pause_before_attempt(&transfer, vain, events, error))
            return false;
    }
}

static bool gather(void *context, const void *data, size_t size, guint64 total, GError **error)
{
    GByteArray *bytes = context;

    if (MAX(total, bytes->len + size) > LARGEST_SMALL_FILE)
        return tn_fail(error, "the file is far too large to be a digest or a signature");
    g_byte_array_append(bytes, data, size);
    return true;
}

GBytes *tn_http_get_small(const char *url, TnEvents *events, GError **error)
{
    g_autofree char *path = g_filename_from_uri(url, NULL, NULL);
    g_autoptr(GByteArray) bytes = g_byte_array_new();

    if (path != NULL) {
        size_t size = 0;
        char *contents = tn_read_file(path, LARGEST_SMALL_FILE, &size, error);

        return contents != NULL ? g_bytes_new_take(contents, size) : NULL;
    }
    return tn_http_get(url, 0, gather, bytes, events, error) ? g_bytes_new(bytes->data, bytes->len)
                                                             : NULL;
}
