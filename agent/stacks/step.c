#include "agent/stacks/step.h"

#include <dwarf.h>

#define DEEPEST 8

/* The stack machine of DWARF, with the operations that compilers and linkers put in CFI. */
typedef struct {
    const TnFrameState *state;
    TnPeek *peek;
    uint64_t cfa;
    uint64_t values[DEEPEST];
    size_t depth;
    bool is_value; /* the result is not the address of one */
} Evaluation;

static bool push(Evaluation *evaluation, uint64_t value)
{
    if (evaluation->depth == DEEPEST)
        return false;
    evaluation->values[evaluation->depth++] = value;
    return true;
}

static bool push_register(Evaluation *evaluation, uint64_t number, uint64_t offset)
{
    return tn_state_knows(evaluation->state, number)
        && push(evaluation, evaluation->state->values[number] + offset);
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
    switch (atom) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_shl:
        *left <<= right % 64;
        return true;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    default:
        return false;
    }
}

static bool change_top(Evaluation *evaluation, const Dwarf_Op *operation)
{
    uint64_t *top = &evaluation->values[evaluation->depth - 1];

    switch (operation->atom) {
    case DW_OP_plus_uconst:
        *top += operation->number;
        return true;
    case DW_OP_deref:
        return tn_peek(evaluation->peek, *top, top, sizeof *top);
    case DW_OP_stack_value:
        evaluation->is_value = true;
        return true;
    case DW_OP_drop:
        evaluation->depth--;
        return true;
    default:
        return --evaluation->depth > 0 && combine(operation->atom, top - 1, *top);
    }
}

static bool operate(Evaluation *evaluation, const Dwarf_Op *operation)
{
    switch (operation->atom) {
    case DW_OP_call_frame_cfa:
        return push(evaluation, evaluation->cfa);
    case DW_OP_lit0 ... DW_OP_lit31:
        return push(evaluation, operation->atom - DW_OP_lit0);
    case DW_OP_const1u ... DW_OP_consts:
        return push(evaluation, operation->number);
    case DW_OP_breg0 ... DW_OP_breg31:
        return push_register(evaluation, operation->atom - DW_OP_breg0, operation->number);
    case DW_OP_bregx:
        return push_register(evaluation, operation->number, operation->number2);
    case DW_OP_regx:
        evaluation->is_value = true;
        return push_register(evaluation, operation->number, 0);
    default:
        return evaluation->depth > 0 && change_top(evaluation, operation);
    }
}

static bool evaluate(Evaluation evaluation, const TnExpression *expression, uint64_t *result)
{
    for (size_t i = 0; i < expression->length; i++)
        if (!operate(&evaluation, &expression->operations[i]))
            return false;
    if (evaluation.depth == 0)
        return false;
    *result = evaluation.values[evaluation.depth - 1];
    return evaluation.is_value || tn_peek(evaluation.peek, *result, result, sizeof *result);
}

uint64_t tn_step_cfa(const TnUnwindRule *rule, const TnFrameState *state, TnPeek *peek)
{
    uint64_t cfa;

    return evaluate((Evaluation){state, peek, .is_value = true}, &rule->cfa, &cfa) ? cfa : 0;
}

int64_t tn_step_saved_at(const TnUnwindRule *rule, unsigned number)
{
    for (size_t i = 0; i < rule->count; i++) {
        const TnExpression *place = &rule->saved[i].place;

        if (rule->saved[i].number == number && place->length == 2
            && place->operations[0].atom == DW_OP_call_frame_cfa
            && place->operations[1].atom == DW_OP_plus_uconst)
            return (int64_t)place->operations[1].number;
    }
    return 0;
}

bool tn_step(const TnUnwindRule *rule, uint64_t cfa, TnFrameState *state, TnPeek *peek)
{
    TnFrameState caller = *state;

    tn_state_set(&caller, tn_machine.stack_pointer, cfa);
    for (size_t i = 0; i < rule->count; i++) {
        uint64_t value;

        if (evaluate((Evaluation){state, peek, cfa}, &rule->saved[i].place, &value))
            tn_state_set(&caller, rule->saved[i].number, value);
        else
            caller.known &= ~(UINT32_C(1) << rule->saved[i].number);
    }
    if (!tn_state_knows(&caller, rule->return_register))
        return false;
    caller.pc = caller.values[rule->return_register] & tn_machine.address_mask;
    *state = caller;
    return true;
}
