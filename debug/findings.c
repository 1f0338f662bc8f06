#include "debug/findings.h"

#include "base/language.h"
#include "debug/frame.h"

#include <string.h>
#include <unistd.h>

enum {
    AMOUNTS_SHOWN = 8
};

static const char *text_of(const json_t *finding, const char *key)
{
    return json_string_value(json_object_get(finding, key));
}

static int number_of(const json_t *finding, const char *key)
{
    return (int)json_integer_value(json_object_get(finding, key));
}

static char *headline(const json_t *finding)
{
    g_autofree char *place = text_of(finding, "file") != NULL
        ? g_strdup_printf("%s:%d: ", text_of(finding, "file"), number_of(finding, "line"))
        : g_strdup("");

    return g_strdup_printf(strcmp(text_of(finding, "severity"), "error") == 0 ? _("%serror: %s")
                                                                              : _("%swarning: %s"),
                           place, text_of(finding, "message"));
}

static json_t *finding_to_json(const TnFinding *finding)
{
    g_auto(GStrv) source = tn_frame_source(&(TnFrame){.path = finding->path}, finding->line, 1);

    return json_pack("{so ss so so so si si so so so si}", "kind", tn_json_text(finding->kind),
                     "severity", finding->is_warning ? "warning" : "error", "message",
                     tn_json_text(finding->message), "detail", tn_json_text(finding->detail),
                     "file", tn_json_text(finding->path), "line", finding->line, "column",
                     finding->column, "kernel", tn_json_text(finding->kernel), "source",
                     tn_json_text(source != NULL ? source[0] : NULL), "site",
                     tn_json_text(finding->site), "count", 0);
}

static json_t *find_like(const json_t *entries, const json_t *fresh, const char *const *keys)
{
    size_t index = 0;
    json_t *known = NULL;

    json_array_foreach(entries, index, known) {
        const char *const *key = keys;

        while (*key != NULL
               && json_equal(json_object_get(known, *key), json_object_get(fresh, *key)))
            key++;
        if (*key == NULL)
            return known;
    }
    return NULL;
}

static void count_repeat(json_t *finding, int rank)
{
    const char *before = text_of(finding, "ranks");
    g_autoptr(TnRanks) ranks = before != NULL ? tn_ranks_parse(before, NULL) : tn_ranks_new();

    tn_ranks_add(ranks, rank);

    g_autofree char *list = tn_ranks_format(ranks);

    json_object_set_new(finding, "ranks", json_string(list));
    json_object_set_new(finding, "count", json_integer(number_of(finding, "count") + 1));
}

static char *group_digits(json_int_t number)
{
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%lld", number);
    for (gsize end = text->len; end > 3; end -= 3)
        g_string_insert_c(text, (gssize)end - 3, ',');
    return g_string_free(text, FALSE);
}

/* "12,288 bytes in 1 block" */
static char *describe_amount(const json_t *amount)
{
    json_int_t bytes = json_integer_value(json_object_get(amount, "bytes"));
    json_int_t blocks = json_integer_value(json_object_get(amount, "blocks"));
    g_autofree char *byte_digits = group_digits(bytes);
    g_autofree char *block_digits = group_digits(blocks);
    g_autofree char *size = g_strdup_printf(ngettext("%s byte", "%s bytes", bytes), byte_digits);

    return g_strdup_printf(ngettext("%s in %s block", "%s in %s blocks", blocks), size,
                           block_digits);
}

static void add_to(json_t *total, const char *key, gint64 more)
{
    json_object_set_new(total, key,
                        json_integer(json_integer_value(json_object_get(total, key)) + more));
}

static void count_leak(json_t *leak, const TnFinding *finding)
{
    g_autoptr(json_t) fresh = json_pack("{sI sI}", "bytes", (json_int_t)finding->bytes, "blocks",
                                        (json_int_t)finding->blocks);

    if (json_object_get(leak, "amounts") == NULL)
        json_object_set_new(leak, "amounts", json_array());

    json_t *amounts = json_object_get(leak, "amounts");
    json_t *known = find_like(amounts, fresh, (const char *[]){"bytes", "blocks", NULL});
    size_t place = 0;

    while (known == NULL && place < json_array_size(amounts)
           && json_integer_value(json_object_get(json_array_get(amounts, place), "bytes"))
               <= (json_int_t)finding->bytes)
        place++;
    if (known == NULL)
        json_array_insert(amounts, place, fresh);
    count_repeat(known ?: fresh, finding->rank);
    add_to(leak, "bytes", finding->bytes);
    add_to(leak, "blocks", finding->blocks);

    g_autofree char *total = describe_amount(leak);

    json_object_set_new(leak, "message", json_sprintf(_("Leaked %s"), total));
}

void tn_findings_add(json_t *findings, TnFinding *taken, TnEvents *events)
{
    g_autoptr(TnFinding) finding = taken;
    g_autoptr(json_t) fresh = finding_to_json(finding);
    bool has_place = finding->path != NULL || finding->site != NULL || finding->blocks > 0;
    json_t *known = find_like(findings, fresh,
                              (const char *[]){"kind", "file", "line", "kernel", "site",
                                               has_place ? "severity" : "message", NULL});

    count_repeat(known ?: fresh, finding->rank);
    if (finding->blocks > 0)
        count_leak(known ?: fresh, finding);
    if (known != NULL)
        return;

    g_autofree char *line = headline(fresh);

    json_array_append(findings, fresh);
    tn_emit_output(line, STDERR_FILENO, events);
    if (finding->path != NULL)
        tn_emit_diagnostic(events,
                           &(TnDiagnostic){finding->path, (unsigned)finding->line,
                                           (unsigned)finding->column, text_of(fresh, "severity"),
                                           text_of(fresh, "message")});
}

static void append_ranks(GString *text, const json_t *entry, bool with_ranks)
{
    if (with_ranks)
        g_string_append_printf(text, "[%s] ", text_of(entry, "ranks"));
}

static int count_ranks(const json_t *entry)
{
    g_autoptr(TnRanks) ranks = tn_ranks_parse(text_of(entry, "ranks"), NULL);

    return tn_ranks_count(ranks);
}

static void append_repeats(GString *text, const json_t *entry)
{
    int ranks = count_ranks(entry);

    if (number_of(entry, "count") > ranks)
        g_string_append_printf(text, ranks > 1 ? _(" (%d times in all)") : _(" (%d times)"),
                               number_of(entry, "count"));
}

static void format_amounts(const json_t *amounts, bool with_ranks, GString *text)
{
    size_t size = json_array_size(amounts);

    for (size_t i = 0; i < MIN(size, AMOUNTS_SHOWN); i++) {
        const json_t *amount = json_array_get(amounts, i);
        g_autofree char *described = describe_amount(amount);
        bool is_each = count_ranks(amount) > 1 && number_of(amount, "count") == count_ranks(amount);

        append_ranks(g_string_append(text, "  "), amount, with_ranks);
        g_string_append_printf(text, is_each ? _("%s each") : "%s", described);
        append_repeats(text, amount);
        g_string_append_c(text, '\n');
    }
    if (size > AMOUNTS_SHOWN)
        g_string_append_printf(text, _("  and %zu more, which --json lists\n"),
                               size - AMOUNTS_SHOWN);
}

void tn_findings_format(const json_t *findings, bool with_ranks, GString *text)
{
    size_t index = 0;
    json_t *finding = NULL;

    json_array_foreach(findings, index, finding) {
        g_autofree char *line = headline(finding);
        g_auto(GStrv) details = g_strsplit(text_of(finding, "detail") ?: "", "\n", -1);
        const json_t *amounts = json_object_get(finding, "amounts");

        append_ranks(text, finding, with_ranks);
        g_string_append(text, line);
        if (amounts == NULL)
            append_repeats(text, finding);
        g_string_append_c(text, '\n');
        if (text_of(finding, "source") != NULL)
            g_string_append_printf(text, "  > %5d  %s\n", number_of(finding, "line"),
                                   text_of(finding, "source"));
        if (number_of(finding, "count") > 1)
            format_amounts(amounts, with_ranks, text);
        for (char **detail = details; *detail != NULL; detail++)
            g_string_append_printf(text, "  %s\n", *detail);
    }
}
