#include "debug/values/printed.h"
#include "base/language.h"

#include <string.h>

enum {
    LONGEST_PART = 60,
    LONGEST_LABEL = 200
};

static bool is_quote(char character)
{
    return character == '"' || character == '\'';
}

/* One character of a string, with its escape. */
static const char *skip_character(const char *at)
{
    if (*at != '\\' || at[1] == '\0')
        return at + 1;
    return at + 1 + CLAMP(strspn(at + 1, "01234567"), 1, 3);
}

static const char *skip_string(const char *at)
{
    char quote = *at++;

    while (*at != '\0' && *at != quote)
        at = skip_character(at);
    return at + (*at != '\0');
}

static const char *skip_token(const char *at)
{
    return is_quote(*at) ? skip_string(at) : at + 1;
}

bool tn_printed_is_cut(const char *text)
{
    for (const char *at = text; *at != '\0'; at = skip_token(at)) {
        /* A frame's arguments, as in "f (x=...)", are no value. */
        if (strncmp(at, "...", 3) == 0 && (at == text || at[-1] != '='))
            return true;
        if (strncmp(at, "<error", 6) == 0
            && g_strstr_len(at, LONGEST_PART, "Cannot access memory") == NULL)
            return true;
    }
    return false;
}

bool tn_printed_has_raw_container(const char *text)
{
    return g_regex_match_simple("\\b(_M_\\w+|__\\w+_) = 0x(?!0\\b)", text, G_REGEX_RAW, 0);
}

bool tn_printed_may_hide(const char *text)
{
    for (const char *at = text; *at != '\0'; at = skip_token(at)) {
        /* What a pointer points to follows its address, or its symbol. */
        if (*at == '"' && (at < text + 2 || !(g_ascii_isxdigit(at[-2]) || at[-2] == '>')))
            return true;
    }
    return tn_printed_is_cut(text) || tn_printed_has_raw_container(text);
}

void tn_difference_clear(TnDifference *difference)
{
    g_free(difference->path);
    g_free(difference->one);
    g_free(difference->other);
}

/* The member or element that is being read within one pair of brackets. */
typedef struct {
    bool is_fortran;
    size_t start; /* of its label */
    size_t value; /* the same as `start` until a label has been read */
} Level;

static Level *top_of(const GArray *levels)
{
    return &g_array_index(levels, Level, levels->len - 1);
}

static void begin_member(Level *level, const char *text, size_t after)
{
    level->start = level->value = after + strspn(text + after, " ");
}

static void read_token(const char *text, size_t at, GArray *levels)
{
    Level *level = top_of(levels);

    if (text[at] == '{' || text[at] == '(') {
        g_array_append_vals(levels, &(Level){text[at] == '('}, 1);
        begin_member(top_of(levels), text, at + 1);
    } else if ((text[at] == '}' || text[at] == ')') && levels->len > 1) {
        level = top_of(g_array_set_size(levels, levels->len - 1));
        /* Fortran's columns have only a space between them. */
        if (strncmp(text + at, ") (", 3) == 0 && level->value > level->start)
            begin_member(level, text, at + 1);
    } else if (levels->len > 1 && text[at] == ',' && strncmp(text + at, ", capacity ", 11) != 0) {
        begin_member(level, text, at + 1);
    } else if (levels->len > 1 && level->value == level->start && at >= level->start
               && strncmp(text + at, " = ", 3) == 0) {
        level->value = at + 3;
    }
}

static void add_label(GString *path, const char *text, const Level *level)
{
    g_autofree char *label = g_strndup(text + level->start, level->value - level->start - 3);
    char *last = strrchr(path->str, '(');

    /* Fortran prints the last index outermost. */
    if (*label == '(' && last != NULL && g_str_has_suffix(path->str, ")")) {
        label[strlen(label) - 1] = ',';
        g_string_insert(path, last + 1 - path->str, label + 1);
    } else if (*label == '(' || *label == '[') {
        g_string_append(path, label);
    } else if (*label != '<') {
        g_string_append_printf(path, "%c%s", level->is_fortran ? '%' : '.', label);
    }
}

static char *part_at(const char *start)
{
    const char *end = start;
    int depth = 0;

    for (; *end != '\0' && (depth > 0 || strchr(",})", *end) == NULL); end = skip_token(end))
        depth += (strchr("{(", *end) != NULL) - (strchr("})", *end) != NULL);

    g_autofree char *part = g_utf8_make_valid(start, MIN(end - start, LONGEST_PART));

    return *part == '\0' ? g_strdup(_("nothing"))
                         : g_strconcat(part, end - start > LONGEST_PART ? "..." : "", NULL);
}

static char *character_at(const char *at, char quote)
{
    const char *end = (*at & 0x80) != 0 ? g_utf8_find_next_char(at, NULL) : skip_character(at);

    return *at == quote || *at == '\0' ? g_strdup(_("the end"))
                                       : g_strdup_printf("'%.*s'", (int)(end - at), at);
}

/* STRING is where both have a string that they differ in. */
static void differ_in_string(const char *one, const char *other, size_t string, size_t common,
                             GString *path, TnDifference *difference)
{
    const char *at = one + string + 1;
    size_t index = 0;

    for (; *at != '\0' && skip_character(at) <= one + common; index++)
        at = skip_character(at);
    for (; index > 0 && (*at & 0xc0) == 0x80; index--)
        at--;
    if (one[string] == '"')
        g_string_append_printf(path, "[%zu]", index);
    else
        g_string_append_printf(path, "(%zu:%zu)", index + 1, index + 1);
    difference->one = character_at(at, one[string]);
    difference->other = character_at(other + (at - one), one[string]);
}

void tn_printed_difference(const char *one, const char *other, TnDifference *difference)
{
    g_autoptr(GArray) levels = g_array_new(FALSE, FALSE, sizeof(Level));
    GString *path = g_string_new(NULL);
    size_t common = 0;
    size_t at = 0;

    while (one[common] != '\0' && one[common] == other[common])
        common++;
    g_array_append_vals(levels, &(Level){0}, 1);
    for (; at < common && skip_token(one + at) <= one + common; at = skip_token(one + at) - one)
        read_token(one, at, levels);
    for (guint i = 0; i < levels->len; i++) {
        const Level *level = &g_array_index(levels, Level, i);

        if (level->value > level->start && level->value - level->start < LONGEST_LABEL)
            add_label(path, one, level);
    }
    if (at < common && at == top_of(levels)->value) {
        differ_in_string(one, other, at, common, path, difference);
    } else {
        difference->one = part_at(one + MIN(common, top_of(levels)->value));
        difference->other = part_at(other + MIN(common, top_of(levels)->value));
    }
    difference->path = g_string_free(path, FALSE);
}
