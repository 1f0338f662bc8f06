#include "fdo/stacks/job_view.h"

#include "base/columns.h"
#include "fdo/stacks/split.h"
#include "fdo/stacks/waits.h"

#define MOST_WAITS_AS_TEXT 8
#define LEAST_SHOWN 0.005
#define LONGEST_RANKS 48 /* characters */

static json_t *describe_split(const TnTimeSplit *split, const char *key, json_t *value)
{
    json_t *object = json_pack("{so sf}", key, value, "seconds", split->seconds);

    for (int i = 0; i < TN_ACTIVITIES; i++)
        json_object_set_new(object, tn_activity_name(i), json_real(split->shares[i]));
    json_object_set_new(object, "asleep", json_real(split->asleep));
    return object;
}

static void append_split(GString *text, const TnTimeSplit *split, const char *ranks)
{
    g_string_append_printf(text, "%9.2f", split->seconds);
    for (int i = 0; i < TN_ACTIVITIES; i++)
        g_string_append_printf(text, " %7.1f%%", 100 * split->shares[i]);
    g_string_append_printf(text, "  %s\n", ranks);
}

static char *abridge(const TnRanks *ranks)
{
    g_autofree char *list = tn_ranks_format(ranks);
    const char *comma =
        strlen(list) > LONGEST_RANKS ? g_strrstr_len(list, LONGEST_RANKS, ",") : NULL;

    return comma != NULL ? g_strdup_printf(_("%.*s,... (%d ranks)"), (int)(comma - list), list,
                                           tn_ranks_count(ranks))
                         : g_steal_pointer(&list);
}

static void add_ranks(TnTimeView *view, const GArray *ranks, bool as_text)
{
    json_t *list = json_array();

    for (guint i = 0; i < ranks->len; i++) {
        const TnTimeSplit *split = &g_array_index(ranks, TnTimeSplit, i);
        g_autofree char *name = g_strdup_printf("%d", split->rank);

        json_array_append_new(list, describe_split(split, "rank", json_integer(split->rank)));
        if (as_text)
            append_split(view->text, split, name);
    }
    json_object_set_new(view->json, "ranks", list);
}

static void add_groups(TnTimeView *view, const GArray *ranks, bool as_text)
{
    g_autoptr(GArray) groups = tn_split_fold(view->tree, ranks);
    json_t *list = json_array();

    for (guint i = 0; i < groups->len; i++) {
        const TnLikeRanks *group = &g_array_index(groups, TnLikeRanks, i);
        g_autofree char *all = tn_ranks_format(group->ranks), *some = abridge(group->ranks);

        json_array_append_new(list, describe_split(&group->mean, "ranks", json_string(all)));
        if (as_text && groups->len > 1)
            append_split(view->text, &group->mean, some);
    }
    json_object_set_new(view->json, "groups", list);
}

static json_t *describe_place(const TnCallTree *tree, uint32_t node)
{
    bool is_known = node != TN_NO_NODE;

    return json_pack("{so so sI}", "function",
                     tn_json_text(is_known ? tn_tree_function_of(tree, node)->name : NULL), "file",
                     tn_json_text(is_known ? tn_tree_node(tree, node)->file : NULL), "line",
                     (json_int_t)(is_known ? tn_tree_node(tree, node)->line : 0));
}

static json_t *describe_wait(const TnCallTree *tree, const TnJobWait *wait)
{
    json_t *object = describe_place(tree, wait->site);
    json_t *late = json_null();

    if (tn_ranks_count(wait->late) > 0) {
        g_autofree char *ranks = tn_ranks_format(wait->late);

        late = describe_place(tree, wait->late_node);
        json_object_set_new(late, "ranks", json_string(ranks));
    }
    json_object_set_new(object, "call", tn_json_text(wait->call));
    json_object_set_new(object, "kind", json_string(tn_activity_name(wait->activity)));
    json_object_set_new(object, "share", json_real(wait->share));
    json_object_set_new(object, "late", late);
    return object;
}

static void append_wait(GString *text, const TnCallTree *tree, const TnJobWait *wait)
{
    g_autofree char *site = wait->site != TN_NO_NODE ? tn_view_place(tree, wait->site) : NULL;
    int late = tn_ranks_count(wait->late);

    g_string_append_printf(text, "%8.1f%%  ", 100 * wait->share);
    if (site != NULL) /* Translators: a call, and its line. */
        g_string_append_printf(text, _("%s at %s\n"), wait->call, site);
    else
        g_string_append_printf(text, "%s\n", wait->call);
    if (late == 0)
        return;

    g_autofree char *ranks = abridge(wait->late);
    g_autofree char *place = tn_view_place(tree, wait->late_node);
    g_string_append_printf(text, "%13s", "");
    g_string_append_printf(text,
                           ngettext("waits for rank %s, still at %s\n",
                                    "waits for ranks %s, still at %s\n", (unsigned long)late),
                           ranks, place);
}

static void add_waits(TnTimeView *view)
{
    g_autoptr(GArray) waits = tn_job_waits(view->tree);
    json_t *list = json_array();

    for (guint i = 0; i < waits->len; i++) {
        const TnJobWait *wait = &g_array_index(waits, TnJobWait, i);

        json_array_append_new(list, describe_wait(view->tree, wait));
        if (i >= MOST_WAITS_AS_TEXT || wait->share < LEAST_SHOWN)
            continue;
        if (i == 0) {
            tn_append_padded(g_string_append_c(view->text, '\n'), _("SHARE"), 9);
            g_string_append_printf(view->text, "  %s\n", _("WHERE RANKS WAIT"));
        }
        append_wait(view->text, view->tree, wait);
    }
    json_object_set_new(view->json, "waits", list);
}

void tn_view_job(TnTimeView *view, bool lists_each)
{
    g_autoptr(GArray) ranks = tn_split_ranks(view->tree);
    TnTimeSplit mean = tn_split_mean(ranks);
    g_autofree char *all = g_strdup_printf(_("all %u"), ranks->len);

    tn_view_begin(view);
    tn_append_padded(view->text, _("SECONDS"), 9);
    tn_append_padded(view->text, _("COMPUTE"), 9);
    g_string_append_printf(view->text, " %8s %8s %8s  %s\n", "MPI", "OPENMP", "I/O", _("RANKS"));
    append_split(view->text, &mean, all);
    json_object_set_new(view->json, "job",
                        describe_split(&mean, "ranks", json_integer(ranks->len)));
    add_groups(view, ranks, !lists_each);
    add_ranks(view, ranks, lists_each);
    if (mean.asleep >= LEAST_SHOWN)
        g_string_append_printf(view->text,
                               _("COMPUTE includes %.1f%% in sleeps and other waits.\n"),
                               100 * mean.asleep);
    add_waits(view);
}
