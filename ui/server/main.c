/* tunan-ui LISTENER TOKEN-PIPE: what `tunan ui` becomes; see ui/door.h. */
#include "base/file.h"
#include "base/interrupt.h"
#include "ui/door.h"
#include "ui/server/routes.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static bool take_descriptor(const char *word, int *fd, GError **error)
{
    guint64 number = 0;

    if (!g_ascii_string_to_unsigned(word, 10, 0, G_MAXINT, &number, NULL)
        || fcntl((int)number, F_SETFD, FD_CLOEXEC) != 0)
        return tn_fail(error, "this program is for `tunan ui` to start");
    *fd = (int)number;
    return true;
}

static bool read_token(const char *word, char *token, GError **error)
{
    tn_autofd int fd = -1;

    return take_descriptor(word, &fd, error)
        && (read(fd, token, TN_UI_TOKEN_LENGTH) == TN_UI_TOKEN_LENGTH
            || tn_fail(error, "`tunan ui` passed no token"));
}

static bool serve(int listener, const char *token, GError **error)
{
    g_autofree char *folder = realpath(".", NULL);

    if (folder == NULL)
        return tn_fail_errno(error, "cannot find the project's folder");

    g_autoptr(TnSources) sources = tn_sources_new(folder);
    g_autoptr(TnUiJobs) jobs = tn_ui_jobs_new(sources);
    TnRoutes routes = {folder, sources, jobs};
    g_autoptr(TnHttp) http = tn_http_start(listener, token, tn_routes_handle, &routes, error);

    while (http != NULL && tn_interrupt_signal() == 0) {
        tn_ui_jobs_tend(jobs);
        tn_http_serve(http);
        tn_poll_once();
    }
    return http != NULL;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    char token[TN_UI_TOKEN_LENGTH + 1] = "";
    struct sockaddr_un address = {0};
    int listener = -1;

    tn_language_init();
    tn_catch_interrupts();
    if (take_descriptor(argc == 3 ? argv[1] : "", &listener, &error)
        && read_token(argv[2], token, &error)) {
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
        serve(listener, token, &error);
    }
    if (address.sun_family == AF_UNIX)
        unlink(address.sun_path);
    if (error != NULL)
        (void)fprintf(stderr, "tunan: %s\n", error->message);
    return error != NULL;
}
