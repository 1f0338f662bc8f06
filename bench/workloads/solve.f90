! Usage: solve [PROBLEM SIZE]...
! Solves seeded random problems with LAPACK, and prints a norm of each answer.
program solve
  implicit none
  character(20) :: problem, word
  integer :: seed(4) = [1, 2, 3, 5], argument, n

  do argument = 1, command_argument_count(), 2
    call get_command_argument(argument, problem)
    call get_command_argument(argument + 1, word)
    read (word, *) n
    print '(a, i6, es15.6)', problem, n, answer(n)
  end do

contains

  double precision function answer(n)
    integer, intent(in) :: n
    double precision, allocatable :: a(:, :), b(:, :), u(:, :), v(:, :), x(:), y(:), z(:), work(:)
    integer :: pivots(n), info, i

    allocate (a(n, n), b(n, n), u(n, n), v(n, n), x(n), y(n), z(n), work(200*n))
    call dlarnv(2, seed, n*n, a)
    call dlarnv(2, seed, n*n, b)
    call dlarnv(2, seed, n, x)
    select case (problem)
    case ('lu')
      call dgesv(n, 1, a, n, pivots, x, n, info)
    case ('cholesky')
      do i = 1, n
        a(i, i) = n
      end do
      call dposv('L', n, 1, a, n, x, n, info)
    case ('band')
      a(2*(n/4) + 1, :) = n
      call dgbsv(n, n/4, n/4, 1, a, n, pivots, x, n, info)
    case ('least-squares')
      call dgels('N', n, 3*n/4, 1, a, n, x, n, work, size(work), info)
    case ('symmetric')
      call dsyev('V', 'U', n, a, n, x, work, size(work), info)
    case ('singular')
      call dgesvd('A', 'A', n, n, a, n, x, u, n, v, n, work, size(work), info)
    case ('general')
      call dgeev('N', 'V', n, a, n, x, y, u, n, v, n, work, size(work), info)
    case ('pencil')
      call dggev('N', 'V', n, a, n, b, n, x, y, z, u, n, v, n, work, size(work), info)
      x = hypot(x, y)/z
    case default
      error stop 'unknown problem'
    end select
    if (info /= 0) error stop 'no solution'
    answer = norm2(x)
  end function
end program
