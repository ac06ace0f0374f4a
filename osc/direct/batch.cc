#include "osc/direct/batch.h"

#include <mutex>

#include "base/clock.h"
#include "btl/sm/assist_request.h"
#include "osc/direct/applying.h"

namespace limpid::osc {
namespace {

using btl::sm::AssistMailbox;
using btl::sm::Node;

// A request's payload. The records, the operands and room for the results follow it or, if they do
// not fit, are in the requester's staging area.
struct Order {
  uint16_t records;
  uint16_t is_staged;
  uint32_t operand_size;
};

static_assert(Batch::kMostRecords * sizeof(Batch::Record) + Batch::kMostData <= Node::kStagingSize);

bool ApplyOrder(Node& node, int requester, std::byte* payload) {
  // The requester's polling is about to take the mailbox's first line back.
  alignas(Batch::Record) std::array<std::byte, kCacheLine - sizeof(uint64_t)> head;
  std::memcpy(head.data(), payload, head.size());
  Order order{};
  std::memcpy(&order, head.data(), sizeof order);
  const size_t input_size = order.records * sizeof(Batch::Record) + order.operand_size;
  std::byte* const start = order.is_staged != 0 ? node.staging(requester) : payload + sizeof order;
  const bool is_in_head = order.is_staged == 0 && sizeof order + input_size <= head.size();
  const std::byte* const input = is_in_head ? &head[sizeof order] : start;
  const std::span records(reinterpret_cast<const Batch::Record*>(input), order.records);
  ApplyHere({records, input + records.size_bytes(), start + input_size},
            &node.slot(node.rank()).accumulating);
  return true;
}

}  // namespace

void Batch::OfferAssistance() {
  btl::sm::AssistRequest::SetHandler(AssistMailbox::Kind::kAccess, ApplyOrder);
}

// Returns the bytes that fit.
Count Batch::AddBlocks(Effect effect, const mpi::Blocks& blocks) {
  if (blocks.count > 1 && blocks.stride >= blocks.size && blocks.stride <= INT32_MAX &&
      record_count_ != kMostRecords) {
    records_[record_count_++] = {blocks.address, static_cast<int32_t>(blocks.stride), effect,
                                 static_cast<uint32_t>(blocks.size),
                                 static_cast<uint32_t>(blocks.count)};
    blocks_ += blocks.count;
    return blocks.count * blocks.size;
  }
  Count added = 0;
  for (; added < blocks.count && record_count_ != kMostRecords; ++added)
    AddBlock(effect, blocks.At(added), blocks.size);
  return added * blocks.size;
}

Count Batch::AddPart(const Access& access, const Buffer& target, Count offset) {
  const Effect effect = access.effect;
  const Count element = effect.is_atomic() ? target.type().map().element->size() : 1;
  const auto fitting = static_cast<Count>(room() / (effect.OperandSize(1) + effect.fetches));
  const Count most = std::min(access.size - offset, fitting / element * element);
  Count size = 0;
  target.Walk(offset, most, [&](const mpi::Blocks& blocks) { size += AddBlocks(effect, blocks); });
  if (size == 0) return 0;
  access.operand.Pack(offset, {operands_.data() + operand_size_, effect.OperandSize(size)});
  operand_size_ += effect.OperandSize(size);
  if (effect.fetches != 0) {
    const Buffer& result = access.result;
    fetches_.push_back({result.address(), static_cast<size_t>(size), mpi::Ref(&result.type()),
                        result.count(), offset});
    result_size_ += size;
  }
  return size;
}

bool Batch::Run(Node& node, int process) {
  bool is_done = record_count_ == 0 || TryAssisted(node, process);
  if (!is_done) {
    std::byte* const results = operands_.data() + operand_size_;
    is_done = ApplyAcross({{records_.data(), record_count_}, operands_.data(), results},
                          node.slot(process).info.process, node.slot(process).accumulating);
    if (is_done) Deliver(results);
  }
  Clear();
  return is_done;
}

void Batch::RunHere() {
  std::byte* const results = operands_.data() + operand_size_;
  ApplyHere({{records_.data(), record_count_}, operands_.data(), results}, nullptr);
  Deliver(results);
  Clear();
}

void Batch::Clear() {
  record_count_ = operand_size_ = result_size_ = blocks_ = 0;
  fetches_.clear();
}

// A round trip to the target is several times quicker than a system call.
bool Batch::TryAssisted(Node& node, int process) {
  constexpr int64_t kKernelTimePerBlock = 100;
  constexpr size_t kKernelBytesPerNanosecond = 8;
  const auto copying = (operand_size_ + result_size_) / kKernelBytesPerNanosecond;
  btl::sm::AssistRequest request(
      node, process, kMicrosecond + blocks_ * kKernelTimePerBlock + static_cast<int64_t>(copying));
  if (!request.is_possible()) return false;
  const ConstBytes records = std::as_bytes(std::span(records_.data(), record_count_));
  const bool is_staged = sizeof(Order) + records.size() + operand_size_ + result_size_ >
                         AssistMailbox::kLargestPayload;
  const Order order{static_cast<uint16_t>(record_count_), is_staged,
                    static_cast<uint32_t>(operand_size_)};
  std::byte* const start = is_staged ? node.staging(node.rank()) : request.payload() + sizeof order;
  if (record_count_ == 1) {
    std::memcpy(start, records.data(), sizeof(Record));
  } else {
    CopyBytes(start, records);
  }
  CopyFewBytes(start + records.size(), {operands_.data(), operand_size_});
  std::memcpy(request.payload(), &order, sizeof order);
  request.Submit(AssistMailbox::Kind::kAccess);
  if (!request.Await()) return false;
  Deliver(start + records.size() + operand_size_);
  return true;
}

void Batch::Deliver(const std::byte* results) {
  for (const Fetch& fetch : fetches_) {
    if (fetch.type) {
      Buffer(fetch.address, fetch.count, *fetch.type).Unpack(fetch.offset, {results, fetch.size});
    } else {
      CopyFewBytes(PointerTo(fetch.address), {results, fetch.size});
    }
    results += fetch.size;
  }
}

}  // namespace limpid::osc
