#include "debug/fold.h"

#include "debug/model.h"

static void free_answer(TnAnswer *answer)
{
    g_free(answer->text);
    tn_ranks_free(answer->ranks);
    g_free(answer);
}

TnFold *tn_fold_new(void)
{
    TnFold *fold = g_new(TnFold, 1);

    fold->answers = TN_ARRAY_OF(free_answer);
    fold->by_text = g_hash_table_new(g_str_hash, g_str_equal);
    return fold;
}

void tn_fold_free(TnFold *fold)
{
    g_hash_table_unref(fold->by_text);
    g_ptr_array_unref(fold->answers);
    g_free(fold);
}

static TnRanks *ranks_of(TnFold *fold, const char *text)
{
    TnAnswer *answer = g_hash_table_lookup(fold->by_text, text);

    if (answer == NULL) {
        answer = g_new(TnAnswer, 1);
        answer->text = g_strdup(text);
        answer->ranks = tn_ranks_new();
        g_ptr_array_add(fold->answers, answer);
        g_hash_table_insert(fold->by_text, answer->text, answer);
    }
    return answer->ranks;
}

void tn_fold_add(TnFold *fold, int rank, const char *text)
{
    tn_ranks_add(ranks_of(fold, text), rank);
}

void tn_fold_add_all(TnFold *fold, const TnRanks *ranks, const char *text)
{
    tn_ranks_add_all(ranks_of(fold, text), ranks);
}

static int by_first_rank(gconstpointer left, gconstpointer right)
{
    const TnAnswer *const *a = left;
    const TnAnswer *const *b = right;

    return tn_ranks_first((*a)->ranks) - tn_ranks_first((*b)->ranks);
}

void tn_fold_sort(TnFold *fold)
{
    g_ptr_array_sort(fold->answers, by_first_rank);
}

static void format_answer(const TnAnswer *answer, GString *text)
{
    g_autofree char *ranks = tn_ranks_format(answer->ranks);
    g_autofree char *label = g_strdup_printf("[%s] ", ranks);
    g_autofree char *trimmed = g_strchomp(g_strdup(answer->text));
    g_auto(GStrv) lines = g_strsplit(trimmed, "\n", -1);
    int width = (int)strlen(label);

    for (char **line = lines; *line != NULL; line++)
        g_string_append_printf(text, "%*s%s\n", width, line == lines ? label : "", *line);
}

void tn_fold_format(TnFold *fold, GString *text)
{
    tn_fold_sort(fold);
    for (guint i = 0; i < fold->answers->len; i++)
        format_answer(fold->answers->pdata[i], text);
}
