#include "fdo/stale/edits.h"

#include "fdo/gcda/notes.h"
#include "fdo/stale/align.h"

enum {
    FEWEST_LINES_TO_RECOGNISE = 5,
};

static const double least_likeness_of_a_renamed = 0.6;

/* One old function. It is looked for when it is first asked about. */
typedef struct {
    const TnOutlinedFunction *old, *new;
    uint32_t *partners; /* NULL until then */
} Match;

struct TnEdits {
    TnOutline *old;
    const TnOutline *new;
    Match *matches;
    GHashTable *old_by_key, *old_by_file; /* arrays of Match */
    GHashTable *new_by_key, *new_by_file; /* arrays of TnOutlinedFunction */
    GMutex lock;
};

/* Compilers and flags differ in how they name a static function. */
static const char *key_of(const char *name)
{
    char *plain = NULL;
    size_t length = g_str_has_prefix(name, "_ZL") ? strtoul(name + strlen("_ZL"), &plain, 10) : 0;
    const char *suffix = strstr(name, TN_UNIQUE_SUFFIX);
    g_autofree char *key = length > 0
        ? g_strndup(plain, MIN(length, strlen(plain)))
        : g_strndup(name, suffix != NULL ? (size_t)(suffix - name) : strlen(name));

    return g_intern_string(key);
}

static const char *file_of(const TnOutlinedFunction *function)
{
    return tn_notes_file_name(function->file ?: "");
}

static GHashTable *new_index(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static void add_to(GHashTable *index, const char *key, void *item)
{
    if (!g_hash_table_contains(index, key))
        g_hash_table_insert(index, (void *)key, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(index, key), item);
}

static const GPtrArray *look_up(GHashTable *index, const char *key)
{
    static const GPtrArray none;

    return g_hash_table_lookup(index, key) ?: &none;
}

TnEdits *tn_edits_new(const char *old, const TnOutline *new)
{
    TnEdits *edits = g_new(TnEdits, 1);
    TnOutline *outline = tn_outline_read((const char *[]){old, NULL});

    *edits = (TnEdits){outline,     new,         g_new0(Match, outline->functions->len),
                       new_index(), new_index(), new_index(),
                       new_index()};
    g_mutex_init(&edits->lock);
    for (guint i = 0; i < outline->functions->len; i++) {
        edits->matches[i].old = outline->functions->pdata[i];
        add_to(edits->old_by_key, key_of(edits->matches[i].old->name), &edits->matches[i]);
        add_to(edits->old_by_file, file_of(edits->matches[i].old), &edits->matches[i]);
    }
    for (guint i = 0; i < new->functions->len; i++) {
        TnOutlinedFunction *function = new->functions->pdata[i];

        add_to(edits->new_by_key, key_of(function->name), function);
        add_to(edits->new_by_file, file_of(function), function);
    }
    return edits;
}

void tn_edits_free(TnEdits *edits)
{
    for (guint i = 0; i < edits->old->functions->len; i++)
        g_free(edits->matches[i].partners);
    g_hash_table_unref(edits->old_by_key);
    g_hash_table_unref(edits->old_by_file);
    g_hash_table_unref(edits->new_by_key);
    g_hash_table_unref(edits->new_by_file);
    g_mutex_clear(&edits->lock);
    tn_outline_free(edits->old);
    g_free(edits->matches);
    g_free(edits);
}

/* Takes NEW for the match if that, with its HEAD_START, is more alike than *BEST. */
static void consider(const TnEdits *edits, Match *match, const TnOutlinedFunction *new,
                     double head_start, double *best)
{
    g_autofree TnLineShape *before = tn_outline_shapes(edits->old, match->old);
    g_autofree TnLineShape *after = tn_outline_shapes(edits->new, new);
    g_autofree uint32_t *partners = g_new(uint32_t, tn_outlined_length(match->old));
    double score = head_start
        + tn_align((TnVersion){before, tn_outlined_length(match->old)},
                   (TnVersion){after, tn_outlined_length(new)}, partners);

    if (score <= *best)
        return;
    *best = score;
    match->new = new;
    g_free(match->partners);
    match->partners = g_steal_pointer(&partners);
}

static bool may_be_renamed(const TnEdits *edits, const TnOutlinedFunction *old,
                           const TnOutlinedFunction *new)
{
    uint32_t before = tn_outlined_length(old), after = tn_outlined_length(new);

    return before >= FEWEST_LINES_TO_RECOGNISE && before <= 2 * after && after <= 2 * before
        && !g_hash_table_contains(edits->old_by_key, key_of(new->name));
}

static const Match *resolve(TnEdits *edits, Match *match)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&edits->lock);

    if (match->partners != NULL)
        return match;

    const GPtrArray *namesakes = look_up(edits->new_by_key, key_of(match->old->name));
    const GPtrArray *neighbours = look_up(edits->new_by_file, file_of(match->old));
    double best = namesakes->len > 0 ? -1 : least_likeness_of_a_renamed;
    for (guint i = 0; i < namesakes->len; i++) {
        const TnOutlinedFunction *new = namesakes->pdata[i];

        consider(edits, match, new,
                 (file_of(new) == file_of(match->old)) + 0.1 * (new->name == match->old->name),
                 &best);
    }
    for (guint i = 0; namesakes->len == 0 && i < neighbours->len; i++)
        if (may_be_renamed(edits, match->old, neighbours->pdata[i]))
            consider(edits, match, neighbours->pdata[i], 0, &best);
    match->partners = match->partners ?: g_new0(uint32_t, 1);
    return match;
}

/* LINE is that of its declaration, or 0 for any. NULL if it is gone. */
static const Match *find_function(TnEdits *edits, const char *name, uint32_t line)
{
    const GPtrArray *matches = look_up(edits->old_by_key, key_of(name));

    for (guint i = 0; i < matches->len; i++) {
        Match *match = matches->pdata[i];

        if (match->old->name == name && (line == 0 || match->old->first == line))
            return resolve(edits, match)->new != NULL ? match : NULL;
    }
    return NULL;
}

static bool holds(const Match *match, uint32_t line)
{
    return match != NULL && line >= match->old->first && line <= match->old->last;
}

static uint32_t line_now(const Match *match, uint32_t line)
{
    uint32_t partner = holds(match, line) ? match->partners[line - match->old->first] : TN_NO_LINE;

    return partner != TN_NO_LINE ? match->new->first + partner : 0;
}

/* The innermost, since a lambda lies within another function. */
static const Match *find_holder(TnEdits *edits, const char *file, uint32_t line)
{
    const GPtrArray *matches = look_up(edits->old_by_file, file);
    Match *holder = NULL;

    for (guint i = 0; i < matches->len; i++) {
        Match *match = matches->pdata[i];

        if (holds(match, line) && (holder == NULL || match->old->first > holder->old->first))
            holder = match;
    }
    return holder != NULL && resolve(edits, holder)->new != NULL ? holder : NULL;
}

void tn_edits_move(TnEdits *edits, const char **file, uint32_t *line)
{
    const Match *holder = find_holder(edits, *file, *line);

    *line = line_now(holder, *line);
    *file = holder != NULL ? file_of(holder->new) : *file;
}

const char *tn_edits_rename(TnEdits *edits, const char *name)
{
    const Match *match = find_function(edits, name, 0);

    return match != NULL ? match->new->name : name;
}

/* Code may have a line outside its function, as from an #include in that. */
static void move_span(TnEdits *edits, const Match *match, TnSourceSpan *span)
{
    const char *file = tn_notes_file_name(span->file ?: "");

    if (!holds(match, span->location.line)
        || (match->old->file != NULL && file != file_of(match->old)))
        match = span->location.line != 0 ? find_holder(edits, file, span->location.line) : NULL;
    span->location.line = line_now(match, span->location.line);
    span->file = match != NULL ? match->new->file : NULL;
}

void tn_edits_visit(TnEdits *edits, const TnSourceFunction *function, TnFunctionVisitor visit,
                    void *data)
{
    g_autoptr(GArray) frames = g_array_copy(function->frames),
                      spans = g_array_copy(function->spans);
    g_autofree const Match **matches = g_new0(const Match *, frames->len);
    TnSourceFunction moved = {.parts = function->parts, frames, spans};

    for (guint i = 0; i < frames->len; i++) {
        TnInlineFrame *frame = &g_array_index(frames, TnInlineFrame, i);

        matches[i] = find_function(edits, frame->name, frame->declaration_line);
        if (i > 0)
            frame->call_site.line = line_now(matches[frame->caller], frame->call_site.line);
        if (matches[i] != NULL) {
            frame->name = matches[i]->new->name;
            frame->declaration_line = matches[i]->new->first;
        }
    }
    for (guint i = 0; i < spans->len; i++) {
        TnSourceSpan *span = &g_array_index(spans, TnSourceSpan, i);

        move_span(edits, matches[span->frame], span);
    }
    if (frames->len > 0 && matches[0] != NULL) {
        moved.file = matches[0]->new->file;
        moved.unit = matches[0]->new->unit;
    }
    visit(&moved, data);
}
