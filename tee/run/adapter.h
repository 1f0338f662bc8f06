/* The connection to an adapter, whose protocol backend.h describes. */
#pragma once

#include "tee/run/task.h"

typedef struct TnTeeAdapter TnTeeAdapter;

/* Its events, and its death, go to the task's session as those of BACKEND. */
TnTeeAdapter *tn_adapter_start(TnTeeTask *task, TnBackend *backend, const char *script,
                               GError **error);
void tn_adapter_free(TnTeeAdapter *adapter);

/* Sends the words of a request that has no reply. */
void tn_adapter_tell(TnTeeAdapter *adapter, const char *const *words);

/* Sends a request, and waits for its reply. */
json_t *tn_adapter_ask(TnTeeAdapter *adapter, const char *const *words, GError **error);

/* Whether the application has. */
bool tn_adapter_has_exited(const TnTeeAdapter *adapter);

/* Members of what an adapter sent. A text has no private key in it, and is NULL if it is absent. */
char *tn_adapter_text(const json_t *object, const char *name);
int tn_adapter_number(const json_t *object, const char *name);
