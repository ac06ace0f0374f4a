#include "mpi/comm/send_buffer.h"

#include "mpi/runtime/runtime.h"

namespace limpid::mpi {

struct SendBuffer::Copy final : pml::Observer {
  Copy(SendBuffer& buffer, Count its_size) : owner(&buffer), bytes(its_size) {}

  void OnDone() override {
    owner->used_ -= send.data.size();
    delete this;
  }

  const Ref<SendBuffer> owner;
  const uint64_t number = ++owner->sent_;
  ByteArray bytes;
  pml::Send send;
  Link<Copy> in_buffer{this};
  Link<Copy> in_process{this};
};

struct SendBuffer::Shared final : Service {
  ~Shared() override {
    copies.ForEach([](Copy& copy) { delete &copy; });
  }

  Ref<SendBuffer> of_process;
  List<Copy> copies;  // Owns them.
};

Ref<SendBuffer>& SendBuffer::OfProcess() { return runtime().service<Shared>().of_process; }

bool SendBuffer::HasPassed(uint64_t mark) const {
  return under_way_.empty() || under_way_.front()->number > mark;
}

void SendBuffer::DescribeWait(WaitState& state) const {
  if (state.purpose.empty()) state.purpose = "for buffered messages to be received";
  state.needs.push_back({under_way_.front()->send.peer});
}

void SendBuffer::Send(const pml::Send& original) {
  const ConstBuffer& data = original.data;
  while (address != MPI_BUFFER_AUTOMATIC && data.size() > size - used_) {
    if (runtime().network.Poll() != 0) continue;
    Raise(MPI_ERR_BUFFER, "the message needs ", data.size(), " bytes, but only ", size - used_,
          " of the ", size, " attached are free");
  }
  auto* copy = new Copy(*this, data.size());
  under_way_.PushBack(copy->in_buffer);
  runtime().service<Shared>().copies.PushBack(copy->in_process);
  used_ += data.size();
  data.Pack(0, copy->bytes.bytes());
  copy->send.peer = original.peer;
  copy->send.envelope = original.envelope;
  copy->send.label = original.label;
  copy->send.data = ConstBuffer(copy->bytes.bytes());
  copy->send.observer = copy;
  runtime().sender.Start(copy->send);
}

}  // namespace limpid::mpi
