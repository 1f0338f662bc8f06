#include "agent/rank/mpi_shim.h"

#include "agent/rank/mpi_ending.h"
#include "agent/rank/mpi_requests.h"
#include "agent/rank/mpi_world.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int MpiFunction(TnMpiWord, TnMpiWord, TnMpiWord, TnMpiWord, TnMpiWord, TnMpiWord, TnMpiWord,
                        TnMpiWord, TnMpiWord, TnMpiWord, TnMpiWord, TnMpiWord);

/* The requests that a call was given. It overwrites those that it frees. */
typedef struct {
    TnMpiWord array;
    size_t count;
    TnMpiWord *handles;
} Requests;

static __thread int depth;
static TnMpiState *const state = &tunan_mpi_state_2;

/* Another tool's MPI_Send calls PMPI_Send, and a library may call itself. */
static bool takes_notes(void)
{
    return state->is_noting && depth == 1;
}

static int forward(const TnMpiCall *call, const TnMpiWord *w)
{
    return ((MpiFunction *)call->next)(w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10],
                                       w[11], w[12]);
}

/* Returns the slot to clear afterwards. */
static uint64_t *publish(const TnMpiNote *note)
{
    static __thread uint64_t unpublished;

    for (int i = 0; i < TN_MPI_THREADS_MAX; i++) {
        if (__sync_bool_compare_and_swap(&state->notes[i], 0, (TnMpiWord)note))
            return &state->notes[i];
    }
    return &unpublished;
}

/* The call either starts a request for OPERATIONS, or waits for them. */
static int perform(const TnMpiCall *call, const TnMpiWord *w, const TnMpiOperation *operations,
                   uint32_t count)
{
    /* Which half of an MPI_Sendrecv is outstanding cannot be seen. */
    TnMpiNote note = {(TnMpiWord)operations, count, count > 1};
    uint64_t *slot = call->request == 0 ? publish(&note) : NULL;
    int result = forward(call, w);

    if (slot != NULL)
        __sync_lock_release(slot);
    else if (result == 0)
        tn_mpi_remember_request(tn_mpi_handle_at(w[call->request], 0), operations);
    return result;
}

static TnMpiOperation new_operation(const TnMpiCall *call, TnMpiKind kind)
{
    TnMpiOperation operation = {.bytes = TN_MPI_UNKNOWN,
                                .peer = TN_MPI_UNKNOWN,
                                .tag = TN_MPI_ANY,
                                .kind = (int32_t)kind,
                                .is_persistent = call->is_persistent};

    strncpy(operation.call, call->name, sizeof operation.call - 1);
    return operation;
}

static TnMpiOperation new_message(const TnMpiCall *call, const TnMpiWord *w, TnMpiKind kind,
                                  int peer)
{
    TnMpiOperation message = new_operation(call, kind);

    message.tag = (int)w[peer + 1];
    tn_mpi_address_message(&message, tn_mpi_handle(w[call->communicator]), (int)w[peer]);
    return message;
}

int tn_mpi_on_message(const TnMpiCall *call, TnMpiWord *arguments)
{
    TnMpiOperation messages[2];
    uint32_t count = 0;

    if (!takes_notes())
        return forward(call, arguments);
    if (call->from != 0)
        messages[count++] = new_message(call, arguments, TN_MPI_RECEIVE, call->from);
    if (call->to != 0)
        messages[count++] = new_message(call, arguments, TN_MPI_SEND, call->to);
    return perform(call, arguments, messages, count);
}

static int64_t count_bytes(const TnMpiCall *call, const TnMpiWord *w)
{
    TnMpiWord communicator = tn_mpi_handle(w[call->communicator]);
    int rank = -1;
    bool is_root = call->root_data != 0 && TN_MPI_CALL(Comm_rank, communicator, (TnMpiWord)&rank)
        && rank == (int)w[call->root];
    int data = is_root ? call->root_data : call->data;
    int64_t count = call->is_large ? (int64_t)w[data] : (int)w[data];
    TnMpiWord type = tn_mpi_handle(w[data + 1]);
    int64_t size = 0;

    if (count > 0 && type != 0 && type != tn_mpi_abi()->no_type
        && TN_MPI_CALL(Type_size_x, type, (TnMpiWord)&size))
        return count * size;
    return count == 0 ? 0 : TN_MPI_UNKNOWN;
}

/* On an intercommunicator, which arguments count depends on the group. */
static bool is_within_group(TnMpiWord communicator)
{
    int between_groups = 1;

    return communicator != tn_mpi_abi()->no_communicator
        && TN_MPI_CALL(Comm_test_inter, communicator, (TnMpiWord)&between_groups)
        && !between_groups;
}

int tn_mpi_on_collective(const TnMpiCall *call, TnMpiWord *arguments)
{
    if (!takes_notes())
        return forward(call, arguments);

    TnMpiOperation collective = new_operation(call, TN_MPI_COLLECTIVE);
    TnMpiWord communicator = tn_mpi_handle(arguments[call->communicator]);

    if (call->data != 0 && is_within_group(communicator))
        collective.bytes = count_bytes(call, arguments);
    if (call->reduction != 0)
        strncpy(collective.reduction,
                tn_mpi_reduction_name(tn_mpi_handle(arguments[call->reduction])),
                sizeof collective.reduction - 1);
    tn_mpi_enter_collective(&collective, communicator,
                            call->root != 0 ? (int)arguments[call->root] : TN_MPI_UNKNOWN);

    int result = perform(call, arguments, &collective, 1);

    if (call->made != 0 && result == 0)
        tn_mpi_adopt_communicator(tn_mpi_handle_at(arguments[call->made], 0), &collective);
    return result;
}

static Requests copy_requests(const TnMpiCall *call, const TnMpiWord *w)
{
    int count = call->count != 0 ? (int)w[call->count] : 1;
    Requests requests = {w[call->request]};

    if (state->is_noting && count > 0 && requests.array != 0)
        requests.handles = calloc((size_t)count, sizeof(TnMpiWord));
    for (; requests.handles != NULL && requests.count < (size_t)count; requests.count++)
        requests.handles[requests.count] = tn_mpi_handle_at(requests.array, requests.count);
    return requests;
}

/* The handle of a freed request may come back from a call that the shim does not follow. */
static void forget_freed(Requests *requests)
{
    for (size_t i = 0; i < requests->count; i++) {
        if (tn_mpi_handle_at(requests->array, i) != requests->handles[i])
            tn_mpi_forget_request(requests->handles[i]);
    }
    free(requests->handles);
}

int tn_mpi_on_test(const TnMpiCall *call, TnMpiWord *arguments)
{
    Requests requests = copy_requests(call, arguments);
    int result = forward(call, arguments);

    forget_freed(&requests);
    return result;
}

static int wait_for(const TnMpiCall *call, TnMpiWord *w, bool any)
{
    Requests requests = copy_requests(call, w);
    TnMpiOperation *operations =
        takes_notes() && requests.count > 0 ? calloc(requests.count, sizeof *operations) : NULL;
    TnMpiNote note = {(TnMpiWord)operations, (uint32_t)requests.count, any};

    for (size_t i = 0; operations != NULL && i < requests.count; i++)
        operations[i] = tn_mpi_find_request(requests.handles[i]);

    uint64_t *slot = operations != NULL ? publish(&note) : NULL;

    if (operations != NULL && requests.count > 1)
        (any ? tn_mpi_mark_idle : tn_mpi_mark_until_complete)(operations, requests.handles,
                                                              requests.count);

    int result = forward(call, w);

    if (slot != NULL)
        __sync_lock_release(slot);
    free(operations);
    forget_freed(&requests);
    return result;
}

int tn_mpi_on_wait_all(const TnMpiCall *call, TnMpiWord *arguments)
{
    return wait_for(call, arguments, false);
}

int tn_mpi_on_wait_any(const TnMpiCall *call, TnMpiWord *arguments)
{
    return wait_for(call, arguments, true);
}

int tn_mpi_on_init(const TnMpiCall *call, TnMpiWord *arguments)
{
    int result = forward(call, arguments);
    int level = 0;

    if (result != 0 || depth > 1)
        return result;
    tn_mpi_watch_ending();
    state->is_noting = tn_mpi_abi() != NULL;
    state->has_threads = state->is_noting && TN_MPI_CALL(Query_thread, (TnMpiWord)&level)
        && level == tn_mpi_abi()->thread_multiple;
    return result;
}

int tn_mpi_on_finalize(const TnMpiCall *call, TnMpiWord *arguments)
{
    TnMpiOperation collective = new_operation(call, TN_MPI_COLLECTIVE);
    bool is_noted = takes_notes();

    if (is_noted)
        tn_mpi_enter_finalize(&collective);

    int result = is_noted ? perform(call, arguments, &collective, 1) : forward(call, arguments);

    state->is_noting = false;
    tn_mpi_allow_ending();
    return result;
}

int tn_mpi_on_free(const TnMpiCall *call, TnMpiWord *arguments)
{
    if (state->is_noting && arguments[1] != 0)
        tn_mpi_forget_communicator(tn_mpi_handle_at(arguments[1], 0));
    return forward(call, arguments);
}

int tn_mpi_on_abort(const TnMpiCall *call, TnMpiWord *arguments)
{
    tn_mpi_trap((int)arguments[2]);
    return forward(call, arguments);
}

int tn_mpi_on_set_handler(const TnMpiCall *call, TnMpiWord *arguments)
{
    if (takes_notes())
        arguments[2] = tn_mpi_substitute_handler(arguments[2]);
    return forward(call, arguments);
}

int tn_mpi_on_get_handler(const TnMpiCall *call, TnMpiWord *arguments)
{
    int result = forward(call, arguments);

    if (takes_notes() && result == 0)
        tn_mpi_conceal_handler(arguments[2]);
    return result;
}

/* A program that asks whether its library has a call with large counts finds the shim's. The one
 * with small counts takes the same words. */
static void find_next(TnMpiCall *call)
{
    call->next = tn_mpi_function(call->symbol);
    if (call->next == NULL && call->is_large)
        call->next = tn_mpi_function(call->name);
    if (call->next == NULL) {
        (void)fprintf(stderr, "tunan: the MPI library has no %s\n", call->symbol);
        abort();
    }
}

int tn_mpi_intercept(TnMpiCall *call, TnMpiWord arguments[1 + TN_MPI_ARGUMENTS])
{
    if (call->next == NULL)
        find_next(call);
    depth++;

    int result = call->role(call, arguments);

    depth--;
    return result;
}
