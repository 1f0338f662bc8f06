#include "cli/orders.h"

#include "base/columns.h"
#include "base/process.h"

enum {
    MOST_PROBLEMS_SHOWN = 20,
};

static char *label_of(const TnOrder *order)
{
    g_autofree char *toolchain = order->release != NULL ? tn_release_label(order->release) : NULL;

    return order->host != NULL ? g_strjoin(": ", order->host->name, toolchain, NULL)
                               : g_strdup(toolchain);
}

static json_t *order_to_json(const TnOrder *order)
{
    const TnRelease *release = order->release ?: &(TnRelease){0};
    bool failed = order->error != NULL;

    return json_pack("{ss? ss? ss? ss? ss so ss? ss? so* so}", "name", release->name, "version",
                     release->version, "architecture", release->architecture, "host",
                     order->host ? order->host->name : NULL, "status",
                     failed ? "failed" : order->status, "path",
                     tn_json_text(failed ? NULL : order->path), "sha256", release->sha256,
                     "digest_source", release->digest_source, "problems",
                     order->problems != NULL ? json_incref(order->problems) : json_array(), "error",
                     tn_json_text(failed ? order->error->message : NULL));
}

static const char *name_problem(const json_t *problem)
{
    static const char *const known[] = {N_("added"), N_("changed"), N_("missing"), N_("unreadable"),
                                        NULL};
    const char *name = json_string_value(json_object_get(problem, "problem"));

    return g_strv_contains(known, name) ? _(name) : name;
}

static void describe_problems(GString *text, const json_t *problems)
{
    size_t count = json_array_size(problems);

    for (size_t i = 0; i < MIN(count, MOST_PROBLEMS_SHOWN); i++) {
        const json_t *problem = json_array_get(problems, i);

        tn_append_row(text, (int[]){0, -10}, "", name_problem(problem),
                      json_string_value(json_object_get(problem, "path")), NULL);
    }
    if (count > MOST_PROBLEMS_SHOWN)
        g_string_append_printf(text, _("  and %zu more, which --json lists\n"),
                               count - MOST_PROBLEMS_SHOWN);
}

static void describe_trust(GString *text, const TnRelease *release)
{
    if (release->sha256 != NULL)
        g_string_append_printf(text, _("  SHA-256 %s, from %s\n"), release->sha256,
                               _(release->digest_source));
    else
        g_string_append_printf(text, _("  %u packages, checked by conda against digests from %s\n"),
                               g_strv_length(release->exact), _(release->digest_source));
}

static void describe_carrying(GString *text, const TnOrder *order)
{
    g_autofree char *spec = g_strconcat(order->release->name, "@", order->release->version, NULL);
    g_autofree char *file = g_path_get_basename(order->path);
    g_autofree char *command = tn_shell_join((const char *[]){
        "tunan", "install", spec, "--from", file, "--sha256", order->release->sha256, NULL});

    g_string_append_printf(text, _("  On the %s machine: %s\n"), order->release->architecture,
                           command);
}

static void describe(GString *text, const TnOrder *order, const char *label)
{
    static const char *const outcomes[][2] = {
        {"installed", N_("%s: installed in %s\n")},
        {"present", N_("%s: already installed in %s\n")},
        {"repaired", N_("%s: repaired in %s\n")},
        {"downloaded", N_("%s: downloaded to %s\n")},
        {"intact", N_("%s: intact in %s\n")},
        {"damaged", N_("%s: damaged in %s\n")},
    };
    const char *status = order->status;

    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++)
        if (g_str_equal(status, outcomes[i][0]))
            g_string_append_printf(text, _(outcomes[i][1]), label, order->path);
    describe_problems(text, order->problems);
    if (g_str_equal(status, "installed") || g_str_equal(status, "downloaded"))
        describe_trust(text, order->release);
    if (g_str_equal(status, "downloaded"))
        describe_carrying(text, order);
}

void tn_orders_report(TnContext *context, const GPtrArray *orders)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_t *list = json_array();
    const char *first_error = NULL;

    for (guint i = 0; i < orders->len; i++) {
        const TnOrder *order = orders->pdata[i];
        g_autofree char *label = label_of(order);
        g_autoptr(GError) error = NULL;

        json_array_append_new(list, order_to_json(order));
        if (order->error != NULL) {
            tn_fail(&error, "%s: %s", label, order->error->message);
            first_error = first_error ?: order->error->message;
            if (orders->len > 1)
                g_string_append_printf(text, _("%s: failed\n"), label);
        } else {
            describe(text, order, label);
            if (g_str_equal(order->status, "damaged"))
                tn_fail(&error,
                        "%s does not match its manifest\nMend it with `tunan verify --repair`.",
                        label);
        }
        if (error != NULL) {
            tn_emit_error(context->events, error);
            context->exit_status = EXIT_FAILURE;
        }
    }

    json_t *result = json_pack("{so}", "toolchains", list);
    if (first_error != NULL)
        json_object_set_new(result, "error", tn_json_text(first_error));
    tn_emit_result(context->events, result, text->str);
}
