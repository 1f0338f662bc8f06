/* An MPI job that hangs as its first argument says. Each rank prints a line just before. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char *mode;
static int rank;
static int cells[8];

static int in(const char *name)
{
    return strcmp(mode, name) == 0;
}

/* In one piece, so that ranks do not share a line. */
static void announce(void)
{
    write(STDOUT_FILENO, "hanging\n", 8);
}

static void receive(int from, int tag, MPI_Comm communicator)
{
    MPI_Recv(cells, 1, MPI_INT, from, /* the peer */
             tag, communicator, MPI_STATUS_IGNORE);
}

/* Of four ranks. In "alternative", rank 2 could still send. */
static void wait_for_requests(void)
{
    MPI_Request requests[4] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Comm reversed;
    int count, indices[4];

    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    if (rank == 1)
        MPI_Send(cells, 1, MPI_INT, 3, 6, MPI_COMM_WORLD);
    announce();
    if (rank == 0) {
        MPI_Irecv(&cells[0], 1, MPI_INT, 1, 4, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(&cells[1], 1, MPI_INT, 1, 5, reversed, &requests[2]);
        MPI_Recv_init(&cells[2], 1, MPI_INT, 3, 99, MPI_COMM_WORLD, &requests[3]);
        MPI_Waitany(4, requests, &count, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        MPI_Issend(cells, 1, MPI_INT, 0, 7, MPI_COMM_WORLD, &requests[0]);
        MPI_Ibarrier(reversed, &requests[1]);
        MPI_Waitsome(2, requests, &count, indices, MPI_STATUSES_IGNORE);
    } else if (rank == 2) {
        while (in("alternative"))
            pause();
        MPI_Ibarrier(reversed, &requests[0]);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    } else {
        MPI_Irecv(&cells[0], 1, MPI_INT, 0, 8, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(&cells[1], 1, MPI_INT, 1, 6, MPI_COMM_WORLD, &requests[1]);
        MPI_Irecv(&cells[2], 1, MPI_INT, 2, 9, MPI_COMM_WORLD, &requests[2]);
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    }
}

/* Of three ranks. Rank 2 differs in four ways, each on a communicator of its own, and starts them
 * in another order, as it may. */
static void mismatch(void)
{
    MPI_Comm copies[4];
    MPI_Request requests[4];

    for (int i = 0; i < 4; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &copies[i]);
    announce();
    if (rank == 2)
        MPI_Ibarrier(copies[3], &requests[3]);
    MPI_Ibcast(&cells[0], 1, MPI_INT, rank == 2 ? 1 : 0, copies[0], &requests[0]);
    MPI_Iallreduce(&cells[1], &cells[2], 1, MPI_INT, rank == 2 ? MPI_MAX : MPI_SUM, copies[1],
                   &requests[1]);
    MPI_Igather(&cells[3], rank == 2 ? 0 : 1, MPI_INT, &cells[4], 1, MPI_INT, 0, copies[2],
                &requests[2]);
    if (rank != 2)
        MPI_Ibarrier(copies[3], &requests[3]);
    if (rank == 2)
        MPI_Bcast(&cells[7], 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Of three ranks, to be attached to. */
static void wait_in_calls(void)
{
    MPI_Comm reversed;

    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    announce();
    if (rank == 2)
        receive(2, 3, reversed);
    receive(1 - rank, 10 + rank, MPI_COMM_WORLD);
}

/* A signal stops this rank once it has spun for a while in the library. */
static void ask(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    timer_t timer;

    MPI_Send(cells, 1, MPI_INT, 0, 2, MPI_COMM_WORLD);
    timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 200000000}, NULL);
}

/* Of two ranks, which would finish. */
static void answer_late(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1)
        ask();
    receive(1 - rank, 2, MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Send(cells, 1, MPI_INT, 1, 2, MPI_COMM_WORLD);
}

static void *sleep_for_ever(void *data)
{
    for (;;)
        pause();
}

int main(int argc, char **argv)
{
    pthread_t thread;
    int level;

    mode = argv[1];
    MPI_Init_thread(&argc, &argv, in("threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (in("requests") || in("alternative"))
        wait_for_requests();
    if (in("mismatch"))
        mismatch();
    if (in("calls"))
        wait_in_calls();
    if (in("truncated"))
        MPI_Bcast(cells, rank == 0 ? 8 : 2, MPI_INT, 0, MPI_COMM_WORLD);
    announce();
    if (in("threads") && rank == 0)
        pthread_create(&thread, NULL, sleep_for_ever, NULL);
    if (in("threads"))
        receive(1 - rank, 1, MPI_COMM_WORLD);
    if (in("late"))
        answer_late();
    MPI_Finalize();
}
