#include "cli/progress.h"

#include "base/columns.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 20,
    MOST_BARS = 12,
};

typedef struct {
    unsigned step;
    double first_time; /* the rate counts from here, so a resumed download doesn't inflate it */
    uint64_t first_done;
    char *line;
} Bar;

struct TnProgress {
    GArray *bars;
    guint drawn;
};

static void clear_bar(void *bar)
{
    g_free(((Bar *)bar)->line);
}

TnProgress *tn_progress_new(void)
{
    TnProgress *progress = g_new0(TnProgress, 1);

    progress->bars = g_array_new(false, false, sizeof(Bar));
    g_array_set_clear_func(progress->bars, clear_bar);
    return progress;
}

void tn_progress_free(TnProgress *progress)
{
    tn_progress_erase(progress);
    g_array_unref(progress->bars);
    g_free(progress);
}

void tn_progress_erase(TnProgress *progress)
{
    if (progress->drawn > 0)
        fprintf(stderr, "\033[%uA\r\033[J", progress->drawn);
    progress->drawn = 0;
}

static char *format_amount(uint64_t amount, TnUnit unit)
{
    return unit == TN_UNIT_BYTES ? g_format_size(amount) : g_strdup_printf("%" PRIu64, amount);
}

static char *describe(const Bar *bar, const TnEvent *event)
{
    uint64_t done = event->progress.done;
    uint64_t total = event->progress.total;
    double elapsed = event->time - bar->first_time;
    double rate = elapsed > 0 ? ((double)done - (double)bar->first_done) / elapsed : 0;
    g_autofree char *so_far = format_amount(done, event->progress.unit);
    g_autofree char *in_all = format_amount(total, event->progress.unit);
    GString *line = g_string_new(total > 0 ? "[" : so_far);

    for (uint64_t i = 0; total > 0 && i < BAR_WIDTH; i++)
        g_string_append_c(line, (i + 1) * total <= done * BAR_WIDTH ? '#' : '.');
    if (total > 0)
        /* Translators: this closes a progress bar. */
        g_string_append_printf(line, _("] %s of %s"), so_far, in_all);
    if (rate > 0 && event->progress.unit == TN_UNIT_BYTES) {
        g_autofree char *speed = g_format_size((uint64_t)rate);

        g_string_append_printf(line, ", %s/s", speed);
    }
    if (rate > 0 && done < total) {
        g_autofree char *left = tn_format_duration((double)(total - done) / rate);

        g_string_append_printf(line, _(", %s left"), left);
    }
    g_string_append_printf(line, "  %s", event->text);
    return g_strdelimit(g_string_free(line, false), "\n", ' ');
}

static void update(GArray *bars, const TnEvent *event)
{
    guint i = 0;

    while (i < bars->len && g_array_index(bars, Bar, i).step != event->step)
        i++;
    if (event->kind == TN_EVENT_STEP_ENDED && i < bars->len)
        g_array_remove_index(bars, i);
    if (event->kind != TN_EVENT_PROGRESS)
        return;
    if (i == bars->len)
        g_array_append_vals(bars, &(Bar){event->step, event->time, event->progress.done, NULL}, 1);

    Bar *bar = &g_array_index(bars, Bar, i);
    g_free(bar->line);
    bar->line = describe(bar, event);
}

void tn_progress_draw(TnProgress *progress, const TnEvent *event)
{
    struct winsize size = {0};

    update(progress->bars, event);
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);

    /* A line that wrapped would not be erased. */
    int width = size.ws_col > 0 ? size.ws_col - 1 : 79;
    for (; progress->drawn < MIN(progress->bars->len, MOST_BARS); progress->drawn++) {
        const char *line = g_array_index(progress->bars, Bar, progress->drawn).line;
        g_autofree char *cut = g_strdup_printf("%.*s\n", (int)tn_text_fit(line, width), line);

        tn_print(stderr, cut);
    }
}
