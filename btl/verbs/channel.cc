#include "btl/verbs/channel.h"

#include <arpa/inet.h>
#include <sys/resource.h>

#include <utility>

#include "base/error.h"

namespace limpid::btl::verbs {
namespace {

constexpr uint32_t kCredits = Channel::kSlots - 2;
// Only the debug build's records may have a shadow.
constexpr size_t kSlotSize = RoundUp(kChecked ? kMaxRecordSize : kMaxFragmentSize, kCacheLine);

using Kind = RemoteMemory::Operation::Kind;

}  // namespace

Channel::Channel(const Device& device, int peer)
    : device_(device),
      peer_(peer),
      slots_(size_t{2} * kSlots * kSlotSize),
      registration_(device.Register(slots_, IBV_ACCESS_LOCAL_WRITE)),
      credits_(kCredits) {
  if (!registration_) {
    const int cause = errno;
    rlimit limit{};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    Fail("cannot lock ", slots_.size() / 1024, " KiB of memory for a peer (", std::strerror(cause),
         "); the limit on locked memory is ",
         limit.rlim_cur == RLIM_INFINITY ? "unlimited" : Cat(limit.rlim_cur / 1024, " KiB"),
         ", so raise it with ulimit -l");
  }
  queue_ = device.CreateQueuePair(2 * kSlots + kMostOperations, kSlots);
  for (size_t slot = 0; slot < kSlots; ++slot) PostReceive(slot);
}

std::byte* Channel::Slot(size_t index) { return &slots_[index * kSlotSize]; }

void Channel::PostReceive(size_t slot) {
  ibv_sge place{AddressOf(Slot(slot)), kSlotSize, registration_->local_key};
  ibv_recv_wr request{static_cast<uint64_t>(peer_) << 8 | static_cast<uint64_t>(Work::kReceive),
                      nullptr, &place, 1};
  ibv_recv_wr* refused = nullptr;
  errno = ibv_post_recv(queue_.get(), &request, &refused);
  if (errno != 0) FailWithErrno("post a receive on " + device_.name());
}

void Channel::PostSend(ibv_send_wr request, Work work, Bytes local, uint32_t key) {
  ibv_sge place{AddressOf(local.data()), static_cast<uint32_t>(local.size()), key};
  request.wr_id = static_cast<uint64_t>(peer_) << 8 | static_cast<uint64_t>(work);
  request.sg_list = &place;
  request.num_sge = local.empty() ? 0 : 1;
  ibv_send_wr* refused = nullptr;
  errno = ibv_post_send(queue_.get(), &request, &refused);
  if (errno != 0) FailWithErrno("post a send on " + device_.name());
}

void Channel::SendWithCredits(Tag tag, Bytes payload, Work work) {
  ibv_send_wr request{};
  request.opcode = IBV_WR_SEND_WITH_IMM;
  request.imm_data = htonl(std::exchange(credits_owed_, 0) << 8 | tag);
  PostSend(request, work, payload, registration_->local_key);
}

std::byte* Channel::Reserve() {
  const bool has_room = credits_ != 0 && records_sent_ - records_confirmed_ < kSlots;
  return has_room ? Slot(kSlots + records_sent_ % kSlots) : nullptr;
}

void Channel::Commit(Tag tag, size_t size) {
  --credits_;
  SendWithCredits(tag, {Slot(kSlots + records_sent_++ % kSlots), size}, Work::kRecord);
}

void Channel::Post(const RemoteMemory::Operation& operation, RemoteMemory::Completion& completion) {
  operations_.push_back({operation, &completion});
  PostOperations();
}

void Channel::PostOperations() {
  while (operations_posted_ <
         std::min(operations_.size(), operations_complete_ + kMostOperations)) {
    const RemoteMemory::Operation& operation = operations_[operations_posted_++].operation;
    ibv_send_wr request{};
    if (operation.kind == Kind::kRead || operation.kind == Kind::kWrite) {
      request.opcode = operation.kind == Kind::kRead ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE;
      request.wr.rdma = {operation.remote, operation.remote_key};
    } else {
      request.opcode = operation.kind == Kind::kFetchAndAdd ? IBV_WR_ATOMIC_FETCH_AND_ADD
                                                            : IBV_WR_ATOMIC_CMP_AND_SWP;
      request.wr.atomic = {operation.remote, operation.operand, operation.replacement,
                           operation.remote_key};
    }
    PostSend(request, Work::kOperation, operation.local, operation.local_key);
  }
}

void Channel::OnCompletion(const ibv_wc& completion) {
  const auto work = static_cast<Work>(completion.wr_id & 0xFF);
  if (work == Work::kReceive)
    arrivals_.push_back({completion.byte_len, ntohl(completion.imm_data)});
  if (work == Work::kRecord) ++records_confirmed_;
  if (work == Work::kOperation) ++operations_complete_;
}

int Channel::DeliverRecords(RecordSink& sink) {
  const auto count = static_cast<int>(arrivals_.size());
  for (; !arrivals_.empty(); arrivals_.pop_front()) {
    const auto [size, immediate] = arrivals_.front();
    const auto tag = static_cast<Tag>(immediate);
    const size_t slot = slots_emptied_++ % kSlots;
    credits_ += immediate >> 8;
    if (tag != tags::kCredits) sink.OnRecord(peer_, tag, {Slot(slot), size});
    PostReceive(slot);
    if (tag != tags::kCredits && ++credits_owed_ == kCredits / 2)
      SendWithCredits(tags::kCredits, {}, Work::kCredits);
  }
  return count;
}

int Channel::DeliverOperations() {
  const auto count = static_cast<int>(operations_complete_);
  while (operations_complete_ != 0) {
    RemoteMemory::Completion& completion = *operations_.front().completion;
    operations_.pop_front();
    --operations_complete_;
    --operations_posted_;
    completion.OnComplete();
  }
  PostOperations();
  return count;
}

}  // namespace limpid::btl::verbs
