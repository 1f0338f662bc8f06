#include "ui/server/guard.h"

#include "ui/door.h"

#include <string.h>

/* Their constants' names differ between versions of the library. */
enum {
    STATUS_TOO_LARGE = 413,
};

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* It takes the same time wherever the first difference is. */
static bool has_token(const char *url, const char *token)
{
    unsigned difference = 0;

    if (strlen(url) < TN_UI_TOKEN_LENGTH + 2 || url[0] != '/' || url[TN_UI_TOKEN_LENGTH + 1] != '/')
        return false;
    for (size_t i = 0; i < TN_UI_TOKEN_LENGTH; i++)
        difference |= (unsigned char)(url[i + 1] ^ token[i]);
    return difference == 0;
}

/* Any port will do, since ssh -L may put another in front. */
static bool is_loopback(const char *host)
{
    return host != NULL
        && g_regex_match_simple("^(localhost|127\\.0\\.0\\.1|\\[::1\\])(:[0-9]{1,5})?\\z", host,
                                G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static bool is_own_origin(const char *origin, const char *host)
{
    g_autofree char *own = g_strconcat("http://", host, NULL);

    return origin == NULL || g_ascii_strcasecmp(origin, own) == 0;
}

static TnRefusal check_body(struct MHD_Connection *connection, const char *method)
{
    const char *length = header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
    const char *type = header(connection, MHD_HTTP_HEADER_CONTENT_TYPE);

    if (header(connection, MHD_HTTP_HEADER_TRANSFER_ENCODING) != NULL)
        return (TnRefusal){MHD_HTTP_LENGTH_REQUIRED, _("a body needs a Content-Length")};
    if (length != NULL && g_ascii_strtoull(length, NULL, 10) > TN_UI_LARGEST_BODY)
        return (TnRefusal){STATUS_TOO_LARGE, _("a request's body is at most 4 MiB")};
    if (g_str_equal(method, MHD_HTTP_METHOD_POST)
        && !g_str_has_prefix(type ?: "", "application/json"))
        return (TnRefusal){MHD_HTTP_UNSUPPORTED_MEDIA_TYPE, _("a body must be application/json")};
    return (TnRefusal){0};
}

TnRefusal tn_guard_check(struct MHD_Connection *connection, const char *method, const char *url,
                         const char *token)
{
    const char *host = header(connection, MHD_HTTP_HEADER_HOST);

    if (!is_loopback(host))
        return (TnRefusal){
            MHD_HTTP_FORBIDDEN,
            _("the Host is not this machine: use 127.0.0.1 or localhost, with ssh -L")};
    if (!is_own_origin(header(connection, "Origin"), host))
        return (TnRefusal){MHD_HTTP_FORBIDDEN, _("the request comes from another Origin")};
    if (!has_token(url, token))
        return (TnRefusal){MHD_HTTP_FORBIDDEN,
                           _("the token is missing or old: open the whole address that `tunan ui` "
                             "printed")};
    return check_body(connection, method);
}

void tn_guard_add_headers(struct MHD_Response *response, const char *nonce)
{
    /* With no trusted types at all, the browser refuses to turn any string into markup. */
    g_autofree char *policy = g_strdup_printf(
        "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-%s'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'",
        nonce);

    MHD_add_response_header(response, "Content-Security-Policy", policy);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "Referrer-Policy", "no-referrer");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Cross-Origin-Opener-Policy", "same-origin");
    MHD_add_response_header(response, "Cross-Origin-Resource-Policy", "same-origin");
}
