/* What the files of the DAP server share. */
#pragma once

#include "debug/console/console.h"
#include "debug/dap/open.h"

typedef enum {
    TN_DAP_FRAME,
    TN_DAP_LOCALS,
    TN_DAP_REGISTERS,
    TN_DAP_SCOPE, /* its handle is its name */
    TN_DAP_VARIABLE,
} TnDapKind;

/* What a number that the client has been given stands for. */
typedef struct {
    TnDapKind kind;
    TnPlace place;
    char *handle;
    int first;           /* the child that it begins with, where it stands for the rest */
    int length;          /* of an array, or 0. A debugger may list more than that */
    GHashTable *members; /* of a variable: the name of each child that was listed -> its handle */
} TnDapReference;

typedef struct {
    int output;
    int last_sequence;
    GString *received;
    bool input_ended;
    bool finished;

    TnDapOpenFunc open;
    void *open_data;
    TnEvents *events, *outer_events;
    TnConsole console; /* its session is NULL until the launch or attach */
    bool opening;
    bool stop_on_entry;
    bool configured;
    bool terminated;
    int first_line; /* 1, or 0 for a client that counts so */

    GHashTable *thread_ids; /* "RANK THREAD" -> its id, which lasts */
    GArray *threads;        /* of TnPlace, by id - 1 */
    GHashTable *references; /* number -> TnDapReference, until its rank resumes */
    int last_reference;
    GHashTable *breakpoint_sets; /* what one request replaces -> GArray of the session's ids */
    json_t *later;               /* events that have to follow the response under way */

    json_t *hang; /* the last answer to tunan/waits, or NULL */
    gint64 hang_progress;
} TnDap;

/* Returns the response's body, or NULL on failure. */
typedef json_t *TnDapHandler(TnDap *dap, const json_t *arguments, GError **error);

/* Both take over BODY. */
void tn_dap_send_event(TnDap *dap, const char *name, json_t *body);
void tn_dap_send_later(TnDap *dap, const char *name, json_t *body);

static inline const char *tn_dap_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text != NULL ? text : "";
}

static inline int tn_dap_number(const json_t *object, const char *key)
{
    return (int)CLAMP(json_integer_value(json_object_get(object, key)), -(G_MAXINT / 4),
                      G_MAXINT / 4);
}

/* execution.c */
TnDapHandler tn_dap_configuration_done, tn_dap_threads, tn_dap_continue, tn_dap_next,
    tn_dap_step_in, tn_dap_step_out, tn_dap_pause;
/* Tells the client all that has happened. */
void tn_dap_announce(TnDap *dap);
/* Tells it that these ranks have been resumed, and forgets what it was told of them. */
void tn_dap_note_resumed(TnDap *dap, const TnRanks *resumed);
/* The thread that the threadId in ARGUMENTS stands for, which has to be stopped. */
bool tn_dap_find_thread(const TnDap *dap, const json_t *arguments, TnPlace *place, GError **error);

/* Tells it that the rank's place has moved to another item of a kernel. */
void tn_dap_note_moved(TnDap *dap, int rank);
int tn_dap_thread_id(TnDap *dap, int rank, int thread);

/* overview.c */
TnDapHandler tn_dap_state, tn_dap_stacks, tn_dap_compare, tn_dap_waits;

/* arrays.c */
TnDapHandler tn_dap_array, tn_dap_statistics;

/* device.c */
TnDapHandler tn_dap_kernels, tn_dap_focus, tn_dap_buffers;

/* breakpoints.c */
TnDapHandler tn_dap_set_breakpoints, tn_dap_set_function_breakpoints,
    tn_dap_set_instruction_breakpoints, tn_dap_data_breakpoint_info, tn_dap_set_data_breakpoints;
json_t *tn_dap_describe_breakpoint(const TnDap *dap, const TnBreakpoint *breakpoint);

/* stack.c */
TnDapHandler tn_dap_stack_trace;
json_t *tn_dap_describe_source(const char *path);
json_t *tn_dap_describe_address(guint64 address);

/* variables.c */
TnDapHandler tn_dap_scopes, tn_dap_variables, tn_dap_set_variable, tn_dap_evaluate;
int tn_dap_add_reference(TnDap *dap, TnDapKind kind, TnPlace place, const char *handle);
const TnDapReference *tn_dap_find_reference(const TnDap *dap, int number, GError **error);
/* The frame of the frameId in ARGUMENTS or, with none, that of the first stopped rank in focus. */
bool tn_dap_find_frame(const TnDap *dap, const json_t *arguments, TnPlace *place, GError **error);
/* Whether the expression in ARGUMENTS may be evaluated at PLACE. In the context of a watch or a
 * hover, that is only if it leaves the program as it is. */
bool tn_dap_check_effects(const TnDap *dap, const json_t *arguments, TnPlace place, GError **error);

/* memory.c */
TnDapHandler tn_dap_read_memory, tn_dap_disassemble;
