! Its first argument names a fault, which the odd ranks commit.
program faults
   use mpi
   implicit none
   character(len=16) :: fault
   integer :: rank, total, status
   integer, allocatable :: kept(:)

   call mpi_init(status)
   call mpi_comm_rank(mpi_comm_world, rank, status)
   call mpi_allreduce(rank, total, 1, mpi_integer, mpi_sum, mpi_comm_world, status)
   call get_command_argument(1, fault)
   if (mod(rank, 2) == 0) fault = ''
   allocate (kept(rank + 1))
   call commit(4)
   call mpi_finalize(status)
contains
   subroutine commit(length)
      integer, intent(in) :: length
      real(8), allocatable :: field(:)
      real(8), pointer :: lost(:)
      integer :: i

      allocate (field(length))
      field = 1
      if (fault == 'overrun') field(length + 1) = 2 ! OVERRUN
      do i = 1, merge(8, 0, fault == 'leak')
         allocate (lost(100)) ! LEAK
      end do
      print *, sum(field)
   end subroutine
end program
