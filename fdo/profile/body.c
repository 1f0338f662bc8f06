#include "fdo/profile/body.h"

#include <string.h>

static void clear_line(void *line)
{
    g_clear_pointer(&((TnLineCount *)line)->targets, g_array_unref);
}

TnBody *tn_body_new(const char *name)
{
    TnBody *body = g_new0(TnBody, 1);

    body->name = name;
    body->lines = g_array_new(FALSE, FALSE, sizeof(TnLineCount));
    g_array_set_clear_func(body->lines, clear_line);
    body->inlined = g_ptr_array_new_with_free_func((GDestroyNotify)tn_body_free);
    return body;
}

void tn_body_free(TnBody *body)
{
    if (body == NULL)
        return;
    g_array_unref(body->lines);
    g_ptr_array_unref(body->inlined);
    g_free(body);
}

static int compare_positions(TnPosition a, TnPosition b)
{
    if (a.offset != b.offset)
        return a.offset < b.offset ? -1 : 1;
    return a.discriminator != b.discriminator ? a.discriminator - b.discriminator : a.copy - b.copy;
}

TnLineCount *tn_body_line(TnBody *body, TnPosition position)
{
    guint low = 0, high = body->lines->len;

    while (low < high) {
        guint middle = low + (high - low) / 2;
        TnLineCount *line = &g_array_index(body->lines, TnLineCount, middle);
        int order = compare_positions(line->position, position);

        if (order == 0)
            return line;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    TnLineCount line = {.position = position};
    g_array_insert_val(body->lines, low, line);
    return &g_array_index(body->lines, TnLineCount, low);
}

TnBody *tn_body_inlined(TnBody *body, TnPosition call_site, const char *name)
{
    guint low = 0, high = body->inlined->len;

    while (low < high) {
        guint middle = low + (high - low) / 2;
        TnBody *callee = body->inlined->pdata[middle];
        int order = compare_positions(callee->call_site, call_site);

        if (order == 0 && callee->name == name)
            return callee;
        if (order < 0 || (order == 0 && strcmp(callee->name, name) < 0))
            low = middle + 1;
        else
            high = middle;
    }
    TnBody *callee = tn_body_new(name);
    callee->call_site = call_site;
    g_ptr_array_insert(body->inlined, (int)low, callee);
    return callee;
}

void tn_line_add_target(TnLineCount *line, const TnCallTarget *target)
{
    guint i = 0;

    if (line->targets == NULL)
        line->targets = g_array_new(FALSE, FALSE, sizeof(TnCallTarget));
    for (; i < line->targets->len; i++) {
        TnCallTarget *known = &g_array_index(line->targets, TnCallTarget, i);

        if (known->name == target->name) {
            known->count = tn_count_sum(known->count, target->count);
            known->indirect |= target->indirect;
            return;
        }
        if (strcmp(known->name, target->name) > 0)
            break;
    }
    g_array_insert_vals(line->targets, i, target, 1);
}

typedef struct {
    bool line_discriminators;
    bool call_discriminators;
    bool sum; /* else the higher count stands */
} Folding;

static TnPosition fold_position(TnPosition position, bool keep_discriminator)
{
    return (TnPosition){position.offset, keep_discriminator ? position.discriminator : 0, 0};
}

static void fold(TnBody *body, const TnBody *other, const Folding *folding)
{
    body->weight = tn_count_sum(body->weight, other->weight);
    for (guint i = 0; i < other->lines->len; i++) {
        const TnLineCount *from = &g_array_index(other->lines, TnLineCount, i);
        TnLineCount *to =
            tn_body_line(body, fold_position(from->position, folding->line_discriminators));

        to->count =
            folding->sum ? tn_count_sum(to->count, from->count) : MAX(to->count, from->count);
        for (guint j = 0; from->targets != NULL && j < from->targets->len; j++)
            tn_line_add_target(to, &g_array_index(from->targets, TnCallTarget, j));
    }
    for (guint i = 0; i < other->inlined->len; i++) {
        const TnBody *callee = other->inlined->pdata[i];
        TnPosition call_site = fold_position(callee->call_site, folding->call_discriminators);

        fold(tn_body_inlined(body, call_site, callee->name), callee, folding);
    }
}

void tn_body_add(TnBody *body, const TnBody *other)
{
    fold(body, other,
         &(Folding){.line_discriminators = true, .call_discriminators = true, .sum = true});
}

TnBody *tn_body_coarsen(const TnBody *body, bool keep_line_discriminators)
{
    TnBody *coarse = tn_body_new(body->name);

    fold(coarse, body, &(Folding){.line_discriminators = keep_line_discriminators});
    return coarse;
}

void tn_body_add_whole_lines(TnBody *body)
{
    for (guint i = 0; i < body->lines->len;) {
        const TnLineCount *lines = (const TnLineCount *)body->lines->data;
        TnPosition first = lines[i].position;
        uint64_t highest = 0;

        for (; i < body->lines->len && lines[i].position.offset == first.offset; i++)
            highest = MAX(highest, lines[i].count);
        if (first.discriminator != 0) {
            tn_body_line(body, (TnPosition){.offset = first.offset})->count = highest;
            i++;
        }
    }
    for (guint i = 0; i < body->inlined->len; i++)
        tn_body_add_whole_lines(body->inlined->pdata[i]);
}

uint64_t tn_body_highest_count(const TnBody *body)
{
    uint64_t highest = 0;

    for (guint i = 0; i < body->lines->len; i++)
        highest = MAX(highest, g_array_index(body->lines, TnLineCount, i).count);
    for (guint i = 0; i < body->inlined->len; i++) {
        uint64_t inner = tn_body_highest_count(body->inlined->pdata[i]);

        highest = MAX(highest, inner);
    }
    return highest;
}
