! With one argument, two arrays are changed while a module is sending them. With two, it crashes.
module messages
  use mpi
  implicit none
contains
  subroutine start_send(values, request)
    integer, asynchronous :: values(4)
    integer :: request, ierror
    call MPI_Isend(values, 4, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request, ierror)
  end subroutine
end module

program weather
  use messages
  implicit none
  integer, asynchronous :: north(4) = 0, south(4) = 0
  integer :: room(4), requests(2), i, ierror
  integer, pointer :: nowhere => null()
  call MPI_Init(ierror)
  if (command_argument_count() == 2) nowhere = 1  ! [crash]
  call start_send(north, requests(1))  ! [north]
  call start_send(south, requests(2))  ! [south]
  north(1) = command_argument_count()
  south(4) = command_argument_count()
  do i = 1, 2
    call MPI_Recv(room, 4, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE, ierror)
  end do
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
  call MPI_Finalize(ierror)
end program
