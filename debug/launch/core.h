/* A core dump: whose it is. */
#pragma once

#include "base/error.h"

typedef struct TnCore TnCore;

TnCore *tn_core_open(const char *path, GError **error);
void tn_core_free(TnCore *core);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnCore, tn_core_free)

/* Fails if the dump shows that it is not of PROGRAM, or is of another build of it. The kernel
 * dumps the first page of a program, which has its segments' sizes and its build id. */
bool tn_core_check_program(const TnCore *core, const char *program, GError **error);

/* The rank and the job's size, from the launcher's variables. False if it had none. */
bool tn_core_rank(const TnCore *core, int *rank, int *size);
