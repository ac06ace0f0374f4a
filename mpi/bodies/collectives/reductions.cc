#include "mpi/api/arguments.h"
#include "mpi/api/collectives.h"
#include "mpi/coll/collective.h"
#include "mpi/coll/flat.h"
#include "mpi/coll/movement.h"
#include "mpi/coll/reducing.h"
#include "mpi/coll/unscheduled.h"

namespace limpid::api {

using namespace mpi;

namespace {

using Algorithm = FunctionRef<void(Schedule&, ConstBytes mine, Bytes result)>;

// The buffers of a reduction on this rank.
struct Operands {
  // `copies` of the input make one contribution.
  static Operands Of(const BufferArgument& sendbuf, const BufferArgument& recvbuf,
                     const Buffer& result, const Communicator& comm, Count copies = 1) {
    const bool in_place = sendbuf.is_in_place() && !comm.is_inter();
    const Buffer mine = (in_place ? recvbuf : sendbuf).CheckTimes(copies);
    if (!in_place) RejectAlias(mine, result, comm);
    return {mine, result, in_place};
  }

  Buffer mine;
  Buffer result;
  bool in_place = false;
};

void Run(Communicator& comm, Op& op, const Operands& operands, const Launch& launch,
         Algorithm algorithm, int root = MPI_UNDEFINED) {
  const Reduction reduction(op, operands.mine.type());
  Collective call(launch, comm, {root, op.name, {&operands.mine, 1}});
  call->set_reduction(reduction);
  call->AllowInPlace(operands.in_place);
  algorithm(*call, call->Input(operands.mine), call->Output(operands.result));
  call.Run();
}

// On an intercommunicator: reduces this group's data, and sends it to a rank of the other.
void ReduceAcross(Schedule& schedule, ConstBytes mine, int receiver) {
  const Bytes sum = schedule.Scratch(schedule.rank() == 0 ? mine.size() : 0);
  coll::Reduce(schedule, mine, sum, 0);
  if (schedule.rank() == 0) schedule.SendToPeer(receiver, sum);
}

// Gives rank 0 the other group's result.
void SwapResults(Schedule& schedule, ConstBytes mine, Bytes theirs) {
  ReduceAcross(schedule, mine, 0);
  if (schedule.rank() == 0) schedule.ReceiveFromPeer(0, theirs);
  schedule.Await();
}

void AllreduceAcross(Schedule& schedule, ConstBytes mine, Bytes result) {
  SwapResults(schedule, mine, result);
  coll::Broadcast(schedule, result, 0);
}

// Both buffer arguments stand for one element.
void ReduceScatter(const BufferArgument& sendbuf, const BufferArgument& recvbuf,
                   std::span<const Count> counts, Op& op, Communicator& comm,
                   const Launch& launch) {
  const Buffer result = recvbuf.CheckTimes(counts[comm.rank()]);
  coll::Offsets offsets{0};
  offsets.reserve(counts.size() + 1);
  Count total = 0;
  for (const Count count : counts) {
    total = CheckedSum(total, count);
    offsets.push_back(CheckedProduct(total, result.type().declared().size()));
  }
  Run(comm, op, Operands::Of(sendbuf, recvbuf, result, comm, total), launch,
      [&](Schedule& schedule, ConstBytes mine, Bytes out) {
        if (!comm.is_inter()) {
          coll::ReduceScatter(schedule, mine, offsets, out);
          return;
        }
        const Bytes theirs = schedule.Scratch(comm.rank() == 0 ? mine.size() : 0);
        SwapResults(schedule, mine, theirs);
        coll::ScatterBlocks(schedule, theirs, offsets, out);
      });
}

}  // namespace

void Reduce(const BufferArgument& sendbuf, const BufferArgument& recvbuf, MPI_Op op, int root,
            Communicator& comm, const Launch& launch) {
  if (root < 0) {
    const Buffer result = root == MPI_ROOT ? recvbuf.Check() : Buffer();
    Collective call(launch, comm);
    if (root == MPI_ROOT) call->ReceiveFromPeer(0, result);
    call.Run();
    return;
  }
  const bool is_root = !comm.is_inter() && comm.rank() == root;
  const auto algorithm = [&](Schedule& schedule, ConstBytes mine, Bytes result) {
    if (!is_root) schedule.RelayToRoot();
    if (comm.is_inter()) {
      ReduceAcross(schedule, mine, root);
    } else {
      coll::Reduce(schedule, mine, result, root);
    }
  };
  Run(comm, arg::Object<Op>(op, "op"),
      is_root ? Operands::Of(sendbuf, recvbuf, recvbuf.Check(), comm)
              : Operands{sendbuf.Check(), {}},
      launch, algorithm, root);
}

void Allreduce(const BufferArgument& sendbuf, const BufferArgument& recvbuf, Op& op,
               Communicator& comm, const Launch& launch) {
  const Operands operands = Operands::Of(sendbuf, recvbuf, recvbuf.Check(), comm);
  if (!kChecked && launch.blocks() &&
      coll::TryFlatAllreduce(comm, Reduction(op, operands.mine.type()), operands.mine,
                             operands.result)) {
    return;
  }
  Run(comm, op, operands, launch, [&](Schedule& schedule, ConstBytes mine, Bytes result) {
    comm.is_inter() ? AllreduceAcross(schedule, mine, result)
                    : coll::Allreduce(schedule, mine, result);
  });
}

void Scan(const BufferArgument& sendbuf, const BufferArgument& recvbuf, Op& op, Communicator& comm,
          const Launch& launch) {
  const Operands operands = Operands::Of(sendbuf, recvbuf, recvbuf.Check(), comm);
  if (!kChecked && launch.blocks() &&
      coll::TrySmallScan(comm, Reduction(op, operands.mine.type()), operands.mine,
                         operands.result)) {
    return;
  }
  Run(comm, op, operands, launch, &coll::Scan);
}

void Exscan(const BufferArgument& sendbuf, const BufferArgument& recvbuf, Op& op,
            Communicator& comm, const Launch& launch) {
  // So that rank 0, which has no result, rejects what the others do.
  if (sendbuf.address == recvbuf.address && !sendbuf.is_in_place())
    RejectAlias(sendbuf.Check(), sendbuf.Check(), comm);
  const Buffer result = comm.rank() == 0 ? Buffer() : recvbuf.Check();
  Run(comm, op, Operands::Of(sendbuf, recvbuf, result, comm), launch, &coll::ExclusiveScan);
}

void Reduce_scatter(const BufferArgument& sendbuf, const BufferArgument& recvbuf,
                    IntegerArray recvcounts, Op& op, Communicator& comm, const Launch& launch) {
  ReduceScatter(sendbuf, recvbuf, arg::Counts(recvcounts, "recvcounts", comm.size()), op, comm,
                launch);
}

void Reduce_scatter_block(const BufferArgument& sendbuf, const BufferArgument& recvbuf,
                          Count recvcount, Op& op, Communicator& comm, const Launch& launch) {
  ReduceScatter(sendbuf, recvbuf, std::vector<Count>(comm.size(), recvcount), op, comm, launch);
}

void Reduce_local(const ConstBuffer& inbuf, const Buffer& inoutbuf, Op& op) {
  for (MPI_Comm handle : {MPI_COMM_SELF, MPI_COMM_WORLD}) {
    if (const auto* comm = Find<Communicator>(handle)) RejectAlias(inbuf, inoutbuf, *comm);
  }
  AnnounceBuffers(inbuf, inoutbuf);
  Schedule schedule(Communicator::Alone().NextCollective());
  schedule.set_reduction(Reduction(op, inbuf.type()));
  schedule.AllowInPlace(true);
  schedule.Reduce(schedule.Input(inbuf), schedule.Input(inoutbuf), schedule.Output(inoutbuf));
  schedule.Run();
}

void Op_create(UserFunction user_fn, int commute, MPI_Op& op) {
  if (!user_fn.with_count) arg::Out(user_fn.with_int.get(), "user_fn");
  op = Publish(*Make<Op>(user_fn, commute != 0));
}

void Op_free(MPI_Op& op) {
  auto& object = Resolve<Op>(op, "op");
  if (object.is_predefined()) RaiseArgument(MPI_ERR_OP, "op", "is predefined, and cannot be freed");
  Withdraw(object, op);
}

void Op_commutative(Op& op, int& commute) { commute = op.commutative; }

}  // namespace limpid::api
