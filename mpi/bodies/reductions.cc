#include "mpi/api/arguments.h"
#include "mpi/api/collectives.h"
#include "mpi/coll/reducing.h"

namespace limpid::api {

using namespace mpi;

namespace {

using Algorithm = FunctionRef<void(Schedule&, ConstBytes mine, Bytes result)>;

const BufferArgument& Contribution(const BufferArgument& sendbuf, const BufferArgument& recvbuf) {
  return sendbuf.is_in_place() ? recvbuf : sendbuf;
}

void Run(Communicator& comm, Op& op, const ConstBuffer& mine, const Buffer& result,
         Algorithm algorithm) {
  const Reduction reduction(op, mine.type());
  Schedule schedule(comm.NextCollective(), &reduction);
  algorithm(schedule, schedule.Input(mine), schedule.Output(result));
  schedule.Run();
}

// Both buffer arguments stand for one element.
void ReduceScatter(const BufferArgument& sendbuf, const BufferArgument& recvbuf,
                   std::span<const Count> counts, Op& op, Communicator& comm) {
  const Buffer result = recvbuf.CheckTimes(counts[comm.rank()]);
  coll::Offsets offsets{0};
  Count total = 0;
  for (const Count count : counts) {
    total = CheckedSum(total, count);
    offsets.push_back(CheckedProduct(total, result.type().size()));
  }
  Run(comm, op, Contribution(sendbuf, recvbuf).CheckTimes(total), result,
      [&](Schedule& schedule, ConstBytes mine, Bytes out) {
        coll::ReduceScatter(schedule, mine, offsets, out);
      });
}

}  // namespace

void Reduce(const BufferArgument& sendbuf, const BufferArgument& recvbuf, Op& op, int root,
            Communicator& comm) {
  const bool is_root = comm.rank() == root;
  Run(comm, op, (is_root ? Contribution(sendbuf, recvbuf) : sendbuf).Check(),
      is_root ? recvbuf.Check() : Buffer(), [&](Schedule& schedule, ConstBytes mine, Bytes result) {
        coll::Reduce(schedule, mine, result, root);
      });
}

void Allreduce(const BufferArgument& sendbuf, const BufferArgument& recvbuf, Op& op,
               Communicator& comm) {
  Run(comm, op, Contribution(sendbuf, recvbuf).Check(), recvbuf.Check(), &coll::Allreduce);
}

void Scan(const BufferArgument& sendbuf, const BufferArgument& recvbuf, Op& op,
          Communicator& comm) {
  Run(comm, op, Contribution(sendbuf, recvbuf).Check(), recvbuf.Check(), &coll::Scan);
}

void Exscan(const BufferArgument& sendbuf, const BufferArgument& recvbuf, Op& op,
            Communicator& comm) {
  Run(comm, op, Contribution(sendbuf, recvbuf).Check(),
      comm.rank() == 0 ? Buffer() : recvbuf.Check(), &coll::ExclusiveScan);
}

void Reduce_scatter(const BufferArgument& sendbuf, const BufferArgument& recvbuf,
                    IntegerArray recvcounts, Op& op, Communicator& comm) {
  ReduceScatter(sendbuf, recvbuf, arg::Counts(recvcounts, "recvcounts", comm.size()), op, comm);
}

void Reduce_scatter_block(const BufferArgument& sendbuf, const BufferArgument& recvbuf,
                          Count recvcount, Op& op, Communicator& comm) {
  ReduceScatter(sendbuf, recvbuf, std::vector<Count>(comm.size(), recvcount), op, comm);
}

void Reduce_local(const ConstBuffer& inbuf, const Buffer& inoutbuf, Op& op) {
  Run(*Find<Communicator>(MPI_COMM_SELF), op, inbuf, inoutbuf,
      [&](Schedule& schedule, ConstBytes in, Bytes out) {
        schedule.Reduce(in, schedule.Input(inoutbuf), out);
      });
}

void Op_create(UserFunction user_fn, int commute, MPI_Op& op) {
  if (user_fn.with_count == nullptr) arg::Out(user_fn.with_int, "user_fn");
  op = Publish(*Make<Op>(user_fn, commute != 0));
}

void Op_free(MPI_Op& op) {
  auto& object = Resolve<Op>(op, "op");
  if (object.is_predefined()) RaiseArgument(MPI_ERR_OP, "op", "is predefined, and cannot be freed");
  Withdraw(object, op);
}

void Op_commutative(Op& op, int& commute) { commute = op.commutative; }

}  // namespace limpid::api
