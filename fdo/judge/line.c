#include "fdo/judge/line.h"

#include "fdo/judge/words.h"

#include <math.h>
#include <string.h>

/* Numbers within this factor of each other are of one order. */
static const double order = 10;

/* A clock that is 50 times as fast changes a reading by more than this, whatever the noise. */
static const double clock_factor = 5;

typedef enum {
    FIXED,   /* the same in every run */
    BOUNDED, /* a number that varies */
    READING, /* of a clock, or a process id: any number will do */
    LOOSE,   /* any word will do */
} SlotKind;

/* What the baseline has at one place in the line. */
typedef struct {
    SlotKind kind;
    double low, high;
    bool all_finite;
} WordSlot;

typedef struct {
    const TnKnownLine *known;
    GPtrArray *runs; /* of GArray of TnWord */
    GArray *fast;    /* NULL unless it has as many words */
    guint length;    /* the fewest words that a run has */
    bool lengths_vary;
} Model;

static void clear_model(Model *model)
{
    g_ptr_array_unref(model->runs);
    g_clear_pointer(&model->fast, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Model, clear_model)

static const TnWord *word_at(const GArray *words, guint index)
{
    return &g_array_index(words, TnWord, index);
}

static Model model_of(const TnKnownLine *known)
{
    Model model = {known, g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                   known->fast != NULL ? tn_split_words(known->fast) : NULL, G_MAXUINT};

    for (guint i = 0; i < known->count; i++) {
        GArray *words = tn_split_words(known->runs[i]);

        model.lengths_vary |= i > 0 && words->len != model.length;
        model.length = MIN(model.length, words->len);
        g_ptr_array_add(model.runs, words);
    }
    if (model.fast != NULL && model.fast->len != model.length)
        g_clear_pointer(&model.fast, g_array_unref);
    return model;
}

static bool follows_the_clock(const Model *model, guint index, const WordSlot *slot)
{
    const TnWord *usual = word_at(model->runs->pdata[0], index);
    const TnWord *fast = model->fast != NULL ? word_at(model->fast, index) : NULL;

    if (fast == NULL || fast->digits == 0 || slot->low < 0 || tn_words_are_equal(usual, fast))
        return false;
    return fast->value >= clock_factor * slot->high || clock_factor * fast->value <= slot->low
        || tn_word_label(model->known->runs[0], model->runs->pdata[0], index) != TN_LABEL_NONE;
}

static WordSlot slot_at(const Model *model, guint index)
{
    const TnWord *first = word_at(model->runs->pdata[0], index);
    WordSlot slot = {FIXED, INFINITY, -INFINITY, true};
    bool varies = false, all_numbers = true, same_units = true;

    for (guint i = 0; i < model->runs->len; i++) {
        const TnWord *word = word_at(model->runs->pdata[i], index);

        varies |= !tn_words_are_equal(word, first);
        all_numbers &= word->digits > 0;
        same_units &= tn_units_are_equal(word, first);
        slot.all_finite &= word->digits == 0 || isfinite(word->value);
        slot.low = fmin(slot.low, word->value);
        slot.high = fmax(slot.high, word->value);
    }

    TnLabel label = tn_word_label(model->known->runs[0], model->runs->pdata[0], index);
    if (all_numbers
        && (label == TN_LABEL_CLOCK || (varies && label == TN_LABEL_MAYBE_CLOCK)
            || follows_the_clock(model, index, &slot)))
        slot.kind = READING;
    else if (varies)
        slot.kind = all_numbers && same_units ? BOUNDED : LOOSE;
    return slot;
}

static bool is_within_tolerance(const TnWord *got, const TnWord *wanted, double tolerance)
{
    return tolerance > 0 && got->digits > 0 && wanted->digits > 0 && tn_units_are_equal(got, wanted)
        && isfinite(got->value - wanted->value)
        && fabs(got->value - wanted->value)
        <= tolerance * MAX(1, MAX(fabs(got->value), fabs(wanted->value)));
}

/* A number that is as good as random may come as near to zero as it likes. */
static bool is_of_the_order(const TnWord *got, const WordSlot *slot)
{
    double step = tn_word_resolution(got), size = fabs(got->value);
    double least = MIN(fabs(slot->low), fabs(slot->high)),
           most = MAX(fabs(slot->low), fabs(slot->high));
    bool is_steady = slot->low * slot->high > 0 && most < 2 * least;

    return size <= order * most + step
        && (!is_steady || (size + step >= least / order && got->value * slot->low >= 0));
}

static bool word_matches(const Model *model, guint index, const TnWord *got)
{
    const TnWord *wanted = word_at(model->runs->pdata[0], index);

    if (tn_words_are_equal(got, wanted)
        || is_within_tolerance(got, wanted, model->known->tolerance))
        return true;

    WordSlot slot = slot_at(model, index);
    bool is_finite = got->digits == 0 || isfinite(got->value) || !slot.all_finite;
    switch (slot.kind) {
    case READING: /* a rate over a time that rounds to nothing is infinite */
        return got->digits > 0 && (is_finite || got->value > 0);
    case BOUNDED:
        return got->digits > 0 && is_finite && (!slot.all_finite || is_of_the_order(got, &slot));
    case LOOSE:
        return is_finite;
    default:
        return index > 0 && tn_word_is_unit(got) && tn_word_is_unit(wanted)
            && slot_at(model, index - 1).kind == READING;
    }
}

bool tn_line_matches(const TnKnownLine *known, const char *line)
{
    for (guint i = 0; i < known->count; i++)
        if (g_str_equal(line, known->runs[i]))
            return true;

    g_auto(Model) model = model_of(known);
    g_autoptr(GArray) words = tn_split_words(line);
    bool any_differs = model.lengths_vary || known->tolerance > 0;
    if (!model.lengths_vary && words->len != model.length)
        return false;
    for (guint i = 0; i < MIN(model.length, words->len); i++) {
        if (!word_matches(&model, i, word_at(words, i)))
            return false;
        any_differs |= !tn_words_are_equal(word_at(words, i), word_at(model.runs->pdata[0], i));
    }
    /* Spacing follows the width of a number, so it counts only where no word differs. */
    return any_differs;
}

bool tn_line_has_result(const TnKnownLine *known)
{
    g_auto(Model) model = model_of(known);
    bool all_fixed = strstr(known->runs[0], "<now>") == NULL;

    for (guint i = 0; i < model.length; i++) {
        SlotKind kind = slot_at(&model, i).kind;

        if (kind <= BOUNDED && word_at(model.runs->pdata[0], i)->digits > 0)
            return true;
        all_fixed &= kind == FIXED;
    }
    return all_fixed && model.length > 0;
}

guint tn_line_distance(const char *one, const char *other)
{
    if (g_str_equal(one, other))
        return 0;

    g_autoptr(GArray) these = tn_split_words(one);
    g_autoptr(GArray) those = tn_split_words(other);
    guint distance = MAX(these->len, those->len);
    for (guint i = 0; i < MIN(these->len, those->len); i++)
        distance -= tn_words_are_equal(word_at(these, i), word_at(those, i));
    return distance;
}
