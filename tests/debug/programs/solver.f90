! A job with what Fortran programs are made of. Tests find lines by their marks.
module grid
    implicit none
    type particle
        integer :: id, size = 5
        real(8) :: position(3)
        real(8), allocatable :: history(:)
    end type
    real(8), allocatable :: field(:, :), spare(:)
    integer :: me, sweeps = 0, kind = 3
contains
    subroutine relax(part, weight)
        real(8), intent(inout) :: part(:, :)
        real(8), intent(in) :: weight
        sweeps = sweeps + 1 ! RELAX
        part(1, 1) = part(1, 1) * weight ! WEIGH
    end subroutine

    subroutine accumulate(total)
        integer, intent(out) :: total
        integer :: slot, own, shares(2), rank
        rank = me
        shares = 0 ! RANKED
        !$omp parallel do num_threads(2) private(own) shared(shares)
        do slot = 1, 2
            own = 10 * slot + me
            shares(slot) = own ! SHARE
        end do
        total = sum(shares)
    end subroutine
end module

program solver
    use mpi_f08
    use grid
    implicit none
    type(particle) :: probe
    real(8), target :: line(10)
    real(8), pointer :: backwards(:)
    real(8) :: zero = 0
    integer :: i, j, total, step
    character(len=16) :: mode

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, me)
    call get_command_argument(1, mode)
    allocate (field(0:9, -2:47), probe%history(300))
    forall (i=0:9, j=-2:47) field(i, j) = 100 * j + i
    line = [(i, i=1, 10)]
    backwards => line(10:1:-3)
    probe%id = 7
    probe%position = [1, 2, 3]
    probe%history = [(i, i=1, 300)]
    if (me == 1) then
        field(4, 40) = zero / zero
        probe%history(260) = -1
    end if
    do step = 1, 3
        call relax(field(0:9:2, :), 1d0) ! CALL
    end do
    call accumulate(total)
    if (mode == 'crash' .and. me == 1) call abort() ! ABORT
    if (mode == 'wait') print '(a)', 'waiting'
    flush (6)
    do while (mode == 'wait' .and. access('enough', ' ') /= 0)
        call sleep(1) ! WAIT
    end do
    call MPI_Barrier(MPI_COMM_WORLD) ! BARRIER
    print '(a, i0)', 'total ', total
    call MPI_Finalize()
end program
