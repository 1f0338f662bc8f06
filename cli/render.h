/* Draws events: for people, or as --json or --events asks. */
#pragma once

#include "cli/command.h"

typedef struct TnRenderer TnRenderer;

/* Subscribes to CONTEXT's events. Without SHOW_OUTPUT, other programs' output is not drawn. */
TnRenderer *tn_renderer_new(const TnContext *context, bool show_output);

/* For a document of --json that is a long array: prints its next element at once. The array then
 * stands in the place of any result. */
void tn_render_element(json_t *element, void *context);

/* Prints the document of --json: the result, or {"error": MESSAGE} if there is none. */
void tn_renderer_finish(TnRenderer *renderer);

void tn_renderer_free(TnRenderer *renderer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnRenderer, tn_renderer_free)

/* Prints "tunan: MESSAGE" on standard error, with its later lines indented. */
void tn_render_error(const char *message);
