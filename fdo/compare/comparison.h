/* `tunan compare`: builds or commands, timed against the first of them. */
#pragma once

#include "fdo/compare/sides.h"
#include "fdo/options.h"

/* Lists end with NULL. The sides are BASE and the working tree; or else the COMMANDS, TOOLCHAINS or
 * PRESETS, of which one list has several. */
typedef struct {
    const TnFdoOptions *workload; /* its folder, build, benchmarks, budget and rules for results */
    const char *base;
    char **commands, **toolchains, **presets;
    bool may_differ;   /* results are not compared */
    double fail_below; /* 0 for no gate */
    bool explains;     /* even sides that show no clear difference */
} TnComparisonOptions;

/* The project's folder is left as it was. Builds whose results differ are an error. */
TnComparison *tn_compare(const TnComparisonOptions *options, TnEvents *events, GError **error);
void tn_comparison_free(TnComparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnComparison, tn_comparison_free)

bool tn_comparison_fails(const TnComparison *comparison);

/* render.c. The plot is SVG. */
json_t *tn_comparison_json(const TnComparison *comparison);
char *tn_comparison_text(const TnComparison *comparison);
char *tn_comparison_markdown(const TnComparison *comparison);
char *tn_comparison_plot(const TnComparison *comparison);
char *tn_comparison_html(const TnComparison *comparison);
