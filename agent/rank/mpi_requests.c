#include "agent/rank/mpi_requests.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    BUCKETS = 4093
};

typedef struct Request {
    struct Request *next;
    TnWord handle;
    TnMpiOperation operation;
} Request;

static Request *buckets[BUCKETS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Where it is, or would be added. Call it with the lock held. */
static Request **link_to(TnWord handle)
{
    Request **link = &buckets[handle % BUCKETS];

    while (*link != NULL && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

void tn_mpi_remember_request(TnWord request, const TnMpiOperation *operation)
{
    pthread_mutex_lock(&lock);
    Request **link = link_to(request);

    if (*link == NULL)
        *link = calloc(1, sizeof **link);
    if (*link != NULL)
        **link = (Request){(*link)->next, request, *operation};
    pthread_mutex_unlock(&lock);
}

void tn_mpi_forget_request(TnWord request)
{
    pthread_mutex_lock(&lock);
    Request **link = link_to(request);
    Request *known = *link;

    if (known != NULL)
        *link = known->next;
    pthread_mutex_unlock(&lock);
    free(known);
}

TnMpiOperation tn_mpi_find_request(TnWord request)
{
    pthread_mutex_lock(&lock);
    const Request *known = *link_to(request);
    TnMpiOperation operation = known != NULL ? known->operation : (TnMpiOperation){0};

    pthread_mutex_unlock(&lock);
    return operation;
}

/* False if the request has failed, which is for the real call to report. */
static bool mark_if_complete(TnMpiOperation *operation, TnWord request)
{
    TnWord status[8];
    int complete = 0;

    if (operation->kind == TN_MPI_COMPLETE)
        return true;
    if (!TN_MPI_CALL(Request_get_status, request, (TnWord)&complete, (TnWord)status))
        return false;
    if (complete)
        operation->kind = TN_MPI_COMPLETE;
    return true;
}

void tn_mpi_mark_idle(TnMpiOperation *operations, const TnWord *requests, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (operations[i].kind == TN_MPI_OPAQUE || operations[i].is_persistent)
            mark_if_complete(&operations[i], requests[i]);
    }
}

/* Asking after an opaque request may not move it on, as with MPICH's file operations. */
void tn_mpi_mark_until_complete(TnMpiOperation *operations, const TnWord *requests, size_t count)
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
