#include "debug/cuda/expression.h"

#include <string.h>

#define ANONYMOUS "(anonymous namespace)"

typedef struct {
    const char *next;
    const TnRewriter *rewriter;
    int depth;
} Scanner;

static bool is_name_start(char letter)
{
    return g_ascii_isalpha(letter) || letter == '_' || letter == '$' || (guchar)letter >= 0x80;
}

static void copy(Scanner *scanner, size_t length, GString *text)
{
    g_string_append_len(text, scanner->next, (gssize)length);
    scanner->next += length;
}

static const char *after_spaces(const char *at)
{
    return at + strspn(at, " \t");
}

static void copy_spaces(Scanner *scanner, GString *text)
{
    copy(scanner, (size_t)(after_spaces(scanner->next) - scanner->next), text);
}

static size_t name_length(const char *start)
{
    const char *at = start;

    for (;;) {
        if (is_name_start(*at) || g_ascii_isdigit(*at))
            at++;
        else if (g_str_has_prefix(at, "::"))
            at += 2;
        else if (g_str_has_prefix(at, ANONYMOUS "::"))
            at += strlen(ANONYMOUS);
        else
            return (size_t)(at - start);
    }
}

static size_t quotation_length(const char *start)
{
    const char *at = start + 1;

    while (*at != '\0' && *at != *start)
        at += at[0] == '\\' && at[1] != '\0' ? 2 : 1;
    return (size_t)(at - start) + (*at != '\0');
}

static void replace(const Scanner *scanner, GString *object)
{
    g_autofree char *other = scanner->rewriter->replace(object->str, scanner->rewriter->data);

    if (other != NULL)
        g_string_assign(object, other);
}

/* gdb takes a name in an anonymous namespace only in quotes. */
static void scan_name(Scanner *scanner, GString *text)
{
    size_t length = name_length(scanner->next);
    const char *quote = g_strstr_len(scanner->next, (gssize)length, ANONYMOUS) != NULL ? "'" : "";

    g_string_append(text, quote);
    copy(scanner, length, text);
    g_string_append(text, quote);
    if (!g_str_has_suffix(text->str, "_cast") || *scanner->next != '<')
        return;
    for (int open = 0; *scanner->next != '\0' && (open > 0 || *scanner->next == '<');) {
        open += (*scanner->next == '<') - (*scanner->next == '>');
        copy(scanner, 1, text);
    }
}

/* NOLINTBEGIN(misc-no-recursion): TN_EXPRESSION_DEPTH_MAX */
static void scan_sequence(Scanner *scanner, GString *text);
static void scan_operand(Scanner *scanner, GString *text);

static void scan_brackets(Scanner *scanner, GString *text)
{
    copy(scanner, 1, text);
    scan_sequence(scanner, text);
    copy(scanner, *scanner->next != '\0', text);
}

static void scan_subscript(Scanner *scanner, GString *chain)
{
    const TnRewriter *rewriter = scanner->rewriter;
    g_autofree char *whole = g_strdup(chain->str);
    size_t open = chain->len;

    scan_brackets(scanner, chain);
    if (rewriter->subscript == NULL || chain->len < open + 2 || !g_str_has_suffix(chain->str, "]"))
        return;

    g_autofree char *index = g_strndup(chain->str + open + 1, chain->len - open - 2);
    g_autofree char *other = rewriter->subscript(whole, index, rewriter->data);

    if (other != NULL)
        g_string_assign(chain, other);
}

/* Subscripts, members and calls. A structure is not replaced on the way to its member. */
static void scan_postfixes(Scanner *scanner, GString *chain, bool is_object)
{
    for (;;) {
        const char *at = after_spaces(scanner->next);
        size_t arrow = g_str_has_prefix(at, "->") ? 2 : *at == '.' ? 1 : 0;

        if (*at != '[' && *at != '(' && arrow == 0)
            break;
        if (is_object && (*at == '[' || arrow == 2))
            replace(scanner, chain);
        is_object = *at != '(';
        copy_spaces(scanner, chain);
        if (arrow == 0) {
            (*at == '[' ? scan_subscript : scan_brackets)(scanner, chain);
            continue;
        }
        copy(scanner, (size_t)(after_spaces(at + arrow) - at), chain);
        copy(scanner, name_length(scanner->next), chain);
    }
    if (is_object)
        replace(scanner, chain);
    if (g_str_has_prefix(scanner->next, "++") || g_str_has_prefix(scanner->next, "--"))
        copy(scanner, 2, chain);
}

static bool is_cast(const Scanner *scanner, const GString *group)
{
    char following = *after_spaces(scanner->next);
    g_autofree char *inside = g_strndup(group->str + 1, MAX(group->len, 2) - 2);

    if (is_name_start(following) || g_ascii_isdigit(following))
        return true;
    return following != '\0' && strchr("*&(", following) != NULL
        && scanner->rewriter->is_type(inside, scanner->rewriter->data);
}

static void scan_group(Scanner *scanner, GString *operand)
{
    scan_brackets(scanner, operand);
    if (is_cast(scanner, operand))
        scan_operand(scanner, operand);
    else
        scan_postfixes(scanner, operand, false);
}

static void scan_dereference(Scanner *scanner, GString *operand)
{
    copy(scanner, 1, operand);

    size_t before = operand->len + (size_t)(after_spaces(scanner->next) - scanner->next);

    scan_operand(scanner, operand);
    if (operand->len > before)
        replace(scanner, operand);
}

static void scan_bare_operand(Scanner *scanner, GString *operand)
{
    char first = *scanner->next;

    if (g_ascii_isdigit(first)) {
        copy(scanner, strspn(scanner->next, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "."), operand);
    } else if (name_length(scanner->next) > 0) {
        scan_name(scanner, operand);
        if (strcmp(operand->str, "sizeof") == 0)
            scan_operand(scanner, operand);
        else
            scan_postfixes(scanner, operand, true);
    } else if (first == '"' || first == '\'') {
        copy(scanner, quotation_length(scanner->next), operand);
        scan_postfixes(scanner, operand, false);
    } else if (first == '(') {
        scan_group(scanner, operand);
    } else if (first == '*') {
        scan_dereference(scanner, operand);
    } else if (first != '\0' && strchr("&-+!~", first) != NULL) {
        copy(scanner, 1, operand);
        scan_operand(scanner, operand);
    }
}

/* Takes nothing where no operand begins. */
static void scan_operand(Scanner *scanner, GString *text)
{
    g_autoptr(GString) operand = g_string_new(NULL);

    copy_spaces(scanner, text);
    if (++scanner->depth > TN_EXPRESSION_DEPTH_MAX)
        copy(scanner, strlen(scanner->next), operand);
    else
        scan_bare_operand(scanner, operand);
    scanner->depth--;
    g_string_append(text, operand->str);
}

static bool is_at_end(const Scanner *scanner)
{
    return *scanner->next == '\0' || (scanner->depth > 0 && strchr(")]", *scanner->next) != NULL);
}

/* Operands, and whatever stands between them. */
static void scan_sequence(Scanner *scanner, GString *text)
{
    while (!is_at_end(scanner)) {
        scan_operand(scanner, text);
        copy_spaces(scanner, text);
        /* Two words in a row are a type, as in `unsigned int`. */
        if (!is_at_end(scanner) && !is_name_start(*scanner->next))
            copy(scanner, 1, text);
    }
}
/* NOLINTEND(misc-no-recursion) */

char *tn_expression_rewrite(const char *expression, const TnRewriter *rewriter)
{
    Scanner scanner = {expression, rewriter, 0};
    GString *text = g_string_new(NULL);

    scan_sequence(&scanner, text);
    return g_string_free(text, FALSE);
}

bool tn_expression_has_effects(const char *expression)
{
    return g_regex_match_simple("\\+\\+|--|(?<![=!<>])=(?!=)|<<=|>>=|[\\w>]\\s*\\((?!\\*)",
                                expression, G_REGEX_RAW, 0);
}

/* In gdb's output, a quote is always escaped within a string or a character. */
char **tn_expression_split_elements(const char *array)
{
    GPtrArray *elements = g_ptr_array_new();
    const char *start = array + (*array == '{');
    int depth = 0;

    for (const char *at = start; *at != '\0' && depth >= 0;) {
        depth += (*at == '{') - (*at == '}');
        if (depth < 0 || (depth == 0 && *at == ',')) {
            g_ptr_array_add(elements, g_strstrip(g_strndup(start, (size_t)(at - start))));
            start = at + 1;
        }
        at += *at == '"' || *at == '\'' ? quotation_length(at) : 1;
    }
    g_ptr_array_add(elements, NULL);
    return (char **)g_ptr_array_free(elements, FALSE);
}
