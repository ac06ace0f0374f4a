#include "mpi/api/arguments.h"
#include "mpi/api/collectives.h"
#include "mpi/check/checker.h"
#include "mpi/coll/reducing.h"

namespace limpid::api {

using namespace mpi;

namespace {

using Algorithm = FunctionRef<void(Schedule&, ConstBytes mine, Bytes result)>;

// The buffers of a reduction on this rank.
struct Operands {
  Operands(const BufferArgument& sendbuf, const BufferArgument& recvbuf, const Buffer& its_result,
           Count copies = 1)
      : in_place(sendbuf.is_in_place()),
        mine((in_place ? recvbuf : sendbuf).CheckTimes(copies)),
        result(its_result) {}

  bool in_place;
  Buffer mine;
  Buffer result;
};

void Run(Communicator& comm, Op& op, const Operands& operands, Algorithm algorithm,
         int root = MPI_UNDEFINED) {
  const Reduction reduction(op, operands.mine.type());
  Schedule schedule(comm.NextCollective({root, op.name, {&operands.mine, 1}}), &reduction);
  schedule.AllowInPlace(operands.in_place);
  if (root != MPI_UNDEFINED && root != comm.rank()) schedule.RelayToRoot();
  algorithm(schedule, schedule.Input(operands.mine), schedule.Output(operands.result));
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
  Run(comm, op, {sendbuf, recvbuf, result, total},
      [&](Schedule& schedule, ConstBytes mine, Bytes out) {
        coll::ReduceScatter(schedule, mine, offsets, out);
      });
}

}  // namespace

void Reduce(const BufferArgument& sendbuf, const BufferArgument& recvbuf, Op& op, int root,
            Communicator& comm) {
  const bool is_root = comm.rank() == root;
  Run(
      comm, op, {sendbuf, is_root ? recvbuf : sendbuf, is_root ? recvbuf.Check() : Buffer()},
      [&](Schedule& schedule, ConstBytes mine, Bytes result) {
        coll::Reduce(schedule, mine, result, root);
      },
      root);
}

void Allreduce(const BufferArgument& sendbuf, const BufferArgument& recvbuf, Op& op,
               Communicator& comm) {
  Run(comm, op, {sendbuf, recvbuf, recvbuf.Check()}, &coll::Allreduce);
}

void Scan(const BufferArgument& sendbuf, const BufferArgument& recvbuf, Op& op,
          Communicator& comm) {
  Run(comm, op, {sendbuf, recvbuf, recvbuf.Check()}, &coll::Scan);
}

void Exscan(const BufferArgument& sendbuf, const BufferArgument& recvbuf, Op& op,
            Communicator& comm) {
  Run(comm, op, {sendbuf, recvbuf, comm.rank() == 0 ? Buffer() : recvbuf.Check()},
      &coll::ExclusiveScan);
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
  if constexpr (kChecked)
    check::RequireDisjoint({&inbuf, 1}, {static_cast<const ConstBuffer*>(&inoutbuf), 1});
  const Reduction reduction(op, inbuf.type());
  Schedule schedule(Find<Communicator>(MPI_COMM_SELF)->NextCollective(), &reduction);
  schedule.AllowInPlace(true);
  schedule.Reduce(schedule.Input(inbuf), schedule.Input(inoutbuf), schedule.Output(inoutbuf));
  schedule.Run();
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
