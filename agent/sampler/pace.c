#include "agent/sampler/pace.h"

#include <stdlib.h>

/* In plain instructions, of which a server core of either architecture runs three a cycle. */
#define TAKEN_BRANCH 3
#define MISPREDICTION 45
#define CACHE_MISS 30

/* How many times slower the clock runs at an instruction that is apt to wait. */
#define DAMPING TN_PACE_INSTRUCTION

/* It is apt to wait if it touches a new line on more than one run in this many. */
#define STALL_RARITY 8
#define STALL_THRESHOLD 64

#define LINE_SIZE 64
#define HISTORY_MASK 0xffffff
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

static bool apt_to_wait(const TnPace *pace, uint64_t pc)
{
    return pace->stalls[pc % TN_PACE_TABLE_SIZE] >= STALL_THRESHOLD;
}

bool tn_pace_begin_burst(TnPace *pace, uint64_t pc)
{
    pace->salt += (uint32_t)GOLDEN_RATIO;
    return !apt_to_wait(pace, pc) || random() % DAMPING == 0;
}

static bool has_line(const TnPace *pace, uint32_t line)
{
    return pace->lines[line % TN_PACE_LINES] == line;
}

/* A tick that comes during a wait finds the thread at the load or, on most CPUs, just after it.
 * A branch is often fused with the load, which puts that place one further. */
static void learn_stall(TnPace *pace, uint64_t pc, const TnCpuStep *step, bool new_line, bool warm)
{
    uint8_t *stalls = &pace->stalls[pc % TN_PACE_TABLE_SIZE];
    bool conditional = step->kind == TN_STEP_TAKEN || step->kind == TN_STEP_NOT_TAKEN;

    if (warm && (new_line || pace->after_new_line))
        *stalls += *stalls < 2 * STALL_THRESHOLD ? STALL_RARITY : 0;
    else if (warm)
        *stalls -= *stalls > 0;
    pace->after_new_line = new_line || (pace->after_new_line && conditional);
}

static unsigned data_cost(TnPace *pace, uint64_t pc, const TnCpuStep *step, bool warm)
{
    uint32_t line = (uint32_t)(step->address / LINE_SIZE) + pace->salt;
    bool new_line = step->address != 0 && !has_line(pace, line);

    learn_stall(pace, pc, step, new_line, warm);
    if (!new_line)
        return 0;
    pace->lines[line % TN_PACE_LINES] = line;
    /* The CPU fetches the neighbours of a line ahead of need. */
    return has_line(pace, line - 1) || has_line(pace, line + 1) ? 0 : CACHE_MISS;
}

static size_t index_with_history(const TnPace *pace, uint64_t pc)
{
    return ((pc ^ (pace->history & HISTORY_MASK) << 32) * GOLDEN_RATIO)
        >> (64 - TN_PACE_TABLE_BITS);
}

/* Returns whether the counter had foreseen `outcome`. */
static bool train(uint8_t *counter, bool outcome)
{
    bool foreseen = (*counter >= 2) == outcome;

    *counter += outcome ? *counter < 3 : -(*counter > 0);
    return foreseen;
}

static unsigned direction_cost(TnPace *pace, uint64_t pc, bool taken)
{
    size_t own = pc % TN_PACE_TABLE_SIZE;
    bool history_right = train(&pace->by_history[index_with_history(pace, pc)], taken);
    bool address_right = train(&pace->by_address[own], taken);
    bool right = history_right == address_right ? history_right
                                                : train(&pace->prefers_history[own], history_right);

    pace->history = pace->history << 1 | taken;
    return right ? 0 : MISPREDICTION;
}

static unsigned target_cost(TnPace *pace, uint64_t pc, uint64_t target)
{
    uint16_t *known = &pace->targets[index_with_history(pace, pc)];
    bool right = *known == (uint16_t)target;

    *known = (uint16_t)target;
    pace->history = pace->history << 4 | (target * GOLDEN_RATIO) >> 60;
    return right ? 0 : MISPREDICTION;
}

static unsigned control_cost(TnPace *pace, uint64_t pc, const TnCpuStep *step)
{
    switch (step->kind) {
    case TN_STEP_NOT_TAKEN:
        return 1 + direction_cost(pace, pc, false);
    case TN_STEP_TAKEN:
        return TAKEN_BRANCH + direction_cost(pace, pc, true);
    case TN_STEP_DIRECT:
        return TAKEN_BRANCH;
    case TN_STEP_INDIRECT:
        return TAKEN_BRANCH + target_cost(pace, pc, step->pc);
    default:
        return 1;
    }
}

unsigned tn_pace_step(TnPace *pace, uint64_t pc, const TnCpuStep *step, bool warm)
{
    unsigned time =
        TN_PACE_INSTRUCTION * (control_cost(pace, pc, step) + data_cost(pace, pc, step, warm));

    return apt_to_wait(pace, step->pc) ? time / DAMPING : time;
}
