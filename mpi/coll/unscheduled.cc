#include "mpi/coll/unscheduled.h"

#include "mpi/coll/binomial_tree.h"
#include "mpi/coll/schedule.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi::coll {
namespace {

constexpr Count kLargest = 1024;

void SendAndWait(int process, const pml::Envelope& envelope, const ConstBuffer& data) {
  Runtime& state = runtime();
  state.PollNowAndThen();
  if (state.sender.TrySendEagerly(process, envelope, data)) return;
  pml::Send send;
  send.peer = process;
  send.envelope = envelope;
  send.data = data;
  state.sender.Start(send);
  WaitUntil([&] { return send.done; });
}

// Returns the size of the message.
Count ReceiveAndWait(const pml::Envelope& pattern, const Buffer& buffer) {
  pml::Receive receive;
  receive.buffer = buffer;
  runtime().receiver.Start(receive, pattern);
  WaitUntil([&] { return receive.done; });
  return receive.message_size;
}

}  // namespace

bool TrySmallBroadcast(Communicator& comm, const Buffer& buffer, int root) {
  if (kChecked || comm.is_inter() || buffer.size() > kLargest || comm.group().hosts() != nullptr)
    return false;
  const Team team = comm.NextCollective();
  const BinomialTree tree(comm.rank(), comm.size(), root);
  const Count size =
      tree.is_root()
          ? buffer.size()
          : ReceiveAndWait({team.context, team.group.Process(tree.parent()), team.tag}, buffer);
  tree.ForEachChildLargestFirst([&](const BinomialTree::Subtree& child) {
    SendAndWait(team.group.Process(child.rank), {team.context, 0, team.tag}, buffer);
  });
  if (size != buffer.size()) throw Schedule::SizeError(tree.parent(), size, buffer.size());
  return true;
}

bool TrySmallScan(Communicator& comm, const Reduction& reduction, const ConstBuffer& mine,
                  const Buffer& result) {
  if (kChecked || mine.size() > kLargest) return false;
  const Team team = comm.NextCollective();
  alignas(std::max_align_t) std::array<std::byte, 2 * kLargest> room;
  const Bytes sum = Bytes(room).first(mine.size());
  const Bytes theirs = Bytes(room).subspan(kLargest, sum.size());
  std::optional<std::pair<int, Count>> misfit;
  mine.Pack(0, sum);
  for (int distance = 1; distance < comm.size(); distance *= 2) {
    if (const int above = comm.rank() + distance; above < comm.size())
      SendAndWait(team.group.Process(above), {team.context, 0, team.tag}, ConstBuffer(sum));
    if (const int below = comm.rank() - distance; below >= 0) {
      const Count size =
          ReceiveAndWait({team.context, team.group.Process(below), team.tag}, Buffer(theirs));
      if (size != mine.size()) misfit = {below, size};
      reduction.Apply(theirs, sum, sum);
    }
  }
  result.Unpack(0, sum);
  if (misfit) throw Schedule::SizeError(misfit->first, misfit->second, mine.size());
  return true;
}

}  // namespace limpid::mpi::coll
