/* The structures of model.h as JSON, for another tunan of the same build. A structure is an array
 * of its fields. Reading takes anything, and leaves what does not fit as zero. */
#pragma once

#include "base/json.h"
#include "debug/model.h"

typedef struct TnModelType TnModelType;

/* A TnStop goes without its kernel, and a TnArray without its contents. */
extern const TnModelType tn_model_place, tn_model_frame, tn_model_thread, tn_model_variable,
    tn_model_instruction, tn_model_breakpoint, tn_model_stop, tn_model_array;

json_t *tn_model_to_json(const TnModelType *type, const void *record);
void *tn_model_from_json(const TnModelType *type, const json_t *json);

json_t *tn_models_to_json(const TnModelType *type, const GPtrArray *records);
GPtrArray *tn_models_from_json(const TnModelType *type, const json_t *json);
