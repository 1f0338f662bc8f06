/* All that the HTML file and the page draw, as JSON. ui/page/viewer/types.ts describes it. */
#pragma once

#include "fdo/stacks/view.h"

/* Adds every table, and to the JSON also the tree, the timeline and excerpts of the source. */
void tn_view_all(TnTimeView *view, TnEvents *events);

/* A new string: markup that draws `document`, or each of an array of them, and that needs no
 * other file. `policy` becomes a new content security policy that allows it and nothing else. */
char *tn_document_embed(json_t *document, char **policy, GError **error);

/* Likewise, a whole HTML file. */
char *tn_document_html(json_t *document, const char *title, GError **error);

/* The language of the messages, for an HTML file's `lang`. */
const char *tn_document_language(void);
