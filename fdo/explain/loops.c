#include "fdo/explain/loops.h"

#include "base/file.h"
#include "fdo/explain/remarks.h"
#include "fdo/stacks/source_text.h"

#define MOST_LOOPS 8
#define MOST_REMARKS 3
#define LEAST_SHARE 0.02
#define LONGEST_LOOP 5000
#define TAB_WIDTH 8

typedef struct {
    const char *file; /* as the samples have it */
    uint32_t first, last;
    const TnRemark *verdict;
    double time;
    const char *function;
} Loop;

/* A compiler names a file as it was given, from a folder that we do not know. */
static bool is_about(const TnRemark *remark, const char *path)
{
    const char *name = remark->file;

    while (g_str_has_prefix(name, "./") || g_str_has_prefix(name, "../"))
        name = strchr(name, '/') + 1;
    return g_str_has_suffix(path, name)
        && (name[0] == '/' || strlen(path) == strlen(name)
            || path[strlen(path) - strlen(name) - 1] == '/');
}

/* -1 for a line that says nothing of nesting: a blank, a directive, a label or a lone brace. */
static int indentation(const char *line)
{
    int column = 0;

    for (; *line == ' ' || *line == '\t'; line++)
        column = *line == '\t' ? (column / TAB_WIDTH + 1) * TAB_WIDTH : column + 1;
    return *line == '\0' || *line == '#' || *line == '!' || g_str_equal(line, "{")
            || g_str_has_suffix(line, ":")
        ? -1
        : column;
}

/* A `do` loop is named by its last line. */
static void find_extent(Loop *loop, const TnSourceText *code)
{
    const char *own = tn_source_text_line(code, loop->first);
    int depth = indentation(own), step = own[strspn(own, " \t")] == '}' ? -1 : 1;
    uint32_t *end = step < 0 ? &loop->first : &loop->last;

    for (uint32_t at = *end + step;
         at - 1 < code->lines->len && loop->last - loop->first < LONGEST_LOOP; at += step) {
        int inner = indentation(tn_source_text_line(code, at));

        if (inner >= 0 && inner <= depth)
            break;
        *end = inner >= 0 ? at : *end;
    }
}

/* Of several remarks on one loop, as for its copies, a success comes first and then a reason. */
static bool says_more(const TnRemark *remark, const TnRemark *other)
{
    return remark->kind != other->kind ? remark->kind == TN_REMARK_VECTORISED : other->text == NULL;
}

static void add_loops(GArray *loops, const char *file, const GArray *remarks, const TnLab *lab)
{
    g_autofree char *sources = tn_lab_sources(lab);
    g_autofree char *path =
        g_canonicalize_filename(tn_path_within(tn_lab_compiled_in(lab), file), sources);
    g_autoptr(TnSourceText) code = tn_source_text_read(path, "[]", NULL);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < remarks->len; i++) {
        const TnRemark *remark = &g_array_index(remarks, TnRemark, i);
        guint number =
            GPOINTER_TO_UINT(g_hash_table_lookup(numbers, GUINT_TO_POINTER(remark->line)));
        Loop loop = {file, remark->line, remark->line, remark};

        if (remark->kind == TN_REMARK_NOT_INLINED || !is_about(remark, file))
            continue;
        if (number == 0) {
            find_extent(&loop, code);
            number = g_array_append_val(loops, loop)->len;
            g_hash_table_insert(numbers, GUINT_TO_POINTER(remark->line), GUINT_TO_POINTER(number));
        }
        if (says_more(remark, g_array_index(loops, Loop, number - 1).verdict))
            g_array_index(loops, Loop, number - 1).verdict = remark;
    }
}

static Loop *innermost_loop(const GArray *loops, const TnTreeNode *node)
{
    Loop *found = NULL;

    for (guint i = 0; node->file != NULL && i < loops->len; i++) {
        Loop *loop = &g_array_index(loops, Loop, i);

        if (loop->file == node->file && node->line >= loop->first && node->line <= loop->last
            && (found == NULL || loop->last - loop->first < found->last - found->first))
            found = loop;
    }
    return found;
}

static void share_time(const TnCallTree *tree, const GArray *loops)
{
    g_autofree Loop **loop_of = g_new0(Loop *, tree->nodes->len);

    for (guint i = 0; i < tree->nodes->len; i++) {
        const TnTreeNode *node = tn_tree_node(tree, i);

        loop_of[i] = innermost_loop(loops, node);
        if (loop_of[i] != NULL)
            loop_of[i]->function = tn_tree_function_of(tree, i)->name;
        else if (node->caller != TN_NO_NODE)
            loop_of[i] = loop_of[node->caller];
        if (loop_of[i] != NULL)
            loop_of[i]->time += node->self;
    }
}

/* The time that real calls from a line take. */
static double time_in_calls(const TnCallTree *tree, const char *file, uint32_t line)
{
    double time = 0;

    for (guint i = 0; i < tree->nodes->len; i++) {
        const TnTreeNode *node = tn_tree_node(tree, i);
        const TnTreeNode *caller =
            node->caller != TN_NO_NODE ? tn_tree_node(tree, node->caller) : NULL;

        if (caller != NULL && !node->is_inlined && caller->file == file && caller->line == line)
            time += node->total;
    }
    return time;
}

static json_t *list_remarks(const TnCallTree *tree, const Loop *loop, const GArray *remarks)
{
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    json_t *list = json_array();

    json_array_append_new(list,
                          json_pack("{sI so}", "line", (json_int_t)loop->verdict->line, "text",
                                    tn_json_text(loop->verdict->text ?: _("not vectorized"))));
    for (guint i = remarks->len; i-- > 0 && json_array_size(list) <= MOST_REMARKS;) {
        const TnRemark *remark = &g_array_index(remarks, TnRemark, i);

        if (remark->kind == TN_REMARK_NOT_INLINED && remark->line >= loop->first
            && remark->line <= loop->last && is_about(remark, loop->file)
            && g_hash_table_add(lines, GUINT_TO_POINTER(remark->line))
            && time_in_calls(tree, loop->file, remark->line) >= LEAST_SHARE * tree->total)
            json_array_append_new(list,
                                  json_pack("{sI so}", "line", (json_int_t)remark->line, "text",
                                            tn_json_text(remark->text)));
    }
    return list;
}

static int hottest_first(const void *left, const void *right)
{
    double a = ((const Loop *)left)->time, b = ((const Loop *)right)->time;

    return (a < b) - (a > b);
}

json_t *tn_loops_describe(const TnSurveyed *side, const GArray *remarks, const TnLab *lab)
{
    const TnCallTree *tree = side->tree;
    g_autoptr(GArray) loops = g_array_new(false, false, sizeof(Loop));
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    json_t *list = json_array();

    for (guint i = 0; i < tree->nodes->len; i++)
        if (tn_tree_is_own_line(tree, i)
            && g_hash_table_add(files, (void *)tn_tree_node(tree, i)->file))
            add_loops(loops, tn_tree_node(tree, i)->file, remarks, lab);
    share_time(tree, loops);
    g_array_sort(loops, hottest_first);
    for (guint i = 0; i < MIN(loops->len, MOST_LOOPS); i++) {
        const Loop *loop = &g_array_index(loops, Loop, i);

        if (loop->time >= LEAST_SHARE * tree->total)
            json_array_append_new(
                list,
                json_pack("{so sI so sf sb so}", "file",
                          tn_json_text(tn_path_within(tn_lab_compiled_in(lab), loop->file)), "line",
                          (json_int_t)loop->verdict->line, "function", tn_json_text(loop->function),
                          "share", loop->time / tree->total, "vectorised",
                          loop->verdict->kind == TN_REMARK_VECTORISED, "remarks",
                          list_remarks(tree, loop, remarks)));
    }
    return list;
}
