/* What the files of the cuda-gdb backend share. */
#pragma once

#include "agent/cuda/table.h"
#include "debug/gdb/private.h"

typedef struct TnCudaLaunch TnCudaLaunch;

typedef struct {
    TnGdbExtension extension;
    TnBackendOps ops;
    TnBackend *base;
    TnGdb *gdb;
    TnBackendListener listener; /* the session's; gdb's backend reports to stops.c */
    int rank;
    const int *array_length;
    int print_limit;

    bool has_focus;     /* cuda-gdb's current thread is one on the device */
    int selected_frame; /* of that thread */
    bool stepping;
    bool wants_stop;

    GPtrArray *launches;  /* those that were stopped in, and may still be running */
    TnCudaLaunch *launch; /* the last of them to have had the focus; may be NULL */
    size_t longest_asked; /* of a buffer, in elements */

    /* Of the last stop. */
    TnStop *held;        /* until cuda-gdb has said more about it */
    TnKernel arrival;    /* its id, group and item */
    TnFrame *fault;      /* the instruction at fault, which the thread may have passed */
    GString *remarks;    /* the driver's reasons for failing a call */
    GArray *regions;     /* see memory.c; NULL until they are asked for */
    GBytes *allocations; /* of TnAllocation; likewise */
    GHashTable *device_handles;
    int temporaries;
} TnCuda;

static inline TnCuda *tn_cuda(TnBackend *base)
{
    return (TnCuda *)tn_gdb_backend(base)->extension;
}

static inline bool tn_cuda_is_on_device(TnPlace place)
{
    return place.thread == TN_GDB_OWN_THREAD;
}

/* stops.c */
TnBackendListener tn_cuda_listener(TnCuda *cuda);
void tn_cuda_on_record(TnGdbExtension *extension, const TnMiRecord *record);

/* kernels.c */
void tn_cuda_read_focus(const TnMiValue *focus, TnKernel *kernel);
/* Of TnKernel, from the reply to -cuda-info-kernels. FOCUS may be NULL. */
GPtrArray *tn_cuda_read_kernels(const TnMiRecord *reply, const TnKernel *focus);
bool tn_cuda_select(TnGdbExtension *extension, TnPlace place, GError **error);
GPtrArray *tn_cuda_kernels(TnBackend *base, TnPlace place, GError **error);
GPtrArray *tn_cuda_items(TnBackend *base, TnPlace place, GError **error);
bool tn_cuda_focus(TnBackend *base, TnPlace place, const TnKernel *kernel, int *thread,
                   GError **error);
GPtrArray *tn_cuda_threads(TnBackend *base, int rank, GError **error);

/* allocations.c */
/* The one that holds ADDRESS, or that ends just before it. NULL if none is known to. */
const TnAllocation *tn_cuda_allocation_at(TnCuda *cuda, guint64 address);
/* How many there are up to the end of that allocation; -1 if that is unknown. */
gint64 tn_cuda_bytes_from(TnCuda *cuda, guint64 address);

/* buffers.c */
/* What `ptype` says of float4 and its kin, with the scalar's type and the lanes as groups. */
#define TN_CUDA_VECTOR_TYPE                                                                        \
    "^(?:const |volatile )*(?:(?:struct|class) "                                                   \
    ")?(u?(?:char|short|int|long|longlong)|float|double|"                                          \
    "__half)([1-4]?)(?:_16a|_32a)?(?: {[^}]*})? ?&*$"

void tn_cuda_launch_free(TnCudaLaunch *launch);
GPtrArray *tn_cuda_buffers(TnBackend *base, TnPlace place, size_t length, GError **error);
/* Before the process resumes: keeps the buffers of a launch that is at its first stop. */
void tn_cuda_keep_buffers(TnCuda *cuda);
/* Once it has resumed: what was kept stays as it is. */
void tn_cuda_age_buffers(TnCuda *cuda);

/* frames.c */
void tn_cuda_tidy_frames(GPtrArray *frames);
GPtrArray *tn_cuda_stack(TnBackend *base, TnPlace place, int count, bool thorough, GError **error);

/* memory.c */
typedef enum {
    TN_MEMORY_HOST,
    TN_MEMORY_DEVICE,
    TN_MEMORY_MANAGED,
} TnMemory;

/* Of the host's first thread; the thread is 0 if there is none. */
TnPlace tn_cuda_host_place(const TnCuda *cuda);
TnMemory tn_cuda_memory_at(TnCuda *cuda, guint64 address);
/* The type of an expression, without cuda-gdb's address spaces; NULL if it has none. */
char *tn_cuda_type_of(TnCuda *cuda, TnPlace place, const char *expression);
char *tn_cuda_plain_type(const char *type);
/* -1 if it has no value. */
gint64 tn_cuda_ask_number(TnCuda *cuda, TnPlace place, const char *expression);
/* TYPE as a cast has to spell it. */
char *tn_cuda_spell_type(const char *type);
/* What reads OBJECT rightly from a host frame; NULL if OBJECT itself does. */
char *tn_cuda_reach(TnCuda *cuda, TnPlace place, const char *object);
/* The same for every object in an expression. Fails for one that cannot be read rightly. */
char *tn_cuda_translate(TnCuda *cuda, TnPlace place, const char *expression, GError **error);
/* The same for the expression in a line of gdb's language. */
char *tn_cuda_translate_command(TnCuda *cuda, TnPlace place, const char *line, GError **error);
GByteArray *tn_cuda_read_memory(TnBackend *base, TnPlace place, const char *address, size_t count,
                                GError **error);

/* arrays.c */
typedef struct {
    char *summary;      /* for people */
    char *elements;     /* an expression for them as an array; NULL if there are none to list */
    bool is_summarized; /* the summary has the first of them */
    bool is_cut;        /* there are more than those */
} TnSequence;

void tn_sequence_clear(TnSequence *sequence);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnSequence, tn_sequence_clear)

/* How many objects like ELEMENT there are from ADDRESS to the end of its allocation, or -1. */
gint64 tn_cuda_count_from(TnCuda *cuda, TnPlace place, const char *element, guint64 address);
/* Fails if SIZE bytes of what the user called NAME go past the end of ADDRESS's allocation. */
bool tn_cuda_check_extent(TnCuda *cuda, const char *name, guint64 address, guint64 size,
                          GError **error);
/* The same for a user's `p[i]` or `*p@n`, which has become TRANSLATED. Others pass. */
bool tn_cuda_check_elements(TnCuda *cuda, TnPlace place, const char *expression,
                            const char *translated, GError **error);
/* Each of COUNT elements of TYPE at ADDRESS, as gdb prints it. NULL if it cannot. */
char **tn_cuda_print_each(TnCuda *cuda, TnPlace place, const char *type, guint64 address,
                          size_t count);

/* False unless EXPRESSION, which gdb prints as VALUE, is such a thing. */
bool tn_cuda_see_array(TnCuda *cuda, TnPlace place, const char *expression, const char *value,
                       TnSequence *array);

/* containers.c: the same, with at most LIMIT elements. */
bool tn_cuda_see_container(TnCuda *cuda, TnPlace place, const char *expression, const char *value,
                           int limit, TnSequence *container);
/* Whether VALUE has the members of one in it. */
bool tn_cuda_holds_containers(const char *value);
/* VALUE, with each vector and string in it made readable. */
char *tn_cuda_print_containers(TnCuda *cuda, TnPlace place, const char *expression,
                               const char *value);

/* thrust.c */
typedef struct {
    char *vector;            /* "device_vector"; NULL for one of Thrust's pointers */
    char *pointer;           /* an expression for a plain one, to the first element */
    gint64 length, capacity; /* of a vector; the length is -1 if it is not constructed */
} TnThrust;

void tn_thrust_clear(TnThrust *thrust);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnThrust, tn_thrust_clear)

/* Whether a value that gdb has printed may hold one of those, and whether it may be one. */
bool tn_cuda_holds_thrust(const char *value);
bool tn_cuda_looks_like_thrust(const char *value);
bool tn_cuda_see_thrust(TnCuda *cuda, TnPlace place, const char *object, TnThrust *thrust);

/* numbers.c */
bool tn_cuda_find_row(TnGdbExtension *extension, TnPlace place, const char *object,
                      const char *type, bool outermost, TnGdbRow *row);
TnArray *tn_cuda_array(TnBackend *base, TnPlace place, const char *expression, GError **error);
GBytes *tn_cuda_read_array(TnBackend *base, TnPlace place, guint64 address, size_t count,
                           GError **error);
/* Whether it understands a CAST. cuda-gdb 13.0 finds no type of an inline namespace by its name,
 * and thrust::complex is one. */
bool tn_cuda_can_name(TnCuda *cuda, TnPlace place, const char *cast);
/* For such a type: at MOST so many of LENGTH elements, which is -1 if unknown, from FIRST on. */
char *tn_cuda_print_numbers(TnCuda *cuda, TnPlace place, const char *first, gint64 length,
                            int most);
char *tn_cuda_evaluate_whole(TnBackend *base, TnPlace place, const char *expression,
                             GError **error);

/* printers.c */
void tn_cuda_load_printers(const TnCuda *cuda, const char *toolchain_root);

/* values.c */
GPtrArray *tn_cuda_locals(TnBackend *base, TnPlace place, GError **error);
char *tn_cuda_evaluate(TnBackend *base, TnPlace place, const char *expression, GError **error);
GPtrArray *tn_cuda_inspect_locals(TnBackend *base, TnPlace place, GError **error);
TnVariable *tn_cuda_inspect(TnBackend *base, TnPlace place, const char *expression, GError **error);
GPtrArray *tn_cuda_children(TnBackend *base, TnPlace place, const char *handle, int first,
                            int count, GError **error);
GPtrArray *tn_cuda_scopes(TnBackend *base, TnPlace place, GError **error);
GPtrArray *tn_cuda_scope(TnBackend *base, TnPlace place, const char *name, bool whole,
                         GError **error);
