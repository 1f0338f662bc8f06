#include <string.h>
#include <unistd.h>

#include "build/build.h"
#include "build/flags_used.h"
#include "build/history.h"
#include "build/system/system.h"
#include "cli/build_host.h"
#include "fdo/winner/verify.h"
#include "tee/pack/package.h"

static int jobs;
static gboolean keep_going, dry_run, explain;
static char *toolchain, *preset, *host_name;

static const TnOption options[] = {
#include "base/options/build.h"
    {NULL},
};

static bool wants_colour(const TnContext *context)
{
    const char *forced = g_getenv("CLICOLOR_FORCE") ?: "";
    bool shown = context->mode == TN_RENDER_TEXT && isatty(STDERR_FILENO)
        && g_strcmp0(g_getenv("TERM"), "dumb") != 0;

    return *(g_getenv("NO_COLOR") ?: "") == '\0'
        && (shown || (*forced != '\0' && strcmp(forced, "0") != 0));
}

static void record(TnContext *context, const TnTree *tree, const TnBuildResult *result)
{
    g_autoptr(GError) error = NULL;

    if (context->run != 0
        && !tn_tree_record(tree, tn_tree_kept(tree), result, context->database, context->run,
                           &error))
        tn_emit_warning(context->events, "%s", error->message);
}

static json_t *describe(const char *system, const TnBuildResult *result)
{
    return json_pack("{si si si ss so sf}", "compiled", result->compiled, "linked", result->linked,
                     "reused", result->reused, "system", system, "program",
                     tn_json_text(tn_build_result_program(result)), "seconds", result->seconds);
}

static int count_of(const json_t *summary, const char *name)
{
    return (int)json_integer_value(json_object_get(summary, name));
}

static char *summarise(const json_t *summary)
{
    g_autofree char *took =
        tn_format_duration(json_real_value(json_object_get(summary, "seconds")));
    const char *package = json_string_value(json_object_get(summary, "package"));
    GString *text = g_string_new(NULL);

    g_string_printf(text, _("%d compiled, %d linked"), count_of(summary, "compiled"),
                    count_of(summary, "linked"));
    if (count_of(summary, "reused") > 0)
        g_string_append_printf(text, _(", %d put back from an earlier build"),
                               count_of(summary, "reused"));
    g_string_append_printf(text, " (%s)\n", took);
    if (package != NULL)
        g_string_append_printf(text,
                               json_is_true(json_object_get(summary, "signed"))
                                   ? _("Signed %s\n")
                                   : _("%s is up to date\n"),
                               package);
    return g_string_free(text, FALSE);
}

static bool build_tree(TnContext *context, char **arguments, json_t **summary, GError **error)
{
    g_autoptr(TnBuildResult) result = NULL;
    g_autoptr(GError) unwritten = NULL;
    g_autoptr(TnHost) host = NULL;
    g_autoptr(TnTree) tree = NULL;

    if (!tn_context_build_host(context, &host_name, &host, error))
        return false;
    tree = tn_tree_open(
        &(TnBuildOptions){
            .folder = tn_project_folder(context->project),
            .argv = (const char *const *)context->after_dashes,
            .arguments = (const char *const *)arguments,
            .toolchain = toolchain,
            .preset = preset,
            .host = host,
            .jobs = jobs,
            .keep_going = keep_going,
            .dry_run = dry_run,
            .explain = explain,
            .brief = true,
            .colour = wants_colour(context),
        },
        context->events, error);
    if (tree == NULL)
        return false;
    result = tn_tree_build(tree, tn_tree_kept(tree), error);
    record(context, tree, result ?: tn_tree_failed_build(tree));
    if (context->mode == TN_RENDER_EVENTS)
        tn_note_flags_used(result ?: tn_tree_failed_build(tree), tn_tree_folder(tree),
                           context->events);
    if (!dry_run && !tn_tree_write_compile_commands(tree, &unwritten))
        tn_emit_warning(context->events, "%s", unwritten->message);
    if (result != NULL)
        *summary = describe(tn_tree_system(tree), result);
    if (result != NULL && result->compiled + result->linked + result->reused > 0
        && tn_tree_kept(tree) != NULL) {
        g_autoptr(json_t) winner = tn_winner_report(tree, result, context->events);

        json_object_update(*summary, winner);
    }
    return result != NULL;
}

/* Whether a target is named, other than EXCEPT. */
static bool names_target(char **arguments, const char *except)
{
    for (; *arguments != NULL; arguments++)
        if (strchr(*arguments, '=') == NULL && strcmp(*arguments, except) != 0)
            return true;
    return false;
}

static bool pack(TnContext *context, const TnTeeApplication *application, json_t *summary,
                 GError **error)
{
    gint64 started = g_get_monotonic_time();
    json_t *seconds = json_object_get(summary, "seconds");
    TnPacked packed = {0};

    if (!tn_package_make(application, context->events, &packed, error))
        return false;
    json_integer_set(json_object_get(summary, "compiled"),
                     count_of(summary, "compiled") + packed.compiled);
    json_real_set(seconds,
                  json_real_value(seconds)
                      + (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC);
    json_object_set_new(summary, "package", tn_json_text(application->package));
    json_object_set_new(summary, "signed", json_boolean(packed.signed_anew));
    return true;
}

/* Its package belongs to `all` and `clean`. One in Python may have nothing else to build. */
static bool build_application(TnContext *context, char **arguments, json_t **summary,
                              GError **error)
{
    g_autoptr(TnTeeApplication) application = tn_tee_application_new(context->project, error);
    bool makes = !names_target(arguments, "all");
    bool cleans = !makes && !names_target(arguments, "clean");

    if (application == NULL)
        return false;
    if ((makes || cleans) && context->after_dashes == NULL && !tn_system_exists(context->project))
        *summary = json_pack("{si si si ss sn sf}", "compiled", 0, "linked", 0, "reused", 0,
                             "system", "targets", "program", "seconds", 0.0);
    else if (!build_tree(context, arguments, summary, error))
        return false;
    if (dry_run && makes)
        tn_emit_note(context->events,
                     "Then %s would be packed and signed, if anything has changed.",
                     application->package);
    if (dry_run)
        return true;
    return cleans ? tn_package_remove(application, error)
                  : !makes || pack(context, application, *summary, error);
}

static bool run_build(TnContext *context, GError **error)
{
    char **arguments = context->arguments;
    g_autoptr(json_t) summary = NULL;
    bool is_application = tn_project_has(context->project, TN_TEE_SECTION);

    if (context->after_dashes != NULL && context->after_dashes[0] == NULL)
        return tn_fail_as(error, TN_ERROR_USAGE, "there is no command after `--`");
    if (!(is_application ? build_application : build_tree)(context, arguments, &summary, error))
        return false;

    g_autofree char *text = dry_run ? NULL : summarise(summary);

    tn_emit_result(context->events, g_steal_pointer(&summary), text);
    return true;
}

const TnCommand tn_command_build = {
    .name = "build",
    .usage = "[TARGET...] [VAR=VALUE...] [-- COMMAND...]",
    .summary = N_("Build the project with its own build system, or with any command"),
    .examples = "  tunan build -j8\n"
                "  tunan build --preset debug --toolchain clang-19\n"
                "  tunan build hello.c\n"
                "  tunan build -- ./build.sh\n",
    .flags = TN_COMMAND_RECORDED | TN_COMMAND_PROJECT | TN_COMMAND_SHOWS_OUTPUT
        | TN_COMMAND_ARGUMENTS | TN_COMMAND_DASHES | TN_COMMAND_READS_SECTION,
    .complete = TN_COMPLETE_TARGETS,
    .options = options,
    .section = "build",
    .run = run_build,
};
