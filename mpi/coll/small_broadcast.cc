#include "mpi/coll/small_broadcast.h"

#include "mpi/coll/binomial_tree.h"
#include "mpi/coll/schedule.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi::coll {
namespace {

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
  constexpr Count kLargest = 1024;
  if (kChecked || comm.is_inter() || buffer.size() > kLargest) return false;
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

}  // namespace limpid::mpi::coll
