/* How each language's debugger is put at a site, and started there. */
#pragma once

#include "tee/run/task.h"

typedef struct {
    const char *name, *debugger, *description;
    bool (*send_debugger)(TnTeeTask *task, GError **error);
    const char *adapter_script; /* see backend.h */
    const char *prompt_script;  /* runs the debugger at its own prompt */
    bool at_main;               /* the adapter's first stop is at the application's first line */
} TnTeeLanguage;

/* Deploys the task's application, with the debugger of the language that it returns. */
const TnTeeLanguage *tn_tee_deploy_with_debugger(TnTeeTask *task, GError **error);
