#include "fdo/judge/words.h"

#include <math.h>
#include <string.h>

static const char punctuation[] = ",;:=()[]{}<>|/\"'%";
static const char blanks[] = " \t\r";

/* strtod would also take "0x1f", and the start of "info". */
static void read_number(TnWord *word)
{
    const char *first = word->start + strspn(word->start, "+-");
    char *end = NULL;

    if (g_ascii_strncasecmp(first, "0x", 2) == 0)
        return;
    word->value = g_ascii_strtod(word->start, &end);
    if (end <= word->start + word->length && (isfinite(word->value) || !g_ascii_isalpha(*end)))
        word->digits = (size_t)(end - word->start);
}

GArray *tn_split_words(const char *line)
{
    GArray *words = g_array_new(false, false, sizeof(TnWord));

    while (*(line += strspn(line, blanks)) != '\0') {
        TnWord word = {line, 1};

        while (strchr(punctuation, *line) == NULL && line[word.length] != '\0'
               && strchr(punctuation, line[word.length]) == NULL
               && strchr(blanks, line[word.length]) == NULL)
            word.length++;
        read_number(&word);
        g_array_append_val(words, word);
        line += word.length;
    }
    return words;
}

bool tn_words_are_equal(const TnWord *one, const TnWord *other)
{
    return one->length == other->length && memcmp(one->start, other->start, one->length) == 0;
}

bool tn_units_are_equal(const TnWord *one, const TnWord *other)
{
    return tn_words_are_equal(
        &(TnWord){one->start + one->digits, one->length - one->digits},
        &(TnWord){other->start + other->digits, other->length - other->digits});
}

double tn_word_resolution(const TnWord *word)
{
    g_autofree char *number = g_strndup(word->start, word->digits);
    const char *point = strchr(number, '.'), *exponent = strpbrk(number, "eE");
    double decimals = point != NULL ? (double)strspn(point + 1, G_CSET_DIGITS) : 0;

    return pow(10, (exponent != NULL ? g_ascii_strtod(exponent + 1, NULL) : 0) - decimals);
}

char *tn_line_skeleton(const char *line)
{
    g_autoptr(GArray) words = tn_split_words(line);
    GString *skeleton = g_string_new(NULL);

    for (guint i = 0; i < words->len; i++) {
        const TnWord *word = &g_array_index(words, TnWord, i);
        bool is_number =
            word->digits > 0 || (i > 0 && word[-1].digits > 0 && tn_word_is_unit(word));

        g_string_append_len(skeleton, is_number ? "#" : word->start,
                            is_number ? 1 : (gssize)word->length);
        g_string_append_c(skeleton, ' ');
    }
    return g_string_free(skeleton, false);
}

#define TIME_UNIT                                                                                  \
    "(?:[mnu]|\xc2\xb5|\xce\xbc|milli|micro|nano)?s(?:ec(?:ond)?s?)?|min(?:ute)?s?|h(?:ours?)?"
#define CHINESE_SECOND "(?:\xe6\xaf\xab)?\xe7\xa7\x92"
#define CHINESE_TOOK "(?:\xe8\x80\x97|\xe7\x94\xa8)\xe6\x97\xb6"

typedef enum {
    PATTERN_UNIT,
    PATTERN_TIME_AFTER,
    PATTERN_RATE_AFTER,
    PATTERN_SURE_AFTER,
    PATTERN_SURE_BEFORE,
    PATTERN_MAYBE_BEFORE,
    PATTERN_DATE,
    PATTERN_COUNT,
} Pattern;

static const GRegex *regex_of(Pattern which)
{
    static const char *const patterns[] = {
        [PATTERN_UNIT] = "^(?:" TIME_UNIT "|[kmgt]i?b?|b|[kmgt]?(?:flops|hz))[.]?$",
        [PATTERN_TIME_AFTER] = "^(?:\\s*(?:" TIME_UNIT "|m[\\d.]+s)\\b|\\s*" CHINESE_SECOND ")",
        [PATTERN_RATE_AFTER] =
            "^(?:(?:,\\d\\d\\d)*[\\d.]*\\s*[a-z]*(?:\\s[a-z]+)?\\s*(?:/|per\\s)\\s*(?:" TIME_UNIT
            ")\\b|\\s*[kmgt]?(?:flops?|hz|fps|[a-z]ps)\\b|:\\d\\d)",
        [PATTERN_SURE_AFTER] = "^(?::[\\d.]+)*(?:elapsed|user|system)\\b",
        [PATTERN_SURE_BEFORE] =
            "(?:elapsed|took|wall.?(?:clock|time)|run.?time|(?:cpu|real|user|system|execution)[ "
            "_]time"
            "|time[ _](?:used|taken|spent)|(?:finished|completed|done|solved) in|" CHINESE_TOOK
            ")[^\\d,;]{0,20}$",
        [PATTERN_MAYBE_BEFORE] = "(?:time|duration|rate|speed|throughput|latency|\\b[pt]id|process"
                                 "|thread|real|user|sys|cpu)[^\\d,;]{0,20}$|\\d:$|\\w\\[$",
        [PATTERN_DATE] =
            "(?<![\\w.])(?:(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
            "(?:(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]* +(?<day>\\d\\d?)\\b"
            "|(?<day>\\d\\d?)[ -](?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*)"
            "|(?<date>\\d{4}[-/.]?\\d\\d[-/.]?\\d\\d(?!\\d)|\\d\\d?[-/.]\\d\\d?[-/"
            ".]\\d\\d(?:\\d\\d)?(?!\\d))"
            "(?:[T_-](?:\\d\\d[-:]?){2}\\d\\d(?:[.,]\\d+)?)?"
            "|(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::\\d\\d(?:[.,]\\d+)?)?(?: ?[ap]m\\b)?"
            "|(?<epoch>\\d{10})(?:\\d{3}){0,3}(?:\\.\\d+)?(?!\\d))",
    };
    static GRegex *compiled[PATTERN_COUNT];

    if (compiled[which] == NULL)
        compiled[which] = g_regex_new(
            patterns[which], G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DUPNAMES | G_REGEX_OPTIMIZE,
            0, NULL);
    return compiled[which];
}

static bool matches(Pattern which, const char *text, size_t length)
{
    return g_regex_match_full(regex_of(which), text, (gssize)length, 0, 0, NULL, NULL);
}

bool tn_word_is_unit(const TnWord *word)
{
    return matches(PATTERN_UNIT, word->start, word->length);
}

/* "took 15 steps" is a result, so a sure label needs a unit of time, or none at all. */
TnLabel tn_word_label(const char *line, const GArray *words, guint index)
{
    enum {
        CONTEXT = 48
    };
    const TnWord *word = &g_array_index(words, TnWord, index);
    const char *after = word->start + word->digits;
    size_t before = MIN((size_t)(word->start - line), CONTEXT), following = strnlen(after, CONTEXT);
    bool has_time_unit = matches(PATTERN_TIME_AFTER, after, following);

    if (word->digits == 0)
        return TN_LABEL_NONE;
    if (matches(PATTERN_SURE_AFTER, after, following)
        || (matches(PATTERN_SURE_BEFORE, word->start - before, before)
            && (has_time_unit || !g_ascii_isalpha(after[strspn(after, blanks)]))))
        return TN_LABEL_CLOCK;
    return has_time_unit || matches(PATTERN_RATE_AFTER, after, following)
            || matches(PATTERN_MAYBE_BEFORE, word->start - before, before)
        ? TN_LABEL_MAYBE_CLOCK
        : TN_LABEL_NONE;
}

static gint64 number_named(const GMatchInfo *match, const char *name)
{
    g_autofree char *text = g_match_info_fetch_named(match, name);

    return text != NULL && *text != '\0' ? g_ascii_strtoll(text, NULL, 10) : -1;
}

static bool is_date_of(const char *text, GDateTime *time)
{
    static const char *const formats[] = {"%Y%m%d", "%d%m%Y",   "%m%d%Y",   "%d%m%y",
                                          "%m%d%y", "%-d%-m%Y", "%-m%-d%Y", "%-m%-d%y"};
    g_auto(GStrv) parts = g_strsplit_set(text, "-/.", -1);
    g_autofree char *digits = g_strjoinv("", parts);

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *date = g_date_time_format(time, formats[i]);

        if (g_str_equal(date, digits))
            return true;
    }
    return false;
}

/* Whether the match could be of a moment in the SPAN seconds from TIME. Hours may count to twelve.
 */
static bool falls_after(const GMatchInfo *match, GDateTime *time, gint64 span)
{
    enum {
        HALF_DAY = 12 * 60
    };
    g_autofree char *date = g_match_info_fetch_named(match, "date");
    g_autoptr(GDateTime) end = g_date_time_add_seconds(time, (double)span);
    gint64 day = number_named(match, "day"), hour = number_named(match, "hour");
    gint64 minutes = (hour - g_date_time_get_hour(time) + 24) * 60 + number_named(match, "minute")
        - g_date_time_get_minute(time);

    if (date != NULL && *date != '\0')
        return is_date_of(date, time) || is_date_of(date, end);
    if (day >= 0)
        return day == g_date_time_get_day_of_month(time)
            || day == g_date_time_get_day_of_month(end);
    return hour >= 0 && hour < 24 && minutes % HALF_DAY <= span / 60 + 1;
}

static gboolean mask_match(const GMatchInfo *match, GString *masked, void *data)
{
    gint64 since = *(const gint64 *)data, now = g_get_real_time() / G_USEC_PER_SEC;
    gint64 epoch = number_named(match, "epoch");
    g_autoptr(GDateTime) local = g_date_time_new_from_unix_local(since);
    g_autoptr(GDateTime) universal = g_date_time_new_from_unix_utc(since);
    g_autofree char *text = g_match_info_fetch(match, 0);
    bool is_now = epoch >= 0
        ? epoch >= since && epoch <= now
        : falls_after(match, local, now - since) || falls_after(match, universal, now - since);

    g_string_append(masked, is_now ? "<now>" : text);
    return false;
}

char *tn_mask_dates(const char *line, gint64 since)
{
    g_autofree char *masked = strpbrk(line, G_CSET_DIGITS) != NULL
        ? g_regex_replace_eval(regex_of(PATTERN_DATE), line, -1, 0, 0, mask_match, &since, NULL)
        : NULL;

    return masked != NULL && !g_str_equal(masked, line) ? g_steal_pointer(&masked) : NULL;
}
