#include "base/home.h"
#include "base/interrupt.h"
#include "base/quantity.h"
#include "build/sweep.h"
#include "cli/command.h"
#include "db/prune.h"
#include "installer/cache.h"
#include "installer/staging.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#define USUAL_RUNS 1000
#define USUAL_DAYS "90"
#define USUAL_LOGS "100M"
#define USUAL_PROFILES "1G"
#define USUAL_VARIANTS "2G"

static gboolean dry_run;
static int runs = USUAL_RUNS;
static char *days, *logs, *profiles, *variants;

static const TnOption options[] = {
    {"dry-run", TN_VALUE_BOOLEAN, &dry_run, N_("Say what would go, and remove nothing"),
     .letter = 'n'},
    {"runs", TN_VALUE_COUNT, &runs, N_("Keep the latest N runs in the history (%s)"), "N",
     .usual = G_STRINGIFY(USUAL_RUNS)},
    {"logs", TN_VALUE_TEXT, &logs, N_("Keep this much of their logs (%s)"), "SIZE",
     .usual = USUAL_LOGS},
    {"profiles", TN_VALUE_TEXT, &profiles,
     N_("Keep this much of the trainings' samples and counts (%s)"), "SIZE",
     .usual = USUAL_PROFILES},
    {"variants", TN_VALUE_TEXT, &variants, N_("Keep this much of other variants' outputs (%s)"),
     "SIZE", .usual = USUAL_VARIANTS},
    {"days", TN_VALUE_TEXT, &days, N_("Keep no log, profile or variant for longer (%s)"),
     "N|DURATION", .usual = USUAL_DAYS},
    {NULL},
};

typedef struct {
    guint64 download_bytes;
    unsigned unfinished;
    TnSwept swept;
    TnPruned pruned;
} Removed;

static bool parse_size(const char *option, const char *text, guint64 *bytes, GError **error)
{
    return tn_parse_size(text, bytes)
        || tn_fail_as(error, TN_ERROR_USAGE, "%s must be a size such as 0, 512M or 1.5G, not '%s'",
                      option, text);
}

static bool read_bounds(TnHistoryBounds *history, TnSweepBounds *projects, GError **error)
{
    double age = 0;

    if (!tn_parse_duration(days ?: USUAL_DAYS, 24 * 3600, &age))
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--days must be a number of days, or a duration such as 12h, not '%s'",
                          days);

    gint64 oldest = (g_get_real_time() / G_USEC_PER_SEC) - (gint64)fmin(age, 1e15);
    *history = (TnHistoryBounds){.runs = runs, .oldest_log = oldest, .dry_run = dry_run};
    *projects = (TnSweepBounds){.oldest = MAX(oldest, 0), .dry_run = dry_run};
    if (runs < 0)
        return tn_fail_as(error, TN_ERROR_USAGE, "--runs can't be negative");
    return parse_size("--logs", logs ?: USUAL_LOGS, &history->log_bytes, error)
        && parse_size("--profiles", profiles ?: USUAL_PROFILES, &projects->profile_bytes, error)
        && parse_size("--variants", variants ?: USUAL_VARIANTS, &projects->variant_bytes, error);
}

static bool check_home(GError **error)
{
    g_autofree char *home = tn_home_path(TN_HOME_DATA, NULL);

    return dry_run || access(home, W_OK) == 0 || errno == ENOENT
        || tn_fail_errno(error, "cannot remove anything from %s", home);
}

static void describe(GString *text, guint64 bytes, const char *format)
{
    g_autofree char *size = g_format_size(bytes);

    g_string_append_printf(text, format, size);
}

static void report(TnContext *context, const Removed *removed)
{
    g_autoptr(GString) text = g_string_new(dry_run ? _("Would remove:\n") : _("Removed:\n"));

    describe(text, removed->download_bytes, _("  %s of downloads\n"));
    describe(text, removed->swept.variant_bytes, _("  %s of other variants' outputs\n"));
    describe(text, removed->swept.profile_bytes, _("  %s of samples and counts\n"));
    describe(text, removed->pruned.log_bytes, _("  %s of logs\n"));
    /* Translators: this and the next two make one line. */
    g_string_append_printf(text,
                           ngettext("  %u old run, ", "  %u old runs, ", removed->pruned.runs),
                           removed->pruned.runs);
    g_string_append_printf(
        text, ngettext("%u unfinished install, ", "%u unfinished installs, ", removed->unfinished),
        removed->unfinished);
    g_string_append_printf(text,
                           ngettext("and the state of %u project that is gone\n",
                                    "and the state of %u projects that are gone\n",
                                    removed->swept.projects),
                           removed->swept.projects);
    tn_emit_result(context->events,
                   json_pack("{sI si sI sI sI si si sb}", "download_bytes",
                             (json_int_t)removed->download_bytes, "unfinished", removed->unfinished,
                             "variant_bytes", (json_int_t)removed->swept.variant_bytes,
                             "profile_bytes", (json_int_t)removed->swept.profile_bytes, "log_bytes",
                             (json_int_t)removed->pruned.log_bytes, "runs", removed->pruned.runs,
                             "projects", removed->swept.projects, "dry_run", dry_run),
                   text->str);
}

static bool run_gc(TnContext *context, GError **error)
{
    g_auto(GStrv) shelves = tn_store_shelves();
    g_autofree char *path = tn_home_path(TN_HOME_DATA, "tunan.db");
    g_autoptr(GError) trouble = NULL;
    TnHistoryBounds history;
    TnSweepBounds projects;
    Removed removed = {0};

    if (!read_bounds(&history, &projects, error) || !check_home(error))
        return false;

    TnDatabase *database =
        g_file_test(path, G_FILE_TEST_EXISTS) ? tn_context_database(context, &trouble) : NULL;
    /* A newer tunan may keep other things in the same folders. */
    if (g_error_matches(trouble, TN_ERROR, TN_ERROR_NEWER)) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return false;
    }

    /* Files go first: on a full disk, the database needs their room in order to shrink. */
    if (!tn_cache_clear(dry_run, &removed.download_bytes, error)
        || !tn_sweep_projects(&projects, &removed.swept, context->events, error))
        return false;
    for (char **shelf = shelves; *shelf != NULL; shelf++)
        removed.unfinished += tn_staging_sweep(*shelf, dry_run);
    if (database != NULL)
        tn_history_prune(database, &history, &removed.pruned, &trouble);
    if (!tn_check_interrupt(error))
        return false;
    if (trouble != NULL) {
        tn_emit_warning(context->events, "the history was not cut down: %s", trouble->message);
        context->exit_status = 1;
    }
    report(context, &removed);
    return true;
}

const TnCommand tn_command_gc = {
    .name = "gc",
    .usage = "",
    .summary = N_("Remove downloads, and the oldest logs, profiles and variants"),
    .description = N_(
        "A SIZE is over all projects, in bytes or with K, M, G or T. Installed toolchains stay,\n"
        "and so do FDO winners and whatever a running tunan is using."),
    .examples = "  tunan gc --dry-run\n"
                "  tunan gc --variants 0 --days 7\n",
    .options = options,
    .run = run_gc,
};
