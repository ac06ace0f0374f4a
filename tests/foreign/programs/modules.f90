! What another MPI's Fortran modules have beyond mpif.h, on two ranks.

subroutine with_pointers()
  use, intrinsic :: iso_c_binding
  use mpi
  implicit none
  type(c_ptr) :: address
  integer(MPI_ADDRESS_KIND) :: bytes = 16
  integer :: window, size, ierror
  real(8) :: reals(2)
  call MPI_Win_allocate(bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, address, window, ierror)
  if (.not. c_associated(address)) error stop 1
  call MPI_Win_free(window, ierror)
  call MPI_Sizeof(reals, size, ierror)
  if (size /= 8) error stop 2
end subroutine

program modules
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
  type(MPI_Comm) :: comm
  type(MPI_Request) :: requests(2)
  type(MPI_Status) :: status
  type(c_ptr) :: detached
  integer(MPI_ADDRESS_KIND) :: first, second
  integer :: rank, index, size, position, values(4), packed(4)
  integer, asynchronous :: got
  character, target :: room(1000)
  character(MPI_MAX_OBJECT_NAME) :: name
  complex(8) :: wave
  call MPI_Init()
  call with_pointers()
  call MPI_Comm_dup(MPI_COMM_WORLD, comm)
  call MPI_Comm_rank(comm, rank)
  call MPI_Buffer_attach(room, 1000)
  requests(1) = MPI_REQUEST_NULL
  call MPI_Irecv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, 5, comm, requests(2))
  call MPI_Bsend(rank, 1, MPI_INTEGER, 1 - rank, 5, comm)
  call MPI_Waitany(2, requests, index, status)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
  call MPI_F_sync_reg(got)
  if (got /= 1 - rank .or. status%MPI_SOURCE /= got .or. status%MPI_TAG /= 5) error stop 3
  call MPI_Buffer_detach(detached, size)
  if (size /= 1000) error stop 4  ! With MPICH 4.0 itself, the address does not come back.
  values = [1, 2, 3, 4]
  call MPI_Allreduce(MPI_IN_PLACE, values(1:4:2), 2, MPI_INTEGER, MPI_SUM, comm)
  if (any(values /= [2, 2, 6, 4])) error stop 5
  call MPI_Get_address(values(1), first)
  call MPI_Get_address(values(3), second)
  position = 0
  call MPI_Pack(values, 4, MPI_INTEGER, packed, 16, position, comm)
  if (second - first /= 8 .or. any(packed /= values)) error stop 6
  call MPI_Sizeof(wave, size)
  call MPI_Comm_get_name(MPI_COMM_SELF, name, position)
  if (size /= 16 .or. name /= 'MPI_COMM_SELF' .or. comm == MPI_COMM_WORLD) error stop 7
  call MPI_Comm_free(comm)
  if (comm /= MPI_COMM_NULL .or. MPI_Wtime() <= 0) error stop 8
  call MPI_Finalize()
  if (rank == 0) print '(a)', 'passed'
end program
