/* Reads our own recordings, whose format is in agent/sampler/recording_format.h.
 *
 * Merged files may hold two more kinds of section. */
#pragma once

#include "agent/sampler/recording_format.h"
#include "fdo/sample/input.h"
#include "fdo/sample/samples.h"

enum {
    /* u64 samples that hit no binary, u64 TN_TOTALS_* flags */
    TN_SECTION_TOTALS = 0x100,
    /* Written by 0.1.0 alone. One call chain: u64 count, then { u64 binary or TN_NO_BINARY, u64
     * offset }..., innermost first. A file that has any has them for all its samples. */
    TN_SECTION_STACK = 0x101,
};

enum {
    TN_TOTALS_FROM_SPE = 1
};

/* Fills `samples`, which is empty. Errors do not name the file. */
bool tn_recording_read(TnInput *input, TnSamples *samples, GError **error);
