#include "fdo/explain/remarks.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_LINE 4000

typedef struct {
    GArray *remarks;
    GRegex *place, *clutter;
    TnRemark reason; /* Clang gives one before its loop, and GCC after */
    bool awaits_reason;
} RemarkParser;

static const char *tidy(const RemarkParser *parser, const char *text)
{
    g_autofree char *plain = g_regex_replace_literal(parser->clutter, text, -1, 0, "", 0, NULL);

    return g_intern_string(g_strstrip(plain));
}

static void take_reason(RemarkParser *parser, TnRemark remark)
{
    /* Compiles that run side by side mix their lines. */
    if (parser->awaits_reason) {
        TnRemark *loop = &g_array_index(parser->remarks, TnRemark, parser->remarks->len - 1);

        loop->text = loop->file == remark.file ? remark.text : NULL;
    } else if (parser->reason.text == NULL)
        parser->reason = remark;
    parser->awaits_reason = false;
}

static void take(RemarkParser *parser, TnRemark remark)
{
    bool is_gccs = g_str_equal(remark.text, "couldn't vectorize loop");

    if (is_gccs || g_str_equal(remark.text, "loop not vectorized")) {
        remark.kind = TN_REMARK_NOT_VECTORISED;
        remark.text = !is_gccs && parser->reason.file == remark.file ? parser->reason.text : NULL;
    } else if (g_str_has_prefix(remark.text, "loop vectorized")
               || g_str_has_prefix(remark.text, "vectorized loop")) {
        remark.kind = TN_REMARK_VECTORISED;
    } else if (strstr(remark.text, "not inlin") != NULL) {
        remark.kind = TN_REMARK_NOT_INLINED;
    } else {
        if (parser->awaits_reason || g_str_has_prefix(remark.text, "loop not vectorized: ")
            || g_str_has_prefix(remark.text, "the cost-model indicates that vec"))
            take_reason(parser, remark);
        return;
    }
    g_array_append_val(parser->remarks, remark);
    parser->reason = (TnRemark){0};
    parser->awaits_reason = is_gccs;
}

static void parse_line(RemarkParser *parser, const char *line, size_t length)
{
    g_autoptr(GMatchInfo) match = NULL;

    if (length > LONGEST_LINE
        || !g_regex_match_full(parser->place, line, (gssize)length, 0, 0, &match, NULL))
        return;

    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    take(parser,
         (TnRemark){g_intern_string(parts[1]), (uint32_t)strtoul(parts[2], NULL, 10),
                    .text = tidy(parser, parts[3])});
}

GArray *tn_remarks_parse(const char *output)
{
    /* A linker passes Clang's on with no word before them. GCC translates its warnings, and never
     * its remarks. */
    g_autoptr(GRegex) place =
        g_regex_new("^(?:[\\w.]+: )?([^:]+):(\\d+):\\d+: "
                    "(?!warning|error|note|[[:^ascii:]])(?:missed: |optimized: |remark: )?(.*)",
                    G_REGEX_RAW, 0, NULL);
    /* Colours, the option's name, and the numbers in GCC's call graph. */
    g_autoptr(GRegex) clutter = g_regex_new(
        "\\e\\[[\\d;]*[mK]| \\[-Rpass.*|/\\d+\\b|\\.__uniq\\.\\d+", G_REGEX_RAW, 0, NULL);
    RemarkParser parser = {g_array_new(false, false, sizeof(TnRemark)), place, clutter};

    for (size_t length; *output != '\0'; output += length + (output[length] != '\0')) {
        length = strcspn(output, "\n");
        parse_line(&parser, output, length);
    }
    return parser.remarks;
}
