#include "fdo/profile/annotate.h"

#include "fdo/stale/edits.h"

typedef struct {
    const TnSourceFunction *function;
    const TnFlow *flow;
    const TnDecoder *decoder;
    const uint64_t *counts; /* for each span */
    TnEdits *edits;
    TnBody **bodies; /* for each frame; NULL until it proves to have code */
} Tree;

static const TnSourceSpan *span_at(const TnSourceFunction *function, guint index)
{
    return &g_array_index(function->spans, TnSourceSpan, index);
}

static const TnInlineFrame *frame_at(const Tree *tree, uint32_t index)
{
    return &g_array_index(tree->function->frames, TnInlineFrame, index);
}

static void count_part(const TnSourceFunction *function, const TnAddressRange *part,
                       const uint64_t *bytes, uint64_t *counts, uint64_t *weights)
{
    guint end = tn_address_search(function->spans, part->end);

    for (guint i = tn_address_search(function->spans, part->start); i < end; i++) {
        const TnSourceSpan *span = span_at(function, i);
        uint64_t highest = 0;

        for (uint64_t at = span->start; at < MIN(span->end, part->end); at++) {
            highest = MAX(highest, bytes[at - part->start]);
            weights[i] = tn_count_sum(weights[i], bytes[at - part->start]);
        }
        counts[i] = tn_count_product(highest, span->factor);
    }
}

uint64_t *tn_annotate_spans(const TnSourceFunction *function, const TnFlow *flow,
                            const TnDecoder *decoder, uint64_t **weights)
{
    uint64_t *counts = g_new0(uint64_t, function->spans->len);
    g_autofree uint64_t *sums = g_new0(uint64_t, function->spans->len);

    for (guint i = 0; i < function->parts->len; i++) {
        const TnAddressRange *part = &g_array_index(function->parts, TnAddressRange, i);
        g_autofree uint64_t *bytes = tn_flow_byte_counts(flow, decoder, part);

        count_part(function, part, bytes, counts, sums);
    }
    if (weights != NULL)
        *weights = g_steal_pointer(&sums);
    return counts;
}

static TnPosition position_in(const TnInlineFrame *frame, TnSourceLocation location)
{
    return (TnPosition){(int32_t)(location.line - frame->declaration_line), location.discriminator,
                        location.copy};
}

static TnBody *body_of(Tree *tree, uint32_t index)
{
    const TnInlineFrame *frame = frame_at(tree, index);

    if (tree->bodies[index] == NULL)
        tree->bodies[index] = tn_body_inlined(
            body_of(tree, frame->caller),
            position_in(frame_at(tree, frame->caller), frame->call_site), frame->name);
    return tree->bodies[index];
}

/* NULL for code of no line, which the compiler made up or merged from several. */
static TnLineCount *line_of(Tree *tree, const TnSourceSpan *span)
{
    if (span->location.line == 0)
        return NULL;
    return tn_body_line(body_of(tree, span->frame),
                        position_in(frame_at(tree, span->frame), span->location));
}

/* A line counts as its hottest instruction, since the optimiser moves code to colder places far
 * more often than to hotter ones. */
static void add_span(Tree *tree, const TnSourceSpan *span, uint64_t count, uint64_t weight)
{
    TnLineCount *line = line_of(tree, span);

    if (line != NULL)
        line->count = MAX(line->count, count);
    for (uint32_t frame = span->frame; weight > 0; frame = frame_at(tree, frame)->caller) {
        TnBody *body = body_of(tree, frame);

        body->weight = tn_count_sum(body->weight, weight);
        if (frame == 0)
            break;
    }
}

static guint span_index(const Tree *tree, uint64_t address)
{
    return MAX(tn_address_search(tree->function->spans, address + 1), 1) - 1;
}

static void add_target(Tree *tree, guint span, TnCallTarget target, double share)
{
    TnLineCount *line = line_of(tree, span_at(tree->function, span));

    target.count = (uint64_t)((double)target.count * MIN(share, 1) + 0.5);
    if (line != NULL && target.count > 0)
        tn_line_add_target(line, &target);
}

/* LLVM merges calls that end two branches into one, which has no line. What is left of each branch
 * has its call's line, and jumps or falls into the merged code. Those lines share the target, so
 * that the next build can promote it. A conditional jump has the line of its test, and gets none.
 */
static void add_merged_target(Tree *tree, uint64_t call, TnCallTarget target)
{
    guint merged = span_index(tree, call), before = merged;
    double runs = (double)MAX(tree->counts[merged], 1);

    while (before > 0 && span_at(tree->function, before)->location.line == 0
           && span_at(tree->function, before - 1)->end == span_at(tree->function, before)->start)
        before--;

    const TnSourceSpan *located = span_at(tree->function, before);
    uint64_t start = located->location.line != 0 ? located->end : located->start;
    bool falls_in = true;
    for (uint64_t at = located->start; at < call;) {
        TnInstruction instruction = tn_decode(tree->decoder, at);

        at += instruction.size;
        if (at >= start
            && (!tn_instruction_falls_through(&instruction)
                || instruction.kind == TN_INSTRUCTION_CONDITIONAL_JUMP)) {
            start = at;
            falls_in = false;
        }
    }
    if (falls_in)
        add_target(tree, before, target, (double)tree->counts[before] / runs);
    for (guint i = 0; i < tree->flow->branches->len; i++) {
        const TnCount *branch = &g_array_index(tree->flow->branches, TnCount, i);

        if (branch->to >= start && branch->to <= call
            && tn_decode(tree->decoder, branch->from).kind == TN_INSTRUCTION_JUMP)
            add_target(tree, span_index(tree, branch->from), target, (double)branch->count / runs);
    }
}

static void add_call(Tree *tree, const TnInstruction *call, const TnSymbol *callee, uint64_t count)
{
    guint span = span_index(tree, call->address);
    const char *name = tn_symbol_origin(callee->name);
    TnCallTarget target = {
        .name = tree->edits != NULL ? tn_edits_rename(tree->edits, name) : name,
        .count = MIN(count, TN_COUNT_LIMIT),
        .indirect = call->kind == TN_INSTRUCTION_INDIRECT_CALL
            || call->kind == TN_INSTRUCTION_INDIRECT_JUMP,
    };

    if (span_at(tree->function, span)->location.line != 0)
        add_target(tree, span, target, 1);
    else if (target.indirect)
        add_merged_target(tree, call->address, target);
}

static void add_calls(Tree *tree, const TnSymbols *symbols)
{
    for (guint i = 0; i < tree->flow->branches->len; i++) {
        const TnCount *branch = &g_array_index(tree->flow->branches, TnCount, i);
        const TnSymbol *callee = tn_symbols_at(symbols, branch->to);

        if (callee == NULL || callee->address != branch->to)
            continue;
        /* A jump to another function is a tail call; one to our own start or cold part is not. */
        TnInstruction source = tn_decode(tree->decoder, branch->from);
        if (tn_instruction_is_call(&source)
            || (source.kind != TN_INSTRUCTION_RETURN
                && !tn_address_ranges_hold(tree->function->parts, branch->to)))
            add_call(tree, &source, callee, branch->count);
    }
}

TnBody *tn_annotate(const TnSourceFunction *function, const TnFlow *flow,
                    const TnEvidence *evidence)
{
    g_autofree TnBody **bodies = g_new0(TnBody *, function->frames->len);
    g_autofree uint64_t *weights = NULL;
    g_autofree uint64_t *counts = tn_annotate_spans(function, flow, &evidence->decoder, &weights);
    Tree tree = {function, flow, &evidence->decoder, counts, evidence->sampled->edits, bodies};

    bodies[0] = tn_body_new(frame_at(&tree, 0)->name);
    for (guint i = 0; i < function->spans->len; i++)
        add_span(&tree, span_at(function, i), counts[i], weights[i]);
    add_calls(&tree, evidence->symbols);
    return bodies[0];
}
