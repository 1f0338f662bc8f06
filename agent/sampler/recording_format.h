/* The recording: what a sampler saw, already counted, by binary and file offset.
 *
 * Its size depends on how much code ran, not on for how long. It holds no run-time address, so
 * recordings from many processes and machines merge by adding the counts of binaries with equal
 * build ids. Each agent writes a file of its own, aside, and renames it when it is whole.
 *
 * Every integer is little-endian, and no structure below has padding:
 *
 *     file    = TnRecordingHeader, section..., a section of type TN_SECTION_END
 *     section = TnSectionHeader, `size` bytes, zeros up to the next multiple of 8
 *
 * A reader skips sections of a type that it does not know, so new ones need no new version. A file
 * without TN_SECTION_END was cut short. Binaries are numbered from 0 in the order of their
 * TN_SECTION_BINARY sections, which all come before any counts. Counts are in no order; a key may
 * repeat, and then its counts add up.
 */
#pragma once

#include <stdint.h>

#define TN_RECORDING_MAGIC "TUNANREC"
#define TN_RECORDING_MAGIC_SIZE 8
#define TN_RECORDING_VERSION 1
#define TN_BUILD_ID_MAX 64

/* In a branch: code that is in no file, such as the vDSO or a JIT's output. The offset is 0. */
#define TN_NO_BINARY UINT32_MAX

typedef enum {
    TN_SAMPLER_AUTO = 0,     /* a request only: never in a file */
    TN_SAMPLER_HARDWARE = 1, /* ranges and branches from the PMU */
    TN_SAMPLER_SOFTWARE = 2, /* ranges and branches without one */
    TN_SAMPLER_IP = 3,       /* instruction pointers alone */
} TnSamplerKind;

/* Initialises an array that a TnSamplerKind indexes. */
#define TN_SAMPLER_NAMES                                                                           \
    {                                                                                              \
        "auto", "hardware", "software", "ip"                                                       \
    }

typedef struct {
    char magic[TN_RECORDING_MAGIC_SIZE];
    uint32_t version;
    uint32_t sampler;     /* TnSamplerKind */
    uint64_t samples;     /* sample records: one a tick, with or without branches, in any code */
    uint64_t lost;        /* sample records that the kernel dropped */
    uint64_t started;     /* seconds since 1970 */
    uint64_t duration_ns; /* by the wall clock */
} TnRecordingHeader;

typedef enum {
    TN_SECTION_END = 0,      /* empty */
    TN_SECTION_NOTE = 1,     /* key, NUL, value, NUL; see TN_NOTE_* */
    TN_SECTION_BINARY = 2,   /* TnRecordedBinary, the absolute path, NUL */
    TN_SECTION_IPS = 3,      /* TnRecordedIp... */
    TN_SECTION_RANGES = 4,   /* TnRecordedRange... */
    TN_SECTION_BRANCHES = 5, /* TnRecordedBranch... */

    /* Call stacks. Labels and frames are numbered from 0 in order, and come before their uses. */
    TN_SECTION_LABEL = 6,   /* a uint32_t line; then a name, a library and a file, each with NUL */
    TN_SECTION_FRAMES = 7,  /* TnRecordedFrame... */
    TN_SECTION_THREAD = 8,  /* TnRecordedThread, its name, NUL */
    TN_SECTION_WEIGHTS = 9, /* TnRecordedWeight..., of the last thread */
    TN_SECTION_TIMELINE =
        10, /* the last thread's frame in each slot, as uint32_t, or TN_NO_FRAME */
} TnSectionType;

/* Notes are for people, and any may be absent. */
#define TN_NOTE_EVENT "event"     /* what made a tick: "cpu-clock", "timer", "cycles"... */
#define TN_NOTE_REASON "reason"   /* why this sampler served */
#define TN_NOTE_COMMAND "command" /* the sampled command's words, redacted, joined by spaces */
#define TN_NOTE_HOST "host"

typedef struct {
    uint32_t type;   /* TnSectionType */
    uint32_t binary; /* whose counts these are; 0 in other sections */
    uint64_t size;
} TnSectionHeader;

typedef struct {
    uint32_t machine;       /* ELF's e_machine; 0 if the file could not be read */
    uint32_t build_id_size; /* 0 if it has none */
    uint8_t build_id[TN_BUILD_ID_MAX];
} TnRecordedBinary;

/* Where ticks fell, which shows where time went. Every sampler records these. A binary that has
 * ranges too should be weighed by its ranges alone: the two are in different units. */
typedef struct {
    uint64_t offset;
    uint64_t count;
} TnRecordedIp;

/* Code that ran straight through `count` times, as between two entries of a branch stack: `first`
 * is the target of a taken branch, and `last` is the first byte of the next taken branch. */
typedef struct {
    uint64_t first;
    uint64_t last;
    uint64_t count;
} TnRecordedRange;

/* A taken jump, call or return, in the units of the ranges. It is listed once, under the binary
 * that it leaves, or under the one that it enters if it leaves TN_NO_BINARY. */
typedef struct {
    uint32_t from_binary;
    uint32_t to_binary;
    uint64_t from;
    uint64_t to;
    uint64_t count;
} TnRecordedBranch;

#define TN_NO_FRAME UINT32_MAX
#define TN_NO_RANK (-1)

/* As a frame's binary: its offset is the number of a label. */
#define TN_LABELLED (UINT32_MAX - 1)

/* The libraries of labels, which stand for frames that are not code in a file. */
#define TN_LIBRARY_KERNEL "[kernel]"   /* the name is a system call's, or one of the two below */
#define TN_LIBRARY_WAITING "[waiting]" /* likewise, but the thread was not running */
#define TN_LIBRARY_VDSO "[vdso]"
#define TN_LIBRARY_PYTHON "[python]"
#define TN_LIBRARY_JAVA "[java]"
#define TN_LIBRARY_UNKNOWN "[unknown]"

#define TN_LABEL_PAGE_FAULT "page fault"
#define TN_LABEL_STOPPED "stopped"
#define TN_LABEL_TRUNCATED "[truncated]" /* stands for the callers that were not found */
#define TN_LABEL_GENERATED "[generated code]"
#define TN_LABEL_JAVA "[Java code]"

/* Stacks form a tree, so a frame stands for the whole stack that ends in it. */
typedef struct {
    uint32_t caller; /* an earlier frame, or TN_NO_FRAME */
    uint32_t binary; /* or TN_LABELLED, or TN_NO_BINARY */
    uint64_t offset; /* of a byte of the sampled instruction, or of the call */
} TnRecordedFrame;

enum {
    TN_THREAD_TIMED = 1, /* weights are microseconds, and otherwise samples */
    TN_THREAD_WALL = 2,  /* it was sampled while it waited too */
};

/* Slot N of a timeline begins N << slot_shift nanoseconds after 1970, and has the first sample from
 * then on. So the timelines of all ranks show the same instants. */
typedef struct {
    int32_t rank; /* or TN_NO_RANK */
    uint32_t pid;
    uint32_t tid;
    uint32_t flags;
    uint64_t first_slot;
    uint64_t slot_shift;
} TnRecordedThread;

typedef struct {
    uint64_t frame;
    uint64_t weight;
} TnRecordedWeight;
