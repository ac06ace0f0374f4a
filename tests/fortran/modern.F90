! Uses the module mpi_f08, with array sections. It needs two ranks or more.
#define CHECK(condition) if (.not. (condition)) call fail(__LINE__)

module modern
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
  integer :: rank, ranks, next, previous

  interface
    ! In mixed.c.
    integer(c_int) function exchange_attributes(comm, key) bind(C)
      import
      integer(c_int), value :: comm, key
    end function
    integer(c_int) function is_ignored(status) bind(C)
      import
      type(MPI_Status) :: status
    end function
  end interface
contains
  subroutine fail(line)
    integer :: line
    print *, 'failed at line', line
    call MPI_Abort(MPI_COMM_WORLD, 1)
  end subroutine

  function cube(owner)
    integer :: owner, cube(4, 5, 6), i
    cube = reshape([(1000 * owner + i, i = 1, 120)], shape(cube))
  end function

  subroutine sections_in_messages()
    integer, asynchronous :: sent(4, 5, 6), got(4, 5, 6)
    integer :: expected(4, 5, 6), theirs(4, 5, 6), code, class
    type(MPI_Request) :: requests(2)
    type(MPI_Status) :: statuses(2)
    type(MPI_Datatype) :: every_other
    integer(MPI_COUNT_KIND) :: number
    sent = cube(rank)
    theirs = cube(previous)
    got = 0
    expected = 0
    call MPI_Irecv(got(4:1:-2, :, 2:3), 20, MPI_INTEGER, previous, 0, MPI_COMM_WORLD, requests(1))
    call MPI_Isend(sent(:, 1:5:4, 1:6:2), 18_MPI_COUNT_KIND, MPI_INTEGER, next, 0, &
                   MPI_COMM_WORLD, requests(2))
    got(1, :, :) = -1  ! The gaps stay ours.
    call MPI_Waitall(2, requests, statuses)
    call MPI_Get_count(statuses(1), MPI_INTEGER, number)
    expected(1, :, :) = -1
    expected(4:1:-2, :, 2:3) = reshape(pack(theirs(:, 1:5:4, 1:6:2), .true., [(0, code = 1, 24)]) &
                                       * merge(1, 0, [(code <= 18, code = 1, 24)]), [2, 5, 2])
    CHECK(all(got == expected) .and. number == 18 .and. statuses(1)%MPI_SOURCE == previous)
    CHECK(all(requests == MPI_REQUEST_NULL))

    call MPI_Type_vector(3, 1, 2, MPI_INTEGER, every_other)
    call MPI_Type_commit(every_other)
    call MPI_Sendrecv(sent(2, :, 1), 1, every_other, next, 0, got, 3, MPI_INTEGER, previous, 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    CHECK(all(got(1:3, 1, 1) == theirs(2, 1:5:2, 1)))
    call MPI_Type_free(every_other)

    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN)
    call MPI_Send(sent(2, :, 1), 6, MPI_INTEGER, next, 0, MPI_COMM_WORLD, ierror=code)
    call MPI_Error_class(code, class)
    CHECK(class == MPI_ERR_COUNT)
    call MPI_Buffer_attach(got(1, :, 1), 20, code)
    CHECK(code == MPI_ERR_BUFFER)
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL)
  end subroutine

  subroutine keep_larger(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer :: len
    type(MPI_Datatype) :: datatype
    integer, pointer :: in(:), inout(:)
    CHECK(datatype == MPI_INTEGER)
    call c_f_pointer(invec, in, [len])
    call c_f_pointer(inoutvec, inout, [len])
    inout = max(in, inout)
  end subroutine

  subroutine sections_in_collectives()
    integer, asynchronous :: table(3, 2 * ranks), mine(4, 5, 6), top(2, 5)
    integer :: highest(4, 5, 6), i
    integer, allocatable :: at_root(:)
    type(MPI_Request) :: request
    type(MPI_Op) :: op
    table = -1
    table(2, 2 * rank + 1:2 * rank + 2) = rank
    call MPI_Iallgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, table(2, :), 2, MPI_INTEGER, &
                        MPI_COMM_WORLD, request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    CHECK(all(table(2, :) == [(i / 2, i = 0, 2 * ranks - 1)]) .and. all(table(1:3:2, :) == -1))

    call MPI_Op_create(keep_larger, .true., op)
    call MPI_Allreduce_init(mine(3, :, 2), top(2, :), 5, MPI_INTEGER, op, MPI_COMM_WORLD, &
                            MPI_INFO_NULL, request)
    mine = cube(rank)
    highest = cube(ranks - 1)
    call MPI_Start(request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    CHECK(all(top(2, :) == highest(3, :, 2)))
    call MPI_Request_free(request)
    call MPI_Op_free(op)

    if (rank == 0) allocate(at_root(ranks))
    call MPI_Gather(rank, 1, MPI_INTEGER, at_root, 1, MPI_INTEGER, 0, MPI_COMM_WORLD)
    if (rank == 0) then
      CHECK(at_root(ranks) == ranks - 1)
    end if
  end subroutine

  subroutine windows()
    type(c_ptr) :: base
    type(MPI_Win) :: window
    integer, pointer, asynchronous :: memory(:)
    integer, asynchronous :: sent(4, 5, 6)
    integer :: theirs(4, 5, 6), size
    sent = cube(rank)
    theirs = cube(previous)
    call MPI_Sizeof(1d0, size)
    CHECK(size == 8)
    call MPI_Win_allocate(24_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, base, window)
    call c_f_pointer(base, memory, [6])
    call MPI_Win_fence(assert=0, win=window)
    call MPI_Put(sent(1, 2, :), 6, MPI_INTEGER, next, 0_MPI_ADDRESS_KIND, 6, MPI_INTEGER, window)
    call MPI_Win_fence(0, window)
    call MPI_F_sync_reg(memory)
    CHECK(all(memory == theirs(1, 2, :)))
    call MPI_Win_free(window)
  end subroutine

  subroutine with_c()
    integer :: key, size
    integer(MPI_ADDRESS_KIND) :: value
    logical :: flag
    type(c_ptr) :: address
    call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, key, &
                                0_MPI_ADDRESS_KIND)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, key, 42_MPI_ADDRESS_KIND)
    CHECK(exchange_attributes(MPI_COMM_WORLD%MPI_VAL, key) == 42)
    call MPI_Comm_get_attr(MPI_COMM_WORLD, key, value, flag)
    CHECK(flag .and. value == 17)
    call MPI_Comm_free_keyval(key)
    CHECK(is_ignored(MPI_STATUS_IGNORE) == 1 .and. is_ignored(MPI_STATUSES_IGNORE(1)) == 0)
    call MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0)
    call MPI_Buffer_detach(address, size)
    call MPI_Get_address(MPI_BOTTOM, value)
    CHECK(value == 0 .and. transfer(address, value) == loc(MPI_BUFFER_AUTOMATIC))
  end subroutine
end module

program main
  use modern
  implicit none
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call PMPI_Comm_size(MPI_COMM_WORLD, ranks)
  next = mod(rank + 1, ranks)
  previous = mod(rank + ranks - 1, ranks)
  call sections_in_messages()
  call sections_in_collectives()
  call windows()
  call with_c()
  if (rank == 0 .and. MPI_SUBARRAYS_SUPPORTED) print '(a)', 'passed'
  call MPI_Finalize()
end program
