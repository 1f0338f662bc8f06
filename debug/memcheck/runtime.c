#include "debug/memcheck/runtime.h"

#include "binary/symbols.h"

#include <string.h>

/* Clang's runtimes contain those that come later here. */
static const TnSanitizer sanitizers[] = {
    {"AddressSanitizer", "__asan_init", "asan", true, true, true},
    {"ThreadSanitizer", "__tsan_init", "tsan", false, false, true},
    {"MemorySanitizer", "__msan_init", "msan", false, false, true},
    {"LeakSanitizer", "__lsan_init", "lsan", false, true, true},
    {"UndefinedBehaviorSanitizer", "__ubsan_handle_", "ubsan"},
};

static bool is_preloaded(const TnSanitizer *sanitizer, char **environment)
{
    g_autofree char *pattern = g_strdup_printf("lib(clang_rt\\.)?%s[-._]", sanitizer->library);

    return g_regex_match_simple(pattern, g_environ_getenv(environment, "LD_PRELOAD") ?: "",
                                G_REGEX_RAW, 0);
}

const TnSanitizer *tn_sanitizer_of(const TnElf *program, char **environment)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sanitizers); i++) {
        if (tn_symbols_mention(program, sanitizers[i].symbol)
            || is_preloaded(&sanitizers[i], environment))
            return &sanitizers[i];
    }
    return NULL;
}

char *tn_sanitizer_read_summary(const char *line)
{
    /* Only ThreadSanitizer has names of several words. */
    g_auto(GStrv) parts = g_regex_split_simple(
        "^SUMMARY: (ThreadSanitizer: [a-z][\\w -]*?(?= [/(.<]|$)|\\w+Sanitizer: [\\w-]+)", line,
        G_REGEX_RAW, 0);

    return g_strv_length(parts) > 1 ? g_utf8_make_valid(parts[1], -1) : NULL;
}

const char *tn_sanitizer_kind(const char *headline)
{
    static const char *const kinds[][2] = {
        {"^UndefinedBehaviorSanitizer", "undefined-behaviour"},
        {"use-after-(free|return|scope)", "use-after-free"},
        {"double-free|bad-free|-mismatch", "invalid-free"},
        {"-overflow|-underflow|use-after-poison|unknown-crash|SEGV|BUS", "invalid-access"},
        {": (ABRT|FPE|ILL|TRAP)", "crash"},
        {"data race", "race"},
        {"uninitialized", "uninitialised"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_regex_match_simple(kinds[i][0], headline, G_REGEX_RAW, 0))
            return kinds[i][1];
    }
    return "other";
}
