#include "build/variant/reach.h"

#include <string.h>

#include "build/variant/record.h"

static gint64 number_in(const TnEntry *entry, const char *key)
{
    return g_ascii_strtoll(tn_record_value(entry->record, key), NULL, 10);
}

static bool is_linked(const TnEntry *entry)
{
    return tn_entry_exists(entry) && tn_entry_kind(entry) != TN_OUTPUT_OBJECT;
}

/* NULL unless tunan saw it made, and made otherwise. */
static char *why_unreached(const TnPlan *plan, const TnEntry *entry)
{
    return entry != NULL && entry->origin == TN_ORIGIN_RECORDED && !entry->edited
            && tn_entry_exists(entry)
        ? tn_plan_why_different(plan, entry)
        : NULL;
}

static bool check_inputs(const TnTree *tree, const TnPlan *plan, const TnEntry *entry,
                         GError **error)
{
    const char *cursor = entry->record, *path;

    while ((path = tn_record_next(&cursor, "input")) != NULL) {
        g_autofree char *why = why_unreached(plan, tn_ledger_find(tree->ledger, path));

        if (why != NULL)
            return tn_fail_as(
                error, TN_ERROR_UNREACHED,
                "the build put %s into %s without remaking it, though %s\n"
                "Its rule goes by another file, such as a stamp, or belongs to another "
                "target. Remove that file, or build that target too.",
                tn_tree_show(tree, path), tn_tree_show(tree, entry->path), why);
    }
    return true;
}

/* Generated makefiles call make for their own targets too, and a target that is dropped from them
 * leaves its program behind. */
static bool is_nested(const TnTree *tree, const TnEntry *entry)
{
    const char *cursor = entry->record;
    const char *input = tn_record_next(&cursor, "input");
    gint64 depth =
        number_in(entry, "make-level") - g_ascii_strtoll(g_getenv("MAKELEVEL") ?: "0", NULL, 10);
    bool under_ninja = tree->system == TN_SYSTEM_NINJA || tree->system == TN_SYSTEM_MESON;

    return tree->system != TN_SYSTEM_AUTOTOOLS && depth >= (under_ninja ? 1 : 2)
        && (input == NULL || strstr(input, "/CMakeFiles/") == NULL);
}

static bool check_nested(const TnTree *tree, const TnPlan *plan, const TnEntry *entry,
                         GError **error)
{
    g_autofree char *why = why_unreached(plan, entry);

    return why == NULL || !tn_record_is(entry->record, "goals", plan->goals)
        || !is_nested(tree, entry)
        || tn_fail_as(
               error, TN_ERROR_UNREACHED,
               "a nested build made %s, and was not run again, though %s\n"
               "If its rule goes by a stamp file, remove that. If the project no longer makes "
               "this file, remove the file.",
               tn_tree_show(tree, entry->path), why);
}

static void warn_of_stale_programs(const TnTree *tree)
{
    for (guint i = 0; i < tree->ledger->entries->len; i++) {
        const TnEntry *entry = tree->ledger->entries->pdata[i];

        if (is_linked(entry) && tn_entry_kind(entry) != TN_OUTPUT_ARCHIVE)
            tn_emit_warning(tree->events, "the build did not remake %s, though %s",
                            tn_tree_show(tree, entry->path), entry->why_stale);
    }
}

bool tn_check_reach(const TnTree *tree, const TnPlan *plan, gint64 started, GError **error)
{
    bool any_current = false;

    for (guint i = 0; i < tree->ledger->entries->len; i++) {
        const TnEntry *entry = tree->ledger->entries->pdata[i];

        if (!is_linked(entry))
            continue;
        any_current |= entry->why_stale == NULL;
        if (entry->why_stale != NULL
            && !(number_in(entry, "started") >= started ? check_inputs
                                                        : check_nested)(tree, plan, entry, error))
            return false;
    }
    if (!any_current && tree->targets->len == 0)
        warn_of_stale_programs(tree);
    return true;
}
