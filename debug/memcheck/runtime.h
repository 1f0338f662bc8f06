/* The compilers' sanitizers: which one a program has, and what its reports call things. */
#pragma once

#include "binary/elf.h"

typedef struct {
    const char *name;   /* "AddressSanitizer" */
    const char *symbol; /* how a name begins that only its programs have */
    const char *library;
    bool finds_overruns;
    bool finds_leaks;
    bool owns_heap; /* it replaces malloc, so Valgrind cannot run the program */
} TnSanitizer;

/* That of the program, or the one that its ENVIRONMENT preloads; NULL with none. UBSan, which goes
 * with any other, is named only where it is alone. */
const TnSanitizer *tn_sanitizer_of(const TnElf *program, char **environment);

/* Reads "SUMMARY: AddressSanitizer: heap-use-after-free a.c:9 in main" as "AddressSanitizer:
 * heap-use-after-free". NULL for any other line. */
char *tn_sanitizer_read_summary(const char *line);

/* The TnFinding.kind of such a headline. */
const char *tn_sanitizer_kind(const char *headline);

/* Every runtime passes the last line of each report to this function: see stops.h. */
#define TN_SANITIZER_HOOK "__sanitizer_report_error_summary"
