/* What a function's time is spent on, as far as its name and its library tell. */
#pragma once

#include <stdbool.h>

typedef enum {
    TN_ACTIVITY_COMPUTE, /* and whatever is none of the others, such as a sleep */
    TN_ACTIVITY_MPI,
    TN_ACTIVITY_OPENMP, /* in the runtime, which mostly waits for other threads */
    TN_ACTIVITY_IO,
    TN_ACTIVITIES,
    TN_ACTIVITY_CALLERS = TN_ACTIVITIES, /* that of its caller, as for libc and the kernel */
} TnActivity;

TnActivity tn_activity_of(const char *library, const char *name);

/* "compute", "mpi", "openmp" or "io". */
const char *tn_activity_name(TnActivity activity);

/* The interned name that the standard gives the call, for any binding or alias of one; or NULL. */
const char *tn_mpi_call(const char *library, const char *name);
