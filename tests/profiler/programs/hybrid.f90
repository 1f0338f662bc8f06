! Rank 1 has twice the work, and in each rank one of two threads has it all.
module solver
  use omp_lib
  implicit none
contains
  subroutine sweep(x, seconds)
    real(8) :: x, seconds, finish
    integer :: i
    finish = omp_get_wtime() + seconds
    !$omp parallel num_threads(2)
    do while (omp_get_thread_num() == 1 .and. omp_get_wtime() < finish)
      do i = 1, 20000
        x = x*0.5d0 + 1
      end do
    end do
    !$omp end parallel
  end subroutine
end module

subroutine save_results(x)
  use omp_lib
  real(8) :: x(200000), finish
  finish = omp_get_wtime() + 0.5d0
  do while (omp_get_wtime() < finish)
    open(10, status='scratch', form='unformatted')
    write(10) x
    close(10)
  end do
end subroutine

program heat
  use solver
  include 'mpif.h'
  real(8), save :: x(200000) = 1
  integer :: rank, status, step
  call MPI_Init(status)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, status)
  do step = 1, 3
    call sweep(x(1), 0.4d0*(rank + 1))
    call MPI_Barrier(MPI_COMM_WORLD, status) ! WAIT
  end do
  call save_results(x)
  call MPI_Finalize(status)
end program
