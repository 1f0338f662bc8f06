/* The readers of what checkers print. Each describes its format in its own file. */
#pragma once

#include "debug/device.h"

typedef struct {
    /* Takes a finding, with no rank, and with paths as they are where the program ran. */
    void (*found)(void *data, TnFinding *finding);
    /* A line, or the start of one, that is the program's and not the checker's. */
    void (*pass_on)(void *data, const char *line);
    void *data;
    const char *program; /* its file's name, without folders */
    bool uses_mpi;
} TnCheckSink;

/* Of one process. */
typedef struct TnCheckLog TnCheckLog;
struct TnCheckLog {
    void (*read)(TnCheckLog *log, const char *line);
    /* Reports what it has read of an unfinished record, and frees the log. */
    void (*close)(TnCheckLog *log);
    TnCheckSink sink;
    bool in_record;
};

/* These read a process's standard error. */
TnCheckLog *tn_valgrind_log_new(const TnCheckSink *sink);
TnCheckLog *tn_sanitizer_log_new(const TnCheckSink *sink);
TnCheckLog *tn_valgrind_and_sanitizer_log_new(const TnCheckSink *sink);

/* What that one needs as the runtime's stack_trace_format. */
#define TN_SANITIZER_FRAME_FORMAT "#%n|%m|%s|%l|%f"

/* These read compute-sanitizer's lines alone, without their prefix and its space. */
TnCheckLog *tn_cuda_memcheck_log_new(const TnCheckSink *sink);
TnCheckLog *tn_cuda_racecheck_log_new(const TnCheckSink *sink);

/* What PATTERN splits LINE into: the text before its first match, and then its groups. NULL if it
 * does not match. */
char **tn_check_match(const char *pattern, const char *line);

/* Reads "12,288". */
gint64 tn_check_number(const char *text);
