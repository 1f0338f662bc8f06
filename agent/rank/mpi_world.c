#include "agent/rank/mpi_world.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Up to this many entries, those of freed communicators stay: other ranks may still use them. */
enum {
    ENTRIES_KEPT = 32
};

typedef struct Communicator {
    struct Communicator *next;
    TnMpiWord handle;
    uint64_t origin; /* a digest of the collective that made it, or 0 */
    bool is_learnt;
    int size; /* of the group that its peers are in */
    int *world_ranks;
    TnMpiCommunicator *entry; /* NULL for an intercommunicator */
} Communicator;

static TnMpiCommunicator entries[TN_MPI_COMMUNICATORS_MAX];
static Communicator *communicators;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* FNV-1a. */
static uint64_t digest(uint64_t seed, const void *bytes, size_t length)
{
    uint64_t hash = seed ^ UINT64_C(0xcbf29ce484222325);

    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* Open MPI takes quadratic time to translate, and most communicators are copies of the world. */
static bool translate(TnMpiWord group, int size, int *world_ranks)
{
    TnMpiWord world = 0;
    int *ranks = calloc((size_t)size, sizeof *ranks);
    bool done = ranks != NULL && TN_MPI_CALL(Comm_group, tn_mpi_abi()->world, (TnMpiWord)&world);

    for (int i = 0; done && i < size; i++)
        world_ranks[i] = ranks[i] = i;
    done = done
        && (group == world
            || TN_MPI_CALL(Group_translate_ranks, group, (TnMpiWord)size, (TnMpiWord)ranks, world,
                           (TnMpiWord)world_ranks));
    if (world != 0)
        TN_MPI_CALL(Group_free, (TnMpiWord)&world);
    free(ranks);
    return done;
}

static bool learn_peers(Communicator *communicator, bool between_groups)
{
    TnMpiWord group = 0;
    int size = 0;

    if (between_groups ? !TN_MPI_CALL(Comm_remote_group, communicator->handle, (TnMpiWord)&group)
                       : !TN_MPI_CALL(Comm_group, communicator->handle, (TnMpiWord)&group))
        return false;
    if (TN_MPI_CALL(Group_size, group, (TnMpiWord)&size) && size > 0
        && (communicator->world_ranks = calloc((size_t)size, sizeof(int))) != NULL
        && translate(group, size, communicator->world_ranks))
        communicator->size = size;
    TN_MPI_CALL(Group_free, (TnMpiWord)&group);
    return communicator->size > 0;
}

static int compare_ranks(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static char *format_ranks(const int *ranks, int count)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);

    if (stream == NULL)
        return NULL;
    for (int first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && ranks[last + 1] == ranks[last] + 1)
            last++;
        (void)fprintf(stream, first == 0 ? "%d" : ",%d", ranks[first]);
        if (last > first)
            (void)fprintf(stream, "-%d", ranks[last]);
    }
    (void)fclose(stream);
    return text;
}

/* NULL if one of them is from another job. */
static char *list_members(const Communicator *communicator)
{
    size_t count = (size_t)communicator->size;
    int *sorted = calloc(count, sizeof *sorted);

    if (sorted == NULL)
        return NULL;
    memcpy(sorted, communicator->world_ranks, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_ranks);

    char *members = sorted[0] >= 0 ? format_ranks(sorted, communicator->size) : NULL;

    free(sorted);
    return members;
}

static TnMpiCommunicator *vacant_entry(void)
{
    static uint32_t turn;
    TnMpiState *state = &tunan_mpi_state_2;

    for (uint32_t i = 0; state->communicator_count >= ENTRIES_KEPT && i < state->communicator_count;
         i++) {
        TnMpiCommunicator *entry = &entries[turn++ % state->communicator_count];

        if (entry->is_freed) {
            state->has_forgotten = 1;
            free((char *)entry->members); /* NOLINT(performance-no-int-to-ptr): it was published */
            return entry;
        }
    }
    if (state->communicator_count < TN_MPI_COMMUNICATORS_MAX)
        return &entries[state->communicator_count++];
    state->has_forgotten = 1;
    return NULL;
}

/* ORIGIN is the id itself for those that no collective has made. */
static TnMpiCommunicator *find_entry(const Communicator *communicator, uint64_t origin)
{
    char *members = list_members(communicator);
    TnMpiCommunicator *entry = NULL;

    if (members == NULL)
        return NULL;

    bool is_fixed = origin == TN_MPI_WORLD || origin == TN_MPI_FINALIZERS;
    uint64_t id = is_fixed ? origin : digest(origin, members, strlen(members));

    tunan_mpi_state_2.communicators = (TnMpiWord)entries;
    for (uint32_t i = 0; i < tunan_mpi_state_2.communicator_count; i++)
        entry = entries[i].id == id ? &entries[i] : entry;
    if (entry != NULL || (entry = vacant_entry()) == NULL)
        free(members);
    else
        *entry =
            (TnMpiCommunicator){id, (TnMpiWord)members, (uint32_t)strlen(members), origin == 0};
    return entry;
}

static Communicator *add_communicator(TnMpiWord handle, uint64_t origin)
{
    Communicator *added = malloc(sizeof *added);

    if (added == NULL)
        return NULL;
    *added = (Communicator){communicators, handle, origin};
    communicators = added;
    return added;
}

/* Call it with the lock held. */
static const Communicator *find_communicator(TnMpiWord handle)
{
    Communicator *found = communicators;
    int between_groups = 0;

    while (found != NULL && found->handle != handle)
        found = found->next;
    if (found == NULL && handle != tn_mpi_abi()->no_communicator)
        found = add_communicator(handle, handle == tn_mpi_abi()->world ? TN_MPI_WORLD : 0);
    if (found == NULL || found->is_learnt)
        return found;
    found->is_learnt = true;
    if (TN_MPI_CALL(Comm_test_inter, handle, (TnMpiWord)&between_groups)
        && learn_peers(found, between_groups) && !between_groups)
        found->entry = find_entry(found, found->origin);
    return found;
}

static void address(TnMpiOperation *operation, const Communicator *known, int peer)
{
    if (known != NULL && peer >= 0 && peer < known->size && known->world_ranks[peer] >= 0)
        operation->peer = known->world_ranks[peer];
    if (known != NULL && known->entry != NULL)
        operation->communicator = known->entry->id;
}

void tn_mpi_address_message(TnMpiOperation *operation, TnMpiWord communicator, int peer)
{
    pthread_mutex_lock(&lock);
    address(operation, find_communicator(communicator), peer);
    pthread_mutex_unlock(&lock);
    if (peer == tn_mpi_abi()->any_source && operation->kind == TN_MPI_RECEIVE)
        operation->peer = TN_MPI_ANY;
    if (peer == tn_mpi_abi()->no_process)
        operation->kind = TN_MPI_COMPLETE;
}

static void count_collective(TnMpiOperation *operation, TnMpiCommunicator *entry)
{
    if (entry == NULL)
        return;
    operation->communicator = entry->id;
    operation->ordinal = entry->collectives + 1;
    entry->recent[operation->ordinal % TN_MPI_HISTORY] = *operation;
    entry->collectives++;
}

void tn_mpi_enter_collective(TnMpiOperation *operation, TnMpiWord communicator, int root)
{
    pthread_mutex_lock(&lock);
    const Communicator *known = find_communicator(communicator);

    address(operation, known, root);
    count_collective(operation, known != NULL ? known->entry : NULL);
    pthread_mutex_unlock(&lock);
}

void tn_mpi_enter_finalize(TnMpiOperation *operation)
{
    pthread_mutex_lock(&lock);
    const Communicator *world = find_communicator(tn_mpi_abi()->world);

    if (world != NULL && world->entry != NULL)
        count_collective(operation, find_entry(world, TN_MPI_FINALIZERS));
    pthread_mutex_unlock(&lock);
}

void tn_mpi_adopt_communicator(TnMpiWord communicator, const TnMpiOperation *maker)
{
    tn_mpi_forget_communicator(communicator);
    if (communicator == tn_mpi_abi()->no_communicator || maker->ordinal == 0)
        return;
    pthread_mutex_lock(&lock);
    add_communicator(communicator,
                     digest(maker->communicator, &maker->ordinal, sizeof maker->ordinal));
    pthread_mutex_unlock(&lock);
}

void tn_mpi_forget_communicator(TnMpiWord communicator)
{
    Communicator **link = &communicators;

    pthread_mutex_lock(&lock);
    while (*link != NULL && (*link)->handle != communicator)
        link = &(*link)->next;

    Communicator *known = *link;

    if (known != NULL) {
        if (known->entry != NULL)
            known->entry->is_freed = !known->entry->is_shared;
        *link = known->next;
        free(known->world_ranks);
        free(known);
    }
    pthread_mutex_unlock(&lock);
}
