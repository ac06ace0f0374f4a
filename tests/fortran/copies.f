C     In fixed form. With an argument, nonblocking calls get sections
C     with gaps, of which the compiler makes copies.
      program copies
      implicit none
      include 'mpif.h'
      integer out(99), got(99), two(2), step, self, ints, e
      step = 1 + command_argument_count()
      out = 5
      call MPI_Init(e)
      self = MPI_COMM_SELF
      ints = MPI_INTEGER
      call MPI_Irecv(got(::step), 9, ints, 0, 0, self, two(1), e) ! [in]
      call MPI_Isend(out(::step), 9, ints, 0, 0, self, two(2), e) ! [to]
      call MPI_Waitall(2, two, MPI_STATUSES_IGNORE, e)
      call MPI_Finalize(e)
      end
