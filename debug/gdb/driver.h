/* A running gdb, driven through its machine interface. Any number of commands may be under way
 * at once. A gdb that dies, or stays silent too long while it owes an answer, has failed: every
 * command then ends in that error. */
#pragma once

#include "base/process.h"
#include "debug/gdb/mi.h"

typedef struct TnGdb TnGdb;

typedef struct {
    const char *const *argv;
    const char *socket; /* if set, gdb runs already, behind this Unix socket */
    const char *name;   /* for messages; NULL: that of ARGV's program */
    const char *const *environment;
    const char *folder;
    bool pass_input;   /* our standard input becomes gdb's descriptor 3, for its program */
    bool is_elsewhere; /* ARGV starts it on another host */
    double timeout;    /* seconds */
    void (*on_record)(const TnMiRecord *record, void *data); /* each `*`, `=`, `~` and `&` */
    void (*on_failure)(const GError *error, void *data);
    void *data;
} TnGdbOptions;

/* Exactly one of REPLY and ERROR is set. */
typedef void (*TnGdbReplyFunc)(const TnMiRecord *reply, const GError *error, void *data);

TnGdb *tn_gdb_start(const TnGdbOptions *options, GError **error);

/* Ends gdb, with no further callbacks. It kills what it launched and detaches from the rest. */
void tn_gdb_free(TnGdb *gdb);

/* Sends a command and returns at once. ON_REPLY may be NULL. */
void tn_gdb_send(TnGdb *gdb, TnGdbReplyFunc on_reply, void *data, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Sends a command and waits for its reply; `^error` is an error with gdb's message. Not for use
 * in a callback. */
TnMiRecord *tn_gdb_call(TnGdb *gdb, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* What gdb printed on its console for the last tn_gdb_call(). */
const char *tn_gdb_console(const TnGdb *gdb);

/* python/tunan_calls.py logs this and a number of seconds when it has cancelled a call. The next
 * command to end then fails in the domain TN_GDB_CANCELLED, unless that message is taken. */
#define TN_GDB_VERDICT "tunan: cancelled after "
#define TN_GDB_CANCELLED tn_gdb_cancelled_quark()
GQuark tn_gdb_cancelled_quark(void);
char *tn_gdb_take_verdict(TnGdb *gdb);

/* The end of what gdb has said on its log and its standard error. */
char *tn_gdb_last_messages(const TnGdb *gdb);

bool tn_gdb_has_failed(const TnGdb *gdb);
