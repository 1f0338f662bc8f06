#include "base/project_keys.h"

#include <stddef.h>

/* The variables are the commands' own. */
#define TN_INTO(variable) NULL

static const TnOption install_options[] = {
#include "base/options/install.h"
    {NULL},
};

static const TnOption build_options[] = {
#include "base/options/build.h"
    {NULL},
};

static const TnOption run_options[] = {
#include "base/options/run.h"
    {NULL},
};

static const TnOption fdo_options[] = {
#include "base/options/fdo.h"
    {NULL},
};

static const TnOption debug_options[] = {
#include "base/options/debug.h"
    {NULL},
};

static const TnOption install_keys[] = {
    {"toolchains", TN_VALUE_WORDS},
    {NULL},
};

static const TnOption build_keys[] = {
    {"system", TN_VALUE_TEXT, .choices = "make autotools cmake meson ninja maven"},
    {"command", TN_VALUE_TEXT, .text = TN_TEXT_SHELL},
    {"directory", TN_VALUE_TEXT},
    {"configure", TN_VALUE_WORDS},
    {"targets", TN_VALUE_WORDS},
    {"variables", TN_VALUE_WORDS},
    {"ccache", TN_VALUE_BOOLEAN},
    {"distribute", TN_VALUE_TEXT, .choices = "distcc icecream no"},
    {"distcc-hosts", TN_VALUE_TEXT, .text = TN_TEXT_FREE},
    {NULL},
};

static const TnOption preset_keys[] = {
    {"inherits", TN_VALUE_TEXT},    {"optimize", TN_VALUE_TEXT, .choices = "0 1 2 3 s z g"},
    {"debug", TN_VALUE_BOOLEAN},    {"cpu", TN_VALUE_TEXT},
    {"lto", TN_VALUE_BOOLEAN},      {"sanitize", TN_VALUE_WORDS},
    {"defines", TN_VALUE_WORDS},    {"flags", TN_VALUE_WORDS},
    {"link-flags", TN_VALUE_WORDS}, {NULL},
};

/* The keys of programs and libraries. */
#define COMPILED_TARGET_KEYS                                                                       \
    {"sources", TN_VALUE_WORDS}, {"exclude", TN_VALUE_WORDS}, {"output", TN_VALUE_TEXT},           \
        {"include", TN_VALUE_WORDS}, {"defines", TN_VALUE_WORDS}, {"libraries", TN_VALUE_WORDS},   \
        {"needs", TN_VALUE_WORDS}, {"flags", TN_VALUE_WORDS}, {"c-flags", TN_VALUE_WORDS},         \
        {"cxx-flags", TN_VALUE_WORDS}, {"fortran-flags", TN_VALUE_WORDS},                          \
        {"cuda-flags", TN_VALUE_WORDS},                                                            \
    {                                                                                              \
        "link-flags", TN_VALUE_WORDS                                                               \
    }

static const TnOption program_keys[] = {
    COMPILED_TARGET_KEYS,
    {NULL},
};

static const TnOption library_keys[] = {
    COMPILED_TARGET_KEYS,
    {"type", TN_VALUE_TEXT, .choices = "static shared"},
    {NULL},
};

static const TnOption jar_keys[] = {
    {"sources", TN_VALUE_WORDS},   {"exclude", TN_VALUE_WORDS},
    {"output", TN_VALUE_TEXT},     {"main-class", TN_VALUE_TEXT},
    {"resources", TN_VALUE_TEXT},  {"libraries", TN_VALUE_WORDS},
    {"classpath", TN_VALUE_WORDS}, {"needs", TN_VALUE_WORDS},
    {"flags", TN_VALUE_WORDS},     {NULL},
};

static const TnOption command_keys[] = {
    {"run", TN_VALUE_TEXT, .text = TN_TEXT_SHELL},
    {"inputs", TN_VALUE_WORDS},
    {"exclude", TN_VALUE_WORDS},
    {"outputs", TN_VALUE_WORDS},
    {"needs", TN_VALUE_WORDS},
    {NULL},
};

static const TnOption program_line_keys[] = {
    {"command", TN_VALUE_WORDS},
    {NULL},
};

static const TnOption tee_keys[] = {
    {"main", TN_VALUE_TEXT},
    {"name", TN_VALUE_TEXT},
    {"files", TN_VALUE_WORDS},
    {"exclude", TN_VALUE_WORDS},
    {"output", TN_VALUE_TEXT},
    {"arguments", TN_VALUE_WORDS},
    {"profile", TN_VALUE_TEXT},
    {"key", TN_VALUE_TEXT},
    {"public-key", TN_VALUE_TEXT},
    {"sdk", TN_VALUE_TEXT},
    {"certificate", TN_VALUE_TEXT},
    {"python", TN_VALUE_TEXT},
    {NULL},
};

const TnSectionKind tn_section_kinds[] = {
    {"install", false, install_keys, install_options},
    {"build", false, build_keys, build_options},
    {"preset", true, preset_keys},
    {"program", true, program_keys},
    {"library", true, library_keys},
    {"jar", true, jar_keys},
    {"command", true, command_keys},
    {"run", false, program_line_keys, run_options},
    {"fdo", false, NULL, fdo_options},
    {"debug", false, program_line_keys, debug_options},
    {"tee", false, tee_keys},
    {NULL},
};

GPtrArray *tn_section_keys(const TnSectionKind *kind)
{
    GPtrArray *keys = g_ptr_array_new();

    for (const TnOption *key = kind->keys; key != NULL && key->name != NULL; key++)
        g_ptr_array_add(keys, (void *)key);
    for (const TnOption *option = kind->options; option != NULL && option->name != NULL; option++)
        if (option->in_project)
            g_ptr_array_add(keys, (void *)option);
    return keys;
}
