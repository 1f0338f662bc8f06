#include "cli/render.h"

#include "cli/progress.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    JSON_DIGITS = 15,
};

struct TnRenderer {
    const TnContext *context;
    bool show_output;
    TnProgress *progress; /* NULL unless standard error is a terminal */
    json_t *document;
};

static bool on_terminal(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void print_message(const char *label, const char *colour, const char *text)
{
    const char *no_colour = g_getenv("NO_COLOR");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autofree char *indented = g_strjoinv("\n  ", lines);
    bool coloured = *label != '\0' && on_terminal() && (no_colour == NULL || *no_colour == '\0');
    g_autofree char *message = coloured
        ? g_strdup_printf("\033[%sm%s\033[0m%s\n", colour, label, indented)
        : g_strdup_printf("%s%s\n", label, indented);

    tn_print(stderr, message);
}

void tn_render_error(const char *message)
{
    print_message("tunan: ", "1;31", message);
}

static void print_json(const json_t *value, size_t layout)
{
    json_dumpf(value, stdout, layout | JSON_ENCODE_ANY | JSON_REAL_PRECISION(JSON_DIGITS));
    putchar('\n');
}

/* A program that reads it, as a shell reads `tunan env`, needs each path's own bytes. */
static void print_result(const char *text)
{
    if (isatty(STDOUT_FILENO))
        tn_print(stdout, text);
    else
        fputs(text, stdout);
}

static void draw(const TnRenderer *renderer, const TnEvent *event)
{
    bool owns_stdout = renderer->context->mode == TN_RENDER_TEXT;

    switch (event->kind) {
    case TN_EVENT_STEP_BEGAN:
        print_message("==> ", "1;34", event->text);
        break;
    case TN_EVENT_OUTPUT:
        fprintf(owns_stdout && event->stream == STDOUT_FILENO ? stdout : stderr, "%s\n",
                event->text);
        break;
    case TN_EVENT_NOTE:
        print_message("", "", event->text);
        break;
    case TN_EVENT_WARNING:
        print_message(_("tunan: warning: "), "1;33", event->text);
        break;
    case TN_EVENT_ERROR:
        tn_render_error(event->text);
        break;
    case TN_EVENT_RESULT:
        if (owns_stdout && event->text != NULL)
            print_result(event->text);
        break;
    default:
        break;
    }
}

/* The result, with the run's id where it is recorded. */
static json_t *document_of(const TnRenderer *renderer, json_t *result)
{
    if (renderer->context->run != 0 && json_is_object(result))
        json_object_set_new(result, "run", json_integer(renderer->context->run));
    return result;
}

static void render_event(const TnEvent *event, void *data)
{
    TnRenderer *renderer = data;

    if (event->kind == TN_EVENT_RESULT) {
        json_decref(renderer->document);
        renderer->document = document_of(renderer, json_incref(event->result));
    } else if (event->kind == TN_EVENT_ERROR && renderer->document == NULL) {
        renderer->document =
            document_of(renderer, json_pack("{so}", "error", tn_json_text(event->text)));
    }

    if (renderer->context->mode == TN_RENDER_EVENTS) {
        g_autoptr(json_t) object = tn_event_to_json(event);

        print_json(object, JSON_COMPACT);
        fflush(stdout);
        if (event->kind == TN_EVENT_ERROR)
            tn_render_error(event->text);
    } else if (event->kind != TN_EVENT_OUTPUT || renderer->show_output) {
        if (renderer->progress != NULL)
            tn_progress_erase(renderer->progress);
        draw(renderer, event);
        fflush(stdout);
        if (renderer->progress != NULL)
            tn_progress_draw(renderer->progress, event);
    }
}

TnRenderer *tn_renderer_new(const TnContext *context, bool show_output)
{
    TnRenderer *renderer = g_new(TnRenderer, 1);

    *renderer = (TnRenderer){context, show_output, on_terminal() ? tn_progress_new() : NULL, NULL};
    tn_events_subscribe(context->events, render_event, renderer);
    return renderer;
}

void tn_render_element(json_t *element, void *context)
{
    bool *has_elements = &((TnContext *)context)->has_elements;
    g_autoptr(json_t) alone = json_pack("[O]", element);
    g_autofree char *text = json_dumps(alone, JSON_INDENT(2) | JSON_REAL_PRECISION(JSON_DIGITS));

    printf("%c%.*s", *has_elements ? ',' : '[', (int)(strlen(text) - strlen("[\n]")), text + 1);
    *has_elements = true;
}

void tn_renderer_finish(TnRenderer *renderer)
{
    if (renderer->context->has_elements)
        puts("\n]");
    if (renderer->context->mode != TN_RENDER_JSON || renderer->context->has_elements)
        return;
    if (renderer->document == NULL)
        renderer->document = document_of(renderer, json_object());
    print_json(renderer->document, JSON_INDENT(2));
}

void tn_renderer_free(TnRenderer *renderer)
{
    g_clear_pointer(&renderer->progress, tn_progress_free);
    json_decref(renderer->document);
    g_free(renderer);
}
