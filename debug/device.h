/* Kernels on a device, their buffers, and what a checker finds in them. CUDA's blocks and threads
 * are OpenCL's work-groups and work-items, and are called groups and items here. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "base/ranks.h"

typedef enum {
    TN_DEVICE_CUDA,
    TN_DEVICE_OPENCL,
} TnDeviceApi;

/* One launch of a kernel. An unused dimension has a size of 1. */
typedef struct {
    TnDeviceApi api;
    int id;
    char *name;
    int groups[3], group_size[3]; /* all 0 if unknown */
    int offset[3];                /* of OpenCL's global ids */
    bool focused;
    int group[3], item[3]; /* the one in focus; the item counts from the start of its group */
} TnKernel;

/* Consecutive items of the kernel in focus that are at the same place. */
typedef struct {
    int first_group[3], first_item[3];
    int last_group[3], last_item[3];
    int count;
    char *file; /* may be NULL */
    int line;
    char *state; /* such as "at a barrier", untranslated; may be NULL */
} TnItemRange;

typedef enum {
    TN_ELEMENT_BYTES, /* a structure, or unknown: shown in hexadecimal */
    TN_ELEMENT_SIGNED,
    TN_ELEMENT_UNSIGNED,
    TN_ELEMENT_FLOAT, /* of 2, 4 or 8 bytes */
} TnElementKind;

/* A kernel's argument in device memory, as little-endian bytes. */
typedef struct {
    char *name;
    char *type; /* of one element, as the source spells it: "float4" */
    TnElementKind kind;
    int scalar_size; /* 4 for float4; for TN_ELEMENT_BYTES, the whole element's */
    int lanes;       /* 4 for float4, and for float3, which is padded; 0 means 1 */
    GBytes *before;  /* when the kernel began; NULL if that was not seen */
    GBytes *after;   /* now, or when it ended */
    /* If set, it writes an element of TN_ELEMENT_BYTES as text, given DATA. */
    char *(*describe)(const void *element, const void *data);
    const void *data;
    /* It may have only its first elements, and `before` is from the first stop in the launch.
     * `after` is NULL if the memory cannot be read. */
    bool sampled;
    bool has_total;
    size_t total; /* how many elements a sampled one has in all, if that is known */
    /* In place of `describe`: a text for each element of `before` and of `after`. May be NULL. */
    char **before_texts, **after_texts;
} TnBuffer;

/* A fault that a checker has seen, and that need not stop the program. */
typedef struct {
    int rank;
    char *kind;    /* a fixed word, such as "invalid-write" or "race" */
    char *message; /* one line, which says which item did it */
    bool is_warning;
    char *path; /* of the source on this machine; NULL if unknown */
    int line, column;
    char *kernel; /* may be NULL */
    char *detail; /* further lines, such as the other party to a race; may be NULL */
    char *site;   /* the calls that allocated the memory, which tell findings apart; may be NULL */
    gint64 bytes, blocks; /* of a leak, whose `message` is made of these */
} TnFinding;

TnKernel *tn_kernel_copy(const TnKernel *kernel);

/* "kernel scale, block (2,0,0), thread (5,0,0)", or "kernel scale, work-item (69,0,0)". */
char *tn_kernel_describe_focus(const TnKernel *kernel);

/* The same without the kernel. */
char *tn_kernel_describe_item(const TnKernel *kernel);

/* Reads "5", "5,1" or "(5, 1, 0)". Dimensions that are left out are 0. */
bool tn_coordinates_parse(const char *text, int coordinates[3], GError **error);
char *tn_coordinates_format(const int coordinates[3]);

/* Sets the group and the item from a global id. */
void tn_kernel_aim(TnKernel *kernel, const int global[3]);

/* Refuses a group or an item that the launch does not have. */
bool tn_kernel_check_focus(const TnKernel *kernel, GError **error);

/* {api, id, name, groups, group_size, offset, focus: null or {group, item, global, text}} */
json_t *tn_kernel_to_json(const TnKernel *kernel);

/* An IEEE number of 2, 4 or 8 bytes. */
double tn_float_decode(guint64 bits, size_t size);

/* Appends one little-endian scalar. */
void tn_scalar_format(GString *text, TnElementKind kind, const guint8 *bytes, size_t size);

/* {name, type, length, total, sampled, compared, changed, elements: [{index, before, after}]}, with
 * at most COUNT elements, from the one numbered FIRST on. `length` were read, of `total`, which is
 * null if unknown. The first `compared` have a `before`, and `changed` is null if the buffer has
 * none. With CHANGES_ONLY, FIRST and COUNT number the elements that have changed, and only those
 * are given. */
json_t *tn_buffer_to_json(const TnBuffer *buffer, size_t first, size_t count, bool changes_only);

/* The same for a report: the first COUNT changes, or with none the first COUNT elements. */
json_t *tn_buffer_summarize(const TnBuffer *buffer, size_t count);

/* Appends either of those for people, each line after INDENT. */
void tn_buffer_format(const json_t *buffer, const char *indent, GString *text);

void tn_kernel_free(TnKernel *kernel);
void tn_item_range_free(TnItemRange *range);
void tn_buffer_free(TnBuffer *buffer);
void tn_finding_free(TnFinding *finding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnKernel, tn_kernel_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnFinding, tn_finding_free)
