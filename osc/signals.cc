#include "osc/signals.h"

#include "mpi/runtime/runtime.h"

namespace limpid::osc {

void Signals::Send(Kind kind, std::span<const int> ranks) {
  for (const int rank : ranks) {
    if (shared_ != nullptr) {
      shared_->Send(static_cast<int>(kind), rank);
      mpi::runtime().network.node().Wake(comm_.group().Process(rank));
      continue;
    }
    mpi::pml::Send& send = sends_.emplace_front();
    send.peer = comm_.group().Process(rank);
    send.envelope = comm_.Outgoing(static_cast<int>(kind));
    mpi::events::sending(send, mpi::ConstBuffer());
    mpi::runtime().sender.Start(send);
  }
}

void Signals::Expect(Kind kind, std::span<const int> ranks) {
  for (const int rank : ranks) {
    if (shared_ != nullptr) {
      expected_.emplace_back(kind, rank);
      continue;
    }
    mpi::pml::Receive& receive = receives_.emplace_front();
    receive.pattern = comm_.Incoming(rank, static_cast<int>(kind));
    mpi::runtime().receiver.Start(receive);
  }
}

bool Signals::AreDone() {
  while (!expected_.empty() &&
         shared_->TryTake(static_cast<int>(expected_.back().first), expected_.back().second)) {
    expected_.pop_back();
  }
  while (!sends_.empty() && sends_.front().done) sends_.pop_front();
  while (!receives_.empty() && receives_.front().done) {
    mpi::events::message_delivered({receives_.front(), mpi::ConstBuffer(), false});
    receives_.pop_front();
  }
  return expected_.empty() && sends_.empty() && receives_.empty();
}

void Signals::Wait(const char* purpose) {
  mpi::WaitUntil([this] { return AreDone(); },
                 [&](WaitState& state) {
                   state.purpose = purpose;
                   for (const mpi::pml::Receive& receive : receives_) {
                     if (!receive.done)
                       state.needs.push_back({comm_.group().Process(receive.pattern.source)});
                   }
                 });
}

}  // namespace limpid::osc
