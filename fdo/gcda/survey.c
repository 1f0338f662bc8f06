#include "fdo/gcda/survey.h"

#include "binary/blocks.h"
#include "binary/symbolize.h"
#include "fdo/gcda/statements.h"
#include "fdo/profile/body.h"
#include "fdo/profile/flow.h"
#include "fdo/stale/edits.h"

/* How many spans away from a statement's mark its inlined call is looked for. */
enum {
    NEIGHBOURHOOD = 24
};

#define NO_SPAN G_MAXUINT

typedef struct {
    const TnEvidence *evidence;
    const GArray *statements;
    TnLines *lines;
    GMutex lock;
} BlockSurvey;

/* One piece of machine code that tells of one line. */
typedef struct {
    GArray *runs;
    uint32_t site;
    uint32_t frame; /* of the graph's function */
    TnSign sign;
    uint32_t column;
    guint block;
    uint64_t surely, possibly;
} Sighting;

typedef struct {
    const BlockSurvey *survey;
    const TnSourceFunction *source;
    const TnBlocks *blocks;
    uint64_t *counts;            /* of each block */
    TnFunctionLines **functions; /* of each frame */
    const char **files;          /* of each span */
    const char **frame_files;    /* of each frame that has code of its own */
    GArray *sightings;
    const GArray *branches; /* of TnCount, by address */
} FunctionVisit;

static const TnInlineFrame *frame_at(const FunctionVisit *visit, uint32_t index)
{
    return &g_array_index(visit->source->frames, TnInlineFrame, index);
}

static const TnSourceSpan *span_at(const FunctionVisit *visit, guint index)
{
    return &g_array_index(visit->source->spans, TnSourceSpan, index);
}

static const TnBlock *block_at(const FunctionVisit *visit, guint index)
{
    return &g_array_index(visit->blocks->blocks, TnBlock, index);
}

static guint span_holding(const FunctionVisit *visit, uint64_t address)
{
    return MAX(tn_address_search(visit->source->spans, address + 1), 1) - 1;
}

/* GCC inlines small functions before it makes the graphs, and others after. So a line belongs to
 * the outermost function of its inline stack whose graph has it. A function inside itself is a
 * late copy. */
static bool attribute(const FunctionVisit *visit, uint32_t innermost, const char *file,
                      uint32_t line, Sighting *sighting)
{
    const TnFunctionLines *owner = NULL;
    uint32_t site = 0;

    for (uint32_t frame = innermost;; frame = frame_at(visit, frame)->caller) {
        GArray *runs = tn_lines_find(visit->functions[frame], file, line);

        if (runs != NULL && visit->functions[frame] != owner) {
            owner = visit->functions[frame];
            sighting->runs = runs;
            sighting->frame = frame;
            sighting->site = site;
        }
        if (frame == 0)
            return owner != NULL;
        site = frame_at(visit, frame)->call_site.line;
    }
}

static void sight(FunctionVisit *visit, uint32_t frame, const char *file, uint32_t line,
                  Sighting *sighting)
{
    if (attribute(visit, frame, file, line, sighting))
        g_array_append_vals(visit->sightings, sighting, 1);
}

/* The nearest span of the statement's line, or NO_SPAN. */
static guint find_own_code(const FunctionVisit *visit, const TnStatement *statement)
{
    guint here = span_holding(visit, statement->address);

    for (guint distance = 0; distance < 2 * NEIGHBOURHOOD; distance++) {
        guint span = distance % 2 == 0 ? here + distance / 2 : here - 1 - distance / 2;

        if (span < visit->source->spans->len && visit->files[span] == statement->file
            && span_at(visit, span)->location.line == statement->line)
            return span;
    }
    return NO_SPAN;
}

/* A mark at the very end of a block has the address of the next. */
static bool may_end_previous_block(const FunctionVisit *visit, guint block, uint64_t address)
{
    if (block == 0 || address != block_at(visit, block)->start)
        return false;

    const TnBlock *previous = block_at(visit, block - 1);

    return previous->end == address && previous->next == block;
}

static void sight_statement(FunctionVisit *visit, guint block, const TnStatement *statement)
{
    guint span = find_own_code(visit, statement);
    bool has_code_here = span != NO_SPAN && span_at(visit, span)->end > statement->address
        && span_at(visit, span)->start < block_at(visit, block)->end;
    uint64_t count = visit->counts[block];
    Sighting sighting = {.sign = TN_SIGN_STATEMENT,
                         .column = statement->column,
                         .block = block,
                         .surely = count,
                         .possibly = count};

    if (!has_code_here && may_end_previous_block(visit, block, statement->address)
        && tn_blocks_last(visit->blocks, block_at(visit, block - 1))->kind
            != TN_INSTRUCTION_CONDITIONAL_JUMP)
        sighting.surely = MIN(count, visit->counts[block - 1]);
    if (span == NO_SPAN)
        span = span_holding(visit, statement->address);
    sight(visit, span_at(visit, span)->frame, statement->file, statement->line, &sighting);
}

static bool is_call(const FunctionVisit *visit, const TnInstruction *instruction)
{
    return tn_instruction_is_call(instruction)
        || ((instruction->kind == TN_INSTRUCTION_JUMP
             || instruction->kind == TN_INSTRUCTION_CONDITIONAL_JUMP)
            && !tn_address_ranges_hold(visit->source->parts, instruction->target));
}

/* DWARF's file of a call is not at hand, so it is taken to be that of the caller's own code. */
static void sight_inlined_calls(FunctionVisit *visit, uint32_t innermost, Sighting sighting)
{
    sighting.sign = TN_SIGN_CALL;
    sighting.surely = 0;
    for (uint32_t frame = innermost; frame != 0; frame = frame_at(visit, frame)->caller) {
        uint32_t caller = frame_at(visit, frame)->caller;

        if (visit->frame_files[caller] != NULL)
            sight(visit, caller, visit->frame_files[caller], frame_at(visit, frame)->call_site.line,
                  &sighting);
    }
}

static uint64_t rarer_way(const FunctionVisit *visit, const TnInstruction *jump, uint64_t runs)
{
    const GArray *branches = visit->branches;
    guint index = tn_address_search(branches, jump->address);
    uint64_t taken = 0;

    if (index < branches->len && g_array_index(branches, TnCount, index).from == jump->address)
        taken = MIN(runs, g_array_index(branches, TnCount, index).count);
    return MIN(taken, runs - taken);
}

static void sight_code(FunctionVisit *visit, guint block)
{
    const TnBlock *code = block_at(visit, block);
    guint last = NO_SPAN;

    for (guint i = code->first; i < code->first + code->length; i++) {
        const TnInstruction *instruction =
            &g_array_index(visit->blocks->instructions, TnInstruction, i);
        guint index = span_holding(visit, instruction->address);
        const TnSourceSpan *span = span_at(visit, index);
        Sighting sighting = {.sign = TN_SIGN_CODE,
                             .block = block,
                             .surely = visit->counts[block],
                             .possibly = visit->counts[block]};

        if (instruction->kind == TN_INSTRUCTION_PADDING)
            continue;
        if (index != last) {
            sight(visit, span->frame, visit->files[index], span->location.line, &sighting);
            sight_inlined_calls(visit, span->frame, sighting);
        }
        last = index;
        sighting.sign = TN_SIGN_CALL;
        if (is_call(visit, instruction))
            sight(visit, span->frame, visit->files[index], span->location.line, &sighting);
        if (instruction->kind != TN_INSTRUCTION_CONDITIONAL_JUMP)
            continue;
        sighting.sign = TN_SIGN_FORK;
        sighting.surely = sighting.possibly = rarer_way(visit, instruction, visit->counts[block]);
        sight(visit, span->frame, visit->files[index], span->location.line, &sighting);
    }
}

static void sight_block(FunctionVisit *visit, guint block)
{
    const GArray *statements = visit->survey->statements;
    guint end = tn_address_search(statements, block_at(visit, block)->end);

    for (guint i = tn_address_search(statements, block_at(visit, block)->start); i < end; i++)
        sight_statement(visit, block, &g_array_index(statements, TnStatement, i));
    sight_code(visit, block);
}

/* How many of their keys two sightings share, from the most significant. */
enum {
    SAME_LINE = 4,
    SAME_COLUMN,
    SAME_BLOCK
};

static int compare_keys(const Sighting *a, const Sighting *b, int keys)
{
    const uint64_t left[] = {(uintptr_t)a->runs, a->site, a->frame, a->sign, a->column, a->block};
    const uint64_t right[] = {(uintptr_t)b->runs, b->site, b->frame, b->sign, b->column, b->block};

    for (int i = 0; i < keys; i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

static int compare_sightings(const void *left, const void *right)
{
    return compare_keys(left, right, SAME_BLOCK);
}

/* Marks in two blocks are copies, and add up. Instructions in two are more often parts of one. */
static TnBounds bound_column(const Sighting **cursor, const Sighting *end)
{
    const Sighting *first = *cursor;
    TnBounds bounds = {.known = true};

    for (; *cursor < end && compare_keys(first, *cursor, SAME_COLUMN) == 0; (*cursor)++) {
        const Sighting *sighting = *cursor;

        if (sighting != first && compare_keys(sighting - 1, sighting, SAME_BLOCK) == 0)
            continue;
        bounds.low = MAX(bounds.low, sighting->surely);
        bounds.likely = first->sign == TN_SIGN_STATEMENT
            ? tn_count_sum(bounds.likely, sighting->surely)
            : MAX(bounds.likely, sighting->possibly);
        bounds.high = tn_count_sum(bounds.high, sighting->possibly);
    }
    return bounds;
}

/* A line counts as its hottest statement. */
static void credit(GArray *sightings)
{
    const Sighting *next = (void *)sightings->data;
    const Sighting *end = next + sightings->len;

    while (next < end) {
        const Sighting *first = next;
        TnBounds line = {.known = true}, column = {0};

        while (next < end && compare_keys(first, next, SAME_LINE) == 0) {
            column = bound_column(&next, end);
            line.low = MAX(line.low, column.low);
            line.likely = MAX(line.likely, column.likely);
            line.high = MAX(line.high, column.high);
        }
        tn_lines_count(first->runs, first->site, first->sign, line);
        if (next[-1].column != first->column)
            tn_lines_count(first->runs, first->site, TN_SIGN_LAST_STATEMENT, column);
    }
}

static uint64_t *count_blocks(const FunctionVisit *visit, const TnFlow *flow,
                              const TnDecoder *decoder)
{
    const GArray *parts = visit->source->parts;
    const GArray *blocks = visit->blocks->blocks;
    uint64_t *counts = g_new0(uint64_t, blocks->len);

    for (guint i = 0; i < parts->len; i++) {
        const TnAddressRange *part = &g_array_index(parts, TnAddressRange, i);
        g_autofree uint64_t *bytes = tn_flow_byte_counts(flow, decoder, part);
        guint end = tn_address_search(blocks, part->end);

        for (guint block = tn_address_search(blocks, part->start); block < end; block++)
            counts[block] = bytes[block_at(visit, block)->start - part->start];
    }
    return counts;
}

static void name_places(FunctionVisit *visit)
{
    for (guint i = 0; i < visit->source->frames->len; i++)
        visit->functions[i] = tn_lines_function(visit->survey->lines, frame_at(visit, i)->name,
                                                frame_at(visit, i)->declaration_line);
    for (guint i = 0; i < visit->source->spans->len; i++) {
        const TnSourceSpan *span = span_at(visit, i);

        visit->files[i] = span->file != NULL ? tn_notes_file_name(span->file) : NULL;
        if (visit->frame_files[span->frame] == NULL)
            visit->frame_files[span->frame] = visit->files[i];
    }
}

static void visit_function(const TnSourceFunction *source, void *data)
{
    BlockSurvey *survey = data;
    const TnDecoder *decoder = &survey->evidence->decoder;
    g_autoptr(TnBlocks) blocks = tn_blocks_new(decoder, source->parts);
    g_autofree TnFunctionLines **functions = g_new(TnFunctionLines *, source->frames->len);
    g_autofree const char **files = g_new(const char *, source->spans->len);
    g_autofree const char **frame_files = g_new0(const char *, source->frames->len);
    g_autoptr(GArray) sightings = g_array_new(FALSE, FALSE, sizeof(Sighting));
    g_autoptr(TnFlow) flow = tn_flow_new(survey->evidence, source->parts);
    FunctionVisit visit = {survey, source,      blocks,    NULL,          functions,
                           files,  frame_files, sightings, flow->branches};
    g_autofree uint64_t *counts = count_blocks(&visit, flow, decoder);

    visit.counts = counts;
    tn_address_sort(flow->branches);
    name_places(&visit);
    for (guint block = 0; block < blocks->blocks->len && source->spans->len > 0; block++)
        sight_block(&visit, block);
    g_array_sort(sightings, compare_sightings);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&survey->lock);

    if (sightings->len > 0)
        credit(sightings);
}

bool tn_gcda_survey(const TnEvidence *evidence, TnLines *lines, GError **error)
{
    g_autoptr(GArray) addresses = tn_evidence_addresses(evidence);
    g_autoptr(GArray) statements = tn_statements_read(evidence->elf, addresses);
    BlockSurvey survey = {.evidence = evidence, .statements = statements, .lines = lines};

    for (guint i = 0; evidence->sampled->edits != NULL && i < statements->len; i++) {
        TnStatement *statement = &g_array_index(statements, TnStatement, i);

        tn_edits_move(evidence->sampled->edits, &statement->file, &statement->line);
    }
    g_mutex_init(&survey.lock);

    bool ok = tn_evidence_symbolize(evidence, addresses, visit_function, &survey, error);

    g_mutex_clear(&survey.lock);
    return ok;
}
