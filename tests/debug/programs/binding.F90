! Chooses one of MPI's three Fortran bindings, by BINDING.
#if BINDING == 2008
    use mpi_f08
    implicit none
#define HANDLE(kind) type(kind)
#elif BINDING == 90
    use mpi
    implicit none
#define HANDLE(kind) integer
#else
    implicit none
    include 'mpif.h'
#define HANDLE(kind) integer
#endif
