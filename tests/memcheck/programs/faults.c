/* Its first argument names a fault. In a job, the odd ranks commit it. */
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

static int counter;
static void *volatile kept;

static void *count(void *unused)
{
    counter++; /* RACE */
    return unused;
}

static void race(void)
{
    pthread_t threads[2];

    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, count, NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

static void *allocate(size_t size)
{
    return malloc(size); /* ALLOCATE */
}

static void *leak(void *rank)
{
    for (int i = 1; i <= 2; i++)
        kept = allocate(100 * (size_t)i); /* LEAK */
    kept = allocate(1000 * (size_t)rank); /* OTHER_LEAK */
    kept = NULL;
    return NULL;
}

/* On a stack that is still there, a stale pointer could hide a leak. */
static void leak_in_a_thread(size_t rank)
{
    pthread_t thread;

    pthread_create(&thread, NULL, leak, (void *)rank);
    pthread_join(thread, NULL);
}

static void commit(const char *fault, int rank)
{
    int *values = allocate(4 * sizeof *values); /* VALUES */
    int length = 4;
    int largest = INT_MAX;
    char text[32] = "";

    if (strcmp(fault, "overrun") == 0)
        values[length] = 1; /* OVERRUN */
    if (strcmp(fault, "copy") == 0)
        memcpy(values, text, 5 * (size_t)length); /* COPY */
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): that is the fault */
    if (strcmp(fault, "uninitialised") == 0 && values[1] == 7) /* UNINITIALISED */
        puts("seven");
    free(values); /* FREE */
    if (strcmp(fault, "freed") == 0)
        counter = values[1]; /* FREED */
    if (strcmp(fault, "twice") == 0)
        free(values); /* TWICE */
    if (strcmp(fault, "overflow") == 0)
        counter = largest + length; /* OVERFLOW */
    if (strcmp(fault, "null") == 0)
        *(int *)kept = 1; /* NULL */
    if (strcmp(fault, "race") == 0)
        race();
    if (strcmp(fault, "leak") == 0)
        leak_in_a_thread((size_t)rank);
    while (strcmp(fault, "hang") == 0)
        pause();
}

#ifdef WITH_MPI
static void exchange(const char *fault, int rank)
{
    int sent[64] = {0};
    int *received = malloc(strcmp(fault, "receive") == 0 && rank == 1 ? 240 : sizeof sent);
    int total = 0;

    if (rank == 0)
        MPI_Send(sent, 64, MPI_INT, 1, 0, MPI_COMM_WORLD);
    if (rank == 1)
        MPI_Recv(received, 64, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* RECEIVE */
    MPI_Allreduce(&rank, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    free(received);
}
#endif

int main(int argc, char **argv)
{
    const char *fault = argc > 1 ? argv[1] : "";
    int rank = 1;

#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(fault, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 5);
    exchange(fault, rank);
#endif
    fputs("unfinished ", stderr);
    commit(rank % 2 == 1 ? fault : "", rank);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    puts("went on");
    return strcmp(fault, "fail") == 0 ? 3 : 0;
}
