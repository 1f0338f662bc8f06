/* Reads the reports of ASan and its kin, with frames as TN_SANITIZER_FRAME_FORMAT has them:
 *
 *     ==7==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x602000000020 at pc ...
 *     WRITE of size 4 at 0x602000000020 thread T0
 *     #0|/src/app|/src/app.c|62|fill
 *
 *     0x602000000020 is located 0 bytes to the right of 16-byte region [...)
 *     allocated by thread T0 here:
 *     #0|/usr/lib/libasan.so.8|<null>|0|malloc
 *
 *     SUMMARY: AddressSanitizer: heap-buffer-overflow /src/app.c:62 in fill
 *
 * UBSan's begin "FILE:LINE:COLUMN: runtime error: ", and LeakSanitizer's has a record for each
 * stack, which begins "Direct leak of" or "Indirect leak of". No line has a prefix, so those that
 * look like a report's are held back until a frame or a summary shows that they are. */
#include "base/language.h"
#include "debug/memcheck/fault.h"
#include "debug/memcheck/runtime.h"

#include <string.h>

enum {
    HELD_LINES_MAX = 16
};

#define OPENING                                                                                    \
    "(?|==\\d+==(?:ERROR|WARNING): (\\w+Sanitizer: .*)|^WARNING: (ThreadSanitizer: .*)"            \
    "|\\S+: (runtime error: .*))"
#define RULE "(?<!=)(={65}|={18}|\\w+Sanitizer:DEADLYSIGNAL)$"
#define AFTERWORD "^(Shadow bytes around|(  |=>)0x[0-9a-f]+:[ \\[]|==\\d+==(ABORTING|HINT)|={18}$)"

typedef struct {
    TnCheckLog base;
    TnFault *fault;
    char *opening;   /* NULL outside a report */
    char *access;    /* "write of size 4" */
    GPtrArray *held; /* NULL once the report is sure to be one */
    bool just_ended;
} Sanitizer;

static void release(Sanitizer *log)
{
    for (guint i = 0; log->held != NULL && i < log->held->len; i++)
        log->base.sink.pass_on(log->base.sink.data, log->held->pdata[i]);
    g_clear_pointer(&log->held, g_ptr_array_unref);
}

static void hold(Sanitizer *log, const char *text)
{
    log->held = log->held ?: TN_ARRAY_OF(g_free);
    g_ptr_array_add(log->held, g_strdup(text));
}

static void name_fault(Sanitizer *log, const char *headline)
{
    TnFinding *finding = log->fault->finding;
    const char *kind = tn_sanitizer_kind(headline);

    if (strcmp(kind, "invalid-access") == 0 && log->access != NULL)
        kind = *log->access == 'r' ? "invalid-read" : "invalid-write";
    finding->kind = g_strdup(kind);
    finding->message = g_str_has_prefix(log->opening, "runtime error: ")
        ? g_strconcat("UndefinedBehaviorSanitizer", strchr(log->opening, ':'), NULL)
        : g_strconcat(headline, log->access != NULL ? ", " : NULL, log->access, NULL);
    log->fault->is_certain = true;
}

/* HEADLINE is NULL if the report has no summary. */
static void end_record(Sanitizer *log, const char *headline)
{
    bool is_leaks = g_str_has_prefix(log->opening, "LeakSanitizer: detected");

    if (!is_leaks && log->held == NULL)
        name_fault(log, headline ?: log->opening);
    if (log->fault->finding->kind != NULL)
        tn_fault_report(g_steal_pointer(&log->fault), &log->base.sink);
    g_clear_pointer(&log->fault, tn_fault_free);
}

static void end_report(Sanitizer *log, const char *headline)
{
    if (log->opening != NULL)
        end_record(log, headline);
    release(log);
    g_clear_pointer(&log->opening, g_free);
    g_clear_pointer(&log->access, g_free);
    log->base.in_record = false;
}

static void begin_leak(Sanitizer *log, const char *bytes, const char *blocks)
{
    end_record(log, NULL);
    log->fault = tn_fault_new();
    *log->fault->finding = (TnFinding){.kind = g_strdup("leak"),
                                       .is_warning = true,
                                       .bytes = tn_check_number(bytes),
                                       .blocks = MAX(1, tn_check_number(blocks))};
    tn_fault_add_remark(log->fault, _("allocated by:"));
}

static const char *known(const char *field)
{
    return strcmp(field, "<null>") != 0 ? field : NULL;
}

static void read_remark(Sanitizer *log, const char *text)
{
    g_auto(GStrv) access = tn_check_match("^(READ|WRITE)( of size \\d+)", text);
    g_auto(GStrv) marked = tn_check_match("^==\\d+==(.*)", text);

    if (access != NULL && log->access == NULL)
        log->access = g_strconcat(*text == 'R' ? "read" : "write", access[2], NULL);
    else if (*text != '\0')
        tn_fault_add_remark(log->fault, marked != NULL ? marked[1] : text);
}

static void read_in_report(Sanitizer *log, const char *line, const char *text)
{
    g_auto(GStrv) frame =
        tn_check_match("^#\\d+\\|(.*?)\\|(.*?)\\|(\\d{1,9})\\|(?:_+interceptor_)?(.+)", text);
    g_auto(GStrv) leak = g_str_has_prefix(log->opening, "LeakSanitizer: detected")
        ? tn_check_match("^(?:Direct|Indirect) leak of (\\d+) byte.s. in (\\d+) ", text)
        : NULL;
    g_autofree char *headline = tn_sanitizer_read_summary(text);

    if (frame != NULL || headline != NULL)
        g_clear_pointer(&log->held, g_ptr_array_unref);
    else if (log->held != NULL)
        hold(log, line);
    if (frame != NULL)
        tn_fault_add_frame(log->fault, known(frame[4]) ?: "??",
                           *frame[3] != '0' ? known(frame[2]) : NULL,
                           (int)tn_check_number(frame[3]), known(frame[1]));
    else if (leak != NULL)
        begin_leak(log, leak[1], leak[2]);
    else if (headline == NULL)
        read_remark(log, text);
    log->just_ended = headline != NULL;
    if (headline != NULL || (log->held != NULL && log->held->len > HELD_LINES_MAX))
        end_report(log, headline);
}

static void read_outside(Sanitizer *log, const char *line)
{
    g_auto(GStrv) opening = tn_check_match(OPENING, line);
    g_auto(GStrv) rule = tn_check_match(RULE, line);
    const char *before = opening != NULL ? opening[0] : rule != NULL ? rule[0] : line;

    if (before == line || *before != '\0' || (log->held != NULL && log->held->len > HELD_LINES_MAX))
        release(log);
    if (before == line || *before != '\0')
        log->base.sink.pass_on(log->base.sink.data, before);
    if (before != line)
        hold(log, line + strlen(before));
    if (opening != NULL) {
        log->opening = g_utf8_make_valid(opening[1], -1);
        log->fault = tn_fault_new();
        log->base.in_record = true;
    }
}

static void read_line(TnCheckLog *base, const char *line)
{
    Sanitizer *log = (Sanitizer *)base;
    g_autofree char *text = g_strstrip(g_utf8_make_valid(line, -1));

    log->just_ended = log->just_ended && g_regex_match_simple(AFTERWORD, line, G_REGEX_RAW, 0);
    if (log->held != NULL && log->opening != NULL
        && g_regex_match_simple(OPENING, line, G_REGEX_RAW, 0))
        end_report(log, NULL);
    if (log->opening != NULL)
        read_in_report(log, line, text);
    else if (!log->just_ended)
        read_outside(log, line);
}

static void close_log(TnCheckLog *base)
{
    end_report((Sanitizer *)base, NULL);
    g_free(base);
}

TnCheckLog *tn_sanitizer_log_new(const TnCheckSink *sink)
{
    Sanitizer *log = g_new(Sanitizer, 1);

    *log = (Sanitizer){{read_line, close_log, *sink}};
    return &log->base;
}
