/* A checker's findings, with their repeats counted. */
#pragma once

#include "base/events.h"
#include "debug/model.h"

/* FINDINGS are [{kind, severity, message, detail, file, line, column, kernel, source, site, ranks,
 * count}]. A leak has its total `bytes` and `blocks` too, and `amounts` of {bytes, blocks, ranks,
 * count}. The first of each is emitted as a diagnostic. */
void tn_findings_add(json_t *findings, TnFinding *taken, TnEvents *events);

/* Appends them as a compiler would print them. */
void tn_findings_format(const json_t *findings, bool with_ranks, GString *text);
