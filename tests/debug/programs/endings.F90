! Each rank ends in a way of its own.
program endings
#include "binding.F90"
    integer :: rank, error, cells(2)
    character(3) :: word = 'abc'

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    if (rank == 1) stop 'bad input' ! STOP
    if (rank == 2) error stop 4 ! ERROR
    if (rank == 3) cells(rank) = 1 ! BOUNDS
    if (rank == 4) read (word, *) cells(1) ! READ
    if (rank == 5) call MPI_Abort(MPI_COMM_WORLD, 3, error) ! ABORT
    if (rank == 6) call MPI_Send(cells, 1, MPI_INTEGER, 99, 0, MPI_COMM_WORLD, error) ! INVALID
end program
