#include "base/project_keys.h"

#include <stddef.h>

static const TnKey install_keys[] = {
    {"toolchains", TN_KEY_WORDS}, {"mirror", TN_KEY_TEXT},     {"conda-mirror", TN_KEY_TEXT},
    {"host", TN_KEY_WORDS},       {"offline", TN_KEY_BOOLEAN}, {NULL},
};

static const TnKey build_keys[] = {
    {"system", TN_KEY_TEXT, "make autotools cmake meson ninja maven"},
    {"command", TN_KEY_TEXT, .text = TN_TEXT_SHELL},
    {"directory", TN_KEY_TEXT},
    {"configure", TN_KEY_WORDS},
    {"targets", TN_KEY_WORDS},
    {"variables", TN_KEY_WORDS},
    {"toolchain", TN_KEY_TEXT},
    {"preset", TN_KEY_TEXT},
    {"host", TN_KEY_TEXT},
    {"jobs", TN_KEY_COUNT},
    {"keep-going", TN_KEY_BOOLEAN},
    {"ccache", TN_KEY_BOOLEAN},
    {"distribute", TN_KEY_TEXT, "distcc icecream no"},
    {"distcc-hosts", TN_KEY_TEXT, .text = TN_TEXT_FREE},
    {NULL},
};

static const TnKey preset_keys[] = {
    {"inherits", TN_KEY_TEXT},    {"optimize", TN_KEY_TEXT, "0 1 2 3 s z g"},
    {"debug", TN_KEY_BOOLEAN},    {"cpu", TN_KEY_TEXT},
    {"lto", TN_KEY_BOOLEAN},      {"sanitize", TN_KEY_WORDS},
    {"defines", TN_KEY_WORDS},    {"flags", TN_KEY_WORDS},
    {"link-flags", TN_KEY_WORDS}, {NULL},
};

/* The keys of programs and libraries. */
#define COMPILED_TARGET_KEYS                                                                       \
    {"sources", TN_KEY_WORDS}, {"exclude", TN_KEY_WORDS}, {"output", TN_KEY_TEXT},                 \
        {"include", TN_KEY_WORDS}, {"defines", TN_KEY_WORDS}, {"libraries", TN_KEY_WORDS},         \
        {"needs", TN_KEY_WORDS}, {"flags", TN_KEY_WORDS}, {"c-flags", TN_KEY_WORDS},               \
        {"cxx-flags", TN_KEY_WORDS}, {"fortran-flags", TN_KEY_WORDS},                              \
        {"cuda-flags", TN_KEY_WORDS},                                                              \
    {                                                                                              \
        "link-flags", TN_KEY_WORDS                                                                 \
    }

static const TnKey program_keys[] = {
    COMPILED_TARGET_KEYS,
    {NULL},
};

static const TnKey library_keys[] = {
    COMPILED_TARGET_KEYS,
    {"type", TN_KEY_TEXT, "static shared"},
    {NULL},
};

static const TnKey jar_keys[] = {
    {"sources", TN_KEY_WORDS},   {"exclude", TN_KEY_WORDS},
    {"output", TN_KEY_TEXT},     {"main-class", TN_KEY_TEXT},
    {"resources", TN_KEY_TEXT},  {"libraries", TN_KEY_WORDS},
    {"classpath", TN_KEY_WORDS}, {"needs", TN_KEY_WORDS},
    {"flags", TN_KEY_WORDS},     {NULL},
};

static const TnKey command_keys[] = {
    {"run", TN_KEY_TEXT, .text = TN_TEXT_SHELL},
    {"inputs", TN_KEY_WORDS},
    {"exclude", TN_KEY_WORDS},
    {"outputs", TN_KEY_WORDS},
    {"needs", TN_KEY_WORDS},
    {NULL},
};

static const TnKey run_keys[] = {
    {"command", TN_KEY_WORDS},
    {"host", TN_KEY_TEXT},
    {NULL},
};

static const TnKey fdo_keys[] = {
    {"train", TN_KEY_REPEATED, .text = TN_TEXT_SHELL},
    {"build", TN_KEY_TEXT, .text = TN_TEXT_SHELL},
    {"bench", TN_KEY_REPEATED, .text = TN_TEXT_SHELL},
    {"weights", TN_KEY_TEXT},
    {"serve", TN_KEY_TEXT, .text = TN_TEXT_SHELL},
    {"ready", TN_KEY_TEXT, .text = TN_TEXT_SHELL},
    {"allow", TN_KEY_TEXT},
    {"timing", TN_KEY_TEXT},
    {"build-on", TN_KEY_REPEATED, .text = TN_TEXT_SHELL},
    {"binary", TN_KEY_REPEATED},
    {"check", TN_KEY_TEXT, .text = TN_TEXT_SHELL},
    {"toolchain", TN_KEY_TEXT},
    {"try", TN_KEY_TEXT},
    {"sampler", TN_KEY_TEXT},
    {"prepare", TN_KEY_TEXT, .text = TN_TEXT_SHELL},
    {"host", TN_KEY_TEXT},
    {"mpi", TN_KEY_TEXT, .text = TN_TEXT_SHELL},
    {"metric", TN_KEY_TEXT, .text = TN_TEXT_FREE},
    {"report", TN_KEY_TEXT},
    {"budget", TN_KEY_DURATION},
    {"tolerance", TN_KEY_NUMBER},
    {"jobs", TN_KEY_COUNT},
    {"profile", TN_KEY_REPEATED},
    {"compare", TN_KEY_REPEATED},
    {"ignore", TN_KEY_REPEATED, .text = TN_TEXT_FREE},
    {"ignore-file", TN_KEY_REPEATED},
    {"higher-is-better", TN_KEY_BOOLEAN},
    {NULL},
};

static const TnKey debug_keys[] = {
    {"command", TN_KEY_WORDS},
    {"host", TN_KEY_TEXT},
    {"debugger", TN_KEY_TEXT},
    {"toolchain", TN_KEY_TEXT},
    {"mpi", TN_KEY_TEXT, .text = TN_TEXT_SHELL},
    {"break", TN_KEY_REPEATED, .text = TN_TEXT_FREE},
    {"setup", TN_KEY_REPEATED, .text = TN_TEXT_FREE},
    {"cuda", TN_KEY_BOOLEAN},
    {"no-cuda", TN_KEY_BOOLEAN},
    {"memcheck", TN_KEY_BOOLEAN},
    {"no-racecheck", TN_KEY_BOOLEAN},
    {"all-gpus", TN_KEY_BOOLEAN},
    {"opencl", TN_KEY_BOOLEAN},
    {"tee", TN_KEY_BOOLEAN},
    {"outside", TN_KEY_BOOLEAN},
    {"work-item", TN_KEY_TEXT},
    {"dpu", TN_KEY_TEXT},
    {"array-length", TN_KEY_COUNT},
    {"timeout", TN_KEY_DURATION},
    {"max-hits", TN_KEY_COUNT},
    {"max-frames", TN_KEY_COUNT},
    {"remote-shell", TN_KEY_TEXT, .text = TN_TEXT_SHELL},
    {"ranks-per-debugger", TN_KEY_COUNT},
    {"debugger-timeout", TN_KEY_DURATION},
    {NULL},
};

static const TnKey tee_keys[] = {
    {"main", TN_KEY_TEXT},
    {"name", TN_KEY_TEXT},
    {"files", TN_KEY_WORDS},
    {"exclude", TN_KEY_WORDS},
    {"output", TN_KEY_TEXT},
    {"arguments", TN_KEY_WORDS},
    {"profile", TN_KEY_TEXT},
    {"key", TN_KEY_TEXT},
    {"public-key", TN_KEY_TEXT},
    {"sdk", TN_KEY_TEXT},
    {"certificate", TN_KEY_TEXT},
    {"python", TN_KEY_TEXT},
    {NULL},
};

const TnSectionKind tn_section_kinds[] = {
    {"install", false, install_keys}, {"build", false, build_keys},
    {"preset", true, preset_keys},    {"program", true, program_keys},
    {"library", true, library_keys},  {"jar", true, jar_keys},
    {"command", true, command_keys},  {"run", false, run_keys},
    {"fdo", false, fdo_keys},         {"debug", false, debug_keys},
    {"tee", false, tee_keys},         {NULL},
};
