#include "agent/stacks/unwind.h"

#include "agent/sampler/failure.h"
#include "agent/stacks/step.h"

#include <stdlib.h>

#define WORD sizeof(uint64_t)
/* Fortran's automatic arrays lie in such frames. */
#define LARGEST_SEARCHED_FRAME ((uint64_t)16 << 20)
#define MOST_GUESSES 32

/* Where an address lies. */
typedef struct {
    TnModule *module;
    uint64_t address; /* in the module's terms */
} Spot;

typedef enum {
    MISFIT,
    POSSIBLE, /* a call of some other function, which may have jumped here */
    LIKELY,   /* a call through a pointer */
    EXACT,
} Fit;

void tn_unwinder_begin(TnUnwinder *unwinder, const TnMaps *maps, pid_t tid)
{
    unwinder->maps = maps;
    tn_peek_reset(&unwinder->peek, tid);
}

TnModule *tn_unwinder_module(TnUnwinder *unwinder, const TnLiveMapping *mapping)
{
    if (mapping->start == unwinder->maps->vdso)
        return unwinder->vdso = unwinder->vdso ?: tn_module_open_vdso();
    if (mapping->binary == TN_NO_BINARY)
        return NULL;
    while (unwinder->module_count <= mapping->binary) {
        unwinder->modules =
            tn_make_room(unwinder->modules, unwinder->module_count, sizeof(TnModule *));
        unwinder->modules[unwinder->module_count++] = NULL;
    }

    TnModule **module = &unwinder->modules[mapping->binary];
    if (*module == NULL)
        *module = tn_module_open(
            tn_binary_open(&unwinder->binaries->items[mapping->binary], unwinder->maps->pid));
    return *module;
}

static Spot locate(TnUnwinder *unwinder, uint64_t address)
{
    const TnLiveMapping *mapping = tn_maps_find(unwinder->maps, address);
    TnModule *module = mapping != NULL ? tn_unwinder_module(unwinder, mapping) : NULL;

    return (Spot){
        module,
        module != NULL ? tn_module_address(module, address - mapping->start + mapping->offset) : 0};
}

/* Whether `word` could be the return address of the function that holds `address`. */
static Fit fit_of(TnUnwinder *unwinder, uint64_t word, uint64_t address)
{
    uint64_t target;

    word &= tn_machine.address_mask;
    if (tn_maps_find(unwinder->maps, word) == NULL
        || !tn_machine.follows_call(&unwinder->peek, word, &target))
        return MISFIT;
    if (target == 0 || address == 0)
        return LIKELY;

    Spot here = locate(unwinder, address), called = locate(unwinder, target);
    if (called.module == NULL)
        return MISFIT;
    return called.module == here.module
            && called.address == tn_module_function(here.module, here.address)
        ? EXACT
        : POSSIBLE;
}

/* The caller's registers, by a frame record: a saved frame pointer, and then a return address. */
static TnFrameState from_record(TnUnwinder *unwinder, uint64_t record)
{
    TnFrameState caller = {tn_peek_word(&unwinder->peek, record + WORD) & tn_machine.address_mask};

    tn_state_set(&caller, tn_machine.frame_pointer, tn_peek_word(&unwinder->peek, record));
    if (tn_machine.call_pushes)
        tn_state_set(&caller, tn_machine.stack_pointer, record + 2 * WORD);
    return caller;
}

static uint64_t find_cfa(TnUnwinder *unwinder, const TnUnwindRule *rule, const TnFrameState *state)
{
    uint64_t cfa = tn_step_cfa(rule, state, &unwinder->peek);
    int64_t record = tn_step_saved_at(rule, tn_machine.frame_pointer);

    if (cfa != 0 || tn_machine.call_pushes || record == 0
        || !tn_state_knows(state, tn_machine.frame_pointer))
        return cfa;
    return state->values[tn_machine.frame_pointer] - (uint64_t)record;
}

/* Code with no CFI, such as a JIT's, often keeps a frame pointer. */
static bool follow_frame_pointer(TnUnwinder *unwinder, TnFrameState *state)
{
    uint64_t record = state->values[tn_machine.frame_pointer];

    if (!tn_state_knows(state, tn_machine.frame_pointer)
        || (tn_state_knows(state, tn_machine.stack_pointer)
            && record - state->values[tn_machine.stack_pointer] > LARGEST_SEARCHED_FRAME)
        || fit_of(unwinder, tn_peek_word(&unwinder->peek, record + WORD), 0) == MISFIT)
        return false;
    *state = from_record(unwinder, record);
    return true;
}

/* Goes as far as the registers allow, and leaves in `state` those of the last frame. */
static bool walk(TnUnwinder *unwinder, TnFrameState *state, bool is_return)
{
    while (unwinder->depth < TN_DEEPEST_STACK) {
        uint64_t address = state->pc - is_return;

        if (tn_maps_find(unwinder->maps, address) == NULL) {
            unwinder->met_unmapped = true;
            return state->pc == 0;
        }
        unwinder->addresses[unwinder->depth++] = address;

        Spot spot = locate(unwinder, address);
        const TnUnwindRule *rule =
            spot.module != NULL ? tn_module_rule(spot.module, spot.address) : NULL;
        if (rule != NULL ? rule->is_outermost
                         : spot.module != NULL && tn_module_is_entry(spot.module, spot.address))
            return true;

        uint64_t cfa = rule != NULL ? find_cfa(unwinder, rule, state) : 0;
        if (cfa != 0 ? !tn_step(rule, cfa, state, &unwinder->peek)
                     : !follow_frame_pointer(unwinder, state))
            return false;
        is_return = rule == NULL || !rule->is_signal;
    }
    return false;
}

/* Old frames lie among a function's variables, so a guess must lead to the start of the thread. */
static bool search(TnUnwinder *unwinder, uint64_t bottom, Fit least)
{
    size_t depth = unwinder->depth;
    /* A function that has left its return address in a register has no record of its own. */
    uint64_t callee = tn_machine.call_pushes ? unwinder->addresses[depth - 1] : 0;
    unsigned guesses = 0;
    uint64_t word;

    for (uint64_t at = bottom; at - bottom < LARGEST_SEARCHED_FRAME && guesses < MOST_GUESSES
         && tn_peek(&unwinder->peek, at, &word, WORD);
         at += WORD) {
        if (fit_of(unwinder, word, callee) < least)
            continue;

        TnFrameState caller = from_record(unwinder, at - WORD);
        if (walk(unwinder, &caller, true))
            return true;
        unwinder->depth = depth;
        guesses++;
    }
    return false;
}

bool tn_unwind(TnUnwinder *unwinder, TnFrameState state)
{
    unwinder->depth = 0;
    unwinder->met_unmapped = false;
    if (walk(unwinder, &state, false))
        return true;
    if (unwinder->met_unmapped || unwinder->depth == TN_DEEPEST_STACK
        || !tn_state_knows(&state, tn_machine.stack_pointer)
        || locate(unwinder, unwinder->addresses[unwinder->depth - 1]).module == NULL)
        return false;

    uint64_t bottom = state.values[tn_machine.stack_pointer];
    bool is_whole = tn_machine.call_pushes ? search(unwinder, bottom, EXACT)
            || search(unwinder, bottom, LIKELY) || search(unwinder, bottom, POSSIBLE)
                                           : search(unwinder, bottom, LIKELY);
    unwinder->met_unmapped = false;
    return is_whole;
}

void tn_unwinder_clear(TnUnwinder *unwinder)
{
    for (size_t i = 0; i < unwinder->module_count; i++)
        tn_module_free(unwinder->modules[i]);
    free(unwinder->modules);
    tn_module_free(unwinder->vdso);
}
