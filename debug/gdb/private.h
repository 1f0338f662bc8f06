/* What the files of the gdb backend share. */
#pragma once

#include "debug/backend.h"
#include "debug/gdb/driver.h"
#include "debug/gdb/memory_reader.h"

typedef struct TnGdbBackend TnGdbBackend;

/* gdb's word for a process that it holds. */
typedef struct {
    TnGdbBackend *backend;
    int rank;
    int number;
    pid_t pid; /* where it runs */
    pid_t interrupt_by_signal;
    TnMemoryReader memory;
    GPtrArray *threads; /* of TnGdbThread, oldest first */
    int threads_born;
    GPtrArray *stops; /* held back until every thread has stopped */
    bool connecting;  /* its first stop is still to come */
    bool running;     /* as the listener knows it */
    bool resuming;    /* some of the commands that resume it are unanswered */
    int finishing;    /* the thread that was last resumed, if that was to leave a frame; else 0 */
    bool stopping;
    bool ended;
    int status;
    char *signal;
    bool follows_libraries; /* see libraries.c */
    bool libraries_stale;
    GPtrArray *handles; /* the variable objects to delete when it resumes */
} TnInferior;

typedef struct {
    TnInferior *inferior;
    int id;
    int number;
    bool running;
    bool asked_to_stop;
} TnGdbThread;

/* A thread that gdb has no id for, and that an extension makes current. */
#define TN_GDB_OWN_THREAD G_MAXINT

/* Consecutive elements. */
typedef struct {
    char *first; /* an expression */
    guint64 count;
} TnGdbRow;

/* What a gdb with threads of another kind, as cuda-gdb has, adds. */
typedef struct TnGdbExtension TnGdbExtension;
struct TnGdbExtension {
    /* Sees each record before the backend does. */
    void (*on_record)(TnGdbExtension *extension, const TnMiRecord *record);
    bool (*select)(TnGdbExtension *extension, TnPlace place, GError **error);
    void (*destroy)(TnGdbExtension *extension);
    /* Whether OBJECT, of which `ptype` says TYPE, holds or points to a row. Unless it is OUTERMOST,
     * the row has to lie within it. */
    bool (*find_row)(TnGdbExtension *extension, TnPlace place, const char *object, const char *type,
                     bool outermost, TnGdbRow *row);
};

struct TnGdbBackend {
    TnBackend base;
    TnGdb *gdb;
    TnBackendListener listener;
    bool non_stop; /* gdb stops threads one by one, as it must to hold independent processes */
    bool is_here;  /* gdb sees this machine's files */
    GPtrArray *inferiors;
    GHashTable *threads;      /* id -> TnGdbThread */
    GHashTable *breakpoints;  /* gdb's number -> TnBreakpoint */
    GString *condition_error; /* for the next stop at a breakpoint */
    int names;                /* how many convenience variables fortran.c has made */
    TnInferior *last_ended;
    TnGdbExtension *extension; /* may be NULL */
};

static inline TnGdbBackend *tn_gdb_backend(TnBackend *backend)
{
    return (TnGdbBackend *)backend;
}

TnInferior *tn_gdb_inferior(const TnGdbBackend *backend, int rank);

/* tn_gdb_call() of "COMMAND --thread T --frame F ARGUMENTS". */
TnMiRecord *tn_gdb_ask(TnBackend *backend, TnPlace place, GError **error, const char *command,
                       const char *format, ...) G_GNUC_PRINTF(5, 6);

/* The same with no frame. */
TnMiRecord *tn_gdb_ask_thread(TnBackend *backend, TnPlace place, GError **error,
                              const char *command, const char *arguments);

/* execution.c */
void tn_gdb_on_record(const TnMiRecord *record, void *backend);
void tn_gdb_on_connected(const TnMiRecord *reply, const GError *error, void *data);
void tn_gdb_on_attached(const TnMiRecord *reply, const GError *error, void *data);
void tn_gdb_on_core_signal(const TnMiRecord *reply, const GError *error, void *data);
bool tn_gdb_resume(TnBackend *base, TnPlace place, TnResume how, GError **error);
/* Waits for the `*running` records, which follow the reply that announces them. */
void tn_gdb_catch_up(TnGdbBackend *backend);
void tn_gdb_interrupt(TnBackend *base, int rank);

/* breakpoints.c */
bool tn_gdb_add_breakpoint(TnBackend *base, TnBreakpoint *breakpoint, TnPlace place,
                           GError **error);
bool tn_gdb_remove_breakpoint(TnBackend *base, const TnBreakpoint *breakpoint, GError **error);
void tn_gdb_on_breakpoint_modified(TnGdbBackend *backend, const TnMiValue *results);
TnBreakpoint *tn_gdb_find_breakpoint(const TnGdbBackend *backend, gint64 number);
bool tn_gdb_has_pending_breakpoint(const TnGdbBackend *backend);

/* conditions.c */
/* The user's condition, and one that keeps a breakpoint to its ranks. NULL if there is none. */
char *tn_gdb_quote_condition(const TnGdbBackend *backend, const TnBreakpoint *breakpoint);
/* To be called once gdb has set the breakpoint with that, as NUMBER. */
void tn_gdb_settle_condition(TnGdbBackend *backend, const TnBreakpoint *breakpoint, int number,
                             TnPlace place);
/* To be called after any other command that gives a breakpoint a condition. */
void tn_gdb_bind_conditions(TnGdbBackend *backend);
void tn_gdb_on_log(TnGdbBackend *backend, const char *text);
/* For a stop at a breakpoint. NULL if its condition, if any, could be evaluated. */
char *tn_gdb_take_condition_error(TnGdbBackend *backend);

/* fortran.c */
/* Whether it has a name, such as `rank`, that gdb may not read in Fortran. */
bool tn_gdb_has_reserved_name(const char *expression);
/* A command's ARGUMENTS without those names, or NULL. */
char *tn_gdb_respell(TnBackend *base, TnPlace place, const char *arguments);
/* A condition is evaluated in frames that are yet to come, so it is put into C++ instead. */
char *tn_gdb_condition_in_cxx(const char *condition, GError **error);
/* Refuses an expression for which gdb would give another element than it names. */
bool tn_gdb_check_subscripts(TnBackend *base, TnPlace place, const char *expression,
                             GError **error);

/* libraries.c */
void tn_gdb_hide_loader(TnGdbBackend *backend);
void tn_gdb_reveal_loader(TnGdbBackend *backend);
void tn_gdb_follow_libraries(TnInferior *inferior, int thread);
/* Whether it had any catching up to do. */
bool tn_gdb_refresh_libraries(TnBackend *backend, TnPlace place);

/* inspect.c */
GPtrArray *tn_gdb_threads(TnBackend *base, int rank, GError **error);
/* Of TnFrame, from the reply to -stack-list-frames, which may be NULL. */
GPtrArray *tn_gdb_read_frames(const TnMiRecord *reply);
GPtrArray *tn_gdb_stack(TnBackend *base, TnPlace place, int count, bool thorough, GError **error);
GPtrArray *tn_gdb_registers(TnBackend *base, TnPlace place, GError **error);
GByteArray *tn_gdb_read_memory(TnBackend *base, TnPlace place, const char *address, size_t count,
                               GError **error);
GPtrArray *tn_gdb_disassemble(TnBackend *base, TnPlace place, guint64 start, guint64 end,
                              GError **error);
char *tn_gdb_command(TnBackend *base, TnPlace place, const char *line, GError **error);

/* settings.c */
typedef struct TnGdbSettings TnGdbSettings;
/* Each is "NAME VALUE". One that this gdb lacks is passed over. */
TnGdbSettings *tn_gdb_set_for_now(TnBackend *base, const char *const *settings);
void tn_gdb_settings_restore(TnGdbSettings *changed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnGdbSettings, tn_gdb_settings_restore)

/* arrays.c */
TnArray *tn_gdb_array(TnBackend *base, TnPlace place, const char *expression, GError **error);
GBytes *tn_gdb_read_array(TnBackend *base, TnPlace place, guint64 address, size_t count,
                          GError **error);
char *tn_gdb_evaluate_whole(TnBackend *base, TnPlace place, const char *expression, GError **error);

/* observe.c */
TnVariable *tn_gdb_observe(TnBackend *base, TnPlace place, const char *expression, GError **error);

/* summary.c */
GPtrArray *tn_gdb_summarised_locals(TnBackend *base, TnPlace place, GError **error);
TnVariable *tn_gdb_summarised(TnBackend *base, TnPlace place, const char *expression,
                              GError **error);
GPtrArray *tn_gdb_summarised_children(TnBackend *base, TnPlace place, const char *handle, int first,
                                      int count, GError **error);

/* variables.c */
GPtrArray *tn_gdb_locals(TnBackend *base, TnPlace place, GError **error);
char *tn_gdb_evaluate(TnBackend *base, TnPlace place, const char *expression, GError **error);
GPtrArray *tn_gdb_inspect_locals(TnBackend *base, TnPlace place, GError **error);
TnVariable *tn_gdb_inspect(TnBackend *base, TnPlace place, const char *expression, GError **error);
GPtrArray *tn_gdb_children(TnBackend *base, TnPlace place, const char *handle, int first, int count,
                           GError **error);
/* The same, and whether they are the entries of a map. */
GPtrArray *tn_gdb_members(TnBackend *base, TnPlace place, const char *handle, int first, int count,
                          bool *is_map, GError **error);
char *tn_gdb_assign(TnBackend *base, TnPlace place, const char *handle, const char *value,
                    GError **error);
/* An expression for a variable object; NULL for one that a pretty-printer has made. */
char *tn_gdb_expression_of(TnBackend *base, TnPlace place, const char *handle);
void tn_gdb_drop_handles(TnInferior *inferior);
