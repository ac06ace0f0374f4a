! Uses mpif.h or, with -DMODULE, the module mpi. It suits any MPI, and needs two ranks or more.
#define CHECK(condition) if (.not. (condition)) call fail(__LINE__)

module plain
#ifdef MODULE
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: rank, ranks, next, previous, e
  integer :: calls = 0
  integer(MPI_ADDRESS_KIND), parameter :: large = 5000000000_MPI_ADDRESS_KIND
contains
  subroutine fail(line)
    integer :: line
    print *, 'failed at line', line
    call MPI_Abort(MPI_COMM_WORLD, 1, e)
  end subroutine

  subroutine messages()
    integer :: sent(3), got(3), requests(2), status(MPI_STATUS_SIZE), statuses(MPI_STATUS_SIZE, 2)
    integer :: number, places(2)
    logical :: flag
    sent = rank
    call MPI_Sendrecv(sent, 2, MPI_INTEGER, next, 7, got, 3, MPI_INTEGER, MPI_ANY_SOURCE, &
                      MPI_ANY_TAG, MPI_COMM_WORLD, status, e)
    call MPI_Get_count(status, MPI_INTEGER, number, e)
    CHECK(e == MPI_SUCCESS .and. got(2) == previous .and. number == 2)
    CHECK(status(MPI_SOURCE) == previous .and. status(MPI_TAG) == 7)
    call MPI_Recv(got, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, status, e)
    CHECK(status(MPI_SOURCE) == MPI_PROC_NULL .and. status(MPI_TAG) == MPI_ANY_TAG)

    call MPI_Barrier(MPI_COMM_WORLD, e)
    requests(1) = MPI_REQUEST_NULL
    call MPI_Irecv(got, 3, MPI_INTEGER, previous, 1, MPI_COMM_WORLD, requests(2), e)
    call MPI_Send(sent, 3, MPI_INTEGER, next, 1, MPI_COMM_WORLD, e)
    call MPI_Waitany(2, requests, number, MPI_STATUS_IGNORE, e)
    CHECK(number == 2 .and. requests(2) == MPI_REQUEST_NULL)
    call MPI_Waitany(2, requests, number, MPI_STATUS_IGNORE, e)
    CHECK(number == MPI_UNDEFINED)
    call MPI_Irecv(got, 3, MPI_INTEGER, previous, 2, MPI_COMM_WORLD, requests(2), e)
    call MPI_Cancel(requests(2), e)
    call MPI_Waitsome(2, requests, number, places, statuses, e)
    call MPI_Test_cancelled(statuses(:, 1), flag, e)
    CHECK(number == 1 .and. places(1) == 2 .and. flag)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, e)
    CHECK(all(MPI_STATUS_IGNORE == 0) .and. all(MPI_STATUSES_IGNORE == 0))
  end subroutine

  subroutine sentinels()
    integer :: total, absolute, graph, sources, destinations
    integer, volatile :: value
    integer(MPI_ADDRESS_KIND) :: address(1)
    logical :: weighted
    total = 1
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, e)
    CHECK(total == ranks)
    value = rank + 40
    call MPI_Get_address(value, address(1), e)
    call MPI_Type_create_struct(1, [1], address, [MPI_INTEGER], absolute, e)
    call MPI_Type_commit(absolute, e)
    call MPI_Bcast(MPI_BOTTOM, 1, absolute, 1, MPI_COMM_WORLD, e)
    call MPI_Type_free(absolute, e)
    CHECK(value == 41 .and. absolute == MPI_DATATYPE_NULL)
    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [previous], MPI_UNWEIGHTED, 1, [next], &
                                        MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph, e)
    call MPI_Dist_graph_neighbors_count(graph, sources, destinations, weighted, e)
    CHECK(sources == 1 .and. .not. weighted)
    call MPI_Comm_free(graph, e)
    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 0, [0], MPI_WEIGHTS_EMPTY, 0, [0], &
                                        MPI_WEIGHTS_EMPTY, MPI_INFO_NULL, .false., graph, e)
    call MPI_Dist_graph_neighbors_count(graph, sources, destinations, weighted, e)
    CHECK(sources == 0 .and. weighted)
    call MPI_Comm_free(graph, e)
  end subroutine

  subroutine strings_and_logicals()
    character(MPI_MAX_OBJECT_NAME) :: name
    character(8) :: value
    integer :: info, length, grid, sizes(2), place(2), topology
    logical :: flag, periods(2)
    call MPI_Comm_set_name(MPI_COMM_WORLD, ' all of us  ', e)
    call MPI_Comm_get_name(MPI_COMM_WORLD, name, length, e)
    CHECK(name == ' all of us' .and. length == 10)
    call MPI_Info_create(info, e)
    call MPI_Info_set(info, ' key ', ' a b ', e)
    value = 'old text'
    call MPI_Info_get(info, 'other', 8, value, flag, e)
    CHECK(value == 'old text' .and. .not. flag)
    call MPI_Info_get(info, 'key', 8, value, flag, e)
    CHECK(value == 'a b' .and. flag)
    call MPI_Info_free(info, e)
    call MPI_Cart_create(MPI_COMM_WORLD, 2, [ranks, 1], [.false., .true.], .false., grid, e)
    call MPI_Cart_get(grid, 2, sizes, periods, place, e)
    call MPI_Topo_test(grid, topology, e)
    CHECK(all(periods .eqv. [.false., .true.]) .and. topology == MPI_CART)
    call MPI_Comm_free(grid, e)
  end subroutine

  subroutine keep_longer(in, inout, length, datatype)
    integer :: length, datatype, in(length), inout(length)
    CHECK(datatype == MPI_INTEGER)
    inout = merge(in, inout, abs(in) > abs(inout))
  end subroutine

  subroutine note_error(comm, code)
    integer :: comm, code
    CHECK(comm == MPI_COMM_WORLD .and. code == MPI_ERR_RANK)
    calls = calls + 1
  end subroutine

  subroutine add_state(comm, key, state, old, new, flag, ierror)
    integer :: comm, key, ierror
    integer(MPI_ADDRESS_KIND) :: state, old, new
    logical :: flag
    CHECK(comm == MPI_COMM_WORLD .and. key /= MPI_KEYVAL_INVALID)
    new = old + state
    flag = .true.
    ierror = MPI_SUCCESS
  end subroutine

  subroutine describe(state, status, ierror)
    integer(MPI_ADDRESS_KIND) :: state
    integer :: status(MPI_STATUS_SIZE), ierror
    status(MPI_TAG) = int(state)
    call MPI_Status_set_elements(status, MPI_REAL, 3, ierror)
  end subroutine

  subroutine release(state, ierror)
    integer(MPI_ADDRESS_KIND) :: state
    integer :: ierror
    state = 0
    ierror = MPI_SUCCESS
  end subroutine

  subroutine callbacks()
    integer :: op, longest, handler, code, request, status(MPI_STATUS_SIZE), number
    integer(MPI_ADDRESS_KIND), volatile :: state
    call MPI_Op_create(keep_longer, .true., op, e)
    call MPI_Allreduce(-rank, longest, 1, MPI_INTEGER, op, MPI_COMM_WORLD, e)
    CHECK(longest == 1 - ranks)
    call MPI_Op_free(op, e)
    call MPI_Comm_create_errhandler(note_error, handler, e)
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler, e)
    call MPI_Send(op, 1, MPI_INTEGER, ranks, 0, MPI_COMM_WORLD, code)
    CHECK(code == MPI_ERR_RANK .and. calls == 1)
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL, e)
    call MPI_Errhandler_free(handler, e)
    state = 9
    call MPI_Grequest_start(describe, release, release, state, request, e)
    call MPI_Grequest_complete(request, e)
    call MPI_Wait(request, status, e)
    call MPI_Get_count(status, MPI_REAL, number, e)
    CHECK(status(MPI_TAG) == 9 .and. number == 3 .and. state == 0)
  end subroutine

  subroutine attributes()
    integer :: key, copied, copy, window, memory(4)
    integer(MPI_ADDRESS_KIND) :: value
    logical :: flag
    call MPI_Comm_create_keyval(add_state, MPI_COMM_NULL_DELETE_FN, key, large, e)
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, copied, large, e)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, key, large, e)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, copied, -large, e)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy, e)
    call MPI_Comm_get_attr(copy, key, value, flag, e)
    CHECK(flag .and. value == 2 * large)
    call MPI_Comm_get_attr(copy, copied, value, flag, e)
    CHECK(flag .and. value == -large)
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_HOST, value, flag, e)
    CHECK(flag .and. value == MPI_PROC_NULL)
    call MPI_Win_create(memory, 16_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, copy, window, e)
    call MPI_Win_get_attr(window, MPI_WIN_SIZE, value, flag, e)
    CHECK(value == 16)
    call MPI_Win_get_attr(window, MPI_WIN_CREATE_FLAVOR, value, flag, e)
    CHECK(value == MPI_WIN_FLAVOR_CREATE)
    call MPI_Win_fence(MPI_MODE_NOPRECEDE, window, e)
    call MPI_Put(rank, 1, MPI_INTEGER, next, 2_MPI_ADDRESS_KIND, 1, MPI_INTEGER, window, e)
    call MPI_Win_fence(MPI_MODE_NOSUCCEED + MPI_MODE_NOPUT, window, e)
    CHECK(memory(3) == previous)
    call MPI_Win_free(window, e)
    call MPI_Comm_free(copy, e)
    call MPI_Comm_free_keyval(key, e)
    call MPI_Comm_free_keyval(copied, e)
  end subroutine

  ! Each child answers with its number of arguments. Only the root sets the names.
  subroutine spawns()
    character(4096) :: programs(2)
    character(8) :: words(2, 3)
    integer :: children, codes(2)
    if (rank == 0) then
      call get_command_argument(0, programs(1))
      programs(2) = programs(1)
      words(1, :) = ['one     ', '        ', 'ignored ']
      words(2, :) = ['one two ', 'three   ', '        ']
    end if
    call MPI_Comm_spawn(programs(1), MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, children, &
                        MPI_ERRCODES_IGNORE, e)
    call expect([0])
    call MPI_Comm_spawn_multiple(2, programs, words, [1, 1], [MPI_INFO_NULL, MPI_INFO_NULL], 0, &
                                 MPI_COMM_WORLD, children, codes, e)
    CHECK(all(codes == MPI_SUCCESS))
    call expect([1, 2])
    call MPI_Comm_spawn_multiple(1, programs, MPI_ARGVS_NULL, [1], [MPI_INFO_NULL], 0, &
                                 MPI_COMM_WORLD, children, MPI_ERRCODES_IGNORE, e)
    call expect([0])
  contains
    subroutine expect(counts)
      integer :: counts(:), answers(size(counts))
      call MPI_Allgather(rank, 1, MPI_INTEGER, answers, 1, MPI_INTEGER, children, e)
      CHECK(all(answers == counts))
      call MPI_Comm_disconnect(children, e)
    end subroutine
  end subroutine
end module

program main
  use plain
  implicit none
  integer :: parent, level, parents(64)
  character(8) :: word
  call MPI_Init_thread(MPI_THREAD_SERIALIZED, level, e)
  CHECK(level == MPI_THREAD_SERIALIZED)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, e)
  next = mod(rank + 1, ranks)
  previous = mod(rank + ranks - 1, ranks)
  call get_command_argument(1, word)
  call MPI_Comm_get_parent(parent, e)
  if (parent /= MPI_COMM_NULL) then
    call MPI_Allgather(command_argument_count(), 1, MPI_INTEGER, parents, 1, MPI_INTEGER, parent, e)
    call MPI_Comm_disconnect(parent, e)
  else
    call messages()
    call sentinels()
    call strings_and_logicals()
    call callbacks()
    call attributes()
    if (word == 'spawn') call spawns()
    CHECK(MPI_Wtime() > 0)
    if (rank == 0) print '(a)', 'passed'
  end if
  call MPI_Finalize(e)
end program
