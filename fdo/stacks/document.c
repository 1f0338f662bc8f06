#include "fdo/stacks/document.h"

#include "base/file.h"
#include "base/home.h"
#include "base/secret/secrets.h"
#include "fdo/stacks/job_view.h"
#include "fdo/stacks/source_text.h"
#include "fdo/stacks/threads.h"
#include "fdo/stacks/timeline.h"

#define MOST_CELLS 500000
#define MOST_COLUMNS 1024
#define MOST_THREADS 256
#define MOST_SOURCES 200
#define LEAST_SOURCE_SHARE 0.001
#define CONTEXT_LINES 10
#define LARGEST_VIEWER (1 << 20)

static json_int_t signed_node(uint32_t node)
{
    return node != TN_NO_NODE ? (json_int_t)node : -1;
}

static json_int_t number_file(GHashTable *numbers, json_t *files, const char *file)
{
    if (file == NULL)
        return -1;
    if (!g_hash_table_contains(numbers, file)) {
        g_hash_table_insert(numbers, (void *)file, GSIZE_TO_POINTER(json_array_size(files)));
        json_array_append_new(files, tn_json_text(file));
    }
    return (json_int_t)GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, file));
}

static json_t *describe_tree(const TnCallTree *tree)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    json_t *frames = json_array(), *files = json_array(), *nodes = json_array();

    for (guint i = 0; i < tree->functions->len; i++) {
        const TnTreeFunction *function = &g_array_index(tree->functions, TnTreeFunction, i);
        g_autofree char *name = tn_tree_frame_name(function);

        json_array_append_new(
            frames, json_pack("[oo]", tn_json_text(name), tn_json_text(function->library)));
    }
    for (guint i = 0; i < tree->nodes->len; i++) {
        const TnTreeNode *node = tn_tree_node(tree, i);

        json_array_append_new(
            nodes,
            json_pack("[IIIIiI]", signed_node(node->caller), (json_int_t)node->function,
                      number_file(numbers, files, node->file), (json_int_t)node->line,
                      node->activity, tn_view_count(node->self)));
    }
    return json_pack("{so so so}", "frames", frames, "files", files, "nodes", nodes);
}

static int largest_first(const void *left, const void *right)
{
    double a = (*(const TnTreeThread *const *)left)->total;
    double b = (*(const TnTreeThread *const *)right)->total;

    return (a < b) - (a > b);
}

/* Every rank's main thread; or with few ranks or none, the busiest threads. */
static GPtrArray *choose_rows(const TnCallTree *tree)
{
    GPtrArray *rows = g_ptr_array_new();
    bool is_crowded = tree->threads->len > MOST_THREADS;

    for (guint i = 0; i < tree->threads->len; i++) {
        TnTreeThread *thread = tn_tree_thread(tree, i);

        if (thread->sampled->timeline->len > 0 && !thread->is_helper
            && (thread->is_main || !tree->is_job || !is_crowded))
            g_ptr_array_add(rows, thread);
    }
    if (is_crowded && !tree->is_job) {
        g_ptr_array_sort(rows, largest_first);
        g_ptr_array_set_size(rows, (int)MIN(rows->len, MOST_THREADS));
    }
    return rows;
}

static json_t *describe_timeline(const TnCallTree *tree)
{
    g_autoptr(GPtrArray) threads = choose_rows(tree);
    TnSlots slots = tn_slots_fit(tree, CLAMP(MOST_CELLS / (threads->len + 1), 2, MOST_COLUMNS));
    json_t *rows = json_array();

    for (guint i = 0; i < threads->len; i++) {
        const TnTreeThread *thread = threads->pdata[i];
        g_autofree char *name = tree->is_job && thread->is_main
            ? g_strdup_printf("rank %d", thread->sampled->id.rank)
            : tn_tree_thread_name(thread);
        json_t *cells = json_array();

        for (unsigned slot = 0; slot < slots.count; slot++)
            json_array_append_new(
                cells, json_integer(signed_node(tn_slots_node(tree, slots, thread, slot))));
        json_array_append_new(rows,
                              json_pack("{so so}", "name", tn_json_text(name), "cells", cells));
    }
    return json_pack("{sf so}", "step", (double)(UINT64_C(1) << slots.shift) / 1e9, "rows", rows);
}

static int by_line(const void *left, const void *right, void *tree)
{
    uint32_t a = tn_tree_node(tree, ((const TnTimeRow *)left)->node)->line;
    uint32_t b = tn_tree_node(tree, ((const TnTimeRow *)right)->node)->line;

    return (a > b) - (a < b);
}

/* `rows` are of one file. */
static json_t *excerpt(const TnCallTree *tree, GArray *rows, const TnSourceText *code)
{
    const TnTimeRow *next = (void *)rows->data, *end = next + rows->len;
    json_t *lines = json_array();
    uint64_t shown = 0;

    g_array_sort_with_data(rows, by_line, (void *)tree);
    for (const TnTimeRow *hot = next; hot < end; hot++) {
        uint64_t line = tn_tree_node(tree, hot->node)->line;

        for (shown = MAX(shown, line - MIN(line, CONTEXT_LINES + 1));
             shown < MIN(line + CONTEXT_LINES, code->lines->len);) {
            g_autofree char *text = tn_redact(tn_source_text_line(code, ++shown));

            while (next + 1 < end && tn_tree_node(tree, next->node)->line < shown)
                next++;

            bool has_run = tn_tree_node(tree, next->node)->line == shown;
            json_array_append_new(lines,
                                  json_pack("[Ioff]", (json_int_t)shown, tn_json_text(text),
                                            has_run ? next->self / tree->total : 0,
                                            has_run ? next->total / tree->total : 0));
        }
    }
    return lines;
}

static json_t *describe_sources(const TnCallTree *tree, TnEvents *events)
{
    g_autoptr(GArray) rows = tn_rows(tree, TN_BY_LINE);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    json_t *sources = json_array();

    for (guint i = 0; i < rows->len && json_array_size(sources) < MOST_SOURCES; i++) {
        const TnTimeRow *row = &g_array_index(rows, TnTimeRow, i);
        const char *file = tn_tree_node(tree, row->node)->file;

        if (file == NULL || row->total < LEAST_SOURCE_SHARE * tree->total
            || !g_hash_table_add(seen, (void *)file) || !g_file_test(file, G_FILE_TEST_IS_REGULAR))
            continue;

        g_autoptr(GArray) own = g_array_new(false, false, sizeof(TnTimeRow));
        for (guint j = 0; j < rows->len; j++)
            if (tn_tree_node(tree, g_array_index(rows, TnTimeRow, j).node)->file == file)
                g_array_append_val(own, g_array_index(rows, TnTimeRow, j));

        g_autoptr(TnSourceText) code =
            tn_source_text_read(file, tn_tree_function_of(tree, row->node)->library, events);
        json_array_append_new(
            sources,
            json_pack("{so so}", "file", tn_json_text(file), "lines", excerpt(tree, own, code)));
    }
    return sources;
}

void tn_view_all(TnTimeView *view, TnEvents *events)
{
    g_autofree char *command = tn_redact(view->tree->samples->command);

    if (view->tree->is_job)
        tn_view_job(view, false);
    tn_view_functions(view, TN_BY_FUNCTION, false);
    tn_view_lines(view);
    tn_view_libraries(view);
    tn_view_threads(view);
    json_object_set_new(view->json, "command", tn_json_text(command));
    json_object_set_new(view->json, "tree", describe_tree(view->tree));
    json_object_set_new(view->json, "timeline", describe_timeline(view->tree));
    json_object_set_new(view->json, "sources", describe_sources(view->tree, events));
}

static bool append_file(GString *text, const char *name, GError **error)
{
    g_autofree char *relative = g_build_filename("viewer", name, NULL);
    g_autofree char *path = tn_share_path(relative);
    g_autofree char *content = tn_read_file(path, LARGEST_VIEWER, NULL, error);

    /* The files become one module, so they need not import each other. */
    for (char *rest = content, *line; (line = strsep(&rest, "\n")) != NULL;)
        if (!g_str_has_prefix(line, "import "))
            g_string_append_printf(text, "%s\n", line);
    return content != NULL;
}

static char *policy_for(const char *script)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;

    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &size);

    g_autofree char *hash = g_base64_encode(digest, size);
    return g_strdup_printf("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-%s'",
                           hash);
}

char *tn_document_embed(json_t *document, char **policy, GError **error)
{
    static const char *const scripts[] = {"parts.js",  "changes.js", "tables.js",
                                          "flame.js",  "source.js",  "timeline.js",
                                          "viewer.js", "words.js",   "standalone.js"};
    g_autoptr(GString) script = g_string_new(NULL);
    g_autoptr(GString) markup = g_string_new("<style>\n");
    g_autofree char *data = json_dumps(document, JSON_COMPACT | JSON_REAL_PRECISION(6));

    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
        if (!append_file(script, scripts[i], error))
            return NULL;
    if (!append_file(markup, "viewer.css", error))
        return NULL;
    g_string_append(markup,
                    "</style>\n<div id=profile></div>\n"
                    "<script id=profile-data type=application/json>");
    for (const char *next = data; *next != '\0'; next++)
        if (*next == '<')
            g_string_append(markup, "\\u003c");
        else
            g_string_append_c(markup, *next);
    g_string_append_printf(markup, "</script>\n<script type=module>%s</script>\n", script->str);
    *policy = policy_for(script->str);
    return g_string_free(g_steal_pointer(&markup), false);
}

const char *tn_document_language(void)
{
    /* Translators: this language's tag in HTML, such as "zh-CN". */
    return C_("HTML", "en");
}

char *tn_document_html(json_t *document, const char *title, GError **error)
{
    g_autofree char *policy = NULL;
    g_autofree char *viewer = tn_document_embed(document, &policy, error);
    g_autofree char *heading = g_markup_escape_text(title, -1);

    if (viewer == NULL)
        return NULL;
    return g_strdup_printf("<!doctype html>\n<html lang=%s>\n<meta charset=utf-8>\n"
                           "<meta name=viewport content=\"width=device-width\">\n"
                           "<meta http-equiv=Content-Security-Policy content=\"%s\">\n"
                           "<style>:root { color-scheme: light dark; font: 14px/1.5 system-ui, "
                           "sans-serif } body { max-width: 80rem; margin: 1.5rem auto; padding: 0 "
                           "1rem } h1 { font-size: 1.3rem; overflow-wrap: anywhere }</style>\n"
                           "<title>%s</title>\n<h1>%s</h1>\n%s",
                           tn_document_language(), policy, heading, heading, viewer);
}
