/* Reads compute-sanitizer's text, as run with `--strip-paths no`. Without their prefix, a record's
 * lines are a headline and further ones that are indented:
 *
 *     Invalid __global__ write of size 4 bytes
 *         at wild(float *, long)+0x2f0 in /src/app.cu:46
 *         by thread (5,0,0) in block (2,0,0)
 *         Access to 0x7f2e4e800800 is out of bounds
 *         Saved host backtrace up to driver entry point at kernel launch time
 *             Host Frame: main in /src/app.cu:129 [0xab1d]
 *
 *     Error: Race reported between Write access at turn(int *)+0x3f0 in /src/app.cu:9
 *         and Read access at turn(int *)+0x6b0 in /src/app.cu:12 [1024 hazards]
 *
 * Its XML would say the same, but only in a file, and only once the program has ended. */
#include "base/language.h"
#include "debug/cuda/frames.h"
#include "debug/memcheck/log.h"
#include "debug/stacks.h"

#include <string.h>

enum {
    RECORD_LINES_MAX = 256
};

#define ACCESS "(\\w+) access at (?:void )?([^(+]+).*?(?: in (/.*):(\\d{1,9}))?(?: \\[.*\\])?$"

typedef struct {
    TnCheckLog base;
    bool only_races; /* another run has found the rest */
    GPtrArray *lines;
    bool context_lost;
} Log;

static const struct {
    const char *pattern;
    const char *kind; /* NULL for what is no finding */
    bool is_warning;
} kinds[] = {
    {"^[A-Z]+ SUMMARY: .* not printed", "other", true},
    {"^(COMPUTE-SANITIZER|[A-Z]+ SUMMARY|Target application returned|No CUDA-MEMCHECK)", NULL},
    {"^Invalid \\S+ read", "invalid-read"},
    {"^Invalid \\S+ (write|atomic)", "invalid-write"},
    {"^Program hit", "api-error"},
    {"^Leaked", "leak", true},
    {"^Error: Race reported", "race"},
    {"^Warning: Race reported", "race", true},
    {"^Warp assert", "assert"},
    {"process didn't terminate successfully", "crash"},
    {"terminated before first instrumented", "unchecked", true},
    {"^Warning", "other", true},
    {"", "other"},
};

/* The frames of a launch begin with a function of the kernel's name, which nvcc has written. */
static bool is_launching(const TnFrame *frame)
{
    g_auto(GStrv) source = tn_frame_source(frame, frame->line, 1);

    return source != NULL && strstr(source[0], "<<<") != NULL;
}

typedef struct {
    TnFinding *finding;
    GString *message, *detail;
    bool on_device; /* the finding's place is in a kernel */
    int host_frames;
} PartialFinding;

static void set_place(TnFinding *finding, const TnFrame *frame)
{
    g_free(finding->path);
    finding->path = g_strdup(frame->path);
    finding->line = frame->line;
}

static void read_place(PartialFinding *reading, bool on_device, char *path, const char *line)
{
    TnFrame frame = {.path = path, .line = (int)g_ascii_strtoll(line, NULL, 10)};

    if (!tn_frame_is_own(&frame) || tn_cuda_is_toolkit_header(path))
        return;
    reading->host_frames += !on_device;
    if (reading->finding->path == NULL
        || (!reading->on_device && reading->host_frames == 2 && is_launching(&frame))) {
        set_place(reading->finding, &frame);
        reading->on_device = on_device;
    }
    if (!on_device && reading->host_frames == 1)
        g_string_append(reading->detail, _("from the host's calls:\n"));
    if (!on_device)
        g_string_append_printf(reading->detail, "  %s:%d\n", frame.path, frame.line);
}

static void read_detail(PartialFinding *reading, const char *line)
{
    g_auto(GStrv) frame = tn_check_match("^(at|Device Frame:|Host Frame:) ", line);
    g_auto(GStrv) place = tn_check_match("^.* in (/.*):(\\d+)(?: \\[0x\\w+\\].*)?$", line);
    g_auto(GStrv) function = tn_check_match("^(?:at|Device Frame:) (?:void )?([^(+]+)", line);

    if (function != NULL && !g_str_has_prefix(function[1], "__")) {
        g_free(reading->finding->kernel);
        reading->finding->kernel = g_strdup(function[1]);
    }
    if (frame != NULL && place != NULL)
        read_place(reading, *line != 'H', place[1], place[2]);
    else if (g_str_has_prefix(line, "by thread"))
        g_string_append_printf(reading->message, " %s", line);
    else if (frame == NULL && !g_str_has_prefix(line, "in /") && !g_str_has_prefix(line, "Saved "))
        g_string_append_printf(reading->detail, "%s\n", line);
}

/* "write at app.cu:9". The first that is in the user's code gives the place. */
static char *read_access(TnFinding *finding, const char *line)
{
    g_auto(GStrv) parts = tn_check_match(ACCESS, line);

    if (parts == NULL)
        return g_strdup(line);

    bool has_place = g_strv_length(parts) > 4 && *parts[3] == '/';
    TnFrame frame = {.path = has_place ? parts[3] : NULL,
                     .line = has_place ? (int)tn_check_number(parts[4]) : 0};
    g_autofree char *how = g_ascii_strdown(parts[1], -1);

    finding->kernel = finding->kernel ?: g_strdup(parts[2]);
    if (!has_place)
        return g_strdup_printf(_("a %s in %s"), how, parts[2]);
    if (finding->path == NULL && tn_frame_is_own(&frame) && !tn_cuda_is_toolkit_header(frame.path))
        set_place(finding, &frame);
    return g_strdup_printf(_("a %s at %s:%d"), how, strrchr(frame.path, '/') + 1, frame.line);
}

static void read_race(PartialFinding *reading, const GPtrArray *lines)
{
    g_autofree char *first = read_access(reading->finding, lines->pdata[0]);
    g_autofree char *second = lines->len > 1 ? read_access(reading->finding, lines->pdata[1])
                                             : g_strdup(_("another access"));

    g_string_printf(reading->message, _("Race in shared memory between %s and %s"), first, second);
    for (guint i = 2; i < lines->len; i++) {
        g_autofree char *access = read_access(reading->finding, lines->pdata[i]);

        g_string_append_printf(reading->message, _(" or %s"), access);
    }
    if (reading->finding->is_warning)
        g_string_append(reading->detail,
                        _("Such a race is usually within a warp, and needs __syncwarp().\n"));
}

static void read_leak(PartialFinding *reading, const char *headline)
{
    reading->finding->bytes = tn_check_number(headline + strcspn(headline, "0123456789"));
    reading->finding->blocks = 1;
    reading->finding->site = g_strdup(reading->detail->str);
}

static TnFinding *read_record(const GPtrArray *lines, size_t kind)
{
    PartialFinding reading = {g_new0(TnFinding, 1), g_string_new(lines->pdata[0]),
                              g_string_new(NULL)};
    TnFinding *finding = reading.finding;
    g_auto(GStrv) label = tn_check_match("^(?:Error|Warning): ", reading.message->str);
    g_auto(GStrv) cut = tn_check_match("(\\d+) \\w+ w\\w+ not printed", reading.message->str);

    if (label != NULL)
        g_string_assign(reading.message, label[1]);
    if (cut != NULL)
        g_string_printf(
            reading.message,
            _("compute-sanitizer left out %s further records: fix these, and run again"), cut[1]);
    finding->kind = g_strdup(kinds[kind].kind);
    finding->is_warning = kinds[kind].is_warning;
    if (strcmp(finding->kind, "race") == 0) {
        read_race(&reading, lines);
    } else {
        for (guint i = 1; i < lines->len; i++)
            read_detail(&reading, lines->pdata[i]);
        if (finding->kernel != NULL)
            g_string_append_printf(reading.message, _(" of kernel %s"), finding->kernel);
    }
    if (strcmp(finding->kind, "leak") == 0)
        read_leak(&reading, lines->pdata[0]);
    finding->message = g_string_free(reading.message, FALSE);
    g_strchomp(reading.detail->str);
    finding->detail = g_string_free(reading.detail, reading.detail->len == 0);
    return finding;
}

/* A fault in a kernel ends its context: every later call then fails, and nothing is freed. */
static bool is_aftermath(Log *log, const char *kind)
{
    bool faulted = false;

    for (guint i = 0; i < log->lines->len; i++)
        faulted = faulted || g_str_has_prefix(log->lines->pdata[i], "by thread");
    log->context_lost = log->context_lost || faulted;
    return log->context_lost && (strcmp(kind, "api-error") == 0 || strcmp(kind, "leak") == 0);
}

static void report(Log *log, size_t kind)
{
    TnFinding *finding = read_record(log->lines, kind);

    if (log->only_races && strcmp(finding->kind, "race") != 0) {
        g_autofree char *said = finding->message;
        g_autofree char *its_kind = finding->kind;

        finding->message = g_strdup_printf(_("races may have been missed: %s"), said);
        finding->kind = g_strdup("unchecked");
        finding->is_warning = true;
    }
    log->base.sink.found(log->base.sink.data, finding);
}

static void end_record(Log *log)
{
    size_t kind = 0;

    if (log->lines->len == 0)
        return;
    while (!g_regex_match_simple(kinds[kind].pattern, log->lines->pdata[0], G_REGEX_RAW, 0))
        kind++;
    if (kinds[kind].kind != NULL && !is_aftermath(log, kinds[kind].kind))
        report(log, kind);
    g_ptr_array_set_size(log->lines, 0);
}

static void read_line(TnCheckLog *base, const char *line)
{
    Log *log = (Log *)base;
    g_autofree char *text = g_strstrip(g_utf8_make_valid(line, -1));

    if (*line != ' ' || *text == '\0')
        end_record(log);
    if (*text != '\0' && log->lines->len < RECORD_LINES_MAX)
        g_ptr_array_add(log->lines, g_steal_pointer(&text));
}

static void close_log(TnCheckLog *base)
{
    end_record((Log *)base);
    g_ptr_array_unref(((Log *)base)->lines);
    g_free(base);
}

static TnCheckLog *new_log(const TnCheckSink *sink, bool only_races)
{
    Log *log = g_new(Log, 1);

    *log = (Log){{read_line, close_log, *sink}, only_races, TN_ARRAY_OF(g_free)};
    return &log->base;
}

TnCheckLog *tn_cuda_memcheck_log_new(const TnCheckSink *sink)
{
    return new_log(sink, false);
}

TnCheckLog *tn_cuda_racecheck_log_new(const TnCheckSink *sink)
{
    return new_log(sink, true);
}
