! Fortran's variables as buffers, and the arguments of mpif.h. One job bears all the bugs.

module fields
  implicit none
  real :: pressure(6) = 0, spare(6) = 0
end module

subroutine give(buffer, count, datatype)
  implicit none
  include 'mpif.h'
  integer :: buffer(1), count, datatype, position, ierror
  character :: packed(512)
  position = 0
  call MPI_Pack(buffer, count, datatype, packed, 512, position, MPI_COMM_WORLD, ierror)
end subroutine

subroutine buffers(bug)
  use fields
  implicit none
  include 'mpif.h'
  logical :: bug
  real(8) :: sums(4), first, second
  real(8), allocatable :: heap(:)
  integer :: ierror
  common /state/ first, second
  sums = 0
  allocate (heap(4), source=0d0)
  call MPI_Bcast(sums, 4, merge(MPI_REAL, MPI_REAL8, bug), 0, MPI_COMM_SELF, ierror)  ! [variable-type error]
  call give(sums, 4, merge(MPI_INTEGER, MPI_REAL8, bug))  ! [variable-type warning]
  call MPI_Bcast(heap, 4, merge(MPI_REAL, MPI_REAL8, bug), 0, MPI_COMM_SELF, ierror)  ! [variable-type warning]
  call give(pressure(3), merge(5, 4, bug), MPI_REAL)  ! [variable-overrun error]
  call give(first, merge(2, 1, bug), MPI_REAL8)  ! [variable-overrun warning]
  call give(second, merge(2, 1, bug), MPI_REAL8)  ! [variable-overrun error]
end subroutine

subroutine legal()
  implicit none
  include 'mpif.h'
  real(8) :: work(8), grid(4, 3)
  integer :: iwork(16), head(2), tail(6), statuses(MPI_STATUS_SIZE, 2), requests(2), ierror
  complex :: wave(2)
  equivalence (work, iwork), (head(2), tail(1))
  work = 0
  grid = 0
  head = 0
  tail = 0
  wave = 0
  requests = MPI_REQUEST_NULL
  call give(work, 16, MPI_INTEGER)
  call give(head, 7, MPI_INTEGER)
  call give(grid(3, 1), 10, MPI_DOUBLE_PRECISION)
  call give(wave, 4, MPI_REAL)
  call MPI_Wait(requests(1), statuses(1, 2), ierror)
  call MPI_Waitall(2, requests, statuses, ierror)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
end subroutine

subroutine arguments()
  implicit none
  include 'mpif.h'
  integer :: status, rest(32), requests(2), narrow, ierror
  integer(8) :: wide
  common /results/ status, rest
  requests = MPI_REQUEST_NULL
  call MPI_Barrier(MPI_COMM_SELF, ierror)
  call MPI_Barrier(MPI_COMM_SELF)  ! [fortran-argument error]
  call MPI_Wait(requests(1), status, ierror)  ! [fortran-argument error]
  call MPI_Comm_rank(MPI_COMM_SELF, wide, ierror)  ! [fortran-argument error]
  call MPI_Type_get_extent(MPI_REAL, rest, wide, ierror)  ! [fortran-argument error]
  call MPI_Comm_size(MPI_COMM_SELF, narrow, wide)  ! [fortran-argument error]
end subroutine

program variables
  implicit none
  include 'mpif.h'
  integer :: ierror
  call MPI_Init(ierror)
  call buffers(command_argument_count() > 0)
  call legal()
  if (command_argument_count() > 0) call arguments()
  call MPI_Finalize(ierror)
end program
