#include "agent/rank/mpi_requests.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    BUCKETS = 4093
};

typedef struct PendingRequest {
    struct PendingRequest *next;
    TnMpiWord handle;
    TnMpiOperation operation;
} PendingRequest;

static PendingRequest *buckets[BUCKETS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Where it is, or would be added. Call it with the lock held. */
static PendingRequest **link_to(TnMpiWord handle)
{
    PendingRequest **link = &buckets[handle % BUCKETS];

    while (*link != NULL && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

void tn_mpi_remember_request(TnMpiWord request, const TnMpiOperation *operation)
{
    pthread_mutex_lock(&lock);
    PendingRequest **link = link_to(request);

    if (*link == NULL)
        *link = calloc(1, sizeof **link);
    if (*link != NULL)
        **link = (PendingRequest){(*link)->next, request, *operation};
    pthread_mutex_unlock(&lock);
}

void tn_mpi_forget_request(TnMpiWord request)
{
    pthread_mutex_lock(&lock);
    PendingRequest **link = link_to(request);
    PendingRequest *known = *link;

    if (known != NULL)
        *link = known->next;
    pthread_mutex_unlock(&lock);
    free(known);
}

TnMpiOperation tn_mpi_find_request(TnMpiWord request)
{
    pthread_mutex_lock(&lock);
    const PendingRequest *known = *link_to(request);
    TnMpiOperation operation = known != NULL ? known->operation : (TnMpiOperation){0};

    pthread_mutex_unlock(&lock);
    return operation;
}

/* False if the request has failed, which is for the real call to report. */
static bool mark_if_complete(TnMpiOperation *operation, TnMpiWord request)
{
    TnMpiWord status[8];
    int complete = 0;

    if (operation->kind == TN_MPI_COMPLETE)
        return true;
    if (!TN_MPI_CALL(Request_get_status, request, (TnMpiWord)&complete, (TnMpiWord)status))
        return false;
    if (complete)
        operation->kind = TN_MPI_COMPLETE;
    return true;
}

void tn_mpi_mark_idle(TnMpiOperation *operations, const TnMpiWord *requests, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (operations[i].kind == TN_MPI_OPAQUE || operations[i].is_persistent)
            mark_if_complete(&operations[i], requests[i]);
    }
}

/* Asking after an opaque request may not move it on, as with MPICH's file operations. */
void tn_mpi_mark_until_complete(TnMpiOperation *operations, const TnMpiWord *requests, size_t count)
{
    for (bool is_pending = true; is_pending;) {
        is_pending = false;
        for (size_t i = 0; i < count; i++) {
            if (!mark_if_complete(&operations[i], requests[i]))
                return;
            is_pending = is_pending
                || (operations[i].kind != TN_MPI_COMPLETE && operations[i].kind != TN_MPI_OPAQUE);
        }
    }
}
