#include "mpi/p2p/send_buffer.h"

namespace limpid::mpi {

struct SendBuffer::Copy final : pml::Observer {
  Copy(SendBuffer& buffer, Count size) : owner(buffer), bytes(size) {}

  void OnDone() override {
    owner.used_ -= send.data.size();
    delete this;
  }

  SendBuffer& owner;
  ByteArray bytes;
  pml::Send send;
  Link<Copy> link{this};
};

SendBuffer::~SendBuffer() {
  under_way_.ForEach([](Copy& copy) { delete &copy; });
}

void SendBuffer::Attach(Space space) {
  if (attached_) Raise(MPI_ERR_BUFFER, "a buffer is attached already");
  attached_ = true;
  space_ = space;
}

SendBuffer::Space SendBuffer::Detach() {
  WaitUntil([this] { return under_way_.empty(); },
            [this](WaitState& state) {
              state.purpose = "for buffered messages to be received";
              state.needs.push_back({under_way_.front()->send.peer});
            });
  attached_ = false;
  return std::exchange(space_, {});
}

bool SendBuffer::HasRoomFor(Count size) const {
  return space_.address == MPI_BUFFER_AUTOMATIC || size <= space_.size - used_;
}

void SendBuffer::Send(const pml::Send& original) {
  const ConstBuffer& data = original.data;
  if (!attached_) Raise(MPI_ERR_BUFFER, "no buffer is attached; call MPI_Buffer_attach first");
  while (!HasRoomFor(data.size())) {
    if (runtime().network.Poll() != 0) continue;
    Raise(MPI_ERR_BUFFER, "the message needs ", data.size(), " bytes, but only ",
          space_.size - used_, " of the ", space_.size, " attached are free");
  }
  auto* copy = new Copy(*this, data.size());
  under_way_.PushBack(copy->link);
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
