/* Corrects for the timer's bias.
 *
 * A timer finds a thread in slow code more often than in fast code, while a compiler wants to know
 * how often code runs. If every burst covers the same time, it holds fewer instructions where they
 * are slow, and the two cancel. We cannot time instructions that have not run yet, so we estimate:
 * one unit for a plain instruction, and more for a branch that is taken or hard to predict.
 *
 * What no estimate can know is how long a load waits, which is anything from 4 to 400 cycles. So we
 * learn which instructions are apt to wait for memory, and nearly stop the clock there, on both
 * sides: few timer ticks that fall on them start a burst, and little of their time counts in one.
 * That leaves the counts unbiased whichever instructions are chosen. */
#pragma once

#include "agent/sampler/cpu.h"

/* The time of a plain instruction. */
#define TN_PACE_INSTRUCTION 16

#define TN_PACE_TABLE_BITS 16
#define TN_PACE_TABLE_SIZE (1 << TN_PACE_TABLE_BITS)
#define TN_PACE_LINES 4096

/* All zero at first. It learns over the whole recording. */
typedef struct {
    /* A tournament branch predictor, of two-bit counters. */
    uint64_t history;
    uint8_t by_history[TN_PACE_TABLE_SIZE];
    uint8_t by_address[TN_PACE_TABLE_SIZE];
    uint8_t prefers_history[TN_PACE_TABLE_SIZE];
    uint16_t targets[TN_PACE_TABLE_SIZE];

    /* The cache lines that this burst has used. */
    uint32_t salt;
    uint32_t lines[TN_PACE_LINES];

    uint8_t stalls[TN_PACE_TABLE_SIZE];
    bool after_new_line;
} TnPace;

/* Whether a timer tick that fell at `pc` should start a burst. */
bool tn_pace_begin_burst(TnPace *pace, uint64_t pc);

/* The time that the instruction at `pc` took, which `step` describes. Until the burst is `warm`,
 * every cache line is new to it, and that says nothing about the instruction. */
unsigned tn_pace_step(TnPace *pace, uint64_t pc, const TnCpuStep *step, bool warm);
