/* Samples in memory: what every reader produces and every converter consumes.
 *
 * Addresses are offsets into each binary's file, so that processes which loaded
 * it at different places add up. Memory grows with the code that was hit, never
 * with the length of a recording. */
#pragma once

#include "base/events.h"
#include "fdo/sample/stack_set.h"

#include <stdbool.h>

/* Stands for the end of a branch that lies in another binary, or in none. */
#define TN_OFFSET_OUTSIDE UINT64_MAX

enum {
    TN_FEWEST_SAMPLES = 100, /* that make a profile */
};

/* Ordered from the least to the most that a converter can learn. */
typedef enum {
    TN_SAMPLE_KIND_NONE,     /* nothing is loaded yet */
    TN_SAMPLE_KIND_IP,       /* `ips` alone, in proportion to time or to some event */
    TN_SAMPLE_KIND_SPE,      /* `ips` in proportion to executions, and `branches` */
    TN_SAMPLE_KIND_SOFTWARE, /* `ranges` and `branches` too, from following a thread */
    TN_SAMPLE_KIND_HARDWARE, /* `ranges` and `branches` too, from the PMU */
} TnSampleKind;

typedef struct {
    char *path;       /* as it was mapped on the machine that recorded it */
    char *build_id;   /* lower-case hex, or NULL where the recording has none */
    uint16_t machine; /* ELF's e_machine, or EM_NONE where unknown */
    uint32_t index;   /* in TnSamples.binaries */

    /* Sampled instructions: `from` and `to` are both the instruction. */
    TnCounts ips;
    /* Runs with no taken branch inside: `from` is the first instruction and `to`
     * is the start of the last one. Foreign data may hold ranges that span
     * functions or miss an instruction's start. */
    TnCounts ranges;
    /* Taken branches, calls and returns. One end may be TN_OFFSET_OUTSIDE. */
    TnCounts branches;

    struct TnEdits *edits; /* from it to today's sources (fdo/stale/); or NULL. It is not owned. */
} TnSampledBinary;

typedef struct {
    const TnSampledBinary *binary; /* NULL in the kernel or in code with no file */
    uint64_t offset;
} TnStackFrame;

typedef struct {
    TnSampleKind kind;   /* the best among the files loaded */
    uint64_t records;    /* sample records read, whatever they hit and weigh */
    uint64_t lost;       /* records that the kernel or the sampler dropped */
    uint64_t unmapped;   /* records taken in the kernel or in code with no file */
    bool truncated;      /* some file ended early */
    GPtrArray *binaries; /* of TnSampledBinary; only those that were hit */
    TnStackSet *stacks;  /* NULL unless tn_samples_keep_stacks() */

    /* For people. Each may be NULL, and is where the files loaded disagree. */
    char *event;   /* what made a sample, such as "cpu-clock" */
    char *command; /* what was recorded */
    char *host;
    char *reason; /* why this sampler served */

    GHashTable *index; /* private */
} TnSamples;

TnSamples *tn_samples_new(void);
void tn_samples_free(TnSamples *samples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnSamples, tn_samples_free)

/* Makes later loads fill `stacks`, which grows with the number of distinct call
 * chains. A sample with no call chain is a stack of one frame. */
void tn_samples_keep_stacks(TnSamples *samples);

/* Adds a recording of ours or a perf.data file, told apart by its first bytes,
 * with every count times `weight`. A file that ends early gives what it holds,
 * with a warning. "-" is standard input. On failure `samples` is as it was.
 * `events` may be NULL. */
bool tn_samples_load(TnSamples *samples, const char *path, double weight, TnEvents *events,
                     GError **error);

/* Adds `other`, with every count times `weight`. Its tables may be moved rather
 * than copied, so it is good only for freeing afterwards. */
void tn_samples_merge(TnSamples *samples, TnSamples *other, double weight);

/* Writes a recording that holds the sums alone. Replaces `path` atomically. */
bool tn_samples_save(const TnSamples *samples, const char *path, GError **error);

/* Finds the samples of the ELF file at `path`, whose build id in hex is
 * `build_id` (NULL if it has none): by build id where the recording has one, else
 * by path, else by file name. Fails with a message that names the binary: as
 * TN_ERROR_NOT_FOUND if it was never hit, and as TN_ERROR_FAILED if the recording
 * is of another build of it. */
const TnSampledBinary *tn_samples_find(const TnSamples *samples, const char *path,
                                       const char *build_id, GError **error);

/* The samples in `other` of the same file as `binary`, or NULL: those with its build
 * id, or with its path where either side has no build id. */
const TnSampledBinary *tn_samples_counterpart(const TnSamples *other,
                                              const TnSampledBinary *binary);

/* The entry with this build id or, if that is NULL, the one at `path` that has none. */
TnSampledBinary *tn_samples_lookup(const TnSamples *samples, const char *path,
                                   const char *build_id);

/* Returns the entry for a binary, which is made if need be. Two paths with one
 * build id are one binary. `build_id` may be NULL. */
TnSampledBinary *tn_samples_add_binary(TnSamples *samples, const char *path, const char *build_id,
                                       uint16_t machine);

/* Counts a taken branch under both its ends. Either binary may be NULL. */
void tn_samples_add_branch(TnSampledBinary *source, uint64_t from, TnSampledBinary *target,
                           uint64_t to, uint64_t count);

/* Counts a call chain of no known thread: the sampled instruction, then return addresses outwards.
 * Does nothing unless stacks are kept. */
void tn_samples_add_stack(TnSamples *samples, const TnStackFrame *frames, size_t depth,
                          uint64_t count);

bool tn_samples_have_ranges(const TnSamples *samples);

/* The binaries in a new array, from the most sampled to the least. */
GPtrArray *tn_samples_hottest(const TnSamples *samples);

/* Returns a new string: the bytes in lower-case hex, or NULL if there are none. */
char *tn_build_id_text(const uint8_t *bytes, size_t size);

/* Between ELF's e_machine and the names of uname, with EM_NONE and NULL for the unknown. */
const char *tn_machine_name(uint16_t machine);
uint16_t tn_machine_named(const char *name);

/* "ip", "spe", "software", "hardware" or "none". */
const char *tn_sample_kind_name(TnSampleKind kind);
