#include "base/home.h"
#include "base/process.h"
#include "cli/command.h"
#include "ui/door.h"

#include <stdio.h>

enum {
    NOT_GIVEN = G_MININT,
};

static int port = NOT_GIVEN;
static char *socket_path;

static const TnOption options[] = {
    {"port", TN_VALUE_COUNT, &port, N_("The port on 127.0.0.1; 0 for any (%s while it is free)"),
     "PORT", .letter = 'p', .usual = G_STRINGIFY(TN_UI_USUAL_PORT)},
    {"socket", TN_VALUE_TEXT, &socket_path, N_("Listen on a Unix socket instead"), "PATH",
     .complete = TN_COMPLETE_FILES},
    {NULL},
};

static bool check_options(GError **error)
{
    if (port != NOT_GIVEN && socket_path != NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "--port and --socket exclude each other");
    return port == NOT_GIVEN || (port >= 0 && port <= G_MAXUINT16)
        || tn_fail_as(error, TN_ERROR_USAGE, "--port must be from 0 to 65535");
}

static bool check_page(GError **error)
{
    g_autofree char *index = tn_share_path("page/index.html");

    return g_file_test(index, G_FILE_TEST_EXISTS)
        || tn_fail(error,
                   "this tunan was built without its page\n"
                   "With Node.js and npm, run `make page` in the build folder, and install again.\n"
                   "Or build from a release tarball, which carries the page.");
}

static void announce(TnContext *context, const TnDoor *door)
{
    g_autofree char *url = tn_door_url(door);
    g_autofree char *line = g_strconcat(url, "\n", NULL);
    g_autofree char *near_end = g_strdup_printf("127.0.0.1:%d", door->port);
    g_autofree char *forward = g_strdup_printf("%d:%s", door->port, door->path ?: near_end);
    g_autofree char *login = g_strconcat(g_get_user_name(), "@", g_get_host_name(), NULL);
    g_autofree char *ssh = tn_shell_join((const char *[]){"ssh", "-N", "-L", forward, login, NULL});
    g_autoptr(json_t) result = json_pack("{ss so}", "url", url, "socket", tn_json_text(door->path));

    tn_emit_note(context->events, "Serving %s until Ctrl-C. From another machine, first run:\n%s",
                 tn_project_folder(context->project), ssh);
    tn_emit_note(context->events, "Open this address. Whoever has it can run commands as you.");
    tn_emit_result(context->events, json_incref(result), line);
    /* The renderer would print the document at the end, which this process never reaches. */
    if (context->mode == TN_RENDER_JSON && json_dumpf(result, stdout, 0) == 0)
        putchar('\n');
    (void)fflush(stdout);
}

static bool run_ui(TnContext *context, GError **error)
{
    g_autoptr(TnDoor) door =
        check_options(error) && check_page(error) ? tn_door_open(port, socket_path, error) : NULL;

    if (door == NULL)
        return false;
    announce(context, door);
    return tn_door_hand_over(door, tn_project_folder(context->project), error);
}

const TnCommand tn_command_ui = {
    .name = "ui",
    .usage = "",
    .summary = N_("Install, build, optimise and debug in a browser"),
    .description = N_("It prints the page's address, and how to reach it through ssh -L."),
    .flags = TN_COMMAND_PROJECT | TN_COMMAND_GIVES_SECRET,
    .options = options,
    .run = run_ui,
};
