/* What a sanitizer must be told when a debugger holds its program, as {variable, options}. They go
 * behind the user's own, which otherwise stand.
 *
 * LeakSanitizer traces the program itself, and so fails it if a debugger already does; ASan reads
 * that variable too. A report's summary is where the debugger stops. */
#pragma once

#define TN_DEBUGGED_SANITIZER_OPTIONS                                                              \
    {                                                                                              \
        {"ASAN_OPTIONS", "print_summary=1"}, {"LSAN_OPTIONS", "detect_leaks=0"},                   \
            {"MSAN_OPTIONS", "print_summary=1"}, {"TSAN_OPTIONS", "print_summary=1"},              \
            {"UBSAN_OPTIONS", "print_summary=1:report_error_type=1"},                              \
    }
