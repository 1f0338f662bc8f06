#include "debug/opencl/expression.h"

#include <errno.h>
#include <string.h>

enum {
    DEEPEST_NESTING = 100
};

typedef struct {
    const char *at;
    TnClScene *scene; /* NULL where the text is only to be passed over */
    int depth;
    GError **error;
} ExpressionParser;

typedef struct {
    const char *sign;
    int precedence;
} Operator;

/* Of two that begin alike, the longer comes first. */
static const Operator operators[] = {
    {"||", 2}, {"&&", 3}, {"==", 7}, {"!=", 7}, {"<=", 8}, {">=", 8}, {"<<", 9},
    {">>", 9}, {"=", 1},  {"|", 4},  {"^", 5},  {"&", 6},  {"<", 8},  {">", 8},
    {"@", 10}, {"+", 11}, {"-", 11}, {"*", 12}, {"/", 12}, {"%", 12},
};

static bool parse(ExpressionParser *parser, int precedence, TnClValue *value);

static char peek(ExpressionParser *parser)
{
    while (g_ascii_isspace(*parser->at))
        parser->at++;
    return *parser->at;
}

static bool take(ExpressionParser *parser, const char *sign)
{
    if (peek(parser) == '\0' || !g_str_has_prefix(parser->at, sign))
        return false;
    parser->at += strlen(sign);
    return true;
}

static bool fail_expecting(ExpressionParser *parser, const char *what)
{
    return peek(parser) == '\0'
        ? tn_fail(parser->error, "%s is missing at the end", what)
        : tn_fail(parser->error, "%s is missing before `%s`", what, parser->at);
}

static bool expect(ExpressionParser *parser, const char *sign)
{
    return take(parser, sign) || fail_expecting(parser, sign);
}

static char *take_name(ExpressionParser *parser)
{
    size_t length = g_ascii_isdigit(peek(parser))
        ? 0
        : strspn(parser->at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");

    parser->at += length;
    return length > 0 ? g_strndup(parser->at - length, length) : NULL;
}

static bool parse_number(ExpressionParser *parser, TnClValue *value)
{
    char *after_real = NULL;
    char *end = NULL;
    double real = g_ascii_strtod(parser->at, &after_real);
    guint64 whole = g_ascii_strtoull(parser->at, &end, 0);

    if (after_real > end) {
        bool is_float = g_ascii_tolower(*after_real) == 'f';

        *value = tn_cl_real(is_float ? "float" : "double", real);
        parser->at = after_real + is_float;
        return true;
    }
    if (errno == ERANGE)
        return tn_fail(parser->error, "%.*s is too large", (int)(end - parser->at), parser->at);

    g_autofree char *suffix = g_ascii_strdown(end, (gssize)strspn(end, "uUlL"));
    bool is_unsigned = strchr(suffix, 'u') != NULL || whole > G_MAXINT64
        || (*parser->at == '0' && *suffix == '\0' && whole > G_MAXINT32 && whole <= G_MAXUINT32);
    bool is_long = strchr(suffix, 'l') != NULL || whole > (is_unsigned ? G_MAXUINT32 : G_MAXINT32);

    *value = tn_cl_integer((is_long ? "ulong" : "uint") + !is_unsigned, (gint64)whole);
    parser->at = end + strlen(suffix);
    return true;
}

static bool parse_call(ExpressionParser *parser, const char *name, TnClValue *value)
{
    TnClScene *scene = parser->scene;
    guint64 result = 0;

    if (!parse(parser, 0, value) || !expect(parser, ")"))
        return false;
    if (scene == NULL)
        return true;
    if (!tn_cl_value_cast(scene, value, tn_cl_type_named("uint"), parser->error))
        return false;
    if (!scene->call(scene, name, value->bits, &result))
        return tn_fail(parser->error,
                       "%s() cannot be called in a stopped kernel\nOnly work-item functions such "
                       "as get_global_id() can.",
                       name);
    *value = tn_cl_integer("size_t", (gint64)result);
    return true;
}

static bool parse_primary(ExpressionParser *parser, TnClValue *value)
{
    if (g_ascii_isdigit(peek(parser)) || (*parser->at == '.' && g_ascii_isdigit(parser->at[1])))
        return parse_number(parser, value);
    if (take(parser, "("))
        return parse(parser, 0, value) && expect(parser, ")");

    g_autofree char *name = take_name(parser);

    if (name == NULL)
        return fail_expecting(parser, _("a value"));
    if (take(parser, "("))
        return parse_call(parser, name, value);
    *value = tn_cl_integer("bool", strcmp(name, "true") == 0);
    return parser->scene == NULL || strcmp(name, "true") == 0 || strcmp(name, "false") == 0
        || parser->scene->look_up(parser->scene, name, value, parser->error);
}

static bool parse_member(ExpressionParser *parser, bool through_pointer, TnClValue *value)
{
    g_autofree char *name = take_name(parser);

    if (name == NULL)
        return fail_expecting(parser, _("a member's name"));
    return parser->scene == NULL
        || ((!through_pointer || tn_cl_value_unary(parser->scene, '*', value, parser->error))
            && tn_cl_value_member(value, name, parser->error));
}

static bool parse_index(ExpressionParser *parser, TnClValue *value)
{
    TnClValue index = {0};

    return parse(parser, 0, &index) && expect(parser, "]")
        && (parser->scene == NULL || tn_cl_value_index(parser->scene, value, index, parser->error));
}

static bool parse_postfix(ExpressionParser *parser, TnClValue *value)
{
    bool done = parse_primary(parser, value);

    while (done) {
        if (take(parser, "["))
            done = parse_index(parser, value);
        else if (take(parser, "."))
            done = parse_member(parser, false, value);
        else if (take(parser, "->"))
            done = parse_member(parser, true, value);
        else
            break;
    }
    return done;
}

static const TnClType *take_cast(ExpressionParser *parser)
{
    ExpressionParser ahead = *parser;
    g_autofree char *name = take(&ahead, "(") ? take_name(&ahead) : NULL;
    const TnClType *type = name != NULL && take(&ahead, ")") ? tn_cl_type_named(name) : NULL;

    if (type != NULL)
        *parser = ahead;
    return type;
}

static bool parse_unary(ExpressionParser *parser, TnClValue *value)
{
    const TnClType *type = take_cast(parser);
    char sign = peek(parser);

    if (type != NULL)
        return parse(parser, G_MAXINT, value)
            && (parser->scene == NULL
                || tn_cl_value_cast(parser->scene, value, type, parser->error));
    if (sign == '\0' || strchr("-+!~*&", sign) == NULL)
        return parse_postfix(parser, value);
    parser->at++;
    return parse(parser, G_MAXINT, value)
        && (parser->scene == NULL || tn_cl_value_unary(parser->scene, sign, value, parser->error));
}

static bool parse_logical(ExpressionParser *parser, const Operator *found, TnClValue *value)
{
    TnClScene *scene = parser->scene;
    TnClValue unused = {0};

    if (scene != NULL && !tn_cl_value_load(scene, value, parser->error))
        return false;
    if (scene != NULL && tn_cl_value_is_true(*value) == (*found->sign == '|'))
        parser->scene = NULL;

    bool done = parse(parser, found->precedence, parser->scene != NULL ? value : &unused);

    parser->scene = scene;
    return done
        && (scene == NULL
            || tn_cl_value_binary(scene, "!=", value, tn_cl_integer("int", 0), parser->error));
}

static bool parse_right(ExpressionParser *parser, const Operator *found, TnClValue *value)
{
    TnClValue right = {0};

    parser->at += strlen(found->sign);
    if (strcmp(found->sign, "||") == 0 || strcmp(found->sign, "&&") == 0)
        return parse_logical(parser, found, value);
    return parse(parser, strcmp(found->sign, "=") == 0 ? 0 : found->precedence, &right)
        && (parser->scene == NULL
            || tn_cl_value_binary(parser->scene, found->sign, value, right, parser->error));
}

static const Operator *peek_operator(ExpressionParser *parser)
{
    for (size_t i = 0; peek(parser) != '\0' && i < G_N_ELEMENTS(operators); i++) {
        if (g_str_has_prefix(parser->at, operators[i].sign))
            return &operators[i];
    }
    return NULL;
}

/* Takes the operators that bind more tightly than PRECEDENCE. */
static bool parse(ExpressionParser *parser, int precedence, TnClValue *value)
{
    if (++parser->depth > DEEPEST_NESTING)
        return tn_fail(parser->error, "the expression nests more than %d deep", DEEPEST_NESTING);

    bool done = parse_unary(parser, value);

    for (const Operator *found;
         done && (found = peek_operator(parser)) != NULL && found->precedence > precedence;)
        done = parse_right(parser, found, value);
    parser->depth--;
    return done;
}

static bool parse_whole(TnClScene *scene, const char *text, TnClValue *value, GError **error)
{
    ExpressionParser parser = {text, scene, 0, error};

    return parse(&parser, 0, value)
        && (peek(&parser) == '\0' || fail_expecting(&parser, _("an operator")));
}

bool tn_cl_evaluate(TnClScene *scene, const char *text, TnClValue *value, GError **error)
{
    /* An assignment with a slip in it must not be half done. */
    return parse_whole(NULL, text, value, error)
        && (scene == NULL || parse_whole(scene, text, value, error));
}
