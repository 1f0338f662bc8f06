! Of five ranks: 0 to 2 wait for each other's messages, and 3 and 4 call different collectives.
program hangs
#include "binding.F90"
    integer :: rank, error, which, first(1), second(1)
    HANDLE(MPI_Request) :: requests(2)
    HANDLE(MPI_Comm) :: pair, world

    call MPI_Init(error)
    world = MPI_COMM_WORLD
    call MPI_Comm_rank(world, rank, error)
    call MPI_Comm_split(world, rank / 3, 0, pair, error)
    print '(a)', 'hanging'
    flush (6)
    if (rank == 0) then
        call MPI_Irecv(first, 1, MPI_INTEGER, 1, 4, world, requests(1), error)
        call MPI_Irecv(second, 1, MPI_INTEGER, 2, 5, world, requests(2), error)
        call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE, error) ! ANY
    else if (rank < 3) then
        call MPI_Recv(first, 1, MPI_INTEGER, mod(rank + 1, 3), &
                      10 + rank, world, MPI_STATUS_IGNORE, error)
    else if (rank == 3) then
        call MPI_Allreduce(first, second, 1, MPI_INTEGER, MPI_SUM, pair, error)
    else
        call MPI_Barrier(pair, error)
    end if
    call MPI_Barrier(world, error)
    call MPI_Finalize(error)
end program
