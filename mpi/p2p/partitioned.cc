#include "mpi/p2p/partitioned.h"

#include <algorithm>

#include "mpi/object/status.h"
#include "mpi/p2p/transfer_requests.h"
#include "mpi/runtime/runtime.h"

namespace limpid::mpi {

PartitionedRequest::PartitionedRequest(const Arguments& arguments, Communicator& comm)
    : Request(&comm, Life::kPersistent),
      arguments_(arguments),
      process_(arguments.peer == MPI_PROC_NULL ? MPI_PROC_NULL
                                               : comm.peers().Process(arguments.peer)),
      type_(&arguments.buffer.type()) {}

void PartitionedRequest::RequirePartition(int partition) const {
  if (!is_active()) Refuse("has not been started");
  if (partition >= 0 && partition < arguments_.partitions) return;
  throw Error(MPI_ERR_ARG,
              Cat("there is no partition ", partition, " among ", arguments_.partitions), scope());
}

PartitionedSend::PartitionedSend(const Arguments& arguments, Communicator& comm)
    : PartitionedRequest(arguments, comm), parts_(std::make_unique<Part[]>(arguments.partitions)) {
  if (process_ == MPI_PROC_NULL) return;
  const Greeting greeting{context_, arguments.partitions,
                          arguments.partitions == 0 ? 0 : Partition(0).size()};
  pml::Send send;
  send.peer = process_;
  send.envelope = {comm.context(Communicator::Channel::kPartitions), 0, arguments.tag};
  send.data = ConstBuffer(BytesOf(greeting));
  events::sending(send, arguments.buffer);
  Make<SendBuffer>(MPI_BUFFER_AUTOMATIC, 0)->Send(send);
}

void PartitionedSend::Start() {
  for (int i = 0; i < arguments_.partitions; ++i)
    parts_[i].is_ready = parts_[i].transfer.done = false;
  first_pending_ = process_ == MPI_PROC_NULL ? arguments_.partitions : 0;
}

void PartitionedSend::MarkReady(int partition) {
  RequirePartition(partition);
  Part& part = parts_[partition];
  if (std::exchange(part.is_ready, true))
    throw Error(MPI_ERR_ARG, Cat("partition ", partition, " is ready already"), scope());
  if (process_ == MPI_PROC_NULL) return;
  Runtime& state = runtime();
  part.transfer.peer = process_;
  part.transfer.envelope = {context_, 0, partition};
  part.transfer.data =
      part.loan.Begin(Partition(partition), Duration::kPending, state.MustSendDefined(process_));
  events::sending(part.transfer, ConstBuffer());
  state.sender.Start(part.transfer);
  state.PollNowAndThen();
}

bool PartitionedSend::IsDone() const {
  while (first_pending_ < arguments_.partitions && parts_[first_pending_].transfer.done)
    ++first_pending_;
  return first_pending_ == arguments_.partitions;
}

void PartitionedSend::Deliver(MPI_Status* status) {
  for (int i = 0; i < arguments_.partitions; ++i) parts_[i].loan.End();
  FillStatus(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
}

void PartitionedSend::DescribeWait(WaitState& state) const {
  const bool is_ready = parts_[first_pending_].is_ready;
  state.needs.push_back({is_ready ? process_ : runtime().job.rank()});
  if (state.purpose.empty())
    state.purpose =
        Cat("for partition ", first_pending_, is_ready ? " to be received" : " to be marked ready");
}

// It takes its greeting even if its owner is freed first, or that would match a later receive.
class PartitionedReceive::GreetingReceive final : public TransferRequest {
 public:
  GreetingReceive(PartitionedReceive& its_owner, Communicator& comm)
      : TransferRequest(comm, Datatype::Byte(), Life::kOnce), owner(&its_owner) {}

  void Start() override {
    transfer.pattern = {comm().context(Communicator::Channel::kPartitions), owner->process_,
                        owner->arguments_.tag};
    transfer.buffer = Buffer(WritableBytesOf(greeting_));
    runtime().receiver.Start(transfer);
    Outlive(transfer);
  }
  bool IsDone() const override { return transfer.done; }
  void Deliver(MPI_Status* /*status*/) override { DeliverAbandoned(); }

  PartitionedReceive* owner;
  pml::Receive transfer;

 private:
  void DeliverAbandoned() override {
    if (owner == nullptr) return;
    owner->greeting_ = std::make_unique<Greeting>(greeting_);
    owner->pieces_ = std::make_unique<pml::Receive[]>(greeting_.partitions);
    if (owner->is_active()) owner->PostReceives();
  }

  Greeting greeting_{};
};

PartitionedReceive::PartitionedReceive(const Arguments& arguments, Communicator& comm)
    : PartitionedRequest(arguments, comm),
      staging_(kChecked || !arguments.buffer.is_contiguous() ? arguments.buffer.size() : 0),
      parts_(std::make_unique<Part[]>(arguments.partitions)) {
  if (process_ == MPI_PROC_NULL) {
    greeting_ = std::make_unique<Greeting>();
    return;
  }
  handshake_ = Make<GreetingReceive>(*this, comm);
  handshake_->Start();
}

PartitionedReceive::~PartitionedReceive() {
  if (handshake_) handshake_->owner = nullptr;
}

void PartitionedReceive::Start() {
  for (int i = 0; i < arguments_.partitions; ++i) {
    parts_[i].destination = parts_[i].loan.Begin(Partition(i), Duration::kPending);
    parts_[i].is_delivered = false;
  }
  first_pending_ = 0;
  if (greeting_) PostReceives();
}

void PartitionedReceive::PostReceives() {
  const Bytes all = staging_.size() == 0 ? arguments_.buffer.Span() : staging_.bytes();
  for (int i = 0; i < greeting_->partitions; ++i) {
    const Bytes rest = all.subspan(std::min(i * greeting_->partition_size, std::ssize(all)));
    pieces_[i].pattern = {greeting_->context, process_, i};
    pieces_[i].buffer = Buffer(rest.first(std::min(greeting_->partition_size, std::ssize(rest))));
    runtime().receiver.Start(pieces_[i]);
  }
}

std::pair<Count, Count> PartitionedReceive::PiecesOf(int partition) const {
  const Count size = Partition(partition).size();
  const Count piece = greeting_->partition_size;
  if (size == 0 || piece == 0) return {0, greeting_->partitions};
  return {partition * size / piece,
          std::min(((partition + 1) * size - 1) / piece + 1, greeting_->partitions)};
}

bool PartitionedReceive::DeliverIfArrived(int partition) {
  RequirePartition(partition);
  if (!greeting_) return false;
  for (auto [piece, end] = PiecesOf(partition); piece < end; ++piece) {
    if (!pieces_[piece].done) return false;
  }
  DeliverPart(partition);
  return true;
}

void PartitionedReceive::DeliverPart(int partition) {
  Part& part = parts_[partition];
  if (std::exchange(part.is_delivered, true) || part.destination.size() == 0) return;
  const Count start = partition * part.destination.size();
  const Count size = std::clamp<Count>(sent_size() - start, 0, part.destination.size());
  if (staging_.size() != 0) part.destination.Unpack(0, staging_.bytes().subspan(start, size));
  const bool has_undefined = part.loan.End(size);
  if constexpr (kChecked) {
    for (auto [piece, end] = PiecesOf(partition); piece < end; ++piece)
      events::message_delivered({pieces_[piece], ConstBuffer(), has_undefined});
  }
}

bool PartitionedReceive::IsDone() const {
  if (!greeting_) return false;
  while (first_pending_ < greeting_->partitions && pieces_[first_pending_].done) ++first_pending_;
  return first_pending_ == greeting_->partitions;
}

void PartitionedReceive::Deliver(MPI_Status* status) {
  for (int i = 0; i < arguments_.partitions; ++i) DeliverPart(i);
  if (process_ == MPI_PROC_NULL) {
    FillNullPeerStatus(status);
    return;
  }
  const Count size = arguments_.buffer.size();
  FillStatus(status, arguments_.peer, arguments_.tag, std::min(sent_size(), size));
  if (sent_size() != size) {
    throw Error(MPI_ERR_TRUNCATE,
                Cat("the partitioned send has ", sent_size(), " bytes, but the receive has ", size),
                scope());
  }
  events::partitions_delivered(*this, handshake_->transfer, arguments_.buffer);
}

void PartitionedReceive::DescribeWait(WaitState& state) const {
  state.needs.push_back({process_});
  if (state.purpose.empty())
    state.purpose = Cat("for partitions from rank ", arguments_.peer, ", tag ", arguments_.tag);
}

}  // namespace limpid::mpi
