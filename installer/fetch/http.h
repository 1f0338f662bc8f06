#pragma once

/* Getting bytes over HTTP and HTTPS, through libcurl, which reads the proxy variables itself.
 * CURL_CA_BUNDLE, SSL_CERT_FILE and SSL_CERT_DIR name the authorities to trust. A redirect may
 * lead to HTTPS from anywhere, to HTTP only from HTTP, and nowhere else. */

#include "base/events.h"

/* Takes the next bytes. `total` is the size of the whole file, or zero if the server does not
 * say. Returning false, with `error` set, ends the transfer. */
typedef bool (*TnHttpSink)(void *context, const void *data, size_t size, guint64 total,
                           GError **error);

/* Gives `sink` every byte of `url` from `offset` on, each exactly once, whether the server honours
 * ranges or not. A file no longer than `offset` gives nothing, and is no error. A broken transfer
 * is taken up again for as long as it makes headway, and after the wait that the server asks for.
 * Status 404 is TN_ERROR_NOT_FOUND. */
bool tn_http_get(const char *url, guint64 offset, TnHttpSink sink, void *context, TnEvents *events,
                 GError **error);

/* A small file, such as a digest or a signature. `url` may be a file URL too. */
GBytes *tn_http_get_small(const char *url, TnEvents *events, GError **error);

bool tn_http_is_secure(const char *url);

/* Whether bytes are the start of a page, which a server may send for any path with status 200. */
bool tn_http_is_page(const char *data, size_t size);
