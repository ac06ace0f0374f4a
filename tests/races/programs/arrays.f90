! An array assignment, and OpenMP. With an argument, both race.
program arrays
  use mpi_f08
  implicit none
  real, asynchronous :: field(4, 3)
  real :: halo(4), other(4)
  integer :: provided, first
  type(MPI_Request) :: request

  call MPI_Init_thread(MPI_THREAD_SERIALIZED, provided)
  first = 2 - command_argument_count()
  field = 1
  call MPI_Isend(field(:, 1), 4, MPI_REAL, 0, 0, MPI_COMM_SELF, request)  ! [send]
  field(:, first:) = 0.5 * field(:, first:)  ! [assign]
  call MPI_Recv(halo, 4, MPI_REAL, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)
  call MPI_Wait(request, MPI_STATUS_IGNORE)

  !$omp parallel sections num_threads(1)
  !$omp section
  call MPI_Allreduce(MPI_IN_PLACE, field(:, 1), 4, MPI_REAL, MPI_SUM, MPI_COMM_SELF)  ! [sum]
  !$omp section
  other = field(:, first)  ! [copy]
  !$omp end parallel sections
  if (other(1) < halo(1) - 9) stop 1
  call MPI_Finalize()
end program
