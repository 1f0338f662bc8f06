#include "debug/memcheck/fault.h"

#include "debug/stacks.h"

#include <string.h>

enum {
    PARTS_MAX = 32,
    FRAMES_SHOWN = 4
};

/* Where it was built with debug information, the library's source looks like the user's. */
#define MPI_FUNCTION "^(PMPI_|ompi_|opal_|orte_|pmix_|MPID|MPIR_)"
#define MPI_LIBRARY "/(lib(p?mpi|open-(pal|rte)|pmix|uc[mpst]\\.|fabric)|p?mca_)[^/]*$"

typedef struct {
    char *remark; /* may be NULL */
    GPtrArray *frames;
} FaultPart;

static void free_part(FaultPart *part)
{
    g_free(part->remark);
    g_ptr_array_unref(part->frames);
    g_free(part);
}

TnFault *tn_fault_new(void)
{
    TnFault *fault = g_new(TnFault, 1);

    *fault = (TnFault){g_new0(TnFinding, 1), .parts = TN_ARRAY_OF(free_part)};
    tn_fault_add_remark(fault, NULL);
    return fault;
}

void tn_fault_free(TnFault *fault)
{
    g_clear_pointer(&fault->finding, tn_finding_free);
    g_ptr_array_unref(fault->parts);
    g_free(fault);
}

void tn_fault_add_remark(TnFault *fault, const char *text)
{
    FaultPart *part = g_new(FaultPart, 1);

    *part = (FaultPart){g_strdup(text), TN_ARRAY_OF(tn_frame_free)};
    if (fault->parts->len == PARTS_MAX)
        g_ptr_array_set_size(fault->parts, PARTS_MAX - 1);
    g_ptr_array_add(fault->parts, part);
}

void tn_fault_add_frame(TnFault *fault, const char *function, const char *path, int line,
                        const char *library)
{
    FaultPart *part = fault->parts->pdata[fault->parts->len - 1];
    g_autofree char *tidy =
        path != NULL && *path == '/' ? g_canonicalize_filename(path, "/") : g_strdup(path);
    g_autofree char *file = path != NULL ? g_path_get_basename(path) : NULL;

    if (part->frames->len == TN_STACK_DEPTH)
        return;
    g_ptr_array_add(part->frames,
                    tn_frame_copy(&(TnFrame){.function = (char *)function,
                                             .file = file,
                                             .path = tidy,
                                             .line = line,
                                             .library = (char *)library}));
    fault->frames++;
}

static bool matches(const char *pattern, const char *text)
{
    return text != NULL && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static bool has_own_source(const TnFrame *frame)
{
    return tn_frame_is_own(frame) && !g_str_has_prefix(frame->file, "vg_replace_");
}

static bool is_in_program(const TnFrame *frame, const TnCheckSink *sink)
{
    const char *slash = frame->library != NULL ? strrchr(frame->library, '/') : NULL;

    return slash != NULL && strcmp(slash + 1, sink->program) == 0;
}

static bool is_mpi(const TnFrame *frame)
{
    return matches(MPI_FUNCTION, frame->function)
        || (!has_own_source(frame)
            && (matches("^MPI_", frame->function) || matches(MPI_LIBRARY, frame->library)));
}

/* The index of the program's innermost frame, or the number of frames. With no source it is one in
 * the program's file. A static runtime's functions are there too, so it is neither the first frame,
 * nor one that MPI has called. */
static guint find_own(const GPtrArray *frames, const TnCheckSink *sink)
{
    guint after_mpi_source = 0;
    guint after_mpi = 1;

    for (guint i = 0; i < frames->len; i++) {
        if (!is_mpi(frames->pdata[i]))
            continue;
        after_mpi = i + 1;
        if (has_own_source(frames->pdata[i]))
            after_mpi_source = i + 1;
    }
    for (guint i = after_mpi_source; i < frames->len; i++) {
        if (has_own_source(frames->pdata[i]))
            return i;
    }
    for (guint i = after_mpi; i < frames->len; i++) {
        if (is_in_program(frames->pdata[i], sink))
            return i;
    }
    return frames->len;
}

static bool any_calls(const GPtrArray *frames, guint count, const char *function)
{
    for (guint i = 0; i < count; i++) {
        if (matches(function, ((const TnFrame *)frames->pdata[i])->function))
            return true;
    }
    return false;
}

static bool is_mpis_own(const TnFinding *finding, const GPtrArray *frames, const TnCheckSink *sink)
{
    guint own = find_own(frames, sink);
    bool in_mpi = false;

    for (guint i = 0; i < own; i++)
        in_mpi = in_mpi || is_mpi(frames->pdata[i]);
    /* The library's threads, and the constructors of what it links, never reach the program. */
    if (finding->blocks > 0)
        return in_mpi ? !any_calls(frames, own, "^P?MPI_Alloc_mem$")
                      : sink->uses_mpi && own == frames->len;
    return in_mpi
        && (own == frames->len || finding->is_warning || any_calls(frames, own, "^P?MPI_Init"));
}

/* The program's innermost frames, after the function that it called. */
static char *describe_stack(const GPtrArray *frames, const TnCheckSink *sink)
{
    guint own = find_own(frames, sink);
    guint first = own < frames->len && own > 0 ? own - 1 : 0;
    bool has_source = own < frames->len && has_own_source(frames->pdata[own]);
    GString *text = g_string_new(NULL);

    for (guint i = first, shown = 0; i < frames->len && shown < FRAMES_SHOWN; i++) {
        const TnFrame *frame = frames->pdata[i];
        g_autofree char *call = tn_mpi_call_name(frame);
        g_autofree char *place = tn_frame_describe(frame);

        if (has_source && i < own) {
            g_string_append_printf(text, "  %s\n", call ?: frame->function);
        } else if (!has_source || has_own_source(frame)) {
            g_string_append_printf(text, "  %s\n", place);
            shown++;
        }
    }
    return g_string_free(text, FALSE);
}

static void describe(const TnFault *fault, const TnCheckSink *sink)
{
    TnFinding *finding = fault->finding;
    GString *detail = g_string_new(NULL);

    for (guint i = 0; i < fault->parts->len; i++) {
        const FaultPart *part = fault->parts->pdata[i];
        g_autofree char *stack = describe_stack(part->frames, sink);

        if (part->remark != NULL)
            g_string_append_printf(detail, "%s\n", part->remark);
        g_string_append(detail, stack);
        if (finding->site == NULL && *stack != '\0'
            && (finding->blocks > 0 || matches("alloc(ated|'d)", part->remark)))
            finding->site = g_steal_pointer(&stack);
    }
    g_strchomp(detail->str);
    finding->detail = g_string_free(detail, *detail->str == '\0');
}

static const GPtrArray *first_stack(const TnFault *fault)
{
    const FaultPart *part = fault->parts->pdata[0];

    for (guint i = 1; part->frames->len == 0 && i < fault->parts->len; i++)
        part = fault->parts->pdata[i];
    return part->frames;
}

void tn_fault_report(TnFault *fault, const TnCheckSink *sink)
{
    const GPtrArray *frames = first_stack(fault);
    guint own = find_own(frames, sink);
    const TnFrame *frame = own < frames->len ? frames->pdata[own] : NULL;

    if (frame != NULL && has_own_source(frame)) {
        fault->finding->path = g_strdup(frame->path);
        fault->finding->line = frame->line;
    }
    if (fault->is_certain || !is_mpis_own(fault->finding, frames, sink)) {
        describe(fault, sink);
        sink->found(sink->data, g_steal_pointer(&fault->finding));
    }
    tn_fault_free(fault);
}
